"""The folder that a site is written to, and the manifest of the files that kb wrote there."""

import contextlib
import os
import shutil
from pathlib import Path, PurePosixPath

import msgspec

from kb.errors import KbError
from kb.vault.atomic import write_atomically
from kb.vault.files import SITE_MANIFEST
from kb.vault.schema import PublishMode

FORMAT = 2
USUAL_FOLDER = "_site"

_HARMLESS = {".git", ".DS_Store"}  # so that a fresh worktree for GitHub Pages counts as empty


class _Manifest(msgspec.Struct):
    format: int
    files: dict[str, str]  # each path's fingerprint, which is empty if the file may be incomplete
    publish: PublishMode | None = None  # format 1 has none


class Folder:
    """A site's output folder, with what its manifest says of the last build."""

    def __init__(self, path: Path, vault_root: Path) -> None:
        """Read the manifest. Raise KbError if the folder holds files and no build made it."""
        self.path = path.resolve()
        if vault_root.is_relative_to(self.path):
            raise KbError(
                f"cannot write the site to {path}, since the vault is in that folder",
                "name a new folder for the site",
            )
        self.files: dict[str, str] = {}
        self.publish: PublishMode | None = None
        self.written_ns = 0
        if (self.path / SITE_MANIFEST).exists():
            self._read()
        is_used = self.path.exists() and (
            not self.path.is_dir() or set(os.listdir(self.path)) - _HARMLESS
        )
        if is_used and not (self.path / SITE_MANIFEST).exists():
            raise KbError(
                f"{path} is not empty, and kb did not make it", "name a new folder for the site"
            )

    def _read(self) -> None:
        try:
            manifest = msgspec.json.decode((self.path / SITE_MANIFEST).read_bytes(), type=_Manifest)
        except (OSError, msgspec.DecodeError) as error:
            raise KbError(
                f"cannot read {self.path / SITE_MANIFEST}: {error}",
                "delete that folder, and build again",
            ) from None
        if manifest.format > FORMAT:
            raise KbError(f"a newer kb made {self.path}", "upgrade kb, or delete that folder")
        self.files, self.publish = manifest.files, manifest.publish
        self.written_ns = (self.path / SITE_MANIFEST).stat().st_mtime_ns

    def record(self, files: dict[str, str], publish: PublishMode) -> None:
        """Save the manifest: each file's fingerprint, and the publishing mode."""
        self.files, self.publish = files, publish
        manifest = _Manifest(FORMAT, files, publish)
        write_atomically(self.path / SITE_MANIFEST, msgspec.json.encode(manifest))

    def has(self, path: str, fingerprint: str) -> bool:
        """Return whether a file exists and was written with this (non-empty) fingerprint."""
        return self.files.get(path) == fingerprint != "" and os.path.exists(f"{self.path}/{path}")

    def require_free(self, path: str) -> None:
        """Raise KbError if something that kb did not write is at `path`."""
        if path not in self.files and os.path.lexists(self.path / path):
            raise KbError(f"{self.path / path} is in the way, and kb did not write it", "move it")

    def remove(self, path: str) -> None:
        """Delete a file, and any folders that this leaves empty.

        The manifest may have come from anywhere, so a path outside the folder is ignored.
        """
        file = self.path / path
        if ".." in PurePosixPath(path.replace("\\", "/")).parts or not _is_within(file, self.path):
            return
        file.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            for parent in file.relative_to(self.path).parents[:-1]:
                (self.path / parent).rmdir()  # even a folder's name may be private


def write(folder: Path, path: str, content: str | Path) -> None:
    """Write text, or copy a file, to `path`. Raise KbError if a symlink leads out of `folder`."""
    file = folder / path
    if not _is_within(file, folder):
        raise KbError(
            f"{file} is outside the site's folder, because of a symlink", "remove the symlink"
        )
    file.parent.mkdir(parents=True, exist_ok=True)
    file.unlink(missing_ok=True)  # it may be a link to something else by now
    if isinstance(content, Path):
        shutil.copyfile(content, file)
    else:
        file.write_bytes(content.encode(errors="replace"))


def _is_within(file: Path, folder: Path) -> bool:
    """Return whether the file's parent is in `folder`, once symlinks are followed."""
    return Path(os.path.realpath(file.parent)).is_relative_to(folder)
