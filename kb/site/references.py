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

_NOTES_A_SHARD = 300


class References:
    """Each is made once, since a note is named on many pages."""

    def __init__(self, publication: Publication) -> None:
        self.statuses = StatusReader(publication)
        # A power of two, so that it seldom changes as the vault grows.
        self.shards = 1 << (len(publication.notes) // _NOTES_A_SHARD).bit_length()
        self.address = cache(lambda note: address(page_path(note)))
        self.badges = cache(self.statuses.badges)
        self.named, self.row = cache(self._named), cache(self._row)

    def opening(self, note: Note, fragment: str = "") -> str:
        """The tag that opens a link to it. `data-card` tells the script where its preview is."""
        href = address(page_path(note), fragment) if fragment else self.address(note)
        retired = ' class="retired"' * note.retired
        return f'<a href="{href}"{retired} data-card="{shard_of(note, self.shards)}">'

    def _named(self, note: Note) -> Markup:
        code = f'<span class="code">{escape(note.id)}</span> ' if has_code(note) else ""
        title = with_math(shorten(note.stated_title if code else note.title, 600))
        return Markup(f"{self.opening(note)}{code}{title}</a>")

    def _row(self, note: Note) -> Markup:
        """A note that is simply in force needs no word on it."""
        kind = [Badge(note.kind_name or "", Tone.QUIET)] if note.kind and note.kind.prefixes else []
        shown = kind + self.badges(note)[bool(note.status and (note.in_force or not note.kind)) :]
        return Markup(" ").join([self.named(note), *map(chip, shown)])


def has_code(note: Note) -> bool:
    return bool(note.kind and note.kind.numbered)


def chip(badge: Badge) -> Markup:
    return Markup(f'<span class="chip {badge.tone}">{escape(badge.text)}</span>')
