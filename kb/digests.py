"""Digests of text, files and folders that are the same on every machine."""

import hashlib
import os
import unicodedata
from pathlib import Path

ABSENT = "absent"

_LENGTH = 32
_CHUNK = 1 << 20


def digest_text(*parts: object) -> str:
    """Return a digest of the parts as text, whatever their Unicode normal form."""
    text = unicodedata.normalize("NFC", "\0".join(map(str, parts)))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_LENGTH]


def digest_path(root: Path, path: str) -> str:
    """Return a digest of a file's content, or `ABSENT` if it is missing or unreadable.

    If `path` ends in `/`, the digest is of the names in that folder, apart from hidden ones and
    `__pycache__`.
    """
    try:
        if path.endswith("/"):
            names = os.listdir(root / path)
            return digest_text(*sorted(n for n in names if n[0] != "." and n != "__pycache__"))
        return _digest_file(root / path) if (root / path).is_file() else ABSENT
    except (OSError, ValueError):
        return ABSENT


def _digest_file(path: Path) -> str:
    """Return a digest of a file. Line endings in text are ignored, since git may convert them.

    A file counts as text if its first 8,000 bytes hold no NUL.
    """
    digest = hashlib.sha256()
    with path.open("rb") as file:
        start = file.read(8000)
    is_text = b"\0" not in start
    # While a connection is open, SQLite may keep the latest changes in a file beside the database.
    log = path.with_name(f"{path.name}-wal")
    if start.startswith(b"SQLite format 3\0") and log.is_file() and log.stat().st_size:
        digest.update(_digest_file(log).encode())
    with path.open(encoding="latin-1", newline=None if is_text else "") as text:
        while chunk := text.read(_CHUNK):
            digest.update(chunk.encode("latin-1"))
    return digest.hexdigest()[:_LENGTH]
