"""Which notes and files may be published. Any doubt keeps them private."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from kb.parse.records import Link, LinkStyle
from kb.privacy.attachments import reason_in_file
from kb.privacy.notes import NotePrivacy
from kb.privacy.places import PathPrivacy
from kb.privacy.reasons import Reason
from kb.site.redaction import redacted_vault
from kb.site.texts import PublicTexts
from kb.vault import Citation, Note, Vault

LinkKey = tuple[LinkStyle, str]  # a link's style and target, which decide where it leads


class Publication:
    """The published part of a vault. `note in publication` says whether a note is published.

    `vault` and its notes are redacted, so that a page cannot show what it should not. Outside this
    class only `kb.site.status` uses `full_vault`, since verdicts and conditions depend on all that
    is written.
    """

    def __init__(self, full_vault: Vault) -> None:
        self.full_vault, self.vault = full_vault, redacted_vault(full_vault)
        self.privacy = NotePrivacy(full_vault)
        self._places = PathPrivacy(full_vault.root, full_vault.config)
        self._source_texts = set(map(self._real_path, self.privacy.source_texts)) - {""}
        self.withheld = dict(self._withheld_notes())
        self.texts = PublicTexts(self.vault, self.withheld)
        self.notes = [note for note in self.vault.notes if note not in self.withheld]

    def __contains__(self, note: Note) -> bool:
        return note not in self.withheld

    def among(self, notes: Iterable[Note]) -> list[Note]:
        """Return those of the notes that are published, each once."""
        return [note for note in dict.fromkeys(notes) if note not in self.withheld]

    def citations(self, note: Note) -> list[Citation]:
        """Return a published note's citations of published notes."""
        return self._citations[note]

    def cited_by(self, note: Note) -> list[Citation]:
        """Return the citations of a note by published notes, or none if it is withheld."""
        return [edge for edge in self.vault.edges_to(note) if edge.source in self and note in self]

    def premises(self, note: Note) -> list[Citation]:
        """Return the citations of a note's published premises."""
        return [citation for citation in self.vault.premises(note) if citation.target in self]

    def targets(self, note: Note) -> dict[LinkKey, Note | str]:
        """Return the published note or file that each of a note's links leads to."""
        found: dict[LinkKey, Note | str] = {
            (link.style, link.target): citation.target
            for citation in self.vault.links(note).citations
            if isinstance(link := citation.span, Link) and citation.target in self
        }
        return found | self.attachments(note)

    def attachments(self, note: Note) -> dict[LinkKey, str]:
        """Return the published files that a note links to."""
        linked = self._linked_files[note].items()
        return {key: path for key, path in linked if path not in self.withheld_files}

    @cached_property
    def withheld_files(self) -> dict[str, Reason]:
        """Return the withheld attachments that published notes link to, with the reasons."""
        paths = sorted({path for found in self._linked_files.values() for path in found.values()})
        listed = set(self.vault.files.others)
        by_place = self._reasons_by_place([path for path in paths if path in listed])
        found = {}
        for path in paths:
            if path not in listed:
                found[path] = Reason.KEPT_OUT
            elif reason := self._file_reason(path, by_place.get(path), listed):
                found[path] = reason
        return found

    @cached_property
    def _linked_files(self) -> dict[Note, dict[LinkKey, str]]:
        """Return the files that each published note links to, outside comments and mappings."""
        return {
            note: {
                (link.style, link.target): path
                for link, path in self.vault.links(note).files
                if not (self.texts.is_comment(note, link) or _is_nested(link, note))
            }
            for note in self.notes
        }

    @cached_property
    def _citations(self) -> dict[Note, list[Citation]]:
        withheld = self.withheld
        return {
            note: [
                citation
                for citation in self.vault.edges_from(note)
                if citation.target not in withheld
            ]
            for note in self.notes
        }

    def _withheld_notes(self) -> Iterator[tuple[Note, Reason]]:
        """Yield the redacted copy of each withheld note, with the reason."""
        by_place = self._reasons_by_place([note.path for note in self.full_vault.notes])
        for note in self.full_vault.notes:
            path = note.path
            if reason := self._note_reason(note, by_place.get(path)):
                yield self.vault.at(path), reason

    def _note_reason(self, note: Note, by_place: Reason | None) -> Reason | None:
        """Return why a note, or the note that it is a symlink to, is withheld. Else None."""
        real = self._real_path(note.path)
        if real in self._source_texts:
            return Reason.SOURCE_TEXT
        if real not in self.full_vault:
            return Reason.OUTSIDE
        if reason := self.privacy.reason(note):
            return reason
        if real != note.path and (reason := self.privacy.reason(self.full_vault.at(real))):
            return reason
        if by_place is Reason.NOT_INCLUDED and self.privacy.mode == "marked":
            return None  # the note has opted in by itself
        return by_place

    def _file_reason(self, path: str, by_place: Reason | None, listed: set[str]) -> Reason | None:
        """Return why an attachment is withheld, or None."""
        real = self._real_path(path)
        if real not in listed or not (self.vault.root / real).is_file():
            return Reason.OUTSIDE
        if real in self._source_texts:
            return Reason.SOURCE_TEXT
        if by_place and by_place is not Reason.NOT_INCLUDED:  # Obsidian also publishes these
            return by_place
        return reason_in_file(path, self.vault.root / real)

    def _reasons_by_place(self, paths: list[str]) -> dict[str, Reason]:
        """Return the paths that their location makes private, each with its strongest reason.

        A symlink is private if the file that it leads to is.
        """
        real = {path: self._real_path(path) or path for path in paths}
        found = self._places.private({*real, *real.values()})
        reasons = {
            path: sorted(
                {found[place] for place in (path, real[path]) if place in found},
                key=lambda why: why is Reason.NOT_INCLUDED,
            )
            for path in paths
            if path in found or real[path] in found
        }
        return {path: strongest for path, (strongest, *_) in reasons.items()}

    def _real_path(self, path: str) -> str:
        """Return a path from the root with symlinks followed, or "" if it leaves the vault."""
        if not self.vault.files.symlinks:
            return path
        real, root = Path(os.path.realpath(self.vault.root / path)), self.vault.root
        return real.relative_to(root).as_posix() if real.is_relative_to(root) else ""


def _is_nested(link: Link, note: Note) -> bool:
    """Return whether a link is within a mapping in the frontmatter.

    A page does not show such values, so they must not cause an attachment to be published.
    """
    items = note.parsed.items(link.field) if link.field else None
    return items is not None and not any(isinstance(i, str) and link.target in i for i in items)
