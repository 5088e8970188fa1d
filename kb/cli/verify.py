"""`kb verify`."""

import re
import time
from contextlib import closing
from typing import Annotated, Literal

import typer

from kb.cli.options import VaultOption, complete_note, named_vault, open_vault
from kb.cli.terminal import print_json, print_lines
from kb.errors import KbError


def verify(
    context: typer.Context,
    ids: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[IDS]",
            autocompletion=complete_note,
            help="Notes, or single checks as NOTE:CHECK. By default every note with a check.",
        ),
    ] = None,
    stale: Annotated[
        bool,
        typer.Option(
            "--stale",
            help="Run only notes whose evidence is stale, missing, an error, or from other "
            "versions of Python or its packages.",
        ),
    ] = False,
    check: Annotated[
        bool,
        typer.Option("--check", help="Write nothing, and fail if stored evidence would change."),
    ] = False,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Try other random draws, and store nothing.")
    ] = None,
    strict: Annotated[
        bool,
        typer.Option("--strict", help="Fail on weak evidence in notes that are not in force too."),
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs",
            "-j",
            min=1,
            metavar="N",
            help="How many checks run at once. By default one for each core.",
        ),
    ] = None,
    shard: Annotated[
        str | None, typer.Option(metavar="K/N", help="Run the Kth of N shares of the notes.")
    ] = None,
    python: Annotated[
        str | None,
        typer.Option(
            metavar="PATH",
            help="The Python or the environment that runs the checks. By default `python` under "
            "`verify` in kb.toml, else a .venv, else the active environment, else kb's own.",
        ),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    ] = None,
    verbose: Annotated[
        bool,
        typer.Option(
            "--verbose", "-v", help="Show the assertions that hold, and what checks print."
        ),
    ] = False,
    format: Annotated[
        Literal["text", "json", "junit"], typer.Option(help="How to print the results.")
    ] = "text",
    vault: VaultOption = None,
) -> None:
    """Run the checks in notes and store their evidence.

    This runs the vault's code, and is no sandbox. A check is a block in any note, with `np`, `rng`
    and `expect` in scope. A `control=NAME` block is one that should be refuted.

    \b
      ```python check=mean-of-a-die
      rolls = rng.integers(1, 7, size=100_000)
      expect.close(expect.mean(rolls), 3.5, tol=0.05)
      ```

    \b
      expect.equal(a, b), assert x     exact
      expect.le(a, b), ge, lt, gt      on numbers, arrays, or estimates from expect.mean(draws)
      expect.close(a, b, tol=)         equal within a tolerance
      expect.require(x)                a precondition, whose failure is an error
      expect.stated("p = 0.25", value) the note's prose has this phrase, and its figure is right
      expect.mean(x, assume="normal")  an estimate from real data; also proportion and interval
      expect.forall(f >= 0, x=(0, 1))  a sympy relation, proved for all real numbers in the range
      expect.report("name", value)     a number for `kb values` to put in a manuscript
    """
    from kb.cli import verify_text
    from kb.cli.excerpts import Excerpts
    from kb.cli.progress import Progress
    from kb.verify import formats, session
    from kb.verify.selection import Shard, select

    if check and seed is not None:
        raise KbError(
            "--check compares with stored evidence, which --seed does not reproduce",
            "give one of them",
        )
    started = time.monotonic()
    opened = open_vault(context, vault)
    options = session.Options(seed, not check, jobs, scheduler, python, stores_versions=stale)
    share = Shard(*_share(shard)) if shard else None
    interpreter = session.interpreter_for(opened, options)
    selection = select(opened, ids or [], stale=stale, shard=share, interpreter=interpreter)
    excerpts = Excerpts(opened.root, from_here=named_vault(context, vault) is None)
    reports = []
    with (
        Progress("Verifying", sum(len(selected.blocks) for selected in selection)) as progress,
        closing(
            session.verify(opened, selection, options, interpreter, progress.advance)
        ) as running,
    ):
        for report in running:
            reports.append(report)
            if format == "text":
                with progress.paused():
                    print_lines(
                        verify_text.note_lines(report, excerpts, verbose=verbose, other_seed=seed)
                    )
    if format == "json":
        print_json(formats.as_json(reports, interpreter))
    elif format == "junit":
        print_lines(formats.as_junit(reports, strict=strict).split("\n"))
    else:
        print_lines(verify_text.interpreter_lines(reports, interpreter))
        print_lines(
            [verify_text.summary(reports, time.monotonic() - started, strict=strict, stale=stale)]
        )
    raise typer.Exit(any(report.fails(strict=strict) for report in reports))


def _share(shard: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]+)/([0-9]+)", shard)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise KbError(f"--shard takes K/N with K from 1 to N, such as 2/8, not {shard}")
    return int(match[1]), int(match[2])
