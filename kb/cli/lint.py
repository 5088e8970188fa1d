"""`kb lint`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kb.cli.options import VaultOption, comma_separated, complete_rule, load, named_vault
from kb.cli.terminal import print_json, print_lines, print_note
from kb.cli.writing import print_diff, turn_at
from kb.errors import KbError
from kb.wording import count


def lint(
    context: typer.Context,
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATHS]", help="Report on these files, folders or ids only."),
    ] = None,
    format: Annotated[
        Literal["text", "json", "github", "sarif"], typer.Option(help="How to print the findings.")
    ] = "text",
    select: Annotated[
        list[str] | None,
        typer.Option(metavar="RULES", autocompletion=complete_rule, help="Run only these rules."),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="RULES", autocompletion=complete_rule, help="Leave out these rules."),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    show_all: Annotated[
        bool, typer.Option("--all", help="Show every warning, not ten for each rule.")
    ] = False,
    statistics: Annotated[
        bool, typer.Option("--statistics", help="Only count the findings of each rule.")
    ] = False,
    write_baseline: Annotated[
        bool,
        typer.Option(
            "--write-baseline", help="Record today's findings, and from now on show only new ones."
        ),
    ] = False,
    no_baseline: Annotated[
        bool, typer.Option("--no-baseline", help="Show the findings in the baseline too.")
    ] = False,
    fix: Annotated[
        bool, typer.Option("--fix", help="Make the fixes that cannot change meaning.")
    ] = False,
    diff: Annotated[
        bool, typer.Option("--diff", "--dry-run", help="Print those fixes, and write nothing.")
    ] = False,
    vault: VaultOption = None,
) -> None:
    """Check links, fields, statuses, premises and evidence."""
    from kb.cli import lint_text
    from kb.cli.excerpts import Excerpts
    from kb.lint import baseline, engine, formats
    from kb.lint.scope import notes_at, remarks
    from kb.vault import find_root

    if write_baseline and (paths or select or ignore):
        raise KbError("a baseline is of the whole vault", "leave out paths, --select and --ignore")
    named = named_vault(context, vault)
    root = find_root(named, paths[0] if paths else None)
    if fix or diff:
        _fix(root, paths, comma_separated(select), comma_separated(ignore), diff)
    opened = load(root)
    notes = notes_at(opened, paths) if paths else None
    for remark in remarks(opened, notes):
        print_note(remark)
    found = engine.lint(
        opened, notes, select=comma_separated(select), ignore=comma_separated(ignore)
    )
    if write_baseline:
        baseline.write_baseline(opened.root, found)
    findings = found if no_baseline else baseline.new_findings(opened.root, found)
    linted, known = len(opened.notes if notes is None else notes), len(found) - len(findings)

    if format == "json":
        report = {"notes": linted, "findings": formats.as_json(findings), "in_baseline": known}
        print_json(report | {"statistics": formats.statistics(findings)})
    elif format == "sarif":
        print_json(formats.as_sarif(findings, opened))
    elif format == "github":
        print_lines(formats.as_github(findings, opened.root))
    elif write_baseline:
        print_lines(
            [f"Recorded {count(len(found), 'finding')} in {baseline.BASELINE_FILE}. Commit it."]
        )
    else:
        excerpts = Excerpts(opened.root, from_here=named is None)
        body = (
            lint_text.statistics(findings)
            if statistics
            else lint_text.findings(findings, excerpts, show_all)
        )
        print_lines([*body, lint_text.summary(findings, linted, known)])
    raise typer.Exit(any(strict or finding.severity == "error" for finding in findings))


def _fix(
    root: Path, paths: list[str] | None, select: list[str], ignore: list[str], only_show: bool
) -> None:
    from kb.edit.transaction import apply
    from kb.lint.fixes import plan_fixes
    from kb.lint.scope import notes_at

    with turn_at(root, only_show):
        vault = load(root)
        plan, mended = plan_fixes(vault, notes_at(vault, paths) if paths else None, select, ignore)
        if only_show:
            print_diff(plan)
            raise typer.Exit(bool(mended))
        apply(plan)
    if mended:
        print_note(f"mended {count(len(mended), 'finding')}")
