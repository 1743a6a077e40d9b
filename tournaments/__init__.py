"""Round robins, leagues, duels, knockouts and grading: schedule, results, ratings and report."""

from aig.isolation.limits import Limits
from aig.tournaments.duels import Duel, duel
from aig.tournaments.grades import Grade, Grades
from aig.tournaments.grading import grade
from aig.tournaments.knockouts import Knockout, knockout
from aig.tournaments.records import Tie
from aig.tournaments.results import Results, open_results
from aig.tournaments.standings import Standing, Table, tabulate
from aig.tournaments.tournament import Tournament, round_robin

__all__ = [
    "Duel",
    "Grade",
    "Grades",
    "Knockout",
    "Limits",
    "Results",
    "Standing",
    "Table",
    "Tie",
    "Tournament",
    "duel",
    "grade",
    "knockout",
    "open_results",
    "round_robin",
    "tabulate",
]
