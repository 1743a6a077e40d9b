"""From what a user names (agents, files, folders, classes) to the entrants that it stands for."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import attrs

from aig.core.agent import Agent, AnyAgent, agent_name, require_plays
from aig.core.errors import AigError, Breakdown, unknown
from aig.core.files import StrPath, spelling_hint
from aig.core.game import AnyGame
from aig.core.registry import read_agent_file, registered_agents
from aig.core.result import Fault, FaultKind, Forfeit
from aig.runtime.conduct import Footprint, Limits
from aig.runtime.games import game_file, split_class
from aig.runtime.isolation.lodge import lodge_for
from aig.runtime.places import MAX_FOLDER_DEPTH, advice_on, contents_of, find_module, main_file
from aig.runtime.residents import Resident, inspect_here
from aig.runtime.sources import Source, read_code
from aig.runtime.submissions import Candidate, Submission

Spec = StrPath | type[AnyAgent]

_NO_AGENT = "no agent in it"
_MAY_MAKE_A_CLASS = re.compile(r"\bclass\b|Agent\b|agent\w*\(|\bregister\b")
_SIGNS_OF_AN_AGENT = re.compile(r"Agent\b|agent\w*\(|\bdef [Dd]ecide\b")


@attrs.frozen
class Entrant:
    """One player in a match or a tournament. It has a class, a submission or a fault."""

    name: str
    """Unique among the entrants that were found together."""
    origin: str
    """Where it came from: a path, or a registered name."""
    agent_type: type[AnyAgent] | None = None
    """The class of a built-in agent, of a genome, or that was passed as an object."""
    submission: Submission | None = None
    fault: Fault | None = None
    """Why it cannot be loaded."""
    own_name: str = attrs.Factory(lambda self: self.name, takes_self=True)
    """Its name before it was told apart from its namesakes."""
    footprint: Footprint = attrs.field(factory=Footprint, eq=False, repr=False)
    """The files that it opened as it was loaded."""

    def is_same_as(self, other: "Entrant") -> bool:
        if self.submission and other.submission:
            mine, theirs = self.submission, other.submission
            return (mine.source.path, mine.class_name) == (theirs.source.path, theirs.class_name)
        return Path(self.origin).absolute() == Path(other.origin).absolute()

    @property
    def interactive(self) -> bool:
        return self.agent_type is not None and self.agent_type.interactive

    def make_agent(self, game: AnyGame) -> AnyAgent:
        """A new agent in this process. Code in a file is loaded afresh."""
        self.require_loaded()
        if self.agent_type:
            return self.agent_type()
        assert self.submission is not None
        try:
            return Resident(self.submission, game).agent
        except Forfeit as forfeit:
            raise self._cannot_load(forfeit.fault) from forfeit

    def require_loaded(self) -> None:
        if self.fault:
            raise self._cannot_load(self.fault)

    def _cannot_load(self, fault: Fault) -> AigError:
        return AigError(f"Cannot load {self.origin}:\n{fault.traceback}{fault.message}")


def find_entrants(
    game: AnyGame,
    specs: Iterable[Spec | Entrant],
    *,
    limits: Limits | None = None,
    on_skip: Callable[[str, str], None] = lambda path, reason: None,
) -> list[Entrant]:
    """The entrants that names, files, folders and classes stand for, with names that differ.

    Code is loaded to find its classes: under `limits` in another process or, without, in this
    one. Code that fails to load gives an entrant with a `fault`. `on_skip` hears of each file in
    a field that is passed over.
    """
    if isinstance(specs, str | os.PathLike | type):
        specs = [specs]
    search = _Search(game, limits, on_skip)
    return _told_apart([entrant for spec in specs for entrant in search.named(spec)])


def find_entrant(game: AnyGame, spec: Spec | Entrant, *, limits: Limits | None = None) -> Entrant:
    """The one entrant that `spec` stands for."""
    found = find_entrants(game, [spec], limits=limits)
    if len(found) > 1:
        origins = ", ".join(each.origin for each in found)
        raise AigError(f"{spec} holds {len(found)} agents. Choose one of {origins}.")
    return found[0]


def fill_seats(game: AnyGame, entrants: list[Entrant]) -> list[Entrant]:
    """Entrants for a whole match: an empty seat goes to the game's opponent, or to a twin."""
    missing = game.seats - len(entrants)
    return find_entrants(game, [*entrants, *[game.opponent or entrants[0]] * missing])


@attrs.frozen
class _Search:
    game: AnyGame
    limits: Limits | None
    on_skip: Callable[[str, str], None]

    def named(self, spec: Spec | Entrant) -> list[Entrant]:
        if isinstance(spec, Entrant):
            return [spec]
        if isinstance(spec, type) and issubclass(spec, Agent):
            require_plays(spec, type(self.game))
            return [Entrant(agent_name(spec), f"{spec.__module__}.{spec.__name__}", spec)]
        if not isinstance(spec, str | os.PathLike):
            hint = f": pass {type(spec).__name__} itself" if isinstance(spec, Agent) else ""
            raise AigError(f"An entrant is a name, a path or an Agent class, not {spec!r}{hint}.")
        agents = registered_agents(type(self.game))
        if isinstance(spec, str) and spec in agents:
            return [Entrant(spec, spec, agents[spec])]
        text = os.fspath(spec)
        place, class_name = (text, None) if os.path.exists(text) else split_class(text)  # noqa: PTH110
        path = Path(place).expanduser()
        if place and os.path.exists(path):  # noqa: PTH110
            return self._folder(path, class_name) if path.is_dir() else self._file(path, class_name)
        if class_name and (submission := find_module(place, class_name)):
            return self._code(submission, class_name, place)
        if class_name and not place.lower().endswith(".py"):
            raise AigError(f"There is no file or module {place}.")
        if path.suffix or len(path.parts) > 1 or place.endswith("/") or spelling_hint(path):
            raise AigError(f"There is no file or folder {place}.{spelling_hint(path)}")
        raise unknown("agent", text, agents)

    def _file(self, path: Path, class_name: str | None) -> list[Entrant]:
        if path.suffix.lower() == ".py":
            is_whole_folder = path.name.lower() == "agent.py"
            name = path.resolve().parent.name if is_whole_folder else path.stem
            found = self._code(Submission(Source.of(path), class_name), name, str(path))
            if not found:
                raise AigError(f"{path} has no agent: it needs a subclass of Agent.")
            return found
        if found := self._data(path):
            return found
        raise AigError(
            f"{path} is not an agent: {advice_on(path) or 'it is not Python or a genome'}."
        )

    def _folder(self, folder: Path, class_name: str | None) -> list[Entrant]:
        main = main_file(folder)
        if main and main.parent == folder:
            return self._team(folder, main, class_name)
        found = list(self._field(folder, depth=0))
        if not found:
            problem = "has no agents in it" if contents_of(folder) else "is empty"
            raise AigError(f"The folder {folder} {problem}.")
        return found

    def _team(self, folder: Path, main: Path, class_name: str | None = None) -> list[Entrant]:
        name = Path(os.path.abspath(folder)).name  # noqa: PTH100
        submission = Submission(Source.of(main, owns_root=True), class_name)
        lacking = Fault(FaultKind.LOAD, f"{main.name} has no subclass of Agent.")
        found = self._code(submission, name, str(folder))
        return found or [Entrant(name, str(folder), None, submission, lacking)]

    def _field(self, folder: Path, depth: int) -> Iterator[Entrant]:
        for path in contents_of(folder):
            try:
                found = self._member(path, depth)
            except Breakdown:
                raise
            except AigError as error:
                fault = Fault(FaultKind.LOAD, str(error))
                found = [Entrant(path.stem, str(path), fault=fault)]
            if not found:
                self.on_skip(str(path), advice_on(path) or _NO_AGENT)
            yield from found

    def _inner_field(self, folder: Path, depth: int) -> list[Entrant]:
        """One that has no agents is listed as passed over, rather than each file in it."""
        skipped: list[tuple[str, str]] = []
        search = attrs.evolve(self, on_skip=lambda *what: skipped.append(what))
        found = list(search._field(folder, depth))
        for path, reason in skipped:
            if found or reason != _NO_AGENT:
                self.on_skip(path, reason)
        return found

    def _member(self, path: Path, depth: int) -> list[Entrant]:
        if path.is_dir():
            if main := main_file(path):
                return self._team(path, main)
            if depth == MAX_FOLDER_DEPTH:
                raise AigError(f"{path} is nested more than {MAX_FOLDER_DEPTH} folders deep.")
            is_package = (path / "__init__.py").exists()
            return [] if is_package else self._inner_field(path, depth + 1)
        if not path.is_file():
            return []
        if path.suffix.lower() != ".py":
            return self._data(path)
        source, rules = Source.of(path), game_file(self.game)
        if rules and rules.path.resolve() == source.path:
            return []
        # A script that makes no class, such as the one that runs the tournament, is left unrun.
        code = read_code(path)
        if not _MAY_MAKE_A_CLASS.search(code):
            return []
        found = self._code(Submission(source), path.stem, str(path))
        is_broken_helper = found and found[0].fault and not _SIGNS_OF_AN_AGENT.search(code)
        return [] if is_broken_helper else found

    def _data(self, path: Path) -> list[Entrant]:
        agent_type = read_agent_file(path, self.game)
        return [Entrant(path.stem, str(path), agent_type)] if agent_type else []

    def _code(self, submission: Submission, name: str, origin: str) -> list[Entrant]:
        footprint = Footprint()
        try:
            found = self._inspect(submission, footprint)
        except Forfeit as forfeit:
            if forfeit.fault.message.startswith("Unknown agent class"):
                raise AigError(f"{origin}: {forfeit.fault.message}") from None
            return [Entrant(name, origin, None, submission, forfeit.fault, footprint=footprint)]
        by_class = len(found) > 1 or submission.class_name is not None
        return [
            Entrant(
                each.registered_name or (each.class_name if by_class else name),
                f"{origin}:{each.class_name}" if by_class else origin,
                submission=attrs.evolve(submission, class_name=each.class_name),
                footprint=footprint,
            )
            for each in found
        ]

    def _inspect(self, submission: Submission, footprint: Footprint) -> list[Candidate]:
        if self.limits:
            return lodge_for(self.game).inspect(submission, self.limits, footprint)
        return inspect_here(submission, self.game, footprint)


def _told_apart(entrants: list[Entrant]) -> list[Entrant]:
    """Namesakes get their origins added, so that the order in which they came changes nothing."""
    origins: dict[str, set[str]] = {}
    for each in entrants:
        origins.setdefault(each.name, set()).add(each.origin)
    seen: Counter[str] = Counter()
    renamed = []
    for each in entrants:
        name = each.name
        if len(origins[name]) > 1 and each.origin != name:
            name += f" ({_distinct_end(each.origin, origins[name])})"
        base = name
        while seen[name]:
            seen[base] += 1
            name = f"{base} #{seen[base]}"
        seen[name] += 1
        renamed.append(attrs.evolve(each, name=name))
    return renamed


def _distinct_end(origin: str, origins: set[str]) -> str:
    """The last parts of a path: as few as tell it from the others."""
    parts = Path(origin).parts
    others = [Path(other).parts for other in origins - {origin}]
    for count in range(1, len(parts)):
        if all(other[-count:] != parts[-count:] for other in others):
            return "/".join(parts[-count:])
    return Path(origin).as_posix()
