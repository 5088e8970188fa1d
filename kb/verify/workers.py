"""Running jobs on this machine's cores."""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

import msgspec

import kb.runner
from kb.errors import KbError
from kb.runner.jobs import MISSING_MODULE, Failure, Job, Run
from kb.verify.interpreters import Interpreter
from kb.verify.versions import Installation
from kb.wording import shorten

# On macOS the system's libraries, numpy's among them, may crash a forked process.
START_METHOD = "spawn" if sys.platform in ("darwin", "win32") else "fork"


class _Greeting(msgspec.Struct):
    """The first message from a worker process: its Python's version and search path."""

    version: str
    path: list[str]


class Worker:
    """A handle on one `kb.runner.server` process, which runs jobs one at a time."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._install_command = cache(interpreter.install_command)  # which starts a process
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [interpreter.path, str(Path(kb.runner.__file__).with_name("start.py")), START_METHOD],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=interpreter.environment(),
            start_new_session=True,  # Ctrl-C goes to kb alone, which then ends its workers in order
        )
        self.lost = False

    @cached_property
    def _installation(self) -> Installation:
        """Wait for the process's greeting, and return its installation, or raise KbError."""
        assert self._process.stdout
        for line in self._process.stdout:  # an environment may print something as it starts
            with contextlib.suppress(msgspec.DecodeError):
                greeting = msgspec.json.decode(line, type=_Greeting)
                return Installation(greeting.version, greeting.path)
        self._errors.seek(0)
        cause = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise KbError(
            f"{self._interpreter.path} cannot run checks: {shorten(cause, 300) or 'it exited'}",
            "check that it can import numpy, or choose another Python with --python",
        )

    def run(self, job: Job) -> Run:
        """Run one job. If the process dies, set `lost` and return a failed run."""
        assert self._process.stdin and self._process.stdout
        installation = self._installation
        try:
            self._process.stdin.write(msgspec.json.encode(job) + b"\n")
            self._process.stdin.flush()
            run = msgspec.json.decode(self._process.stdout.readline(), type=Run)
        except (OSError, ValueError, msgspec.DecodeError):
            self.lost = True
            return Run(
                failure=Failure("crash", "the worker process ended during this check", job.line)
            )
        return replace(
            run,
            failure=self._with_remedy(run.failure) if run.failure else None,
            files={path_from(path, job.root): digest for path, digest in run.files.items()},
            versions=installation.versions_of(run.modules),
        )

    def _with_remedy(self, failure: Failure) -> Failure:
        """Add advice on installing the module to a failure that is about a missing one."""
        if failure.kind != MISSING_MODULE:
            return failure
        message = f"{failure.message}, in {self._interpreter.path}"
        if failure.module:
            command = self._install_command(failure.module)
            message += f": install it, as with `{command}`, or choose another Python with --python"
        return replace(failure, message=message)

    def stop(self) -> None:
        self._process.terminate()
        with contextlib.suppress(OSError), self._errors, self._process:
            self._process.wait()


def path_from(path: str, root: str) -> str:
    """Return `path` relative to `root`, keeping any final slash.

    Evidence holds no absolute path, unless the file is on another drive.
    """
    with contextlib.suppress(ValueError):
        return Path(os.path.relpath(path, root)).as_posix() + ("/" if path.endswith("/") else "")
    return path


def run_locally(
    jobs: Sequence[Job], interpreter: Interpreter, cores: int
) -> Generator[tuple[int, Run], None, None]:
    """Run the jobs in up to `cores` processes, and yield each index and run as it ends.

    Closing the generator ends every process.
    """
    idle: list[Worker] = []
    started: list[Worker] = []
    lock, stopping = threading.Lock(), threading.Event()

    def run(index: int) -> tuple[int, Run]:
        with lock:
            if stopping.is_set():
                return index, Run()
            if not idle:
                started.append(Worker(interpreter))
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
