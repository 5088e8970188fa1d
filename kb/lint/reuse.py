"""Linting a whole vault, and running again only the rules whose input has changed.

A note's findings stand while that note is unchanged, as are the notes that its rules followed and
all that those cite. A rule that read more than that is run every time. A new, deleted or renamed
file or name could change where any link leads, so then everything is.
"""

import hashlib
from array import array
from collections.abc import Iterable, Sequence

import msgspec

from kb.evidence.store import stored_ids
from kb.lint.findings import Finding
from kb.lint.registry import Rule
from kb.lint.running import check_note, check_vault
from kb.parse.records import Record, Span
from kb.vault import Note, Vault
from kb.vault.cache import Cache
from kb.vault.names import identity

_CODE = ["parse", "vault", "evidence", "graph", "lint", "lint/rules"]


class _Kept(Record, frozen=True):
    """A finding that has no fix."""

    span: Span
    message: str
    help: str
    target: str
    rule: str


class _Entry(Record, frozen=True):
    """Of one note. Other notes are given by their places in the vault's order."""

    digest: bytes
    cites: bytes
    followed: bytes
    findings: tuple[_Kept, ...]
    repeated: tuple[str, ...]  # the rules that are run every time


class _Memory(msgspec.Struct):
    setting: bytes  # a digest of the rules, the configuration and the list of files
    heads: bytes = b""
    names: bytes = b""
    probes: dict[str, str | None] = {}
    entries: dict[int, _Entry] = {}
    of_heads: list[tuple[str, _Kept]] = []  # by path: the findings of rules that read only heads


def run_all(rules: Sequence[Rule], vault: Vault, notes: Sequence[Note]) -> list[Finding]:
    cache = Cache(vault.root, "findings", _Memory, _CODE)
    heads = _digest([note.parsed.head_digest for note in vault.notes])
    memory = _still_valid(cache.load(), rules, vault, heads)
    stale = _stale(memory, vault)
    findings = _check_notes([rule for rule in rules if rule.per_note], vault, memory, notes, stale)
    if memory.heads != heads:
        found = check_vault((rule for rule in rules if rule.reads_heads_only), vault)
        memory.of_heads = [(finding.path, _keep(finding)) for finding in found]
    findings += [_recall(kept, path) for path, kept in memory.of_heads]
    findings += check_vault((r for r in rules if not (r.per_note or r.reads_heads_only)), vault)
    if stale or memory.heads != heads:
        memory.heads, memory.probes = heads, vault.resolver.probes
        cache.store(memory)
    return findings


def _still_valid(
    memory: _Memory | None, rules: Sequence[Rule], vault: Vault, heads: bytes
) -> _Memory:
    """`memory` if every link still leads where it did, else an empty one."""
    setting = _digest(
        [rule.name for rule in rules],
        vault.config,
        list(vault.by_path),
        sorted(vault.source_texts),
        ascii((vault.listing.others, sorted(vault.analysis(stored_ids)))),
    )
    if memory and memory.heads == heads:
        names = memory.names
    else:
        names = _digest([identity(note) for note in vault.notes])
    is_same = memory and (memory.setting, memory.names) == (setting, names)
    if memory and is_same and vault.resolver.finds_again(memory.probes):
        return memory
    return _Memory(setting, names=names)


def _stale(memory: _Memory, vault: Vault) -> set[int]:
    entries = memory.entries
    if not entries:
        return set(range(len(vault.notes)))
    changed = {
        place
        for place, note in enumerate(vault.notes)
        if entries[place].digest != note.parsed.digest or not note.parsed.digest
    }
    if not changed:
        return changed
    # A note that stores a converse changes the edges of the note that it names, or did name.
    places = {note: place for place, note in enumerate(vault.notes)}
    near = changed | {
        place for place, e in entries.items() if not changed.isdisjoint(_unpack(e.cites))
    }
    for place in changed:
        near.update(_unpack(entries[place].cites))
        near.update(places[other] for other in vault.references(vault.notes[place]).notes())
    return near | {
        place for place, e in entries.items() if not near.isdisjoint(_unpack(e.followed))
    }


def _check_notes(
    rules: list[Rule], vault: Vault, memory: _Memory, notes: Sequence[Note], stale: set[int]
) -> list[Finding]:
    places = {note: place for place, note in enumerate(vault.notes)} if stale else {}
    linted, findings = set(notes), []
    for place, note in enumerate(vault.notes):
        if place in stale:
            found, followed, wide = check_note(rules if note in linted else (), vault, note)
            repeated = {*wide, *(finding.rule for finding in found if finding.fix)}
            memory.entries[place] = _Entry(
                note.parsed.digest,
                _pack(places, vault.references(note).notes() + vault.links(note).notes()),
                _pack(places, followed),
                tuple(_keep(finding) for finding in found if finding.rule not in repeated),
                tuple(sorted(repeated)),
            )
            findings += found
            continue
        entry = memory.entries[place]
        if entry.findings:
            findings += [_recall(kept, note.path) for kept in entry.findings]
        if entry.repeated:
            findings += check_note(
                (r for r in rules if r.name in entry.repeated), vault, note
            ).findings
    return findings


def _pack(places: dict[Note, int], notes: Iterable[Note]) -> bytes:
    return array("I", map(places.__getitem__, notes)).tobytes()


def _unpack(places: bytes) -> Sequence[int]:
    return array("I", places)


def _keep(finding: Finding) -> _Kept:
    return _Kept(finding.span, finding.message, finding.help, finding.target, finding.rule)


def _recall(kept: _Kept, path: str) -> Finding:
    return Finding(kept.span, kept.message, kept.help, kept.target, path, (), kept.rule)


def _digest(*values: object) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(values)).digest()
