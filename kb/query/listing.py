"""Choosing notes."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from kb.errors import KbError
from kb.query.attributes import UnresolvedError, attribute
from kb.query.expressions import ExpressionError, known_words, read_expression
from kb.query.values import EvaluationError
from kb.spelling import fold, suggest_or_list
from kb.vault import Note, Vault


class Filters(Struct, frozen=True):
    """What a note must be to be listed: of one of `kinds` and `statuses`, with all of `tags`."""

    where: str | None = None
    kinds: Collection[str] = ()
    statuses: Collection[str] = ()
    tags: Collection[str] = ()
    orphans: bool = False


def choose(
    vault: Vault, filters: Filters, among: Iterable[Note] | None = None
) -> tuple[list[Note], list[str]]:
    """Return the notes that pass, and a message for each that `where` cannot be evaluated for."""
    notes = list(vault.notes if among is None else among)
    if filters.kinds:
        known = [*known_words(vault, "kind"), *vault.config.kinds, "plain"]
        kinds = _known("kind", filters.kinds, known)
        notes = [note for note in notes if kinds & _kind_keys(note)]
    if filters.statuses:
        statuses = _known("status", filters.statuses, known_words(vault, "status"))
        notes = [note for note in notes if fold(note.status or "") in statuses]
    for tag in filters.tags:  # a tag includes those nested under it
        wanted = _tag_key(tag.removeprefix("#"))
        notes = [
            n
            for n in notes
            if any(_tag_key(own).startswith(wanted) for own in attribute(n, "tags", vault))
        ]
    if filters.orphans:
        notes = [note for note in notes if not attribute(note, "backlinks", vault)]
    return _where(vault, filters.where, notes) if filters.where is not None else (notes, [])


def _kind_keys(note: Note) -> set[str]:
    """Return the folded names by which a filter on kinds selects this note."""
    if not note.kind:
        return {"plain"}
    return {fold(note.kind.name), fold(note.kind_name or "")}


def _tag_key(tag: str) -> str:
    """Return a tag in a form that starts the keys of the tags nested under it.

    A keyword of several words counts as a tag with hyphens.
    """
    return fold(tag).replace(" ", "-") + "/"


def _known(what: str, names: Collection[str], known: list[str]) -> set[str]:
    """Return the names folded. Raise KbError if one is not among the known ones."""
    for name in names:
        if fold(name) not in map(fold, known):
            raise KbError(f"there is no {what} {name}", suggest_or_list(name, known))
    return set(map(fold, names))


def _where(vault: Vault, text: str, notes: list[Note]) -> tuple[list[Note], list[str]]:
    """Return the notes for which an expression is true, and a message for each that it fails on.

    A note on which it reads a broken reference is left out silently, as lint reports that.
    """
    from kb.query.evaluation import evaluate

    try:
        tree = read_expression(text, vault).tree
    except ExpressionError as error:
        raise KbError(f"--where, at character {error.start + 1}: {error}", error.help) from None
    chosen, problems = [], []
    for note in notes:
        try:
            if evaluate(tree, note, vault):
                chosen.append(note)
        except UnresolvedError:
            pass
        except EvaluationError as error:
            problems.append(f"{note.path}: {error}")
    return chosen, problems
