"""Moving the premises that name one note to another."""

from functools import partial

from kb.edit.apply_changes import apply_changes
from kb.edit.changes import Change, WikiName, Word
from kb.edit.fields import add_item, remove_item
from kb.edit.plan import Plan
from kb.graph.edges import Direction
from kb.graph.neighbourhood import walk
from kb.parse.note import parse_text
from kb.vault import Citation, Note, Vault
from kb.vault.citations import follow_value
from kb.vault.relations import standing_matters


def dependents(vault: Vault, note: Note) -> list[Citation]:
    """Return the citations of `note` by notes that are not retired and depend on its standing."""
    edges = vault.dependents(note)
    return [c for c in edges if not c.source.retired and standing_matters(vault, c)]


def move_premises(vault: Vault, plan: Plan, old: Note, new: Note) -> list[Note]:
    """Plan to make the notes that rest on `old` rest on `new`, and return those notes.

    A premise stays if moving it would make a cycle, or if its field does not take `new`.
    """
    premises_of_new = walk(new, Direction.OUT, 0, vault.premises).distances
    by_note: dict[Note, list[Citation]] = {}
    for citation in dependents(vault, old):
        source = citation.source
        if (
            source.kind
            and source not in premises_of_new
            and source.kind.references[citation.relation].takes(new.kind)
        ):
            by_note.setdefault(source, []).append(citation)
    for note, citations in by_note.items():
        has_new = {c.relation for c in vault.premises(note) if c.target is new}
        in_place = {
            c: change
            for c in citations
            if c.relation not in has_new and (change := _change_in_place(c, new))
        }
        if in_place:
            apply_changes(plan, note, list(in_place.values()))
        for citation in citations:
            field = citation.relation
            add = None if citation in in_place or field in has_new else new
            replace = partial(
                _replace_in_field, vault=vault, source=note, field=field, note=old, add=add
            )
            plan.change_fields(note, [field], replace)
    for note, citations in by_note.items():
        _move_converses(vault, plan, old, new, note, {citation.relation for citation in citations})
    return list(by_note)


def _move_converses(
    vault: Vault, plan: Plan, old: Note, new: Note, note: Note, relations: set[str]
) -> None:
    """Move `note` from `old` to `new` in the fields that store the other end of `relations`."""
    if not old.kind:
        return
    for name, spec in old.kind.references.items():
        if spec.converse_of not in relations:
            continue
        remove = partial(
            _replace_in_field, vault=vault, source=old, field=name, note=note, add=None
        )
        plan.change_fields(old, [name], remove)
        is_stored = spec.stored and new.kind and name in new.kind.references
        if is_stored and note.id not in new.parsed.items(name):
            plan.change_fields(new, [name], partial(add_item, name=name, item=note.id))


def _change_in_place(citation: Citation, new: Note) -> Change | None:
    """Return the change that makes a bare name or a simple wikilink cite `new`, or else None."""
    field = citation.source.parsed.fields.get(citation.relation)
    if citation.converse or field is None or citation.span not in field.spans:
        return None
    value = str(field.items[field.spans.index(citation.span)]).strip()
    if value.startswith("[["):
        position = citation.span.line, citation.span.column
        for link in citation.source.parsed.links:
            if (link.line, link.column) == position and not (link.fragment or link.label_code):
                return WikiName(link, new.id)
    return None if value.startswith("[") else Word(citation.span, value, new.id)


def _replace_in_field(
    text: str, vault: Vault, source: Note, field: str, note: Note, add: Note | None
) -> str:
    """Remove `note` from a field of `source`, however it is spelt, and append `add` if given."""
    items = parse_text(text).items(field)
    if add:
        text = add_item(text, field, add.id)
    folder = vault.config.link_folder(source.path)
    for index in reversed(range(len(items))):
        match = follow_value(vault.names, str(items[index]).strip(), folder)[0]
        if match and match.note is note:
            text = remove_item(text, field, index)
    return text
