"""The champion against random play, plain search of rising size, and the game's own opponent.

These matches teach it nothing, and choose nothing: the champion is always the latest network.
"""

import functools
import logging

import attrs

from aig.agents.runs.result import Trial, WinDrawLoss
from aig.agents.runs.yardsticks import Pairing, opening_length, plain_rival, rival_name
from aig.agents.search.agents import GuidedSearcher
from aig.agents.search.network import Layers
from aig.agents.training.checkpoint import Generation
from aig.agents.training.self_play import SelfPlay
from aig.core.registry import registered_agents
from aig.core.result import describe
from aig.core.sides import sides_of
from aig.core.system import GameSystem
from aig.core.text import plural
from aig.jobs import Jobs

CHAMPION_SIMULATIONS = 600
RUNGS = (0, 100, 1_000, 10_000)
"""The simulations of each rival. 0 is `random`."""
MATCHES, _MOST_MATCHES = 12, 120
_SHARE, _EARLY_SHARE, _FINAL_SHARE = 0.04, 0.2, 0.01
"""Of self-play's time: for the tests along the way, and for each at the end."""
_LEAD_TO_CLIMB = 0.4
"""With two sides, that is 70% of the points."""
_FRAMES_IN_A_GUIDED_SIMULATION = 16
"""About so many frames of random play cost as much."""
_log = logging.getLogger("aig")


def next_rival(task: SelfPlay, last: Generation) -> int:
    tally, rung = WinDrawLoss(last.won, last.drawn, last.lost), RUNGS.index(last.rival)
    climbs = sum(tally) and tally.lead(len(sides_of(task.game, task.seats))) >= _LEAD_TO_CLIMB
    return RUNGS[min(rung + bool(climbs), len(RUNGS) - 1)]


def is_due(task: SelfPlay, rival: int, frames: int, tested_at: int) -> bool:
    """Whether a run that now has so many positions can afford to meet the rival again.

    The lowest rungs get a larger share while the run is young. Otherwise a slow game would show
    its first test for minutes.
    """
    share = _EARLY_SHARE if rival in RUNGS[:2] and frames >= 4 * tested_at else _SHARE
    return not tested_at or share * (frames - tested_at) >= MATCHES * _cost(task, rival)


def final_matches(task: SelfPlay, rival: int, frames: int) -> int:
    affordable = int(_FINAL_SHARE * frames / _cost(task, rival)) // MATCHES * MATCHES
    return min(max(affordable, MATCHES), _MOST_MATCHES)


def _cost(task: SelfPlay, rival: int) -> float:
    """Of one match, in positions of self-play. A clock would make a run's history vary."""
    frames, share = task.survey.frames, 1 / len(sides_of(task.game, task.seats))
    plain = rival * (frames / 2 + 8) / _FRAMES_IN_A_GUIDED_SIMULATION
    return frames * (share * CHAMPION_SIMULATIONS + (1 - share) * plain) / task.simulations


def meet(jobs: Jobs, task: SelfPlay, layers: Layers, rival: int, matches: int, seed: int) -> Trial:
    champion = functools.partial(_champion, task, layers)
    pairing = Pairing(task.game, task.seats, champion, functools.partial(plain_rival, rival))
    return pairing.trial(
        f"against {rival_name(rival)}", jobs, _matches_to_play(task, matches), seed
    )


def meet_opponent(jobs: Jobs, task: SelfPlay, layers: Layers, seed: int) -> list[Trial]:
    """Against the game's own `opponent`, if it has one, which may be stronger than plain search.

    If every round goes alike, they play again after random moves. That comes second, since a random
    opening can decide a match.
    """
    name, matches = task.game.opponent, _matches_to_play(task, MATCHES)
    rival = registered_agents(type(task.game)).get(name or "")
    if rival is None or rival.is_general or rival.interactive:
        return []
    pairing = Pairing(task.game, task.seats, functools.partial(_champion, task, layers), rival)
    opening = opening_length(task.survey.frames)
    try:
        trials = [pairing.trial(f"against {name}", jobs, matches, seed)]
        if opening and trials[0].matches <= pairing.in_a_round < matches:
            title = f"against {name}, after {plural(opening, 'random move')}"
            trials.append(attrs.evolve(pairing, opening=opening).trial(title, jobs, matches, seed))
        return trials
    except Exception as error:  # A fault in the user's agent must not cost the run its results.
        _log.warning("The test against %s failed. %s", name, describe(error))
        return []


def _matches_to_play(task: SelfPlay, matches: int) -> int:
    """In Python, a match of the champion's takes many seconds, so it plays a single round."""
    return matches if task.may_compile else 1


def warm_up(task: SelfPlay, layers: Layers) -> None:
    """Compile in this process all that a run needs."""
    task.compiled(layers)
    system = GameSystem(task.game.scenarios()[0])
    for seat in range(task.seats):
        system.register_agent(plain_rival(1) if seat else _champion(task, layers))
    # If the game does not compile, the run has said why, and each process need not say it again.
    _log.addFilter(is_news := lambda notice: task.may_compile)
    try:
        system.start()
    finally:
        _log.removeFilter(is_news)


def _champion(task: SelfPlay, layers: Layers) -> GuidedSearcher:
    agent = GuidedSearcher(CHAMPION_SIMULATIONS)
    agent.guide = task.guide(layers)
    return agent
