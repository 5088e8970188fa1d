"""`kb verify`."""

import time
from typing import Annotated, Literal

import typer

from kb.cli.options import VaultOption, complete_note, named_vault, open_vault
from kb.cli.terminal import print_json, print_lines
from kb.errors import KbError


def command(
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
        int | None,
        typer.Option(
            metavar="N", help="Use other random draws, from this seed, and store nothing."
        ),
    ] = None,
    strict: Annotated[
        bool,
        typer.Option("--strict", help="Fail on weak evidence even in notes that are not in force."),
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
        str | None,
        typer.Option(metavar="K/N", help="Split the notes into N parts, and run only the Kth."),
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
            "--verbose", "-v", help="Also show the assertions that hold, and what checks print."
        ),
    ] = False,
    format: Annotated[
        Literal["text", "json", "junit"], typer.Option(help="How to print the results.")
    ] = "text",
    vault: VaultOption = None,
) -> None:
    """Run the checks in notes and store their evidence.

    This runs the vault's code without a sandbox. A check is a Python code block in any note, with
    `np`, `rng` and `expect` in scope. A `control=NAME` block is a negative control: a check that
    should be refuted.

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
    from kb.api.verify import verify
    from kb.cli.excerpts import Excerpts
    from kb.cli.progress import Progress
    from kb.cli.text import verify as text
    from kb.verify.formats import as_junit
    from kb.verify.reports import NoteReport

    if check and seed is not None:
        raise KbError(
            "--check compares with stored evidence, which --seed does not reproduce",
            "give either --check or --seed",
        )
    started, opened = time.monotonic(), open_vault(context, vault)
    excerpts = Excerpts(opened.root, from_here=named_vault(context, vault) is None)
    progress = Progress("Verifying")

    def print_report(report: NoteReport) -> None:
        if format == "text":
            with progress.paused():
                print_lines(text.note_lines(report, excerpts, verbose=verbose, other_seed=seed))

    with progress:
        result = verify(
            opened,
            ids or [],
            stale=stale,
            store=not check,
            strict=strict,
            seed=seed,
            jobs=jobs,
            shard=shard,
            python=python,
            scheduler=scheduler,
            on_progress=progress.show,
            on_report=print_report,
        )
    if format == "json":
        print_json(result)
    elif format == "junit":
        print_lines(as_junit(result.reports, strict=strict).split("\n"))
    else:
        print_lines(text.interpreter_lines(result.reports, result.interpreter))
        print_lines([text.summary(result, time.monotonic() - started, stale=stale)])
    raise typer.Exit(bool(result.failed))
