"""Loading the code of a submission, in whichever process is to run it."""

import contextlib
import functools
import importlib
import inspect
import linecache
import os
import sys
from abc import ABC
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

import attrs

from aig.core.agent import Agent, AnyAgent, plays, require_plays
from aig.core.errors import AigError, unknown
from aig.core.game import AnyGame
from aig.core.registry import scratch_registry
from aig.runtime.conduct import Footprint
from aig.runtime.sources import Source, run_file, search_path, source_of

LOADING_SEED = 0
"""Code is loaded once for many matches, so what it draws meanwhile cannot depend on their seeds."""


@attrs.frozen
class Submission:
    """An agent whose code is in a user's file."""

    source: Source
    class_name: str | None = None
    module: str | None = None
    """The name to import it by, if it was given as `package.module:Class`."""


class Candidate(NamedTuple):
    """An agent class that a submission holds."""

    class_name: str
    registered_name: str | None


class Room:
    """While it is entered, the process is a submission's: its folder, import path and modules.

    So two submissions can each have a `helper.py`, even in one process.
    """

    _entered: ClassVar["Room | None"] = None

    def __init__(
        self, submission: Submission, game_type: type[AnyGame], footprint: Footprint
    ) -> None:
        self.submission = submission
        self.footprint = footprint
        self._game_type = game_type
        self._root = submission.source.root
        self._path = search_path(self._root)
        self._modules: dict[str, ModuleType] = {}
        self._clashes = self._find_clashes()
        self._depth = 0
        _watch_files()

    @property
    def is_entered(self) -> bool:
        return self._depth > 0

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth > 1:
            return
        self._outside = os.getcwd(), sys.path, sys.argv, Room._entered  # noqa: PTH109
        os.chdir(self._root)
        sys.path, sys.argv, Room._entered = self._path, [self.submission.source.entry], self
        self._hidden = {
            name: sys.modules.pop(name) for name in self._clashes if name in sys.modules
        }
        sys.modules.update(self._modules)
        self._known = len(sys.modules)

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth:
            return
        if len(sys.modules) > self._known:
            arrivals = list(sys.modules.items())[self._known :]
            self._modules |= {name: each for name, each in arrivals if self._is_own(name, each)}
        for name in self._modules:
            sys.modules.pop(name, None)
        sys.modules.update(self._hidden)
        folder, sys.path, sys.argv, Room._entered = self._outside
        os.chdir(folder)

    def load(self) -> dict[str, type[AnyAgent]]:
        """Run the code, and give its agents for this game. The room must be entered."""
        submission = self.submission
        with scratch_registry():
            if submission.module:
                module = importlib.import_module(submission.module)
            else:
                stem = submission.source.path.stem.replace(".", "_")
                taken = stem in sys.modules or stem in sys.stdlib_module_names
                name = f"{stem}_submission" if taken else stem
                module = self._modules[name] = run_file(submission.source.path, name)
        classes = {
            name: each
            for name, each in vars(module).items()
            if isinstance(each, type) and issubclass(each, Agent) and each is not Agent
        }
        if submission.class_name is None:
            return self._choose(classes, module)
        if submission.class_name not in classes:
            raise unknown("agent class", submission.class_name, classes)
        _require_playable(classes[submission.class_name], self._game_type)
        return {submission.class_name: classes[submission.class_name]}

    def mentions(self, word: str) -> bool:
        """Whether a word occurs in the code that it has loaded from its folder."""
        files = [getattr(module, "__file__", None) for module in self._modules.values()]
        return any(word in line for file in files if file for line in linecache.getlines(file))

    def _choose(
        self, classes: dict[str, type[AnyAgent]], module: ModuleType
    ) -> dict[str, type[AnyAgent]]:
        """The classes that a file means to enter: not aliases, nor what it builds on."""
        names = {each: name for name, each in reversed(classes.items())}
        players = [each for each in reversed(names) if not _is_meant_as_a_base(each)]
        own = [each for each in players if _was_made_in(each, module)]
        imported = [each for each in players if source_of(each.__module__)]
        offered = own or (imported if self.submission.source.owns_root else [])
        fit = [
            each
            for each in offered
            if plays(each, self._game_type) and not inspect.isabstract(each)
        ]
        if offered and not fit:
            _require_playable(offered[-1], self._game_type)
        return {names[each]: each for each in fit}

    def _find_clashes(self) -> list[str]:
        """The user's modules that are imported already, and have a namesake in this folder."""
        with contextlib.suppress(OSError):
            here = {each.stem for each in self._root.iterdir()} & sys.modules.keys()
            here.discard(self._game_type.__module__.partition(".")[0])
            here = {name for name in here if (it := source_of(name)) and it.root != self._root}
            return [name for name in sys.modules if name.partition(".")[0] in here] if here else []
        return []

    def _is_own(self, name: str, module: ModuleType) -> bool:
        place = self._root / name.partition(".")[0]
        file = getattr(module, "__file__", None)
        if file is None:
            return place.is_dir() and hasattr(module, "__path__")
        return Path(file).is_relative_to(place) or Path(file) == place.with_suffix(".py")

    def note_opening(self, file: Any, flags: int) -> None:
        path = Path(os.path.abspath(os.fsdecode(file)))  # noqa: PTH100
        if path.is_relative_to(self._root):
            parts = path.relative_to(self._root).parts
            if not {"__pycache__", "site-packages"}.intersection(parts):
                self.footprint.note("/".join(parts), bool(flags & (os.O_WRONLY | os.O_RDWR)))


def candidates(classes: dict[str, type[AnyAgent]]) -> list[Candidate]:
    return [Candidate(name, vars(each).get("_registered_name")) for name, each in classes.items()]


def _was_made_in(agent_type: type[AnyAgent], module: ModuleType) -> bool:
    """By a class statement or by a function that makes classes, as opposed to imported."""
    home = sys.modules.get(agent_type.__module__)
    return home is module or getattr(home, agent_type.__name__, None) is not agent_type


def _is_meant_as_a_base(agent_type: type[AnyAgent]) -> bool:
    """Abstract on purpose, rather than for a misspelt `decide`."""
    declared = agent_type.__abstractmethods__ & vars(agent_type).keys()
    return inspect.isabstract(agent_type) and (ABC in agent_type.__bases__ or bool(declared))


def _require_playable(agent_type: type[AnyAgent], game_type: type[AnyGame]) -> None:
    require_plays(agent_type, game_type)
    if inspect.isabstract(agent_type):
        missing = " or ".join(sorted(agent_type.__abstractmethods__))
        raise AigError(f"{agent_type.__name__} has no method called {missing}.")


@functools.cache
def _watch_files() -> None:
    """Tell the room that is entered of each file that is opened. Audit hooks are for good."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and Room._entered and not isinstance(arguments[0], int):
            Room._entered.note_opening(arguments[0], arguments[2])
        elif event == "os.rename" and Room._entered:
            Room._entered.note_opening(arguments[1], os.O_WRONLY)

    sys.addaudithook(hook)
