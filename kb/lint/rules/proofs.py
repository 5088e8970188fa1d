"""Rules on proofs: facts, steps, and the premises that they use."""

from collections.abc import Iterable, Iterator

from kb.edit.changes import NewPremise
from kb.graph.inheritance import rests_on
from kb.lint.findings import Finding, Severity
from kb.lint.registry import rule
from kb.parse.records import Proof, Text
from kb.vault import MENTIONS, Note, Vault
from kb.wording import listing

_NO_PROOF = Proof((), (), ())


def _cited_facts(proof: Proof) -> dict[str, Text]:
    """Each label, where it is first cited."""
    cited: dict[str, Text] = {}
    for argument in proof.arguments:
        for step in argument.steps:
            for fact in step.facts:
                cited.setdefault(fact.text, fact)
    return cited


@rule("undeclared-fact", Severity.ERROR)
def undeclared_fact(note: Note, vault: Vault) -> Iterator[Finding]:
    """A step cites a fact that the note does not declare.

    Wrong:

        ==> sums.md <==
        ## Facts & Assumptions

        [F1] Addition commutes.

        ## Proof

        1.1 So 1 + 2 = 2 + 1. [F2] ∎

    Right:

        ==> sums.md <==
        ## Facts & Assumptions

        [F1] Addition commutes.

        ## Proof

        1.1 So 1 + 2 = 2 + 1. [F1] ∎
    """
    if proof := note.parsed.proof:
        declared = [fact.text for fact in proof.facts]
        for label, use in _cited_facts(proof).items():
            if label not in declared:
                help = (
                    f"the facts are {listing(declared, limit=12)}"
                    if declared
                    else "declare it under Facts & Assumptions"
                )
                yield Finding(use, f"{label} is cited, but not declared", help, label)


@rule("unused-fact", Severity.OFF)
def unused_fact(note: Note, vault: Vault) -> Iterator[Finding]:
    """A declared fact is cited by no step.

    Wrong:

        ==> kb.toml <==
        severity.unused-fact = "warning"
        ==> sums.md <==
        ## Facts & Assumptions

        [F1] Addition commutes.

        ## Proof

        1.1 It is clear. [algebra] ∎
    """
    if (proof := note.parsed.proof) and proof.arguments:
        cited = _cited_facts(proof)
        yield from (
            Finding(f, f"no step cites {f.text}", "", f.text)
            for f in proof.facts
            if f.text not in cited
        )


@rule("forward-step", Severity.ERROR)
def forward_step(note: Note, vault: Vault) -> Iterator[Finding]:
    """A step's grounds name itself, a later step, or one that is not there.

    Wrong:

        ==> sums.md <==
        ## Proof

        1.1 The first. [step 2.1]

        2.1 The second. [step 1.1] ∎

    Right:

        ==> sums.md <==
        ## Proof

        1.1 The first. [given]

        2.1 The second. [step 1.1] ∎
    """
    earlier: set[str] = set()
    steps = [
        step for argument in (note.parsed.proof or _NO_PROOF).arguments for step in argument.steps
    ]
    for step in steps:
        for cited in step.steps:
            if cited.text not in earlier:
                is_there = any(other.text == cited.text for other in steps)
                why = (
                    "which is itself"
                    if cited.text == step.text
                    else "which comes later"
                    if is_there
                    else "and there is none"
                )
                yield Finding(
                    cited, f"step {step.text} cites step {cited.text}, {why}", "", cited.text
                )
        earlier.add(step.text)


@rule("repeated-label", Severity.ERROR)
def repeated_label(note: Note, vault: Vault) -> Iterator[Finding]:
    """Two facts have one label, or two steps of an argument one number.

    Wrong:

        ==> sums.md <==
        ## Facts & Assumptions

        [F1] Addition commutes.

        [F1] Addition associates.
    """
    if not (proof := note.parsed.proof):
        return
    groups: list[Iterable[Text]] = [proof.facts, *(argument.steps for argument in proof.arguments)]
    for group in groups:
        lines: dict[str, int] = {}
        for label in group:
            if (first := lines.setdefault(label.text, label.line)) != label.line:
                yield Finding(
                    label, f"{label.text} is also on line {first}", "give each its own", label.text
                )


@rule("unfinished-proof", Severity.WARNING)
def unfinished_proof(note: Note, vault: Vault) -> Iterator[Finding]:
    """The last step of an argument does not end with ∎.

    □ and QED will do as well.

    Wrong:

        ==> sums.md <==
        ## Proof

        1.1 The first. [given]

        2.1 The second. [step 1.1]

    Right:

        ==> sums.md <==
        ## Proof

        1.1 The first. [given]

        2.1 The second. [step 1.1] ∎
    """
    for argument in (note.parsed.proof or _NO_PROOF).arguments:
        if not argument.is_finished:
            last = argument.steps[-1]
            yield Finding(
                last,
                f"the argument stops at step {last.text}, with no ∎",
                "finish it, or mark its end",
                last.text,
            )


@rule("undeclared-premise", Severity.WARNING)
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
        note,
        *(c.target for c in vault.declared(note) if kind.references[c.relation].accounts_for_links),
    }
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
        if target.kind and (
            field := next((name for name, spec in fields if spec.takes(target.kind)), None)
        ):
            is_circular = rests_on(vault, target, note)
            is_sound = (target.in_force or not note.in_force) and not vault.meets(
                target, target.kind.unfit_premise_when
            )
            help = (
                f"{target.id} rests on this note, so it cannot go in {field}"
                if is_circular
                else f"add it to {field}"
            )
            fix = (NewPremise(field, target.id),) if is_sound and not is_circular else ()
            yield Finding(
                citation.span,
                f"uses {target.id}, which is not among its premises",
                help,
                target.id,
                fix=fix,
            )


@rule("generated-premise", Severity.ERROR)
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
    unfit = vault.analysis(_unfit_premises)
    for citation in vault.premises(note) if unfit else ():
        if why := unfit.get(citation.target):
            id = citation.target.id
            yield Finding(
                citation.place,
                f"rests on {id}, whose {why}",
                "prove it here, or find its source",
                id,
            )


def _unfit_premises(vault: Vault) -> dict[Note, str]:
    found = (
        (note, vault.meets(note, note.kind.unfit_premise_when)) for note in vault.notes if note.kind
    )
    return {note: " is ".join(met) for note, met in found if met}


@rule("backward-justification", Severity.ERROR)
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
    for name, _ in note.kind.fields_with("rests_on_this") if note.kind else ():
        for citation in vault.declared(note) if note.parsed.items(name) else ():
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
