"""A worker process: it loads numpy once, and then watches over one fresh child for each job.

It first writes a line that says which Python it is. Then jobs come in on stdin and runs go out on
stdout, a line of JSON each.
"""

from __future__ import annotations

import contextlib
import faulthandler
import io
import json
import multiprocessing
import os
import platform
import signal
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NoReturn

import numpy.random  # noqa: F401  # numpy loads this on first use, which would be in every child

import kb
from kb.expect.results import CheckError, as_plain
from kb.runner import luck
from kb.runner.execute import Execution
from kb.runner.jobs import Failure, Job, Run

MOST_OUTPUT = 4 << 20
_OUTPUT_SHOWN = 2_000
_POLL_SECONDS = 0.05


def serve(start_method: str) -> None:
    """Run each job that comes in on stdin, and write its result to stdout."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    context, parent = multiprocessing.get_context(start_method), os.getppid()
    _send({"version": platform.python_version(), "path": sys.path})
    with tempfile.TemporaryDirectory(prefix="kb-") as folder:
        _offer_kb_to_children(Path(folder, "path"))
        for line in sys.stdin.buffer:
            supervise = partial(_supervise, context, Job(**json.loads(line)), Path(folder), parent)
            started = time.monotonic()
            run = luck.settle(supervise(0), supervise)
            _send(replace(run, draws=None, seconds=time.monotonic() - started))


def _offer_kb_to_children(folder: Path) -> None:
    """Put a stub of the `kb` package on sys.path.

    A process that a check spawns inherits sys.path, and needs kb to unpickle the note's code.
    """
    (folder / "kb").mkdir(parents=True)
    (folder / "kb/__init__.py").write_text(f"__path__ = {list(kb.__path__)!a}")
    sys.path.append(str(folder))


def _send(message: object) -> None:
    sys.stdout.buffer.write(json.dumps(as_plain(message)).encode() + b"\n")
    sys.stdout.buffer.flush()


def _supervise(context: Any, job: Job, folder: Path, parent: int, rerun: int) -> Run:
    """Run the job once in a fresh child, and return its result with the end of its output."""
    job, log = replace(job, rerun=rerun), folder / "output"
    log.touch()
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(job, log, sender))
    try:
        child.start()
        sender.close()
        run = _await_run(job, child, receiver, log, parent)
    finally:
        _kill(child)
        receiver.close()
    size = log.stat().st_size
    with log.open("rb") as file:
        file.seek(max(0, size - _OUTPUT_SHOWN))
        output = file.read(_OUTPUT_SHOWN).decode(errors="replace")
    log.unlink()
    log.with_name("journal").unlink(missing_ok=True)
    if size > MOST_OUTPUT:
        message = f"the check printed over {MOST_OUTPUT >> 20} MiB of output"
        return _failed(job, run, "too much output", message)
    return replace(run, output=output)


def _await_run(job: Job, child: BaseProcess, receiver: Connection, log: Path, parent: int) -> Run:
    """Wait for the child's result. After a time-out or a crash, return what it had sent.

    Exit if the process that started this server has gone.
    """
    deadline, so_far = time.monotonic() + job.seconds, Run()
    with contextlib.suppress(EOFError, OSError):
        while wait([receiver], _POLL_SECONDS) or child.is_alive() or receiver.poll():
            if receiver.poll():
                message: tuple[bool, Run] = receiver.recv()
                is_final, so_far = message
                if is_final:
                    return so_far
            if os.getppid() != parent:
                sys.exit(1)
            if time.monotonic() > deadline or log.stat().st_size > MOST_OUTPUT:
                return _failed(job, so_far, "time-out", f"timed out after {job.seconds:g} s")
    child.join(1)
    code = child.exitcode or 0
    ending = f"was killed: {signal.strsignal(-code)}" if code < 0 else f"exited with code {code}"
    return _failed(job, so_far, "crash", f"the check's process {ending}")


def _failed(job: Job, so_far: Run, kind: str, message: str) -> Run:
    return replace(so_far, failure=Failure(kind, message, job.line))


def _kill(child: BaseProcess) -> None:
    """Kill the child and the process group that it leads, so that what it started ends too."""
    if child.pid is None:
        return
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.join()
    child.close()


class _NoInput(io.RawIOBase):
    """A stdin that raises CheckError when it is read."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> NoReturn:
        raise CheckError("a check cannot read from stdin")


def _child(job: Job, log: Path, sender: Connection) -> None:
    """Run the check in this process, with its output going to `log`, and send the result."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 0)  # so that a read below Python fails too
    output = os.open(log, os.O_WRONLY | os.O_APPEND)
    os.dup2(output, 1)
    os.dup2(output, 2)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(_NoInput()))
    sys.stdout = sys.stderr = open(output, "w", 1, "utf-8", "replace")  # noqa: SIM115
    faulthandler.enable(output, all_threads=False)
    _confine(job)
    pid = os.getpid()
    execution = Execution(job, log.with_name("journal"), lambda run: sender.send((False, run)))
    run = execution.run()
    with contextlib.suppress(ValueError, OSError):
        sys.stdout.flush()
    if os.getpid() == pid:  # a check may fork
        sender.send((True, run))
    os._exit(0)


def _confine(job: Job) -> None:
    """Start a process group, and limit memory, CPU time and core dumps where the system can."""
    if sys.platform == "win32":
        return
    import resource

    os.setpgid(0, 0)
    limits = {resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":  # macOS accepts this limit, and ignores it
        pages_in_use = int(Path("/proc/self/statm").read_text().split()[0])
        limits[resource.RLIMIT_AS] = pages_in_use * resource.getpagesize() + job.memory
    # A last resort, should this server be killed before it can end the child.
    cores = os.cpu_count() or 1
    limits[resource.RLIMIT_CPU] = int(job.seconds * cores) + 5
    for limit, value in limits.items():
        with contextlib.suppress(ValueError):  # the limit is lower already
            resource.setrlimit(limit, (value, value))
