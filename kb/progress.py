"""Telling whoever is waiting how far some long work has got. By default nobody is told."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Report = Callable[[int, int], object]  # takes how much is done, and how much there is in all
Display = Callable[[str], AbstractContextManager[Report]]  # takes the name of the work


@contextmanager
def _no_display(_: str) -> Iterator[Report]:
    yield lambda done, total: None


display: ContextVar[Display] = ContextVar("display", default=_no_display)


def reporting(work: str) -> AbstractContextManager[Report]:
    """Return a context that gives a function, which takes the progress of the named work."""
    return display.get()(work)
