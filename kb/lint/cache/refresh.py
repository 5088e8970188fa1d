"""Bringing the cache up to date, on every core if much has changed."""

import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import msgspec

from kb.lint.cache.records import (
    FindingsCache,
    NoteRecord,
    StoredFinding,
    converses_of,
    name_keys,
    pack,
    setting_of,
)
from kb.lint.cache.staleness import find_stale_notes
from kb.lint.rule import Rule, Scope
from kb.lint.running import RulesByNeed, Work, by_need, check_note, check_vault
from kb.vault import Note, Vault
from kb.vault.cache import Cache
from kb.vault.ids import identity
from kb.vault.pool import can_fork, in_processes
from kb.vault.source_files import source_paths

_NOTES_A_WORKER = 2_500  # fewer would not pay for its start
_NOTES_A_JOB = 250


class _Update(msgspec.Struct):
    """What one job adds to the cache."""

    records: dict[int, NoteRecord]
    probes: dict[str, str | None]
    frontmatter_findings: list[tuple[str, StoredFinding]] | None = None


_Job = Callable[[], _Update]

_inherited: list[_Job] = []  # by forked workers, which is why a job need not be sent to them


def work_left_by_cache(rules: list[Rule], vault: Vault) -> Work:
    """Return the cached findings of the whole vault, and the rules that cannot be cached."""
    cache = _refreshed(rules, vault)
    known = [stored.in_file(path) for path, stored in cache.frontmatter_findings or ()]
    notes = []
    for path, number in cache.numbers.items():
        record = cache.records[number]
        if record.findings:
            known += [stored.in_file(path) for stored in record.findings]
        if record.uncached_rules:
            uncached = by_need(rule for rule in rules if rule.name in record.uncached_rules)
            notes.append((vault.at(path), uncached))
    return Work(known, notes, [rule for rule in rules if rule.scope is Scope.VAULT])


def _refreshed(rules: list[Rule], vault: Vault) -> FindingsCache:
    """Load the cache, run the rules wherever it is stale, and store and return it."""
    # Each choice of rules has its own file, so that `--select` does not evict a full run.
    choice = zlib.crc32(ascii([rule.name for rule in rules]).encode())
    file = Cache(vault.root, f"findings-{choice:08x}", FindingsCache)
    cache, setting = file.load(), setting_of(rules, vault)
    if not (cache and cache.setting == setting and vault.names.probes_still_hold(cache.probes)):
        cache = FindingsCache(setting)
    stale = find_stale_notes(cache, vault)
    jobs: list[_Job] = []
    if cache.frontmatter_findings is None:
        jobs.append(partial(_check_frontmatter, rules, vault))
    if stale:
        numbers = {note: cache.numbers[note.path] for note in vault.notes}
        for start in range(0, len(stale), _NOTES_A_JOB):
            batch = stale[start : start + _NOTES_A_JOB]
            jobs.append(partial(_check_notes, by_need(rules), vault, numbers, batch))
    for update in _run_jobs(jobs, len(stale) // _NOTES_A_WORKER):
        cache.records |= update.records
        cache.probes |= update.probes
        if update.frontmatter_findings is not None:
            cache.frontmatter_findings = update.frontmatter_findings
    if jobs:
        cache.probes |= vault.names.probes
        file.store(cache)
    return cache


def _run_jobs(jobs: list[_Job], workers: int) -> Iterator[_Update]:
    """Yield each job's update, from forked workers if there are to be several."""
    if workers < 2 or not can_fork():
        yield from (job() for job in jobs)
        return
    _inherited[:] = jobs
    try:
        for encoded in in_processes(_run_inherited, range(len(jobs)), workers):
            yield msgspec.msgpack.decode(encoded, type=_Update)
    finally:
        _inherited.clear()


def _run_inherited(number: int) -> bytes:
    return msgspec.msgpack.encode(_inherited[number]())


def _check_frontmatter(rules: list[Rule], vault: Vault) -> _Update:
    found = [
        (finding.path, StoredFinding.of(finding))
        for rule in rules
        if rule.scope is Scope.FRONTMATTER
        for finding in check_vault(rule, vault)
    ]
    return _Update({}, vault.names.probes, found)


def _check_notes(
    rules: RulesByNeed, vault: Vault, numbers: dict[Note, int], notes: list[Note]
) -> _Update:
    """Return these notes' records, and the paths that their links sought on disk.

    A source text gets a record too, and no rule runs on it.
    """
    source_texts, reported = source_paths(vault), len(vault.names.probes)
    records = {
        numbers[note]: _record({} if note.path in source_texts else rules, vault, numbers, note)
        for note in notes
    }
    # A worker has reported its earlier probes with its earlier jobs.
    return _Update(records, dict(islice(vault.names.probes.items(), reported, None)))


def _record(rules: RulesByNeed, vault: Vault, numbers: dict[Note, int], note: Note) -> NoteRecord:
    """Run the rules on a note, and return what the cache stores about it."""
    found, reads, whole_vault_rules = check_note(rules, vault, note)
    uncached = {*whole_vault_rules, *(finding.rule for finding in found if finding.fix)}
    parsed, references, links = note.parsed, reads.references(note), reads.links(note)
    open_links = references.misses or references.outside or links.misses or links.files
    names = identity(note)
    return NoteRecord(
        parsed.digest,
        parsed.head_digest,
        names,
        name_keys(note.path, names),
        bool(open_links or parsed.definitions),
        pack(references.notes() + links.notes(), numbers),
        pack(converses_of(references), numbers),
        pack(reads.followed - {note}, numbers),
        tuple([StoredFinding.of(finding) for finding in found if finding.rule not in uncached]),
        tuple(sorted(uncached)) if uncached else (),
    )
