"""The fenced blocks that `kb verify` runs. They are compiled here, and never run."""

import re
import warnings
from typing import Any

from kb.parse.layout import Fence, Layout
from kb.parse.positions import Locator
from kb.parse.records import Block, Fault, Flaw, Role, Span
from kb.parse.sizes import read_alpha, read_bytes, read_seconds
from kb.spelling import nearest, suggest_or_list
from kb.wording import shorten

_LANGUAGES = ("python", "py", "python3", "{python}")
_OPTION = re.compile(r"""([^\s=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|“([^”]*)”|(\S*)))?""")
_ID = re.compile(r"\w[\w.-]*")
_OPTIONS = ("claim", "method", "exhaustive", "timeout", "memory", "reads", "alpha")
_TRUTHS = {"": True, "true": True, "yes": True, "false": False, "no": False}


class _BadBlockError(Exception):
    def __init__(self, message: str, help: str = "", span: Span | None = None) -> None:
        self.message, self.help, self.span = message, help, span


def read_blocks(layout: Layout, locator: Locator) -> tuple[list[Block], list[Fault]]:
    blocks: list[Block] = []
    faults = []
    lines_by_id: dict[str, int] = {}
    for fence in layout.fences:
        language, _, info = " ".join(fence.info.split()).partition(" ")
        has_no_language = language.lower().startswith(("check=", "control="))
        if language.lower() not in _LANGUAGES and not has_no_language:
            continue
        opening = layout.source[fence.start : fence.end].partition(b"\n")[0]
        span = Span(*locator.locate(fence.start, fence.start + len(opening)))
        try:
            if has_no_language:
                raise _BadBlockError("this block names no language", f"write python {language}")
            if block := _block(fence, info, span):
                if block.id and lines_by_id.setdefault(block.id, span.line) != span.line:
                    message = (
                        f"{block.id} is also the name of the block on line {lines_by_id[block.id]}"
                    )
                    raise _BadBlockError(message, "give each check and control its own name")
                blocks.append(block)
                _compile(block)
        except _BadBlockError as error:
            faults.append(Fault(Flaw.CHECK, error.span or span, error.message, error.help))
    return blocks, faults


def _block(fence: Fence, info: str, span: Span) -> Block | None:
    """None for a block that is only there to be read."""
    options = {key.lower(): "".join(values) for key, *values in _OPTION.findall(info)}
    roles = [role for role in Role if role in options]
    if not roles:
        first = next(iter(options), "")
        if (
            len(first) > 3
            and first.isalpha()
            and (meant := nearest(first, [role.value for role in Role]))
        ):
            raise _BadBlockError(f"{first} is no kind of block", f"did you mean {meant}?")
        return None
    if len(roles) > 1:
        raise _BadBlockError(f"a block cannot be both {roles[0]} and {roles[1]}")
    role = roles[0]
    name = options.pop(role)
    if role is not Role.SETUP and not _ID.fullmatch(name):
        message = f"a {role} needs a name of letters, digits, dots and dashes"
        raise _BadBlockError(message, f"write {role}=lemma-1")
    position = span.line, span.column, span.end_line, span.end_column
    return Block(*position, role, name, fence.code, **_settings(options))


def _settings(options: dict[str, str]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for key, value in options.items():
        try:
            match key:
                case "claim" | "method":
                    settings[key] = value
                case "exhaustive":
                    if value.lower() not in _TRUTHS:
                        raise ValueError(f'"{value}" is neither true nor false')
                    settings[key] = _TRUTHS[value.lower()]
                case "timeout":
                    settings["seconds"] = read_seconds(value)
                case "memory":
                    settings[key] = read_bytes(value)
                case "alpha":
                    settings[key] = read_alpha(value)
                case "reads":
                    settings[key] = tuple(filter(None, map(str.strip, value.split(","))))
                case _:
                    message = f"{shorten(key)} is no option of a check"
                    raise _BadBlockError(message, suggest_or_list(key, _OPTIONS))
        except ValueError as error:
            raise _BadBlockError(f"{key}: {error}") from None
    return settings


def _compile(block: Block) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(block.code, "<check>", "exec", dont_inherit=True)
    except SyntaxError as error:
        line, column = (
            block.line + (error.lineno or 1),
            block.column + max((error.offset or 1) - 1, 0),
        )
        raise _BadBlockError(
            f"invalid Python: {error.msg}", span=Span(line, column, line, column + 1)
        ) from None
    except (ValueError, RecursionError, MemoryError):
        raise _BadBlockError("invalid Python: the code is too deeply nested, or not text") from None
