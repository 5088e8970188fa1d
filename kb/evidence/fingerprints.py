"""Whether evidence is still about the note as it is now."""

from collections.abc import Callable, Iterator

from kb.digests import ABSENT, digest_text
from kb.evidence.claims import claim_digest, claim_digests, prose_of
from kb.evidence.records import Evidence, Fingerprint, uses_alpha
from kb.expect.figures import states
from kb.expect.results import ALPHA
from kb.parse.records import Block, FaultKind, Role
from kb.vault import Note
from kb.vault.schema import Config
from kb.wording import listing


def fingerprint(note: Note, stated: dict[str, bool], files: dict[str, str]) -> Fingerprint:
    """Return the fingerprint of a note's claim and code, and of the phrases and files it used."""
    return Fingerprint(
        claim_digest(note),
        _code_digest(note),
        dict(sorted(stated.items())),
        dict(sorted(files.items())),
    )


def alpha_of(block: Block, note: Note, config: Config) -> float:
    """Return a block's significance level: its own, else its note's setup's, else the vault's."""
    setups = (other.alpha for other in note.parsed.blocks if other.role is Role.SETUP)
    return next(filter(None, (block.alpha, *setups, config.verify.alpha)), ALPHA)


def changes(
    note: Note, evidence: Evidence, digest: Callable[[str], str], config: Config
) -> Iterator[str]:
    """Yield a description of each input that has changed since the evidence was stored."""
    if not note.parsed.blocks:
        yield "its checks are gone"
        return
    stored = evidence.fingerprint
    if stored.claim not in claim_digests(note):
        yield "the claim changed"
    if stored.code != _code_digest(note):
        yield "the code changed"
    elif missing := _checks_without_a_result(note, evidence):
        yield f"it has no result for {listing(missing)}"
    blocks = {block.id: block for block in note.parsed.blocks}
    for check in evidence.checks:
        if check.id not in blocks or not uses_alpha(check.assertions, check.values):
            continue
        if check.alpha != alpha_of(blocks[check.id], note, config):
            yield f"the α of {check.id} changed"
    prose = prose_of(note)
    for phrase, was_there in stored.stated.items():
        if states(prose, phrase) != was_there:
            yield f'the stated figure "{phrase}" changed'
    for path, was in stored.files.items():
        if (now := digest(path)) != was:
            yield f"{path} {'is gone' if now == ABSENT else 'changed'}"


def _checks_without_a_result(note: Note, evidence: Evidence) -> list[str]:
    stored = {(check.id, check.role) for check in evidence.checks}
    blocks = (block for block in note.parsed.blocks if block.role is not Role.SETUP)
    return [block.id for block in blocks if (block.id, block.role) not in stored]


def _code_digest(note: Note) -> str:
    """Return a digest of the note's blocks and of how many faults they have."""
    parts = [
        part
        for b in note.parsed.blocks
        for part in (b.role, b.id, b.claim, b.method, b.exhaustive, ",".join(b.reads), b.code)
    ]
    return digest_text(*parts, sum(fault.kind is FaultKind.CHECK for fault in note.parsed.faults))
