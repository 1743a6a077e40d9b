"""Round robins and duels: schedule, results, ratings and report."""

from aig.isolation.limits import Limits
from aig.tournaments.duels import Duel, duel
from aig.tournaments.results import Results, open_results
from aig.tournaments.standings import Standing, Table, tabulate
from aig.tournaments.tournament import Tournament, round_robin

__all__ = [
    "Duel",
    "Limits",
    "Results",
    "Standing",
    "Table",
    "Tournament",
    "duel",
    "open_results",
    "round_robin",
    "tabulate",
]
