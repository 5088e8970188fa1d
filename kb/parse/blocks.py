"""The fenced blocks that `kb verify` runs. They are compiled here, and never run."""

import warnings
from typing import Any

from kb import lazy_re
from kb.parse.layout import Fence, Layout
from kb.parse.positions import Locator
from kb.parse.records import Block, Fault, FaultKind, Role, Span
from kb.parse.sizes import read_alpha, read_seconds, read_size
from kb.spelling import nearest, suggest_or_list
from kb.wording import shorten

_LANGUAGES = ("python", "py", "python3", "{python}")
_OPTION = lazy_re.compile(r"""([^\s=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|“([^”]*)”|(\S*)))?""")
_ID = lazy_re.compile(r"\w[\w.-]*")
_OPTIONS = ("claim", "method", "exhaustive", "timeout", "memory", "reads", "alpha")
_BOOLEANS = {"": True, "true": True, "yes": True, "false": False, "no": False}


class _BadBlockError(Exception):
    """A mistake in a block. Without a `span`, it is reported at the opening fence."""

    def __init__(self, message: str, help: str = "", span: Span | None = None) -> None:
        self.message, self.help, self.span = message, help, span


def read_blocks(layout: Layout, locator: Locator) -> tuple[list[Block], list[Fault]]:
    """Return a note's setup, check and control blocks, and the faults found in them.

    A block whose code does not compile is still returned. One with any other fault is not.
    """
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
            if block := _read_block(fence, info, span):
                if block.id and lines_by_id.setdefault(block.id, span.line) != span.line:
                    first_line = lines_by_id[block.id]
                    message = f"{block.id} is also the name of the block on line {first_line}"
                    raise _BadBlockError(message, "give each check and control its own name")
                blocks.append(block)
                _check_syntax(block)
        except _BadBlockError as error:
            faults.append(Fault(FaultKind.CHECK, error.span or span, error.message, error.help))
    return blocks, faults


def _read_block(fence: Fence, info: str, span: Span) -> Block | None:
    """Return the block that a fence declares, or None if it is an ordinary code sample.

    `info` is what follows the language on the opening line. Raise _BadBlockError if it is invalid.
    """
    options = {key.lower(): "".join(values) for key, *values in _OPTION.findall(info)}
    roles = [role for role in Role if role in options]
    if not roles:
        first = next(iter(options), "")
        may_be_typo = len(first) > 3 and first.isalpha()
        if may_be_typo and (meant := nearest(first, [role.value for role in Role])):
            raise _BadBlockError(f"{first} is not a kind of block", f"did you mean {meant}?")
        return None
    if len(roles) > 1:
        raise _BadBlockError(f"a block cannot be both {roles[0]} and {roles[1]}")
    role = roles[0]
    name = options.pop(role)
    if role is not Role.SETUP and not _ID.fullmatch(name):
        message = f"a {role} needs a name of letters, digits, dots and dashes"
        raise _BadBlockError(message, f"write {role}=lemma-1")
    position = span.line, span.column, span.end_line, span.end_column
    return Block(*position, role, name, fence.code, **_read_options(options))


def _read_options(options: dict[str, str]) -> dict[str, Any]:
    """Convert a block's options to keyword arguments for `Block`, or raise _BadBlockError."""
    settings: dict[str, Any] = {}
    for key, value in options.items():
        try:
            match key:
                case "claim" | "method":
                    settings[key] = value
                case "exhaustive":
                    if value.lower() not in _BOOLEANS:
                        raise ValueError(f'"{value}" is neither true nor false')
                    settings[key] = _BOOLEANS[value.lower()]
                case "timeout":
                    settings["seconds"] = read_seconds(value)
                case "memory":
                    settings[key] = read_size(value)
                case "alpha":
                    settings[key] = read_alpha(value)
                case "reads":
                    settings[key] = tuple(filter(None, map(str.strip, value.split(","))))
                case _:
                    message = f"{shorten(key)} is not an option of a check"
                    raise _BadBlockError(message, suggest_or_list(key, _OPTIONS))
        except ValueError as error:
            raise _BadBlockError(f"{key}: {error}") from None
    return settings


def _check_syntax(block: Block) -> None:
    """Raise _BadBlockError if the block's code is not valid Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(block.code, "<check>", "exec", dont_inherit=True)
    except SyntaxError as error:
        line = block.line + (error.lineno or 1)
        column = block.column + max((error.offset or 1) - 1, 0)
        span = Span(line, column, line, column + 1)
        raise _BadBlockError(f"invalid Python: {error.msg}", span=span) from None
    except (ValueError, RecursionError, MemoryError):
        raise _BadBlockError("invalid Python: the code is too deeply nested, or not text") from None
