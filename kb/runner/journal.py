"""What is learnt about a check as it runs, in its own process or in any that it forks."""

from __future__ import annotations

import json
import os
import sys
import time
from pathlib import Path
from types import FrameType
from typing import Any


class Journal:
    """An append-only file, since a forked process shares no memory with the check's own."""

    def __init__(self, path: Path, root: str, note: str) -> None:
        self._path = path
        self._file = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC)
        self._started = os.fstat(self._file).st_ctime_ns
        self._written: set[tuple[str, ...]] = set()
        self._read: tuple[int, list[list[str]]] = 0, []  # the file's size then, and its entries
        self._root, self._note = root, note
        self.note_filename = f"<{note}>"  # in brackets, so that Python never opens the note for it
        self.watched_files = {self.note_filename}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Reopen the file after unpickling.

        joblib sends the note's functions to other processes, with the hooks that they call.
        """
        vars(self).update(state, _file=os.open(state["_path"], os.O_RDWR | os.O_APPEND))

    def add(self, kind: str, *facts: str) -> None:
        """Append an entry, unless this process has written the same one before."""
        if (entry := (kind, *facts)) not in self._written:
            self._written.add(entry)
            os.write(self._file, json.dumps(entry).encode() + b"\n")

    def entries(self, kind: str) -> list[list[str]]:
        """Return the facts of each entry of this kind, from all processes, oldest first."""
        if (size := os.fstat(self._file).st_size) != self._read[0]:
            os.lseek(self._file, 0, os.SEEK_SET)
            data = os.read(self._file, size)
            self._read = len(data), list(map(json.loads, data.split(b"\n")[:-1]))
        return [entry[1:] for entry in self._read[1] if entry[0] == kind]

    def changed_meanwhile(self, path: str) -> bool:
        """Return whether the file has changed since the check began, or cannot be examined."""
        try:
            return self._started <= os.stat(path).st_ctime_ns <= time.time_ns()
        except OSError:
            return True

    def note_line(self) -> int:
        """Return the line of the note that is running, or 0 if none is."""
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename != self.note_filename:
            frame = frame.f_back
        return frame.f_lineno if frame else 0

    def place(self) -> str:
        """Return the file and line that are running, in the note or in a module of the vault."""
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename not in self.watched_files:
            frame = frame.f_back
        if frame is None:
            return self._note
        name = frame.f_code.co_filename
        name = self._note if name == self.note_filename else os.path.relpath(name, self._root)
        return f"{name}:{frame.f_lineno}"

    def is_importing(self) -> bool:
        """Return whether an installed package's start-up is running, and not the check's work."""
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename not in self.watched_files:
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return True
            frame = frame.f_back
        return False
