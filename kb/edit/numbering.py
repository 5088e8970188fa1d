"""Handing out the numbers of new notes."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from kb.edit.plan import Notice, Plan
from kb.edit.text_files import text_before, text_files
from kb.parse.codes import as_code, make_code
from kb.vault.schema import Kind

# With a space, as in `source: lit 5`, a code in small letters counts only as a whole value.
_STARTS_A_VALUE = re.compile(rb"""(?:[:,-] +|[\["'])\Z""")
_NUMBERED_FILE = re.compile(rb"(?<![\w-])(\d{3,5})-(?!\d\d-\d\d)[\w-]+\.(?i:[qr]?md|markdown)")


class Numbering:
    """The source of numbers for the new notes of one plan.

    A new note gets the first number above the highest in use that no file mentions. A number that
    is still mentioned belongs to a deleted note, or to one on another branch.
    """

    def __init__(self, plan: Plan) -> None:
        self._plan, self._vault = plan, plan.vault
        names = self._vault.names.ids_and_aliases()
        # Files that the vault skips may hold numbers too.
        names += [
            "-".join(posixpath.basename(path).partition(".")[0].split("-")[:2])
            for path in self._vault.files.others
        ]
        self._highest: Counter[str] = Counter()
        for prefix, _, number in (code.partition("-") for code in map(as_code, names) if code):
            if number.isdecimal():
                self._highest[prefix] = max(self._highest[prefix], int(number))
        self._mentioned = cache(self._find_mentioned)

    def take(self, kind: Kind) -> str:
        """Reserve and return the next free code of a kind. Add a notice if one is skipped."""
        mentioned = self._mentioned(kind)
        first = number = self._highest[kind.name] + 1
        while number in mentioned:
            number += 1
        if number > first:
            skipped = make_code(kind.name, str(first))
            self._plan.notices.append(
                Notice(f"{skipped} is skipped, because {mentioned[first]} still mentions it")
            )
        self._highest[kind.name] = number
        return make_code(kind.name, str(number))

    def _find_mentioned(self, kind: Kind) -> dict[int, str]:
        """Map mentioned numbers to a file that mentions each. None above the highest is missed."""
        highest, found = self._highest[kind.name], dict[int, str]()
        digits = max(1, len(str(highest)))
        prefix = re.escape(kind.name.lower().encode())
        code = re.compile(prefix + rb"([- ])0*([0-9]{%d,18})(?![0-9])" % digits)
        for path, data in text_files(self._vault):
            data += b"\n" + path.encode()
            for number in _mentioned_numbers(data, code, kind, highest):
                found.setdefault(number, path)
        for note in self._vault.notes:  # "Superseded by 12"
            if not note.successor_in_status:
                continue
            for miss in self._vault.references(note).misses:
                prefix_named, _, number_named = (as_code(miss.written) or "").partition("-")
                if prefix_named == kind.name and number_named.isdecimal():
                    found.setdefault(int(number_named), note.path)
        return found


def _mentioned_numbers(
    data: bytes, code: re.Pattern[bytes], kind: Kind, highest: int
) -> Iterator[int]:
    """Yield the number of each code above `highest` in a file, and of each decision file name."""
    for match in code.finditer(data.lower()):
        if (number := int(match[2])) <= highest:
            continue
        before = text_before(data, match.start())[-9:].encode()
        is_capitals = data.startswith(kind.name.encode(), match.start())
        if not before[-1:].isalnum() and (
            match[1] == b"-" or is_capitals or _STARTS_A_VALUE.search(before)
        ):
            yield number
    if kind.file_name:  # a decision log's files start with the number alone
        yield from map(int, _NUMBERED_FILE.findall(data))
