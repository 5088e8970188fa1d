"""The destination of a Markdown link."""

import re
from urllib.parse import unquote

from kb import lazy_re

_EXTERNAL = lazy_re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_NOT_IN_A_PATH = lazy_re.compile(
    r"^[~/@]|[{}$<>*\\]|%\w*%"
)  # a home folder, a share, or a template's
_HOST = lazy_re.compile(r"(?:www\.|[\w.-]+\.[a-z]{2,}/|[^/]+@)")
_MARKDOWN = lazy_re.compile(r"(?i)\.(?:[qr]?md|mdx|markdown)$")

ATTACHMENT = lazy_re.compile(
    r"\.(avif|base|bib|bmp|canvas|csv|docx|epub|flac|gif|heic|html|ipynb|jpe?g|json|m4a|mkv|mov"
    r"|mp[34]|og[gv]|pdf|png|pptx|svg|tiff?|txt|wav|web[mp]|xlsx|zip)$",
    re.IGNORECASE,
)


def is_relative_path(path: str) -> bool:
    """Return whether a destination that finds no file is clearly relative to its note's folder."""
    if _NOT_IN_A_PATH.search(path):
        return False
    if path.startswith(("./", "../")):
        return True
    return not _HOST.match(path) and bool(_MARKDOWN.search(path) or ATTACHMENT.search(path))


def split_destination(destination: str) -> tuple[str, str] | None:
    """Return the decoded path and fragment of a destination, or None for an external URL."""
    if (":" in destination or "//" in destination) and _EXTERNAL.match(destination):
        return None
    path, _, fragment = destination.partition("#")
    if "%" in destination or "?" in destination:
        return unquote(path.partition("?")[0]), unquote(fragment)
    return path, fragment
