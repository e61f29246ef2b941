"""Threads that last for one call, so that none is alive when the user's program forks."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock, current_thread
from typing import Any

from numba import config
from threadpoolctl import ThreadpoolController

NAME = "svmkit-worker"


def on_worker() -> bool:
    """Whether this is one of our own threads. They take no lock that Ctrl-C could leave held."""
    return current_thread().name.startswith(NAME)


class Cores:
    """Lends BLAS's cores to our own threads, which also spread the work between its products."""

    def __init__(self) -> None:
        self.lock, self.borrowers, self.count = Lock(), 0, 1
        self.owed: list[tuple[Any, int]] = []
        self.pool: ThreadPoolExecutor | None = None

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Keep BLAS to one thread. Its setting is global, so the last to leave restores it."""
        if on_worker():  # its caller has borrowed for it
            yield
            return
        with self.lock:
            if not self.borrowers:
                self.owed = [(blas, blas.num_threads) for blas in _blas_libraries()]
                # Environment variables, threadpoolctl and joblib all set these limits.
                self.count = min([vars(config)["NUMBA_NUM_THREADS"]] + [n for _, n in self.owed])
                for blas, _ in self.owed:
                    blas.set_num_threads(1)
            self.borrowers += 1
        try:
            yield
        finally:
            with self.lock:
                self.borrowers -= 1
                if not self.borrowers:
                    for blas, threads in self.owed:
                        blas.set_num_threads(threads)
                    if pool := self.pool:
                        self.pool = None
                        pool.shutdown()

    def share(self, work: Callable[[Any], None], jobs: Sequence[Any]) -> None:
        """Do the jobs, in any order, on as many cores as the user allows."""
        if len(jobs) == 1 or on_worker():
            for job in jobs:
                work(job)
            return
        waiting = iter(jobs)

        def drain() -> None:
            try:
                for job in waiting:
                    work(job)
            finally:
                deque(waiting, maxlen=0)  # after Ctrl-C or an error, leave nothing for the others

        with self.borrowed():
            with self.lock:
                pool = self.pool = self.pool or ThreadPoolExecutor(max(1, self.count - 1), NAME)
            others = [pool.submit(drain) for _ in range(min(self.count, len(jobs)) - 1)]
            drain()
            for other in others:
                if not other.cancel():  # a thread that is busy elsewhere is not waited for
                    other.result()


@cache
def _blas_libraries() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


cores = Cores()
if hasattr(os, "register_at_fork"):  # another thread may be at work as we fork
    os.register_at_fork(after_in_child=lambda: vars(cores).update(lock=Lock(), pool=None))
