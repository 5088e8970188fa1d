"""Carrying out a plan so that it happens whole or not at all, whenever the process dies.

1. A journal of the plan is written, as STAGING_FILE.
2. Each new text is written to a hidden file beside its note. Only this step needs disk space.
3. The journal is renamed to PENDING_FILE. From here on the change counts as made.
4. Each hidden file replaces its note, and the moves are made. Every step can be repeated.

If a step of the last stage cannot be done, the journal is renamed to UNDOING_FILE, and the old
texts, which it holds, are put back. The next writer discards what it finds staging, and goes on
with what it finds pending or undoing.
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
from kb.edit.safety.check import check_plan
from kb.errors import KbError
from kb.vault.root import PENDING_FILE, STAGING_FILE, UNDOING_FILE


class _Journal(msgspec.Struct):
    """The record of a plan on disk, from which a later run can finish or undo it."""

    token: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]+$")]
    rewrites: dict[str, str | None]  # each path, with a digest of what it held
    moves: dict[str, str]
    undo: dict[str, tuple[str | None, bytes | None]] = {}  # the new text's digest, and the old text
    folders: list[str] = []  # those that have to be made, outermost first

    def probe(self, root: Path) -> Path:
        """Return the temporary folder in which new file names are tried."""
        return root / f".kb-{self.token}.tmp"

    def staged(self, root: Path) -> Iterator[tuple[str, Path, Path]]:
        """Yield each path, the real file behind it, and the hidden file for its new text."""
        for number, path in enumerate(self.rewrites):
            file = Path(os.path.realpath(root / path))
            yield path, file, file.with_name(f".kb-{self.token}-{number}.tmp")


@contextlib.contextmanager
def writing(root: Path) -> Iterator[list[str]]:
    """Hold the vault's write lock, after recovering from any interrupted change.

    The context's value is a list of messages that tell the user what was recovered.
    """
    with _lock(root):
        try:
            settled = _recover(root)
        except OSError as error:
            raise _unfinished(error) from None
        yield settled


def apply(plan: Plan) -> None:
    """Check the plan and carry it out. Call it within `writing`."""
    check_plan(plan)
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
        dict(plan.moves),
        {path: (_digest(rewrites[path].after), rewrites[path].before) for path in by_file.values()},
        _missing_folders(root, [*rewrites, *plan.moves.values()]),
    )
    try:
        _stage(plan, journal)
        os.replace(root / STAGING_FILE, root / PENDING_FILE)
    except BaseException as error:
        _discard(root, journal, STAGING_FILE)
        if isinstance(error, OSError):
            raise KbError(f"cannot write to the vault, so nothing was changed: {error}") from None
        raise
    try:
        skipped = _finish_or_undo(root, journal)
    except OSError as error:
        raise _unfinished(error) from None
    if skipped:
        raise KbError("; ".join(skipped), "the rest was done, and `kb lint` shows what is left")


def _missing_folders(root: Path, paths: list[str]) -> list[str]:
    """Return the folders that must be made to hold `paths`, outermost first."""
    folders = {folder.as_posix() for path in paths for folder in PurePosixPath(path).parents[:-1]}
    return sorted(folder for folder in folders if not os.path.lexists(root / folder))


def _stage(plan: Plan, journal: _Journal) -> None:
    """Write the journal and the hidden new texts, and check that the rest can be done."""
    root, rewrites = plan.root, plan.rewrites
    # The journal is private because it holds the texts of notes.
    _write(root / STAGING_FILE, msgspec.json.encode(journal), is_private=True)
    created = [path for path, rewrite in rewrites.items() if rewrite.before is None]
    _probe_names(
        journal.probe(root), {PurePosixPath(p).name for p in (*created, *plan.moves.values())}
    )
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


def _probe_names(folder: Path, names: set[str]) -> None:
    """Create each name in a temporary folder: only the file system knows all that it refuses."""
    folder.mkdir()
    for name in names:
        (folder / name).touch()
    shutil.rmtree(folder)


class _UndoneError(KbError):
    """An error for a change that could not be finished, and so was undone."""


def _finish_or_undo(root: Path, journal: _Journal) -> list[str]:
    """Finish a pending change, or undo it and raise _UndoneError if a step fails."""
    try:
        return _finish(root, journal)
    except OSError as error:
        os.replace(root / PENDING_FILE, root / UNDOING_FILE)
        kept = _undo(root, journal)
        message = "; ".join([f"a change could not be finished, so it was undone: {error}", *kept])
        raise _UndoneError(message) from None


def _finish(root: Path, journal: _Journal) -> list[str]:
    """Put the new texts in place and make the moves.

    Return a message for each file that is left as it is, because someone else has changed it.
    """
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
        if not _exists_exactly(root / old):
            continue
        if _exists_exactly(root / new):
            raise OSError(f"{new} exists now, so {old} was not moved")
        os.rename(root / old, root / new)
    (root / PENDING_FILE).unlink()
    return skipped


def _undo(root: Path, journal: _Journal) -> list[str]:
    """Reverse the moves and restore the old texts. Every step can be repeated.

    Return a message for each file that could not be restored.
    """
    for old, new in reversed(journal.moves.items()):
        if _exists_exactly(root / new) and not _exists_exactly(root / old):
            os.rename(root / new, root / old)
    kept = []
    for path, file, staged in journal.staged(root):
        written, original = journal.undo.get(path, ("", None))
        if (now := _digest_of(file)) == journal.rewrites[path]:
            continue
        if now != written:
            kept.append(f"{path} could not be put back, so check it with `kb lint`")
        elif original is None:
            file.unlink()
        else:
            staged.unlink(missing_ok=True)
            _write(staged, original, like=file)
            os.replace(staged, file)
    _discard(root, journal, UNDOING_FILE)
    return kept


def _discard(root: Path, journal: _Journal, name: str) -> None:
    """Remove all that staging made, and then the journal, which is the file `name`."""
    shutil.rmtree(journal.probe(root), ignore_errors=True)
    for _, _, staged in journal.staged(root):
        with contextlib.suppress(OSError):
            staged.unlink()
    for folder in reversed(journal.folders):
        with contextlib.suppress(OSError):
            (root / folder).rmdir()
    with contextlib.suppress(OSError):
        (root / name).unlink()


def _recover(root: Path) -> list[str]:
    """Discard, finish or undo an interrupted change, and return messages for the user."""
    if os.path.lexists(root / STAGING_FILE):
        # A journal that was cut short has staged nothing.
        _discard(root, _read_journal(root / STAGING_FILE) or _Journal("0", {}, {}), STAGING_FILE)
        return ["undid a change that was interrupted before it touched any note"]
    name = next((n for n in (PENDING_FILE, UNDOING_FILE) if os.path.lexists(root / n)), None)
    if name is None:
        return []
    if (journal := _read_journal(root / name)) is None:
        raise KbError(f"{name} is not a journal that kb wrote", "delete it, and run `kb lint`")
    if name == UNDOING_FILE:
        return ["undid a change that could not be finished", *_undo(root, journal)]
    try:
        return ["finished a change that was interrupted", *_finish_or_undo(root, journal)]
    except _UndoneError as undone:
        return [str(undone)]


def _read_journal(file: Path) -> _Journal | None:
    """Return the journal in `file`, or None if it is unreadable or unsafe.

    It may have come with the vault, so it must name nothing outside it.
    """
    try:
        journal = msgspec.json.decode(file.read_bytes(), type=_Journal)
    except (OSError, msgspec.DecodeError):
        return None
    moved = [*journal.moves, *journal.moves.values(), *journal.folders]
    names = [PurePosixPath(path.replace("\\", "/")) for path in (*journal.rewrites, *moved)]
    is_plain = all(
        name.parts
        and not Path(name).anchor
        and not any(part.startswith(".") for part in name.parts)
        for name in names
    )
    return journal if is_plain and all(is_inside(file.parent, path) for path in moved) else None


def is_inside(root: Path, path: str) -> bool:
    """Return whether the folder of `path` lies in the vault once symlinks are resolved."""
    return Path(os.path.realpath((root / path).parent)).is_relative_to(root)


def _exists_exactly(path: Path) -> bool:
    """Return whether a file has exactly this name, even where letter case is ignored."""
    return os.path.lexists(path) and path.name in os.listdir(path.parent)


def _write(path: Path, data: bytes, like: Path | None = None, is_private: bool = False) -> None:
    """Create a file and flush it to disk. It takes the permissions and owner of `like`."""
    with path.open("xb") as file:
        if is_private:
            with contextlib.suppress(OSError):  # some file systems have no permissions
                path.chmod(0o600)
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
    return _digest(file.read_bytes() if os.path.exists(file) else None)


def _unfinished(error: OSError) -> KbError:
    return KbError(
        f"a change is only partly made: {error}",
        "fix the cause, and the next command that writes will finish or undo the change",
    )


@contextlib.contextmanager
def _lock(root: Path) -> Iterator[None]:
    """Wait for the vault's exclusive write lock, and hold it."""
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
