"""Digests of all that each file of the site shows, so that a rebuild can skip unchanged files."""

import hashlib
from collections.abc import Iterable
from functools import cache

import msgspec

from kb.parse.records import Link, Span
from kb.site import library
from kb.site.body import DEEPEST_EMBED
from kb.site.note_page import BACKLINKS_QUOTED, history
from kb.site.publication import Publication
from kb.site.references import References
from kb.vault import MENTIONS, Note

_ENCODER = msgspec.msgpack.Encoder(enc_hook=str)


def digest(*values: object) -> bytes:
    return hashlib.sha256(_ENCODER.encode(values)).digest()[:12]


class Fingerprints:
    """The digests of notes and their pages. `words` and `appearance` are cached."""

    def __init__(self, publication: Publication, references: References) -> None:
        self._publication, self._references = publication, references
        self._vault = publication.vault
        self.words = cache(self._words)
        self.appearance = cache(self._appearance)
        self._text = cache(self._shown_text)

    def appearances(self, notes: Iterable[Note]) -> bytes:
        """Return the notes' `appearance` digests, joined."""
        return b"".join(map(self.appearance, notes))

    def _words(self, note: Note) -> tuple[bytes, list[Span]]:
        """Return what decides a note's public text: its digest and its links to withheld notes.

        Those links matter because their names are shortened.
        """
        links = self._vault.links(note).citations if self._publication.withheld else ()
        shortened = [c.span for c in links if c.target not in self._publication]
        return note.parsed.digest, shortened

    def _appearance(self, note: Note) -> bytes:
        """Return a digest of what other pages show of a note, in a link, a row or a picture."""
        if note not in self._publication:
            return b"withheld"
        parsed, premises = note.parsed, [c.target.path for c in self._publication.premises(note)]
        headings = [(heading.level, heading.text or heading.line) for heading in parsed.headings]
        ids = [anchor.text for anchor in parsed.anchors]
        badges = self._references.badges(note)
        weaknesses = []
        if library.is_result(note):
            weaknesses = [
                why for _, why in self._references.status_reader.status_of(note).weaknesses
            ]
        return digest(
            note.path, note.title, parsed.head_digest, headings, ids, badges, premises, weaknesses
        )

    def _shown_text(self, note: Note, depth: int) -> bytes:
        """Return a digest of a note's text, with where its links lead and what it embeds."""
        resolved = self._vault.links(note)
        cited = resolved.citations
        files = list(self._publication.attachments(note).items()) if resolved.files else []
        embedded = [
            self._text(c.target, depth + 1)
            for c in cited
            if type(link := c.span) is Link
            and link.embed
            and depth < DEEPEST_EMBED
            and c.target in self._publication
        ]
        return digest(
            note.parsed.digest,
            self.appearances([citation.target for citation in cited]),
            files,
            [miss.span.line for miss in resolved.misses],
            embedded,
        )

    def page(self, note: Note) -> bytes:
        """Return a digest of everything that a note's page shows."""
        publication = self._publication
        incoming, note_status = (
            publication.cited_by(note),
            self._references.status_reader.status_of(note),
        )
        quoted = [
            (self.words(c.source), c.span.line, c.span.column)
            for c in incoming
            if c.relation == MENTIONS
        ]
        parts: list[object] = [
            self.appearance(note),
            self._text(note, 0),
            self.appearances([c.target for c in self._vault.field_edges(note)]),
            self.appearances([c.source for c in incoming]),
            [c.relation for c in (*self._vault.field_edges(note), *incoming)],
            quoted if library.is_result(note) else quoted[:BACKLINKS_QUOTED],
            list(history(note, publication)),
            note_status._replace(weaknesses=[]),
            [(origin and self.appearance(origin), why) for origin, why in note_status.weaknesses],
        ]
        if library.is_result(note):
            parts.append(self.appearances(library.within_two_steps(note, publication)))
        if listed := library.listed(note, publication):
            edges = library.landmark_edges(note, publication)[1]
            parts += [
                [self._text(item, 1) for items in listed.values() for item in items],
                self.appearances(library.presupposed(note, publication)),
                [(edge.source.path, edge.target.path) for edge in edges],
            ]
        return digest(parts)
