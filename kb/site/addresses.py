"""The paths and URLs of the site's files."""

import re
import zlib
from urllib.parse import quote

from kb.spelling import fold
from kb.vault import Note

# A placeholder that starts every internal address. Each page replaces it by its way to the root.
SITE_ROOT = "\ufdd2"

_SAFE_ADDRESS = re.compile(r"(?i)(?:https?|ftp|mailto|tel|zotero|obsidian):|//")
_LONGEST_NAME = 200


def page_path(note: Note) -> str:
    """Return the path of a note's page. A name too long for a file system is shortened."""
    keeps_path = note.kind or note.path.lower().endswith(".md")
    folder, slash, name = (note.path.removesuffix(".md") if keeps_path else note.id).rpartition("/")
    if len(name.encode()) > _LONGEST_NAME:
        name = f"{name[:40]}-{_checksum(name)}"
    return f"notes/{folder}{slash}{name}.html"


def record_path(note: Note) -> str:
    """Return the path of the PROV-JSON record of a note's evidence."""
    return f"{page_path(note).removesuffix('.html')}.prov.json"


def file_path(path: str) -> str:
    """Return the path in the site of an attachment."""
    return f"files/{path}"


def list_path(group: str, name: str, page: int = 1) -> str:
    """Return the path of one page of the list of notes with a kind, a status or a tag.

    A name that differs from its slug gets a checksum, so that no two lists share a file.
    """
    name = fold(name)
    slug = re.sub(r"[^a-z0-9]+", "-", name).strip("-")[:60]
    stem = slug if slug == name else f"{slug}_{_checksum(name)}"
    page_suffix = f".{page}" if page > 1 else ""
    return f"lists/{group}-{stem}{page_suffix}.html"


def address(path: str, fragment: str = "") -> str:
    """Return the URL of a file of the site, starting with the `SITE_ROOT` placeholder."""
    return SITE_ROOT + quote(path) + (f"#{quote(fragment)}" if fragment else "")


def with_relative_addresses(html: str, path: str) -> str:
    """Make a page's URLs relative to its `path`, so it works from a file and under any prefix."""
    return html.replace(SITE_ROOT, "../" * path.count("/") or "./")


def outside_address(url: str) -> str | None:
    """Return an external URL, quoted, or None if it could run a script or name a local file."""
    if not _SAFE_ADDRESS.match(url := url.strip()):
        return None
    scheme = "https:" if url.startswith("//") else ""
    return scheme + quote(url, safe="%/:?#[]@!$&'()*+,;=~")


def shard_of(note: Note, shards: int) -> int:
    """Return the number of the search index's shard that holds a note."""
    return zlib.crc32(note.path.encode()) % shards


def _checksum(name: str) -> str:
    return f"{zlib.crc32(name.encode(errors='replace')):08x}"
