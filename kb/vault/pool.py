"""Sharing work among processes."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

Batch = TypeVar("Batch")
Result = TypeVar("Result")

_BATCHES_AHEAD = 8  # for each worker


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def can_fork() -> bool:
    """Return whether a worker starts with all that this process has in memory."""
    return _start_method() == "fork"


def _start_method() -> str:
    """Return the start method that was set, else a fork if that is safe, else the default."""
    import multiprocessing

    is_safe = sys.platform == "linux" and threading.active_count() == 1
    usual = "fork" if is_safe else multiprocessing.get_all_start_methods()[0]
    return multiprocessing.get_start_method(allow_none=True) or usual


def in_processes(
    work: Callable[[Batch], Result], batches: Sequence[Batch], most: int
) -> Iterator[Result]:
    """Yield the result of `work` for each batch, in order, using up to `most` processes.

    What no other process can do, as in some containers, this one does.
    """
    done = 0
    if (workers := min(usable_cores(), len(batches), most)) > 1:
        from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
        from multiprocessing import get_context

        try:
            pool = ProcessPoolExecutor(workers, get_context(_start_method()), _start_worker)
            try:
                # Results that the caller has not yet taken must not pile up in memory.
                futures = (pool.submit(work, batch) for batch in batches)
                waiting = deque(islice(futures, workers * _BATCHES_AHEAD))
                while waiting:
                    result = waiting.popleft().result()
                    waiting += islice(futures, 1)
                    yield result
                    done += 1
            finally:
                pool.shutdown(cancel_futures=True)
        except (BrokenExecutor, OSError, NotImplementedError):
            pass
    yield from map(work, batches[done:])


def _start_worker() -> None:
    """Set a worker up to exit when its parent does, and to ignore Ctrl-C.

    A worker that outlived a killed kb would wait for ever, and hold the vault's lock.
    """
    import multiprocessing

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
