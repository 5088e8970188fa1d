"""Readiness and the worklist, for a person to read."""

from collections.abc import Iterable, Iterator, Sequence

from kb.cli.terminal import columns, join, paint
from kb.evidence.records import Verdict
from kb.evidence.store import assess
from kb.status.conditions import Readiness
from kb.status.worklist import Blocker, Worklist
from kb.vault import Note, Vault
from kb.wording import count, listing, shorten

_SHOWN = 5


def _fitted(text: str, used: int) -> str:
    return shorten(text, max((columns() or 120) - used, 30))


def note_line(note: Note, text: str | None = None) -> str:
    return join(
        "  ",
        paint(note.id, "cyan"),
        "  ",
        _fitted(note.title if text is None else text, len(note.id) + 4),
    )


def readiness_lines(found: Readiness, *, whole: bool) -> Iterator[str]:
    """`whole` cuts nothing short, and shows the prose of a note that is blocked as well."""
    for shortfall in found.obstacles:
        yield join(
            "    ", paint("✗ ", "red"), shortfall.clause if whole else _fitted(shortfall.clause, 6)
        )
        if shortfall.why:
            yield paint(f"      {shortfall.why}", "dim")
    for prose in found.prose if whole or not found.obstacles else ():
        yield join("    ", paint("? ", "yellow"), prose if whole else _fitted(prose, 6))


def next_step(found: Readiness, vault: Vault) -> str:
    """For a note that was not promoted."""
    id, assessment = found.note.id, assess(vault, found.note)
    retired = found.note.kind.retired if found.note.kind else []
    if not found.obstacles:
        return f"`kb promote {id} --because TEXT` signs it off."
    if assessment.verdict is Verdict.REFUTED and retired:
        retire = f"kb status {id} {retired[-1]} --because TEXT"
        return f"Mend the claim and run `kb verify {id}`, or `{retire}`."
    is_open = assessment.has_checks and (
        assessment.changes or assessment.verdict not in (Verdict.PROVED, Verdict.SUPPORTED)
    )
    first = f"`kb verify {id}` says what its checks lack. " if is_open else ""
    return f"{first}`kb promote {id} --force --because TEXT` overrides this."


def _blocker_line(blocker: Blocker) -> str:
    note, alone, jointly = blocker
    parts = [f"alone holds back {listing((n.id for n in alone), limit=3)}"] * bool(alone)
    parts += [f"with others, {count(len(jointly), 'note')}"] * bool(jointly)
    return note_line(note, f"[{note.status or 'plain'}]  {'; '.join(parts)}")


def worklist_lines(work: Worklist, show_all: bool) -> Iterator[str]:
    most = None if show_all else _SHOWN

    def entries(found: Sequence[Readiness]) -> list[list[str]]:
        return [[note_line(r.note), *readiness_lines(r, whole=show_all)] for r in found[:most]]

    def stale(notes: dict[Note, list[str]]) -> list[list[str]]:
        return [[note_line(note, listing(notes[note]))] for note in list(notes)[:most]]

    sections: list[tuple[str, str, int, Iterable[list[str]]]] = [
        (
            "In force, and unsound",
            "kb lint says how to mend them",
            len(work.unsound),
            stale(work.unsound),
        ),
        ("Ready", "kb promote ID", len(work.ready), entries(work.ready)),
        (
            "Needs only a sign-off",
            "kb promote ID --because TEXT",
            len(work.sign_off),
            entries(work.sign_off),
        ),
        ("Blocked", "", len(work.blocked), entries(work.blocked)),
        (
            "Blockers",
            "settle the first to free the most",
            len(work.blockers),
            [[_blocker_line(b)] for b in work.blockers[:most]],
        ),
        (
            "Stale evidence",
            "kb verify --stale",
            len(work.stale_evidence),
            stale(work.stale_evidence),
        ),
        (
            "Stale reviews",
            "kb review ID --by NAME",
            len(work.stale_reviews),
            stale(work.stale_reviews),
        ),
    ]
    filled = [section for section in sections if section[2]]
    for number, (title, hint, total, items) in enumerate(filled):
        yield from [""] * bool(number)
        yield join(paint(f"{title} ({total:,})", "bold"), "  ", paint(hint, "dim"))
        yield from (line for item in items for line in item)
        if most and total > most:
            yield paint(f"  … and {total - most:,} more (--all shows them)", "dim")
    if not filled:
        yield "No pending note has a condition, and nothing is stale."
