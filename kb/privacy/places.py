"""The files that are private because of where they lie."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kb.errors import KbError
from kb.privacy import obsidian
from kb.privacy.reasons import Reason
from kb.vault.files import kept_out
from kb.vault.git import GitError, ask_git
from kb.vault.schema import Config

_IN_DRAFTS = re.compile(r"(?i)(?:^|/)_drafts/")  # where Jekyll and Hexo keep them


class _Holder(NamedTuple):
    """A folder that has settings in it, and how a path from the root is spelt from there."""

    folder: Path
    prefix: str  # what leads from the folder down to the root, if it is above the root
    skipped: int  # the length of what leads from the root down to the folder, if it is below

    def relative(self, path: str) -> str:
        return self.prefix + path[self.skipped :]


class Places:
    def __init__(self, root: Path, config: Config, origin: Callable[[str], str] = str) -> None:
        """To judge paths as they will be after a move, `origin` gives each folder's path now."""
        self._root, self._config, self._origin = root, config, origin
        self._is_kept_out = kept_out(root, config, origin)
        self._holders = cache(self._find_holders)
        self._filters = cache(obsidian.ObsidianFilters)

    def private(self, paths: Iterable[str]) -> dict[str, Reason]:
        """Those of the files that are private. git is asked once for all of them."""
        reasons = {path: self._reason(path) for path in paths}
        undecided = [path for path, why in reasons.items() if why in (None, Reason.NOT_INCLUDED)]
        reasons |= dict.fromkeys(self._ignored_by_git(undecided), Reason.GIT_IGNORED)
        return {path: reason for path, reason in reasons.items() if reason}

    def _reason(self, path: str) -> Reason | None:
        if self._is_kept_out(path):
            return Reason.KEPT_OUT
        if _IN_DRAFTS.search(path):
            return Reason.IN_DRAFTS
        holders = self._holders(path.rpartition("/")[0], obsidian.FOLDER)
        found = [self._filters(each.folder).reason(each.relative(path)) for each in holders]
        if self._config.site.publish == "all":
            found = [reason for reason in found if reason is not Reason.NOT_INCLUDED]
        return min(filter(None, found), key=lambda why: why is Reason.NOT_INCLUDED, default=None)

    def _find_holders(self, folder: str, name: str) -> list[_Holder]:
        """The folders around `folder` that hold `name`, and the nearest such above the root."""
        if folder:
            outer = self._holders(folder.rpartition("/")[0], name)
            place = self._root / self._origin(folder)
            if os.path.exists(place / name):
                return [*outer, _Holder(place, "", len(folder) + 1)]
            return outer
        found = []
        for place in self._root, *self._root.parents:
            if os.path.exists(place / name):
                prefix = "".join(f"{part}/" for part in self._root.relative_to(place).parts)
                found.append(_Holder(place, prefix, 0))
                if name == ".git" or place != self._root:  # git looks no further than the first
                    break
        return found

    def _ignored_by_git(self, paths: list[str]) -> set[str]:
        by_repository: dict[_Holder, list[str]] = defaultdict(list)
        is_behind_symlink = cache(self._is_behind_symlink)
        for path in paths:
            folder = path.rpartition("/")[0]
            if not is_behind_symlink(folder):  # git refuses those; the real file is judged too
                for repository in self._holders(folder, ".git"):
                    by_repository[repository].append(path)
        return {path for item in by_repository.items() for path in _check_ignore(*item)}

    def _is_behind_symlink(self, folder: str) -> bool:
        place = self._root / folder
        return os.path.realpath(place) != str(place)


def _check_ignore(repository: _Holder, paths: list[str]) -> list[str]:
    """A file that is tracked in spite of a rule counts as ignored, as it does in the listing."""
    names = {f"./{repository.relative(path)}": path for path in paths}
    vault = f"./{repository.prefix.rstrip('/')}"
    asked = [vault, *names] if repository.prefix else names
    try:
        answer = ask_git(
            repository.folder,
            *("check-ignore", "--no-index", "--stdin", "-z"),
            input="\0".join(asked),
            answers=(0, 1),
        )
    except GitError as error:
        if not os.path.exists(repository.folder / ".git/objects") and os.path.isdir(
            repository.folder / ".git"
        ):
            return []  # it only has the name of a repository
        raise KbError(
            f"cannot ask git which files it ignores in {repository.folder}: {error}",
            "mend that first, since ignored files are private",
        ) from None
    ignored = answer.split("\0")
    if vault in ignored:  # a vault that is itself ignored is no part of that repository
        return []
    return [names[name] for name in ignored if name in names]
