"""`aig export`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aig.cli.terminal import say


def export(
    genome: Annotated[Path, Argument(metavar="GENOME", help="A genome file.")],
    file: Annotated[Path, Argument(metavar="FILE", help="The .py or .onnx file to write.")],
    game: Annotated[
        str | None, Option("--game", metavar="FILE", help="The game's file, if it is your own.")
    ] = None,
) -> None:
    """Write a genome as a Python agent or an ONNX model.

    The agent holds its weights, and plays exactly as the genome does.
    """
    from aig.agents import export as exporting
    from aig.usercode.games import load_game_type

    say(f"Wrote {exporting.export(genome, file, load_game_type(game) if game else None)}.")
