"""Choosing how matches are played: by the game's kernel, by its compiled methods, or in Python.

Each compiled form is compared with the frame loop before it is trusted, and whatever falls back
to a slower one says why.
"""

import copy
import logging
import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from aig.agents.evolution.cases import Case
from aig.agents.evolution.groups import kernel_groups
from aig.agents.evolution.rivals import Rival, compiled_form, genome_entrant
from aig.agents.neural import Genome, Network
from aig.agents.neural.compiled import Team, has_numba, play_batches
from aig.agents.neural.compiled.layout import LANES
from aig.compiled import CannotCompile
from aig.core.errors import AigError
from aig.core.game import AnyGame
from aig.core.learning import Architecture, Encoding
from aig.core.watchdog import watched
from aig.entrants.class_entrant import ClassEntrant
from aig.entrants.match import Match
from aig.entrants.python_entrant import PythonEntrant
from aig.usercode.loader import users_error

if TYPE_CHECKING:
    from aig.compiled.game import CompiledGame

KERNEL = "kernel"

_TRIAL_FRAMES = 200
_latest: dict[str, "Compilation"] = {}


class Compilation:
    """What has been compiled for one run. A worker that is sent it compiles the same, once."""

    def __init__(self, name: str | None = None) -> None:
        self._name = name or uuid.uuid4().hex
        self._forms: dict[Any, Any] = {}
        self._said: set[str] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        refused = [key for key, form in self._forms.items() if form is None]
        return _in_this_process, (self._name, refused, self._said)

    def form(self, game: AnyGame, encoding: Encoding, rival: Rival) -> Any:
        """`KERNEL`, a `CompiledGame`, or None for Python."""
        if not has_numba():
            return None
        script = compiled_form(rival)
        kind = encoding.name, _kind(rival, script)
        if game.kernel and (rival is None or script):
            if (KERNEL, kind) not in self._forms:
                self._forms[KERNEL, kind] = self._try_kernel(game, encoding, rival)
            if self._forms[KERNEL, kind]:
                return KERNEL
        key = game.scenario, repr(game.options), kind
        if key not in self._forms:
            self._forms[key] = self._try_methods(game, encoding, rival)
        return self._forms[key]

    def give_up(self, form: "CompiledGame", error: CannotCompile) -> None:
        self._forms = {key: None if each is form else each for key, each in self._forms.items()}
        self._explain(form.game, error)

    def say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            logging.getLogger("aig").warning("%s", message)

    def _explain(self, game: AnyGame, error: AigError) -> None:
        self.say(f"{game.name} is played in Python, which is far slower. {error}")

    def _try_kernel(self, game: AnyGame, encoding: Encoding, rival: Rival) -> str | None:
        try:
            _prove_kernel(game, encoding, rival)
        except CannotCompile as error:
            self.say(f"The Kernel of {game.name} is passed over for its methods. {error}")
            return None
        return KERNEL

    def _try_methods(self, game: AnyGame, encoding: Encoding, rival: Rival) -> Any:
        from aig.compiled.game import CompiledGame
        from aig.compiled.proof import prove

        try:
            compiled = CompiledGame(game, encoding, _player(game, rival), LANES)
            with watched(game):
                prove(compiled)
        except CannotCompile as error:
            self._explain(game, error)
            return None
        except (Exception, SystemExit) as error:
            # The frame loop explains a mistake best, if it meets it too.
            for seat in range(game.seats):
                play_in_python(game, _guess(game, encoding), Case(0, seat, seat, rival), 0)
            self._explain(game, users_error("A trial match failed", error))
            return None
        return compiled


def _in_this_process(name: str, refused: list[Any], said: set[str]) -> Compilation:
    if name not in _latest:
        _latest.clear()
        _latest[name] = Compilation(name)
    compilation = _latest[name]
    compilation._forms |= dict.fromkeys(refused)
    compilation._said |= said
    return compilation


def _kind(rival: Rival, script: Any) -> Any:
    """The same for rivals that one piece of compiled code serves."""
    if isinstance(script, Genome):
        return script.encoding.name
    return rival and (rival.name, rival.origin)


def _player(game: AnyGame, rival: Rival) -> Encoding | Callable[[], Any] | None:
    script = compiled_form(rival)
    if rival is None or isinstance(script, Genome):
        return script and script.encoding  # type: ignore[no-any-return]
    if isinstance(rival, ClassEntrant):
        return lambda: rival.make_agent(game)
    if isinstance(rival, PythonEntrant):
        # Loading its file again would make new classes, for which the code was not compiled.
        agent = rival.make_agent(game)
        for wrapped in ("on_start", "decide", "on_end"):  # to run in its folder, and log its prints
            del vars(agent)[wrapped]
        return lambda: copy.deepcopy(agent)
    raise CannotCompile(f"{rival.name} is not written in Python", "Train against one that is.")


def _guess(game: AnyGame, encoding: Encoding) -> Genome:
    plan = Architecture(hidden=(4,))
    weights = np.random.default_rng(0).normal(size=Network.of(encoding, plan).size)
    return Genome(type(game), encoding, plan, weights.tolist())


def _prove_kernel(game: AnyGame, encoding: Encoding, rival: Rival) -> None:
    genome = _guess(game, encoding)
    cases = {seat: Case(0, seat, seat, rival) for seat in range(game.seats)}
    played = [play_in_python(game, genome, case, _TRIAL_FRAMES) for case in cases.values()]
    team = Team(encoding, genome.network, np.array([genome.weights]))
    for group in kernel_groups([game], cases):
        play_batches([batch := group.batch(team, len(played[0][1]), _TRIAL_FRAMES)])
        for column, frames, measures in zip(group.cases, batch.frames, batch.measures, strict=True):
            if not np.array_equal([frames, *measures], np.hstack(played[column]), equal_nan=True):
                raise CannotCompile(
                    "Its results are not those of the game's own methods",
                    "Have the methods call the Kernel's functions, or take the Kernel out.",
                )


def play_in_python(game: AnyGame, genome: Genome, case: Case, frame_limit: int) -> tuple[int, Any]:
    """The number of frames, and the genome's measures."""
    entrants = [case.rival] if case.rival else []
    entrants.insert(case.seat, genome_entrant(genome, "A genome"))
    with Match(game, entrants, case.seed) as match:
        system = match.system
        if not frame_limit:
            system.run_game()
        while system.frame < frame_limit and system.step():
            pass
    for each in system.result.players if system.result else ():
        if fault := each.fault_report:
            raise AigError(
                f"{each.name} faulted in training ({fault.kind}, frame {fault.frame}):\n"
                f"{fault.traceback}{fault.message}"
            )
    return system.frame, game.measure(system.state, case.seat)
