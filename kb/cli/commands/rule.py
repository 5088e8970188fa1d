"""`kb rule`."""

from typing import Annotated, Literal

import typer

from kb.cli.options import (
    VaultOption,
    complete_rule,
    vault_root,
)
from kb.cli.terminal import join, paint, print_json, print_lines

_PAGE_HEAD = """\
# Rules

<!-- Generated from the rules' docstrings by `make docs`. -->

`kb rule NAME` prints one of these. In an example, `==> name <==` starts a file.
[Linting](lint.md) says how to change a rule's severity or accept one finding.

| Rule | Severity | Finds |
|---|---|---|"""


def command(
    context: typer.Context,
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", autocompletion=complete_rule, help="The rule to explain."),
    ] = None,
    format: Annotated[
        Literal["text", "json", "markdown"], typer.Option(help="How to print the result.")
    ] = "text",
    vault: VaultOption = None,
) -> None:
    """Explain a lint rule, or list them all."""
    from kb.api.rules import rules as describe

    result = describe(vault_root(context, vault), name)
    rules = result.rules
    if format == "json":
        print_json(result)
    elif format == "markdown":
        table = [f"| [`{r.name}`](#{r.name}) | {r.severity} | {r.summary} |" for r in rules]
        pages = [f"\n## {r.name}\n\n{r.manual}" for r in rules]
        print_lines("\n".join([_PAGE_HEAD, *table, *pages]).splitlines())
    elif name:
        heading = join(paint(rules[0].name, "bold"), f" ({rules[0].severity})")
        print_lines([heading, "", *rules[0].manual.splitlines()])
    else:
        width = max(len(r.name) for r in rules)
        print_lines(
            join(paint(f"{r.name:<{width}}", "bold"), f"  {r.severity:<7}  {r.summary}")
            for r in rules
        )
