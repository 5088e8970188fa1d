"""Regular expressions that are compiled at their first use.

A run uses few of kb's patterns, and compiling all of the parser's takes a tenth of a warm lint.
"""

import re
from typing import Any, AnyStr, cast


class _Lazy:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)  # so that the next use does not come here
        return found


def compile(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Return what acts as `re.compile` would, except as an argument to a function of `re`."""
    return cast("re.Pattern[AnyStr]", _Lazy(pattern, flags))
