"""Premises that their own evidence refutes."""

from kb.evidence import Verdict
from kb.evidence.store import assess
from kb.vault import Note, Vault
from kb.vault.citations import Citation
from kb.vault.relations import standing_matters


def refuted_premises(vault: Vault, note: Note) -> list[Citation]:
    """Return the note's citations of premises that their own evidence refutes.

    Retired premises are left out, since resting on one is a fault already.
    """
    return [
        citation
        for citation in vault.premises(note)
        if assess(vault, citation.target).verdict is Verdict.REFUTED
        and not citation.target.retired
        and standing_matters(vault, citation)
    ]
