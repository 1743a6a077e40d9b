"""A climb in words: outcomes, grades and advice."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from aig.core.game import Listing
from aig.core.result import MatchResult
from aig.games.tower import scoring
from aig.games.tower.floor import HEADINGS, TRAITS, WARRIOR, Floor, Plan
from aig.games.tower.levels import Level
from aig.games.tower.names import spoken

_GRADES = {"S": 10, "A": 9, "B": 8, "C": 7, "D": 6}
"""The tenths of the ace score from which each is given."""

GENERATED = Listing(
    "Generated levels",
    ("tower", "levels"),
    [
        ("random", "A fresh one for each seed"),
        ("random:7", "One, which is the same for everybody"),
        ("random:1-100", "A hundred: nine corridors from easy to hard, then nine rooms, and so on"),
    ],
)


def grade(ratio: Fraction) -> str:
    return next((letter for letter, tenths in _GRADES.items() if ratio * 10 >= tenths), "F")


def outcome(floor: Floor) -> str:
    return "passed" if floor.passed else "died" if floor.health[WARRIOR] == 0 else "unfinished"


def details(level: Level, plan: Plan, floor: Floor) -> dict[str, Any]:
    ace = level.ace_score
    return {
        "level": level.number,
        "outcome": outcome(floor),
        "grade": grade(Fraction(scoring.score(plan, floor), ace)) if ace else None,
        "points": floor.points,
        "time_bonus": scoring.time_bonus(plan, floor),
        "clear_bonus": scoring.clear_bonus(plan, floor),
        "stood_still": floor.turn > 0 and not (floor.walked or floor.damage or floor.points),
    }


def remark(result: MatchResult) -> str:
    facts = result.details
    if result.players[0].fault:
        return "forfeited"
    if facts["outcome"] != "passed":
        return f"{facts['outcome']}{', standing still' if facts['stood_still'] else ''}"
    return f"passed, grade {facts['grade']}" if facts["grade"] else "passed"


def summary(played: Sequence[tuple[Level, MatchResult]]) -> list[str]:
    failed = [(level, result) for level, result in played if not is_passed(result)]
    lines = [_total(played, len(played) - len(failed))] if len(played) > 1 else []
    if not failed:
        return lines
    level, result = failed[0]
    if result.details["stood_still"] and not result.players[0].fault:
        lines.append(
            f"On level {level.number} the warrior only stood still. To reach the stairs, decide()"
            " must return Command(Action.WALK, direction) towards an empty space."
        )
    if level.tip:
        lines.append(f"Tip for level {level.number}: {level.tip}")
    return lines


def is_passed(result: MatchResult) -> bool:
    return result.details["outcome"] == "passed" and not result.players[0].fault


def _total(played: Sequence[tuple[Level, MatchResult]], passed: int) -> str:
    scores = [(int(result.players[0].score), level.ace_score) for level, result in played]
    ratios = [Fraction(score, ace) for score, ace in scores if ace]
    graded = f", grade {grade(sum(ratios, Fraction()) / len(ratios))}" if ratios else ""
    total = sum(score for score, _ in scores)
    return f"Passed {passed} of {len(played)} levels: total {total}{graded}."


def sketch(level: Level, floor: Floor) -> str:
    """The floor as a file would draw it, over a line on each unit."""
    units = []
    for index, unit in level.layout.standing(floor).items():
        facts = [f"{TRAITS[unit.kind].letter} {floor.health[index]}"]
        facts += [f"facing {HEADINGS[unit.facing]}"] * (index == WARRIOR)
        facts += ["bound"] * floor.bound[index] + [f"fuse {unit.fuse}"] * (unit.fuse > 0)
        units.append(" ".join(facts))
    edge = f"+{'-' * level.layout.width}+"
    return "\n".join([edge, *level.layout.rows(floor), edge, ", ".join(units)]).rstrip()


def listing(title: str, levels: Sequence[Level]) -> Listing:
    rows: list[Sequence[object]] = []
    for level in levels:
        first, *others = level.layout.rows(level.layout.start())
        unlocks = ", ".join(map(spoken, level.unlocks))
        rows.append((level.number, first, unlocks, level.ace_score or "", level.about))
        rows += [("", row, "", "", "") for row in others]
    return Listing(title, ("level", "floor", "unlocks", "ace score", "about"), rows)
