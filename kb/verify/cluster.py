"""Running jobs on a Dask cluster, whose workers have kb installed but not the vault."""

import logging
import os
import re
import tempfile
from collections.abc import Generator, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

import kb
from kb.errors import KbError
from kb.evidence.digests import digest_path
from kb.verify.jobs import LIBRARY, Failure, Job, Run
from kb.verify.workers import Worker

_DATA = "data"
_STRING = re.compile(r"""["']([^"'\n{*?\[]{1,255})""")  # up to any wildcard or placeholder
_WAIT_SECONDS = 10


def run_on_cluster(jobs: Sequence[Job], address: str) -> Generator[tuple[int, Run], None, None]:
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
            # A file goes once, however many checks need it.
            send = cache(lambda path: client.scatter([path.read_bytes()], hash=False)[0])
            futures = {}
            for index, job in enumerate(jobs):
                files = {
                    path.relative_to(job.root).as_posix(): send(path) for path in _files_for(job)
                }
                encoded = msgspec.json.encode(job)
                futures[client.submit(run_in_copy, encoded, files, kb.__version__, pure=False)] = (
                    index
                )
            for future in dask.as_completed(futures, loop=client.loop):
                yield futures[future], _result(future, jobs[futures[future]])
    except (OSError, ValueError) as error:
        raise KbError(
            f"cannot use the scheduler at {address}: {error}",
            "check that it is up and has a worker",
        ) from None


def run_in_copy(encoded: bytes, files: dict[str, bytes], version: str) -> bytes:
    """Runs on a Dask worker, in the same kind of process as a local check."""
    if version != kb.__version__:
        raise RuntimeError(f"a Dask worker has kb {kb.__version__}, and this machine has {version}")
    with tempfile.TemporaryDirectory(prefix="kb-") as folder:
        root = Path(folder).resolve()
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        worker = Worker()
        try:
            run = worker.run(
                msgspec.structs.replace(msgspec.json.decode(encoded, type=Job), root=str(root))
            )
        finally:
            worker.stop()
    return msgspec.json.encode(run)


def _result(future: Any, job: Job) -> Run:
    try:
        run = msgspec.json.decode(future.result(), type=Run)
    except Exception as error:
        raise KbError(
            f"the cluster could not run {job.block.id}: {error}",
            "install the same kb on every worker",
        ) from None
    # A check that saw other files there than it would here has not been run.
    unsent = [
        path for path, digest in run.files.items() if digest != digest_path(Path(job.root), path)
    ]
    if not unsent:
        return run
    message = (
        f"{unsent[0]} was not sent to the cluster whole: name what the check needs with reads="
    )
    return Run(failure=Failure("missing input", message, job.block.line))


def _files_for(job: Job) -> set[Path]:
    """lib/ and data/, what `reads=` names, and whatever a string in the code names."""
    root = Path(job.root)
    modules = [path for path in _files_at(root / LIBRARY) if path.suffix == ".py"]
    code = [block.code for block in (*job.setup, job.block)] + [
        m.read_text("utf-8", "replace") for m in modules
    ]
    names = {name for text in code for name in _STRING.findall(text)}
    names |= {name.rpartition("/")[0] for name in names if not os.path.exists(root / name)}
    inside = [root / name for name in (LIBRARY, _DATA, *names) if _is_inside(name)]
    declared = [
        path for pattern in job.block.reads if _is_inside(pattern) for path in root.glob(pattern)
    ]
    return {file for path in (*inside, *declared) for file in _files_at(path)}


def _is_inside(name: str) -> bool:
    path = Path(name)
    return bool(path.parts) and not path.anchor and _is_shareable(path)


def _is_shareable(path: Path) -> bool:
    return not any(part.startswith(".") or part == "__pycache__" for part in path.parts)


def _files_at(path: Path) -> Iterator[Path]:
    if os.path.exists(path):
        found = [path] if path.is_file() else path.rglob("*")
        yield from (
            file for file in found if file.is_file() and _is_shareable(file.relative_to(path))
        )
