"""What a link must say to reach its target after files have moved, in the style that it had."""

import posixpath
import re
from collections.abc import Callable, Iterator

from kb.parse.codes import as_code
from kb.spelling import fold
from kb.vault import Note
from kb.vault.names import Match, join

Resolve = Callable[[str], Match | None]


def code_like(written: str, code: str) -> str:
    """Return `code` in the style of `written`: in lower case, with a space, or unpadded."""
    prefix, _, number = code.partition("-")
    old = re.split("[- ]", written)[-1]
    if old.isdecimal() and number.isdecimal() and (len(old) < 3 or old.startswith("0")):
        number = number.lstrip("0").zfill(len(old))
    separator = " " if " " in written else "-"
    return (prefix.lower() if written[0].islower() else prefix) + separator + number


def relative(path: str, folder: str) -> str:
    """Return `path` relative to `folder`.

    Either may start with `../`, so both are taken from a root that is deep enough.
    """
    depth = "/_" * (path.count("../") + folder.count("../") + 1)
    return posixpath.relpath(f"{depth}/{path}", f"{depth}/{folder}")


class MovedLink:
    """A link that a move may affect, because its note or its target changes place.

    `folders` holds the folder that the link starts from, and `paths` the path of its target, each
    before and after the move.
    """

    def __init__(
        self, written: str, folders: tuple[str, str], paths: tuple[str, str], *, markdown: bool
    ) -> None:
        self._written, self._markdown = written, markdown
        self._old_folder, self._new_folder = folders
        self._old_path, self._new_path = paths
        extension = posixpath.splitext(self._old_path)[1]
        self._drops_suffix = not fold(written.rstrip("/")).endswith(fold(extension))

    def new_target(
        self, follow: Resolve, before: Match, notes: tuple[Note, Note] | None
    ) -> str | None:
        """Return what the link must say after the move, or None if nothing reaches its target.

        `follow` resolves a name in the vault as it will be, and `before` is what the link matched.
        `notes` is the target before and after the move, if it is a note.
        """
        exact = self._exact_path()
        if exact is not None:
            return exact
        now = follow(self._written)
        was_old_code = notes is not None and as_code(self._written) == notes[0].id != notes[1].id
        if (
            now
            and now.path == self._new_path
            and len(now.candidates) <= len(before.candidates)
            and not was_old_code
            and self._keeps_file_name()
        ):
            return self._written
        for name in self._candidates(notes):
            if (match := follow(name)) and match.path == self._new_path and not match.candidates:
                return name
        return None

    def _keeps_file_name(self) -> bool:
        """Return False if the link names the target's file, and that name changes.

        A change of letter case counts: links are updated for it, though they would still work.
        """
        old, new = posixpath.basename(self._old_path), posixpath.basename(self._new_path)
        return old == new or not self._spells(self._written.rpartition("/")[2], old)

    def _spells(self, name: str, path: str) -> bool:
        """Return whether `name` is `path` as this link would write it, ignoring letter case."""
        return fold(name) == fold(self._in_link_style(path))

    def _in_link_style(self, path: str) -> str:
        """Return `path`, without its extension if the link leaves that out."""
        return posixpath.splitext(path)[0] if self._drops_suffix else path

    def _exact_path(self) -> str | None:
        """Return the new path if the link gave its target's exact path, and otherwise None.

        A path from the note's folder stays one, so that it works in other tools too.
        """
        written = self._written
        is_dotted = written.startswith(("./", "../"))
        if not (self._markdown or is_dotted) or not self._spells(
            join(self._old_folder, written), self._old_path
        ):
            return None
        if self._old_path == self._new_path and self._old_folder == self._new_folder:
            return written
        if written.startswith("/"):
            path = f"/{self._new_path}"
        elif (path := relative(self._new_path, self._new_folder)) == relative(
            self._old_path, self._old_folder
        ):
            return written
        elif not path.startswith("../") and (
            written.startswith("./") or not self._markdown or ":" in path
        ):
            path = f"./{path}"
        path = self._in_link_style(path)
        return f"{path}/" if written.endswith("/") else path

    def _candidates(self, notes: tuple[Note, Note] | None) -> Iterator[str]:
        """Yield the names that may reach the target, those nearest to the old style first."""
        written = self._written
        parts = self._new_path.split("/")
        given = written.strip("/").count("/") + 1
        is_path = self._spells(written.strip("/"), "/".join(self._old_path.split("/")[-given:]))
        if notes and not is_path:
            old, new = notes
            if as_code(written) == old.id and as_code(new.id):
                yield code_like(written, new.id)
            yield from (
                now
                for was, now in zip(old.other_names, new.other_names, strict=False)
                if fold(was) == fold(written)
            )
        is_whole = (
            is_path
            and (given > 1 or written.startswith("/"))
            and given == self._old_path.count("/") + 1
        )
        fewest = len(parts) if is_whole else min(given, len(parts))
        root = "/" if written.startswith("/") else ""
        for count in range(fewest, len(parts) + 1):
            yield root + self._in_link_style("/".join(parts[-count:]))
        yield self._in_link_style(
            f"./{relative(self._new_path, self._new_folder)}".replace("./../", "../", 1)
        )
