"""How the site names a note: as a link, and as a row in a list."""

from functools import cache

from markupsafe import Markup, escape

from kb.query.badges import Badge, Tone
from kb.site.addresses import address, page_path, shard_of
from kb.site.formulas import with_math
from kb.site.publication import Publication
from kb.site.status import StatusReader
from kb.vault import Note
from kb.wording import shorten

_NOTES_PER_SHARD = 300


class References:
    """The links and list rows that name notes. Each is cached, since many pages name a note."""

    def __init__(self, publication: Publication) -> None:
        self.status_reader = StatusReader(publication)
        # A power of two, so that it seldom changes as the vault grows.
        self.shards = 1 << (len(publication.notes) // _NOTES_PER_SHARD).bit_length()
        self.address = cache(lambda note: address(page_path(note)))
        self.badges = cache(self.status_reader.badges)
        self.named, self.row = cache(self._named), cache(self._row)

    def opening_tag(self, note: Note, fragment: str = "") -> str:
        """Return the tag that opens a link to a note.

        `data-card` tells the script which shard holds the note's preview.
        """
        href = address(page_path(note), fragment) if fragment else self.address(note)
        retired = ' class="retired"' if note.retired else ""
        return f'<a href="{href}"{retired} data-card="{shard_of(note, self.shards)}">'

    def _named(self, note: Note) -> Markup:
        """Return a link to a note that shows its title, after its code if it has one."""
        code = f'<span class="code">{escape(note.id)}</span> ' if has_code(note) else ""
        title = with_math(shorten(note.stated_title if code else note.title, 600))
        return Markup(f"{self.opening_tag(note)}{code}{title}</a>")

    def _row(self, note: Note) -> Markup:
        """Return a link to a note, with its badges.

        The status is left out if the note is simply in force, or has no kind.
        """
        kind = [Badge(note.kind_name or "", Tone.QUIET)] if note.kind and note.kind.prefixes else []
        badges = self.badges(note)
        if note.status and (note.in_force or not note.kind):
            badges = badges[1:]  # the first is the status
        return Markup(" ").join([self.named(note), *map(chip, kind + badges)])


def has_code(note: Note) -> bool:
    """Return whether a note's kind is numbered, so that its id is a code worth showing."""
    return bool(note.kind and note.kind.numbered)


def chip(badge: Badge) -> Markup:
    """Return a badge as HTML."""
    return Markup(f'<span class="chip {badge.tone}">{escape(badge.text)}</span>')
