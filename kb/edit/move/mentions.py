"""The lines that still mention an old name after a move, which kb lists and does not rewrite."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import quote, unquote

from msgspec import Struct

from kb.edit.plan import Plan
from kb.edit.references import follow, references_in
from kb.edit.text_files import text_before, text_files
from kb.parse.codes import as_code
from kb.spelling import fold
from kb.vault import Note, Vault
from kb.vault.keys import name_key
from kb.wording import shorten

_OWN_NAMES = ("title", "aliases", "formerly", "history")
_SHORT_WORD = 3  # a name this short counts only in quotes or brackets
# In a note: a wikilink, a link in a base, a path, or a site generator's tag.
_BEFORE_A_STEM = rb"(?:\[\[|link\([\"']|/|\]\(|\{[{%][^}\n]{0,40}?[ \"'])"


class Mention(Struct, frozen=True, order=True):
    """A line that mentions an old name, with an excerpt of it."""

    path: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.text}"


class NameType(Enum):
    """What an old name was the name of."""

    FILE = auto()
    FOLDER = auto()
    ID = auto()
    STEM = auto()  # as `bread` is of bread.md: a note's prose may use it and mean no file


class OldName(NamedTuple):
    """A name that a move makes wrong."""

    type: NameType
    text: str
    new: str  # a mention that is part of this is right already
    folder: str = ""  # of a file: where it was
    is_common: bool = False  # of a file: others have its name, as with index.md


def _old_names(plan: Plan) -> Iterator[OldName]:
    """Yield each file name, folder, id and stem that the plan's moves make wrong."""
    vault, after = plan.vault, plan.outcome()
    uses = Counter(
        map(posixpath.basename, (*(note.path for note in vault.notes), *vault.files.others))
    )
    for old, new in plan.moves.items():
        (folder, name), note = posixpath.split(old), vault.get(old)
        if os.path.isdir(vault.root / old):
            yield from (OldName(NameType.FOLDER, text, new) for text in (old, quote(old)))
            continue
        for text in name, quote(name):
            yield OldName(NameType.FILE, text, new, folder, is_common=uses[name] > 1)
        if note and note.kind and (new_id := after.at(new).id) != note.id:
            yield OldName(NameType.ID, note.id, new_id)
        is_own_id = note and note.kind and note.stem == note.id
        if note and not is_own_id and uses[name] == 1 and name != posixpath.basename(new):
            yield OldName(NameType.STEM, note.stem, after.at(new).stem, folder)


def remaining_mentions(plan: Plan) -> Iterator[Mention]:
    """Yield the lines that will still hold an old name once the plan is carried out."""
    searches = [_Search(name) for name in dict.fromkeys(_old_names(plan))]
    if not searches:
        return
    rewrites, after = plan.rewrites, plan.outcome()
    for old_path, data in text_files(plan.vault):
        if old_path in rewrites:
            data = rewrites[old_path].after
        path, lowered = plan.destination(old_path), data.lower()
        note, lines = after.get(path), dict[int, str]()
        for search in searches:
            if search.needle not in lowered:
                continue
            offsets = list(search.offsets(old_path, data, lowered, in_a_note=note is not None))
            if not offsets:
                continue
            skipped = _lines_to_skip(note, after, search.name) if note else set()
            line, position = 1, 0
            for offset in offsets:
                line, position = line + data.count(b"\n", position, offset), offset
                if line not in skipped:
                    lines.setdefault(line, _words_around(data, offset))
        yield from (Mention(path, line, text) for line, text in sorted(lines.items()))


class _Search:
    """The search for one old name, with a pattern for notes and one for other files."""

    def __init__(self, name: OldName) -> None:
        self.name, self.needle = name, name.text.encode().lower()  # every match holds the needle
        text = rb"(?P<name>" + re.escape(self.needle) + rb")"
        self._in_notes = self._elsewhere = re.compile(text + rb"(?![a-z0-9])")
        if name.type is NameType.ID and (code := as_code(name.text)):
            prefix, _, number = code.lower().encode().partition(b"-")
            self.needle = number.lstrip(b"0")
            spellings = rb"(?P<name>%b-0*%b)(?![a-z0-9])" % (prefix, self.needle)
            self._in_notes = self._elsewhere = re.compile(spellings)
        if name.type is NameType.FOLDER:
            self._in_notes = re.compile(text + rb"[/\\]")
            self._elsewhere = re.compile(text + rb"[/\\\"']")
        if name.type is NameType.STEM:
            self._in_notes = re.compile(_BEFORE_A_STEM + text + rb"(?![\w-])")
        if name.type is NameType.STEM and len(name.text) <= _SHORT_WORD:
            self._elsewhere = re.compile(rb"[\"'\[{(/]" + text + rb"(?=[\"'\]})/#|.])")

    def offsets(self, path: str, data: bytes, lowered: bytes, *, in_a_note: bool) -> Iterator[int]:
        """Yield the offset of each mention in a file. `lowered` is `data` in lower case."""
        new = self.name.new.encode().lower()
        for match in (self._in_notes if in_a_note else self._elsewhere).finditer(lowered):
            start, end = match.span("name")
            if len(new) > end - start and new in lowered[max(0, end - len(new)) : start + len(new)]:
                continue
            before = text_before(lowered, start)
            if self._may_be_meant(before, data[start:end].decode(errors="ignore"), path):
                yield start

    def _may_be_meant(self, before: str, written: str, path: str) -> bool:
        """Return whether a match may mean the old name, given the text `before` it.

        It does not if it is the end of a longer word, or the path in front of it leads elsewhere.
        """
        name = self.name
        if name.type is NameType.ID:
            return not before[-1:].isascii() or not before[-1:].isalnum()
        if re.search(r"(?a)\w[.-]?\Z", before):
            return False
        is_in_url = bool(re.search(r"://\S*\Z", before))
        if name.type is NameType.FOLDER:
            return written == name.text and not is_in_url
        if name.type is NameType.STEM and not re.search(r"\w/\Z", before):
            return True
        if name.folder and re.search(r"\w[/\\]\Z", before):
            return fold(unquote(before[:-1])).endswith(fold(posixpath.basename(name.folder)))
        return not is_in_url and (not name.is_common or posixpath.dirname(path) == name.folder)


def _lines_to_skip(note: Note, vault: Vault, name: OldName) -> set[int]:
    """Return the lines where the name is a working reference, or records the note's own past."""
    text = fold(unquote(name.text))

    def wanted(written: str) -> bool:
        return text in fold(written) or name_key(written) == name.text

    lines = {
        line
        for reference in references_in(note, vault, wanted)
        if not reference.is_fixed and follow(reference.form, reference.written, note, vault)
        for line in range(reference.span.line, reference.span.end_line + 1)
    }
    for field in filter(None, map(note.parsed.fields.get, _OWN_NAMES)):
        lines.update(range(field.line, max(s.end_line for s in (field, *field.spans)) + 1))
    return lines


def _words_around(data: bytes, offset: int) -> str:
    """Return a short excerpt of the line around `offset`."""
    before = data[max(0, offset - 40) : offset].rpartition(b"\n")[2]
    after = data[offset : offset + 200].partition(b"\n")[0]
    if len(before) == 40:
        before = "…".encode() + before
    return shorten((before + after).decode(errors="ignore"), 100)
