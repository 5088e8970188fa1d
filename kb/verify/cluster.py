"""Running jobs on a Dask cluster, whose workers have kb installed but not the vault."""

import logging
import os
import re
import tempfile
import warnings
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

import kb
from kb.digests import digest_path
from kb.errors import KbError
from kb.runner.jobs import LIBRARY, Failure, Job, Run
from kb.verify.interpreters import named, own_interpreter
from kb.verify.workers import Worker, path_from

_DATA = "data"
_STRING = re.compile(r"""["']([^"'\n{*?\[]{1,255})""")  # up to any wildcard or placeholder
_WAIT_SECONDS = 10


def run_on_cluster(
    jobs: Sequence[Job], address: str, python: str | None
) -> Generator[tuple[int, Run], None, None]:
    """Run the jobs through the scheduler at `address`, and yield each index and run as it ends."""
    try:
        import distributed
    except ImportError:
        raise KbError("--scheduler needs Dask", "install kb with its `dask` extra") from None
    dask: Any = distributed
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        with dask.Client(
            address, timeout=_WAIT_SECONDS, set_as_default=False, direct_to_workers=False
        ) as client:
            client.wait_for_workers(1, timeout=6 * _WAIT_SECONDS)
            # A file goes once, however many checks need it. Scattered data would die with its
            # worker, but the result of a task is made again.
            warnings.filterwarnings("ignore", "Sending large graph")
            send = cache(lambda path: client.submit(bytes, path.read_bytes(), pure=False))
            futures = {}
            for index, job in enumerate(jobs):
                files = {
                    path.relative_to(job.root).as_posix(): send(path) for path in _files_for(job)
                }
                arguments = msgspec.json.encode(job), files, kb.__version__, python
                futures[client.submit(run_in_copy, *arguments, pure=False)] = index
            for future in dask.as_completed(futures, loop=client.loop):
                job = jobs[futures[future]]
                if isinstance(future.exception(), dask.KilledWorker):
                    message = "the cluster lost every worker that took this check"
                    yield futures[future], Run(failure=Failure("crash", message, job.line))
                else:
                    yield futures[future], _result(future, job)
    except (OSError, ValueError) as error:
        raise KbError(
            f"cannot use the scheduler at {address}: {error}",
            "check that it is up and has a worker",
        ) from None


def run_in_copy(encoded: bytes, files: dict[str, bytes], version: str, python: str | None) -> bytes:
    """Run an encoded job in a temporary copy of its files, and return the encoded run.

    This is called on a Dask worker, and uses the same kind of process as a local check.
    """
    if version != kb.__version__:
        raise RuntimeError(f"a Dask worker has kb {kb.__version__}, and this machine has {version}")
    with tempfile.TemporaryDirectory(prefix="kb-") as folder:
        root = Path(folder).resolve()
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        job = msgspec.json.decode(encoded, type=Job)
        worker = Worker(named(python, root, "--python") if python else own_interpreter())
        try:
            run = worker.run(replace(job, root=str(root)))
        finally:
            worker.stop()
    # A file outside the copy is on a disk that the worker may share with the vault's machine.
    moved = {}
    for path, digest in run.files.items():
        if path.startswith("../"):
            final_slash = "/" if path.endswith("/") else ""
            moved[path_from(os.path.normpath(root / path) + final_slash, job.root)] = digest
    inside = {path: digest for path, digest in run.files.items() if not path.startswith("../")}
    return msgspec.json.encode(replace(run, files=inside | moved))


def _result(future: Any, job: Job) -> Run:
    """Return a finished job's run, or a failure if its files on the cluster differed from ours."""
    try:
        run = msgspec.json.decode(future.result(), type=Run)
    except Exception as error:
        raise KbError(
            f"the cluster could not run {job.id}: {error}",
            "install the same kb on every worker",
        ) from None
    # A check that saw other files there than it would here has not been run.
    unsent = [
        path for path, digest in run.files.items() if digest != digest_path(Path(job.root), path)
    ]
    if not unsent:
        return run
    message = f"{unsent[0]} was not sent to the cluster in full: name the check's files with reads="
    return Run(failure=Failure("missing input", message, job.line))


def _files_for(job: Job) -> set[Path]:
    """Return the files to send with a job.

    They are lib/ and data/, what `reads=` names, and whatever a string in the code names.
    """
    root = Path(job.root)
    modules = [path for path in _files_at(root / LIBRARY) if path.suffix == ".py"]
    code = [code for _, code in job.blocks] + [m.read_text("utf-8", "replace") for m in modules]
    names = {name for text in code for name in _STRING.findall(text)}
    names |= {name.rpartition("/")[0] for name in names if not os.path.exists(root / name)}
    inside = [root / name for name in (LIBRARY, _DATA, *names) if _is_inside(name)]
    declared = [path for pattern in job.reads if _is_inside(pattern) for path in root.glob(pattern)]
    return {file for path in (*inside, *declared) for file in _files_at(path)}


def _is_inside(name: str) -> bool:
    """Return whether a name is a relative path within the vault that may be sent."""
    path = Path(name)
    return bool(path.parts) and not path.anchor and _is_shareable(path)


def _is_shareable(path: Path) -> bool:
    """Return whether no part of the path is hidden, `..` or `__pycache__`."""
    return not any(part.startswith(".") or part == "__pycache__" for part in path.parts)


def _files_at(path: Path) -> Iterator[Path]:
    """Yield the file at this path, or each shareable file under it if it is a folder."""
    if os.path.exists(path):
        found = [path] if path.is_file() else path.rglob("*")
        yield from (
            file for file in found if file.is_file() and _is_shareable(file.relative_to(path))
        )
