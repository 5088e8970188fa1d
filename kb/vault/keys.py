"""The keys of names, and the numbers by which the index records what a result has read."""

from functools import lru_cache
from hashlib import blake2b

from kb.parse.codes import as_code
from kb.spelling import fold

# The last two bits of a number say what it stands for.
_SORT, _CONVERSES, _NAME = 0b11, 0b01, 0b10


def name_key(name: str) -> str:
    """Return the key under which all spellings of an id or an alias are the same."""
    return as_code(name) or fold(name)


def last_name_key(name: str) -> str:
    """Return the key of a path's last part, up to its first dot.

    Two names can lead to one file only if this is the same for both.
    """
    return name_key(name.rstrip("/").rpartition("/")[2].partition(".")[0].strip())


def number_of(text: str) -> int:
    """Return a 64-bit digest of a text. That of its path stands for a file and its content."""
    digest = blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest) & ~_SORT | 1 << 63  # so that it always takes eight bytes


def converses_number(file: int) -> int:
    """Return the number that stands for the edges which other notes store for this one."""
    return file | _CONVERSES


def value_number(value: str) -> int:
    """Return the number that stands for which notes hold a value that should be unique."""
    return number_of(value) | _NAME


@lru_cache(maxsize=50_000)
def name_number(name: str) -> int:
    """Return the number that stands for all the files that a name may lead to."""
    key = last_name_key(name.replace("\\", "/"))
    return value_number(key) if key else ANY_NAME


def is_name_number(number: int) -> bool:
    return number & _SORT == _NAME


ANY_NAME = value_number("\0any")  # read by a result that any new or lost name may change
SKIPPED_FILES = value_number("\0skipped")  # stands for which files the skipped folders hold
