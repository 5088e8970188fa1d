"""`kb site` and `kb serve`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kb.cli.options import Format, VaultOption, named_vault, open_vault, shown_path
from kb.cli.terminal import print_json, print_lines, print_note
from kb.wording import count, listing

if TYPE_CHECKING:
    from kb.privacy.reasons import Reason
    from kb.site.publication import Publication


def site(
    context: typer.Context,
    out: Annotated[
        Path | None,
        typer.Argument(metavar="[OUT]", help="The folder. By default _site in the vault."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", hidden=True)
    ] = None,  # as in `graph`
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would go out, and write nothing.")
    ] = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Write the vault as a static site, without its private notes.

    To keep a note private, set `publish: false`, `draft: true` or `private: true`. Once any note
    says `publish: true`, only such notes go out. `[site] publish` in kb.toml fixes that choice.
    """
    from kb.cli.progress import Progress
    from kb.site.build import Build
    from kb.site.folder import USUAL_FOLDER

    opened = open_vault(context, vault)
    out = out or output
    build = Build(opened, out or opened.root / USUAL_FOLDER, ignored=out is None)
    with Progress("Writing the site", len(build.stale) * (not dry_run), ticking=False) as progress:
        for written in () if dry_run else build.run():
            progress.advance(written)
    publication, home = build.contents.publication, shown_path(build.folder.path, "index.html")
    if format == "json":
        withheld = [
            {"path": note.path, "reason": why} for note, why in publication.withheld.items()
        ]
        files = {"written": not dry_run, "changed": len(build.stale), "removed": len(build.gone)}
        print_json(
            {
                "out": str(build.folder.path),
                "notes": len(publication.notes),
                "publish": publication.privacy.mode,
                "withheld": withheld,
                "withheld_files": [
                    {"path": path, "reason": why} for path, why in _attachments(publication).items()
                ],
                **files,
            }
        )
        return
    if dry_run:
        attached = [
            p.removeprefix("files/") for p in build.contents.entries if p.startswith("files/")
        ]
        notes, others = count(len(publication.notes), "note"), count(len(attached), "attachment")
        total = f"Would publish {notes} and {others}."
        print_lines(
            [*(note.path for note in publication.notes), *attached, total, *_withheld(publication)]
        )
        return
    changes = (
        f"wrote {count(len(build.stale), 'file')}"
        + f", and removed {len(build.gone):,}" * bool(build.gone)
    )
    print_lines(
        [
            f"Published {count(len(publication.notes), 'note')} ({changes}). Open {home}",
            *_withheld(publication),
        ]
    )


def _attachments(publication: Publication) -> dict[str, Reason]:
    """Those that are withheld. A link to a folder, or out of the vault, names no attachment."""
    root = publication.vault.root
    return {
        path: reason
        for path, reason in publication.withheld_files.items()
        if not path.startswith("../") and os.path.isfile(root / path)
    }


def _withheld(publication: Publication) -> Iterator[str]:
    notes = {note.path: reason for note, reason in publication.withheld.items()}
    if not notes:
        yield "No note was withheld."
    for noun, withheld in ("note", notes), ("linked file", _attachments(publication)):
        if withheld:
            yield f"Withheld {count(len(withheld), noun)}:"
        for reason in dict.fromkeys(withheld.values()):
            paths = [path for path, why in withheld.items() if why is reason]
            yield f"{len(paths):>7,}  since {reason}: {listing(paths, limit=3)}"
    if not publication.vault.config.site.publish and (note := publication.privacy.opting_in):
        yield f"Unmarked notes stay private, because {note.path} opts in or may be meant to."
        yield 'Under [site] in kb.toml, publish = "marked" keeps it so, and "all" publishes them.'


def serve(
    context: typer.Context,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")
    ] = 8319,
    vault: VaultOption = None,
) -> None:
    """Show the site on this machine, and reload it on each save."""
    from kb.site.server import SiteServer
    from kb.vault import find_root

    root = find_root(named_vault(context, vault))
    with SiteServer(root, port) as server:
        print_lines([f"http://127.0.0.1:{server.port}/"])
        print_note(f"serving {root}; Ctrl-C stops")
        server.run()
