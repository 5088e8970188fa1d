"""The formats of `kb lint` besides text and JSON. To add one, write a function with `@_format`.

`kb --help` loads this module for the formats' names, so it imports the rest of kb only on use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import kb

if TYPE_CHECKING:
    from kb.lint.findings import Finding
    from kb.vault import Vault

ShowPath = Callable[[str], str]  # turns a path from the root into one from the current folder
Format = Callable[[Sequence["Finding"], "Vault", ShowPath], Iterable[str]]

FORMATS: dict[str, Format] = {}

_GITHUB_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_DATA | str.maketrans({":": "%3A", ",": "%2C"})


def _format(function: Format) -> Format:
    """Offer a function as the format of its own name. It gives the lines to print."""
    FORMATS[function.__name__] = function
    return function


@_format
def concise(findings: Sequence[Finding], vault: Vault, show_path: ShowPath) -> Iterator[str]:
    """Give a line for each finding, as compilers do, for an editor's list of errors."""
    for finding in findings:
        place = f"{show_path(finding.path)}:{finding.span.line}:{finding.span.column}"
        help = f" ({finding.help})" if finding.help else ""
        yield f"{place}: {finding.severity}: {finding.message}{help} [{finding.rule}]"


@_format
def github(findings: Sequence[Finding], vault: Vault, show_path: ShowPath) -> Iterator[str]:
    """Give GitHub Actions' workflow commands, which show as annotations on a pull request."""
    prefix = _repository_prefix(vault.root)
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


@_format
def sarif(findings: Sequence[Finding], vault: Vault, show_path: ShowPath) -> list[str]:
    """Give a SARIF 2.1.0 log, which code scanning services read."""
    from kb.json_text import json_text
    from kb.lint.registry import all_rules

    prefix = _repository_prefix(vault.root)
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
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }
    return json_text(log).split("\n")


def _sarif_result(finding: Finding, prefix: str) -> dict[str, Any]:
    from urllib.parse import quote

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


def _repository_prefix(root: Path) -> str:
    """Return the prefix that turns a path in the vault into one in its git repository.

    GitHub and the like want paths from the top of the repository, and the vault may be a folder in
    it.
    """
    from kb.vault.patterns import folders_up_to_repository

    top = (folders_up_to_repository(root) or [root])[-1]
    return "".join(f"{part}/" for part in root.relative_to(top).parts)
