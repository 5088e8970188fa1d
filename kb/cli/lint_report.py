"""One run of `kb lint`: its findings, printed in the form that was asked for."""

from typing import NamedTuple

from kb.cli import lint_text
from kb.cli.excerpts import Excerpts
from kb.cli.terminal import print_json, print_lines, print_note
from kb.lint import baseline, formats
from kb.lint.engine import lint
from kb.lint.findings import Finding
from kb.lint.scope import notes_at, remarks
from kb.vault import Vault
from kb.wording import count


class Request(NamedTuple):
    paths: list[str]
    select: list[str]
    ignore: list[str]
    format: str
    show_all: bool
    statistics: bool
    write_baseline: bool
    no_baseline: bool
    from_here: bool


def report(vault: Vault, request: Request) -> list[Finding]:
    notes = notes_at(vault, request.paths) if request.paths else None
    for remark in remarks(vault, notes):
        print_note(remark)
    found = lint(vault, notes, select=request.select, ignore=request.ignore)
    if request.write_baseline:
        baseline.write_baseline(vault.root, found)
    findings = found if request.no_baseline else baseline.new_findings(vault, found)
    linted, known = len(vault.notes if notes is None else notes), len(found) - len(findings)
    excerpts = Excerpts(vault.root, from_here=request.from_here)
    match request.format:
        case "json":
            totals = {"in_baseline": known, "statistics": formats.statistics(findings)}
            print_json({"notes": linted, "findings": formats.as_json(findings), **totals})
        case "sarif":
            print_json(formats.as_sarif(findings, vault))
        case "github":
            print_lines(formats.as_github(findings, vault.root))
        case "concise":
            print_lines(lint_text.concise(findings, excerpts))
        case _ if request.write_baseline:
            total = count(len(found), "finding")
            print_lines([f"Recorded {total} in {baseline.BASELINE_FILE}. Commit it."])
        case _:
            body = (
                lint_text.statistics(findings)
                if request.statistics
                else lint_text.findings(findings, excerpts, request.show_all)
            )
            print_lines([*body, lint_text.summary(findings, linted, known)])
    return findings
