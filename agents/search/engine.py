"""Running a search for one decision: compiled where the game allows, and with the same moves."""

import contextlib
import math
import random
import reprlib
import time
from collections.abc import Hashable
from typing import Any

import numpy as np

from aig.agents.search.agents import MAX_SIMULATIONS
from aig.agents.search.playouts import Playouts
from aig.agents.search.rules import SearchRules
from aig.compiler.tools import collected, peek
from aig.core.errors import AigError
from aig.core.view import Rulebook, StateView
from aig.simulator import CannotCompile, GaveUp, Simulator
from aig.simulator.audit import first_difference
from aig.simulator.simulator import InPython

_CHECKED_SIMULATIONS, _SAMPLE_FRAMES, _KEPT = 12, 60, 16
_SECONDS_TO_COMPILE = 60
_NO_TIME = (
    "The agent or its sight now holds a value of another class than at the start, and there is no"
    " time to compile again"
)
_engines: dict[Hashable, "Engine"] = {}


class Decision:
    """The root of a search's program. `helper` is whatever its kind of tree needs besides."""

    def __init__(self, engine: "Engine", view: StateView[Any], seed: int, helper: Any) -> None:
        self.rules, self.tree_type, self.seed, self.helper = (
            engine.rules,
            engine.tree_type,
            seed,
            helper,
        )
        self.sight, self.frame, self.seat, self.legal = (
            view.sight,
            view.frame,
            view.seat,
            view._seat.legal,
        )
        self.wanted = np.zeros(1, np.int64).data
        self.tree: Any = None

    def think(self) -> tuple[int, bool, int]:
        """Run more simulations. It gives the best command, whether it is proven, and a checksum."""
        if self.tree is None:
            view = self.rules.view(self.sight, self.frame, self.seat, self.legal)
            self.tree = self.tree_type(self.rules, view, random.Random(self.seed), self.helper)
        for _ in range(peek(self.wanted, 0)):
            if self.tree.trunk.proof is None:
                self.tree.simulate()
                self = collected(self)
        checksum = hash(tuple(move.total for move in self.tree.root.moves))
        return self.tree.best().command, self.tree.trunk.proof is not None, checksum

    def foresee(self) -> None:
        """It is never called. It has the code made ready for sights of later frames too."""
        view = self.rules.view(self.sight, self.frame, self.seat, self.legal)
        simulation = self.rules.imagine(view, rng := random.Random(0))
        Playouts(self.rules, rng).play(simulation, 1)
        self.sight = simulation.observe(self.seat)
        self.legal = None if self.legal is None else tuple(simulation.legal(self.seat))


class Engine:
    """One kind of search in one game. It and its machine code last from match to match."""

    def __init__(self, view: StateView[Any], tree_type: type) -> None:
        rulebook = Rulebook(view._seat.rulebook.game_type, view.options)
        self.rules, self.tree_type = SearchRules(rulebook, view._seat.count, view), tree_type
        self._simulator = Simulator([self.rules.game], view._seat.count)
        self._program: Any = None
        self._is_ready = False
        self.obstacle: Exception | None = None
        """Why it searches in Python, if it does."""

    @classmethod
    def of(cls, view: StateView[Any], tree_type: type, kind: Hashable) -> "Engine":
        key = view._seat.rulebook.game_type, repr(view.options), view._seat.count, tree_type, kind
        if key not in _engines:
            for old in list(_engines)[:-_KEPT]:
                del _engines[old]
            _engines[key] = cls(view, tree_type)
        return _engines[key]

    def prepare(self, view: StateView[Any], helper: Any) -> None:
        """Compile it, if that is not done yet, and check it against Python."""
        if self._is_ready:
            if self._program:  # which compiles again if this helper holds values of other classes
                with contextlib.suppress(CannotCompile):
                    self._program.start(Decision(self, view, 0, helper))
            return
        self._check_guess(view, 0)
        self._is_ready = True
        try:
            rulebook = self.rules.rulebook
            self._program = self._simulator.program(
                [Decision.think, Decision.foresee], [[rulebook], [rulebook.options]]
            )
            views = self._later_views(view)
            self._program.prepare([Decision(self, each, 0, helper) for each in (view, *views)])
            for each in views[-1:]:
                decision = Decision(self, each, 0, helper)
                decision.wanted[0] = _CHECKED_SIMULATIONS
                if self._program.start(decision).call(Decision.think) != decision.think():
                    raise GaveUp("Compiled, it searches otherwise than in Python")
        except (CannotCompile, GaveUp) as why:
            self._give_up(why)

    def decide(
        self, view: StateView[Any], seed: int, helper: Any, simulations: int | None, seconds: float
    ) -> Any:
        """With no number of simulations, it searches for so many CPU seconds."""
        if not self._is_ready:
            self.prepare(view, helper)
        deadline = time.process_time() + seconds
        self._check_guess(view, seed)
        if self._program:
            try:
                decision = Decision(self, view, seed, helper)
                if view.time_left() < _SECONDS_TO_COMPILE and not self._program.fits(decision):
                    raise GaveUp(_NO_TIME)
                return self._search(self._program.start(decision), decision, simulations, deadline)
            except CannotCompile as why:
                self._give_up(why)
            except GaveUp as why:
                command = self._search(InPython(decision), decision, simulations, deadline)
                self._simulator.explain(why, "has some moves searched in Python")
                return command
        decision = Decision(self, view, seed, helper)
        return self._search(InPython(decision), decision, simulations, deadline)

    def _search(
        self, run: Any, decision: Decision, simulations: int | None, deadline: float
    ) -> Any:
        """It works in spells, so that it can look at the clock and answer Ctrl-C."""
        done, spell, began = 0, 2, time.process_time()
        most = MAX_SIMULATIONS if simulations is None else simulations
        while True:
            decision.wanted[0] = spell = min(spell, most - done)
            command, is_proven, _ = run.call(Decision.think)
            done, now = done + spell, time.process_time()
            left = math.inf if simulations else deadline - now
            pace = done / max(now - began, 1e-6)
            if is_proven or done == most or left * pace < 2:
                return self.rules.commands[command]
            spell = int(min(16 * done, pace * min(left / 2, 0.2))) + 1

    def _check_guess(self, view: StateView[Any], seed: int) -> None:
        if self.rules.has_secrets:
            sight = self.rules.imagine(view, random.Random(seed)).observe(view.seat)
            if first_difference(view.sight, sight):
                raise AigError(
                    f"The state that `guess` gives must look like the view, but seat {view.seat}"
                    f" sees {reprlib.repr(sight)} in it, and not {reprlib.repr(view.sight)}."
                )

    def _later_views(self, view: StateView[Any]) -> list[StateView[Any]]:
        """Some in which a seat has to act, from a match of random moves."""
        rules, rng, views = self.rules, random.Random(0), []
        simulation, playouts = rules.imagine(view, rng), Playouts(rules, rng)
        while simulation.frame < _SAMPLE_FRAMES and not simulation.is_over():
            for seat in simulation.acting():
                legal = None if view._seat.legal is None else tuple(simulation.legal(seat))
                views.append(rules.view(simulation.observe(seat), simulation.frame, seat, legal))
            playouts.play(simulation, 1)
        return views[:: len(views) // 6 + 1]

    def _give_up(self, why: Exception) -> None:
        self._program, self.obstacle = None, why
        self._simulator.explain(why, "is searched in Python")
