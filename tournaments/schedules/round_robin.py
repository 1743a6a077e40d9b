"""Everyone meets everyone."""

from collections.abc import Sequence

from aig.tournaments.records import TournamentSettings
from aig.tournaments.schedules.series import SeriesSchedule, blocks


class RoundRobin(SeriesSchedule):
    """A series for every pair of entrants or, in a solo game, for every entrant."""

    def __init__(self, settings: TournamentSettings, entrants: Sequence[int]) -> None:
        super().__init__(settings, blocks(entrants, 1 if settings.is_solo else 2))
