"""What the cache stores: each note's findings, and what its rules read to reach them."""

import hashlib
from array import array
from collections.abc import Collection, Iterable, Sequence

import msgspec

from kb.lint.findings import Finding
from kb.lint.rule import Rule
from kb.lint.running import WATCHED_ANALYSES
from kb.parse.records import Record, Span
from kb.vault import Note, Vault
from kb.vault.citations import Resolved
from kb.vault.ids import last_name_key
from kb.vault.source_files import source_paths


class StoredFinding(Record, frozen=True):
    """A finding without its path. One that has a fix is never stored."""

    span: Span
    message: str
    help: str
    target: str
    rule: str

    @staticmethod
    def of(finding: Finding) -> "StoredFinding":
        return StoredFinding(
            finding.span, finding.message, finding.help, finding.target, finding.rule
        )

    def in_file(self, path: str) -> Finding:
        return Finding(self.span, self.message, self.help, self.target, path, (), self.rule)


class NoteRecord(Record, frozen=True):
    """The last run on one note. Other notes are given by their numbers, as `pack` writes them."""

    digest: bytes
    head_digest: bytes
    identity: tuple[str | None, ...]
    name_keys: tuple[str, ...]
    has_open_links: bool  # some link in it leads to no note, or not straight there
    cites: bytes
    converses: bytes  # the notes that it stores an edge of
    followed: bytes  # the notes whose edges its rules asked for
    findings: tuple[StoredFinding, ...]
    uncached_rules: tuple[str, ...]  # they read the whole vault or gave a fix, so they always run


class FindingsCache(msgspec.Struct):
    """The contents of the cache file."""

    setting: bytes  # a digest of what every finding depends on
    numbers: dict[str, int] = {}  # of the notes, by path
    records: dict[int, NoteRecord] = {}
    other_files: list[str] = []  # those that are no notes
    probes: dict[str, str | None] = {}  # each path that a link sought on disk, and what was there
    frontmatter_findings: list[tuple[str, StoredFinding]] | None = None  # with their paths


def setting_of(rules: Iterable[Rule], vault: Vault) -> bytes:
    """Return a digest of all that, if it changes, may change any finding."""
    names, files = vault.names, vault.files
    watched = [sorted(vault.analysis(analyse)) for analyse in WATCHED_ANALYSES]
    setting = [
        [rule.name for rule in rules],
        vault.config,
        ascii((watched, sorted(source_paths(vault)))),
        (sorted(names.prefixes), bool(names.citekeys())),  # these decide what counts as a link
    ]
    if files.symlinks:  # any file may then have more names
        setting.append(ascii(([note.path for note in vault.notes], files.others)))
    return hashlib.sha256(msgspec.msgpack.encode(setting)).digest()


def pack(notes: Collection[Note], numbers: dict[Note, int]) -> bytes:
    """Return the numbers of these notes as bytes, which `unpack` reads."""
    return array("I", list(map(numbers.__getitem__, notes))).tobytes() if notes else b""


def unpack(numbers: bytes) -> Sequence[int]:
    return array("I", numbers)


def name_keys(path: str, identity: tuple[str | None, ...]) -> tuple[str, ...]:
    """Return the `last_name_key` of each name that a note has."""
    id, _, *others = identity
    keys = [last_name_key(name) for name in (path, *others) if name]
    return tuple(keys if id == keys[0] else [*keys, last_name_key(id or "")])


def converses_of(references: Resolved) -> list[Note]:
    """Return the notes that a note stores an edge of, as `extended_by` stores an `extends`."""
    return [citation.source for citation in references.citations if citation.converse]
