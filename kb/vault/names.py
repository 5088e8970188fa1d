"""Finding the file that a link, a field's value or a person means by a name."""

import os
import posixpath
import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Self

from msgspec import Struct

from kb.spelling import fold
from kb.vault.files import Listing, files_below
from kb.vault.grouping import Versions
from kb.vault.ids import Ids
from kb.vault.notes import Note
from kb.vault.patterns import Patterns
from kb.vault.schema import Config
from kb.vault.suggestions import Suggestions

SKIPPED_FOLDERS = "/"  # among the probes, it stands for all that they hold


class Match(Struct, frozen=True, gc=False):
    """What a link leads to: a note, or just something that exists."""

    path: str
    note: Note | None = None
    candidates: tuple[str, ...] = ()  # every path that fits as well as this one, if several do
    other_case: bool = False
    is_unchecked: bool = False  # nothing is there, and `unchecked_links` excuses that


class _Paths:
    """Paths by their folded spelling and by each of their endings, shortest first.

    Only the paths that end in a file name which has been asked for are indexed.
    """

    def __init__(self, paths: list[str]) -> None:
        self._unindexed = defaultdict(list)
        for path, folded in zip(paths, fold("\0".join(paths)).split("\0"), strict=False):
            self._unindexed[folded[folded.rfind("/") + 1 :]].append(path)
        self._whole: dict[str, list[str]] = {}
        self._endings: dict[str, list[str]] = {}

    def whole(self, key: str) -> list[str] | None:
        self._index(key)
        return self._whole.get(key)

    def ending_in(self, key: str) -> list[str] | None:
        self._index(key)
        return self._endings.get(key)

    def _index(self, key: str) -> None:
        if paths := self._unindexed.pop(key[key.rfind("/") + 1 :], None):
            for path in sorted(paths, key=lambda path: (path.count("/"), len(path), path)):
                self._whole.setdefault(ending := fold(path), []).append(path)
                while ending := ending.partition("/")[2]:
                    self._endings.setdefault(ending, []).append(path)


class Names(Ids):
    """Every name that leads to a file: ids and aliases, and also paths and their endings."""

    def __init__(
        self, root: Path, config: Config, listing: Listing, notes: dict[str, Note]
    ) -> None:
        super().__init__(notes, config)
        self._root, self._config, self._listing = root, config, listing
        self._suggestions = Suggestions(notes.values(), listing.others, config)
        self._by_ending: dict[tuple[_Paths, str], Match | None] = {}
        self.probes: dict[str, str | None] = {}  # each path sought on disk, and what was there

    def revised(self, notes: dict[str, Note], renamed: Versions) -> Self:
        names = super().revised(notes, renamed)
        names._by_ending = {}
        if renamed:
            names._suggestions = self._suggestions.with_aliases_of(notes.values())
        return names

    def suggest(self, name: str, *, at_any_distance: bool = False) -> str:
        """Return "did you mean …?" for a name that leads nowhere, or else an empty text."""
        return self._suggestions.for_name(name, at_any_distance=at_any_distance)

    def suggest_path(self, path: str, folder: str) -> str:
        """Return "did you mean …?", or an empty text, for a link's path written in `folder`."""
        return self._suggestions.for_path(path, folder)

    def closest_file(self, name: str) -> str | None:
        """Return the path of the file that a suggestion for this name depends on, if any."""
        return self._suggestions.closest_file(name)

    def changed_probes(self, probes: dict[str, str | None]) -> dict[str, str | None]:
        """Return those of an earlier run's probes that give another result now."""
        for path in probes.keys() - self.probes.keys():
            # Each of these records what it finds in `self.probes`.
            if path == SKIPPED_FOLDERS:
                _ = self._skipped
            else:
                self.probes[path] = self._probe(path)
        return {path: found for path, found in probes.items() if self.probes[path] != found}

    def _exact(self, path: str) -> Match | None:
        note = self._by_path.get(path)
        return None if note is None else Match(path, note)

    def wikilink(self, name: str, folder: str) -> Match | None:
        """Return what a wikilink leads to. `folder` is the one that it is written in."""
        name = name.replace("\\", "/")
        if name.startswith(("./", "../")):
            return self._one_file(join(folder, name))
        rooted = name.lstrip("/")
        if match := self._exact(f"{rooted}.md"):
            return match
        return self._search(rooted, [rooted, join(folder, name)])

    def markdown(self, path: str, folder: str) -> Match | None:
        """Return what the path of a Markdown link that is written in `folder` leads to."""
        beside = join(folder, path)
        if match := self._exact(beside):
            return match
        if path.startswith(("./", "../", "/")):
            match = self._one_file(beside)
        else:
            match = (
                self._search(path, [beside, join("", path)])
                or self._unlisted(beside)
                or self._unlisted(join("", path))
            )
        if match is None and any(re.search(p, path) for p in self._config.unchecked_links):
            return Match(path, is_unchecked=True)
        return match

    def name(self, name: str, folder: str = "") -> Match | None:
        """Return what a field's value or a name on the command line means. An id comes first."""
        if note := self.typed(name):
            return Match(note.path, note)
        return self.wikilink(name, folder)

    def code(self, code: str) -> Match | None:
        """Return the note that has this as its typed id, an earlier code or an alias."""
        if note := self.typed(code):
            return Match(note.path, note)
        paths = sorted((note.path for note in self.aliased(code)), key=len)
        return self._choose(paths) if paths else None

    def _one_file(self, path: str) -> Match | None:
        return self._at(self._listed, path) or self._unlisted(path)

    def _search(self, name: str, places: list[str]) -> Match | None:
        """Look a name up among the listed files, then the codes, then the skipped folders."""
        return (
            self._among(self._listed, name, places)
            or self.code(self._config.without_extension(name))
            or self._among(self._skipped, name, places)
        )

    def _among(self, paths: _Paths, name: str, places: list[str]) -> Match | None:
        """Return the first of `places` that is among the paths, else a path that ends in `name`."""
        for place in places:
            if match := self._at(paths, place):
                return match
        if (paths, name) not in self._by_ending:
            self._by_ending[paths, name] = self._lookup(paths.ending_in, name)
        return self._by_ending[paths, name]

    def _at(self, paths: _Paths, path: str) -> Match | None:
        return self._lookup(paths.whole, path, prefer_exact=True)

    def _lookup(
        self, find: Callable[[str], list[str] | None], name: str, *, prefer_exact: bool = False
    ) -> Match | None:
        """Look a name up among folded paths, with and without a note's extension."""
        key, extensions = fold(name), self._config.note_extensions
        suffixes = ("", *extensions) if key.endswith(extensions) else (*extensions, "")
        for suffix in suffixes:
            if found := find(key + suffix):
                spelling = _composed(name)
                exact = [
                    p for p in found if _composed(p[: len(p) - len(suffix)]).endswith(spelling)
                ]
                return self._choose(
                    exact if exact and prefer_exact else found, other_case=not exact
                )
        return None

    def _choose(self, paths: list[str], *, other_case: bool = False) -> Match:
        """Return a match for the first of the paths, with them all as candidates if several fit."""
        # A note is meant rather than a copy of it that the vault excludes.
        paths = [path for path in paths if path in self._by_path] or paths
        candidates = tuple(paths) if len(paths) > 1 else ()
        return Match(paths[0], self._by_path.get(paths[0]), candidates, other_case)

    def _unlisted(self, path: str) -> Match | None:
        """Return a match for a folder, a hidden or generated file, or one outside the vault.

        Such a file is never read.
        """
        if path not in self.probes:
            self.probes[path] = self._probe(path)
        if (inside := self.probes[path]) is not None:
            return self._exact(inside) or Match(path)
        if self._generated.verdict(path) or self._generated.verdict(f"{path}/README.md"):
            return Match(path)
        return None

    def _probe(self, path: str) -> str | None:
        """Return the real path of what is on disk there, once any planned moves are made.

        Symlinks are followed. Return None if nothing is there.
        """
        moves = self._listing.moves
        now = moves.origin(path)
        if moves.destination(now) != path:  # it is there, and will not be
            return None
        full = f"{self._root}/{now}"
        suffixes = () if self._config.is_note_name(path) else self._config.note_extensions
        if not any(os.path.exists(full + suffix) for suffix in ("", *suffixes)):
            return None
        real = os.path.relpath(os.path.realpath(full), self._root)
        return moves.destination(real.replace(os.sep, "/"))

    @cached_property
    def _listed(self) -> _Paths:
        return _Paths([*self._by_path, *self._listing.others])

    @cached_property
    def _skipped(self) -> _Paths:
        """Return the files in the skipped folders, and record a digest of them as a probe."""
        on_disk = files_below(self._root, self._listing.skipped_folders)
        paths = sorted(map(self._listing.moves.destination, on_disk))
        self.probes[SKIPPED_FOLDERS] = str(zlib.crc32(ascii(paths).encode()))
        return _Paths(paths)

    @cached_property
    def _generated(self) -> Patterns:
        return Patterns(self._config.generated)


def join(folder: str, path: str) -> str:
    """Return the path from the root that a link in `folder` spells out."""
    if not folder or path.startswith("/"):
        return posixpath.normpath(path.lstrip("/"))
    return posixpath.normpath(f"{folder}/{path}")


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
