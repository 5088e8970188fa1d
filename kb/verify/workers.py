"""Running jobs on this machine's cores."""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import msgspec

import kb
from kb.verify.jobs import Failure, Job, Run

# All that a check sees of the environment: what Python and numpy need in order to start.
_PASSED_ON = (
    *("PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "TZ"),
    *("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
    *("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"),
    *("SYSTEMROOT", "TEMP", "TMP", "USERPROFILE", "APPDATA"),
)
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_FIXED = dict.fromkeys(_THREAD_COUNTS, "1") | {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # glibc would hand each large array back to the system, and fault its pages in anew.
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
}
_START = "import sys; sys.path.append(sys.argv.pop()); from kb.verify.server import serve; serve()"


class Worker:
    """kb's end of a `server` process."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, str(Path(kb.__file__).parent.parent)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: os.environ[name] for name in _PASSED_ON if name in os.environ} | _FIXED,
            start_new_session=True,  # Ctrl-C goes to kb alone, which then ends its workers in order
        )
        self.lost = False

    def run(self, job: Job) -> Run:
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(msgspec.json.encode(job) + b"\n")
            self._process.stdin.flush()
            return msgspec.json.decode(self._process.stdout.readline(), type=Run)
        except (OSError, ValueError, msgspec.DecodeError):
            self.lost = True
            return Run(
                failure=Failure(
                    "crash", "the worker process ended during this check", job.block.line
                )
            )

    def stop(self) -> None:
        self._process.terminate()
        with contextlib.suppress(OSError), self._process:
            self._process.wait()


def run_locally(jobs: Sequence[Job], cores: int) -> Generator[tuple[int, Run], None, None]:
    """Each job's index and run, as it ends. Closing the generator ends every process."""
    idle: list[Worker] = []
    started: list[Worker] = []
    lock, stopping = threading.Lock(), threading.Event()

    def run(index: int) -> tuple[int, Run]:
        with lock:
            if stopping.is_set():
                return index, Run()
            if not idle:
                started.append(Worker())
                idle.append(started[-1])
            worker = idle.pop()
        result = worker.run(jobs[index])
        if not worker.lost:
            idle.append(worker)
        return index, result

    with ThreadPoolExecutor(cores) as threads:
        try:
            for future in as_completed([threads.submit(run, index) for index in range(len(jobs))]):
                yield future.result()
        finally:
            with lock:
                stopping.set()
            for worker in started:
                worker.stop()
