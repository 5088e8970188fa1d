"""What a command means to write, before any of it is written."""

import difflib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct

from kb.edit.fields import FieldError
from kb.edit.references import Reference
from kb.errors import KbError
from kb.parse.note import parse_bytes
from kb.parse.records import FaultKind, ParsedNote
from kb.vault import Note, Vault
from kb.vault.files import file_stat, files_below, would_list
from kb.vault.moves import Moves
from kb.vault.vault import with_changes

_LINES = re.compile(r"[^\n]*\n|[^\n]+")

Position = tuple[int, int]  # a line and a column


class Rewrite(NamedTuple):
    """A file's bytes before and after a plan."""

    before: bytes | None  # None for a new file
    after: bytes


class Notice(Struct, frozen=True):
    """Something for the user to read, whether or not the plan is applied."""

    text: str
    lines: Sequence[str] = ()


@dataclass
class Intent:
    """What a command was asked to change in a note. `safety.invariant` protects the rest."""

    fields: set[str] = field(default_factory=set)  # with `status`, a status line too
    lines: set[int] = field(default_factory=set)
    acknowledgements: bool = False  # some are added or deleted
    fixed_links: set[Position] = field(default_factory=set)  # dead links that get a target
    # The note that each citation of a shared id means.
    intended_targets: dict[Reference, Note] = field(default_factory=dict)


class Plan:
    """The rewrites and moves that a command means to make.

    Rewrites happen first, under the old paths, and then the moves.

    A plan over a vault with unsaved texts is for the editor that holds them to carry out.
    """

    def __init__(self, vault: Vault) -> None:
        self.vault, self.root = vault, vault.root
        self.moves = Moves()
        self.intents: dict[str, Intent] = defaultdict(Intent)  # by path
        self.created_for_dead_links: set[str] = set()  # the paths of new notes
        self.notices: list[Notice] = []
        self._files: dict[str, Rewrite] = {}
        self._parsed: dict[bytes, ParsedNote] = {}
        self._outcome: tuple[object, Vault] | None = None

    @property
    def rewrites(self) -> dict[str, Rewrite]:
        """Return the files whose bytes change, by their old paths."""
        return {path: file for path, file in self._files.items() if file.before != file.after}

    def read(self, path: str) -> str:
        """Return a file's text as the plan has it so far."""
        try:
            if path not in self._files:
                text = self.vault.files.unsaved.get(path)
                if text is None:
                    data = (self.root / path).read_bytes()
                else:
                    data = text.encode(errors="replace")
                self._files[path] = Rewrite(data, data)
            return self._files[path].after.decode()
        except (OSError, UnicodeDecodeError) as error:
            raise KbError(
                f"cannot read {path}: {getattr(error, 'strerror', 'it is not UTF-8')}"
            ) from None

    def read_note(self, note: Note) -> str:
        """Return a note's text as `read` does. Raise KbError if it changed since it was parsed."""
        if fault := note.parsed.fault(FaultKind.UNREADABLE):
            raise KbError(f"{note.path}: {fault.message}", fault.help)
        text = self.read(note.path)
        if (
            note.path not in self.vault.files.unsaved
            and file_stat(os.stat(self.root / note.path)) != self.vault.files.notes[note.path]
        ):
            raise changed_meanwhile(note.path)
        return text

    def write(self, path: str, text: str) -> None:
        """Plan a new text for a file that exists, or that the plan has created."""
        self.read(path)
        self._files[path] = self._files[path]._replace(after=text.encode(errors="replace"))

    def change_fields(self, note: Note, fields: list[str], change: Callable[[str], str]) -> None:
        """Plan to pass a note's text through `change`, which may alter only `fields`."""
        try:
            self.write(note.path, change(self.read_note(note)))
        except FieldError as error:
            raise KbError(f"{note.path}: {error}", error.help) from None
        self.intents[note.path].fields.update(fields)

    def create(self, path: str, content: str | bytes) -> None:
        """Plan a new file. Raise KbError if the path is taken."""
        if path in self._files or os.path.lexists(self.root / path):
            raise KbError(f"{path} exists already, and kb overwrites nothing")
        self._files[path] = Rewrite(
            None, content.encode(errors="replace") if isinstance(content, str) else content
        )

    def destination(self, path: str) -> str:
        """Return the path that a file will have after the moves."""
        return self.moves.destination(path)

    def moved_files(self) -> Iterator[str]:
        """Yield the old path of each file that moves, including those that the vault skips."""
        for old in self.moves:
            if (self.root / old).is_dir() and not (self.root / old).is_symlink():
                yield from files_below(self.root, [old])
            else:
                yield old

    def parse(self, data: bytes) -> ParsedNote:
        """Parse a note's bytes, once only, however many steps read them back."""
        if data not in self._parsed:
            self._parsed[data] = parse_bytes(data)
        return self._parsed[data]

    def outcome(self) -> Vault:
        """Return the vault as it will be once the plan, as it stands, is carried out."""
        vault = self.vault
        texts = {
            path: file.after
            for path, file in self.rewrites.items()
            if path in vault or (file.before is None and self._is_note(path))
        }
        state = texts, dict(self.moves)
        if self._outcome is None or self._outcome[0] != state:
            parsed = {path: self.parse(data) for path, data in texts.items()}
            self._outcome = state, with_changes(vault, parsed, Moves(self.moves))
        return self._outcome[1]

    def counterparts(self) -> dict[Note, Note]:
        """Map each note of the vault to what it will be in the outcome."""
        after = self.outcome()
        return {note: after.at(self.destination(note.path)) for note in self.vault.notes}

    def _is_note(self, path: str) -> bool:
        return would_list(self.root, self.vault.config, path)

    def diff(self) -> Iterator[str]:
        """Yield the lines of the plan as a diff in git's format."""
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
    """Return the error for a file that someone else changed after kb had read it."""
    return KbError(
        f"{path} changed while kb was working, so nothing was written", "run the command again"
    )
