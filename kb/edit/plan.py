"""What a command means to write, before any of it is written."""

import difflib
import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from kb.edit.fields import FieldError
from kb.errors import KbError
from kb.parse.records import Flaw
from kb.vault import Note, Vault
from kb.vault.files import stamp_of

_LINES = re.compile(r"[^\n]*\n|[^\n]+")


class Rewrite(NamedTuple):
    before: bytes | None  # None for a new file
    after: bytes


class Plan:
    """Rewrites happen first, under the old paths, and then the moves."""

    def __init__(self, root: Path, unsaved: Mapping[str, str] | None = None) -> None:
        """A plan over `unsaved` texts is for the editor that holds them to carry out."""
        self.root, self._unsaved = root, unsaved or {}
        self.moves: dict[str, str] = {}
        self._files: dict[str, Rewrite] = {}

    @property
    def rewrites(self) -> dict[str, Rewrite]:
        return {path: file for path, file in self._files.items() if file.before != file.after}

    def read(self, path: str) -> str:
        """The file as the plan has it so far."""
        try:
            if path not in self._files:
                text = self._unsaved.get(path)
                data = (
                    (self.root / path).read_bytes()
                    if text is None
                    else text.encode(errors="replace")
                )
                self._files[path] = Rewrite(data, data)
            return self._files[path].after.decode()
        except (OSError, UnicodeDecodeError) as error:
            raise KbError(
                f"cannot read {path}: {getattr(error, 'strerror', 'it is not UTF-8')}"
            ) from None

    def read_note(self, vault: Vault, note: Note) -> str:
        """The same, refusing a file that is no longer the one that `note` was parsed from."""
        for fault in note.parsed.faults:
            if fault.flaw is Flaw.UNREADABLE:
                raise KbError(f"{note.path}: {fault.message}", fault.help)
        text = self.read(note.path)
        if (
            note.path not in self._unsaved
            and stamp_of(os.stat(self.root / note.path)) != vault.listing.notes[note.path]
        ):
            raise changed_meanwhile(note.path)
        return text

    def write(self, path: str, text: str) -> None:
        self.read(path)
        self._files[path] = self._files[path]._replace(after=text.encode(errors="replace"))

    def change(self, vault: Vault, note: Note, change: Callable[[str], str]) -> None:
        try:
            self.write(note.path, change(self.read_note(vault, note)))
        except FieldError as error:
            raise KbError(f"{note.path}: {error}", error.help) from None

    def create(self, path: str, content: str | bytes) -> None:
        if path in self._files or os.path.lexists(self.root / path):
            raise KbError(f"{path} exists already, and kb overwrites nothing")
        self._files[path] = Rewrite(
            None, content.encode(errors="replace") if isinstance(content, str) else content
        )

    def destination(self, path: str) -> str:
        """Where a file ends up, if it or a folder that holds it moves."""
        moved = path
        while moved and moved not in self.moves:
            moved = moved.rpartition("/")[0]
        return self.moves[moved] + path[len(moved) :] if moved else path

    def diff(self) -> Iterator[str]:
        rewrites = self.rewrites
        for old, new in self.moves.items():
            yield from (f"diff --git a/{old} b/{new}", f"rename from {old}", f"rename to {new}")
            if old in rewrites:
                yield from self._hunks(old, rewrites.pop(old))
        for path, rewrite in rewrites.items():
            yield f"diff --git a/{path} b/{self.destination(path)}"
            if rewrite.before is None:
                yield "new file mode 100644"
            yield from self._hunks(path, rewrite)

    def _hunks(self, path: str, rewrite: Rewrite) -> Iterator[str]:
        before, after = (_LINES.findall((data or b"").decode(errors="replace")) for data in rewrite)
        origin = "/dev/null" if rewrite.before is None else f"a/{path}"
        for line in difflib.unified_diff(before, after, origin, f"b/{self.destination(path)}"):
            yield line.rstrip("\r\n")
            if not line.endswith("\n"):
                yield "\\ No newline at end of file"


def changed_meanwhile(path: str) -> KbError:
    return KbError(
        f"{path} changed while kb was working, so nothing was written", "run the command again"
    )
