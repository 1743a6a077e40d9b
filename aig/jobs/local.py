"""Running jobs in worker processes on this machine."""

import os
import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from aig.jobs.base import Jobs, T
from aig.jobs.worker import HOME_CORE, Worker, outcome
from aig.usercode.pickling import Pickled


class LocalJobs(Jobs):
    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._threads = ThreadPoolExecutor(workers)
        cores = usable_cores()
        homes = [{HOME_CORE: str(core)} for core in cores] if workers == len(cores) else []
        self._all = [Worker(home) for home in homes or [{}] * workers]
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in self._all:
            self._idle.put(worker)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._threads.submit(self._run, Pickled.of((fn, args, kwargs)))

    def _run(self, job: Pickled) -> Any:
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


def usable_cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))
