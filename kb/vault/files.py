"""Finding a vault's files."""

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from operator import attrgetter
from pathlib import Path
from time import time_ns
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from kb.vault.moves import Moves
from kb.vault.patterns import Patterns, ignore_files_above, read_ignore_file
from kb.vault.schema import Config

# Size, times of the last write and of the last change, and inode: what tells that a file changed.
FileStat = tuple[int, int, int, int]


TEMPLATE_FILE = "_template.md"
SITE_MANIFEST = ".kb-site.json"  # marks a folder as the output of `kb site`
_MARKDOWN = (".md", ".qmd", ".rmd", ".mdx", ".markdown", ".mdown", ".mkd", ".mkdn", ".myst")


class Obstacle(NamedTuple):
    """A path that the walk could not go into."""

    path: str
    message: str


class Listing(Struct):
    """The files of a vault, by sort. Paths are relative to the root, with `/`."""

    time: int = field(default_factory=time_ns)  # before any file was looked at
    notes: dict[str, FileStat] = {}
    unreadable: dict[str, str] = {}  # notes too, each with the reason
    others: list[str] = []  # link targets that are never read
    skipped_folders: list[str] = []
    symlinks: list[str] = []
    obstacles: list[Obstacle] = []
    unsaved: dict[str, str] = {}  # an editor's texts, in place of files
    moves: Moves = field(default_factory=Moves)  # which the listing shows, and the disk not yet

    def after(self, moves: Moves) -> "Listing":
        """Return the listing as it will be after the moves.

        `skipped_folders` stay the places on disk where their files are now.
        """
        return replace(
            self,
            notes={moves.destination(path): stat for path, stat in self.notes.items()},
            others=list(map(moves.destination, self.others)),
            moves=moves,
        )


# On Windows a folder's listing has no inode, and no time of change.
file_stat: Callable[[os.stat_result], FileStat] = (
    attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")
    if os.name == "posix"
    else lambda status: (status.st_size, status.st_mtime_ns, 0, 0)
)


def list_files(root: Path, config: Config) -> Listing:
    return _Walk(root, config).run()


def would_list(root: Path, config: Config, path: str) -> bool:
    """Return whether a file at `path` would be a note of the vault."""
    return _Walk(root, config).would_list(path)


def kept_out(root: Path, config: Config, origin: Callable[[str], str]) -> Callable[[str], bool]:
    """Return a test of whether a file, of any sort, is hidden, ignored or excluded.

    `origin` gives the path at which a folder, and so its .gitignore, is now.
    """
    return _Walk(root, config, origin).keeps_out


def unread_markdown(root: Path, config: Config, listing: Listing) -> Counter[str]:
    """Count the files of each Markdown extension that would be notes if `extensions` had it."""
    paths = [
        p for p in listing.others if p.lower().endswith(_MARKDOWN) and not config.is_note_name(p)
    ]
    if not paths:
        return Counter()
    walk = _Walk(root, replace(config, extensions=list(_MARKDOWN)))
    return Counter(os.path.splitext(path)[1].lower() for path in paths if walk.would_list(path))


def files_below(root: Path, folders: list[str]) -> Iterator[str]:
    """Yield every file in folders that the walk skipped. Links may still point there."""
    for top in folders:
        for folder, inner, names in os.walk(root / top):
            inner[:] = [name for name in inner if not _is_hidden(name)]
            prefix = Path(folder).relative_to(root).as_posix()
            yield from (f"{prefix}/{name}" for name in names)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "node_modules"


def _scan(root: Path, folder: str) -> tuple[dict[str, FileStat], dict[str, os.DirEntry[str]]]:
    """Return the stats of a folder's ordinary `.md` files by path, and its other entries by name.

    The first are nearly all of a vault, and every command waits for this loop.
    """
    ordinary, others = {}, {}
    for entry in os.scandir(root / folder):
        name = entry.name
        if name[-3:] == ".md" and name[0] not in "._" and name.isprintable():
            try:
                if entry.is_file(follow_symlinks=False):
                    ordinary[folder + name] = file_stat(entry.stat())
                    continue
            except OSError:
                pass  # it is looked at again, and then reported
        others[name] = entry
    return ordinary, others


class _Walk:
    """A walk through a vault's folders that obeys .gitignore, `include` and `exclude`."""

    def __init__(self, root: Path, config: Config, origin: Callable[[str], str] = str) -> None:
        self._root, self._is_note_name = root, config.is_note_name
        self._listing = Listing()
        templates = [f"/{kind.template}" for kind in config.kinds.values() if kind.template]
        self._excluded = Patterns([*config.exclude, *config.generated, *templates])
        self._included = Patterns(config.include)
        self._above = list(ignore_files_above(root))
        self._ignore_file = cache(
            lambda folder: read_ignore_file(root / origin(folder[:-1]) / ".gitignore", folder)
        )
        self._rules_in = cache(self._find_rules_in)
        self._entered = [root]  # the real places of the root and of the symlinks followed

    def run(self) -> Listing:
        waiting = [("", self._above)]
        while waiting:
            waiting += self._enter(*waiting.pop())
        return self._listing

    def _enter(self, folder: str, ignores: list[Patterns]) -> Iterator[tuple[str, list[Patterns]]]:
        """List the files of one folder, and yield each subfolder to enter with its ignore files."""
        listing = self._listing
        try:
            ordinary, entries = _scan(self._root, folder)
        except OSError as error:
            message = f"cannot read this folder: {error.strerror}"
            listing.obstacles.append(Obstacle(folder.rstrip("/") or ".", message))
            return
        if folder and SITE_MANIFEST in entries:
            return
        if ".gitignore" in entries and (own := self._ignore_file(folder)):
            ignores = [*ignores, own]
        self._sort_ordinary(folder, ordinary, ignores)
        for name in sorted(entries):
            entry, path = entries[name], folder + name
            if name[0] == ".":
                continue
            if entry.is_symlink():
                listing.symlinks.append(path)
            if not name.isascii() and (shown := os.fsencode(path).decode(errors="replace")) != path:
                listing.obstacles.append(Obstacle(shown, "this name is not UTF-8"))
            elif os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                if self._should_enter(entry, path, ignores):
                    yield f"{path}/", ignores
            elif (
                self._is_note_name(name)
                and not self._skips(path, ignores)
                and self._is_included(path)
            ):
                self._add_note(entry, path)
            else:
                listing.others.append(path)

    def _sort_ordinary(
        self, folder: str, stats: dict[str, FileStat], ignores: list[Patterns]
    ) -> None:
        """List the ordinary `.md` files of a folder as notes, unless they are kept out."""
        if not stats:
            return
        # One name stands for all of them where the whole folder's notes are included.
        all_included = not self._included or self._included.verdict(f"{folder}\0.md")
        may_skip = any(each.may_match_notes(stats) for each in (self._excluded, *ignores))
        if may_skip or not (all_included and self._is_note_name(".md")):
            for path in sorted(stats):
                is_note = self._is_note_name(path) and (all_included or self._is_included(path))
                if not is_note or self._skips(path, ignores):
                    self._listing.others.append(path)
                    del stats[path]
        self._listing.notes |= stats

    def would_list(self, path: str) -> bool:
        return self._is_note_name(path) and not self.keeps_out(path)

    def keeps_out(self, path: str) -> bool:
        folder, slash, name = path.rpartition("/")
        ignores = self._rules_in(folder + slash)
        if ignores is None or _is_hidden(name) or self._skips(path, ignores):
            return True
        return self._is_note_name(name) and not self._is_included(path)

    def _is_included(self, path: str) -> bool:
        return not self._included or bool(self._included.verdict(path))

    def _find_rules_in(self, folder: str) -> list[Patterns] | None:
        """Return the ignore files that apply in a folder, or None if it is itself kept out."""
        if not folder:
            return [*self._above, self._ignore_file("")]
        parent, slash, name = folder[:-1].rpartition("/")
        outer = self._rules_in(parent + slash)
        if outer is None or _is_hidden(name) or self._skips(folder, outer):
            return None
        return [*outer, self._ignore_file(folder)]

    def _skips(self, path: str, ignores: list[Patterns]) -> bool:
        """Return whether a path is a template, is excluded or is ignored."""
        is_md = path.endswith(".md")
        if path.endswith(TEMPLATE_FILE) and path.rpartition("/")[2] == TEMPLATE_FILE:
            return True
        if self._excluded.verdict(path, folder_passed=is_md):
            return True
        for patterns in reversed(ignores):
            if (verdict := patterns.verdict(path, folder_passed=is_md)) is not None:
                return verdict
        return False

    def _should_enter(self, entry: os.DirEntry[str], path: str, ignores: list[Patterns]) -> bool:
        """Return whether to walk a folder. Record it if it is skipped, or is a symlink loop."""
        if _is_hidden(entry.name):
            return False
        skip = self._skips(f"{path}/", ignores)
        if not skip and entry.is_symlink():
            target = Path(entry.path).resolve()
            parent = Path(entry.path).parent.resolve()
            if parent.is_relative_to(target) or self._root.is_relative_to(target):
                message = "this symlink is a loop: it leads to a folder that holds it"
                self._listing.obstacles.append(Obstacle(path, message))
                return False
            skip = any(target.is_relative_to(place) for place in self._entered)  # read once only
            self._entered.append(target)
        if skip:
            self._listing.skipped_folders.append(path)
        return not skip

    def _add_note(self, entry: os.DirEntry[str], path: str) -> None:
        try:
            status = entry.stat()
        except OSError as error:
            what = "follow this symlink" if entry.is_symlink() else "read this note"
            self._listing.unreadable[path] = f"cannot {what}: {error.strerror}"
            return
        if stat.S_ISREG(status.st_mode):
            self._listing.notes[path] = file_stat(status)
        else:
            self._listing.unreadable[path] = "this is a pipe or a device, not a file"
