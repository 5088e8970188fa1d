"""What the last lint found and read, and which notes' findings still stand.

They stand while the note is unchanged, as are the notes that its rules followed and all that those
cite. A file or a name that comes or goes counts as a change to every note that shares a name with
it, since it may capture their links, and to every note with a link that reaches no note.
"""

import hashlib
from array import array
from collections.abc import Collection, Iterable, Sequence

import msgspec

from kb.evidence.store import stored_ids
from kb.lint.findings import Finding
from kb.parse.records import Record, Span
from kb.vault import Note, Vault
from kb.vault.citations import Resolved
from kb.vault.names import identity, last_name_key


class Kept(Record, frozen=True):
    """A finding that has no fix."""

    span: Span
    message: str
    help: str
    target: str
    rule: str

    @staticmethod
    def of(finding: Finding) -> "Kept":
        return Kept(finding.span, finding.message, finding.help, finding.target, finding.rule)

    def recalled(self, path: str) -> Finding:
        return Finding(self.span, self.message, self.help, self.target, path, (), self.rule)


class Entry(Record, frozen=True):
    """Of one note. Other notes are given by their numbers, packed."""

    digest: bytes
    head_digest: bytes
    identity: tuple[str | None, ...]
    keys: tuple[str, ...]  # of its names
    is_loose: bool  # some link in it leads to no note, or not straight there
    cites: bytes
    converses: bytes  # the notes that it stores an edge of
    followed: bytes
    findings: tuple[Kept, ...]
    repeated: tuple[str, ...]  # the rules that read more, or gave a fix: they run every time


class Memory(msgspec.Struct):
    setting: bytes  # a digest of what every finding depends on
    numbers: dict[str, int] = {}  # by path
    entries: dict[int, Entry] = {}
    others: list[str] = []  # the files that are no notes
    probes: dict[str, str | None] = {}
    of_heads: list[tuple[str, Kept]] | None = None  # the findings of rules that read only heads


def numbered(memory: Memory, vault: Vault) -> dict[Note, int]:
    return {note: memory.numbers[path] for path, note in vault.by_path.items()}


def pack(notes: Collection[Note], numbers: dict[Note, int]) -> bytes:
    return array("I", list(map(numbers.__getitem__, notes))).tobytes() if notes else b""


def setting_of(rules: Iterable[str], vault: Vault) -> bytes:
    names, listing = vault.names, vault.listing
    setting = (
        list(rules),
        vault.config,
        ascii((sorted(vault.analysis(stored_ids)), sorted(vault.source_texts))),
        (sorted(names.prefixes), bool(names.by_citekey)),  # these decide what counts as a link
        listing.symlinks and ascii((list(vault.by_path), listing.others)),  # a file has more names
    )
    return hashlib.sha256(msgspec.msgpack.encode(setting)).digest()


def keys_of(path: str, names: tuple[str | None, ...]) -> tuple[str, ...]:
    """`names` are the note's `identity`."""
    id, _, *others = names
    keys = [last_name_key(name) for name in (path, *others) if name]
    return tuple(keys if id == keys[0] else [*keys, last_name_key(id or "")])


def converses_of(references: Resolved) -> list[Note]:
    return [citation.source for citation in references.citations if citation.converse]


def bring_up_to_date(memory: Memory, vault: Vault) -> list[Note]:
    """Numbers the new notes and forgets the deleted. Gives those whose rules must run again."""
    numbers, entries = memory.numbers, memory.entries
    new = [note for note in vault.notes if note.path not in numbers]
    numbers |= {note.path: number for number, note in enumerate(new, max(entries, default=0) + 1)}
    others, memory.others = memory.others, vault.listing.others
    if not entries:
        return new
    edited = [
        note
        for note in vault.notes
        if (entry := entries.get(numbers[note.path]))
        and (entry.digest != note.parsed.digest or not entry.digest)
    ]
    gone = list(numbers.keys() - vault.by_path.keys()) if len(numbers) > len(vault.notes) else []
    if not (new or edited or gone or others != memory.others):
        return []
    was = {note: entries[numbers[note.path]] for note in edited}
    renamed = [note for note, entry in was.items() if entry.identity != identity(note)]
    keys = set(map(last_name_key, set(others).symmetric_difference(memory.others)))
    keys.update(key for note in new + renamed for key in keys_of(note.path, identity(note)))
    keys.update(key for note in renamed for key in was[note].keys)
    keys.update(key for path in gone for key in entries[numbers[path]].keys)
    if keys or any(entry.head_digest != note.parsed.head_digest for note, entry in was.items()):
        memory.of_heads = None
    changed = {numbers[path] for path in (*gone, *(note.path for note in new + edited))}
    stale = _affected(memory, vault, changed, keys)
    for path in gone:
        del entries[numbers.pop(path)]
    return [note for note in vault.notes if numbers[note.path] in stale]


def _affected(memory: Memory, vault: Vault, changed: set[int], keys: set[str]) -> set[int]:
    """`keys` are those of the names that came or went."""
    entries = memory.entries
    if keys:
        changed = changed | {n for n, entry in entries.items() if not keys.isdisjoint(entry.keys)}
    near = changed | {
        number
        for number, entry in entries.items()
        if (keys and entry.is_loose) or not changed.isdisjoint(_unpack(entry.cites))
    }
    # A converse, as it was stored or as it is now, is an edge of the note that it names.
    storing = [note for note in vault.notes if memory.numbers[note.path] in near]
    near.update(_unpack(b"".join(entries[number].converses for number in near & entries.keys())))
    named = (end for note in storing for end in converses_of(vault.references(note)))
    near.update(memory.numbers[note.path] for note in named)
    return near | {
        n for n, entry in entries.items() if not near.isdisjoint(_unpack(entry.followed))
    }


def _unpack(numbers: bytes) -> Sequence[int]:
    return array("I", numbers)
