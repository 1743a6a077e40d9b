"""Those who follow `aig play`: the window of `--watch` and the file of `--record`."""

import contextlib
from pathlib import Path
from typing import Self

import attrs

from aig.core.replays.file import require_room_for_replays, save_replays
from aig.core.replays.recording import Recorder, Replay, merged_output
from aig.core.result import MatchResult
from aig.entrants.match import Match


class Spectators:
    """For a `with` block around all matches. Those that ended are saved, however it is left."""

    def __init__(self, watch: bool, record: Path | None) -> None:
        self._record = record
        self._replays: list[Replay] = []
        self._cleanup = contextlib.ExitStack()
        self._viewer = None
        if record:
            require_room_for_replays(record)
        if watch:
            from aig.display.viewer import Viewer

            self._viewer = self._cleanup.enter_context(Viewer())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        if self._record and self._replays:
            save_replays(self._replays, self._record)

    def follow(self, match: Match) -> MatchResult:
        """Play a match from its start to its end."""
        recorder = match.system.attach(Recorder()) if self._record else None
        if self._viewer:
            self._viewer.watch(match.system)
        played = match.finish()
        if recorder is not None:
            output = merged_output([each.output for each in played.activity])
            self._replays.append(attrs.evolve(recorder.replay, output=output))
        return played.result
