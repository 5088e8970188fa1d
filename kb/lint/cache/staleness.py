"""Which notes' stored findings no longer hold.

They hold while the note is unchanged, as are the notes that its rules followed and all that those
cite. A file or a name that comes or goes counts as a change to every note that shares a name with
it, since it may capture their links, and to every note with a link that reaches no note.
"""

from kb.lint.cache.records import FindingsCache, converses_of, name_keys, unpack
from kb.vault import Note, Vault
from kb.vault.ids import identity, last_name_key


def find_stale_notes(cache: FindingsCache, vault: Vault) -> list[Note]:
    """Return the notes whose rules must run again. Number new notes, and forget deleted ones."""
    numbers, records = cache.numbers, cache.records
    new = [note for note in vault.notes if note.path not in numbers]
    numbers |= {note.path: number for number, note in enumerate(new, max(records, default=0) + 1)}
    earlier_files, cache.other_files = cache.other_files, vault.files.others
    if not records:
        return new
    edited = {
        note: record
        for note in vault.notes
        if (record := records.get(numbers[note.path]))
        and (record.digest != note.parsed.digest or not record.digest)
    }
    gone = []
    if len(numbers) > len(vault.notes):
        gone = [path for path in numbers if path not in vault]
    if not (new or edited or gone or earlier_files != cache.other_files):
        return []
    renamed = [note for note, record in edited.items() if record.identity != identity(note)]
    keys = set(map(last_name_key, set(earlier_files).symmetric_difference(cache.other_files)))
    keys.update(key for note in new + renamed for key in name_keys(note.path, identity(note)))
    keys.update(key for note in renamed for key in edited[note].name_keys)
    keys.update(key for path in gone for key in records[numbers[path]].name_keys)
    if keys or any(was.head_digest != note.parsed.head_digest for note, was in edited.items()):
        cache.frontmatter_findings = None
    changed = {numbers[path] for path in (*gone, *(note.path for note in (*new, *edited)))}
    stale = _affected(cache, vault, changed, keys)
    for path in gone:
        del records[numbers.pop(path)]
    return [note for note in vault.notes if numbers[note.path] in stale]


def _affected(cache: FindingsCache, vault: Vault, changed: set[int], keys: set[str]) -> set[int]:
    """Return the numbers of the notes that a change reaches. `keys` name what came or went."""
    records = cache.records
    if keys:
        changed = changed | {
            n for n, each in records.items() if not keys.isdisjoint(each.name_keys)
        }
    near = changed | {
        number
        for number, record in records.items()
        if (keys and record.has_open_links) or not changed.isdisjoint(unpack(record.cites))
    }
    # A converse, as it was stored or as it is now, is an edge of the note that it names.
    storing = [note for note in vault.notes if cache.numbers[note.path] in near]
    near.update(unpack(b"".join(records[number].converses for number in near & records.keys())))
    named = (end for note in storing for end in converses_of(vault.references(note)))
    near.update(cache.numbers[note.path] for note in named)
    return near | {
        n for n, record in records.items() if not near.isdisjoint(unpack(record.followed))
    }
