"""From what a user names (agents, files, folders, classes) to the entrants that it stands for."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from aig.core.agent import Agent, AnyAgent, agent_name, require_plays
from aig.core.errors import AigError, Breakdown, NotAnAgent
from aig.core.files import StrPath, spelling_hint
from aig.core.folders import CONTEST
from aig.core.game import AnyGame
from aig.core.registry import no_such_agent, registered_agents
from aig.core.result import Fault, FaultKind
from aig.core.sides import by_seat, choose_seats, sides_of, teams_of
from aig.core.text import plural
from aig.entrants.class_entrant import ClassEntrant
from aig.entrants.downloads import is_archive, names_an_archive
from aig.entrants.downloads.layouts import layout_of
from aig.entrants.downloads.notebooks import is_notebook
from aig.entrants.entrant import BrokenEntrant, Entrant
from aig.entrants.isolation.limits import Limits
from aig.entrants.locating import (
    MAX_FOLDER_DEPTH,
    advice_on,
    contents_of,
    find_module,
    is_meant_as_an_agent,
    main_file,
    may_hold_an_agent,
)
from aig.entrants.naming import tell_apart
from aig.entrants.program_entrant import is_program, program_entrant
from aig.entrants.python.arguments import split_arguments
from aig.entrants.python.submission import Submission
from aig.entrants.python_entrant import PythonEntrant
from aig.entrants.reader import EntrantReader
from aig.entrants.students import is_a_class, one_for_each_group, students_in
from aig.usercode.games import game_file
from aig.usercode.loader import split_name
from aig.usercode.source import Source

Spec = StrPath | type[AnyAgent]

_NO_AGENT = "no agent in it"


def find_entrants(
    game: AnyGame,
    specs: Iterable[Spec | Entrant],
    *,
    limits: Limits | None = None,
    on_skip: Callable[[str, str], None] = lambda path, reason: None,
) -> list[Entrant]:
    """The entrants that names, files, folders, archives and classes stand for.

    Their names differ. Code is loaded to find its classes: under `limits` in another process or,
    without, in this one. Code that fails to load gives an entrant with a `fault`. `on_skip` hears
    of each file in a field that is passed over.
    """
    specs = [specs] if isinstance(specs, str | os.PathLike | type) else list(specs)
    return read_entrants(EntrantReader(game, limits, places_of(specs)), specs, on_skip)


def read_entrants(
    reader: EntrantReader,
    specs: Iterable[Spec | Entrant],
    on_skip: Callable[[str, str], None] = lambda path, reason: None,
) -> list[Entrant]:
    """As `find_entrants`, for a caller that has its own way to read them."""
    search = _EntrantSearch(reader, on_skip)
    return tell_apart([entrant for spec in specs for entrant in search.named(spec)])


def places_of(specs: Iterable[Spec | Entrant]) -> list[Path]:
    """The files and folders that some specs name."""
    texts = [os.fspath(each) for each in specs if isinstance(each, str | os.PathLike)]
    names = [it if os.path.exists(it) else split_name(split_arguments(it)[0])[0] for it in texts]  # noqa: PTH110
    paths = [Path(name).expanduser() for name in names if name]
    return list(dict.fromkeys(path.resolve() for path in paths if os.path.exists(path)))  # noqa: PTH110


def names_a_class(reader: EntrantReader, specs: Iterable[Spec | Entrant]) -> bool:
    """Whether any one folder or archive holds several people's code. None of it is run."""
    reader = attrs.evolve(reader, limits=None, loads=False, trusts_all=True, rivals=())
    for place in places_of(specs):
        if is_archive(place) or (place.is_dir() and not is_program(place)):
            with contextlib.suppress(AigError):  # The error is reported when it is read to play.
                if is_a_class(place, reader):
                    return True
    return False


def find_training_partners(game: AnyGame, specs: Sequence[Spec | Entrant]) -> list[Entrant]:
    """Entrants that are to play in this process, as the user. A class's download may not."""
    for each in specs:
        if names_an_archive([each]) and names_a_class(EntrantReader(game), [each]):
            raise AigError(
                f"{each} holds several people's code, and training has no sandbox for it. Unpack"
                " it, and name the files that you trust."
            )
    return find_entrants(game, specs)


def find_entrant(game: AnyGame, spec: Spec, *, limits: Limits | None = None) -> Entrant:
    return only_entrant(find_entrants(game, [spec], limits=limits), spec)


def only_entrant(found: list[Entrant], spec: Spec) -> Entrant:
    """The entrant that was found for `spec`, where it must stand for one alone."""
    if len(found) > 1:
        origins = ", ".join(each.origin for each in found)
        raise AigError(f"{spec} holds {len(found)} agents. Choose one of {origins}.")
    return found[0]


def fill_seats(game: AnyGame, entrants: list[Entrant], seats: int | None = None) -> list[Entrant]:
    """The entrant of each seat of a match.

    An empty side gets the game's opponent or, if it has none, the first entrant again. In a game of
    teams, each entrant takes a team, unless there is an entrant for every seat.
    """
    count = choose_seats(game, seats)
    sides = sides_of(game, count)
    if len(sides) < len(entrants) != count and teams_of(game):
        raise AigError(
            f"{game.name} has {plural(len(sides), 'side')}. Name an entrant for each side, or one"
            f" for each of its {count} seats, not {len(entrants)}."
        )
    if len(entrants) > count and seats is not None:
        raise AigError(f"{len(entrants)} entrants are too many for {count} seats.")
    if len(entrants) > len(sides):
        return entrants
    fillers = [game.opponent or entrants[0]] * (len(sides) - len(entrants))
    return list(by_seat(sides, find_entrants(game, [*entrants, *fillers])))


@attrs.frozen
class _EntrantSearch:
    reader: EntrantReader
    on_skip: Callable[[str, str], None]

    def named(self, spec: Spec | Entrant) -> list[Entrant]:
        if isinstance(spec, Entrant):
            return [spec]
        if isinstance(spec, type) and issubclass(spec, Agent):
            require_plays(spec, type(self.reader.game))
            return [ClassEntrant(agent_name(spec), f"{spec.__module__}.{spec.__name__}", spec)]
        if not isinstance(spec, str | os.PathLike):
            hint = f": pass {type(spec).__name__} itself" if isinstance(spec, Agent) else ""
            raise AigError(f"An entrant is a name, a path or an Agent class, not {spec!r}{hint}.")
        agents, text = registered_agents(type(self.reader.game)), os.fspath(spec)
        if isinstance(spec, str) and spec in agents:
            return [ClassEntrant(spec, spec, agents[spec])]
        plain, arguments = (text, "") if os.path.exists(text) else split_arguments(text)  # noqa: PTH110
        if plain != text:
            return [_with_arguments(each, arguments) for each in self.named(plain)]
        place, class_name = (text, None) if os.path.exists(text) else split_name(text)  # noqa: PTH110
        path = Path(place).expanduser()
        if place and os.path.exists(path):  # noqa: PTH110
            if not class_name and is_program(path):
                return [self.reader.program(program_entrant(path))]
            return self._folder(path, class_name) if path.is_dir() else self._file(path, class_name)
        if class_name and (submission := find_module(place, class_name)):
            return self.reader.code(submission, class_name, place)
        if class_name and not place.lower().endswith(".py"):
            raise AigError(f"There is no file or module {place}.")
        if path.suffix or len(path.parts) > 1 or place.endswith("/") or spelling_hint(path):
            raise AigError(f"There is no file or folder {place}.{spelling_hint(path)}")
        raise no_such_agent(text, type(self.reader.game))

    def _file(self, path: Path, class_name: str | None) -> list[Entrant]:
        if is_archive(path) or (is_notebook(path) and not (class_name and path.suffix == ".py")):
            if class_name:
                raise AigError(f"A class can be named only in a .py file, and not in {path}.")
            return self._download(path)
        if path.suffix.lower() == ".py":
            is_whole_folder = path.name.lower() == "agent.py"
            name = path.resolve().parent.name if is_whole_folder else path.stem
            found = self.reader.code(Submission(Source.of(path), class_name), name, str(path))
            if not found:
                raise AigError(f"{path} has no agent: it needs a subclass of Agent.")
            return found
        if found := self.reader.data(path):
            return found
        advice = advice_on(path) or "it is not Python, C, C++, Java, JavaScript or a genome"
        raise AigError(f"{path} is not an agent: {advice}.")

    def _folder(self, folder: Path, class_name: str | None) -> list[Entrant]:
        main = main_file(folder)
        if main and main.parent == folder:
            return self._team(folder, main, class_name)
        if layout_of(contents_of(folder)):
            return self._download(folder)
        found = list(self._field(folder, depth=0))
        if not found:
            problem = "has no agents in it" if contents_of(folder) else "is empty"
            raise AigError(f"The folder {folder} {problem}.")
        return found

    def _download(self, path: Path) -> list[Entrant]:
        return one_for_each_group(students_in(path, self.reader, self.on_skip))

    def _team(self, folder: Path, main: Path, class_name: str | None = None) -> list[Entrant]:
        name = Path(os.path.abspath(folder)).name  # noqa: PTH100
        submission = Submission(Source.of(main, owns_root=True), class_name)
        lacking = Fault(FaultKind.LOAD, f"{main.name} has no subclass of Agent.")
        found = self.reader.code(submission, name, str(folder))
        return found or [PythonEntrant(name, str(folder), submission, fault=lacking)]

    def _field(self, folder: Path, depth: int) -> Iterator[Entrant]:
        if (folder / CONTEST).exists():
            raise NotAnAgent(
                f"{folder}: it is a contest's folder, with old and rejected uploads too."
                " To play its current bots, name it after --from in `aig knockout`."
            )
        for path in contents_of(folder):
            try:
                found = self._member(path, depth)
            except Breakdown:
                raise
            except NotAnAgent as error:
                self.on_skip(str(path), str(error).removeprefix(f"{path}: ").rstrip("."))
                continue
            except AigError as error:
                fault = Fault(FaultKind.LOAD, str(error))
                found = [BrokenEntrant(path.stem, str(path), fault=fault)]
            if not found:
                self.on_skip(str(path), advice_on(path) or _NO_AGENT)
            yield from found

    def _inner_field(self, folder: Path, depth: int) -> list[Entrant]:
        """The entrants in a subfolder. If it has none, skip it as a whole, not file by file."""
        skipped: list[tuple[str, str]] = []
        search = attrs.evolve(self, on_skip=lambda *what: skipped.append(what))
        found = list(search._field(folder, depth))
        for path, reason in skipped:
            if found or reason != _NO_AGENT:
                self.on_skip(path, reason)
        return found

    def _member(self, path: Path, depth: int) -> list[Entrant]:
        if is_program(path):
            return [self.reader.program(program_entrant(path))]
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
            return self.reader.data(path)
        source, rules = Source.of(path), game_file(self.reader.game)
        if rules and rules.path.resolve() == source.path:
            return []
        if not may_hold_an_agent(path):
            return []
        found = self.reader.code(Submission(source), path.stem, str(path))
        is_broken_helper = found and found[0].fault and not is_meant_as_an_agent(path)
        return [] if is_broken_helper else found


def _with_arguments(entrant: Entrant, arguments: str) -> Entrant:
    name, origin = entrant.name + arguments, entrant.origin + arguments
    match entrant:
        case PythonEntrant():
            entrant = attrs.evolve(
                entrant, submission=attrs.evolve(entrant.submission, arguments=arguments)
            )
        case ClassEntrant():
            entrant = entrant.with_arguments(arguments)
        case _:
            raise AigError(f"{entrant.origin} is not a Python class, so it takes no arguments.")
    return attrs.evolve(entrant, name=name, own_name=name, origin=origin)
