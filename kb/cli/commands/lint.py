"""`kb lint`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kb.cli.options import (
    VaultOption,
    comma_separated,
    complete_rule,
    load,
    named_vault,
    require_format,
)
from kb.cli.terminal import print_note
from kb.cli.writing import (
    print_remarks,
    print_write,
    run_write,
)
from kb.errors import KbError
from kb.lint.formats import FORMATS
from kb.wording import count

if TYPE_CHECKING:
    from kb.api.findings import FindingRow
    from kb.vault import Vault

_FORMATS = ["text", "json", *FORMATS]


def command(
    context: typer.Context,
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATHS]", help="Report on these files, folders or ids only."),
    ] = None,
    format: Annotated[
        str, typer.Option(metavar=f"<{'|'.join(_FORMATS)}>", help="How to print the findings.")
    ] = "text",
    select: Annotated[
        list[str] | None,
        typer.Option(metavar="RULES", autocompletion=complete_rule, help="Run only these rules."),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="RULES", autocompletion=complete_rule, help="Do not run these rules."),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    show_all: Annotated[
        bool, typer.Option("--all", help="Show every warning, not just ten for each rule.")
    ] = False,
    statistics: Annotated[
        bool, typer.Option("--statistics", help="Only count the findings of each rule.")
    ] = False,
    write_baseline: Annotated[
        bool,
        typer.Option(
            "--write-baseline",
            help="Record the current findings, so that later runs show only new ones.",
        ),
    ] = False,
    no_baseline: Annotated[
        bool, typer.Option("--no-baseline", help="Show the findings in the baseline too.")
    ] = False,
    fix: Annotated[
        bool, typer.Option("--fix", help="Apply the safe fixes, which cannot change meaning.")
    ] = False,
    diff: Annotated[
        bool,
        typer.Option(
            "--diff", "--dry-run", help="Print the safe fixes as a diff, and write nothing."
        ),
    ] = False,
    watch: Annotated[
        bool, typer.Option("--watch", "-w", help="Lint again whenever a file changes.")
    ] = False,
    vault: VaultOption = None,
) -> None:
    """Check links, fields, statuses, premises and evidence."""
    from kb.api.lint import lint
    from kb.cli.text.lint import Style, print_result
    from kb.vault import find_root

    require_format(format, _FORMATS)
    if watch and (fix or diff or write_baseline):
        raise KbError(
            "--watch cannot be combined with options that change files",
            "leave out --fix, --diff and --write-baseline",
        )
    named, paths = named_vault(context, vault), paths or []
    root = find_root(named, paths[0] if paths else None)
    selected, ignored = comma_separated(select), comma_separated(ignore)
    style = Style(format, show_all, statistics, write_baseline, from_here=named is None)
    fixed = _fix(root, paths, selected, ignored, diff, format) if fix or diff else []

    def report(opened: "Vault") -> bool:
        """Print the findings, and return whether they fail the run."""
        result = lint(
            opened,
            paths,
            select=selected,
            ignore=ignored,
            strict=strict,
            fixed=fixed,
            use_baseline=not no_baseline,
            write_baseline=write_baseline,
        )
        print_result(result, opened, style)
        return result.failed

    if watch:
        from kb.cli.watching import keep_running

        keep_running(root, report, format)
        return
    raise typer.Exit(report(load(root)))


def _fix(
    root: Path, paths: list[str], select: list[str], ignore: list[str], dry_run: bool, format: str
) -> list["FindingRow"]:
    """Apply the safe fixes, and return their findings. In a dry run, print them and exit."""
    from kb.api.fix import fix

    result = run_write(root, partial(fix, paths=paths, select=select, ignore=ignore), dry_run)
    if dry_run:
        print_write(result, format, [])
        raise typer.Exit(bool(result.fixed))
    print_remarks(result)
    if result.fixed:
        print_note(f"mended {count(len(result.fixed), 'finding')}")
    return result.fixed
