"""What `import kb` offers: the operations, as methods of an open vault. docs/api.md is its manual.

Each method imports its operation when it is first called, so that a script pays for no other.
"""

from __future__ import annotations

import builtins
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from kb.api.opening import read_vault
from kb.errors import KbError
from kb.exchange.servers import ARXIV_SERVER, DOI_SERVER
from kb.vault import Note, Vault, find_root

if TYPE_CHECKING:
    from kb.api.add import AddResult
    from kb.api.findings import FindingRow
    from kb.api.fix import FixResult
    from kb.api.impact import DependentRow, Hop
    from kb.api.init import InitResult
    from kb.api.listing import ListResult
    from kb.api.move import MoveResult
    from kb.api.new import NewResult
    from kb.api.prov import ProvRecord
    from kb.api.rules import RuleRow
    from kb.api.search import HitRow, PairRow, SimilarRow
    from kb.api.show import ShowResult
    from kb.api.status import ReviewResult, StatusResult
    from kb.api.values import ValueRow
    from kb.api.verify import VerifiedRow
    from kb.api.worklist import WorklistResult
    from kb.api.writing import Proposal, R
    from kb.graph.export import Graph
    from kb.query.listing import Filters
    from kb.site.operation import SiteResult

File = str | os.PathLike[str]
Name = Note | File
Names = Name | Iterable[Name]
Words = str | Iterable[str] | None
Fields = Mapping[str, Any] | None


def open_vault(path: File | None = None) -> KnowledgeBase:
    """Open the vault at `path`, or the one that the `kb` command would find."""
    return KnowledgeBase(find_root(None if path is None else Path(path)))


def init(folder: File = ".", *, example: bool = False, dry_run: bool = False) -> InitResult:
    """Make a folder a vault, as `kb init` does."""
    from kb.api.init import init

    return init(Path(folder), example=example, dry_run=dry_run, tell=warnings.warn)


class Hits(builtins.list["HitRow"]):
    """The notes that a search found, the best first."""

    partial = False  # no note has all of the words, and these have some


class KnowledgeBase:
    """The notes as they were when it was opened, or when one of its own methods last wrote."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._loaded: Vault | None = read_vault(root, warnings.warn)

    @property
    def _vault(self) -> Vault:
        if self._loaded is None:
            self._loaded = read_vault(self.root, warnings.warn)
        return self._loaded

    @property
    def notes(self) -> tuple[Note, ...]:
        return self._vault.notes

    def __len__(self) -> int:
        return len(self.notes)

    def __iter__(self) -> Iterator[Note]:
        return iter(self.notes)

    def __contains__(self, name: Name) -> bool:
        return self._vault.find(_name(name)) is not None

    def __getitem__(self, name: Name) -> Note:
        """Return the note with this id, path, earlier code or alias."""
        return self._vault.require(_name(name))

    def value(self, note: Name, name: str) -> Any:
        """Return a field or an expression's value as plain data, with notes as their ids."""
        from kb.query.columns import Column

        column = Column(name, self._vault)
        value = column.value(self[note])
        _refuse([*column.problems.values()])
        return value

    def show(self, note: Name) -> ShowResult:
        from kb.api.show import show

        return show(self._vault, _name(note))

    def list(
        self,
        where: str | None = None,
        *,
        kind: Words = None,
        status: Words = None,
        tag: Words = None,
        orphans: bool = False,
        sort: Words = None,
        fields: Words = None,
        limit: int | None = None,
    ) -> ListResult:
        from kb.api.listing import list_notes

        filters = _filters(where, kind, status, tag, orphans)
        return list_notes(self._vault, filters, sort=_all(sort), fields=_all(fields), limit=limit)

    def query(
        self,
        where: str | None = None,
        *,
        kind: Words = None,
        status: Words = None,
        tag: Words = None,
    ) -> builtins.list[Note]:
        """Return the notes that `list` gives, by path. Raise KbError if `where` fails on one."""
        result = self.list(where, kind=kind, status=status, tag=tag)
        _refuse(result.problems[:1])
        return sorted(result.chosen, key=lambda note: note.path)

    def search(
        self,
        words: str,
        limit: int | None = 20,
        *,
        where: str | None = None,
        kind: Words = None,
        status: Words = None,
        tag: Words = None,
        sources: bool = False,
        meaning: bool = False,
    ) -> Hits:
        from kb.api.search import search

        filters = _filters(where, kind, status, tag)
        result = search(
            self._vault,
            words,
            filters,
            limit=limit,
            sources=sources,
            meaning=meaning,
            tell=warnings.warn,
        )
        _refuse(result.problems[:1])
        for remark in result.remarks:
            warnings.warn(remark, stacklevel=2)
        hits = Hits(result.notes)
        hits.partial = result.partial
        return hits

    def similar(
        self,
        note: Name | None = None,
        limit: int | None = 10,
        *,
        text: str | None = None,
        unlinked: bool = False,
        meaning: bool = False,
        where: str | None = None,
        kind: Words = None,
        status: Words = None,
        tag: Words = None,
    ) -> builtins.list[SimilarRow]:
        from kb.api.search import similar

        id, filters = None if note is None else _name(note), _filters(where, kind, status, tag)
        result = similar(
            self._vault,
            id,
            filters,
            text=text,
            limit=limit,
            unlinked=unlinked,
            meaning=meaning,
            tell=warnings.warn,
        )
        _refuse(result.problems[:1])
        return result.notes

    def duplicates(self, *, unlinked: bool = False) -> builtins.list[PairRow]:
        from kb.api.search import duplicates

        return duplicates(self._vault, _filters(None, None, None, None), unlinked=unlinked).pairs

    def lint(
        self, notes: Names | None = None, *, select: Words = None, ignore: Words = None
    ) -> builtins.list[FindingRow]:
        """Return the findings in these notes or in all, without those in the baseline."""
        from kb.api.lint import lint

        paths = self._paths(notes)
        if notes is not None and not paths:
            return []
        return lint(self._vault, paths, select=_all(select), ignore=_all(ignore)).findings

    def rule(self, name: str | None = None) -> builtins.list[RuleRow]:
        from kb.api.rules import rules

        return rules(self.root, name).rules

    def graph(
        self,
        note: Name | None = None,
        *,
        depth: float | None = None,
        direction: Literal["out", "in", "both"] = "both",
        relations: Words = None,
        reduce: bool = False,
        premises_only: bool = False,
    ) -> Graph:
        """Return a new networkx MultiDiGraph of one note's surroundings, or of the whole vault."""
        from kb.api.graph import graph

        return graph(
            self._vault,
            None if note is None else _name(note),
            depth=depth,
            direction=direction,
            relations=_all(relations),
            reduce=reduce,
            premises_only=premises_only,
        ).as_networkx()

    def impact(
        self, note: Name | None = None, *, since: str | None = None
    ) -> builtins.list[DependentRow]:
        from kb.api.impact import impact

        return impact(self._vault, None if note is None else _name(note), since=since).notes

    def why(self, a: Name, b: Name) -> builtins.list[Hop]:
        from kb.api.impact import why

        return why(self._vault, _name(a), _name(b)).hops

    def next(self) -> WorklistResult:
        from kb.api.worklist import worklist

        return worklist(self._vault)

    worklist = next

    def verify(self, notes: Names | None = None, **options: Any) -> builtins.list[VerifiedRow]:
        """Run the checks of these notes, or of all. It runs their code, and is no sandbox.

        The options are those of the command, with `store=False` for `--check`.
        """
        from kb.api.verify import verify

        names = _names(notes)
        if notes is not None and not names:
            return []
        try:
            return verify(self._vault, names, **options).notes
        finally:
            self._loaded = None  # the evidence may have changed

    def values(self, notes: Names | None = None) -> builtins.list[ValueRow]:
        """Return what checks have reported. Raise KbError if any of it is stale or unsupported."""
        from kb.api.values import values

        names = _names(notes)
        if notes is not None and not names:
            return []
        result = values(self._vault, names)
        _refuse(result.problems)
        return result.values

    def prov_export(self, note: Name) -> ProvRecord:
        from kb.api.prov import export_prov

        return export_prov(self._vault, _name(note))

    def site(self, out: File | None = None, *, dry_run: bool = False) -> SiteResult:
        """Publish the files as they are now, since a note may have been made private meanwhile."""
        from kb.site.operation import publish

        self._loaded = None
        return publish(self._vault, None if out is None else Path(out), dry_run=dry_run)

    def new(
        self,
        kind: str | None = None,
        title: str = "",
        *,
        fields: Fields = None,
        journal: bool = False,
        temporary: bool = False,
        dry_run: bool = False,
    ) -> NewResult:
        """Make a note. Without a kind it is a plain one, or with `journal` today's entry."""
        from kb.api.new import new

        options = {"journal": journal, "temporary": temporary, "fields": fields or {}}
        return self._write(dry_run, new, title, kind=kind, **options)

    def add(
        self,
        sources: File | Iterable[File],
        *,
        kind: str = "LIT",
        fields: Fields = None,
        temporary: bool = False,
        doi_server: str = DOI_SERVER,
        arxiv_server: str = ARXIV_SERVER,
        dry_run: bool = False,
    ) -> AddResult:
        """Add papers from BibTeX or CSL-JSON files, DOIs and arXiv ids."""
        from kb.api.add import add, look_up

        listed = [sources] if isinstance(sources, str | os.PathLike) else sources
        lookup = look_up([os.fspath(source) for source in listed], doi_server, arxiv_server)
        options = {"kind": kind, "temporary": temporary, "fields": fields or {}}
        return self._write(dry_run, add, lookup, **options)

    def prov_import(
        self, file: File, *, kind: str = "THEORY", fields: Fields = None, dry_run: bool = False
    ) -> NewResult:
        from kb.api.prov import import_prov

        return self._write(dry_run, import_prov, Path(file), kind=kind, fields=fields or {})

    def move(
        self,
        old: Name | None = None,
        new: File | None = None,
        *,
        number: bool = False,
        dry_run: bool = False,
    ) -> MoveResult:
        """Do what `kb mv` does when it is run at the root of the vault."""
        from kb.api.move import move

        source = None if old is None else _name(old)
        target = None if new is None else os.fspath(new)
        return self._write(dry_run, move, source, target, number=number, here=self.root)

    def fix(
        self,
        notes: Names | None = None,
        *,
        select: Words = None,
        ignore: Words = None,
        dry_run: bool = False,
    ) -> FixResult:
        """Do what `kb lint --fix` does."""
        from kb.api.fix import fix

        paths = self._paths(notes)
        if notes is not None and not paths:
            raise KbError("no note was named", "leave out `notes` to fix the whole vault")
        return self._write(dry_run, fix, paths, select=_all(select), ignore=_all(ignore))

    def promote(
        self,
        notes: Names,
        *,
        because: str | None = None,
        force: bool = False,
        to: str | None = None,
        dry_run: bool = False,
    ) -> StatusResult:
        """Put notes in force. If one is not ready, the result `is_refused`, and says why."""
        from kb.api.status import promote

        return self._write(dry_run, promote, _names(notes), because=because, force=force, to=to)

    def status(
        self, note: Name, status: str, *, because: str, dry_run: bool = False
    ) -> StatusResult:
        from kb.api.status import set_status

        return self._write(dry_run, set_status, _name(note), status, because=because)

    def supersede(
        self, old: Name, new: Name, *, because: str, repoint: bool = False, dry_run: bool = False
    ) -> StatusResult:
        from kb.api.status import supersede

        names = _name(old), _name(new)
        return self._write(dry_run, supersede, *names, because=because, repoint=repoint)

    def review(
        self,
        note: Name,
        *,
        by: str,
        verdict: Literal["pass", "fail"] = "pass",
        remark: str | None = None,
        dry_run: bool = False,
    ) -> ReviewResult:
        from kb.api.status import review

        return self._write(dry_run, review, _name(note), by=by, verdict=verdict, remark=remark)

    def _write(
        self,
        dry_run: bool,
        operation: Callable[..., Proposal[R]],
        /,
        *arguments: Any,
        **options: Any,
    ) -> R:
        from kb.api.writing import write

        def propose(vault: Vault) -> Proposal[R]:
            return operation(vault, *arguments, **options)

        if not dry_run:
            self._loaded = None
        return write(self.root, propose, dry_run=dry_run, tell=warnings.warn)

    def _paths(self, notes: Names | None) -> builtins.list[str]:
        """Return absolute paths, which mean the same from any current folder."""
        return [
            str(self.root / name if self._is_folder(name) else self.root / self[name].path)
            for name in _names(notes)
        ]

    def _is_folder(self, name: str) -> bool:
        return name not in self and (self.root / name).is_dir()


def _name(note: Name) -> str:
    """Return a name for operations. A note's path, after a slash, can mean no other note."""
    return f"/{note.path}" if isinstance(note, Note) else os.fspath(note)


def _names(notes: Names | None) -> list[str]:
    if isinstance(notes, Note | str | os.PathLike):
        return [_name(notes)]
    return [_name(note) for note in notes or ()]


def _all(words: Words) -> list[str]:
    if not words:
        return []
    return [words] if isinstance(words, str) else list(words)


def _filters(
    where: str | None, kind: Words, status: Words, tag: Words, orphans: bool = False
) -> Filters:
    from kb.query.listing import Filters

    return Filters(where, _all(kind), _all(status), _all(tag), orphans)


def _refuse(problems: list[str]) -> None:
    if problems:
        raise KbError("; ".join(problems))
