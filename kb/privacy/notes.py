"""The notes that are private because of what they, or other notes, say."""

import re
from functools import cached_property

from kb.parse import limits
from kb.parse.publishing_flags import Mark, marks_in
from kb.parse.records import FaultKind, ParsedNote
from kb.privacy.reasons import Reason
from kb.spelling import nearest
from kb.vault import Note, Vault
from kb.vault.notes import SOURCE_FIELD
from kb.vault.schema import PublishMode
from kb.vault.source_files import source_paths

_MARK_REASONS = {
    Mark.PRIVATE: Reason.PRIVATE,
    Mark.DRAFT: Reason.DRAFT,
    Mark.UNPUBLISHED: Reason.UNPUBLISHED,
}
_FLAW_REASONS = {
    FaultKind.UNREADABLE: Reason.NOT_TEXT,
    FaultKind.MISPLACED: Reason.MISPLACED,
    FaultKind.UNCLOSED_COMMENT: Reason.UNCLOSED_COMMENT,
}
_SECTION_PAGE = re.compile(r"(.*/|)_index(?:\.[\w-]+){1,2}")  # Hugo's and Zola's, in any language
_MAY_WITHHOLD = re.compile(r"(?i)(?:draft|private|cascade)\W?\s*[:=\]]")
_SAYS_PUBLISH = re.compile(r"(?i)publish\W{0,4}[:=]\W{0,9}(?:true|yes|on)\b")
_NAMES_A_SOURCE = re.compile(rf"(?im)^\W*{SOURCE_FIELD}\W?\s*[:=][ \t\"'!\[]*([^\r\n\"'|\]]+)")


def marks_of(parsed: ParsedNote) -> set[Mark]:
    """Return the publishing marks, such as draft or private, that a note's fields set."""
    return {mark for name, field in parsed.fields.items() for mark in marks_in(name, field.value)}


def own_reason(parsed: ParsedNote) -> Reason | None:
    """Return why a note's own text makes it private: a parsing fault or a mark. Else None."""
    if parsed.faults and (fault := parsed.fault(*_FLAW_REASONS)):
        return _FLAW_REASONS[fault.kind]
    if parsed.damaged:
        return Reason.UNREADABLE
    return marked_reason(parsed)


def marked_reason(parsed: ParsedNote) -> Reason | None:
    """Return the reason for a private, draft or unpublished mark, in that order, or None."""
    marks = marks_of(parsed)
    return next((reason for mark, reason in _MARK_REASONS.items() if mark in marks), None)


class NotePrivacy:
    """A judge of which notes are private, by their own text and by what other notes say."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def reason(self, note: Note) -> Reason | None:
        """Return why a note is private, or None. Its location is left to `PathPrivacy`."""
        if reason := own_reason(note.parsed):
            return reason
        if note.path in self.source_texts:
            return Reason.SOURCE_TEXT
        if note.path.startswith(self._private_sections):
            return Reason.IN_PRIVATE_SECTION
        if self.mode == "marked" and Mark.CHOSEN not in marks_of(note.parsed):
            return Reason.NOT_CHOSEN
        return None

    @cached_property
    def mode(self) -> PublishMode:
        """Return the mode that kb.toml sets, else "marked" if a note opts in, else "all"."""
        return self._vault.config.site.publish or ("marked" if self.opting_in else "all")

    @cached_property
    def opting_in(self) -> Note | None:
        """Return the first note that says `publish: true`, or that may have been meant to."""
        for note in self._vault.notes:
            if Mark.CHOSEN in marks_of(note.parsed):
                return note
            if "publish" in note.parsed.fields and nearest(note.parsed.text("publish"), ["true"]):
                return note
        for note, text in self._unreadable_texts.items():
            if text is None or _SAYS_PUBLISH.search(text):
                return note
        return None

    @cached_property
    def source_texts(self) -> set[str]:
        """Return the paths of the source texts, even those that unreadable frontmatter names."""
        found, resolver = set(source_paths(self._vault)), self._vault.names
        for note, text in self._unreadable_texts.items():
            for name in _NAMES_A_SOURCE.findall(text or ""):
                match = resolver.wikilink(name.strip(), note.path.rpartition("/")[0])
                if match and not (match.note and match.note.kind):
                    found.add(match.path)
        return found

    @cached_property
    def _private_sections(self) -> tuple[str, ...]:
        """Return the folders whose `_index` page is private, or cascades a private mark."""
        folders = []
        for note in self._vault.notes:
            if "_index" in note.path and (page := _SECTION_PAGE.fullmatch(note.path)):
                tables = [item for item in note.parsed.items("cascade") if isinstance(item, dict)]
                is_handed_down = any(marks_in("params", table) for table in tables)
                is_marked = marks_of(note.parsed) & {Mark.DRAFT, Mark.PRIVATE}
                text = self._unreadable_texts.get(note, "")
                if is_handed_down or is_marked or text is None or _MAY_WITHHOLD.search(text):
                    folders.append(page[1])
        return tuple(folders)

    @cached_property
    def _unreadable_texts(self) -> dict[Note, str | None]:
        """Return the raw start of each note whose frontmatter is damaged or misplaced.

        That is enough to find an ASCII word in. It is None if the file cannot be opened.
        """
        return {
            note: self._raw_text(note)
            for note in self._vault.notes
            if note.parsed.damaged
            or (note.parsed.faults and note.parsed.fault(FaultKind.MISPLACED))
        }

    def _raw_text(self, note: Note) -> str | None:
        """Return a note's unsaved text or the start of its file, or None if it cannot be opened."""
        if note.path in self._vault.files.unsaved:
            return self._vault.files.unsaved[note.path]
        if note.path not in self._vault.files.notes:  # a dead symlink or a pipe has no text
            return ""
        try:
            with (self._vault.root / self._vault.files.moves.origin(note.path)).open("rb") as file:
                data = file.read(limits.FRONTMATTER_BYTES)
        except OSError:
            return None
        return data.replace(b"\0", b"").decode(errors="ignore")  # UTF-16 is ASCII with NULs
