"""A vault, with the commands' work as methods. Each loads what it needs when it is first called."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kb.vault import Citation, Note, Vault, find_root, load_vault

if TYPE_CHECKING:
    from kb.evidence.values import Reported
    from kb.graph.export import Graph
    from kb.graph.impact import Dependent
    from kb.lint.findings import Finding
    from kb.query.search import Hit
    from kb.status.worklist import Worklist
    from kb.verify.reports import NoteReport


def open_vault(path: str | os.PathLike[str] | None = None) -> KnowledgeBase:
    """The vault at `path`, or the one that the `kb` command would find. Raises `kb.KbError`."""
    return KnowledgeBase(load_vault(find_root(None if path is None else Path(path))))


class KnowledgeBase:
    """The notes as they were when it was opened. Wherever a note is wanted, its id will do."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    @property
    def root(self) -> Path:
        return self._vault.root

    @property
    def notes(self) -> tuple[Note, ...]:
        return self._vault.notes

    def __len__(self) -> int:
        return len(self.notes)

    def __iter__(self) -> Iterator[Note]:
        return iter(self.notes)

    def __contains__(self, name: str) -> bool:
        return self._vault.find(name) is not None

    def __getitem__(self, name: Note | str) -> Note:
        """By id, path, earlier code or alias."""
        return self._vault.require(name) if isinstance(name, str) else name

    def value(self, note: Note | str, name: str) -> Any:
        """A field, or any name of the expression language, as plain data, with notes as ids."""
        from kb.query.columns import Column

        return Column(name, self._vault).value(self[note])

    def query(
        self,
        where: str | None = None,
        *,
        kind: str | None = None,
        status: str | None = None,
        tag: str | None = None,
    ) -> list[Note]:
        """The notes that `kb list` would give."""
        from kb.errors import KbError
        from kb.query.listing import Filters, choose

        kinds, statuses, tags = ([name] if name else [] for name in (kind, status, tag))
        notes, problems = choose(self._vault, Filters(where, kinds, statuses, tags))
        if problems:
            raise KbError(problems[0])
        return notes

    def search(self, words: str, limit: int | None = 20) -> list[Hit]:
        from kb.query.search import search

        return search(self._vault, words, limit=limit)[0]

    def lint(
        self,
        notes: Iterable[Note | str] | None = None,
        *,
        select: Iterable[str] = (),
        ignore: Iterable[str] = (),
    ) -> list[Finding]:
        """The findings of `kb lint`: those in the baseline are left out."""
        from kb.lint.baseline import new_findings
        from kb.lint.engine import lint

        chosen = None if notes is None else [self[note] for note in notes]
        return new_findings(self._vault, lint(self._vault, chosen, select=select, ignore=ignore))

    def verify(
        self,
        notes: Iterable[Note | str] = (),
        *,
        store: bool = True,
        seed: int | None = None,
        jobs: int | None = None,
        python: str | None = None,
    ) -> list[NoteReport]:
        """Runs the checks of these notes, or of all. It runs their code, and is no sandbox."""
        from kb.verify.selection import select
        from kb.verify.session import Options, interpreter_for, verify

        names = [note if isinstance(note, str) else note.path for note in notes]
        vault, options = self._vault, Options(seed, store, jobs, python=python)
        try:
            return list(
                verify(vault, select(vault, names), options, interpreter_for(vault, options))
            )
        finally:
            self._vault = load_vault(self.root)

    def values(self, notes: Iterable[Note | str] = ()) -> list[Reported]:
        """What `kb values` lists. Raises KbError if any of it is stale or unsupported."""
        from kb.errors import KbError
        from kb.evidence.values import reported_values

        found, problems = reported_values(self._vault, [self[note] for note in notes])
        if problems:
            raise KbError("; ".join(problems))
        return found

    def worklist(self) -> Worklist:
        """What `kb next` shows."""
        from kb.status.worklist import worklist

        return worklist(self._vault)

    def impact(self, note: Note | str) -> list[Dependent]:
        from kb.graph.impact import impact

        return impact(self._vault, [self[note]])

    def why(self, a: Note | str, b: Note | str) -> list[Citation]:
        from kb.graph.impact import chain

        return chain(self._vault, self[a], self[b])

    def graph(self, *, premises_only: bool = False) -> Graph:
        """A new networkx MultiDiGraph, with the nodes and edges of `kb graph --format json`."""
        from kb.graph.export import to_networkx

        edges_of = self._vault.premises if premises_only else self._vault.edges_from
        return to_networkx(
            self._vault, self.notes, (c for note in self.notes for c in edges_of(note))
        )
