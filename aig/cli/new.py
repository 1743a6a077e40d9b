"""`aig new`"""

import importlib.util
import random
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from aig.cli.options import GameName
from aig.cli.terminal import say
from aig.core.commands import Choice
from aig.core.errors import AigError
from aig.core.files import read_text, writing
from aig.core.game import AnyGame

_ANY_GAME = '''\
"""An agent for {name}. Try it with `aig play {argument} THIS_FILE`."""

from aig import Agent
from {module} import {game}


class MyAgent(Agent[{game}]):
    def decide(self, state_view, dt):
        # This plays at random. To do better, print(state_view.sight) to see what it may know,
        # and return a command such as {example}.
        return {game}.commands.sample(self.rng)
'''


def new(
    game_name: GameName,
    file: Annotated[Path, Argument(metavar="FILE", help="The Python file to write.")],
) -> None:
    """Write a starter agent that already plays."""
    from aig.usercode.games import load_game

    game = load_game(game_name)
    if file.suffix.lower() != ".py":
        raise AigError(f"An agent's file must end in .py, as in {file.stem or 'mine'}.py.")
    if file.exists():
        raise AigError(f"{file} exists already. Choose another name, or delete it first.")
    code = _starter(game, game_name).replace(
        "THIS_FILE", file.name.replace("\\", "/").replace('"', "")
    )
    with writing(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8", errors="replace") as opened:
            opened.write(code)
    say(f"Wrote {file}. Try it:\n\n  {shlex.join(['aig', 'play', game_name, str(file)])}")


def _starter(game: AnyGame, argument: str) -> str:
    if game.starter:
        spec = importlib.util.find_spec(game.starter)
        if spec is None or spec.origin is None:
            raise AigError(f"The starter of {game.name}, {game.starter}, is not a module.")
        return read_text(spec.origin, "starter")
    commands = game.commands
    return _ANY_GAME.format(
        name=game.name,
        argument=Path(argument).as_posix(),
        module=type(game).__module__,
        game=type(game).__name__,
        example=commands.all[0]
        if isinstance(commands, Choice)
        else commands.sample(random.Random(0)),
    )
