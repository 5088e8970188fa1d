"""What a note claims, and what it says in words."""

from collections.abc import Iterator

from kb.digests import digest_text
from kb.parse.records import Block, ParsedNote
from kb.spelling import suggest_or_list
from kb.vault import Note

_CLAIM_FIELDS = ("summary", "statement")
_WORDED_FIELDS = ("title", *_CLAIM_FIELDS, "status_note")


def sub_claims(parsed: ParsedNote) -> dict[str, str]:
    """Return the `claims` field by name, whether it is one mapping or a list of them."""
    return {
        name: " ".join(str(text or "").split())
        for item in parsed.items("claims")
        if isinstance(item, dict)
        for name, text in item.items()
    }


def claim_digest(note: Note) -> str:
    """Return a digest of the note's title, summary, statement, sub-claims and claim prose."""
    parsed = note.parsed
    fields = [" ".join(str(item).split()) for name in _CLAIM_FIELDS for item in parsed.items(name)]
    return digest_text(sections_digest(note), parsed.claimed_prose_digest, *fields)


def sections_digest(note: Note) -> str:
    """Return a digest of the title, sub-claims and claim sections, as evidence format 1 has it."""
    named = [f"{name}: {text}" for name, text in sorted(sub_claims(note.parsed).items())]
    # The first heading counts whether or not it is the title, as it does in stored digests.
    return digest_text(note.title_or_first_heading, note.parsed.claim_digest, *named)


def claim_digests(note: Note) -> tuple[str, str]:
    """Return both digests that stored evidence may hold for this claim. They are never equal."""
    return claim_digest(note), sections_digest(note)


def claims_of(block: Block, parsed: ParsedNote) -> list[str]:
    """Return the sub-claims that a block tests, spelt as the frontmatter spells them."""
    spellings = {name.casefold(): name for name in sub_claims(parsed)}
    return [spellings.get(name.casefold(), name) for name in block.claim.replace(",", " ").split()]


def unknown_claims(parsed: ParsedNote) -> Iterator[tuple[Block, str, str]]:
    """Yield the block, a message and help for each sub-claim that is named but does not exist."""
    if parsed.damaged:
        return
    for block in parsed.blocks:
        known = sub_claims(parsed)
        for name in claims_of(block, parsed):
            if name not in known:
                help = suggest_or_list(name, known) if known else f"add `claims: {{{name}: ...}}`"
                yield block, f"{name} is not one of this note's claims", help


def prose_of(note: Note) -> str:
    """Return all the text in which a note may state a figure. Code is left out."""
    parsed = note.parsed
    fields = [*map(parsed.text, _WORDED_FIELDS), *sub_claims(parsed).values()]
    return " ¶ ".join([*fields, parsed.prose.text if parsed.prose else ""])
