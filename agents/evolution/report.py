"""How a champion does in matches that neither trained nor chose it."""

import collections
import functools
import time
from collections.abc import Callable, Iterator, Sequence

import attrs
import numpy as np

from aig.agents.evolution.cases import Case, Dealer
from aig.agents.evolution.evaluator import Outcomes, PopulationEvaluator
from aig.agents.evolution.evolution import Evolution
from aig.agents.evolution.optimisers.scores import Floats
from aig.agents.evolution.rivals import Rival, find_rivals
from aig.agents.neural import NeuralAgent
from aig.agents.runs.result import Trial, WinDrawLoss
from aig.agents.runs.yardsticks import Pairing, opening_length, plain_rival, rival_name
from aig.agents.search.agents import can_search
from aig.core.agent import AnyAgent
from aig.core.seeds import derive_seed
from aig.entrants.class_entrant import ClassEntrant
from aig.entrants.python_entrant import PythonEntrant
from aig.jobs import Jobs

COMPILED_MATCHES = 400
PYTHON_MATCHES = 100
YARDSTICK_MATCHES = 24
_SEARCHES = 100, 1_000
_MOST_FRAMES_COMPILED, _MOST_FRAMES_IN_PYTHON = 8_000_000, 40_000
"""What the matches against one yardstick may play, with the frames that a search imagines."""
_ROUNDS_AT_ONCE = 4


def try_out(evolution: Evolution, champion: Floats, deadline: float) -> list[Trial]:
    """Matches that Python plays are fewer if `time.monotonic()` passes the deadline."""
    game, trials = evolution.game, []
    in_a_round = len(game.scenarios()) * len(evolution.evaluator.sides)
    for place in (game, *game.training().unseen):
        evaluator = evolution.evaluator
        evaluator = evaluator if place is game else evaluator.elsewhere(place.scenarios())
        for (rival,) in evolution.opponents or [[_stand_in(evolution)]]:
            trial = _test(evolution, evaluator, champion, rival, deadline)
            if place is not game:
                trials.append(attrs.evolve(trial, name=f"unseen: {trial.name}"))
            elif evolution.opponents and trial.matches <= in_a_round:
                trials += _with_openings(evolution, champion, rival, trial)
                trials.append(attrs.evolve(trial, name=f"{trial.name}, as in training"))
            else:
                trials.append(trial)
    if len(evolution.evaluator.sides) > 1:
        trials += _yardsticks(evolution, champion, trials, deadline)
    return trials


def _stand_in(evolution: Evolution) -> Rival:
    """Where no opponent is fixed: the game's usual one, or a random genome."""
    game = evolution.game
    if len(evolution.evaluator.sides) == 1:
        return None
    return find_rivals(game, [game.opponent])[0] if game.opponent else evolution.random_rival()


def _test(
    evolution: Evolution,
    evaluator: PopulationEvaluator,
    champion: Floats,
    rival: Rival,
    deadline: float,
) -> Trial:
    """On seeds of its own, against an opponent of the run."""
    dealer = Dealer(evaluator.scenarios, len(evaluator.sides), evolution.run.seed)
    one_round = dealer.rounds(1, [[rival]])
    compiles = evaluator.compiles(one_round[:1]).all()
    waiting = dealer.about(COMPILED_MATCHES if compiles else PYTHON_MATCHES, [[rival]], "test")
    is_divided = not compiles and len(evaluator.scenarios) == 1
    size = _ROUNDS_AT_ONCE * len(one_round) if is_divided else len(waiting)
    cases: list[Case] = []
    tables = []
    while waiting and not (cases and time.monotonic() > deadline):
        share, waiting = waiting[:size], waiting[size:]
        tables.append(
            evolution.workforce.play(evaluator, champion[None], share, is_final=True).rows
        )
        cases += share
    outcomes = Outcomes(np.concatenate(tables, axis=1))
    means = dict(zip(evaluator.measures, outcomes.measures[0].mean(axis=0).tolist(), strict=True))
    scores = outcomes.measures[0, :, evaluator.measures.index("score")]
    total = sum(
        float(scores[[case.scenario == index for case in cases]].mean())
        for index in range(len(evaluator.scenarios))
    )
    different = {
        (case.scenario, case.side, row.tobytes()): int(result)
        for case, row, result in zip(cases, outcomes.rows[0], outcomes.results[0], strict=True)
    }
    names = [scenario.scenario for scenario in evaluator.scenarios]
    where = names[0] if len(names) == 1 else f"{names[0]} … {names[-1]}"
    name = (f"{where} against {rival.name}" if rival else where).strip() or evolution.game.name
    tally = WinDrawLoss.of(collections.Counter(different.values())) if rival else None
    return Trial(
        name, len(different), means | {"frames": float(outcomes.frames.mean())}, total, tally
    )


def _with_openings(
    evolution: Evolution, champion: Floats, rival: Rival, trial: Trial
) -> Iterator[Trial]:
    """Where chance plays no part, the champion may only have learnt a few matches by heart."""
    if isinstance(rival, ClassEntrant | PythonEntrant) and evolution.evaluator.table.takes_turns:
        opening = opening_length(trial.means["frames"])
        pairing = _pairing(evolution, champion, functools.partial(rival.make_agent, evolution.game))
        name = f"{trial.name}, after {opening} random moves"
        if opening:
            yield _meet(evolution, attrs.evolve(pairing, opening=opening), name, PYTHON_MATCHES)


def _yardsticks(
    evolution: Evolution, champion: Floats, trials: Sequence[Trial], deadline: float
) -> Iterator[Trial]:
    """Random play and then plain search of rising size, until one of them is the stronger."""
    evaluator, frames = evolution.evaluator, trials[0].means["frames"]
    is_searched = evaluator.table.takes_turns and can_search(type(evolution.game))
    compiles = evaluator.player.has_compiled
    for simulations in (0, *_SEARCHES * is_searched):
        name = f"against {rival_name(simulations)}"
        work = max(frames * (1 + simulations * frames / 4), 1)
        most = _MOST_FRAMES_COMPILED if compiles and simulations else _MOST_FRAMES_IN_PYTHON
        room = int(most / work)
        matches = min(room, YARDSTICK_MATCHES) // len(evaluator.sides) * len(evaluator.sides)
        if not matches or (not compiles and simulations and time.monotonic() > deadline):
            return
        if name not in (each.name for each in trials):
            pairing = _pairing(evolution, champion, functools.partial(plain_rival, simulations))
            yield (trial := _meet(evolution, pairing, name, matches))
            if trial.tally and trial.tally.lead(len(evaluator.sides)) < 0:
                return


def _pairing(evolution: Evolution, champion: Floats, rival: Callable[[], AnyAgent]) -> Pairing:
    player = NeuralAgent.class_for(evolution.evaluator.genome(champion))
    return Pairing(evolution.game, evolution.evaluator.table.seats, player, rival)


def _meet(evolution: Evolution, pairing: Pairing, name: str, matches: int) -> Trial:
    return pairing.trial(name, Jobs(), matches, derive_seed(evolution.run.seed, name))
