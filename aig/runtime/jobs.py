"""Running jobs here, on this machine's cores, or on a cluster."""

import contextlib
import os
import queue
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from aig.core.options import require_whole
from aig.runtime.parcels import Parcel
from aig.runtime.worker import HOME_CORE, Worker, outcome

T = TypeVar("T")

MAX_JOBS = 1024


class Jobs(Executor):
    """Runs each job as it is submitted. Subclasses run them elsewhere, `workers` at a time.

    There, a job may refer to lambdas, to classes from a notebook, to a game from a file and to
    entrants. A worker lasts as long as the executor, so it may keep things between jobs.
    """

    workers = 1

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future

    def close(self) -> None:
        """Stop the workers, and abandon the jobs that have not finished."""


class _LocalJobs(Jobs):
    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._threads = ThreadPoolExecutor(workers)
        cores = _cores()
        homes = [{HOME_CORE: str(core)} for core in cores] if workers == len(cores) else []
        self._all = [Worker(home) for home in homes or [{}] * workers]
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in self._all:
            self._idle.put(worker)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._threads.submit(self._run, Parcel.of((fn, args, kwargs)))

    def _run(self, job: Parcel) -> Any:
        worker = self._idle.get()
        try:
            reply = worker.run(job)
        finally:
            self._idle.put(worker)
        return outcome(reply)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._all:
            worker.dismiss()
        for worker in self._all:
            worker.close()
        self._threads.shutdown()


def _cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def count_jobs(jobs: int | None) -> int:
    """How many jobs to run at once: by default, one for each core that we may use."""
    if jobs is None:
        return len(_cores())
    require_whole("jobs", jobs, 1, MAX_JOBS)
    return jobs


@contextlib.contextmanager
def open_executor(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Jobs]:
    """An executor: on the Dask cluster at `scheduler`, in `jobs` processes or, for one, here."""
    count = count_jobs(jobs)
    executor: Jobs
    if scheduler is None:
        executor = _LocalJobs(count) if count > 1 else Jobs()
    else:
        from aig.runtime.cluster import ClusterJobs  # which builds on this module

        executor = ClusterJobs(scheduler)
    with contextlib.closing(executor):
        yield executor
