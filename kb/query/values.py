"""The values of the expression language, and how they compare.

Frontmatter keeps every scalar as text. It becomes a number, date or truth value on meeting one.
"""

import operator
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from typing import Any

from kb.parse.codes import as_code
from kb.parse.dates import read_date_or_datetime
from kb.spelling import fold
from kb.vault import Note
from kb.wording import shorten

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,100}\.?[0-9]{0,100}|\.[0-9]{1,100})(?:[eE][-+]?[0-9]{1,2})?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}")
_CLOCK = re.compile(r"(?i)([0-9]{1,2}):([0-5][0-9])(?::([0-5][0-9]))? ?(?:([ap])\.?m\.?)?")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class EvaluationError(Exception):
    """The expression cannot be evaluated with this note's values."""


class Scalar(str):
    """A field's value as text. It is false if it is empty, `0`, `false`, `no` or `off`."""

    def __bool__(self) -> bool:
        return _TRUTHS.get(self.lower(), self not in ("", "0"))


class Word(str):
    """A status, kind, verdict, tag or id: its letter case does not matter."""


def from_yaml(value: Any) -> Any:
    """Return a frontmatter value with each scalar as a `Scalar`, and keys in lower case."""
    if isinstance(value, list):
        return [from_yaml(item) for item in value]
    if isinstance(value, dict):
        return {key.lower(): from_yaml(item) for key, item in value.items()}
    return None if value is None else Scalar(value)


def as_number(value: Any) -> int | float | None:
    if isinstance(value, int | float):
        return value
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdecimal() else float(value)
    return None


def number(value: Any) -> int | float:
    """Return a value as a number. Raise EvaluationError if it is not one."""
    if (found := as_number(_single(value))) is None:
        raise EvaluationError(f"{describe(value)} is not a number")
    return found


def moment(value: Any) -> date:
    """Return a value as a date, or as a datetime if it has a time of day."""
    try:
        return value if isinstance(value, date) else read_date_or_datetime(str(value))
    except ValueError as error:
        raise EvaluationError(f"{describe(value)} {error}") from None


def day(value: Any) -> date:
    """Return a value as a date, without any time of day."""
    found = moment(value)
    return found.date() if isinstance(found, datetime) else found


def _instant(found: date) -> float:
    """Return a POSIX timestamp. A time with no zone is local, and a day starts at midnight."""
    full = found if isinstance(found, datetime) else datetime.combine(found, time())
    if full.tzinfo is None and not 1971 <= full.year < 3000:  # Windows knows no zone there
        full = full.replace(tzinfo=UTC)
    return full.timestamp()


def _comparable_moments(a: Any, b: Any) -> tuple[Any, Any]:
    """Return two values as timestamps or, if either is only a day, both as days."""
    first, second = moment(a), moment(b)
    if isinstance(first, datetime) and isinstance(second, datetime):
        return _instant(first), _instant(second)
    return day(first), day(second)


def _clock(value: Any) -> int | None:
    """Return the seconds since midnight of a time such as 9:30 or 3:15 pm, or else None."""
    match = _CLOCK.fullmatch(value) if isinstance(value, str) and ":" in value else None
    if not match:
        return None
    hour, half_of_day = int(match[1]), match[4]
    if half_of_day:
        hour %= 12
        if half_of_day in "pP":
            hour += 12
    return hour * 3600 + int(match[2]) * 60 + int(match[3] or 0)


def _single(value: Any) -> Any:
    """Return the item of a list of one, and any other value as it is."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def describe(value: Any) -> str:
    """Return a short text for a value, to use in a message."""
    if isinstance(value, list):
        return shorten(f"[{', '.join(map(describe, value[:20]))}]")
    if isinstance(value, Note):
        return value.id
    return "an empty field" if value is None else shorten(str(value))


def _is_date(value: Any) -> bool:
    return isinstance(value, date) or (isinstance(value, str) and bool(_ISO_DATE.match(value)))


def equal(a: Any, b: Any) -> bool:
    """Return whether two values are equal, once text is read as the type of the other side."""
    if isinstance(a, list) != isinstance(b, list):  # one value stands for a list of one
        items, other = (a, b) if isinstance(a, list) else (b, a)
        if other is None:
            return not items
        return len(items) == 1 and equal(items[0], other)
    if isinstance(a, list):
        return len(a) == len(b) and all(map(equal, a, b))
    a, b = (Word(side.id) if isinstance(side, Note) else side for side in (a, b))
    if a is None or b is None:
        return a is b
    if isinstance(a, bool) or isinstance(b, bool):
        return bool(_TRUTHS.get(str(a).lower(), a) == _TRUTHS.get(str(b).lower(), b))
    if isinstance(a, Word) or isinstance(b, Word):
        return (as_code(str(a)) or fold(str(a))) == (as_code(str(b)) or fold(str(b)))
    if isinstance(a, int | float) or isinstance(b, int | float):
        return as_number(a) == as_number(b)
    if _is_date(a) or _is_date(b):
        a, b = _comparable_moments(a, b)
    elif _clock(a) is not None and _clock(b) is not None:
        a, b = _clock(a), _clock(b)
    return bool(a == b)


def contains(container: Any, item: Any) -> bool:
    """Return whether a list has the item, or a text has it as a part in any letter case."""
    if isinstance(container, str) and isinstance(item, str):
        return fold(item) in fold(container)
    return any(equal(member, item) for member in as_list(container))


def as_list(value: Any) -> list[Any]:
    """Return a collection as a list, None as an empty one, and any other value as a list of one."""
    if isinstance(value, list | tuple | set | dict):
        return list(value)
    return [] if value is None else [value]


def ordering(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    """Return `compare` extended to dates, times of day, texts and numbers written as text."""

    def ordered(a: Any, b: Any) -> bool:
        a, b = _single(a), _single(b)
        if a is None or b is None:  # an empty field is neither less nor more than anything
            return False
        if _is_date(a) or _is_date(b):
            return compare(*_comparable_moments(a, b))
        if _clock(a) is not None and _clock(b) is not None:
            return compare(_clock(a), _clock(b))
        if isinstance(a, str) and isinstance(b, str) and None in (as_number(a), as_number(b)):
            return compare(fold(a), fold(b))
        return compare(number(a), number(b))

    return ordered


def arithmetic(apply: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Return `apply` restricted to numbers, so that no text or list can grow.

    Subtraction also gives the days between two dates. An empty operand gives None.
    """

    def calculate(a: Any, b: Any) -> Any:
        a, b = _single(a), _single(b)
        if a is None or b is None:
            return None
        if apply is operator.sub and _is_date(a):
            return (day(a) - day(b)).days
        result = apply(number(a), number(b))
        return float(result) if abs(result) > 10**100 else result

    return calculate


def sort_key(value: Any) -> tuple[int, Any]:
    """Return a key that sorts numbers, then dates, then times of day, then text.

    Digits within text sort in numeric order.
    """
    if (found := as_number(value)) is not None:
        return 0, found
    if (seconds := _clock(value)) is not None:
        return 2, seconds
    try:
        if (
            re.search(r"\b[0-9]{4}\b", str(value)[:64])
            and not as_code(str(value))
            and not isinstance(value, list)
        ):
            return 1, _instant(moment(value))
    except EvaluationError:
        pass
    return 3, re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), fold(describe(value)))
