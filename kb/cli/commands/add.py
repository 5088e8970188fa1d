"""`kb add`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kb.cli.options import (
    Format,
    VaultOption,
    shown_path,
    vault_root,
)
from kb.cli.terminal import join, paint, print_error, print_note
from kb.cli.writing import (
    Assignments,
    DryRun,
    Temporary,
    print_write,
    run_write,
)
from kb.exchange.servers import ARXIV_SERVER, DOI_SERVER
from kb.wording import listing, shorten

if TYPE_CHECKING:
    from kb.api.add import PaperRow


def command(
    context: typer.Context,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCES", help="BibTeX or CSL-JSON files, DOIs, and arXiv ids or URLs."
        ),
    ],
    assignments: Assignments = None,
    kind: Annotated[str, typer.Option(help="The kind of note to make for each paper.")] = "LIT",
    temporary: Temporary = False,
    doi_server: Annotated[
        str, typer.Option(metavar="URL", help="The server that looks up DOIs.")
    ] = DOI_SERVER,
    arxiv_server: Annotated[
        str, typer.Option(metavar="URL", help="The server that looks up arXiv ids.")
    ] = ARXIV_SERVER,
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Make a note for each new paper, and fill in missing fields of papers already there."""
    from kb.api.add import add, look_up

    root, lookup = vault_root(context, vault), look_up(sources, doi_server, arxiv_server)
    propose = partial(add, lookup=lookup, kind=kind, fields=assignments or [], temporary=temporary)
    result = run_write(root, propose, dry_run)
    print_write(result, format, (_paper_line(paper, root) for paper in result.notes))
    waiting = [paper for paper in result.notes if paper.new and paper.note.pending]
    if waiting and result.written:
        print_note(f"a new paper is {waiting[0].status} until `kb promote IDS` puts it in force")
    for error in lookup.errors:
        print_error(str(error), error.help)
    raise typer.Exit(bool(result.errors))


def _paper_line(paper: "PaperRow", root: Path) -> str:
    """Return a line that says whether a paper was added, filled in or left as it was."""
    if paper.new:
        outcome = paint("added", "green")
    elif paper.filled:
        outcome = paint(f"already there; filled in {listing(paper.filled)}", "green")
    else:
        outcome = paint("already there", "dim")
    line = join(shown_path(root, paper.path), "  ", outcome, "  ", shorten(paper.title))
    if not paper.resembles:
        return line
    return join(line, paint(f"  (resembles {listing(paper.resembles)})", "yellow"))
