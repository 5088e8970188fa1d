"""The linked files that are private because of what they hold."""

import re
from pathlib import Path

from kb.parse import limits
from kb.parse.note import parse_text
from kb.privacy.notes import marked_reason
from kb.privacy.reasons import Reason

# Markdown under any name, an editor's backup of it, and what holds or quotes Markdown.
_DOCUMENT = re.compile(
    r"(?i)\.(?:[qrjp]?md|mdx|markdown|rmarkdown|mdown|mdwn|mkdn?|mdoc|mdte?xt|livemd|svx|myst)"
    r"(?:~|\.(?:bak|orig|old|tmp|txt|swp|\d+))?$|\.canvas$"
)
_REMARK_IN_BIBTEX = re.compile(
    rb"(?i),\s*(?:annot(?:e|ation)|comment[\w-]*|review|file|pdf|local-url)\s*="
)
_REMARK_IN_CSL = re.compile(rb'(?s)\A(?=.*?"date-parts").*?"(?:note|annote|file)"\s*:')


def reason_in_file(path: str, file: Path) -> Reason | None:
    """Return why a linked file's format or content makes it private, or None.

    `path` is the name by which it is linked, and `file` is where any symlink leads.
    """
    if _DOCUMENT.search(path) or _DOCUMENT.search(file.name):
        return Reason.DOCUMENT
    if file.suffix.lower() in (".bib", ".bibtex"):
        return _reason_in_bibliography(file, _REMARK_IN_BIBTEX)
    if file.suffix.lower() == ".json":
        return _reason_in_bibliography(file, _REMARK_IN_CSL)
    return _reason_in_frontmatter(file)


def _reason_in_bibliography(file: Path, remark: re.Pattern[bytes]) -> Reason | None:
    """Return a reason if the file matches `remark` or cannot be read."""
    try:
        return Reason.REMARKS if remark.search(file.read_bytes()) else None
    except OSError:
        return Reason.UNREADABLE


def _reason_in_frontmatter(file: Path) -> Reason | None:
    """Return a reason if the file's frontmatter withholds it, or the file cannot be read.

    Site generators let a file of any sort, such as a page of HTML, be marked as a draft.
    """
    try:
        with file.open("rb") as stream:
            if not stream.peek(6).removeprefix(b"\xef\xbb\xbf").startswith((b"---", b"+++")):
                return None
            parsed = parse_text(stream.read(limits.FRONTMATTER_BYTES).decode(errors="replace"))
    except OSError:
        return Reason.UNREADABLE
    return marked_reason(parsed)
