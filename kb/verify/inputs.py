"""Noting which of the vault's files a check reads, with a digest of each as it was then."""

import os
import sys
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    FileFinder,
    SourceFileLoader,
)
from pathlib import Path
from typing import Any

from kb.evidence.digests import digest_path


class _FromSource(SourceFileLoader):
    """Neither reads nor writes bytecode, which could be stale and would hide the source's name."""

    def path_stats(self, path: str) -> dict[str, int]:
        raise OSError


class Inputs:
    """Installs an audit hook, which cannot be removed: it belongs in the process of one check."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._written: set[str] = set()
        self._busy = False
        # Python itself may be installed inside the vault's folder.
        self._installed = [
            p for p in map(Path, {sys.prefix, sys.base_prefix}) if not root.is_relative_to(p)
        ]
        self.files: dict[str, str] = {}
        sys.addaudithook(self._audit)
        sys.path_hooks.insert(0, self._finder)

    def add(self, target: Any, *, folder: bool = False, overwrites: bool = False) -> None:
        if self._busy or not isinstance(target, str | bytes | os.PathLike):
            return
        full = Path(os.path.abspath(os.fsdecode(target)))
        if not self._is_in_vault(full):
            return
        path = full.relative_to(self._root).as_posix() + ("/" if folder else "")
        if overwrites:
            self._written.add(path)
        elif path not in self.files and path not in self._written:
            self._busy = True
            try:
                self.files[path] = digest_path(self._root, path)
            finally:
                self._busy = False

    def _is_in_vault(self, path: Path) -> bool:
        return path.is_relative_to(self._root) and not any(
            map(path.is_relative_to, self._installed)
        )

    def _finder(self, folder: str) -> FileFinder:
        if not self._is_in_vault(Path(folder).absolute()):
            raise ImportError
        return FileFinder(folder, (ExtensionFileLoader, EXTENSION_SUFFIXES), (_FromSource, [".py"]))

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            flags = arguments[2]
            self.add(arguments[0], overwrites=bool(flags & (os.O_WRONLY | os.O_TRUNC)))
        elif event == "sqlite3.connect" and arguments[0] != ":memory:":
            self.add(os.fsdecode(arguments[0]).removeprefix("file:").partition("?")[0])
        elif event in ("os.listdir", "os.scandir") and not _called_by_import():
            self.add(arguments[0] or ".", folder=True)


def _called_by_import() -> bool:
    """Importing lists a folder, but a module that is not imported is no input."""
    return sys._getframe(2).f_code.co_filename.startswith("<frozen importlib")
