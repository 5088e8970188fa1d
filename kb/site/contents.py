"""The table of the site's files."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from kb.evidence.records import Evidence
from kb.exchange.prov_export import prov_record
from kb.site import overview, search
from kb.site.addresses import (
    file_path,
    list_path,
    page_path,
    record_path,
    shard_of,
    with_relative_addresses,
)
from kb.site.excerpts import claim_words
from kb.site.fingerprints import Fingerprints, digest
from kb.site.note_page import note_values
from kb.site.publication import Publication
from kb.site.references import References
from kb.site.status import Work
from kb.site.templating import fill
from kb.vault import Note, Vault
from kb.vault.files import file_stat

HOME = "index.html"

_ROWS_PER_PAGE = 250
_ASSETS = ("site.css", "site.js", "words.js", "search.js", "icon.svg")


class Entry(NamedTuple):
    """How to make one file of the site, and how to tell whether it has changed."""

    make: Callable[[], str | Path]  # the text, or the file to copy
    fingerprint: Callable[[], bytes] | None = None  # without one, it is made at every build


class Contents:
    """Every file of a vault's site, by path, in `entries`. A file is rendered only on demand."""

    def __init__(self, vault: Vault) -> None:
        self.publication = Publication(vault)
        self._root, self._references = vault.root, References(self.publication)
        self._status_reader = self._references.status_reader
        self._fingerprints = Fingerprints(self.publication, self._references)
        name = vault.config.site.title or vault.root.name
        self.site_values = {"name": name, "shards": self._references.shards}
        self.entries = dict(
            [*self._assets(), *self._overviews(), *self._notes(), *self._search_index()]
        )

    def _page(
        self, path: str, template: str, values: Callable[[], dict[str, Any]]
    ) -> Callable[[], str]:
        """Return a function that renders the page at `path` from a template."""
        shared = {"site": self.site_values, "references": self._references}
        return lambda: with_relative_addresses(fill(template, **(shared | values())), path)

    def _assets(self) -> Iterator[tuple[str, Entry]]:
        for name in _ASSETS:
            asset = files("kb.site") / "assets" / name
            yield f"assets/{name}", Entry(partial(asset.read_text, "utf-8"))
        yield ".nojekyll", Entry(str)  # or GitHub Pages would drop each name that starts with _

    def _notes(self) -> Iterator[tuple[str, Entry]]:
        """Yield each published note's page, its PROV-JSON if fresh, and its attachments."""
        publication = self.publication
        for note in publication.notes:
            path = page_path(note)
            values = partial(note_values, note, publication, self._references)
            fingerprint = partial(self._fingerprints.page, note)
            yield path, Entry(self._page(path, "note", values), fingerprint)
            assessment = self._status_reader.assessment(note)
            if assessment.evidence and assessment.fresh:
                record = partial(self._prov_json, note, assessment.evidence)
                yield record_path(note), Entry(record, fingerprint)
            for path in publication.attachments(note).values():
                yield file_path(path), self._attachment(self._root / path)

    def _attachment(self, file: Path) -> Entry:
        return Entry(lambda: file, lambda: digest(file_stat(os.stat(file))))

    def _prov_json(self, note: Note, evidence: Evidence) -> str:
        """Return the PROV-JSON of a note's evidence, with the claim in its published words."""
        record = prov_record(note, evidence)
        record["entity"]["note:claim"]["prov:value"] = (
            claim_words(note, self.publication) or note.title
        )
        return json.dumps(record, indent=2, ensure_ascii=False) + "\n"

    def _overviews(self) -> Iterator[tuple[str, Entry]]:
        """Yield the home, browse and worklist pages, and the lists by kind, status and tag."""
        groups = overview.grouped(self.publication)

        def home_values() -> dict[str, Any]:
            return {
                "work": self._work,
                **overview.home_values(self.publication, self._status_reader, groups),
            }

        pages: dict[str, tuple[str, Callable[[], dict[str, Any]]]] = {
            HOME: ("home", home_values),
            "browse.html": ("browse", lambda: {"groups": groups}),
            "worklist.html": ("worklist", lambda: {"work": self._work}),
        }
        for path, (template, values) in pages.items():
            yield path, Entry(self._page(path, template, values))
        for by, found in groups.items():
            for name, notes in found:
                starts = range(0, len(notes), _ROWS_PER_PAGE)
                for number, start in enumerate(starts, 1):
                    about = {
                        "by": by,
                        "name": name,
                        "total": len(notes),
                        "page": number,
                        "pages": len(starts),
                    }
                    rows = notes[start : start + _ROWS_PER_PAGE]
                    yield self._list_page(list_path(by, name, number), about, rows)

    def _list_page(self, path: str, about: dict[str, Any], rows: list[Note]) -> tuple[str, Entry]:
        make = self._page(path, "list", lambda: about | {"rows": rows})
        return path, Entry(make, lambda: digest(about, self._fingerprints.appearances(rows)))

    @cached_property
    def _work(self) -> Work:
        return self._status_reader.work()

    def _search_index(self) -> Iterator[tuple[str, Entry]]:
        """Yield the scripts of the search index, in shards: cards, words and texts."""
        shards: dict[int, list[Note]] = defaultdict(list)
        for note in self.publication.notes:
            shards[shard_of(note, self._references.shards)].append(note)
        for shard in range(self._references.shards):
            notes, fingerprint = shards[shard], partial(self._shard_fingerprint, shards[shard])
            cards = partial(search.cards, shard, notes, self.publication, self._references)
            yield f"assets/cards-{shard}.js", Entry(cards, fingerprint)
            words = partial(search.words, shard, notes, self.publication)
            yield f"assets/words-{shard}.js", Entry(words, fingerprint)
        text_shards: dict[int, list[Note]] = defaultdict(list)
        for note in self.publication.notes:
            text_shards[search.text_shard_of(note, self._references)].append(note)
        for shard, notes in text_shards.items():
            texts = partial(search.texts, shard, notes, self.publication)
            yield f"assets/texts-{shard}.js", Entry(texts, partial(self._shard_fingerprint, notes))

    def _shard_fingerprint(self, notes: list[Note]) -> bytes:
        return digest(
            list(map(self._fingerprints.words, notes)), self._fingerprints.appearances(notes)
        )
