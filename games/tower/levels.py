"""Towers: the built-in ones, and users' own."""

import functools
import os
from collections.abc import Sequence
from pathlib import Path

import attrs

from aig.core.errors import AigError, unknown
from aig.core.files import StrPath, read_text, spelling_hint
from aig.games.generated import RANDOM
from aig.games.tower.layout import FloorLayout, read_layout
from aig.games.tower.names import ABILITIES, Ability, Action, spoken
from aig.games.tower.notation import MAX_BYTES, Line, Section, read_sections

TOWERS = ("beginner", "intermediate")
MAX_POINTS = 1_000_000

_KEYS = ("about", "tip", "time bonus", "ace score", "unlocks")
_ABILITIES = {spoken(ability): ability for ability in ABILITIES}


@attrs.frozen
class Level:
    number: int
    layout: FloorLayout
    unlocks: tuple[Ability, ...]
    time_bonus: int
    ace_score: int | None
    about: str
    tip: str


def load_text(name: StrPath, what: str, built_in: tuple[str, ...]) -> tuple[str, str]:
    """The text of a built-in tower or set of drills, or of a user's file, and what to call it."""
    name = os.fspath(name)
    if name.lower() in built_in:
        path = Path(__file__).parent / f"{what}s" / f"{name.lower()}.txt"
    else:
        path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib raises on an unknown user)
        if name == path.stem and not os.path.lexists(path) and not spelling_hint(path):
            names = (*built_in, RANDOM) if built_in is TOWERS else built_in
            raise AigError(f"{unknown(what, name, names)} Or give the path of a {what} file.")
    return read_text(path, what, MAX_BYTES), name


@functools.lru_cache(maxsize=16)
def read_tower(text: str, source: str) -> tuple[Level, ...]:
    _, sections = read_sections(text, source, "level", _KEYS)
    levels = tuple(_read_level(section, number) for number, section in enumerate(sections, start=1))
    if Action.WALK not in levels[0].unlocks:
        line = sections[0].entries.get("unlocks", sections[0].title)
        raise line.error("level 1 cannot be passed without `unlocks: walk`.")
    return levels


@functools.cache
def built_in_tower(name: str) -> tuple[Level, ...]:
    return read_tower(*load_text(name, "tower", TOWERS))


def unlocked(levels: Sequence[Level]) -> tuple[Ability, ...]:
    """All that these levels unlock between them."""
    return tuple(dict.fromkeys(ability for level in levels for ability in level.unlocks))


def read_abilities(line: Line) -> tuple[Ability, ...]:
    return tuple(dict.fromkeys(item.choice("action or sense", _ABILITIES) for item in line.items()))


def _read_level(section: Section, number: int) -> Level:
    if section.title.text.lstrip("0") != str(number):
        raise section.title.error(f"expected `level {number}`: levels are numbered in order.")
    return Level(
        number=number,
        layout=read_layout(section),
        unlocks=read_abilities(section.entries["unlocks"]) if "unlocks" in section.entries else (),
        time_bonus=section.whole("time bonus", 0, MAX_POINTS, default=0),
        ace_score=section.whole("ace score", 1, MAX_POINTS, default=0) or None,
        about=section.text("about"),
        tip=section.text("tip"),
    )
