"""A result for each note, kept from run to run, and worked out again where a change reaches it.

A table holds the facts of the vault that it was made from, and the numbers of all that each row
read. A row is stale if one of those numbers is in the difference between that vault and this one.
"""

import os
import sys
from array import array
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Self

import msgspec
from msgspec import Struct

from kb import progress
from kb.vault.citations import Resolved
from kb.vault.index.facts import difference, holders, names_in
from kb.vault.index.rows import Rows
from kb.vault.keys import ANY_NAME, SKIPPED_FILES, converses_number, name_number, number_of
from kb.vault.names import SKIPPED_FOLDERS
from kb.vault.notes import Note
from kb.vault.suggestions import Suggestions

if TYPE_CHECKING:
    from kb.vault.index.snapshot import Snapshot

_NOTES_A_WORKER = 2_500  # fewer would not pay for its start
_WORTH_STORING = 500  # rows, even if they are of a vault that is not on disk
_MOST_SEARCHED = 20  # with more numbers than this, one look at each row is quicker than searches


class Reads(Struct):
    """What was read to work out one row."""

    numbers: set[int] = set()
    misspelt: set[str] = set()  # the names for which a suggestion was sought
    is_unsure: bool = False  # it read something that cannot be recorded, so the row is not kept

    def add_name(self, name: str) -> None:
        self.numbers.update((name_number(name), SKIPPED_FILES))

    def add_resolved(self, resolved: Resolved) -> Self:
        """Add the notes that some links reached, and the names that reached none directly."""
        self.numbers.update([note.number for note in resolved.notes()])
        for name in resolved.open_names:
            self.add_name(name)
        return self


class Table(Struct):
    """The fields that change the least come first, so that storing a change writes little."""

    setting: bytes
    rows: Rows = msgspec.field(default_factory=Rows)  # by the numbers of the notes
    summary: Rows = msgspec.field(default_factory=Rows)
    probes: dict[str, str | None] = {}  # each path that was sought on disk, and what was there
    unsure: set[int] = set()  # the rows that are always stale
    state: bytes = b""  # a digest of the facts, once it is stored
    edition: bytes = b""  # is the same in its `Basis`


class Basis(Struct):
    """What a table was made from. It is read from the store only if something has changed."""

    reads: Rows = msgspec.field(default_factory=Rows)
    facts: bytes = b""
    misspelt: set[str] = set()
    edition: bytes = b""


class Recipe(Struct, frozen=True):
    """How to work out a table."""

    name: str
    work: str  # what to call it while the user waits
    derive: Callable[[Note], tuple[bytes, Reads]]
    setting: bytes = b""  # a digest of anything else that every row depends on
    # If not, a row depends on the names and kinds of other notes, and on nothing else in them.
    reads_other_notes: bool = False
    uses_workers: bool = True
    notes_a_job: int = 250
    # Returns the rows that are stale for a reason which the vault's facts do not show.
    outdated: Callable[[Table], set[int]] | None = None
    # Takes some rows as `derive` gave them, and returns them as they are kept. No worker runs it.
    finish: Callable[[dict[int, bytes]], dict[int, bytes]] = dict
    # Takes the earlier table, the stale notes and the new rows. Returns the summary of all rows.
    summarise: Callable[[Table, list[Note], dict[int, bytes]], Rows] | None = None


class _Update(Struct):
    """The rows that were worked out again, and what they read."""

    rows: dict[int, bytes] = {}
    reads: dict[int, bytes] = {}
    misspelt: set[str] = set()
    unsure: set[int] = set()
    probes: dict[str, str | None] = {}


_Job = Callable[[], _Update]

_inherited: list[_Job] = []  # by forked workers, which is why a job need not be sent to them


def current_table(recipe: Recipe, vault: "Snapshot") -> Table:
    """Return the table as it is for this vault, from the latest one in memory or in the store."""
    setting, basis_name = vault.setting + recipe.setting, f"basis of {recipe.name}"
    table, basis = vault.latest_tables.get(recipe.name, (None, None))
    table = table or vault.store.read(recipe.name, Table)
    if table is None or table.setting != setting:
        table, basis = Table(setting), Basis()
    probes = vault.names.changed_probes(table.probes)
    is_same = basis.facts == vault.facts if basis else table.state == vault.state
    doubtful = table.unsure | recipe.outdated(table) if recipe.outdated else table.unsure
    if is_same and not (probes or doubtful):
        vault.latest_tables[recipe.name] = table, basis
        return table
    basis = basis or vault.store.read(basis_name, Basis)
    if basis is None or basis.edition != table.edition:
        table, basis = Table(setting), Basis()

    stale = _stale_rows(recipe, vault, basis, probes) | doubtful
    notes = sorted(_notes_among(stale, vault), key=lambda note: note.path)
    update = _derive(recipe, vault, notes, stale)
    summary = recipe.summarise(table, notes, update.rows) if recipe.summarise else table.summary
    rows, reads = table.rows.updated(update.rows), basis.reads.updated(update.reads)
    edition, probed = os.urandom(8), table.probes | update.probes | vault.names.probes
    table = Table(setting, rows, summary, probed, update.unsure, b"", edition)
    basis = Basis(reads, vault.facts, basis.misspelt | update.misspelt, edition)
    if vault.is_on_disk or len(stale) >= _WORTH_STORING:
        table.state, table.rows, table.summary = vault.state, rows.tidied(), summary.tidied()
        basis.reads = reads.tidied()
        vault.store.write({recipe.name: table, basis_name: basis})
    vault.latest_tables[recipe.name] = table, basis
    return table


def _stale_rows(
    recipe: Recipe, vault: "Snapshot", basis: Basis, probes: dict[str, str | None]
) -> set[int]:
    """Return the numbers of the notes that are new, are gone, or read something that changed.

    `probes` has each path at which the disk has changed, with what was there before.
    """
    if not basis.facts:
        return set(vault.by_number)
    notes, names = difference(basis.facts, vault.facts)
    names |= {SKIPPED_FILES if path == SKIPPED_FOLDERS else name_number(path) for path in probes}
    names |= {name_number(earlier) for earlier in probes.values() if earlier}
    if names and vault.files.symlinks:  # any file may then have any name
        return notes | {number for number, _ in basis.reads.items()}
    changed = _reached_by_names(names, vault, basis) if names else set()
    if recipe.reads_other_notes:
        ends = (end for note in _notes_among(notes, vault) for end in vault.edges.stored_for(note))
        changed |= notes | set(map(converses_number, ends))
    if len(changed) > _MOST_SEARCHED:
        reads = ((number, memoryview(row).cast("Q")) for number, row in basis.reads.items())
        return notes | {number for number, read in reads if not changed.isdisjoint(read)}
    return notes.union(*(basis.reads.containing(n.to_bytes(8, sys.byteorder)) for n in changed))


def _reached_by_names(names: set[int], vault: "Snapshot", basis: Basis) -> set[int]:
    """Return the numbers of all that may differ because these names came or went.

    A new name may capture the links to any file that shares it, or be the one that a broken link
    was meant to have.
    """
    files = holders(vault.facts, names)
    notes = _notes_among(files, vault)
    # A second file with some id answers to none of its names, so they come and go with the first.
    more = {n for note in notes for n in memoryview(names_in(note.facts)).cast("Q")[::3]} - names
    changed = {ANY_NAME, *names, *more, *files, *holders(vault.facts, more)}
    changed |= holders(basis.facts, names)
    if basis.misspelt:
        others = [path for path in vault.files.others if number_of(path) in files]
        among = Suggestions(notes, others, vault.config)
        changed |= {name_number(name) for name in basis.misspelt if among.closest_file(name)}
    return changed


def _notes_among(numbers: set[int], vault: "Snapshot") -> list[Note]:
    return [note for number in numbers if (note := vault.by_number.get(number))]


def _derive(recipe: Recipe, vault: "Snapshot", notes: list[Note], stale: set[int]) -> _Update:
    """Work out the rows of these notes. Any other stale row is of a note that is gone."""
    jobs: list[_Job] = [
        partial(_derive_some, recipe, vault, notes[start : start + recipe.notes_a_job])
        for start in range(0, len(notes), recipe.notes_a_job)
    ]
    whole = _Update(dict.fromkeys(stale, b""), dict.fromkeys(stale, b""))
    workers = len(notes) // _NOTES_A_WORKER if recipe.uses_workers else 1
    with progress.reporting(recipe.work) as report:
        for number, update in enumerate(_run(jobs, workers), 1):
            whole.rows |= recipe.finish(update.rows)
            whole.unsure |= update.unsure
            whole.reads |= update.reads
            whole.misspelt |= update.misspelt
            whole.probes |= update.probes
            report(min(number * recipe.notes_a_job, len(notes)), len(notes))
    return whole


def _derive_some(recipe: Recipe, vault: "Snapshot", notes: list[Note]) -> _Update:
    update, reported = _Update(), len(vault.names.probes)
    for note in notes:
        update.rows[note.number], reads = recipe.derive(note)
        update.reads[note.number] = array("Q", reads.numbers).tobytes()
        update.misspelt |= reads.misspelt
        if reads.is_unsure:
            update.unsure.add(note.number)
    # A worker has reported its earlier probes with its earlier jobs.
    update.probes = dict(islice(vault.names.probes.items(), reported, None))
    return update


def _run(jobs: list[_Job], workers: int) -> Iterator[_Update]:
    """Yield each job's update, from forked workers if there are to be several."""
    from kb.vault.pool import can_fork, in_processes

    if workers < 2 or _inherited or not can_fork():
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
