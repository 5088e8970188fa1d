"""Which files are the researcher's, and not part of Python or of the system."""

from __future__ import annotations

import os
import site
import sys
from pathlib import Path

_SYSTEM = (
    "/bin /dev /etc /lib /lib64 /proc /sbin /sys /usr /var/cache /Library /System /private/etc"
)
_PACKAGE_FOLDERS = {"site-packages", "dist-packages", "__pycache__"}


class PathPrivacy:
    """Classifies paths for the vault at `root`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        pythons = [sys.prefix, sys.base_prefix]
        if site.USER_BASE:
            pythons.append(os.path.join(site.USER_BASE, "bin"))
        others = os.environ.get("SYSTEMROOT"), os.path.dirname(os.path.dirname(__file__))
        folders = [Path(folder) for folder in (*pythons, *others, *_SYSTEM.split()) if folder]
        # Python may be installed inside the vault's folder, and the vault inside one of these.
        self._foreign = tuple(os.path.join(f, "") for f in folders if not root.is_relative_to(f))
        self._checkouts = os.path.join(sys.prefix, "src", "")  # where pip puts editable clones

    def is_own(self, path: str) -> bool:
        """Return whether an absolute path is the researcher's: not Python's, kb's or the OS's."""
        if (path + os.sep).startswith(self._foreign) and not path.startswith(self._checkouts):
            return False
        return _PACKAGE_FOLDERS.isdisjoint(path.split(os.sep))

    def is_in_vault(self, path: str) -> bool:
        return Path(path).is_relative_to(self.root) and self.is_own(path)

    def is_hidden(self, path: str) -> bool:
        """Return whether a part of the path, other than the vault's own, starts with a dot.

        Such are the settings and caches that libraries keep in the home folder.
        """
        return any(part[0] == "." for part in Path(path).parts if part not in self.root.parts)
