"""The versions of the distributions in a Python, which need not be the one that runs kb."""

import re
import sys
from collections.abc import Iterable
from functools import cached_property
from importlib.metadata import Distribution, distributions

PYTHON = "python"


class Installation:
    """The distributions on one Python's search path."""

    def __init__(self, version: str, search_path: list[str]) -> None:
        self._version, self._search_path = version, search_path
        self._known: dict[str, dict[str, str]] = {}

    def versions_of(self, modules: Iterable[str]) -> dict[str, str]:
        """Return the versions of Python and of the distributions behind these top-level modules."""
        found = {PYTHON: self._version}
        for module in modules:
            if module not in sys.stdlib_module_names and not module.startswith("_"):
                found |= self._version_by_name(module) or self._providers.get(module, {})
        return found

    def differs_from(self, stored: dict[str, str]) -> bool:
        """Return whether any of the stored versions is not the one that is installed."""
        return any(
            (self._version if name == PYTHON else self._version_by_name(name).get(name)) != version
            for name, version in stored.items()
        )

    def _version_by_name(self, name: str) -> dict[str, str]:
        """Return {name: version} for the distribution of this name, or {} if there is none."""
        if name not in self._known:
            first = next(iter(distributions(name=name, path=self._search_path)), None)
            self._known[name] = _version_of(first) if first else {}
        return self._known[name]

    @cached_property
    def _providers(self) -> dict[str, dict[str, str]]:
        """Return the distributions that provide each top-level module, with their versions.

        This is for modules such as sklearn, whose distribution has another name. It reads every
        distribution's list of files.
        """
        providers: dict[str, dict[str, str]] = {}
        for distribution in reversed(list(distributions(path=self._search_path))):
            files = distribution.read_text("top_level.txt") or distribution.read_text("RECORD")
            names = set(re.findall(r"^\w+(?=/|\.(?!\d)|\r?$)", files or "", re.MULTILINE))
            for module in names:
                providers.setdefault(module, {}).update(_version_of(distribution))
        return providers


def _version_of(distribution: Distribution) -> dict[str, str]:
    """Return {name: version} for a distribution, or {} if its metadata lacks either.

    The metadata is searched and not parsed, since it may hold a whole manual.
    """
    text = distribution.read_text("METADATA") or distribution.read_text("PKG-INFO") or ""
    name, version = (
        re.search(rf"^{key}: *(\S+)", text, re.MULTILINE) for key in ("Name", "Version")
    )
    return {re.sub(r"[-_.]+", "-", name[1]).lower(): version[1]} if name and version else {}
