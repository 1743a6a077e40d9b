"""What `aig evolve` and `aig train` print: a progress line, and a table of the results."""

import contextlib
import logging
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from aig.cli.terminal import note, say, say_json, say_table
from aig.core.replays.words import score_words

if TYPE_CHECKING:
    from aig.agents.runs.experiment import Experiment
    from aig.agents.runs.result import RunResult, Trial

_LOG_SECONDS = 5.0


class _ProgressLine(logging.Handler):
    """One line that is rewritten on a terminal, and elsewhere a new line every few seconds.

    It also prints the run's notices, since it must first take itself out of their way.
    """

    def __init__(self, words: Callable[[Any], str]) -> None:
        super().__init__(logging.WARNING)
        self._words, self._is_live = words, sys.stderr.isatty()
        self._due, self._width = 0.0, 0

    def show(self, progress: Any) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + (0.1 if self._is_live else _LOG_SECONDS)
            line = self._words(progress)
            text = f"\r{line:{self._width}}" if self._is_live else f"{line}\n"
            print(text, end="", file=sys.stderr, flush=True)
            self._width = len(line)

    def erase(self) -> None:
        if self._is_live and self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr)
        self._width = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.erase()
        note(record.getMessage())


@contextlib.contextmanager
def progress_line(words: Callable[[Any], str]) -> Iterator[Callable[[Any], None]]:
    line, log = _ProgressLine(words), logging.getLogger("aig")
    log.addHandler(line)
    try:
        yield line.show
    finally:
        log.removeHandler(line)
        line.erase()


def report(
    result: "RunResult[Any] | Experiment", as_json: bool, effort: Callable[[Any], str]
) -> None:
    from aig.agents.runs.experiment import Experiment

    if result.interrupted:
        note(f"Stopped. To resume, give the same command with --out {result.folder}")
    if as_json:
        say_json(result.to_json())
    elif isinstance(result, Experiment):
        _report_experiment(result)
    else:
        say(f"{effort(result)} in {result.seconds:.1f} s.\n")
        _report_trials(result.trials)
        say(f"\nChampion: {result.champion}")
        if result.exported:
            say(f"The best {len(result.exported)}: {result.exported[0].parent}")


def _report_experiment(experiment: "Experiment") -> None:
    trials = dict.fromkeys(each.name for run in experiment.runs.values() for each in run.trials)
    table = []
    for seed, run in experiment.runs.items():
        totals = {trial.name: score_words(trial.total) for trial in run.trials}
        effort = str(seed), f"{run.generations:,}", f"{run.seconds:.1f}"
        table.append([*effort, *(totals.get(name, "") for name in trials)])
    columns = ["Seed", "generations", "seconds", *trials]
    say_table(columns, table, right=range(1, len(columns)))
    say(f"\nThe runs are in {experiment.folder}, which `aig compare` takes.")


def _report_trials(trials: Sequence["Trial"]) -> None:
    rows, hide = [trial.to_json() for trial in trials], {"name", "fitness"}
    if all(row["total"] == row["score"] for row in rows):
        hide.add("total")
    columns = [name for name in rows[0] if name not in hide]
    table = [[row["name"], *(score_words(row[name]) for name in columns)] for row in rows]
    say_table(["The champion", *columns], table, right=range(1, len(columns) + 1))
