"""Rules on which notes a proof or a definition may use, and must declare."""

from collections.abc import Iterator

from kb.edit.changes import NewPremise
from kb.graph.inheritance import rests_on
from kb.lint import needs
from kb.lint.findings import Finding, Severity
from kb.lint.rule import rule
from kb.vault import MENTIONS, Note, Vault
from kb.vault.field_values import value_that_meets


@rule("undeclared-premise", Severity.WARNING, needs.proof)
def undeclared_premise(note: Note, vault: Vault) -> Iterator[Finding]:
    """The statement, the facts or the argument links to a note that is not among the premises.

    It applies to the items of a proof library, and to any typed note with numbered steps. A link
    under another heading, such as Definition, Example or Remarks, is free. `kb lint --fix` adds the
    premise, unless that would make a cycle or another finding.

    Wrong:

        ==> def-sum.md <==
        ---
        {id: def-sum, kind: definition, title: Sum, status: draft}
        ---
        ==> lem-mean.md <==
        ---
        {id: lem-mean, kind: lemma, title: Mean, status: draft}
        ---
        ## Statement

        A [[def-sum]] of even numbers is even.

    Right:

        ==> lem-mean.md <==
        ---
        {id: lem-mean, kind: lemma, title: Mean, status: draft, deps: [def-sum]}
        ---
        ## Statement

        A [[def-sum]] of even numbers is even.
    """
    kind, proof = note.kind, note.parsed.proof
    if not (kind and proof and (proof.arguments or kind.declares_premises)) or note.parsed.damaged:
        return
    accounted = {
        c.target for c in vault.field_edges(note) if kind.references[c.relation].accounts_for_links
    }
    accounted.add(note)
    # Prefer a field that takes only certain kinds, and then one that the note already has.
    fields = sorted(
        kind.fields_with("premise"),
        key=lambda field: ("*" in field[1].refers_to, field[0] not in note.parsed.fields),
    )
    for citation in vault.links(note).citations:
        target, line = citation.target, citation.span.line
        if (
            target in accounted
            or citation.relation != MENTIONS
            or not any(a <= line <= b for a, b in proof.sections)
        ):
            continue
        accounted.add(target)
        if not target.kind:
            continue
        field = next((name for name, spec in fields if spec.takes(target.kind)), None)
        if not field:
            continue
        is_circular = rests_on(vault, target, note)
        is_sound = (target.in_force or not note.in_force) and not _why_unfit(target, vault)
        if is_circular:
            help = f"{target.id} rests on this note, so it cannot go in {field}"
        else:
            help = f"add it to {field}"
        fix = (NewPremise(field, target.id),) if is_sound and not is_circular else ()
        message = f"uses {target.id}, which is not among its premises"
        yield Finding(citation.span, message, help, target.id, fix=fix)


@rule("generated-premise", Severity.ERROR, needs.kind)
def generated_premise(note: Note, vault: Vault) -> Iterator[Finding]:
    """A note rests on an item whose statement is `ai-generated`, and so has no source.

    Wrong:

        ==> lem-new.md <==
        ---
        {id: lem-new, kind: lemma, title: New, status: draft, provenance: {statement: ai-generated}}
        ---
        ==> thm-big.md <==
        ---
        {id: thm-big, kind: theorem, title: Big, status: draft, deps: [lem-new]}
        ---
    """
    for citation in vault.field_edges(note):
        kind = citation.target.kind
        if (
            kind
            and kind.unfit_premise_when
            and citation.premise
            and (why := vault.note_analysis(citation.target, _why_unfit))
        ):
            id = citation.target.id
            yield Finding(
                citation.place,
                f"rests on {id}, whose {why}",
                "prove it here, or find its source",
                id,
            )


def _why_unfit(note: Note, vault: Vault) -> str:
    """Return "FIELD is VALUE" if that makes the note unfit as a premise, or else an empty text."""
    if note.kind and (met := value_that_meets(vault, note, note.kind.unfit_premise_when)):
        return " is ".join(met)
    return ""


@rule("backward-justification", Severity.ERROR, needs.kind)
def backward_justification(note: Note, vault: Vault) -> Iterator[Finding]:
    """An item is `justified_by` one that does not rest on it.

    What shows a definition to be sound must use that definition. Anything else that it needs is a
    premise.

    Wrong:

        ==> def-sum.md <==
        ---
        {id: def-sum, kind: definition, title: Sum, status: draft, justified_by: [lem-sound]}
        ---
        ==> lem-sound.md <==
        ---
        {id: lem-sound, kind: lemma, title: Sound, status: draft}
        ---

    Right:

        ==> lem-sound.md <==
        ---
        {id: lem-sound, kind: lemma, title: Sound, status: draft, deps: [def-sum]}
        ---
    """
    if not note.kind:
        return
    for name, _ in note.kind.fields_with("rests_on_this"):
        if not note.parsed.items(name):
            continue
        for citation in vault.field_edges(note):
            target = citation.target
            if (
                citation.relation == name
                and not target.parsed.damaged
                and not rests_on(vault, target, note)
            ):
                message = f"{name} names {target.id}, which does not rest on this note"
                yield Finding(
                    citation.place, message, "if this note needs it, make it a premise", target.id
                )
