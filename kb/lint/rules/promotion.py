"""Rules on promotion conditions. Most notes have none, and pay for no import."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kb.lint import needs
from kb.lint.findings import Finding, Severity
from kb.lint.rule import rule
from kb.parse.records import Span, Text
from kb.vault import Note, Vault
from kb.vault.config_errors import setting_error
from kb.vault.root import CONFIG_FILE

if TYPE_CHECKING:
    from kb.query.expressions import ExpressionError


def _position(error: "ExpressionError", span: Span, note: Note) -> Span:
    """Return the place in the note of the word that an expression's error is about.

    YAML may have folded or unquoted the rule, so the word is sought again in what is written.
    """
    word = error.text[error.start : error.end]
    written: Text | None = next(
        (r for r in note.parsed.rules if (r.line, r.column) >= (span.line, span.column)), None
    )
    if not written:
        return span
    places = list(re.finditer(re.escape(word), written.text)) if word.strip() else []
    index = error.text.count(word, 0, error.start)
    if index >= len(places):
        return written
    *above, before = written.text[: places[index].start()].split("\n")
    line, column = written.line + len(above), len(before) + (1 if above else written.column)
    return Span(line, column, line, column + len(word))


@rule("bad-rule", Severity.ERROR, needs.promotion_rules)
def bad_rule(note: Note, vault: Vault) -> Iterator[Finding]:
    """A rule under `promote_when` is no valid expression, or names something that does not exist.

    Wrong:

        ==> LIT-001.md <==
        ---
        status: Proposed
        promote_when:
          - rule: any(n.status == "Raed" for n in cited_by("paper"))
        ---

    Right:

        ==> LIT-001.md <==
        ---
        status: Proposed
        promote_when:
          - rule: any(n.status == "Read" for n in cited_by("paper"))
        ---
    """
    from kb.query.expressions import ExpressionError, read_expression
    from kb.status.conditions import conditions_of

    for text, is_rule, span, mistake in conditions_of(note):
        try:
            if mistake:
                yield Finding(span or note.status_span, "this is neither a rule nor prose", mistake)
            elif is_rule:
                read_expression(text, vault)
        except ExpressionError as error:
            if span is None:
                keys = "kinds", note.kind.name if note.kind else "", "promote_when"
                raise setting_error(
                    vault.root / CONFIG_FILE, keys, str(error), error.help
                ) from None
            yield Finding(_position(error, span, note), str(error), error.help)


@rule("condition-lapsed", Severity.WARNING, needs.promotion_rules)
def condition_lapsed(note: Note, vault: Vault) -> Iterator[Finding]:
    """A note is in force, and a rule that it was promoted on does not hold.

    Meet the rule again, or make the note pending.

    Wrong:

        ==> LIT-001.md <==
        ---
        status: Active
        promote_when:
          - rule: any(n.in_force for n in cited_by("paper"))
        ---

    Right:

        ==> NOTE-001.md <==
        ---
        status: Read
        paper: LIT-001
        ---
    """
    if not note.in_force or any(bad_rule.check(note, vault)):
        return
    from kb.status.conditions import conditions_of, unmet

    for condition in conditions_of(note):
        if condition.is_rule and (found := unmet(condition, note, vault)):
            message = f"a condition of its promotion does not hold: {'; '.join(map(str, found))}"
            yield Finding(
                condition.span or note.status_span,
                message,
                "meet the condition again, or make the note pending",
                note.id,
            )
