"""Finding a game by its name or its file, and describing it in a file of ours."""

import contextlib
import inspect
import re
import sys
import traceback
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from aig.core.errors import AigError
from aig.core.files import StrPath
from aig.core.game import AnyGame, Game
from aig.core.options import parse_options
from aig.core.registry import find_game
from aig.core.result import describe, own_lines
from aig.runtime.sources import Source, import_source, read_code, source_of


def load_game(name_or_file: StrPath, settings: Iterable[str] = ()) -> AnyGame:
    """A game by its registered name, `file.py` or `file.py:Class`, with `KEY=VALUE` options."""
    game_type = load_game_type(name_or_file)
    return _construct(game_type, parse_options(game_type, list(settings)))


def load_game_type(name_or_file: StrPath) -> type[AnyGame]:
    file, class_name = split_class(str(name_or_file))
    if not file.lower().endswith(".py"):
        return find_game(str(name_or_file))
    games = _games_in(Path(file))
    chosen = [each for each in games if class_name in (None, each.__name__)]
    if not chosen:
        raise AigError(f"{file} has no {class_name or 'subclass of Game'}.")
    finished = [each for each in chosen if not inspect.isabstract(each)]
    if not finished:
        missing = ", ".join(sorted(chosen[-1].__abstractmethods__))
        raise AigError(f"{chosen[-1].__name__} in {file} must define {missing}.")
    if len(finished) > 1:
        choices = " or ".join(f"{file}:{each.__name__}" for each in finished)
        raise AigError(f"{file} has several games. Choose {choices}.")
    if not hasattr(finished[0], "commands"):
        raise AigError(f"{finished[0].__name__} in {file} must set `commands`.")
    return finished[0]


def split_class(spec: str) -> tuple[str, str | None]:
    """The two halves of `place:Class`, or all of a text that is not of that form."""
    place, _, class_name = spec.rpartition(":")
    return (place, class_name) if len(place) > 1 and class_name.isidentifier() else (spec, None)


def _games_in(file: Path) -> list[type[AnyGame]]:
    """Import a game's file under its own name, by which its agents import it too."""
    read_code(file)
    source, name = Source.of(file), file.stem.replace(".", "_")
    earlier = source_of(name)
    if name in sys.stdlib_module_names or (name in sys.modules and earlier is None):
        raise AigError(f"{file} has the name of a Python module that is in use. Rename it.")
    if earlier and earlier.path.resolve() != source.path.resolve():
        del sys.modules[name]
    try:
        module = import_source(name, source)
    except (Exception, SystemExit) as error:
        lines = own_lines(traceback.extract_tb(error.__traceback__))
        raise AigError(f"Cannot load the game in {file}:\n{lines}{describe(error)}") from error
    classes = dict.fromkeys(each for each in vars(module).values() if isinstance(each, type))
    return [each for each in classes if issubclass(each, Game) and each.__module__ == name]


def _construct(game_type: type[AnyGame], options: Mapping[str, Any]) -> AnyGame:
    try:
        inspect.signature(game_type).bind(**options)
    except TypeError as error:
        raise AigError(f"The options do not fit {game_type.name}: {error}.") from None
    return game_type(**options)


def describe_game(game: AnyGame) -> dict[str, Any]:
    """JSON data that says which game this is, with all its options."""
    return {
        "name": game.name,
        "rules_version": game.rules_version,
        "options": game.portable_options(),
    }


def game_file(game: AnyGame) -> Source | None:
    """Where the game's code is, if it is the user's own."""
    return source_of(type(game).__module__)


def as_agents_import_it(game: AnyGame) -> AnyGame:
    """This game or, if it belongs to the running script, its twin from importing that file.

    Agents in files import the script, and so get other classes than those of `__main__`.
    """
    game_type, file = type(game), getattr(sys.modules["__main__"], "__file__", "")
    is_in_script = game_type.__module__ == "__main__" and Path(file).is_file()
    if not is_in_script or not re.search(r"^if __name__ ==", read_code(Path(file)), re.MULTILINE):
        return game
    with contextlib.suppress(AigError):
        return _construct(load_game_type(f"{file}:{game_type.__name__}"), game.options)
    return game


def rebuild_game(description: Mapping[str, Any], name_or_file: StrPath | None = None) -> AnyGame:
    """The game of a `describe_game`. One that is not installed needs its file to be named."""
    name = description["name"]
    game_type = load_game_type(name_or_file) if name_or_file else find_game(name)
    if game_type.name != name:
        raise AigError(f"{name_or_file} is the game {game_type.name}, not {name}.")
    if game_type.rules_version != description["rules_version"]:
        raise AigError(
            f"This was played by version {description['rules_version']} of the rules of {name},"
            f" and these are version {game_type.rules_version}."
        )
    return _construct(game_type, description["options"])
