"""What a link must say to reach its target after files have moved, in the style that it had."""

import posixpath
import re
from collections.abc import Callable, Iterator

from kb.parse.codes import as_code
from kb.spelling import fold
from kb.vault import Note
from kb.vault.ids import other_names
from kb.vault.names import Match, join

Follow = Callable[[str], Match | None]


def code_like(written: str, code: str) -> str:
    """`code`, in lower case, with a space or unpadded if `written` is."""
    prefix, _, number = code.partition("-")
    old = re.split("[- ]", written)[-1]
    if old.isdecimal() and number.isdecimal() and (len(old) < 3 or old.startswith("0")):
        number = number.lstrip("0").zfill(len(old))
    separator = " " if " " in written else "-"
    return (prefix.lower() if written[0].islower() else prefix) + separator + number


def relative(path: str, folder: str) -> str:
    """Either may start with `../`, so both are taken from a root that is deep enough."""
    depth = "/_" * (path.count("../") + folder.count("../") + 1)
    return posixpath.relpath(f"{depth}/{path}", f"{depth}/{folder}")


class Retarget:
    """One link: what it said, from which folder, and what it reached; and where those are now."""

    def __init__(
        self, written: str, folders: tuple[str, str], paths: tuple[str, str], *, markdown: bool
    ) -> None:
        self._written, self._markdown = written, markdown
        self._old_folder, self._new_folder = folders
        self._old_path, self._new_path = paths
        extension = posixpath.splitext(self._old_path)[1]
        self._drops_suffix = not fold(written.rstrip("/")).endswith(fold(extension))

    def spelling(
        self, follow: Follow, before: Match, notes: tuple[Note, Note] | None
    ) -> str | None:
        """`follow` resolves a name in the vault as it will be. None if no spelling will do."""
        exact = self._exact_path()
        if exact is not None:
            return exact
        now = follow(self._written)
        was_old_code = notes is not None and as_code(self._written) == notes[0].id != notes[1].id
        if (
            now
            and now.path == self._new_path
            and len(now.rivals) <= len(before.rivals)
            and not was_old_code
            and self._same_name()
        ):
            return self._written
        for name in self._candidates(notes):
            if (match := follow(name)) and match.path == self._new_path and not match.rivals:
                return name
        return None

    def _same_name(self) -> bool:
        """False after a change of letter case too, which links follow though they still work."""
        old, new = posixpath.basename(self._old_path), posixpath.basename(self._new_path)
        return old == new or not self._is(self._written.rpartition("/")[2], old)

    def _is(self, name: str, path: str) -> bool:
        return fold(name) == fold(self._shown(path))

    def _shown(self, path: str) -> str:
        return posixpath.splitext(path)[0] if self._drops_suffix else path

    def _exact_path(self) -> str | None:
        """A path from the note's folder stays one, so that it works in other tools too."""
        written = self._written
        is_dotted = written.startswith(("./", "../"))
        if not (self._markdown or is_dotted) or not self._is(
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
        return self._shown(path) + "/" * written.endswith("/")

    def _candidates(self, notes: tuple[Note, Note] | None) -> Iterator[str]:
        written = self._written
        parts = self._new_path.split("/")
        given = written.strip("/").count("/") + 1
        is_path = self._is(written.strip("/"), "/".join(self._old_path.split("/")[-given:]))
        if notes and not is_path:
            old, new = notes
            if as_code(written) == old.id and as_code(new.id):
                yield code_like(written, new.id)
            yield from (
                now
                for was, now in zip(other_names(old), other_names(new), strict=False)
                if fold(was) == fold(written)
            )
        is_whole = (
            is_path
            and (given > 1 or written.startswith("/"))
            and given == self._old_path.count("/") + 1
        )
        for count in range(len(parts) if is_whole else min(given, len(parts)), len(parts) + 1):
            yield "/" * written.startswith("/") + self._shown("/".join(parts[-count:]))
        yield self._shown(
            f"./{relative(self._new_path, self._new_folder)}".replace("./../", "../", 1)
        )
