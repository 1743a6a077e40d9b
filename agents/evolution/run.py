"""A run from start to finish, and what it leaves in its folder."""

import contextlib
import logging
import math
import numbers
import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import attrs

from aig.agents.evolution.checkpoint import FILE_NAME, Generation
from aig.agents.evolution.curve import curve_scene
from aig.agents.evolution.evolution import Evolution, Progress, redraw
from aig.agents.evolution.interrupts import uninterrupted
from aig.agents.evolution.report import Trial, try_out
from aig.agents.evolution.resuming import open_run, with_stored_options
from aig.agents.evolution.settings import with_preset_options
from aig.agents.evolution.watch import Watch
from aig.agents.evolution.workforce import Workforce
from aig.agents.neural import Genome
from aig.agents.neural.rows import identity, join
from aig.core.errors import AigError
from aig.core.files import StrPath, write_atomically
from aig.core.folders import claim_folder
from aig.core.game import AnyGame, Game
from aig.core.options import require_between, require_whole
from aig.core.version import VERSION
from aig.display import save_picture
from aig.jobs import count_jobs, open_executor

DEFAULT_SECONDS = 60.0
CHECKPOINT_SECONDS = 5.0

_log = logging.getLogger("aig")


@attrs.frozen
class EvolutionResult:
    """The counts are for the whole run, including what came before it was resumed."""

    champion: Path
    """The champion's file, which is an entrant."""
    generations: int
    evaluations: int
    """How many genomes have been scored."""
    frames: int
    seconds: float
    genome: Genome
    trials: tuple[Trial, ...]
    history: tuple[Generation, ...] = attrs.field(repr=False)
    exported: tuple[Path, ...] = ()
    interrupted: bool = False

    def to_json(self) -> dict[str, Any]:
        counts = ("generations", "evaluations", "frames", "seconds")
        return {
            "champion": str(self.champion),
            **{name: getattr(self, name) for name in counts},
            "trials": [trial.to_json() for trial in self.trials],
        }


def evolve(
    game: AnyGame,
    *,
    generations: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    termination: Callable[[Progress], bool] | None = None,
    seed: int | None = None,
    out: StrPath | None = None,
    preset: str | None = None,
    start: StrPath | Genome | Iterable[StrPath | Genome] = (),
    export: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    watch: bool = False,
    on_generation: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> EvolutionResult:
    """Evolve networks for a game, or resume the run in `out`. `settings` are those of `Settings`.

    It stops at `generations` in all, after `seconds` (60 if neither is given), when the champion's
    fitness reaches `target`, when `termination` says so, or at Ctrl-C. None of these changes what
    any generation holds, and nor does `jobs`. The seed is 0, or that of the run being resumed.
    """
    if not isinstance(game, Game):
        raise AigError(f"evolve needs a game such as Pong(), not {game!r}.")
    if generations is not None:
        require_whole("generations", generations, 1, 10**9)
    elif seconds is None:
        seconds = DEFAULT_SECONDS
    if seconds is not None:
        require_between("seconds", seconds, 0, 10**9)
    if target is not None and not (isinstance(target, numbers.Real) and math.isfinite(target)):
        raise AigError(f"target must be a finite number, not {target!r}.")
    if seed is not None and not isinstance(seed, int):
        raise AigError(f"seed must be a whole number, not {seed!r}.")
    require_whole("export", export, 0, 100_000)
    start = [start] if isinstance(start, str | os.PathLike | Genome) else start

    def is_finished(record: Generation) -> bool:
        return (generations is not None and record.generation >= generations) or (
            target is not None and record.champion >= target
        )

    game = with_stored_options(with_preset_options(game, preset), out)
    threads = count_jobs(jobs)
    with (
        Watch() if watch else contextlib.nullcontext() as window,
        claim_folder(out, f"{game.name}-evolution") as folder,
        open_executor(jobs, scheduler) as executor,
    ):
        run, chosen = open_run(game, folder, seed, preset, start, settings)
        evolution = Evolution(game, chosen, run, Workforce(executor, threads, bool(scheduler)))
        evolution.warm_up()
        evolution.review()
        began = saved = time.monotonic()
        interrupted = False
        try:
            while not (len(run.hall) and is_finished(run.history[-1])):
                progress = evolution.advance()
                if window:
                    window.tell(progress, run.history)
                if on_generation:
                    on_generation(progress)
                now = time.monotonic()
                if (termination and termination(progress)) or (
                    seconds is not None and now - began >= seconds
                ):
                    break
                if now - saved >= CHECKPOINT_SECONDS:
                    _save(evolution, folder)
                    saved = time.monotonic()
        except KeyboardInterrupt:
            if not len(run.hall):
                raise
            interrupted = True
        finally:
            if len(run.hall):
                _save(evolution, folder)
        return _conclude(evolution, folder, export, interrupted)


def _save(evolution: Evolution, folder: Path) -> None:
    run = evolution.run
    with uninterrupted():
        run.save(folder / FILE_NAME)
        _with_origin(evolution, run.hall[0], run.hall_fitness[0]).save(folder / "champion.json")
        _write_history(run.history, folder)


def _write_history(history: Sequence[Generation], folder: Path) -> None:
    rows = [Generation._fields, *(row._replace(seconds=round(row.seconds, 3)) for row in history)]
    try:
        text = "".join(",".join(map(str, row)) + "\n" for row in rows)
        write_atomically(folder / "history.csv", text)
    except AigError as error:  # on Windows, a spreadsheet locks the file that it shows
        _log.warning("%s Is it open in another program? The run goes on.", error)


def _conclude(
    evolution: Evolution, folder: Path, export: int, interrupted: bool
) -> EvolutionResult:
    hall, fitness, curve = evolution.verdict()
    history = list(evolution.run.history)
    redraw(history, curve)
    trials = tuple(try_out(evolution, hall[0]))
    champion = _with_origin(
        evolution,
        hall[0],
        fitness[0],
        score=trials[0].total,
        trials=[trial.to_json() for trial in trials],
    )
    champion.save(folder / "champion.json")
    _write_history(history, folder)

    distinct = {identity(row): row for row in join(hall, evolution.optimiser.genomes)}
    exported = []
    for place, weights in enumerate(list(distinct.values())[:export], start=1):
        exported.append(folder / "top" / f"top-{place:0{len(str(export))}}.json")
        _with_origin(evolution, weights, place=place).save(exported[-1])
    for outdated in {*folder.glob("top/top-*.json")} - {*exported} if exported else ():
        outdated.unlink()

    try:
        save_picture(curve_scene(history), folder / "fitness.png")
    except AigError as error:
        _log.warning("The fitness curve was not drawn. %s", error)
    last = history[-1]
    counts = last.generation, last.evaluations, last.frames, last.seconds
    return EvolutionResult(
        folder / "champion.json",
        *counts,
        champion,
        trials,
        tuple(history),
        tuple(exported),
        interrupted,
    )


def _with_origin(
    evolution: Evolution, weights: Any, fitness: float | None = None, **facts: Any
) -> Genome:
    run = evolution.run
    if fitness is not None:
        facts = {"rating" if evolution.rated else "fitness": float(fitness), **facts}
    options = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in evolution.game.options.items()
    }
    origin = {"aig": VERSION, "seed": run.seed, "generations": evolution.generation, **facts}
    return evolution.contest.genome(
        weights, origin | {"options": options, "settings": run.settings}
    )
