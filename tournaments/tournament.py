"""A round robin, from finding its entrants to writing its table."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs

from aig.core.errors import AigError
from aig.core.files import StrPath, write_atomically
from aig.core.game import AnyGame, Game
from aig.core.options import require_whole
from aig.core.registry import registered_agents
from aig.core.text import plural
from aig.runtime.conduct import DEFAULT_LIMITS, Limits
from aig.runtime.entrants import Entrant, Spec, find_entrants
from aig.runtime.folders import claim_folder
from aig.runtime.games import as_agents_import_it, describe_game, game_file
from aig.runtime.isolation.lodge import open_isolation
from aig.runtime.jobs import Jobs, open_executor
from aig.tournaments.organiser import Organiser, Progress
from aig.tournaments.records import Settings
from aig.tournaments.report import write_report
from aig.tournaments.roster import code_fingerprint, enrol, is_object
from aig.tournaments.standings import Table, tabulate
from aig.tournaments.store import open_store

MAX_ROUNDS = 1_000_000
MAX_ENTRANTS = 2_000


@attrs.frozen
class Tournament(Table):
    played: int
    """The matches that this run added. `matches` counts those of earlier runs too."""
    frames: int
    """Of the matches that this run played."""
    folder: Path

    def to_json(self) -> dict[str, Any]:
        counts = {"matches": self.matches, "played": self.played, "frames": self.frames}
        return counts | {"standings": [standing.to_json() for standing in self.standings]}


def round_robin(
    game: AnyGame,
    entrants: Iterable[Spec] = (),
    *,
    rounds: int = 10,
    seed: int = 0,
    gauntlet: Spec | None = None,
    out: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    in_process: bool = False,
    on_progress: Progress = lambda done, total: None,
    on_skip: Callable[[str, str], None] = lambda path, reason: None,
) -> Tournament:
    """Play every pair of entrants, or each alone in a solo game, and rate them.

    Without entrants, the registered agents play. A `gauntlet` entrant plays all the others, who
    do not meet. Results go into the folder `out`, or a new one under `runs/`, and only the matches
    that it lacks are played.
    """
    enforced = None if in_process else limits
    entrants = [entrants] if isinstance(entrants, str | os.PathLike | type) else list(entrants)
    if not any(isinstance(each, type) for each in (*entrants, gauntlet)):
        game = as_agents_import_it(game)
    settings = settings_for(game, rounds, seed, enforced)
    with claim_folder(out, game.name) as folder, open_isolation():
        field, challengers = _field(game, entrants, gauntlet, enforced, on_skip)
        with (
            executor_for(game, field, jobs, scheduler, in_process) as executor,
            open_store(folder, settings) as store,
        ):
            numbered = enrol(store, game, field, challengers)
            organiser = Organiser(store, game, numbered, enforced, on_progress)
            try:
                organiser.run(executor)
            except KeyboardInterrupt as stop:
                stop.add_note(f"Stopped. To resume, give the same command with --out {folder}")
                raise
            table = tabulate(store)
            write_atomically(folder / "standings.csv", table.to_csv())
            write_report(store, table, game, folder)
    fields = attrs.asdict(table, recurse=False)
    return Tournament(**fields, played=organiser.played, frames=organiser.frames, folder=folder)


def settings_for(game: AnyGame, rounds: int, seed: int, limits: Limits | None) -> Settings:
    if not isinstance(game, Game):
        raise AigError(f"A tournament needs a game such as Pong(), not {game!r}.")
    if game.seats not in (1, 2):
        raise AigError(f"Tournaments are for one or two seats, and {game.name} has {game.seats}.")
    require_whole("rounds", rounds, 1, MAX_ROUNDS)
    if not isinstance(seed, int):
        raise AigError(f"seed must be a whole number, not {seed!r}.")
    scenarios = [each.scenario for each in game.scenarios()]
    if not scenarios or len(set(scenarios)) < len(scenarios):
        raise AigError(f"Each scenario of {game.name} needs a name of its own, in `scenario`.")
    source = game_file(game)
    return Settings(
        describe_game(game),
        game.seats,
        scenarios,
        seed,
        rounds,
        attrs.asdict(limits) if limits else None,
        str(source.path) if source else None,
        code_fingerprint(source) if source else None,
    )


def _field(
    game: AnyGame,
    specs: Iterable[Spec],
    gauntlet: Spec | None,
    limits: Limits | None,
    on_skip: Callable[[str, str], None],
) -> tuple[list[Entrant], list[str]]:
    """The entrants, and the names of those among them who run the gauntlet."""
    field = find_entrants(game, specs, limits=limits, on_skip=on_skip)
    if not field:
        agents = registered_agents(type(game))
        field = find_entrants(game, [name for name in agents if not agents[name].interactive])
    challengers = find_entrants(game, [gauntlet], limits=limits) if gauntlet else []
    field = [each for each in field if not any(map(each.is_same_as, challengers))]
    field = find_entrants(game, [*challengers, *field])
    if len(field) < game.seats:
        needed = plural(game.seats, "entrant")
        raise AigError(f"A tournament of {game.name} needs at least {needed}, not {len(field)}.")
    if len(field) > MAX_ENTRANTS:
        raise AigError(f"{len(field):,} entrants are too many: the limit is {MAX_ENTRANTS:,}.")
    return field, [each.name for each in field[: len(challengers)]]


def require_programs(entrants: Sequence[Entrant]) -> None:
    for each in entrants:
        if each.interactive:
            raise AigError(f"{each.name} is a person at the keyboard, who plays in `aig play`.")


@contextlib.contextmanager
def executor_for(
    game: AnyGame,
    entrants: Sequence[Entrant],
    jobs: int | None,
    scheduler: str | None,
    in_process: bool,
) -> Iterator[Jobs]:
    require_programs(entrants)
    if in_process and scheduler:
        raise AigError("Agents cannot run both in this process and on a cluster.")
    # Breakpoints work only in this process, and a class may expect its program's variables.
    if in_process or (jobs is None and any(is_object(each, game) for each in entrants)):
        jobs = 1
    with open_executor(jobs, scheduler) as executor:
        yield executor
