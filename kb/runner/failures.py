"""An exception that ended a check, in words and with its line."""

from __future__ import annotations

import os
import traceback

from kb.expect.results import CheckError
from kb.runner.asserts import FailedAssertError
from kb.runner.jobs import LIBRARY, MISSING_MODULE, Failure, Job
from kb.wording import shorten


def line_of(error: BaseException, filename: str) -> int:
    """Return the note's line at which the error arose, or 0 if it did not pass through the note."""
    if isinstance(error, SyntaxError) and error.filename in (filename, None):
        return error.lineno or 0
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == filename]
    return lines[-1] if lines else 0


def explain(error: BaseException, job: Job, line: int) -> Failure:
    """Return the failure to report for an exception that ended the check."""
    if isinstance(error, MemoryError):
        message = f"out of memory: the limit is {job.memory / 2**20:,.0f} MiB"
        return Failure("out of memory", message, line)
    if isinstance(error, CheckError):
        return Failure("misuse", shorten(str(error), 400), line)
    if isinstance(error, SystemExit):
        return Failure("SystemExit", f"the check called sys.exit({error.code!r})", line)
    kind = "AssertionError" if isinstance(error, FailedAssertError) else type(error).__name__
    text = traceback.format_exception_only(type(error), error)[-1].partition(": ")[2]
    message = f"{kind}: {shorten(text, 400)}".removesuffix(": ")
    message += _place_in_library(error, job.root)
    if isinstance(error, ImportError):
        return Failure(MISSING_MODULE, message, line, _missing_module(error))
    return Failure(kind, message, line)


def _missing_module(error: BaseException | None) -> str:
    """Return the name of the module that could not be found, or "".

    pandas wraps the error for an optional dependency in one of its own.
    """
    while error and not isinstance(error, ModuleNotFoundError):
        error = error.__context__
    if isinstance(error, ModuleNotFoundError):
        return error.name or ""
    return ""


def _place_in_library(error: BaseException, root: str) -> str:
    """Return " (in lib/file.py:line)" for the innermost frame in the vault's lib/, or ""."""
    places = [
        f" (in {os.path.relpath(frame.f_code.co_filename, root)}:{line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(os.path.join(root, LIBRARY))
    ]
    return places[-1] if places else ""
