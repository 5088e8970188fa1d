"""Saying which line of a configuration file is wrong, and why."""

import re
import typing
from pathlib import Path
from types import NoneType, UnionType
from typing import Any

import msgspec

from kb.errors import KbError
from kb.spelling import suggest_or_list
from kb.wording import listing

Keys = tuple[str, ...]


def read_config_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise KbError(f"{path.name} is not UTF-8", "save it as UTF-8") from None
    except OSError as error:
        raise KbError(f"cannot read {path.name}: {error.strerror}") from None


def setting_error(path: Path, keys: Keys, message: str, help: str = "") -> KbError:
    """Return an error that names the file, the line and the keys of a setting."""
    return KbError(f"{path.name}:{line_of(path, keys)}: {'.'.join(keys)}: {message}", help)


def line_of(path: Path, keys: Keys) -> int:
    """Return the line of a nested key. tomllib keeps no positions, so each is sought in turn."""
    text = re.sub(
        r"(?m)^\s*#.*", lambda comment: "\n" * comment[0].count("\n"), read_config_text(path)
    )
    position = 0
    for key in keys:
        pattern = re.compile(rf"(?<![\w-]){re.escape(key)}[\"']?[ \t]*[=:.\]]", re.IGNORECASE)
        if match := pattern.search(text, position):
            position = match.start()
    return text.count("\n", 0, position) + 1


def explain_invalid(value: Any, expected: Any, keys: Keys = ()) -> tuple[Keys, str, str]:
    """Return the keys, a message and help for the innermost value that does not convert."""
    if isinstance(expected, UnionType) and isinstance(value, dict):
        expected = next(
            (t for t in typing.get_args(expected) if t not in (str, NoneType)), expected
        )
    if typing.get_origin(expected) is typing.Union:  # an optional choice among words
        expected = typing.get_args(expected)[0]
    is_table = isinstance(expected, type) and issubclass(expected, msgspec.Struct)
    if isinstance(value, dict) and (is_table or typing.get_origin(expected) is dict):
        if is_table:
            types = {field.encode_name: field.type for field in msgspec.structs.fields(expected)}
        else:
            types = dict.fromkeys(value, typing.get_args(expected)[1])
        for key, inner in value.items():
            if key not in types and expected.__struct_config__.forbid_unknown_fields:
                return (*keys, key), "there is no such setting", suggest_or_list(key, types)
            if key in types and _conversion_error(inner, types[key]):
                return explain_invalid(inner, types[key], (*keys, key))
    if typing.get_origin(expected) is typing.Literal:
        choices = typing.get_args(expected)
        return keys, f"must be {listing(choices, 'or')}", suggest_or_list(str(value), choices)
    error = _conversion_error(value, expected)
    help = f'write ["{value}"]' if isinstance(value, str) and "`array" in error else ""
    return keys, error.replace("`object", "`table").replace("Object missing", "missing"), help


def _conversion_error(value: Any, expected: Any) -> str:
    try:
        msgspec.convert(value, expected)
    except msgspec.ValidationError as error:
        return str(error)
    return ""
