"""The pages about the whole vault: home and the lists."""

from collections import Counter, defaultdict
from heapq import nlargest
from typing import Any, NamedTuple

from kb.evidence import Verdict
from kb.site.excerpts import summary
from kb.site.library import listing_fields
from kb.site.publication import Publication
from kb.site.status import StatusReader
from kb.spelling import fold
from kb.vault import Note, Standing

PLAIN = "plain"

_INTRODUCTIONS = ("index", "readme", "home")
_MOST_CITED = 8


class Group(NamedTuple):
    """The notes that share a kind, a status, a tag or a folder."""

    name: str
    notes: list[Note]


Groups = dict[str, list[Group]]  # by kind, status and tag; the largest first


def grouped(publication: Publication) -> Groups:
    """Group the published notes by kind, by status and by tag."""
    found: dict[str, dict[str, Group]] = defaultdict(dict, kind={}, status={}, tag={})
    for note in sorted(publication.notes, key=_natural_order):
        status = [note.status] if note.status and note.standing else []
        for by, names in (
            ("kind", [note.kind_name or PLAIN]),
            ("status", status),
            ("tag", note.tags),
        ):
            for name in names:
                if (group := found[by].get(key := fold(name))) is None:
                    group = found[by][key] = Group(name, [])
                group.notes.append(note)
    return {
        by: sorted(groups.values(), key=lambda g: -len(g.notes)) for by, groups in found.items()
    }


def _natural_order(note: Note) -> tuple[str, int, str]:
    """Return a sort key: numbered notes by kind and number, and then the rest by title."""
    if note.kind and note.kind.numbered:
        return note.kind.name, len(note.id), note.id
    return "~", 0, note.title.casefold()


def home_values(
    publication: Publication, status_reader: StatusReader, groups: Groups
) -> dict[str, Any]:
    """Return the variables of the template `home.html`, except for the worklist."""
    notes = publication.notes
    assessments = map(status_reader.assessment, notes)
    verdicts = Counter(
        found.verdict for found in assessments if found.verdict is not Verdict.UNCHECKED
    )
    citer_counts = {note: len({c.source for c in publication.cited_by(note)}) for note in notes}
    most_cited = nlargest(_MOST_CITED, notes, key=citer_counts.__getitem__)
    introduction = next((n for name in _INTRODUCTIONS for n in notes if n.id.lower() == name), None)
    return {
        "notes": len(notes),
        "citations": sum(citer_counts.values()),
        "findings": status_reader.finding_counts(),
        "verdicts": [
            (verdict, verdicts[verdict]) for verdict in (*Verdict, None) if verdicts[verdict]
        ],
        "kinds": [(group, _standing_counts(group.notes)) for group in groups["kind"]],
        "tags": groups["tag"][:24],
        "most_cited": [(note, citer_counts[note]) for note in most_cited if citer_counts[note]],
        "introduction": introduction and (introduction, summary(introduction, publication)),
        "shelves": _library_pages_by_folder(publication),
    }


def _standing_counts(notes: list[Note]) -> list[tuple[Standing, int]]:
    """Count the notes that are in force, pending and retired, leaving out any zero."""
    totals = Counter(note.standing for note in notes)
    return [(standing, totals[standing]) for standing in Standing if totals[standing]]


def _library_pages_by_folder(publication: Publication) -> list[Group]:
    """Group a library's pages by folder. A `_category.md` there may name the group."""
    shelves: dict[str, Group] = {}
    for note in publication.notes:
        if listing_fields(note):
            folder = note.path.rpartition("/")[0]
            category = publication.vault.get(f"{folder}/_category.md")
            if category and category in publication:
                name = category.title
            else:
                name = folder.rpartition("/")[2]
            shelves.setdefault(folder, Group(name or "Pages", [])).notes.append(note)
    return list(shelves.values())
