"""`kb add`."""

from typing import Annotated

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


def add(
    context: typer.Context,
    sources: Annotated[
        list[str],
        typer.Argument(metavar="SOURCES", help="BibTeX files, DOIs, and arXiv ids or addresses."),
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
    """Make a note for each paper that the vault does not have yet."""
    from kb.edit.assignments import read_assignments
    from kb.edit.creation import choose_kind
    from kb.edit.plan import Plan
    from kb.exchange.papers import add_papers
    from kb.exchange.sources import gather

    found = list(gather(sources, doi_server, arxiv_server))
    errors = [item for item in found if isinstance(item, KbError)]
    papers = [item for item in found if not isinstance(item, KbError)]
    with vault_to_write(context, vault, dry_run) as opened:
        plan, choice = Plan(opened), choose_kind(opened, kind)
        fields = read_assignments(assignments or [], choice.kind, opened)
        added = add_papers(plan, choice, papers, fields, temporary=temporary)
        lines = [
            join(
                shown_path(opened.root, note.path),
                "  ",
                paint("added" if is_new else "already there", "green" if is_new else "dim"),
                "  ",
                shorten(paper.title),
                paint(
                    f"  (resembles {listing(n.id for n in resembles)})" if resembles else "",
                    "yellow",
                ),
            )
            for paper, note, is_new, resembles in added
        ]
        notes = [
            {
                "id": note.id,
                "path": note.path,
                "title": note.title,
                "new": is_new,
                "resembles": [other.id for other in resembles],
            }
            for _, note, is_new, resembles in added
        ]
        carry_out(plan, dry_run, format, lines, notes=notes, errors=list(map(str, errors)))
    for paper, note, is_new, _ in added:
        if is_new and paper.citekey not in ("", key := note.parsed.text("citekey")):
            print_note(f"the citekey {paper.citekey} is taken, so {note.id} has {key}")
    for note in [note for _, note, is_new, _ in added if is_new][:5]:
        remind_of_blanks(note)
    waiting = [note for _, note, is_new, _ in added if is_new and note.pending]
    if waiting and not dry_run:
        print_note(f"a new paper is {waiting[0].status} until `kb promote IDS` puts it in force")
    for error in errors:
        print_error(str(error), error.help)
    raise typer.Exit(0 if not errors else 1 if papers else 2)
