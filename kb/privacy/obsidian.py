"""The files that an Obsidian vault's own settings keep back."""

import re
from pathlib import Path
from typing import TypeVar

import msgspec

from kb.errors import KbError
from kb.privacy.reasons import Reason
from kb.spelling import fold

FOLDER = ".obsidian"


class _Publish(msgspec.Struct):
    included: list[str] | None = None
    excluded: list[str] | None = None


class _App(msgspec.Struct, rename="camel"):
    user_ignore_filters: list[str] | None = None


Settings = TypeVar("Settings", _Publish, _App)


class ObsidianFilters:
    """Paths start at the folder that holds `.obsidian`."""

    def __init__(self, folder: Path) -> None:
        publish = _read(folder / FOLDER / "publish.json", _Publish)
        self._included = _folders(publish.included)
        self._excluded = _folders(publish.excluded)
        app = folder / FOLDER / "app.json"
        filters = (text.strip() for text in _read(app, _App).user_ignore_filters or ())
        self._filters = [_pattern(text, app) for text in filters if text]

    def reason(self, path: str) -> Reason | None:
        folded = fold(path)
        if f"/{folded}/".startswith(self._excluded):
            return Reason.OBSIDIAN_PUBLISH
        if any(pattern.search(path) or pattern.search(folded) for pattern in self._filters):
            return Reason.OBSIDIAN_FILES
        if self._included and not f"/{folded}/".startswith(self._included):
            return Reason.NOT_INCLUDED
        return None


def _read(file: Path, form: type[Settings]) -> Settings:
    try:
        return msgspec.json.decode(file.read_text("utf-8-sig").strip() or "{}", type=form)
    except FileNotFoundError:
        return form()
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise KbError(
            f"cannot read {file}, which may say what is private: {error}", "mend or delete it"
        ) from None


def _folders(names: list[str] | None) -> tuple[str, ...]:
    """Each with a slash at both ends. The whole vault is `/`."""
    paths = (fold(name.strip()).replace("\\", "/") for name in names or () if name.strip())
    return tuple(f"/{path.strip('/')}/".replace("//", "/") for path in paths)


def _pattern(text: str, file: Path) -> re.Pattern[str]:
    """A filter is a regular expression between slashes, or else the start of a path."""
    if not (len(text) > 2 and text[0] == text[-1] == "/"):
        return re.compile("^" + re.escape(fold(text).replace("\\", "/").lstrip("/")))
    try:
        return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", text[1:-1]), re.IGNORECASE)
    except re.error as error:
        raise KbError(
            f"{file}: cannot use the filter {text}, which may say what is private: {error}",
            "write it more plainly in Obsidian, under Files and links, Excluded files",
        ) from None
