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
from kb.vault.citations import ProblemKind

Tags = tuple[str, str]  # the opening and the closing tag

DEAD: Tags = (
    '<span class="dead" title="The target of this link is missing or not published">',
    "</span>",
)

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
    """A renderer of one note's links, images and embedded files."""

    def __init__(self, publication: Publication, references: References, note: Note) -> None:
        self._vault, self._references, self._note = publication.vault, references, note
        self.targets = publication.targets(note)
        self.missing = {
            m.span for m in self._vault.links(note).misses if m.kind is ProblemKind.MISSING
        }

    def to(self, target: Note | str | None, fragment: str = "") -> Tags:
        """Return the tags of a link to a note or an attachment, or of a dead link for None."""
        if isinstance(target, Note):
            id = anchor_id(target, fragment, self._vault) if fragment else ""
            return self._references.opening_tag(target, id), "</a>"
        if target is None:
            return DEAD
        # An HTML or SVG attachment could run a script if it were shown, so it is downloaded.
        download = "" if posixpath.splitext(target)[1].lower() in _SHOWN_SAFELY else " download"
        place = f"#{quote(fragment, safe='=&')}" if fragment else ""
        return f'<a href="{address(file_path(target))}{place}"{download}>', "</a>"

    def to_destination(self, destination: str, title: str = "") -> Tags:
        """Return the tags of a Markdown link, whether it is internal or external."""
        if (parts := split_destination(destination)) is None:
            return outside(destination, title)
        return self.to(self.targets.get((LinkStyle.MARKDOWN, parts[0])), parts[1])

    def image(
        self, destination: str, label: str, embed: Callable[[Note, str], str], *, in_link: bool
    ) -> str:
        """Return the HTML for a Markdown image, which may name a note to embed.

        An image on another site becomes a link to it, since the site makes no external requests.
        """
        if _INLINE_IMAGE.fullmatch(destination):
            return f'<img src="{destination}" alt="{escape(label)}">'
        if (parts := split_destination(destination)) is None:
            if not label:
                label = destination[:80] if outside_address(destination) else "not published"
            link = str(escape(label))
            if not in_link:
                link = link.join(outside(destination))
            return f'<span class="absent">Image: {link}</span>'
        target = self.targets.get((LinkStyle.MARKDOWN, parts[0]))
        if isinstance(target, Note):
            return embed(target, parts[1])
        return self.media(target, label, parts[1])

    def media(self, path: str | None, label: str, fragment: str) -> str:
        """Return an attachment as an image, a player or a link, or a notice if `path` is None."""
        size, label = _SIZE.search(label), _SIZE.sub("", label)
        if path is None:
            text = f"Not published: {label}" if label else "Not published"
            return f'<span class="absent">{escape(text)}</span>'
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
        """Return the address for an `href` or a `src` in the note's own HTML; None drops it."""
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
    """Return the tags of an external link, or of a dead link if the URL is not safe."""
    if (href := outside_address(url)) is None:
        return DEAD
    hint = f' title="{escape(title)}"' if title else ""
    return f'<a class="outside" href="{escape(href)}"{hint} rel="noreferrer">', "</a>"


def anchor_id(note: Note, fragment: str, vault: Vault) -> str:
    """Return the HTML id of the place in a note that a fragment names, or "" if there is none."""
    anchors = anchors_of(note, vault)
    if id := anchors.id(fragment):
        return id.text
    heading = anchors.heading(fragment)
    return heading_ids(note, vault)[heading] if heading else ""


def heading_ids(note: Note, vault: Vault) -> dict[Heading, str]:
    """Return the HTML id of each of a note's headings."""
    return vault.note_analysis(note, _heading_ids)


def _heading_ids(note: Note, vault: Vault) -> dict[Heading, str]:
    slugs = zip(note.parsed.headings, anchors_of(note, vault).slugs, strict=True)
    return {heading: slug or f"line-{heading.line}" for heading, slug in slugs}
