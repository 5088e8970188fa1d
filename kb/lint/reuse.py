"""Linting a whole vault, and running again only the rules whose input has changed."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

import msgspec

from kb.lint.findings import Finding
from kb.lint.memory import (
    Entry,
    Kept,
    Memory,
    bring_up_to_date,
    converses_of,
    keys_of,
    numbered,
    pack,
    setting_of,
)
from kb.lint.registry import Rule
from kb.lint.running import RulesByNeed, by_need, check_note, check_vault
from kb.vault import Note, Vault
from kb.vault.cache import Cache
from kb.vault.names import identity
from kb.vault.pool import can_fork, in_processes

_CODE = ["parse", "vault", "evidence", "graph", "lint", "lint/rules"]
_NOTES_A_WORKER = 2_500  # fewer would not pay for its start
_NOTES_A_JOB = 250


class _Share(msgspec.Struct):
    """What one job adds to the memory."""

    entries: dict[int, Entry]
    probes: dict[str, str | None]
    of_heads: list[tuple[str, Kept]] | None = None


_Job = Callable[[], _Share]

_inherited: list[_Job] = []  # by forked workers, which is why a job need not be sent to them


def run_all(rules: Sequence[Rule], vault: Vault) -> list[Finding]:
    cache = Cache(vault.root, "findings", Memory, _CODE)
    memory, setting = cache.load(), setting_of((rule.name for rule in rules), vault)
    if not (memory and memory.setting == setting and vault.resolver.finds_again(memory.probes)):
        memory = Memory(setting)
    stale, has_heads = bring_up_to_date(memory, vault), memory.of_heads is not None
    of_heads = partial(_of_heads, [rule for rule in rules if rule.reads_heads_only], vault)
    numbers = numbered(memory, vault) if stale else {}
    jobs: list[_Job] = [
        partial(_check, by_need(rules), vault, numbers, part) for part in _parts(stale)
    ]
    for share in _run_jobs(jobs if has_heads else [of_heads, *jobs], len(stale)):
        memory.entries |= share.entries
        memory.probes |= share.probes
        memory.of_heads = memory.of_heads if share.of_heads is None else share.of_heads
    if stale or not has_heads:
        memory.probes |= vault.resolver.probes
        cache.store(memory)
    findings = [kept.recalled(path) for path, kept in memory.of_heads or ()]
    for path, number in memory.numbers.items():
        if (entry := memory.entries[number]).findings:
            findings += [kept.recalled(path) for kept in entry.findings]
        if entry.repeated:
            repeated = by_need(rule for rule in rules if rule.name in entry.repeated)
            findings += check_note(repeated, vault, vault.by_path[path]).findings
    findings += check_vault((r for r in rules if not (r.per_note or r.reads_heads_only)), vault)
    return findings


def _parts(notes: list[Note]) -> list[list[Note]]:
    return [notes[start : start + _NOTES_A_JOB] for start in range(0, len(notes), _NOTES_A_JOB)]


def _run_jobs(jobs: list[_Job], notes: int) -> Iterator[_Share]:
    if (workers := notes // _NOTES_A_WORKER) < 2 or not can_fork():
        yield from (job() for job in jobs)
        return
    _inherited[:] = jobs
    try:
        for encoded in in_processes(_run_inherited, range(len(jobs)), workers):
            yield msgspec.msgpack.decode(encoded, type=_Share)
    finally:
        _inherited.clear()


def _run_inherited(number: int) -> bytes:
    return msgspec.msgpack.encode(_inherited[number]())


def _of_heads(rules: list[Rule], vault: Vault) -> _Share:
    found = [(finding.path, Kept.of(finding)) for finding in check_vault(rules, vault)]
    return _Share({}, vault.resolver.probes, found)


def _check(rules: RulesByNeed, vault: Vault, numbers: dict[Note, int], notes: list[Note]) -> _Share:
    entries, known = {}, len(vault.resolver.probes)
    for note in notes:
        entries[numbers[note]] = _entry(rules, vault, numbers, note)
        if _inherited:
            vault.forget_links(note)
    # What a worker has sought before, it has told already.
    return _Share(entries, dict(islice(vault.resolver.probes.items(), known, None)))


def _entry(rules: RulesByNeed, vault: Vault, numbers: dict[Note, int], note: Note) -> Entry:
    found, followed, wide = check_note(
        {} if note.path in vault.source_texts else rules, vault, note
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
        names := identity(note),
        keys_of(note.path, names),
        any(loose_ends),
        pack(references.notes() + links.notes(), numbers),
        pack(converses_of(references), numbers),
        pack(followed - {note}, numbers),
        tuple([Kept.of(finding) for finding in found if finding.rule not in repeated]),
        tuple(sorted(repeated)) if repeated else (),
    )
