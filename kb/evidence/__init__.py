"""Stored results of checks: their format, their freshness, and the verdict that they give."""

from enum import StrEnum


class Verdict(StrEnum):
    """What a note's checks, taken together, say of its claim."""

    UNCHECKED = "unchecked"
    REFUTED = "refuted"
    ERROR = "error"
    UNDETERMINED = "undetermined"
    PARTIAL = "partial"
    PROVED = "proved"
    SUPPORTED = "supported"
