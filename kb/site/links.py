"""One note's links as HTML. They lead where the indexer found, if that is published."""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import quote

from markupsafe import escape

from kb.parse.destinations import split_destination
from kb.parse.records import Heading, LinkStyle
from kb.site.addresses import address, file_path, outside_address, page_path
from kb.site.publication import Publication
from kb.site.references import References
from kb.vault import Note, Vault
from kb.vault.anchors import anchors_of
from kb.vault.citations import Trouble

Tags = tuple[str, str]

DEAD: Tags = '<span class="dead" title="This leads to nothing that is published">', "</span>"

_MEDIA = {
    "img": ".avif .bmp .gif .jpeg .jpg .png .svg .webp",
    "audio": ".flac .m4a .mp3 .ogg .wav",
    "video": ".mov .mp4 .ogv .webm",
}
_SHOWN_SAFELY = (" ".join(_MEDIA.values()).replace(".svg", "") + " .pdf .txt").split()
_COULD_RUN = re.compile(r"(?i)\.(?:\w?html?|xht|xml|xslt?|svgz?)$")
_SIZE = re.compile(r"(?:^|\|)\s*(\d{1,4})(?:x\d{1,4})?\s*$")
_INLINE_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[\w+/=]+")


class Links:
    def __init__(self, publication: Publication, references: References, note: Note) -> None:
        self._vault, self._references, self._note = publication.vault, references, note
        self.targets = publication.targets(note)
        self.missing = {
            m.span for m in self._vault.links(note).misses if m.trouble is Trouble.MISSING
        }

    def to(self, target: Note | str | None, fragment: str = "") -> Tags:
        if isinstance(target, Note):
            id = anchor_id(target, fragment, self._vault) if fragment else ""
            return self._references.opening(target, id), "</a>"
        if target is None:
            return DEAD
        # A page or a picture of someone's making is saved, since it could run a script if shown.
        download = " download" * (posixpath.splitext(target)[1].lower() not in _SHOWN_SAFELY)
        place = f"#{quote(fragment, safe='=&')}" * bool(fragment)
        return f'<a href="{address(file_path(target))}{place}"{download}>', "</a>"

    def to_destination(self, destination: str, title: str = "") -> Tags:
        if (parts := split_destination(destination)) is None:
            return outside(destination, title)
        return self.to(self.targets.get((LinkStyle.MARKDOWN, parts[0])), parts[1])

    def image(
        self, destination: str, label: str, embed: Callable[[Note, str], str], *, in_link: bool
    ) -> str:
        """One on another site becomes a link to it, since the site asks no one for anything."""
        if _INLINE_IMAGE.fullmatch(destination):
            return f'<img src="{destination}" alt="{escape(label)}">'
        if (parts := split_destination(destination)) is None:
            link = str(
                escape(
                    label or (destination[:80] if outside_address(destination) else "not published")
                )
            ).join(("", "") if in_link else outside(destination))
            return f'<span class="absent">Image: {link}</span>'
        target = self.targets.get((LinkStyle.MARKDOWN, parts[0]))
        return (
            embed(target, parts[1])
            if isinstance(target, Note)
            else self.media(target, label, parts[1])
        )

    def media(self, path: str | None, label: str, fragment: str) -> str:
        size, label = _SIZE.search(label), _SIZE.sub("", label)
        if path is None:
            return (
                f'<span class="absent">Not published{escape(f": {label}" if label else "")}</span>'
            )
        name, source = posixpath.basename(path), address(file_path(path))
        suffix = posixpath.splitext(name)[1].lower()
        width = f' width="{size[1]}"' if size else ""
        match next((tag for tag, suffixes in _MEDIA.items() if suffix in suffixes.split()), None):
            case "img":
                return f'<img src="{source}" alt="{escape(label or name)}"{width} loading="lazy">'
            case None:
                return str(escape(label or name)).join(self.to(path, fragment))
            case player:
                return f'<{player} src="{source}" controls preload="none"{width}></{player}>'

    def in_html(self, attribute: str, value: str) -> str | None:
        """The address for an `href` or a `src` that the note's own HTML has."""
        if (parts := split_destination(value)) is None:
            if attribute == "src":
                return value if _INLINE_IMAGE.fullmatch(value) else None
            return outside_address(value)
        if not parts[0]:
            id = anchor_id(self._note, parts[1], self._vault) if attribute == "href" else ""
            return f"#{quote(id)}" if id else None
        target = self.targets.get((LinkStyle.MARKDOWN, parts[0]))
        if isinstance(target, Note):
            return address(page_path(target), anchor_id(target, parts[1], self._vault))
        could_run = attribute == "href" and _COULD_RUN.search(target or "")
        return address(file_path(target)) if target and not could_run else None


def outside(url: str, title: str = "") -> Tags:
    if (href := outside_address(url)) is None:
        return DEAD
    hint = f' title="{escape(title)}"' * bool(title)
    return f'<a class="outside" href="{escape(href)}"{hint} rel="noreferrer">', "</a>"


def anchor_id(note: Note, fragment: str, vault: Vault) -> str:
    """The id on the note's page of the place that a fragment names; nothing if there is none."""
    anchors = anchors_of(note, vault)
    if id := anchors.id(fragment):
        return id.text
    heading = anchors.heading(fragment)
    return heading_ids(note, vault)[heading] if heading else ""


def heading_ids(note: Note, vault: Vault) -> dict[Heading, str]:
    return vault.note_analysis(note, _heading_ids)


def _heading_ids(note: Note, vault: Vault) -> dict[Heading, str]:
    slugs = zip(note.parsed.headings, anchors_of(note, vault).slugs, strict=True)
    return {heading: slug or f"line-{heading.line}" for heading, slug in slugs}
