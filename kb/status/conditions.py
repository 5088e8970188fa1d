"""What `promote_when` asks of a note, and whether that is met."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Struct

from kb.evidence import Verdict
from kb.evidence.premises import refuted_premises
from kb.evidence.store import assess
from kb.parse.records import Span
from kb.query.explanation import Shortfall, shortfalls
from kb.query.expressions import ExpressionError, read_expression
from kb.spelling import nearest
from kb.vault import Note, Standing, Vault
from kb.vault.citations import ProblemKind
from kb.vault.relations import premises_that_are

FIELD = "promote_when"

_REFUTED = "its evidence refutes it"


class Condition(NamedTuple):
    """One item of `promote_when`: a rule that kb evaluates, or prose that a person signs off."""

    text: str
    is_rule: bool
    span: Span | None = None  # None if it is the kind's
    mistake: str = ""  # in its form, as opposed to its expression


def conditions_of(note: Note) -> list[Condition]:
    """Return a note's own promotion conditions, and then those of its kind."""
    field = note.parsed.fields.get(FIELD)
    own = zip(field.items, field.spans, strict=True) if field else ()
    inherited = [(item, None) for item in note.kind.promote_when] if note.kind else []
    return [_condition(item, span) for item, span in (*own, *inherited)]


def _condition(item: Any, span: Span | None) -> Condition:
    """Read one item of `promote_when` as a rule, a malformed rule, or prose."""
    if isinstance(item, str) and item.lower().startswith("rule:"):
        return Condition(
            item, True, span, "leave `rule:` outside the quotes, with a space after it"
        )
    if not isinstance(item, dict):
        return Condition(" ".join(str(item).split()), False, span)
    text = next(iter(item.values()), None)
    if [key.lower() for key in item] == ["rule"] and isinstance(text, str):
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
    """Return the unmet clauses of a rule condition. A rule that does not parse counts as unmet."""
    if condition.mistake:
        return [Shortfall(condition.text, condition.mistake)]
    try:
        return list(shortfalls(read_expression(condition.text, vault), note, vault))
    except ExpressionError as error:
        why = "; ".join(part for part in (str(error), error.help) if part)
        return [Shortfall(" ".join(condition.text.split()), why)]


class Readiness(Struct, frozen=True):
    """What stands between a note and its promotion."""

    note: Note
    obstacles: list[Shortfall]
    prose: list[str]  # only a person's sign-off meets these

    @property
    def state(self) -> str:
        if self.obstacles:
            return "blocked"
        return "needs a sign-off" if self.prose else "ready"


def readiness(vault: Vault, note: Note) -> Readiness:
    """Evaluate a note's conditions, and the obstacles that apply to every note."""
    conditions = conditions_of(note)
    obstacles = [shortfall for c in conditions if c.is_rule for shortfall in unmet(c, note, vault)]
    refutation_is_listed = any(shortfall.why.endswith(Verdict.REFUTED) for shortfall in obstacles)
    obstacles += [
        s
        for s in _built_in_obstacles(vault, note)
        if not (s.clause == _REFUTED and refutation_is_listed)
    ]
    return Readiness(note, obstacles, [c.text for c in conditions if not c.is_rule])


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


def _built_in_obstacles(vault: Vault, note: Note) -> Iterator[Shortfall]:
    """Yield what stops the promotion of any note, whatever its conditions say."""
    for citation in premises_that_are(vault, Standing.RETIRED, note):
        premise = citation.target
        yield Shortfall(f"it rests on {premise.id}, which is {premise.status}", notes=(premise,))
    for citation in refuted_premises(vault, note):
        premise = citation.target
        yield Shortfall(f"it rests on {premise.id}, which its evidence refutes", notes=(premise,))
    for miss in vault.missed_references(note):
        if (
            miss.kind is ProblemKind.MISSING
            and note.kind
            and note.kind.references[miss.field].premise
        ):
            yield Shortfall(f"it rests on {miss.written}, and there is no such note")
    if FIELD not in note.parsed.fields and (misspelt := nearest(FIELD, list(note.parsed.fields))):
        yield Shortfall(f"its {misspelt} is not read", f"write {FIELD}")
    assessment = assess(vault, note)
    if assessment.verdict is Verdict.REFUTED:
        yield Shortfall(_REFUTED)
    if assessment.error:
        yield Shortfall(str(assessment.error))
    if note.parsed.damaged:
        yield Shortfall("its frontmatter cannot be read")
