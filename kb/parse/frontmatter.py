"""The block of fields at the top of a note, in YAML, TOML or JSON."""

import contextlib
import re
from typing import Any, NamedTuple

from frontmatter.default_handlers import BaseHandler, YAMLHandler

from kb import lazy_re
from kb.parse import limits
from kb.parse.entries import Entry, FrontmatterError
from kb.parse.records import TOP, Fault, FaultKind
from kb.parse.toml_json import JsonHandler, TomlHandler
from kb.parse.yaml_loader import Loader
from kb.wording import shorten


class _YamlHandler(YAMLHandler):
    """python-frontmatter's YAML handler, changed to keep positions."""

    # The usual boundary swallows blank lines, which would shift every position after it. This is
    # a line of --- or, below the first, of three dots; it starts with a set to be found fast.
    FM_BOUNDARY = re.compile(r"(?m)[-.](?<![^\n].)(?:(?<=-)-{2,}|(?<=\n\.)\.\.)[ \t]*$")

    def load(self, fm: str, **_: object) -> Any:
        return super().load(fm, Loader=Loader)


YAML = "YAML"
# Each format, with its handler and what closes it.
_FORMATS: dict[str, tuple[BaseHandler, str]] = {
    YAML: (_YamlHandler(), "---"),
    "TOML": (TomlHandler(), "+++"),
    "JSON": (JsonHandler(), "}"),
}
_STARTS_WITH_KEY = lazy_re.compile(r"\{|[^\n]*\n[\w-]+(?::(?:\s|$)| *=)")
_TOP_LEVEL_KEY = lazy_re.compile(r"^(?=[^\s#-])", re.MULTILINE)
_MAX_SALVAGED_ENTRIES = 200

# Words of libyaml's error messages, each with advice on how to fix that error.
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
    """A note's frontmatter, with its entries by lower-case key.

    `source` starts within line 1, so its lines are numbered as the note's are.
    """

    source: str
    entries: dict[str, Entry]
    faults: list[Fault]
    format: str = YAML


def split_frontmatter(text: str) -> tuple[Frontmatter, str]:
    """Return the parsed frontmatter and the body.

    The body starts at the end of the line that closes the frontmatter. If there is no frontmatter,
    or it is never closed, the body is the whole text.
    """
    for format, (handler, closer) in _FORMATS.items():
        if not handler.detect(text):
            continue
        try:
            source, body = handler.split(text)
        except ValueError:
            message, help = "the frontmatter is never closed", f"end it with {closer}"
            if _STARTS_WITH_KEY.match(text):
                return Frontmatter("", {}, [Fault(FaultKind.FRONTMATTER, TOP, message, help)]), text
            break
        return _read(source, format), body
    return Frontmatter("", {}, []), text


def _read(source: str, format: str) -> Frontmatter:
    """Parse the source of the frontmatter. Errors are returned in it as faults, not raised."""
    if len(source.encode()) > limits.FRONTMATTER_BYTES:
        message = f"the frontmatter is over the limit of {limits.FRONTMATTER_BYTES >> 20} MiB"
        return Frontmatter(source, {}, [Fault(FaultKind.FRONTMATTER, TOP, message)], format)
    faults = []
    try:
        entries = _load(source, format)
    except FrontmatterError as error:
        entries = _salvage(source) if format == YAML and not error.past_limit else []
        faults.append(_fault(error, format))
    by_key: dict[str, Entry] = {}
    for entry in entries:
        first = by_key.setdefault(entry.key.text.lower(), entry)
        if first is not entry:
            message = f"the key {shorten(entry.key.text)} is repeated"
            help = f"merge it with the one on line {first.key.line}"
            faults.append(Fault(FaultKind.FRONTMATTER, entry.key, message, help))
    return Frontmatter(source, by_key, faults, format)


def _fault(error: FrontmatterError, format: str) -> Fault:
    """Convert a parser's error to a fault, with advice if the mistake is a common one."""
    if error.past_limit:
        return Fault(FaultKind.FRONTMATTER, error.span, f"the frontmatter is {error}")
    advice = next((help for cue, help in _ADVICE.items() if cue in str(error)), "")
    return Fault(FaultKind.FRONTMATTER, error.span, f"invalid {format}: {error}", advice)


def _load(source: str, format: str) -> list[Entry]:
    entries: Any = _FORMATS[format][0].load(source)
    return list(entries)


def _salvage(source: str) -> list[Entry]:
    """Return those entries of invalid YAML that parse by themselves.

    Without them, one typo would cost the note its aliases and status, and so cause findings in
    every note that cites it.
    """
    entries: list[Entry] = []
    lines_before = 0
    for chunk in _TOP_LEVEL_KEY.split(source, _MAX_SALVAGED_ENTRIES):
        # Anchors are left out: each chunk would get the whole allowance for aliases anew.
        if not re.search(r"[\s,\[]&\w", chunk):
            with contextlib.suppress(FrontmatterError):
                entries += _load("\n" * lines_before + chunk, YAML)
        lines_before += chunk.count("\n")
    return entries
