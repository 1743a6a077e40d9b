"""Comparing evolutions, each repeated with several seeds: their curves, and their champions."""

from aig.agents.comparison.comparing import Comparison, compare
from aig.agents.comparison.scores import Difference, ExperimentScores, Scoreboard

__all__ = ["Comparison", "Difference", "ExperimentScores", "Scoreboard", "compare"]
