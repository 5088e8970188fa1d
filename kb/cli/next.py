"""`kb next`."""

from typing import Annotated, Any

import typer

from kb.cli.filters import summary
from kb.cli.options import Format, VaultOption, open_vault
from kb.cli.terminal import print_json, print_lines


def next_steps(
    context: typer.Context,
    show_all: Annotated[
        bool, typer.Option("--all", help="Show every note, not the first few of each list.")
    ] = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Say what is ready, what is blocked, and what has gone stale."""
    from kb.cli.status_text import worklist_lines
    from kb.status.worklist import worklist

    work = worklist(open_vault(context, vault))
    if format == "text":
        print_lines(worklist_lines(work, show_all))
        return
    report: dict[str, Any] = {
        name: [
            summary(r.note) | {"unmet": list(map(str, r.obstacles)), "sign_off": r.prose}
            for r in found
        ]
        for name, found in (
            ("ready", work.ready),
            ("sign_off", work.sign_off),
            ("blocked", work.blocked),
        )
    }
    report["blockers"] = [
        summary(note)
        | {"blocks": [n.id for n in alone], "blocks_with_others": [n.id for n in jointly]}
        for note, alone, jointly in work.blockers
    ]
    for name, stale in (
        ("stale_evidence", work.stale_evidence),
        ("stale_reviews", work.stale_reviews),
    ):
        report[name] = [summary(note) | {"changes": changes} for note, changes in stale.items()]
    report["unsound"] = [summary(note) | {"reasons": why} for note, why in work.unsound.items()]
    print_json(report)
