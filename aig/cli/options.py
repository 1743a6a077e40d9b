"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

GameName = Annotated[
    str, Argument(metavar="GAME", help="A game's name, or the Python file that holds it.")
]
GameOptions = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Set an option of the game. May be repeated."),
]
Seed = Annotated[
    int, Option("--seed", metavar="N", parser=int, help="The same seed gives the same result.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Rounds = Annotated[
    int, Option("--rounds", metavar="N", help="A round is every scenario once, from every side.")
]
JobCount = Annotated[
    int | None,
    Option("--jobs", metavar="N", help="How many cores to use.  [default: all]"),
]
Out = Annotated[
    Path | None,
    Option(
        "--out",
        metavar="DIR",
        help="The folder for the results. Name it again to resume.  [default: a new one in runs/]",
    ),
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
]

LOAD_TIME = Option("--load-time", metavar="SECONDS", help="The time that an agent has to load.")
CLOCK = Option("--clock", metavar="SECONDS", help="An agent's bank of time in each match.")
INCREMENT = Option("--increment", metavar="SECONDS", help="Added to the bank in each frame.")
MEMORY = Option("--memory", metavar="MIB", help="The memory that an agent has.")

LoadTime = Annotated[float, LOAD_TIME]
Clock = Annotated[float, CLOCK]
Increment = Annotated[float, INCREMENT]
Memory = Annotated[float, MEMORY]
MoveTime = Annotated[
    float | None,
    Option("--move-time", metavar="SECONDS", help="A fixed time for each decision, and no bank."),
]
Seats = Annotated[
    int | None,
    Option("--seats", metavar="N", help="The seats in a match, where the game allows a choice."),
]
Sandbox = Annotated[
    bool | None,
    Option(
        "--sandbox/--no-sandbox",
        help="Keep each entrant from all but its own files and processes. Needs Linux.",
        show_default=False,
    ),
]
AllowRead = Annotated[
    list[Path] | None,
    Option("--allow-read", metavar="PATH", help="Let the sandbox read this too. May be repeated."),
]
InProcess = Annotated[
    bool,
    Option("--in-process", help="Run agents in this process, without limits, to use breakpoints."),
]
Anonymous = Annotated[
    bool | None,
    Option(
        "--anonymous/--no-anonymous",
        help="Leave names, code and output out of the report. The folder remembers this.",
        show_default=False,
    ),
]
GameFile = Annotated[
    str | None, Option("--game", metavar="FILE", help="The game's file, if it is your own.")
]
GenomeFile = Annotated[Path, Argument(metavar="GENOME", help="A genome file.")]
