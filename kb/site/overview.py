"""The pages about the whole vault: home and the lists."""

from collections import Counter, defaultdict
from heapq import nlargest
from typing import Any, NamedTuple

from kb.evidence.records import Verdict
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
    name: str
    notes: list[Note]


Groups = dict[str, list[Group]]  # by kind, status and tag; the largest first


def grouped(publication: Publication) -> Groups:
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
    if note.kind and note.kind.numbered:
        return note.kind.name, len(note.id), note.id
    return "~", 0, note.title.casefold()


def home_values(publication: Publication, statuses: StatusReader, groups: Groups) -> dict[str, Any]:
    notes = publication.notes
    assessments = map(statuses.assessment, notes)
    verdicts = Counter(
        found.verdict for found in assessments if found.verdict is not Verdict.UNCHECKED
    )
    citers = {note: len({c.source for c in publication.cited_by(note)}) for note in notes}
    introduction = next((n for name in _INTRODUCTIONS for n in notes if n.id.lower() == name), None)
    return {
        "notes": len(notes),
        "citations": sum(citers.values()),
        "findings": statuses.finding_counts(),
        "verdicts": [
            (verdict, verdicts[verdict]) for verdict in (*Verdict, None) if verdicts[verdict]
        ],
        "kinds": [(group, _standings(group.notes)) for group in groups["kind"]],
        "tags": groups["tag"][:24],
        "most_cited": [
            (n, citers[n])
            for n in nlargest(_MOST_CITED, notes, key=citers.__getitem__)
            if citers[n]
        ],
        "introduction": introduction and (introduction, summary(introduction, publication)),
        "shelves": _shelves(publication),
    }


def _standings(notes: list[Note]) -> list[tuple[Standing, int]]:
    totals = Counter(note.standing for note in notes)
    return [(standing, totals[standing]) for standing in Standing if totals[standing]]


def _shelves(publication: Publication) -> list[Group]:
    """A library's pages by folder, which a `_category.md` may name."""
    shelves: dict[str, Group] = {}
    for note in publication.notes:
        if listing_fields(note):
            folder = note.path.rpartition("/")[0]
            category = publication.vault.get(f"{folder}/_category.md")
            name = (
                category.title
                if category and category in publication
                else folder.rpartition("/")[2]
            )
            shelves.setdefault(folder, Group(name or "Pages", [])).notes.append(note)
    return list(shelves.values())
