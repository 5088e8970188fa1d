"""Running one check. This happens in a process of its own, whose state it is free to change."""

from __future__ import annotations

import ast
import builtins
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Callable

import numpy as np

from kb.expect.calls import Expect
from kb.expect.ledger import CheckContext, Ledger
from kb.expect.results import Assertion, CheckError, Comparison, Outcome, Side
from kb.expect.statements import Statement, is_symbolic
from kb.runner import failures, rewriting
from kb.runner.asserts import NOTHING_COMPARED, Asserts, FailedAssertError
from kb.runner.exactness import Exactness
from kb.runner.filters import Filters
from kb.runner.hooks import hook_name
from kb.runner.inputs import Inputs
from kb.runner.jobs import LIBRARY, Draws, Failure, Job, Run
from kb.runner.journal import Journal
from kb.runner.modules import watch_imports
from kb.runner.places import PathPrivacy
from kb.runner.randomness import Randomness
from kb.runner.wrapping import Wrapping

_ABSOLUTE_FOLDER = re.compile(r"(?<![^\s'\"(=])(?:[A-Za-z]:\\+|/)(?:[\w.-]+[/\\]+)+")
_GENERATORS = {"rng", "random"}
_NO_ASSERTION = (
    "the check asserted nothing: only the note's own assert and expect count, "
    "and `assert True`, expect.require and expect.report do not; "
    "in a search, write `assert not bad(n)`"
)


class Execution(CheckContext):
    """One run of one check.

    The first refutation is passed on at once, in case the process does not live to report.
    """

    def __init__(self, job: Job, journal: Path, on_counterexample: Callable[[Run], object]) -> None:
        self._job, self._on_counterexample = job, on_counterexample
        self._in_setup, self._refuted = True, False
        self._failed_line = 0
        self._answered_equation = ""
        self._places = PathPrivacy(Path(job.root))
        self._journal = Journal(journal, job.root, job.path)
        self._ledger = Ledger(self, job.alpha)
        self._asserts = Asserts(self._ledger)
        self._filters = Filters(self._journal)
        self._exactness = Exactness(self._journal, matters=job.exhaustive)
        self._randomness = Randomness(self._journal, job.seed, job.rerun)
        self._inputs = Inputs(self._journal, self._places)

    def run(self) -> Run:
        """Run the check, and return what it found, or how it failed."""
        job, ledger, failure = self._job, self._ledger, None
        try:
            self._execute()
        except BaseException as error:
            line = failures.line_of(error, self._journal.note_filename)
            if self._in_setup or not isinstance(error, FailedAssertError):
                failure = failures.explain(error, job, self._failed_line or line or job.line)
        assertions = [] if self._in_setup else ledger.close()
        if faults := self._journal.entries("fault"):
            line_text, message = faults[0]
            failure, assertions = Failure("misuse", message, int(line_text) or job.line), []
        if not failure and not self._refuted and (line := self._asserts.empty_line()):
            failure = Failure("no assertion", NOTHING_COMPARED, line)
        if not failure and not assertions:
            failure = Failure("no assertion", _NO_ASSERTION, job.line)
        imported = {name.partition(".")[0] for name in self._inputs.imported()}
        return replace(
            self._run_so_far(assertions),
            plots=ledger.plots,
            values=list(ledger.values.values()),
            failure=failure,
            unseen=[] if job.reads else self._inputs.unseen(),
            modules=sorted({"numpy", *imported}),
            no_proof="" if failure else self._why_no_proof(assertions),
        )

    def _execute(self) -> None:
        """Run the setup blocks and then the check. Raise CheckError if the setup's tests fail."""
        scope, filename = self._prepare(), self._journal.note_filename
        *setup, check = self._compile(rewriting.parse_blocks(self._job.blocks, filename), filename)
        for code in setup:
            exec(code, scope)
        for assertion in self._ledger.close():
            if assertion.outcome is not Outcome.HOLDS:
                self._failed_line = assertion.line
                raise CheckError("an expectation in the setup does not hold")
        self._ledger.instances.clear()
        self._in_setup = False
        exec(check, scope)

    def _prepare(self) -> dict[str, object]:
        """Set up the process and install the hooks. Return the globals for the note's code."""
        root = self._places.root
        os.chdir(root)
        sys.path.insert(0, str(root / LIBRARY))
        watch_imports(self._places, self._compile_module, watch_all=self._job.exhaustive)
        for pattern in self._job.reads:
            files = [path for path in root.glob(pattern) if path.is_file()]
            if not files:
                raise CheckError(f"reads={pattern} matches no file")
            for file in files:
                self._inputs.add_declared(file)
        wrapping = Wrapping(self._journal, self._exactness)
        watchers = (
            self._asserts,
            self._exactness,
            self._filters,
            self._inputs,
            self._randomness,
            wrapping,
        )
        hooks = {hook_name(name): it for each in watchers for name, it in each.hooks().items()}
        hooks |= {hook_name("statement"): Statement, hook_name("side"): self._note_side}
        vars(builtins).update(hooks)  # for the vault's modules
        # As in a script, so that pickle, joblib and `if __name__ == "__main__"` work.
        module = sys.modules["__main__"] = ModuleType("__main__")
        rewriting.register_source(self._job.blocks, self._journal.note_filename)
        expect = Expect(self._ledger, self._job.prose)
        vars(module).update(hooks, np=np, rng=self._randomness.rng, expect=expect)
        return vars(module)

    def _note_side(self, value: object, equation: str) -> object:
        """Return one side of an == or !=, and remember the equation if the side has symbols."""
        if is_symbolic(value):
            self._answered_equation = equation
        return value

    def answered_equation(self) -> str:
        return self._answered_equation

    def _compile(self, trees: list[ast.Module], filename: str) -> list[CodeType]:
        """Compile a note's blocks or a module with the hooks that watch them."""
        strings, names = rewriting.strings_and_names(trees)
        self._inputs.add_strings(strings)
        if not _GENERATORS.isdisjoint(names):
            self._randomness.count_forks_as_draws()
        self._journal.watched_files.add(filename)
        is_note = filename == self._journal.note_filename
        return rewriting.compile_trees(trees, filename, is_note=is_note, exact=self._job.exhaustive)

    def _compile_module(self, tree: ast.Module, filename: str) -> CodeType:
        return self._compile([tree], filename)[0]

    def _run_so_far(self, assertions: list[Assertion]) -> Run:
        """Return a `Run` with these assertions and what else is known up to now."""
        draws = None
        if self.has_drawn():
            instances = list(self._ledger.instances.values())
            draws = Draws(instances, *self._randomness.averages(), self._inputs.has_written())
        return Run(
            list(map(self._without_absolute_paths, assertions)),
            assumes=list(self._ledger.assumptions),
            stated=self._ledger.stated,
            files={} if self._job.rerun else self._inputs.files(),
            draws=draws,
        )

    def _without_absolute_paths(self, assertion: Assertion) -> Assertion:
        """Return the assertion without absolute paths.

        A label or a value may show a path, and evidence is committed.
        """

        def text(written: str) -> str:
            return _ABSOLUTE_FOLDER.sub("…/", written.replace(self._job.root + os.sep, ""))

        def side(shown: Side | None) -> Side | None:
            return replace(shown, text=text(shown.text)) if shown else None

        return replace(
            assertion,
            label=text(assertion.label),
            left=side(assertion.left),
            right=side(assertion.right),
            reason=text(assertion.reason),
        )

    def _why_no_proof(self, assertions: list[Assertion]) -> str:
        """Return why a check that is exhaustive or calls `forall` is not a proof, or ""."""
        calls = {assertion.call for assertion in assertions}
        if not (self._job.exhaustive or "forall" in calls):
            return ""
        if self.has_drawn():
            return "it drew random numbers"
        if not self._job.exhaustive:
            if len(calls) == 1:
                return ""
            return "it has other assertions, and is not marked exhaustive"
        if self._inputs.has_spawned():
            return "it computed in processes that kb cannot watch: use a pool that forks"
        return self._exactness.why_inexact()

    def current_line(self) -> int:
        return self._journal.note_line() or self._job.line

    def has_drawn(self) -> bool:
        return self._randomness.has_drawn()

    def is_bare_mean(self, value: Any) -> bool:
        return id(value) in self._randomness.bare_means

    def doubt(self, result: Comparison) -> str:
        return self._filters.doubt(result)

    def note_value(self, value: Any) -> None:
        self._exactness.note_compared(value)

    def note_refutation(self, assertion: Assertion) -> None:
        if not (self._in_setup or self._refuted):
            self._refuted = True
            self._on_counterexample(self._run_so_far([assertion]))
