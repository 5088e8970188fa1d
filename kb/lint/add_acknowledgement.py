"""Writing the comment that accepts a finding."""

from collections.abc import Iterator

from kb.edit.text import Edit, Source
from kb.lint.findings import Finding
from kb.parse.markdown import top_level_block_starts
from kb.parse.note import normalised, parse_text
from kb.parse.records import ACKNOWLEDGEMENT, ParsedNote


def with_acknowledgement(text: str, finding: Finding, reason: str) -> str | None:
    """Return the note's text with a `kb-ok` comment as near the finding as will cover it.

    Return None if no comment can cover it.
    """
    source, parsed = Source(text), parse_text(text)
    arguments = f"{finding.rule} {finding.target}".strip()
    for line, form in _places(text, parsed, finding.span.line):
        start = source.offset(line)
        lead = "" if start == source.line_start(start) else "\n"
        changed = source.apply([Edit(start, start, lead + form.format(f"{arguments} — {reason}"))])
        after, moved_to = parse_text(changed), finding.span.line
        if line <= finding.span.line:
            moved_to += 1
        values_before = [field.value for field in parsed.fields.values()]
        is_intact = [field.value for field in after.fields.values()] == values_before
        if is_intact and any(
            (d.line, d.arguments, d.reason) == (line, arguments, reason)
            and d.first_line <= moved_to <= d.last_line
            for d in after.directives
        ):
            return changed
    return None


def _places(text: str, parsed: ParsedNote, line: int) -> Iterator[tuple[int, str]]:
    """Yield each line where the comment could go, nearest first, with its format string."""
    if line < parsed.body_line:
        if keys := [field.line for field in parsed.fields.values() if field.line <= line]:
            yield max(keys), f"# {ACKNOWLEDGEMENT}: {{}}\n"
    else:
        body = normalised(text).split("\n", parsed.body_line - 1)[-1].encode()
        end = sum(len(above) + 1 for above in body.split(b"\n")[: line - parsed.body_line + 1])
        if starts := [start for start in top_level_block_starts(body) if start < end]:
            first = parsed.body_line + body.count(b"\n", 0, starts[-1])
            yield first, f"<!-- {ACKNOWLEDGEMENT}: {{}} -->\n"
    yield parsed.body_line, f"<!-- {ACKNOWLEDGEMENT}-file: {{}} -->\n"
