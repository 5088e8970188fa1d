"""The lines of a vault's files, to show beside a finding."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from kb.parse import limits
from kb.vault.notes import Note


class FileLines:
    """A reader of files by line, which keeps the last few in memory and prefers unsaved text."""

    FILES_KEPT: int | None = 4

    def __init__(self, root: Path, unsaved: Mapping[str, str] | None = None) -> None:
        self._root, self._unsaved = root, unsaved or {}
        self._lines = lru_cache(maxsize=self.FILES_KEPT)(self._read)

    def line(self, path: str, number: int) -> str:
        """Return a line, or an empty text if there is none or kb does not read the file."""
        lines = self._lines(path)
        return lines[number - 1] if 0 < number <= len(lines) else ""

    def length(self, path: str) -> int:
        """Return the number of lines in a file, which is at least 1."""
        return max(len(self._lines(path)), 1)

    def body(self, note: Note) -> str:
        """Return a note's text after its frontmatter."""
        return "\n".join(self._lines(note.path)[note.parsed.body_line - 1 :])

    def _read(self, path: str) -> list[str]:
        if path in self._unsaved:
            return re.split(r"\r\n?|\n", self._unsaved[path].removeprefix("\ufeff"))
        file = self._root / path
        try:
            if not file.is_file() or file.stat().st_size > limits.NOTE_BYTES:
                return []
            text = file.read_text(encoding="utf-8-sig", errors="replace")
        except OSError:
            return []
        return [] if "\0" in text else text.split("\n")
