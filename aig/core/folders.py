"""The folder in which a tournament or an evolution keeps its results."""

import contextlib
import itertools
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from aig.core.errors import AigError
from aig.core.files import StrPath, remove_drafts, writing


@contextlib.contextmanager
def claim_folder(out: StrPath | None, label: str) -> Iterator[Path]:
    """`out`, or a new folder under `runs/`, for this run alone. It is not left behind empty."""
    is_new = out is None or not Path(out).exists()
    with writing(out or "runs"):
        folder = _new_folder(label) if out is None else Path(out)
        if folder.is_file():
            raise AigError(f"{folder} is a file, but the results need a folder.")
        folder.mkdir(parents=True, exist_ok=True)
        # The operating system holds the lock, so it goes when the process does, even by kill -9.
        lock = FileLock(folder / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise AigError(
                f"Another run is using {folder}. Wait, or choose another --out."
            ) from None
    try:
        remove_drafts(folder)
        yield folder
    finally:
        lock.release()
        with contextlib.suppress(OSError):
            if is_new and {each.name for each in folder.iterdir()} <= {".lock"}:
                (folder / ".lock").unlink(missing_ok=True)
                folder.rmdir()


def _new_folder(label: str) -> Path:
    name = f"{label.replace(':', '-')}-{time.strftime('%Y%m%d-%H%M%S')}"
    for attempt in itertools.count(1):
        folder = Path("runs", name if attempt == 1 else f"{name}-{attempt}")
        with contextlib.suppress(FileExistsError):
            folder.mkdir(parents=True)
            break
        if not folder.parent.is_dir():
            raise AigError("`runs` is a file here. Choose a folder with --out.")
    return folder
