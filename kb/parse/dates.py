"""Dates as people spell them."""

import warnings
from datetime import date, datetime

from kb import lazy_re

_YEAR_FIRST = lazy_re.compile(r"\d{4}\D")
_TIME_OF_DAY = lazy_re.compile(r"(?i)\d:\d\d|\dT\d|\d ?[ap]\.?m\b")
_FULL_YEAR = lazy_re.compile(r"\d{4}")


def read_date(text: str) -> date:
    """Return the day that `text` names. A year or a month alone means its first day.

    Raise ValueError, with the reason, unless there is exactly one such day.
    """
    return _parse(text).date()


def read_date_or_datetime(text: str) -> date:
    """Parse `text` as `read_date` does, but return a datetime if it gives a time of day too."""
    found = _parse(text)
    return found if _TIME_OF_DAY.search(text) else found.date()


def _parse(text: str) -> datetime:
    """Return the only datetime that `text` can mean, or raise ValueError."""
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        readings = sorted(_possible_datetimes(text))
    if len(readings) > 1:
        first, second = (f"{day.day} {day:%B}" for day in readings)
        raise ValueError(f"could be {first} or {second}")
    if not readings:
        raise ValueError("is not a date" if _FULL_YEAR.search(text) else "has no four-digit year")
    return readings[0]


def _possible_datetimes(text: str) -> set[datetime]:
    """Return each datetime that `text` can mean, with the day before the month or after it."""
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
