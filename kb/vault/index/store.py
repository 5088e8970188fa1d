"""The SQLite file of one vault. It is a cache: whatever goes wrong with it, a read finds nothing.

Each value has a checksum, since SQLite does not notice a changed byte. A value also says what it
was made from, so processes need not agree on the order in which they write.
"""

import contextlib
import os
import sqlite3
import threading
import time
import weakref
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

import msgspec

from kb.vault.cache import (
    UNUSED_SECONDS,
    cache_folder,
    make_room_for,
    mark_as_used,
    remove_unused,
)

T = TypeVar("T")

CATALOGUE = "catalogue"  # the one part that is never removed for its age

# The usual rollback journal is kept: a write-ahead log works on no network or read-only drive.
_SCHEMA = """
pragma page_size = 16384;
create table if not exists parts (name text unique, written real, size integer, checksum integer);
create table if not exists chunks (name text, start integer, data blob, unique (name, start));
create table if not exists items (digest blob unique, checksum integer, data blob);
"""
_WRITE_CHUNK = """insert into chunks values (?, ?, ?)
    on conflict (name, start) do update set data = excluded.data where data != excluded.data"""
_CHUNK_BYTES = 250_000  # a part is cut up, so that a small change to it is a small write
_WAITING_SECONDS = 5  # for a lock that another process holds
_SPARE_ITEMS = 1_000
_READ_AHEAD = 64
_NO_DAMAGE = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")
# A damaged file can also give a value of the wrong type, or a message that is not UTF-8.
_FAILURES = (sqlite3.Error, OSError, TypeError, UnicodeError, msgspec.DecodeError)


class Store:
    """Some named parts, and some items under the digests of what they were made from."""

    def __init__(self, root: Path, file: Path | None) -> None:
        """Prepare to use a file, which is opened at the first use. With None, use only memory."""
        self.root, self._file = root, file
        self._key = zlib.crc32(os.fsencode(root))
        self._lock = threading.RLock()
        self._database: sqlite3.Connection | None = None
        self._opened_by = 0  # a forked process must not use its parent's connection
        self._waiting_seconds = _WAITING_SECONDS
        self._at_hand: dict[bytes, tuple[int, bytes]] = {}  # the items that were last read
        self._rows_to_read, self._last_row = 1, 0

    def __reduce__(self) -> tuple[object, ...]:
        return Store, (self.root, self._file)

    def read(self, name: str, form: type[T]) -> T | None:
        """Return the part that has this name, or None if it is missing or damaged."""
        with self.transaction() as database:
            query = "select size, checksum from parts where name = ?"
            if database and (part := database.execute(query, (name,)).fetchone()):
                data = bytearray()
                query = "select data from chunks where name = ? and start < ? order by start"
                for (chunk,) in database.execute(query, (name, part[0])):
                    data += chunk
                if part[1] == self._checksum(name.encode(), data):
                    return msgspec.msgpack.decode(data, type=form)
        return None

    def write(self, parts: Mapping[str, object]) -> None:
        """Replace all of these parts or none, and remove those that are a month old."""
        with self.transaction(writing=True) as database:
            if not database:
                return
            remove_unused(cache_folder())
            for name, value in parts.items():
                data = memoryview(msgspec.msgpack.encode(value))
                part = name, time.time(), len(data), self._checksum(name.encode(), data)
                database.execute("replace into parts values (?, ?, ?, ?)", part)
                for start in range(0, len(data), _CHUNK_BYTES):
                    database.execute(
                        _WRITE_CHUNK, (name, start, data[start : start + _CHUNK_BYTES])
                    )
            query = "delete from parts where written < ? and name != ?"
            database.execute(query, (time.time() - UNUSED_SECONDS, CATALOGUE))
            size = "select size from parts where name = chunks.name"
            database.execute(f"delete from chunks where start >= coalesce(({size}), 0)")

    def item(self, digest: bytes) -> bytes | None:
        """Return the item that is stored under a digest, if it is there and intact."""
        with self._lock:
            try:
                if digest not in self._at_hand:
                    self._fetch(digest)
                checksum, data = self._at_hand.get(digest, (None, b""))
                if checksum == self._checksum(digest, data):
                    return data
            except _FAILURES as error:
                self._give_up(error)
        return None

    def _fetch(self, digest: bytes) -> None:
        """Read an item, and those after it if the items are being gone through in order."""
        query = """select rowid, digest, checksum, data from items
            where rowid >= (select rowid from items where digest = ?) order by rowid limit ?"""
        rows = self._connection().execute(query, (digest, self._rows_to_read)).fetchall()
        if rows:
            is_in_order = 0 < rows[0][0] - self._last_row <= _READ_AHEAD // 4
            self._rows_to_read, self._last_row = _READ_AHEAD if is_in_order else 1, rows[-1][0]
        self._at_hand = {digest: (checksum, data) for _, digest, checksum, data in rows}

    def add_items(self, items: Mapping[bytes, bytes]) -> None:
        rows = ((digest, self._checksum(digest, data), data) for digest, data in items.items())
        with self.transaction(writing=True) as database:
            if database:
                database.executemany("replace into items values (?, ?, ?)", rows)

    def prune_items(self, needed: int, wanted: Callable[[], Collection[bytes]]) -> None:
        """Remove the items that are not wanted, once they outnumber those that are `needed`.

        They are not removed sooner, since a vault that is still open may ask for them.
        """
        with self.transaction(writing=True) as database:
            query = "select count(*) from items"
            if database and database.execute(query).fetchone()[0] > 2 * needed + _SPARE_ITEMS:
                database.create_function("is_wanted", 1, wanted().__contains__)
                database.execute("delete from items where not is_wanted(digest)")

    @contextlib.contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection | None]:
        """Give the database within a transaction, or None if it cannot be had.

        A failure of the database ends the `with` block, and is not raised.
        """
        with self._lock:
            try:
                database = self._connection()
                database.execute("begin immediate" if writing else "begin")
            except _FAILURES as error:
                self._give_up(error)
                yield None
                return
            try:
                with database:
                    yield database
            except _FAILURES as error:
                self._give_up(error)

    def _checksum(self, name: bytes, data: bytes | bytearray | memoryview) -> int:
        return zlib.crc32(data, zlib.crc32(name, self._key))

    def _connection(self) -> sqlite3.Connection:
        if self._database is None or self._opened_by != os.getpid():
            if self._file and not mark_as_used(self._file):
                make_room_for(self._file)
            database = sqlite3.connect(
                self._file or ":memory:",
                self._waiting_seconds,
                isolation_level=None,
                check_same_thread=False,
            )
            self._close = weakref.finalize(self, database.close)
            self._database, self._opened_by = database, os.getpid()
            database.executescript(f"pragma synchronous = off; {_SCHEMA}")
        return self._database

    def _give_up(self, error: Exception) -> None:
        """Close the file after a failure, and remove it if it is damaged."""
        if self._database is not None:
            self._database = None
            self._close()
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith("SQLITE_BUSY"):
            self._waiting_seconds = 0  # the other process may have been stopped
        is_replaced = code == "SQLITE_READONLY_DBMOVED"
        is_sound = code.startswith(_NO_DAMAGE) or is_replaced or isinstance(error, OSError)
        if self._file and not is_sound:
            with contextlib.suppress(OSError):
                self._file.unlink()
