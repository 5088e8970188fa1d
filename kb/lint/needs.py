"""What a note must have for a rule to find anything in it. Most notes are spared most rules."""

from kb.evidence.store import may_have_evidence, stored_ids
from kb.vault import Note, Vault


def nothing(note: Note, vault: Vault) -> bool:
    return True


def kind(note: Note, vault: Vault) -> bool:
    return note.kind is not None


def citekey(note: Note, vault: Vault) -> bool:
    return bool(note.citekey)


def earlier_codes(note: Note, vault: Vault) -> bool:
    return "formerly" in note.traits.fields


def unique_values(note: Note, vault: Vault) -> bool:
    return bool(note.unique_values)


def faults(note: Note, vault: Vault) -> bool:
    return bool(note.parsed.faults)


def misses(note: Note, vault: Vault) -> bool:
    """Return whether the note has a link or a reference that does not resolve cleanly."""
    return bool(vault.links(note).misses or vault.references(note).misses)


def proof(note: Note, vault: Vault) -> bool:
    return note.parsed.proof is not None


def evidence(note: Note, vault: Vault) -> bool:
    return may_have_evidence(vault, note)


def premise_with_evidence(note: Note, vault: Vault) -> bool:
    return (
        note.in_force
        and bool(vault.analysis(stored_ids))
        and any(may_have_evidence(vault, c.target) for c in vault.premises(note))
    )


def review(note: Note, vault: Vault) -> bool:
    return "review" in note.parsed.fields


def promotion_rules(note: Note, vault: Vault) -> bool:
    """Return whether the note or its kind may have a rule under `promote_when`."""
    field = note.parsed.fields.get("promote_when")
    return note.kind is not None and bool(
        note.kind.promote_when
        or (field and any(type(item) is dict or item[:5] == "rule:" for item in field.items))
    )
