"""Which notes and files may go out. Any doubt keeps them in."""

import os
import re
from collections.abc import Iterable
from enum import StrEnum
from functools import cache, cached_property
from pathlib import Path

from kb.graph.edges import by_target
from kb.parse.destinations import split_destination
from kb.parse.records import Link, LinkStyle
from kb.site.texts import PublicTexts
from kb.vault import Citation, Note, Vault
from kb.vault.files import is_note_name, kept_out
from kb.vault.sources import Sources

_TRUE, _FALSE = ("true", "yes", "on"), ("false", "no", "off", "0")
_SAYS_PUBLISH = re.compile(r"""(?im)^\W*publish\W*[:=]\s*["']?(?:true|yes|on)\b""")
# Below a blank line, or in TOML, it is no frontmatter to kb, but its author meant it to count.
_MISPLACED = re.compile(
    r"(?i)\s*(?:---|\+\+\+)[ \t]*\n(?:(?!---|\+\+\+).*\n)*?(?:draft|private|publish) *[:=]"
)

Written = tuple[LinkStyle, str]  # a link, as far as that decides where it leads


class Reason(StrEnum):
    UNREADABLE = "its frontmatter cannot be read"
    DRAFT = "it is a draft"
    PRIVATE = "it is marked private"
    UNPUBLISHED = "it has a `publish` other than true"
    NOT_CHOSEN = "other notes say `publish: true`, and it does not"
    SOURCE_TEXT = "it is a source text"
    OUTSIDE = "it is a symlink to a file that is outside the vault, or kept out of it"


class Publication:
    def __init__(self, vault: Vault) -> None:
        self.vault, self.texts = vault, PublicTexts(vault)
        self._is_kept_out = kept_out(vault.root, vault.config)
        self._sources = Sources(vault.root)
        self._is_opt_in = any(map(self._says_publish, vault.notes))
        self.withheld = {note: reason for note in vault.notes if (reason := self._reason(note))}
        self.notes = [note for note in vault.notes if note not in self.withheld]
        self.may_attach = cache(self._may_attach)

    def __contains__(self, note: Note) -> bool:
        return note not in self.withheld

    def among(self, notes: Iterable[Note]) -> list[Note]:
        """Those that go out, each once."""
        return [note for note in dict.fromkeys(notes) if note not in self.withheld]

    def citations(self, note: Note) -> list[Citation]:
        return self._citations[note]

    def cited_by(self, note: Note) -> list[Citation]:
        return self._cited_by.get(note, [])

    def premises(self, note: Note) -> list[Citation]:
        return [citation for citation in self.vault.premises(note) if citation.target in self]

    def targets(self, note: Note) -> dict[Written, Note | str]:
        """The published note or file that each of a note's links leads to."""
        found: dict[Written, Note | str] = {
            (link.style, link.target): citation.target
            for citation in self.vault.links(note).citations
            if isinstance(link := citation.span, Link) and citation.target in self
        }
        return found | self.beyond_citations(note)

    def beyond_citations(self, note: Note) -> dict[Written, Note | str]:
        """The targets that are attachments, or that are named in HTML."""
        vault, found = self.vault, dict[Written, Note | str]()
        for link, path in vault.links(note).files:
            if self.may_attach(path) and not self.texts.is_comment(note, link):
                found[link.style, link.target] = path
        for address in note.parsed.addresses:
            parts = split_destination(address.text)
            match = vault.resolver.markdown(parts[0], vault.link_folder(note)) if parts else None
            if (
                parts
                and match
                and (match.note in self if match.note else self.may_attach(match.path))
                and not self.texts.is_comment(note, address)
            ):
                found[LinkStyle.MARKDOWN, parts[0]] = match.note or match.path
        return found

    @cached_property
    def _citations(self) -> dict[Note, list[Citation]]:
        withheld = self.withheld
        return {
            note: [c for c in self.vault.citations(note) if c.target not in withheld]
            for note in self.notes
        }

    @cached_property
    def _cited_by(self) -> dict[Note, list[Citation]]:
        return by_target(citation for edges in self._citations.values() for citation in edges)

    def _says_publish(self, note: Note) -> bool:
        if note.parsed.damaged:  # one slip in the only such note must not publish all the others
            return bool(_SAYS_PUBLISH.search(self._opening(note)))
        return "publish" in note.parsed.fields and note.parsed.text("publish").lower() in _TRUE

    def _opening(self, note: Note) -> str:
        return "\n".join(self._sources.line(note.path, number) for number in range(1, 200))

    def _reason(self, note: Note) -> Reason | None:
        parsed = note.parsed
        if parsed.damaged or (not parsed.fields and _MISPLACED.match(self._opening(note))):
            return Reason.UNREADABLE
        for field, reason in ("draft", Reason.DRAFT), ("private", Reason.PRIVATE):
            if parsed.items(field) and parsed.text(field).lower() not in _FALSE:
                return reason
        if parsed.text("visibility").lower() == "private":
            return Reason.PRIVATE
        if (self._is_opt_in or "publish" in parsed.fields) and not self._says_publish(note):
            return Reason.UNPUBLISHED if "publish" in parsed.fields else Reason.NOT_CHOSEN
        if (real := self._real_path(note.path)) in self._source_texts:
            return Reason.SOURCE_TEXT
        return None if real in self.vault.by_path else Reason.OUTSIDE

    def _may_attach(self, path: str) -> bool:
        real = self._real_path(path)
        return (
            {path, real} <= self._others
            and real not in self._source_texts
            and not any(is_note_name(p) or self._is_kept_out(p) for p in (path, real))
            and (self.vault.root / real).is_file()
        )

    def _real_path(self, path: str) -> str:
        """From the root, with symlinks followed; empty if that leads out of the vault."""
        if not self.vault.listing.symlinks:
            return path
        real, root = Path(os.path.realpath(self.vault.root / path)), self.vault.root
        return real.relative_to(root).as_posix() if real.is_relative_to(root) else ""

    @cached_property
    def _others(self) -> set[str]:
        return set(self.vault.listing.others)

    @cached_property
    def _source_texts(self) -> set[str]:
        return set(map(self._real_path, self.vault.source_texts)) - {""}
