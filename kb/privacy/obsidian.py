"""The files that an Obsidian vault's own settings make private."""

import re
from pathlib import Path
from typing import TypeVar

import msgspec

from kb.errors import KbError
from kb.privacy.reasons import Reason
from kb.spelling import fold

FOLDER = ".obsidian"


class _Publish(msgspec.Struct):
    """The settings that kb reads from `.obsidian/publish.json`."""

    included: list[str] | None = None
    excluded: list[str] | None = None


class _App(msgspec.Struct, rename="camel"):
    """The settings that kb reads from `.obsidian/app.json`."""

    user_ignore_filters: list[str] | None = None


Settings = TypeVar("Settings", _Publish, _App)


class ObsidianFilters:
    """The include and exclude settings of one Obsidian vault."""

    def __init__(self, folder: Path) -> None:
        publish = _read(folder / FOLDER / "publish.json", _Publish)
        self._included = _folders(publish.included)
        self._excluded = _folders(publish.excluded)
        app = folder / FOLDER / "app.json"
        filters = (text.strip() for text in _read(app, _App).user_ignore_filters or ())
        self._filters = [_pattern(text, app) for text in filters if text]

    def reason(self, path: str) -> Reason | None:
        """Return why a file is private, or None. `path` starts at the folder with `.obsidian`."""
        folded = fold(path)
        if f"/{folded}/".startswith(self._excluded):
            return Reason.OBSIDIAN_PUBLISH
        if any(pattern.search(path) or pattern.search(folded) for pattern in self._filters):
            return Reason.OBSIDIAN_FILES
        if self._included and not f"/{folded}/".startswith(self._included):
            return Reason.NOT_INCLUDED
        return None


def _read(file: Path, form: type[Settings]) -> Settings:
    """Return a file's settings, or the defaults if it is missing. Raise KbError if unreadable."""
    try:
        return msgspec.json.decode(file.read_text("utf-8-sig").strip() or "{}", type=form)
    except FileNotFoundError:
        return form()
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise KbError(
            f"cannot read {file}, which may say what is private: {error}", "fix or delete that file"
        ) from None


def _folders(names: list[str] | None) -> tuple[str, ...]:
    """Return the names case-folded, with a slash at both ends. The whole vault is `/`."""
    paths = (fold(name.strip()).replace("\\", "/") for name in names or () if name.strip())
    return tuple(f"/{path.strip('/')}/".replace("//", "/") for path in paths)


def _pattern(text: str, file: Path) -> re.Pattern[str]:
    """Compile a filter, which is a regular expression between slashes or else a path prefix."""
    if not (len(text) > 2 and text[0] == text[-1] == "/"):
        return re.compile("^" + re.escape(fold(text).replace("\\", "/").lstrip("/")))
    try:
        return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", text[1:-1]), re.IGNORECASE)
    except re.error as error:
        raise KbError(
            f"{file}: cannot use the filter {text}, which may say what is private: {error}",
            "simplify the filter in Obsidian, under Files and links, Excluded files",
        ) from None
