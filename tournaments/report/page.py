"""Filling in `page.html`."""

import logging
import math
import shlex
import time
from collections.abc import Iterator, Sequence
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from aig.core.files import write_atomically
from aig.core.game import AnyGame
from aig.core.replays.words import score_words
from aig.core.result import describe
from aig.core.text import plural, printable
from aig.core.version import VERSION
from aig.tournaments.records import MatchRecord
from aig.tournaments.report.film import shoot
from aig.tournaments.report.survey import Survey
from aig.tournaments.results import Results
from aig.tournaments.standings import Table

FILE_NAME = "report.html"
MAX_FILMS = 100
MAX_FILM_BYTES = 6_000_000
HIGHLIGHT_SECONDS, EXTRA_SECONDS = 3.0, 1.0
"""The CPU time after which no more of either are filmed, so that a slow game holds nobody up."""
MAX_QUOTED = 1_200
"""The characters that are shown of one traceback or one agent's output."""

_SHADES = 10
_MOST_TICKS = 5


class Square(NamedTuple):
    """A cell of the cross-table."""

    text: str
    shade: int
    match: int
    facts: str


def write_report(results: Results, table: Table, game: AnyGame, folder: Path) -> None:
    import jinja2  # slow to import, and not needed to read results

    survey = Survey(results, table)
    films = _films(results, game, survey)
    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(
            lambda name: (resources.files(__package__) / name).read_text("utf-8")
        ),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {
        "printable": printable,
        "quoted": _quoted,
        "score": score_words,
        "duration": _duration,
        "plural": plural,
    }
    standings, settings = table.standings, results.settings
    low, high = min(each.low for each in standings), max(each.high for each in standings)
    page = templates.get_template("page.html").render(
        version=VERSION,
        game=game.name,
        options={
            name: str(value)[:60] for name, value in game.options.items() if value is not None
        },
        settings=settings,
        table=table,
        dossiers=survey.dossiers,
        rows=_score_rows(table, survey, settings.scenarios)
        if settings.is_solo
        else _rows(table, survey),
        films=films,
        along=lambda rating: f"{100 * (rating - low) / (high - low or 1):.1f}%",
        ticks=_ticks(low, high),
        output=lambda match, seat: _output(results, match, seat),
        data={
            "command": f"aig replay {shlex.quote(printable(str(folder)))}",
            "names": [printable(each.name) for each in standings],
            "arguments": [shlex.quote(printable(each.name)) for each in standings],
            "scenarios": [printable(each) for each in settings.scenarios]
            if settings.is_solo
            else None,
            "films": films,
        },
    )
    write_atomically(folder / FILE_NAME, page)


def _films(results: Results, game: AnyGame, survey: Survey) -> dict[int, str]:
    films: dict[int, str] = {}
    room, began, failure = MAX_FILM_BYTES, time.process_time(), None
    highlights = survey.highlights()
    for number in list(dict.fromkeys([*highlights, *survey.extras()]))[:MAX_FILMS]:
        allowed = HIGHLIGHT_SECONDS if number in highlights else EXTRA_SECONDS
        if time.process_time() - began > allowed:
            break
        try:
            film = shoot(results.replay(results.match(number), game))
        except Exception as error:  # a fault in a game's picture must not cost the results
            failure = failure or f"match {number}: {describe(error)}"
        else:
            if len(film) <= room:
                films[number] = film
                room -= len(film)
    if failure:
        logging.getLogger("aig").warning("The report cannot show %s", printable(failure))
    return films


def _rows(table: Table, survey: Survey) -> Iterator[list[Square | None]]:
    names = [each.name for each in table.standings]

    def square(row: int, column: int) -> Square | None:
        tally = table.tallies.get((names[row], names[column]))
        if tally is None:
            return None
        match = survey.typical[min(row, column), max(row, column)]
        facts = f"won {tally.wins}, drew {tally.draws}, lost {tally.losses}"
        return Square(f"{100 * tally.share:.0f}", round(_SHADES * tally.share), match, facts)

    places = range(len(names))
    return ([square(row, column) for column in places] for row in places)


def _score_rows(
    table: Table, survey: Survey, scenarios: Sequence[str]
) -> Iterator[list[Square | None]]:
    """Each score is shaded by where it lies between nothing and its scenario's best."""
    ranges = dict.fromkeys(scenarios, (0.0, 0.0))
    for (_, scenario), score in table.scores.items():
        ranges[scenario] = min(ranges[scenario][0], score), max(ranges[scenario][1], score)

    def square(row: int, column: int) -> Square | None:
        score = table.scores.get((table.standings[row].name, scenarios[column]))
        if score is None:
            return None
        low, high = ranges[scenarios[column]]
        share = (score - low) / (high - low or 1)
        shade = round(_SHADES * share) if 0 <= share <= 1 else 0
        facts = f"mean score {score_words(score)}"
        return Square(f"{round(score, 2):g}", shade, survey.typical[row, column], facts)

    columns = range(len(scenarios))
    return ([square(row, column) for column in columns] for row in range(len(table.standings)))


def _ticks(low: float, high: float) -> list[int]:
    steps = (each * 10**power for power in range(1, 9) for each in (1, 2, 5))
    step = next((each for each in steps if high - low < _MOST_TICKS * each), None)
    return list(range(math.ceil(low / step) * step, math.floor(high) + 1, step)) if step else []


def _output(results: Results, match: MatchRecord, seat: int) -> str:
    printed = (each for each in results.output(match) if each.seat == seat)
    return "".join(f"{frame}: {line}\n" for frame, _, text in printed for line in text.splitlines())


def _quoted(text: str) -> str:
    """Both ends of a long text, since the last lines are those nearest to a fault."""
    text, half = printable(text.rstrip(), keep="\n\t"), MAX_QUOTED // 2
    return text if len(text) <= MAX_QUOTED else f"{text[:half]}\n[…]\n{text[-half:]}"


def _duration(seconds: float) -> str:
    if seconds >= 0.9995:
        return f"{seconds:,.1f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 0.0009995 else f"{seconds * 1e6:.3g} µs"
