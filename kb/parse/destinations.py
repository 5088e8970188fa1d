"""The destination of a Markdown link."""

import re
from urllib.parse import unquote

_EXTERNAL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")


def split_destination(destination: str) -> tuple[str, str] | None:
    """The path and fragment of a Markdown destination; None if it lies outside any vault."""
    if (":" in destination or "//" in destination) and _EXTERNAL.match(destination):
        return None
    path, _, fragment = destination.partition("#")
    if "%" in destination or "?" in destination:
        return unquote(path.partition("?")[0]), unquote(fragment)
    return path, fragment
