"""Rules on whether what a note rests on, or mentions, still stands."""

from collections.abc import Collection, Iterator

from kb.graph.cycles import premise_cycles
from kb.lint import needs
from kb.lint.findings import Finding, Severity
from kb.lint.rule import Scope, rule
from kb.vault import Note, Standing, Vault
from kb.vault.relations import premises_that_are, successors_of
from kb.wording import listing

_LONGEST_CYCLE_SHOWN = 12
_MOST_SUCCESSORS = 50  # followed from one note, or a very long line would take quadratic time


def _replacements(note: Note, vault: Vault) -> list[Note]:
    """Return a note's successors, then theirs, and so on."""
    found = dict.fromkeys(successors_of(vault, note))
    waiting = list(found)
    while waiting and len(found) < _MOST_SUCCESSORS:
        later = [n for n in successors_of(vault, waiting.pop()) if n not in found]
        found.update(dict.fromkeys(later))
        waiting += later
    return list(found)


def _replacement_help(note: Note, vault: Vault) -> str:
    """Return help that names a note's successors, or an empty text if it has none."""
    direct = successors_of(vault, note)
    if not direct:
        return ""
    current = [n.id for n in _replacements(note, vault) if not n.retired and n not in direct]
    help = f"{note.id} was superseded by {listing(n.id for n in direct)}"
    return f"{help}, and that by {listing(current)}" if current else help


def _what_replaces(note: Note, vault: Vault) -> tuple[list[Note], str]:
    return _replacements(note, vault), _replacement_help(note, vault)


@rule("retired-premise", Severity.ERROR, needs.kind)
def retired_premise(note: Note, vault: Vault) -> Iterator[Finding]:
    """A note in force rests on one that is superseded or rejected.

    Cite the successor, or take this note out of force. A reading's `paper`, a paper's `extends`,
    and a successor's edge to the note that it supersedes are exempt.

    Wrong:

        ==> LIT-090.md <==
        ---
        status: Superseded
        superseded_by: LIT-114
        ---
        ==> LIT-114.md <==
        ---
        status: Active
        ---
        ==> THEORY-007.md <==
        ---
        status: Active
        source: LIT-090
        ---

    Right:

        ==> THEORY-007.md <==
        ---
        status: Active
        source: LIT-114
        ---
    """
    if not note.in_force:
        return
    for citation in premises_that_are(vault, Standing.RETIRED, note):
        target = citation.target
        help = (
            _replacement_help(target, vault) or "drop this premise, or take the note out of force"
        )
        yield Finding(
            citation.place, f"rests on {target.id}, which is {target.status}", help, target.id
        )


@rule("unsettled-premise", Severity.WARNING, needs.kind)
def unsettled_premise(note: Note, vault: Vault) -> Iterator[Finding]:
    """A note in force rests on one that is still pending, or a published page lists a draft.

    Settle the premise first, or make this note pending too.

    Wrong:

        ==> LIT-001.md <==
        ---
        status: Unfetched
        ---
        ==> THEORY-001.md <==
        ---
        status: Active
        source: LIT-001
        ---

    Right:

        ==> LIT-001.md <==
        ---
        status: Active
        ---
    """
    if not note.in_force:
        return
    for citation in premises_that_are(vault, Standing.PENDING, note):
        target = citation.target
        verb = "rests on" if citation.premise else "lists"
        help = f"settle {target.id}, or take this note out of force"
        yield Finding(
            citation.place,
            f"{verb} {target.id}, which is still {target.status}",
            help,
            target.id,
        )


@rule("retired-mention", Severity.WARNING)
def retired_mention(note: Note, vault: Vault) -> Iterator[Finding]:
    """The prose cites a retired note as if it still stood.

    It is silent where the note also cites the successor, is the successor, relates to the retired
    note in a field, is itself retired, or lies in a historical folder.

    Wrong:

        ==> LIT-090.md <==
        ---
        status: Superseded
        superseded_by: LIT-114
        ---
        ==> LIT-114.md <==
        ---
        status: Active
        ---
        ==> plan.md <==
        Start from LIT-090.

    Right:

        ==> plan.md <==
        Start from LIT-114, which replaces LIT-090.
    """
    citations = vault.links(note).citations
    standing = Standing.RETIRED
    retired = [citation for citation in citations if citation.target.standing is standing]
    if not retired or note.retired or vault.config.folder_of(note.path).historical:
        return
    related = {end for c in vault.references(note).citations for end in (c.source, c.target)}
    cited = {note, *related, *[citation.target for citation in citations]}
    for citation in retired:
        target = citation.target
        replacements, help = vault.note_analysis(target, _what_replaces)
        if target not in related and cited.isdisjoint(replacements):
            message = f"mentions {target.id}, which is {target.status}"
            yield Finding(citation.span, message, help, target.id)


@rule("premise-cycle", Severity.ERROR, scope=Scope.PREMISES)
def premise_cycle(notes: Collection[Note], vault: Vault) -> Iterator[Finding]:
    """A note rests on itself, directly or through others.

    Each group of notes that rest on one another is reported once, at an edge whose removal
    breaks all of its cycles if there is one.

    Wrong:

        ==> LIT-001.md <==
        ---
        status: Active
        extends: LIT-002
        ---
        ==> LIT-002.md <==
        ---
        status: Active
        extends: LIT-001
        ---

    Right:

        ==> LIT-001.md <==
        ---
        status: Active
        ---
    """
    for cycle in premise_cycles(vault, notes):
        note, premise = cycle[0], cycle[1 % len(cycle)]
        citation = next(c for c in vault.premises(note) if c.target is premise)
        ids = [member.id for member in cycle]
        if len(ids) > _LONGEST_CYCLE_SHOWN:
            ids[_LONGEST_CYCLE_SHOWN - 1 : -1] = [f"({len(ids) - _LONGEST_CYCLE_SHOWN:,} more)"]
        message = f"{note.id} rests on itself: {' → '.join([*ids, note.id])}"
        yield Finding(citation.place, message, "drop one of these premises", premise.id, note.path)


@rule("successor-cycle", Severity.ERROR, needs.kind)
def successor_cycle(note: Note, vault: Vault) -> Iterator[Finding]:
    """A note is superseded by itself, directly or through others.

    Wrong:

        ==> LIT-001.md <==
        ---
        status: Superseded
        superseded_by: LIT-001
        ---

    Right:

        ==> LIT-001.md <==
        ---
        status: Rejected
        ---
    """
    later = _replacements(note, vault) if note.retired else []
    if note in later and note is min((n for n in later if n.retired), key=lambda n: n.path):
        assert note.kind and note.kind.successor_field
        span = note.parsed.status_line or note.parsed.span(note.kind.successor_field)
        yield Finding(
            span,
            f"{note.id} ends up superseded by itself",
            "name a successor that is not itself superseded",
            note.id,
        )
