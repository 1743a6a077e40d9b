"""Events as the window's log and the report's tell them."""

from collections.abc import Sequence

from aig.core.events import Event


def event_words(event: Event, names: Sequence[str]) -> str:
    """Among more than two, a seat's number says little, so an event with a `seat` gets its name."""
    seat = getattr(event, "seat", None)
    if len(names) > 2 and isinstance(seat, int) and 0 <= seat < len(names):
        return f"{names[seat]}: {event}"
    return str(event)
