"""Dates as people spell them."""

import re
import warnings
from datetime import date, datetime

_YEAR_FIRST = re.compile(r"\d{4}\D")
_TIME_OF_DAY = re.compile(r"(?i)\d:\d\d|\dT\d|\d ?[ap]\.?m\b")
_FULL_YEAR = re.compile(r"\d{4}")


def read_date(text: str) -> date:
    """The day that `text` names. A year or a month alone means its first day.

    Raises ValueError, with the reason, unless there is exactly one such day.
    """
    return _read(text).date()


def read_moment(text: str) -> date:
    """The same, but a datetime if `text` gives a time of day too."""
    found = _read(text)
    return found if _TIME_OF_DAY.search(text) else found.date()


def _read(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        readings = sorted(_readings(text))
    if len(readings) > 1:
        first, second = (f"{day.day} {day:%B}" for day in readings)
        raise ValueError(f"could be {first} or {second}")
    if not readings:
        raise ValueError("is not a date" if _FULL_YEAR.search(text) else "has no four-digit year")
    return readings[0]


def _readings(text: str) -> set[datetime]:
    from dateutil import parser

    if len(text) > 64 or not _FULL_YEAR.search(text):
        return set()
    orders = [False] if _YEAR_FIRST.match(text) else [False, True]
    try:
        with warnings.catch_warnings(action="ignore"):  # unknown time zones do not matter here
            return {
                parser.parse(text, default=datetime(1, 1, 1), dayfirst=dayfirst)
                for dayfirst in orders
            }
    except (ValueError, ArithmeticError):
        return set()
