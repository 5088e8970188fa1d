"""Findings for programs to read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import kb
from kb.lint.findings import Finding
from kb.lint.registry import all_rules
from kb.vault import Vault
from kb.vault.patterns import folders_up_to_repository

_GITHUB_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_DATA | str.maketrans({":": "%3A", ",": "%2C"})


def as_json(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    return [
        {
            "rule": finding.rule,
            "severity": finding.severity,
            "path": finding.path,
            "line": finding.span.line,
            "column": finding.span.column,
            "end_line": finding.span.end_line,
            "end_column": finding.span.end_column,
            "message": finding.message,
            "help": finding.help,
            "target": finding.target,
            "fixable": bool(finding.fix),
        }
        for finding in findings
    ]


def statistics(findings: Sequence[Finding]) -> dict[str, int]:
    """How many findings each rule has, most first."""
    return dict(Counter(finding.rule for finding in findings).most_common())


def as_github(findings: Sequence[Finding], root: Path) -> Iterator[str]:
    """GitHub Actions' workflow commands, which show as annotations on a pull request."""
    prefix = _from_repository(root)
    for finding in findings:
        span = finding.span
        properties: dict[str, object] = {
            "file": prefix + finding.path,
            "line": span.line,
            "endLine": span.end_line,
        }
        if span.line == span.end_line:  # GitHub takes columns only within one line
            properties |= {"col": span.column, "endColumn": span.end_column}
        properties["title"] = finding.rule
        listed = ",".join(
            f"{key}={str(value).translate(_GITHUB_PROPERTY)}" for key, value in properties.items()
        )
        yield f"::{finding.severity} {listed}::{finding.with_help.translate(_GITHUB_DATA)}"


def as_sarif(findings: Sequence[Finding], vault: Vault) -> dict[str, Any]:
    prefix = _from_repository(vault.root)
    rules = [all_rules(vault)[name] for name in sorted({finding.rule for finding in findings})]
    descriptions = [
        {
            "id": rule.name,
            "shortDescription": {"text": rule.summary},
            "help": {"text": rule.manual, "markdown": rule.manual},
        }
        for rule in rules
    ]
    run = {
        "tool": {"driver": {"name": "kb", "version": kb.__version__, "rules": descriptions}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(finding, prefix) for finding in findings],
    }
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }


def _sarif_result(finding: Finding, prefix: str) -> dict[str, Any]:
    span = finding.span
    region = {
        "startLine": span.line,
        "startColumn": span.column,
        "endLine": span.end_line,
        "endColumn": span.end_column,
    }
    # To SARIF, [text](1) in a message is a link and {0} a placeholder.
    text = finding.with_help.translate(
        {ord(c): f"\\{c}" for c in "\\[]"} | {ord(c): c * 2 for c in "{}"}
    )
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [
            {
                "physicalLocation": {
                    "artifactLocation": {"uri": quote(prefix + finding.path)},
                    "region": region,
                }
            }
        ],
    }


def _from_repository(root: Path) -> str:
    """A forge wants paths from the top of the repository, and the vault may be a folder in it."""
    top = (folders_up_to_repository(root) or [root])[-1]
    return "".join(f"{part}/" for part in root.relative_to(top).parts)
