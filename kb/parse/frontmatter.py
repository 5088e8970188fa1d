"""The YAML block at the top of a note."""

import contextlib
import re
from typing import NamedTuple

from frontmatter.default_handlers import YAMLHandler

from kb.parse import limits
from kb.parse.records import TOP, Fault, Flaw
from kb.parse.yaml_loader import Entry, Loader, YamlError
from kb.wording import shorten

# The handler's own boundary swallows blank lines, which would shift every position after it.
# This is a line of --- or, below the first, of three dots; it starts with a set to be found fast.
_HANDLER = YAMLHandler(re.compile(r"(?m)[-.](?<![^\n].)(?:(?<=-)-{2,}|(?<=\n\.)\.\.)[ \t]*$"))
_STARTS_WITH_KEY = re.compile(r"[^\n]*\n[\w-]+:(?:\s|$)")
_TOP_LEVEL_KEY = re.compile(r"^(?=[^\s#-])", re.MULTILINE)
_MOST_SALVAGED = 200

_ADVICE = {
    "mapping values are not allowed": "put quotes around a value that holds a colon",
    "cannot start any token": "indent with spaces, and quote a value that starts with @, % or `",
    "quoted scalar": "close the quote; inside double quotes, write a backslash as \\\\",
    "flow ": "close the bracket, or put quotes around the value",
    "simple key": "write `key: value`, with a space after the colon",
    "block mapping": 'check the indentation; write several links as ["[[a]]", "[[b]]"]',
    "alias": "put quotes around a value that starts with * or &",
}


class Frontmatter(NamedTuple):
    """`source` starts at the end of line 1, so its lines are numbered as the note's are."""

    source: str
    entries: dict[str, Entry]
    faults: list[Fault]


def split_frontmatter(text: str) -> tuple[Frontmatter, str]:
    """The frontmatter and the body, which starts at the end of the closing `---` line."""
    if not _HANDLER.detect(text):
        return Frontmatter("", {}, []), text
    try:
        source, body = _HANDLER.split(text)
    except ValueError:
        fault = Fault(Flaw.FRONTMATTER, TOP, "the frontmatter is never closed", "end it with ---")
        return Frontmatter("", {}, [fault] if _STARTS_WITH_KEY.match(text) else []), text
    return _read(source), body


def _read(source: str) -> Frontmatter:
    if len(source.encode()) > limits.FRONTMATTER_BYTES:
        message = f"the frontmatter is over the limit of {limits.FRONTMATTER_BYTES >> 20} MiB"
        return Frontmatter(source, {}, [Fault(Flaw.FRONTMATTER, TOP, message)])
    faults = []
    try:
        entries = _load(source)
    except YamlError as error:
        entries = [] if error.past_limit else _salvage(source)
        message = f"the frontmatter is {error}" if error.past_limit else f"invalid YAML: {error}"
        advice = next((help for cue, help in _ADVICE.items() if cue in message), "")
        faults.append(
            Fault(Flaw.FRONTMATTER, error.span, message, "" if error.past_limit else advice)
        )
    by_key: dict[str, Entry] = {}
    for entry in entries:
        first = by_key.setdefault(entry.key.text.lower(), entry)
        if first is not entry:
            message = f"the key {shorten(entry.key.text)} is repeated"
            help = f"merge it with the one on line {first.key.line}"
            faults.append(Fault(Flaw.FRONTMATTER, entry.key, message, help))
    return Frontmatter(source, by_key, faults)


def _load(source: str) -> list[Entry]:
    entries: list[Entry] = _HANDLER.load(source, Loader=Loader)
    return entries


def _salvage(source: str) -> list[Entry]:
    """The entries that are sound by themselves.

    Without them, one slip would cost the note its aliases and status, and so cause findings in
    every note that cites it.
    """
    entries: list[Entry] = []
    lines_before = 0
    for chunk in _TOP_LEVEL_KEY.split(source, _MOST_SALVAGED):
        # Anchors are left out: each chunk would get the whole allowance for aliases anew.
        if not re.search(r"[\s,\[]&\w", chunk):
            with contextlib.suppress(YamlError):
                entries += _load("\n" * lines_before + chunk)
        lines_before += chunk.count("\n")
    return entries
