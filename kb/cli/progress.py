"""A progress bar on standard error, when that is a terminal."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from kb.progress import Report

_PATIENCE_SECONDS = 1


@contextmanager
def bar_if_slow(work: str) -> Iterator[Report]:
    """Give a function that takes the work's progress, and shows it once the user has to wait."""
    process, due = os.getpid(), time.monotonic() + _PATIENCE_SECONDS
    with Progress(work, auto_refresh=False) as bar:

        def report(done: int, total: int) -> None:
            nonlocal due
            if time.monotonic() >= due and os.getpid() == process:
                due = time.monotonic() + 0.1
                bar.show(done, total)

        yield report


class Progress:
    """A bar that appears at the first call of `show`, and goes when the `with` block ends."""

    def __init__(self, description: str, *, auto_refresh: bool = True) -> None:
        """Set up the bar. With `auto_refresh`, a thread redraws it.

        A process that will fork must not have such a thread.
        """
        self._description, self._auto_refresh = description, auto_refresh
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def show(self, done: int, total: int) -> None:
        if not (total and sys.stderr.isatty()):
            return
        if self._bar is None:
            self._start(total)
        self._bar.update(self._task, completed=done, refresh=not self._auto_refresh)

    def _start(self, total: int) -> None:
        from rich import console, progress

        self._bar = progress.Progress(
            "{task.description}",
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            console=console.Console(stderr=True),
            transient=True,
            auto_refresh=self._auto_refresh,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task(self._description, total=total)
        self._bar.start()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Take the bar off the screen while results are printed."""
        if self._bar:
            self._bar.stop()
        yield
        if self._bar:
            self._bar.start()
