"""Running one check. This happens in a process of its own, whose state it is free to change."""

import os
import re
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import FrameType, ModuleType

import numpy as np
from msgspec.structs import replace

from kb.expect.calls import Expect
from kb.expect.ledger import Ledger
from kb.expect.results import Assertion, CheckError, Outcome, Side
from kb.verify.asserts import Asserts, FailedAssertError
from kb.verify.inputs import Inputs
from kb.verify.jobs import LIBRARY, Failure, Job, Run
from kb.verify.randomness import Randomness
from kb.verify.rewriting import compile_block, has_float_literal, names_randomness, names_tolerance
from kb.wording import shorten

_ABSOLUTE_FOLDER = re.compile(r"(?<![^\s'\"(=])(?:[A-Za-z]:\\+|/)(?:[\w.-]+[/\\]+)+")


def execute(job: Job, on_counterexample: Callable[[Run], object]) -> Run:
    """The first refutation is passed on at once, in case the process does not live to report."""
    return _Execution(job, on_counterexample).run()


class _Execution:
    def __init__(self, job: Job, on_counterexample: Callable[[Run], object]) -> None:
        self._on_counterexample = on_counterexample
        self._in_setup, self._refuted = True, False
        self._job = job
        self._filename = f"<{job.path}>"  # in brackets, so that Python never opens the note for it
        self._failed_line: int | None = None
        self._ledger = Ledger(self._current_line, self._on_refuted)
        self._randomness = Randomness(job.seed)
        self._inputs = Inputs(Path(job.root))

    def run(self) -> Run:
        job, ledger = self._job, self._ledger
        failure = None
        try:
            scope = self._prepare()
            for block in job.setup:
                exec(compile_block(block, self._filename, watch_all=job.block.exhaustive), scope)
            for assertion in ledger.close():
                if assertion.outcome is not Outcome.HOLDS:
                    self._failed_line = assertion.line
                    raise CheckError("an expectation in the setup does not hold")
            self._in_setup = False
            exec(compile_block(job.block, self._filename, watch_all=job.block.exhaustive), scope)
        except BaseException as error:
            self._failed_line = self._failed_line or self._line_of(error)
            if self._in_setup or not isinstance(error, FailedAssertError):
                failure = self._explain(error, self._failed_line)
        assertions = (
            [] if self._in_setup else [self._portable(assertion) for assertion in ledger.close()]
        )
        if not failure and not assertions:
            failure = Failure(
                "no assertion",
                "the check asserted nothing: only the note's own assert and expect count",
                job.block.line,
            )
        no_proof = "" if failure else self._why_no_proof()
        return Run(
            assertions, ledger.plots, failure, ledger.stated, dict(self._inputs.files), no_proof
        )

    def _on_refuted(self, assertion: Assertion) -> None:
        if not (self._in_setup or self._refuted):
            self._refuted = True
            seen = Run(
                [self._portable(assertion)], stated=self._ledger.stated, files=self._inputs.files
            )
            self._on_counterexample(seen)

    def _prepare(self) -> dict[str, object]:
        root = Path(self._job.root)
        os.chdir(root)
        sys.path.insert(0, str(root / LIBRARY))
        for pattern in self._job.block.reads:
            files = [path for path in root.glob(pattern) if path.is_file()]
            if not files:
                raise CheckError(f"reads={pattern} matches no file")
            for file in files:
                self._inputs.add(file)
        # A real module, so that dataclasses and pickle can find what the note defines.
        module = sys.modules["__note__"] = ModuleType("__note__")
        scope = vars(module)
        scope |= {
            "np": np,
            "rng": self._randomness.rng,
            "expect": Expect(self._ledger, self._job.prose),
        }
        scope |= Asserts(self._ledger).names()
        return scope

    def _portable(self, assertion: Assertion) -> Assertion:
        """A label or a value may show a path, and evidence is committed."""

        def text(written: str) -> str:
            written = written.encode(errors="replace").decode()
            return _ABSOLUTE_FOLDER.sub("…/", written.replace(self._job.root + os.sep, ""))

        def side(shown: Side | None) -> Side | None:
            return replace(shown, text=text(shown.text)) if shown else None

        return replace(
            assertion,
            label=text(assertion.label),
            left=side(assertion.left),
            right=side(assertion.right),
        )

    def _why_no_proof(self) -> str:
        job = self._job
        if not job.block.exhaustive:
            return ""
        code = [block.code for block in (*job.setup, job.block)]
        modules = [
            Path(job.root, p).read_text("utf-8", "replace")
            for p in [*self._inputs.files]
            if p.endswith(".py") and Path(job.root, p).is_file()
        ]
        if self._randomness.used or names_randomness(code + modules):
            return "it drew random numbers"
        if (
            self._ledger.compared_floats
            or names_tolerance(code + modules)
            or has_float_literal(modules)
        ):
            return "it compared floating-point numbers"
        return ""

    def _current_line(self) -> int:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename != self._filename:
            frame = frame.f_back
        return frame.f_lineno if frame else self._failed_line or self._job.block.line

    def _line_of(self, error: BaseException) -> int:
        if isinstance(error, SyntaxError) and error.filename in (self._filename, None):
            return error.lineno or self._job.block.line
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == self._filename]
        return lines[-1] if lines else self._job.block.line

    def _explain(self, error: BaseException, line: int) -> Failure:
        if isinstance(error, MemoryError):
            return Failure(
                "out of memory",
                f"out of memory: the limit is {self._job.memory / 2**20:,.0f} MiB",
                line,
            )
        if isinstance(error, CheckError):
            return Failure("misuse", shorten(str(error), 400), line)
        if isinstance(error, SystemExit):
            return Failure("SystemExit", f"the check called sys.exit({error.code!r})", line)
        kind = "AssertionError" if isinstance(error, FailedAssertError) else type(error).__name__
        text = traceback.format_exception_only(error)[-1].partition(": ")[2]
        library = os.path.join(self._job.root, LIBRARY)
        inside = [
            (f.f_code.co_filename, n)
            for f, n in traceback.walk_tb(error.__traceback__)
            if f.f_code.co_filename.startswith(library)
        ]
        where = (
            f" (in {os.path.relpath(inside[-1][0], self._job.root)}:{inside[-1][1]})"
            if inside
            else ""
        )
        return Failure(kind, f"{kind}: {shorten(text, 400)}".removesuffix(": ") + where, line)
