"""The versions of the distributions in a Python, which need not be the one that runs kb."""

import re
import sys
from collections.abc import Iterable
from functools import cached_property
from importlib.metadata import Distribution, distributions

PYTHON = "python"


class Installation:
    def __init__(self, version: str, search_path: list[str]) -> None:
        self._version, self._search_path = version, search_path
        self._known: dict[str, dict[str, str]] = {}

    def versions_of(self, modules: Iterable[str]) -> dict[str, str]:
        """Of Python, and of each distribution that provides one of these top-level modules."""
        found = {PYTHON: self._version}
        for module in modules:
            if module not in sys.stdlib_module_names and not module.startswith("_"):
                found |= self._named(module) or self._providers.get(module, {})
        return found

    def differs_from(self, stored: dict[str, str]) -> bool:
        return any(
            (self._version if name == PYTHON else self._named(name).get(name)) != version
            for name, version in stored.items()
        )

    def _named(self, name: str) -> dict[str, str]:
        if name not in self._known:
            first = next(iter(distributions(name=name, path=self._search_path)), None)
            self._known[name] = _version_of(first) if first else {}
        return self._known[name]

    @cached_property
    def _providers(self) -> dict[str, dict[str, str]]:
        """For modules such as sklearn. It reads every distribution's list of files."""
        providers: dict[str, dict[str, str]] = {}
        for distribution in reversed(list(distributions(path=self._search_path))):
            files = distribution.read_text("top_level.txt") or distribution.read_text("RECORD")
            names = set(re.findall(r"^\w+(?=/|\.(?!\d)|\r?$)", files or "", re.MULTILINE))
            for module in names:
                providers.setdefault(module, {}).update(_version_of(distribution))
        return providers


def _version_of(distribution: Distribution) -> dict[str, str]:
    """From the first lines of its metadata: the rest may be a whole manual."""
    text = distribution.read_text("METADATA") or distribution.read_text("PKG-INFO") or ""
    name, version = (
        re.search(rf"^{key}: *(\S+)", text, re.MULTILINE) for key in ("Name", "Version")
    )
    return {re.sub(r"[-_.]+", "-", name[1]).lower(): version[1]} if name and version else {}
