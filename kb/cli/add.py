"""`kb add`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kb.cli.options import Format, VaultOption, shown_path
from kb.cli.terminal import join, paint, print_error, print_note
from kb.cli.writing import (
    Assignments,
    DryRun,
    Temporary,
    carry_out,
    remind_of_blanks,
    vault_to_write,
)
from kb.errors import KbError
from kb.wording import listing, shorten

if TYPE_CHECKING:
    from kb.exchange.adding import Added


def add(
    context: typer.Context,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCES", help="BibTeX or CSL-JSON files, DOIs, and arXiv ids or addresses."
        ),
    ],
    assignments: Assignments = None,
    kind: Annotated[str, typer.Option(help="The kind of note that a paper is.")] = "LIT",
    temporary: Temporary = False,
    doi_server: Annotated[
        str, typer.Option(metavar="URL", help="Where DOIs are looked up.")
    ] = "https://doi.org",
    arxiv_server: Annotated[
        str, typer.Option(metavar="URL", help="Where arXiv ids are looked up.")
    ] = "https://export.arxiv.org/api/query",
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Make a note for each paper that the vault does not have yet, and fill in the others."""
    from kb.edit.assignments import read_assignments
    from kb.edit.new_notes import choose_kind
    from kb.edit.plan import Plan
    from kb.exchange.adding import add_papers
    from kb.exchange.inputs import gather

    found = list(gather(sources, doi_server, arxiv_server))
    errors = [item for item in found if isinstance(item, KbError)]
    papers = [item for item in found if not isinstance(item, KbError)]
    with vault_to_write(context, vault, dry_run) as opened:
        plan, choice = Plan(opened), choose_kind(opened, kind)
        fields = read_assignments(assignments or [], choice.kind, opened)
        added = add_papers(plan, choice, papers, fields, temporary=temporary)
        lines = [_line(each, opened.root) for each in added]
        notes = [_as_json(each) for each in added]
        carry_out(plan, dry_run, format, lines, notes=notes, errors=list(map(str, errors)))
    new = [each for each in added if each.is_new]
    for each in new:
        if each.paper.citekey not in ("", key := each.note.citekey):
            print_note(f"the citekey {each.paper.citekey} is taken, so {each.note.id} has {key}")
    for each in new[:5]:
        remind_of_blanks(each.note)
    waiting = [each.note for each in new if each.note.pending]
    if waiting and not dry_run:
        print_note(f"a new paper is {waiting[0].status} until `kb promote IDS` puts it in force")
    for error in errors:
        print_error(str(error), error.help)
    raise typer.Exit(0 if not errors else 1 if papers else 2)


def _line(added: "Added", root: Path) -> str:
    if added.is_new:
        outcome = paint("added", "green")
    elif added.filled:
        outcome = paint(f"already there; filled in {listing(added.filled)}", "green")
    else:
        outcome = paint("already there", "dim")
    line = join(shown_path(root, added.note.path), "  ", outcome, "  ", shorten(added.paper.title))
    if not added.resembles:
        return line
    return join(line, paint(f"  (resembles {listing(n.id for n in added.resembles)})", "yellow"))


def _as_json(added: "Added") -> dict[str, Any]:
    return {
        "id": added.note.id,
        "path": added.note.path,
        "title": added.note.title,
        "new": added.is_new,
        "resembles": [other.id for other in added.resembles],
        "filled": added.filled,
        "differs": [difference._asdict() for difference in added.differences],
    }
