"""Making a `Note` of a parsed file: what the configuration says that it is, and its names."""

import hashlib
import posixpath
import re
from collections.abc import Container, Iterator, Mapping
from typing import Any

from msgspec import msgpack
from msgspec.structs import replace

from kb.parse.codes import as_code, make_code
from kb.parse.records import FaultKind, ParsedNote
from kb.spelling import fold
from kb.vault.index.facts import DIGEST_BYTES, content_fact, name_facts, names_in
from kb.vault.keys import name_number, number_of, value_number
from kb.vault.notes import CODE_NAME, Note, Traits, title_of, written_status
from kb.vault.schema import Config, Kind, Standing
from kb.vault.templates import fill

# The moment at which a Zettelkasten note was made: 202401021530, or 20240102T153000.
TIMESTAMP = re.compile(r"(?:[0-9]{12,17}|[0-9]{8}[T-][0-9]{4,6})[a-z]?(?![^\W_])")


class Classifier:
    """The maker of notes, which tells a file's kind, and so its id, status and standing."""

    def __init__(self, config: Config, paths: Container[str] = ()) -> None:
        """Prepare to classify files. `paths` are those of the vault's notes."""
        self._paths, self._extensions = paths, config.note_extensions
        kinds = config.kinds.values()
        self._by_prefix = {kind.name: kind for kind in kinds if kind.numbered}
        self._by_pattern = [
            (re.compile(k.file_name, re.IGNORECASE), k) for k in kinds if k.file_name
        ]

    def note(self, path: str, parsed: ParsedNote, digest: bytes = b"") -> Note:
        """Return the note for a file. `digest` is that of its bytes, if they are on disk."""
        folder, _, name = path.rpartition("/")
        if typed := self._identify(folder, name.rpartition(".")[0], parsed):
            return _note(path, typed[1], typed[0], *_status(parsed, typed[0]), parsed, digest)
        status = parsed.text("status") or None
        return _note(path, self.plain_id(path), None, status, None, parsed, digest)

    def plain_id(self, path: str) -> str:
        """Return a plain note's id: its path without the extension.

        The extension stays if that would be the id of a twin, such as README.md beside README.qmd.
        """
        id, dot, own = path.rpartition(".")
        for extension in self._extensions:
            if extension == dot + own.lower():
                break
            if id + extension in self._paths:
                return path
        return id

    def _identify(self, folder: str, stem: str, parsed: ParsedNote) -> tuple[Kind, str] | None:
        """Return the kind and the id of a typed note, or None for a plain one."""
        code = CODE_NAME.fullmatch(stem)
        if code and (kind := self._by_prefix.get(code[1].upper())):
            # `question-1.md` in a diary is a plain note; with a status, it is meant as typed.
            has_status = "status" in parsed.fields or parsed.status_line
            is_meant_as_typed = code[1] == kind.name or kind.folder or has_status
            if is_meant_as_typed and _admits(kind, folder, parsed):
                return kind, make_code(kind.name, code[2])
        for pattern, kind in self._by_pattern:
            if _admits(kind, folder, parsed) and (match := pattern.fullmatch(stem)):
                id = make_code(kind.name, match["number"] or "0") if kind.numbered else stem
                return kind, id
        return None


def reclassified(notes: Mapping[str, Note], config: Config) -> dict[str, Note]:
    """Return the notes in order of path, made anew where they have moved or a twin came or went."""
    classifier, found = Classifier(config, notes), {}
    for path in sorted(notes):
        note = notes[path]
        may_have_twin = note.kind is None and not path.endswith(".md")
        if note.path != path or (may_have_twin and note.id != classifier.plain_id(path)):
            note = classifier.note(path, note.parsed, note.digest)
        found[path] = note
    return found


def plain_note(path: str, parsed: ParsedNote) -> Note:
    """Return a note of no kind, for Markdown that lies within another sort of file."""
    return _note(path, path, None, None, None, parsed, b"")


def with_content(note: Note, parsed: ParsedNote, status: str | None) -> Note:
    """Return a copy of a note that says something else, and has the same id, kind and standing."""
    return _note(note.path, note.id, note.kind, status, note.standing, parsed, b"")


def under_old_names(note: Note, old: Note) -> Note:
    """Return a copy of a note that the index takes to have the names of an older version."""
    return replace(note, facts=content_fact(note.number, note.digest) + names_in(old.facts))


def unique_number(kind: Kind, field: str, value: Any) -> int:
    """Return the number that all spellings of one value of a `unique` field have."""
    return value_number(f"{kind.name}\0{field}\0{fold(str(value).strip())}")


def _note(
    path: str,
    id: str,
    kind: Kind | None,
    status: str | None,
    standing: Standing | None,
    parsed: ParsedNote,
    digest: bytes,
) -> Note:
    digest = digest or hashlib.sha256(msgpack.encode(parsed)).digest()[:DIGEST_BYTES]
    traits = _traits(kind, status, standing, parsed)
    citekey = parsed.text("citekey").removeprefix("@") if "citekey" in parsed.fields else ""
    other_names = tuple(_other_names(path, id, kind, parsed))
    unique = (
        [
            unique_number(kind, name, value)
            for name, _ in kind.fields_with("unique")
            for value in parsed.items(name)
        ]
        if kind
        else []
    )
    stem = path.rpartition("/")[2].rpartition(".")[0]
    names = [name_number(name) for name in dict.fromkeys((stem, id, citekey, *other_names)) if name]
    number, identity = (
        number_of(path),
        number_of("\0".join((id, traits.kind, citekey, *other_names))),
    )
    return Note(
        path,
        id,
        title_of(parsed, kind, id) or stem,
        citekey,
        other_names,
        tuple(unique),
        number,
        content_fact(number, digest) + name_facts(number, names + unique, identity),
        kind,
        status,
        standing,
        traits,
        parsed,
    )


def _traits(
    kind: Kind | None, status: str | None, standing: Standing | None, parsed: ParsedNote
) -> Traits:
    list_fields = [
        name
        for name, field in parsed.fields.items()
        if type(field.value) is list and field.value and not _has_wikilink(field.value)
    ]
    return Traits(
        kind.name if kind else "",
        (parsed.text(kind.shown_as) or kind.name) if kind else None,
        status,
        standing,
        frozenset(parsed.fields),
        frozenset(list_fields),
        bool(parsed.blocks),
        bool(parsed.directives),
        bool(parsed.quotations),
        parsed.damaged and parsed.fault(FaultKind.UNREADABLE) is not None,
    )


def _has_wikilink(items: list[Any]) -> bool:
    return "[[" in " ".join(map(str, items))


def _admits(kind: Kind, folder: str, parsed: ParsedNote) -> bool:
    """Return whether a file is in the kind's folder, and has the fields that mark the kind."""
    if kind.folder is not None and posixpath.normpath(kind.folder.strip("/")) != (folder or "."):
        return False
    return not kind.has_fields or all(name.lower() in parsed.fields for name in kind.has_fields)


def _status(parsed: ParsedNote, kind: Kind) -> tuple[str | None, Standing | None]:
    """Return a note's status as its kind spells it, and its standing."""
    written = written_status(parsed, kind)
    if known := kind.statuses.get(written.casefold()):
        return known
    if kind.status_line:  # a decision log goes on: "Superseded by ...", "Accepted (2020-01-07)"
        goes_on = r"\b" if parsed.status_line else r" by\b"
        for status in sorted(kind.statuses, key=len, reverse=True):
            if re.match(rf"\W*{re.escape(status)}{goes_on}", written.casefold()):
                return kind.statuses[status]
    default = kind.fields["status"].default if "status" in kind.fields else None
    if not written and isinstance(default, str):
        return kind.statuses.get(default.casefold(), (default, None))
    return written or None, None


def _other_names(path: str, id: str, kind: Kind | None, parsed: ParsedNote) -> Iterator[str]:
    """Yield a note's names besides its id: earlier codes, aliases and Zettelkasten ids."""
    fields = parsed.fields
    for field in "formerly", "aliases", "alias":
        if field in fields:
            yield from (name.strip() for name in fields[field].items if isinstance(name, str))
    if kind and kind.alias:
        prefix, _, number = id.partition("-")
        known: dict[str, Any] = {name: field.value for name, field in fields.items()}
        known |= {"prefix": prefix, "code": id, "number": number.lstrip("0")}
        if isinstance(alias := fill(kind.alias, known.get), str):
            yield alias
    if "id" in fields and _is_zettel_id(stated := parsed.text("id")) and stated != id:
        yield stated
    if timestamp := TIMESTAMP.match(path, path.rfind("/") + 1):
        yield timestamp[0]


def _is_zettel_id(text: str) -> bool:
    """Return whether an `id` is neither a code nor a mere word, such as a site's `id: intro`."""
    return any(map(str.isdigit, text)) and not as_code(text)
