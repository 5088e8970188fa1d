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
    """The edges of notes that rest on `note`, are not retired, and answer for its status."""
    edges = vault.dependents(note)
    return [c for c in edges if not c.source.retired and standing_matters(vault, c)]


def repoint_premises(vault: Vault, plan: Plan, old: Note, new: Note) -> list[Note]:
    """Leaves a premise where moving it would make a cycle, or its field does not take `new`."""
    below_new = walk(new, Direction.OUT, 0, vault.premises).distances
    by_note: dict[Note, list[Citation]] = {}
    for citation in dependents(vault, old):
        source = citation.source
        if (
            source.kind
            and source not in below_new
            and source.kind.references[citation.relation].takes(new.kind)
        ):
            by_note.setdefault(source, []).append(citation)
    for note, citations in by_note.items():
        has_new = {c.relation for c in vault.premises(note) if c.target is new}
        respelt = {
            c: change
            for c in citations
            if c.relation not in has_new and (change := _respelt(c, new))
        }
        if respelt:
            apply_changes(plan, note, list(respelt.values()))
        for citation in citations:
            plan.change_fields(
                note,
                [citation.relation],
                partial(
                    _without,
                    vault=vault,
                    source=note,
                    field=citation.relation,
                    note=old,
                    add=None if citation in respelt or citation.relation in has_new else new,
                ),
            )
    for note, citations in by_note.items():  # the other ends, where the vault stores them
        for name, spec in old.kind.references.items() if old.kind else ():
            if spec.converse_of in {citation.relation for citation in citations}:
                plan.change_fields(
                    old,
                    [name],
                    partial(_without, vault=vault, source=old, field=name, note=note, add=None),
                )
                if (
                    spec.stored
                    and new.kind
                    and name in new.kind.references
                    and note.id not in new.parsed.items(name)
                ):
                    plan.change_fields(new, [name], partial(add_item, name=name, item=note.id))
    return list(by_note)


def _respelt(citation: Citation, new: Note) -> Change | None:
    """In place, where the value is a name or a wikilink."""
    field = citation.source.parsed.fields.get(citation.relation)
    if citation.converse or field is None or citation.span not in field.spans:
        return None
    value = str(field.items[field.spans.index(citation.span)]).strip()
    if value.startswith("[["):
        links = (
            link
            for link in citation.source.parsed.links
            if (link.line, link.column) == (citation.span.line, citation.span.column)
        )
        return next(
            (WikiName(link, new.id) for link in links if not (link.fragment or link.label_code)),
            None,
        )
    return None if value.startswith("[") else Word(citation.span, value, new.id)


def _without(
    text: str, vault: Vault, source: Note, field: str, note: Note, add: Note | None
) -> str:
    """Takes `note` out of a field of `source`, however it is spelt there."""
    items = parse_text(text).items(field)
    text = add_item(text, field, add.id) if add else text
    for index in reversed(range(len(items))):
        match = follow_value(
            vault.names, str(items[index]).strip(), vault.config.link_folder(source.path)
        )[0]
        if match and match.note is note:
            text = remove_item(text, field, index)
    return text
