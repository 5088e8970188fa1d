"""Patterns in the form of .gitignore, matched against paths from the vault's root."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# A path from the top, which may end in *.md. All that luria.yaml gives are such, and matching them
# here spares a tenth of each command's time, which importing pathspec would take.
_PLAIN = re.compile(r"(?:/\w[\w.-]*)+(?:/\*\.md)?")


class Patterns:
    """The patterns of one ignore file or one setting.

    `folder` is where the file is below the root. For a file above the root, `above` is the path
    from there down to the root. Both end in `/`.
    """

    def __init__(self, lines: Iterable[str], folder: str = "", above: str = "") -> None:
        lines = [line for line in lines if line.strip() and not line.startswith("#")]
        self._skip, self._above = len(folder), above
        self._lines = lines
        # Most patterns cannot match a name that ends in .md, and notes are most of what is asked.
        self._note_lines = [line for line in lines if line.rstrip()[-1] in "dD*?]"]
        self._are_plain = all(map(_PLAIN.fullmatch, lines))

    def __bool__(self) -> bool:
        return bool(self._lines)

    @cached_property
    def _all(self) -> GitIgnoreSpec | None:
        return _compile(self._lines)

    @cached_property
    def _for_notes(self) -> GitIgnoreSpec | None:
        return _compile(self._note_lines)

    @cached_property
    def _may_match_note(self) -> Callable[[str], object]:
        return _any_of(self._for_notes)

    def may_match_notes(self, paths: Collection[str]) -> bool:
        """Return whether a pattern may match one of these `.md` files, in a folder that did not."""
        if not self._note_lines:
            return False
        return _may_match(self._note_lines, self._above + f"\n{self._above}".join(paths))

    def verdict(self, path: str, *, folder_passed: bool = False) -> bool | None:
        """Return True if a path matches, False if it is excepted with `!`, and otherwise None.

        A folder's path ends in `/`. `folder_passed` says that this is a `.md` file, in a folder
        that did not match.
        """
        path = self._above + path[self._skip :]
        if not _may_match(self._note_lines if folder_passed else self._lines, path):
            return None
        if self._are_plain:
            return any(_matches_plainly(line, path) for line in self._lines) or None
        spec = self._for_notes if folder_passed else self._all
        if spec is None or (folder_passed and not self._may_match_note(path)):
            return None
        return spec.check_file(path).include


def _matches_plainly(line: str, path: str) -> bool:
    start, star, ending = line[1:].partition("*")
    if not star:
        return f"{path}/".startswith(f"{start}/")
    return path.startswith(start) and path[len(start) :].partition("/")[0].endswith(ending)


def _may_match(lines: list[str], paths: str) -> bool:
    """Return whether the text holds a literal part of some pattern, as any path that matches does.

    This spares most runs the import of pathspec.
    """
    return any(_literal_part(line) in paths for line in lines)


@cache
def _literal_part(line: str) -> str:
    """Return the longest stretch of a pattern that has no wildcard, or "" if that is in doubt."""
    plain = re.split(r"[\[\\]", line.strip().removeprefix("!"))[0]
    return max((part.strip("/") for part in re.split(r"[*?]|//", plain)), key=len)


def _any_of(spec: GitIgnoreSpec | None) -> Callable[[str], object]:
    """Return one search for all the patterns, which is quicker than one for each."""
    patterns = spec.patterns if spec else ()
    found = (getattr(pattern, "regex", None) for pattern in patterns)
    sources = (re.sub(r"\(\?P<\w+>", "(?:", regex.pattern) for regex in found if regex)
    return re.compile("|".join(f"(?:{source})" for source in sources)).search


def _compile(lines: list[str]) -> GitIgnoreSpec | None:
    if not lines:
        return None
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(filter(_is_valid, lines), backend="simple")


def _is_valid(line: str) -> bool:
    """Return whether a pattern can be used. git passes over one that cannot."""
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([line], backend="simple")
    except (ValueError, re.error):
        return False
    return True


def read_ignore_file(path: Path, folder: str = "", above: str = "") -> Patterns:
    try:
        return Patterns(path.read_text("utf-8-sig", errors="replace").splitlines(), folder, above)
    except OSError:
        return Patterns([])


def folders_up_to_repository(root: Path) -> list[Path]:
    """Return the folders from `root` up to the top of its git repository, if it is in one."""
    folders = [root, *root.parents]
    top = next((n for n, folder in enumerate(folders) if (folder / ".git").exists()), None)
    return [] if top is None else folders[: top + 1]


def ignore_files_above(root: Path) -> Iterator[Patterns]:
    """Yield the repository's ignore files that apply to `root` from above, outermost first."""
    if not (folders := folders_up_to_repository(root)):
        return
    top, above = folders[-1], reversed(folders[1:])
    files = [(top, ".git/info/exclude"), *((folder, ".gitignore") for folder in above)]
    found = []
    for folder, name in files:
        down_to_root = "".join(f"{part}/" for part in root.relative_to(folder).parts)
        found.append(read_ignore_file(folder / name, above=down_to_root))
    # A vault that is itself ignored is no part of that repository.
    if top == root or not any(patterns.verdict("") for patterns in found):
        yield from filter(None, found)
