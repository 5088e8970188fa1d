"""Linting a whole vault, and running again only the rules whose input has changed."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import msgspec

from kb.lint.findings import Finding
from kb.lint.memory import Entry, Kept, Memory, bring_up_to_date, converses_of, keys_of, setting_of
from kb.lint.registry import Rule
from kb.lint.running import check_note, check_vault
from kb.vault import Note, Vault
from kb.vault.cache import Cache
from kb.vault.names import identity
from kb.vault.pool import can_fork, in_processes, usable_cores

_CODE = ["parse", "vault", "evidence", "graph", "lint", "lint/rules"]
_NOTES_A_WORKER = 2_500  # fewer would not pay for its start

_Share = tuple[dict[int, Entry], dict[str, str | None]]  # with the paths that were sought on disk

_inherited: list[Callable[[int], _Share]] = []  # what a forked worker is to do


def run_all(rules: Sequence[Rule], vault: Vault) -> list[Finding]:
    cache = Cache(vault.root, "findings", Memory, _CODE)
    memory, setting = cache.load(), setting_of((rule.name for rule in rules), vault)
    if not (memory and memory.setting == setting and vault.resolver.finds_again(memory.probes)):
        memory = Memory(setting)
    note_rules, stale = [rule for rule in rules if rule.per_note], bring_up_to_date(memory, vault)
    for entries, probes in _in_shares(note_rules, vault, memory, stale):
        memory.entries |= entries
        memory.probes |= probes
    if stale or memory.of_heads is None:
        if memory.of_heads is None:
            found = check_vault((rule for rule in rules if rule.reads_heads_only), vault)
            memory.of_heads = [(finding.path, Kept.of(finding)) for finding in found]
        memory.probes |= vault.resolver.probes
        cache.store(memory)
    findings = [kept.recalled(path) for path, kept in memory.of_heads]
    for path, number in memory.numbers.items():
        if (entry := memory.entries[number]).findings:
            findings += [kept.recalled(path) for kept in entry.findings]
        if entry.repeated:
            repeated = (rule for rule in note_rules if rule.name in entry.repeated)
            findings += check_note(repeated, vault, vault.by_path[path]).findings
    findings += check_vault((r for r in rules if not (r.per_note or r.reads_heads_only)), vault)
    return findings


def _in_shares(
    rules: list[Rule], vault: Vault, memory: Memory, notes: list[Note]
) -> Iterator[_Share]:
    workers = min(usable_cores(), len(notes) // _NOTES_A_WORKER)
    if workers < 2 or not can_fork():
        yield _check_share(rules, vault, memory, notes, 1, 0)
        return
    _inherited.append(partial(_check_share, rules, vault, memory, notes, workers))
    try:
        for encoded in in_processes(_do_inherited, range(workers), workers):
            yield msgspec.msgpack.decode(encoded, type=_Share)
    finally:
        _inherited.pop()


def _do_inherited(share: int) -> bytes:
    return msgspec.msgpack.encode(_inherited[-1](share))


def _check_share(
    rules: list[Rule], vault: Vault, memory: Memory, notes: list[Note], shares: int, share: int
) -> _Share:
    entries = {}
    for note in notes[len(notes) * share // shares : len(notes) * (share + 1) // shares]:
        entries[memory.numbers[note.path]] = _entry(rules, vault, memory, note)
        if shares > 1:
            vault.forget_links(note)
    return entries, vault.resolver.probes


def _entry(rules: list[Rule], vault: Vault, memory: Memory, note: Note) -> Entry:
    found, followed, wide = check_note(
        () if note.path in vault.source_texts else rules, vault, note
    )
    repeated = {*wide, *(finding.rule for finding in found if finding.fix)}
    parsed, references, links = note.parsed, vault.references(note), vault.links(note)
    loose_ends = (
        references.misses,
        references.outside,
        links.misses,
        links.files,
        parsed.definitions,
    )
    return Entry(
        parsed.digest,
        parsed.head_digest,
        identity(note),
        keys_of(note),
        any(loose_ends),
        memory.pack(references.notes() + links.notes()),
        memory.pack(converses_of(note, vault)),
        memory.pack(followed),
        tuple([Kept.of(finding) for finding in found if finding.rule not in repeated]),
        tuple(sorted(repeated)),
    )
