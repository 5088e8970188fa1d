"""Amounts of time and memory, and α, as a check block or kb.toml gives them."""

from kb import lazy_re

_SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}
_BYTES = {"mib": 1 << 20, "gib": 1 << 30, "mb": 10**6, "gb": 10**9, "m": 1 << 20, "g": 1 << 30}
_AMOUNT = lazy_re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([a-z]*)")


def read_seconds(text: str) -> float:
    """Return the seconds in a time such as `30s` or `10min`, or raise ValueError."""
    return _read_amount(text, _SECONDS, "a time such as 30s or 10min")


def read_size(text: str) -> int:
    """Return the bytes in a size such as `512MiB` or `8GB`, or raise ValueError."""
    return int(_read_amount(text, _BYTES, "a size such as 512MiB or 8GiB"))


def _read_amount(text: str, units: dict[str, int], wanted: str) -> float:
    """Return a positive number times its unit. `wanted` describes valid input, for the error."""
    match = _AMOUNT.fullmatch(text.strip().lower())
    if not match or match[2] not in units or not float(match[1]):
        raise ValueError(f'"{text}" is not {wanted}')
    return float(match[1]) * units[match[2]]


def read_alpha(text: str) -> float:
    """Return a significance level written as `0.05` or `5%`, or raise ValueError."""
    try:
        alpha = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise ValueError(f'"{text}" is not a number such as 0.05') from None
    if not 1e-9 <= alpha <= 0.05:
        raise ValueError(f"it must be 0.05 at the loosest and 1e-9 at the strictest, not {text}")
    return alpha
