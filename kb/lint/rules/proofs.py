"""Rules on the form of a proof: its facts and its steps."""

from collections.abc import Iterable, Iterator

from kb.lint import needs
from kb.lint.findings import Finding, Severity
from kb.lint.rule import rule
from kb.parse.records import Proof, Text
from kb.vault import Note, Vault
from kb.wording import listing

_NO_PROOF = Proof((), (), ())


def _cited_facts(proof: Proof) -> dict[str, Text]:
    """Return the first citation of each fact, by its label."""
    cited: dict[str, Text] = {}
    for argument in proof.arguments:
        for step in argument.steps:
            for fact in step.facts:
                cited.setdefault(fact.text, fact)
    return cited


@rule("undeclared-fact", Severity.ERROR, needs.proof)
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
                if declared:
                    help = f"the facts are {listing(declared, limit=12)}"
                else:
                    help = "declare it under Facts & Assumptions"
                yield Finding(use, f"{label} is cited, but not declared", help, label)


@rule("unused-fact", Severity.OFF, needs.proof)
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
        for fact in proof.facts:
            if fact.text not in cited:
                yield Finding(fact, f"no step cites {fact.text}", "", fact.text)


@rule("forward-step", Severity.ERROR, needs.proof)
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
    steps = (note.parsed.proof or _NO_PROOF).steps
    for step in steps:
        for cited in step.steps:
            if cited.text not in earlier:
                if cited.text == step.text:
                    why = "which is itself"
                elif any(other.text == cited.text for other in steps):
                    why = "which comes later"
                else:
                    why = "and there is none"
                yield Finding(
                    cited, f"step {step.text} cites step {cited.text}, {why}", "", cited.text
                )
        earlier.add(step.text)


@rule("repeated-label", Severity.ERROR, needs.proof)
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
                    label,
                    f"{label.text} is also on line {first}",
                    "give each its own label",
                    label.text,
                )


@rule("unfinished-proof", Severity.WARNING, needs.proof)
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
