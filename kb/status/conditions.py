"""What `promote_when` asks of a note, and whether that is met."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from kb.evidence.premises import refuted_premises
from kb.evidence.records import Verdict
from kb.evidence.store import assess
from kb.parse.records import Span
from kb.query.explanation import Shortfall, shortfalls
from kb.query.expressions import ExpressionError, read_expression
from kb.spelling import nearest
from kb.vault import Note, Standing, Vault
from kb.vault.citations import Trouble
from kb.vault.relations import premises_that_are

FIELD = "promote_when"

_REFUTED = "its evidence refutes it"


class Condition(NamedTuple):
    text: str
    is_rule: bool
    span: Span | None = None  # None if it is the kind's
    mistake: str = ""  # in its form, as opposed to its expression


def conditions_of(note: Note) -> list[Condition]:
    field = note.parsed.fields.get(FIELD)
    own = zip(field.items, field.spans, strict=True) if field else ()
    inherited = [(item, None) for item in note.kind.promote_when] if note.kind else []
    return [_condition(item, span) for item, span in (*own, *inherited)]


def _condition(item: Any, span: Span | None) -> Condition:
    if isinstance(item, str) and item.lower().startswith("rule:"):
        return Condition(
            item, True, span, "leave `rule:` outside the quotes, with a space after it"
        )
    if not isinstance(item, dict):
        return Condition(" ".join(str(item).split()), False, span)
    if [key.lower() for key in item] == ["rule"] and isinstance(
        text := next(iter(item.values())), str
    ):
        return Condition(text, True, span)
    if any(nearest(key, ["rule"]) for key in item):
        return Condition(
            str(item), True, span, "write each rule as `- rule: EXPRESSION`, by itself"
        )
    # Prose with a colon in it, which YAML takes for a mapping.
    return Condition(
        "; ".join(f"{key}: {value or ''}".strip() for key, value in item.items()), False, span
    )


def unmet(condition: Condition, note: Note, vault: Vault) -> list[Shortfall]:
    """For a rule. One with a mistake is unmet."""
    if condition.mistake:
        return [Shortfall(condition.text, condition.mistake)]
    try:
        return list(shortfalls(read_expression(condition.text, vault), note, vault))
    except ExpressionError as error:
        return [
            Shortfall(
                " ".join(condition.text.split()), "; ".join(filter(None, (str(error), error.help)))
            )
        ]


@dataclass(frozen=True)
class Readiness:
    note: Note
    obstacles: list[Shortfall]
    prose: list[str]  # only a person's sign-off meets these

    @property
    def state(self) -> str:
        return "blocked" if self.obstacles else "needs a sign-off" if self.prose else "ready"


def readiness(vault: Vault, note: Note) -> Readiness:
    conditions = conditions_of(note)
    obstacles = [shortfall for c in conditions if c.is_rule for shortfall in unmet(c, note, vault)]
    said = any(shortfall.why.endswith(Verdict.REFUTED) for shortfall in obstacles)
    return Readiness(
        note,
        obstacles + [s for s in _barriers(vault, note) if not (s.clause == _REFUTED and said)],
        [c.text for c in conditions if not c.is_rule],
    )


def next_step(found: Readiness, vault: Vault) -> str:
    """Return what to do about a note that was not promoted."""
    id, kind, assessment = found.note.id, found.note.kind, assess(vault, found.note)
    if not found.obstacles:
        return f"`kb promote {id} --because TEXT` signs it off."
    if assessment.verdict is Verdict.REFUTED and kind and kind.retired:
        retire = f"kb status {id} {kind.retired[-1]} --because TEXT"
        return f"Mend the claim and run `kb verify {id}`, or `{retire}`."
    force = f"`kb promote {id} --force --because TEXT` overrides this."
    is_backed = assessment.fresh and assessment.verdict in (Verdict.PROVED, Verdict.SUPPORTED)
    if assessment.has_checks and not is_backed:
        return f"`kb verify {id}` says what its checks lack. {force}"
    return force


def _barriers(vault: Vault, note: Note) -> Iterator[Shortfall]:
    """What stops any note, whatever its conditions say."""
    for citation in premises_that_are(vault, Standing.RETIRED, note):
        premise = citation.target
        yield Shortfall(f"it rests on {premise.id}, which is {premise.status}", notes=(premise,))
    for citation in refuted_premises(vault, note):
        premise = citation.target
        yield Shortfall(f"it rests on {premise.id}, which its evidence refutes", notes=(premise,))
    for miss in vault.references(note).misses:
        if (
            miss.trouble is Trouble.MISSING
            and note.kind
            and note.kind.references[miss.field].premise
        ):
            yield Shortfall(f"it rests on {miss.written}, and there is no such note")
    if FIELD not in note.parsed.fields and (slip := nearest(FIELD, list(note.parsed.fields))):
        yield Shortfall(f"its {slip} is not read", f"write {FIELD}")
    assessment = assess(vault, note)
    if assessment.verdict is Verdict.REFUTED:
        yield Shortfall(_REFUTED)
    if assessment.error:
        yield Shortfall(str(assessment.error))
    if note.parsed.damaged:
        yield Shortfall("its frontmatter cannot be read")
