"""A finding, as results give it."""

from typing import Self

from kb.api.results import Result
from kb.lint.findings import Finding, Severity
from kb.parse.records import Span


class FindingRow(Result):
    """Lines and columns count from 1, and the end is exclusive."""

    rule: str
    severity: Severity
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    message: str
    help: str
    target: str
    fixable: bool

    @property
    def span(self) -> Span:
        return Span(self.line, self.column, self.end_line, self.end_column)

    @classmethod
    def of(cls, finding: Finding) -> Self:
        span = finding.span
        return cls(
            finding.rule,
            finding.severity,
            finding.path,
            span.line,
            span.column,
            span.end_line,
            span.end_column,
            finding.message,
            finding.help,
            finding.target,
            bool(finding.fix),
        )
