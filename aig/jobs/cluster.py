"""Running jobs on a Dask cluster whose workers share no disk with us.

Dask runs tasks in threads, but matches seed the global generators and import users' modules. So
each of its threads passes jobs on to a `Worker` process, which lasts for one run.
"""

import contextlib
import io
import logging
import pickle
import shutil
import sys
import tempfile
import threading
import uuid
import warnings
import zipfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from aig.core.errors import AigError
from aig.core.version import VERSION
from aig.jobs.base import Jobs, T
from aig.jobs.worker import Worker, outcome
from aig.usercode.pickling import UPLOADS, Pickled, upload_name
from aig.usercode.source import Source

MAX_UPLOAD = 512 * 2**20

_CONNECT_SECONDS = 4
_GATHER_SECONDS = 10
_IDLE_SECONDS = 60
"""A worker clears up after a run that it has not heard from for so long, as after `kill -9`."""


class ClusterJobs(Jobs):
    def __init__(self, address: str) -> None:
        self._address = address
        self._client = _connect(address)
        self._run = uuid.uuid4().hex
        self._uploads: dict[Source, Any] = {}
        self._call = _remote_caller(
            f"aig {VERSION} on Python {sys.version_info[0]}.{sys.version_info[1]}"
        )
        try:
            super().__init__(self._count_workers())
        except BaseException:
            self._client.close()
            raise
        self._threads = ThreadPoolExecutor(min(4 * self.workers, 512))

    def _count_workers(self) -> int:
        """How many jobs the cluster can run at once, if all its workers are fit to."""
        try:
            self._client.wait_for_workers(1, timeout=_GATHER_SECONDS)
        except TimeoutError:
            raise AigError(
                f"The scheduler at {self._address} has no workers."
                f" Start some with `dask worker {self._address}`."
            ) from None
        for worker, objection in self._client.run(self._call).items():
            if objection:
                raise AigError(f"The worker at {worker} {objection}")
        return max(sum(self._client.nthreads().values()), 1)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        job = Pickled.of((fn, args, kwargs))
        with warnings.catch_warnings(action="ignore"):  # Dask advises against large arguments.
            for source in job.sources - self._uploads.keys():
                # As a task's result it is sent to each worker once, and again if they all lose it.
                self._uploads[source] = self._client.submit(bytes, _pack(source), pure=False)
            uploads = {upload_name(source): self._uploads[source] for source in job.sources}
            arguments = "run_job", self._run, pickle.dumps(job), uploads
            task = self._client.submit(self._call, *arguments, pure=False)
        return self._threads.submit(self._collect, task)

    def _collect(self, task: Any) -> Any:
        try:
            reply = task.result()
        except Exception as error:
            raise AigError(f"The cluster at {self._address} failed: {error}") from error
        if isinstance(reply, str):
            raise AigError(f"A worker that joined the cluster {reply}")
        return outcome(reply)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._client.status == "running":
            with contextlib.suppress(Exception):
                self._client.run(self._call, "end_run", self._run, callback_timeout=5)
        self._client.close()


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise AigError("A cluster needs Dask. Run: python -m pip install distributed") from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        # A client that fails for want of certificates cannot be closed, and holds up our exit.
        if address.startswith(("tls:", "wss:")) and not distributed.Security().tls_ca_file:
            raise ValueError("TLS needs certificates. Name them in Dask's `distributed.comm.tls`.")
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, AssertionError) as error:
        raise AigError(f"Cannot reach a Dask scheduler at {address}: {error}") from None


def _remote_caller(ours: str) -> Callable[..., Any]:
    """A function that calls one of this module's on a worker, or says why that worker is unfit.

    Being local, it is sent whole, so it runs even where aig is missing or different.
    """

    def call(function: str = "", *arguments: object) -> Any:
        import importlib
        import sys

        try:
            package = f"aig {importlib.import_module('aig').__version__}"
        except ImportError:
            package = "no aig"
        theirs = f"{package} on Python {sys.version_info[0]}.{sys.version_info[1]}"
        if theirs != ours:
            return f"has {theirs}, but this is {ours}. Install the same on both."
        cluster = importlib.import_module("aig.jobs.cluster")
        return getattr(cluster, function)(*arguments) if function else None

    return call


def _pack(source: Source) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in source.files():
            with contextlib.suppress(OSError):
                if buffer.tell() + (source.root / name).stat().st_size > MAX_UPLOAD:
                    raise AigError(
                        f"{source.path} and its files are too large to send to a cluster:"
                        f" the limit is {MAX_UPLOAD // 2**20} MiB."
                    )
                archive.write(source.root / name, name)
    return buffer.getvalue()


# On a worker


class _Run:
    """The files and processes that one run has on this worker."""

    def __init__(self, run: str) -> None:
        from distributed import get_worker

        self.folder = Path(tempfile.mkdtemp("", "aig-", get_worker().local_directory)).resolve()
        self.workers: list[Worker] = []
        self.idle: list[Worker] = []
        self._run = run
        self._timer = threading.Timer(0, print)

    def take_worker(self, uploads: dict[str, bytes]) -> Worker:
        self._timer.cancel()
        for name, archive in uploads.items():
            if not (self.folder / name).exists():
                (self.folder / name).mkdir()
                zipfile.ZipFile(io.BytesIO(archive)).extractall(self.folder / name)
        if not self.idle:
            self.workers.append(Worker({UPLOADS: str(self.folder)}))
            return self.workers[-1]
        return self.idle.pop()

    def give_back(self, worker: Worker) -> None:
        self.idle.append(worker)
        if len(self.idle) == len(self.workers):
            self._timer = threading.Timer(_IDLE_SECONDS, end_run, [self._run])
            self._timer.daemon = True
            self._timer.start()

    def close(self) -> None:
        self._timer.cancel()
        for worker in self.workers:
            worker.close()
        shutil.rmtree(self.folder, ignore_errors=True)


_runs: dict[str, _Run] = {}
_lock = threading.Lock()


def run_job(run: str, job: bytes, uploads: dict[str, bytes]) -> bytes:
    with _lock:
        state = _runs[run] = _runs.get(run) or _Run(run)
        worker = state.take_worker(uploads)
    try:
        return worker.run(pickle.loads(job))
    finally:
        with _lock:
            state.give_back(worker)


def end_run(run: str) -> None:
    with _lock:
        state = _runs.pop(run, None)
    if state:
        state.close()
