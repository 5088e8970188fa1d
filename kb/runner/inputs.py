"""Noting which files a check depends on: those that it opens, names or imports."""

from __future__ import annotations

import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from kb.digests import ABSENT, digest_path
from kb.runner.journal import Journal
from kb.runner.places import PathPrivacy

T = TypeVar("T")

_LONGEST_TEXT = 4_096
_MOST_FILES = 10_000  # in one folder, pattern or list
_WORD = re.compile(r"""'([^'\n]+)'|"([^"\n]+)"|([^\s'"=<>|;,()]+)""")
_URL_OF_A_FILE = re.compile(r"^(?:file|sqlite|duckdb):(?:///?)?(?=/)|^(?:sqlite|duckdb):///|^file:")
_SIGN_OF_A_PATH = re.compile(r"[/\\]|\.[A-Za-z]")
_SPAWNER = re.compile(r"\.popen_(?:spawn|forkserver|loky)")
_NO_NAMES = frozenset({int, float, bool, type(None)})
_STARTS_A_PROGRAM = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.exec"}


class Inputs:
    """Records in the journal the files that a check reads and writes.

    It installs an audit hook, which cannot be removed, so it belongs in the process of one check.
    """

    def __init__(self, journal: Journal, places: PathPrivacy) -> None:
        self._journal, self._places = journal, places
        self._loaded_before = set(sys.modules)
        self._opened: set[str] = set()
        self._at_top = set(os.listdir(places.root))
        self._last_list: Any = None
        self._busy = False
        sys.addaudithook(self._audit)

    def hooks(self) -> dict[str, Any]:
        return {
            "name": self._name,
            "source": self._source,
            "output": self._output,
            "tested": self._tested,
        }

    def add_strings(self, strings: Iterable[str]) -> None:
        """Record the files that the code's string literals name.

        The code may hand such a name to a library within some object.
        """
        for text in strings:
            if self._is_file(text):
                self._add_named(text)

    def add_declared(self, path: Path) -> None:
        """Record a file that the check declares with `reads=`."""
        self._journal.add("file", os.path.abspath(path), digest_path(path, ""))

    def files(self) -> dict[str, str]:
        """Return each input's digest, by absolute path. What the check wrote is not an input."""
        journal = self._journal
        files = dict(reversed([(path, digest) for path, digest in journal.entries("file")]))
        for (path,) in journal.entries("wrote"):
            if files.get(path) == ABSENT:  # a cache that it looked for, and then made
                del files[path]
        later = [path for (path,) in journal.entries("named")] + list(self._own_modules())
        self._busy = True
        for path in dict.fromkeys(later):
            if path not in files and not journal.changed_meanwhile(path):
                files[path] = digest_path(self._places.root, path)
        self._busy = False
        return files

    def unseen(self) -> list[str]:
        """Return a description of each source that the check may have read and kb cannot track."""
        written = {path for (path,) in self._journal.entries("wrote")}
        changed = [
            f"{os.path.basename(path)}, which changed while it ran"
            for (path,) in self._journal.entries("named")
            if path not in written
            and os.path.isfile(path)
            and self._journal.changed_meanwhile(path)
        ]
        unseen = {*changed, *(what for (what,) in self._journal.entries("unseen"))}
        if self.has_spawned():
            unseen.add("the processes that it spawned")
        return sorted(unseen)

    def imported(self) -> set[str]:
        """Return the names of the modules that were imported since the check began."""
        return sys.modules.keys() - self._loaded_before

    def has_spawned(self) -> bool:
        """Return whether the check started a Python process other than by forking itself.

        Python raises no audit event for these, but imports their module only to start one.
        """
        return any(map(_SPAWNER.search, self.imported()))

    def has_written(self) -> bool:
        return bool(self._journal.entries("wrote"))

    def _own_modules(self) -> Iterator[str]:
        """Yield the files of the researcher's own modules that the check imported.

        Python may have loaded one from its bytecode, as for an editable package.
        """
        for name in self.imported():
            file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
            if isinstance(file, str) and self._places.is_own(os.path.abspath(file)):
                yield os.path.abspath(file)

    def _name(self, value: T) -> T:
        """Record the files named by an argument of any call into a library, and return it."""
        if type(value) not in _NO_NAMES:
            self._add_argument(value, is_read=False)
        return value

    def _source(self, value: T) -> T:
        """Record the files named by an argument of a call that reads, and return it.

        A call such as read_parquet takes in all of a folder.
        """
        self._add_argument(value, is_read=True)
        return value

    def _output(self, value: T) -> T:
        """Record an argument of a call that writes as a written path, and return it."""
        if isinstance(value, (str, os.PathLike)):
            text = os.fsdecode(value)
            if self._may_be_a_path(text):
                self._journal.add("wrote", os.path.abspath(text))
        return value

    def _tested(self, value: T) -> T:
        """Record an argument of a call such as exists(), even if the file is missing. Return it."""
        if isinstance(value, (str, os.PathLike)) and not os.path.isdir(value):
            self._add_opened(value)
        return value

    def _add_argument(self, value: Any, *, is_read: bool) -> None:
        """Record the files named by a string or a path, or by a collection of them."""
        if isinstance(value, (str, os.PathLike)):
            if self._may_be_a_path(text := os.fsdecode(value)):
                self._add_text(text, is_read)
        elif type(value) in (list, tuple, dict) and value is not self._last_list:
            items = value.values() if type(value) is dict else value
            if isinstance(next(iter(items), None), (str, os.PathLike)):
                self._last_list = value
                for item in islice(items, _MOST_FILES):
                    if isinstance(item, (str, os.PathLike)):
                        self._add_argument(item, is_read=is_read)

    def _may_be_a_path(self, text: str) -> bool:
        if len(text) >= _LONGEST_TEXT or "\0" in text:
            return False
        return text in self._at_top or bool(_SIGN_OF_A_PATH.search(text))

    def _is_file(self, text: str) -> bool:
        return self._may_be_a_path(text) and os.path.isfile(text)

    def _add_text(self, text: str, is_read: bool) -> None:
        """Record the files named by a path, a pattern, or a command or query with paths in it."""
        words = [text] if os.path.exists(text) else [text, *map("".join, _WORD.findall(text))]
        for word in dict.fromkeys(words):
            path = os.path.expanduser(_URL_OF_A_FILE.sub("", word))
            if self._is_file(path):
                self._add_named(path)
            elif re.match(r"(?:https?|s3|gs|ftp|postgresql|mysql)://", word) and is_read:
                self._journal.add("unseen", "the network")
            elif "*" in path and re.search(r"\w/.*\*|\*\.[A-Za-z]+$", path) and " " not in path:
                self._add_all(glob.iglob(path, recursive=True), path)
            elif is_read and os.path.isdir(path) and self._is_data_folder(path):
                self._add_all(
                    glob.iglob(os.path.join(glob.escape(path), "**"), recursive=True), path
                )

    def _is_data_folder(self, path: str) -> bool:
        """Return whether a folder is the researcher's, and is neither the vault nor above it."""
        full = os.path.abspath(path)
        return self._places.is_own(full) and not self._places.root.is_relative_to(full)

    def _add_all(self, paths: Iterator[str], name: str) -> None:
        """Record the files that a search finds, up to a limit.

        The audit hook notes the folders that the search lists, so a new file is noticed too.
        """
        for path in filter(os.path.isfile, islice(paths, _MOST_FILES)):
            self._add_named(path)
        if next(paths, None):
            self._journal.add("unseen", f"{os.path.basename(name)}, which has too many files")

    def _add_named(self, path: str) -> None:
        """Record a file of the researcher's, whose digest is taken when the check ends."""
        if self._places.is_own(full := os.path.abspath(path)):
            self._journal.add("named", full)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Handle an audit event: an opened file or folder, a started program, or a connection."""
        if self._busy:
            return
        if event == "open":
            self._add_opened(
                arguments[0], overwrites=bool(arguments[2] & (os.O_WRONLY | os.O_TRUNC))
            )
        elif event == "sqlite3.connect" and arguments[0] != ":memory:":
            self._add_opened(os.fsdecode(arguments[0]).removeprefix("file:").partition("?")[0])
        elif event in ("os.listdir", "os.scandir") and not _is_search_for_a_module():
            if not os.path.isfile(folder := arguments[0] or "."):
                self._add_opened(folder, ending="/")
        elif event in _STARTS_A_PROGRAM and not self._journal.is_importing():
            self._journal.add("unseen", "a program that it started")
            for argument in arguments[:2]:
                self._name(os.fsdecode(argument) if isinstance(argument, bytes) else argument)
        elif event == "socket.connect" and isinstance(arguments[1], tuple):
            self._journal.add("unseen", "the network")

    def _add_opened(self, target: Any, *, ending: str = "", overwrites: bool = False) -> None:
        """Record an opened file or folder. One in the vault gets its digest at once.

        `ending` is "/" for a folder that is being listed.
        """
        if not isinstance(target, (str, bytes, os.PathLike)):
            return
        full, places = os.path.abspath(os.fsdecode(target)), self._places
        if overwrites and places.is_own(full):
            self._journal.add("wrote", full)
        if full + ending in self._opened or not places.is_own(full):
            return
        self._opened.add(full + ending)
        if overwrites or (full in sys.path and not ending):  # importlib tries each as a zip file
            return
        if places.is_in_vault(full):
            self._busy = True
            self._journal.add("file", full + ending, digest_path(places.root, full + ending))
            self._busy = False
        elif (
            os.path.exists(full) and not places.is_hidden(full) and not self._journal.is_importing()
        ):
            self._journal.add("named", full + ending)


def _is_search_for_a_module() -> bool:
    """Return whether it is the import system that is listing a folder.

    Such a listing is not an input, since a module that is not imported does not matter.
    """
    return "importlib" in sys._getframe(2).f_code.co_filename
