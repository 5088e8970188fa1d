"""`kb lint`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kb.cli.options import VaultOption, comma_separated, complete_rule, load, named_vault
from kb.cli.terminal import print_note
from kb.cli.writing import print_diff, print_notices, settle, turn_at
from kb.errors import KbError
from kb.wording import count

Format = Literal["text", "concise", "json", "github", "sarif"]


def lint(
    context: typer.Context,
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATHS]", help="Report on these files, folders or ids only."),
    ] = None,
    format: Annotated[Format, typer.Option(help="How to print the findings.")] = "text",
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
    watch: Annotated[
        bool, typer.Option("--watch", "-w", help="Lint again whenever a file changes.")
    ] = False,
    vault: VaultOption = None,
) -> None:
    """Check links, fields, statuses, premises and evidence."""
    from kb.cli.lint_report import Request, report
    from kb.vault import find_root

    if write_baseline and (paths or select or ignore):
        raise KbError("a baseline is of the whole vault", "leave out paths, --select and --ignore")
    if watch and (fix or diff or write_baseline):
        raise KbError("--watch writes nothing", "leave out --fix, --diff and --write-baseline")
    named = named_vault(context, vault)
    root = find_root(named, paths[0] if paths else None)
    request = Request(
        paths or [],
        comma_separated(select),
        comma_separated(ignore),
        format,
        show_all,
        statistics,
        write_baseline,
        no_baseline,
        from_here=named is None,
    )
    if watch:
        from kb.cli.watching import keep_running

        keep_running(root, lambda opened: report(opened, request), clear=format == "text")
        return
    if fix or diff:
        _fix(root, paths, request.select, request.ignore, diff)
    findings = report(load(root), request)
    raise typer.Exit(any(strict or finding.severity == "error" for finding in findings))


def _fix(
    root: Path, paths: list[str] | None, select: list[str], ignore: list[str], only_show: bool
) -> None:
    from kb.lint.fixes import plan_fixes
    from kb.lint.scope import notes_at

    with turn_at(root, only_show):
        vault = load(root)
        plan, mended = plan_fixes(vault, notes_at(vault, paths) if paths else None, select, ignore)
        settle(plan, only_show)
    print_notices(plan)
    if only_show:
        print_diff(plan)
        raise typer.Exit(bool(mended))
    if mended:
        print_note(f"mended {count(len(mended), 'finding')}")
