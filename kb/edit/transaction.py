"""Carrying out a plan so that it happens whole or not at all, whenever the process dies.

1. A journal of the plan is written, as STAGING_FILE.
2. Each new text is written to a hidden file beside its note. Only this step needs disk space.
3. The journal is renamed to PENDING_FILE. From here on the change counts as made.
4. Each hidden file replaces its note, and the moves are made. Every step can be repeated.

The next writer undoes what it finds staging, and finishes what it finds pending.
"""

import contextlib
import hashlib
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Annotated

import msgspec

from kb.edit.plan import Plan, changed_meanwhile
from kb.errors import KbError
from kb.vault.root import PENDING_FILE, STAGING_FILE


class _Journal(msgspec.Struct):
    token: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]+$")]
    rewrites: dict[str, str | None]  # each path, with a digest of what it held
    moves: dict[str, str]

    def staged(self, root: Path) -> Iterator[tuple[str, Path, Path]]:
        """Each path, the file that it really is, and where its new text waits."""
        for number, path in enumerate(self.rewrites):
            file = Path(os.path.realpath(root / path))
            yield path, file, file.with_name(f".kb-{self.token}-{number}.tmp")


@contextlib.contextmanager
def writing(root: Path) -> Iterator[list[str]]:
    """Waits its turn, and settles what an earlier kb left. Gives what to tell the user."""
    with _lock(root):
        try:
            settled = _recover(root)
        except OSError as error:
            raise _unfinished(error) from None
        yield settled


def apply(plan: Plan) -> None:
    """Call it within `writing`."""
    root, rewrites = plan.root, plan.rewrites
    if not rewrites and not plan.moves:
        return
    # Two paths may be one file, through a symlink.
    by_file = {os.path.realpath(root / path): path for path in rewrites}
    for path, rewrite in rewrites.items():
        if rewrites[twin := by_file[os.path.realpath(root / path)]] != rewrite:
            raise KbError(
                f"{path} and {twin} are one file, and would need different changes",
                "exclude one of them",
            )
    journal = _Journal(
        os.urandom(6).hex(),
        {path: _digest(rewrites[path].before) for path in by_file.values()},
        plan.moves,
    )
    try:
        _stage(plan, journal)
        os.replace(root / STAGING_FILE, root / PENDING_FILE)
    except BaseException as error:
        _undo(root, journal)
        if isinstance(error, OSError):
            raise KbError(f"cannot write to the vault, so nothing was changed: {error}") from None
        raise
    try:
        skipped = _finish(root, journal)
    except OSError as error:
        raise _unfinished(error) from None
    if skipped:
        raise KbError("; ".join(skipped), "the rest was done, and `kb lint` shows what is left")


def _stage(plan: Plan, journal: _Journal) -> None:
    root, rewrites = plan.root, plan.rewrites
    _write(root / STAGING_FILE, msgspec.json.encode(journal))
    for path, file, staged in journal.staged(root):
        file.parent.mkdir(parents=True, exist_ok=True)
        _write(staged, rewrites[path].after, like=file if file.exists() else None)
    for path, file, _ in journal.staged(root):
        if _digest_of(file) != journal.rewrites[path]:
            raise changed_meanwhile(path)
    for old, new in journal.moves.items():
        (root / new).parent.mkdir(parents=True, exist_ok=True)
        folders = (root / old).parent, (root / new).parent
        if (
            not all(os.access(folder, os.W_OK) for folder in folders)
            or len({f.stat().st_dev for f in folders}) > 1
        ):
            raise KbError(f"cannot move {old} to {new}: a folder is read-only, or on another disk")


def _finish(root: Path, journal: _Journal) -> list[str]:
    """What had to be left as it is, because someone else has changed it since."""
    skipped = []
    for path, file, staged in journal.staged(root):
        if not staged.exists():
            continue
        if _digest_of(file) == journal.rewrites[path]:
            os.replace(staged, file)
        else:
            staged.unlink()
            skipped.append(f"{path} was edited meanwhile, and is left as it is")
    for old, new in journal.moves.items():
        if not _is_there(root / old):
            continue
        if _is_there(root / new):
            skipped.append(f"{new} exists now, so {old} was not moved")
        else:
            os.rename(root / old, root / new)
    (root / PENDING_FILE).unlink()
    return skipped


def _undo(root: Path, journal: _Journal) -> None:
    for file in *(staged for _, _, staged in journal.staged(root)), root / STAGING_FILE:
        with contextlib.suppress(OSError):
            file.unlink()


def _recover(root: Path) -> list[str]:
    if os.path.lexists(root / STAGING_FILE):
        # A journal that was cut short has staged nothing.
        _undo(root, _read_journal(root / STAGING_FILE) or _Journal("0", {}, {}))
        return ["undid a change that was interrupted before it touched any note"]
    if not os.path.lexists(root / PENDING_FILE):
        return []
    if (journal := _read_journal(root / PENDING_FILE)) is None:
        raise KbError(
            f"{PENDING_FILE} is not a journal that kb wrote", "delete it, and run `kb lint`"
        )
    return ["finished a change that was interrupted", *_finish(root, journal)]


def _read_journal(file: Path) -> _Journal | None:
    """It may have come with the vault, so it can name nothing outside it."""
    try:
        journal = msgspec.json.decode(file.read_bytes(), type=_Journal)
    except (OSError, msgspec.DecodeError):
        return None
    moved = [*journal.moves, *journal.moves.values()]
    names = [PurePosixPath(path.replace("\\", "/")) for path in (*journal.rewrites, *moved)]
    is_plain = all(
        name.parts
        and not Path(name).anchor
        and not any(part.startswith(".") for part in name.parts)
        for name in names
    )
    return journal if is_plain and all(is_inside(file.parent, path) for path in moved) else None


def is_inside(root: Path, path: str) -> bool:
    """Whether the folder of `path` really lies in the vault, and not behind a symlink."""
    return Path(os.path.realpath((root / path).parent)).is_relative_to(root)


def _is_there(path: Path) -> bool:
    """Under exactly this name, also where the file system ignores letter case."""
    return os.path.lexists(path) and path.name in os.listdir(path.parent)


def _write(path: Path, data: bytes, like: Path | None = None) -> None:
    with path.open("xb") as file:
        if like:  # before the text is there, so that a private note is never open to others
            shutil.copymode(like, path)
            if sys.platform != "win32":
                with contextlib.suppress(OSError):
                    os.chown(path, like.stat().st_uid, like.stat().st_gid)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _digest_of(file: Path) -> str | None:
    return _digest(file.read_bytes() if file.exists() else None)


def _unfinished(error: OSError) -> KbError:
    return KbError(
        f"a change is only partly made: {error}",
        "mend that, and the next command that writes finishes it",
    )


@contextlib.contextmanager
def _lock(root: Path) -> Iterator[None]:
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(root / ".kb.lock"):
            yield
    else:  # the folder itself can be locked, which leaves no file in the vault
        import fcntl

        folder = os.open(root, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)
