"""Where each thing stands in the site."""

import re
import zlib
from urllib.parse import quote

from kb.spelling import fold
from kb.vault import Note

# Starts every address within the site, until the page that holds it says how the top is reached.
TOP = "\ufdd2"

_SAFE_ADDRESS = re.compile(r"(?i)(?:https?|ftp|mailto|tel|zotero|obsidian):|//")
_LONGEST_NAME = 200


def page_path(note: Note) -> str:
    keeps_path = note.kind or note.path.lower().endswith(".md")
    folder, slash, name = (note.path.removesuffix(".md") if keeps_path else note.id).rpartition("/")
    if len(name.encode()) > _LONGEST_NAME:
        name = f"{name[:40]}-{_mark(name)}"
    return f"notes/{folder}{slash}{name}.html"


def record_path(note: Note) -> str:
    return f"{page_path(note).removesuffix('.html')}.prov.json"


def file_path(path: str) -> str:
    return f"files/{path}"


def list_path(group: str, name: str, page: int = 1) -> str:
    """A name that is not plain gets a mark of its own, so that no two lists share a file."""
    name = fold(name)
    slug = re.sub(r"[^a-z0-9]+", "-", name).strip("-")[:60]
    stem = slug if slug == name else f"{slug}_{_mark(name)}"
    return f"lists/{group}-{stem}{f'.{page}' * (page > 1)}.html"


def address(path: str, fragment: str = "") -> str:
    return TOP + quote(path) + (f"#{quote(fragment)}" if fragment else "")


def placed(html: str, path: str) -> str:
    """With its addresses relative to `path`, so that it works from a file and under any prefix."""
    return html.replace(TOP, "../" * path.count("/") or "./")


def outside_address(url: str) -> str | None:
    """None for one that would run a script, or that names a file on someone's machine."""
    if not _SAFE_ADDRESS.match(url := url.strip()):
        return None
    return "https:" * url.startswith("//") + quote(url, safe="%/:?#[]@!$&'()*+,;=~")


def shard_of(note: Note, shards: int) -> int:
    """Which part of the search index holds it."""
    return zlib.crc32(note.path.encode()) % shards


def _mark(name: str) -> str:
    return f"{zlib.crc32(name.encode(errors='replace')):08x}"
