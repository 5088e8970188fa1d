"""The files that are private because of their location."""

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


class _SettingsFolder(NamedTuple):
    """A folder that holds `.git` or `.obsidian`, and where it is relative to the vault's root."""

    folder: Path
    prefix: str  # the path from the folder down to the root, if the folder is above the root
    skipped: int  # the length of the path from the root to the folder, if the folder is below it

    def relative(self, path: str) -> str:
        """Convert a path from the vault's root to a path from this folder."""
        return self.prefix + path[self.skipped :]


class PathPrivacy:
    """A judge of which files are private, by their paths and kb's, git's and Obsidian's rules."""

    def __init__(self, root: Path, config: Config, origin: Callable[[str], str] = str) -> None:
        """Set up the rules. For paths after a move, `origin` gives each folder's current path."""
        self._root, self._config, self._origin = root, config, origin
        self._is_kept_out = kept_out(root, config, origin)
        self._settings_folders = cache(self._find_settings_folders)
        self._filters = cache(obsidian.ObsidianFilters)

    def private(self, paths: Iterable[str]) -> dict[str, Reason]:
        """Return the private ones among the paths, with reasons. git is asked in one batch."""
        reasons = {path: self._reason(path) for path in paths}
        undecided = [path for path, why in reasons.items() if why in (None, Reason.NOT_INCLUDED)]
        reasons |= dict.fromkeys(self._ignored_by_git(undecided), Reason.GIT_IGNORED)
        return {path: reason for path, reason in reasons.items() if reason}

    def _reason(self, path: str) -> Reason | None:
        """Return why a path is private, without asking git. NOT_INCLUDED yields to any other."""
        if self._is_kept_out(path):
            return Reason.KEPT_OUT
        if _IN_DRAFTS.search(path):
            return Reason.IN_DRAFTS
        folders = self._settings_folders(path.rpartition("/")[0], obsidian.FOLDER)
        found = [self._filters(each.folder).reason(each.relative(path)) for each in folders]
        if self._config.site.publish == "all":
            found = [reason for reason in found if reason is not Reason.NOT_INCLUDED]
        return min(filter(None, found), key=lambda why: why is Reason.NOT_INCLUDED, default=None)

    def _find_settings_folders(self, folder: str, name: str) -> list[_SettingsFolder]:
        """Return the folders that hold `name`, from `folder` up to the vault's root.

        The nearest such folder above the root counts too, unless `name` is `.git` and the root has
        one.
        """
        if folder:
            outer = self._settings_folders(folder.rpartition("/")[0], name)
            place = self._root / self._origin(folder)
            if os.path.exists(place / name):
                return [*outer, _SettingsFolder(place, "", len(folder) + 1)]
            return outer
        found = []
        for place in self._root, *self._root.parents:
            if os.path.exists(place / name):
                prefix = "".join(f"{part}/" for part in self._root.relative_to(place).parts)
                found.append(_SettingsFolder(place, prefix, 0))
                if name == ".git" or place != self._root:  # git looks no further than the first
                    break
        return found

    def _ignored_by_git(self, paths: list[str]) -> set[str]:
        """Return those of the paths that any repository around them ignores."""
        by_repository: dict[_SettingsFolder, list[str]] = defaultdict(list)
        is_behind_symlink = cache(self._is_behind_symlink)
        for path in paths:
            folder = path.rpartition("/")[0]
            if not is_behind_symlink(folder):  # git refuses those; the real file is judged too
                for repository in self._settings_folders(folder, ".git"):
                    by_repository[repository].append(path)
        return {path for item in by_repository.items() for path in _check_ignore(*item)}

    def _is_behind_symlink(self, folder: str) -> bool:
        place = self._root / folder
        return os.path.realpath(place) != str(place)


def _check_ignore(repository: _SettingsFolder, paths: list[str]) -> list[str]:
    """Return those of the paths that one repository ignores.

    A file that is tracked in spite of a rule counts as ignored, as it does in the vault's listing.
    """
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
        git_folder = repository.folder / ".git"
        if not os.path.exists(git_folder / "objects") and os.path.isdir(git_folder):
            return []  # a folder that is named .git, but is no repository
        raise KbError(
            f"cannot ask git which files it ignores in {repository.folder}: {error}",
            "fix that first, since the files that git ignores are private",
        ) from None
    ignored = answer.split("\0")
    if vault in ignored:  # a vault that is itself ignored is no part of that repository
        return []
    return [names[name] for name in ignored if name in names]
