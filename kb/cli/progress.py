"""A progress bar on stderr, when that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self


class Progress:
    def __init__(self, description: str, total: int, *, ticking: bool = True) -> None:
        """Ticking takes a thread, which a process that will fork must not have."""
        self._bar: Any = None
        self._ticking = ticking
        if total and sys.stderr.isatty():
            from rich import console, progress

            self._bar = progress.Progress(
                "{task.description}",
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeElapsedColumn(),
                console=console.Console(stderr=True),
                transient=True,
                auto_refresh=ticking,
                redirect_stdout=False,
            )
            self._task = self._bar.add_task(description, total=total)

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def advance(self, steps: int = 1) -> None:
        if self._bar:
            self._bar.advance(self._task, steps)
            if not self._ticking:
                self._bar.refresh()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Takes the bar off the screen while results are printed."""
        self.__exit__()
        yield
        self.__enter__()
