"""The removal of comments, hidden fields and local paths from all that goes to the site.

The site is built from redacted copies of the notes, which have no comment and no hidden field, so a
new page or template cannot leak one. `texts` reads their bodies through `blank_comments`.
"""

import re
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from kb.parse.comments import all_comments
from kb.parse.layout import BLANK, blank_out
from kb.parse.markdown import parse_layout
from kb.parse.records import Field, Link, ParsedNote
from kb.spelling import nearest
from kb.vault import Note, Vault
from kb.vault.classifier import with_content
from kb.vault.config_errors import setting_error
from kb.vault.lines import FileLines
from kb.vault.notes import BIBTEX_FIELD, SOURCE_FIELD
from kb.vault.root import CONFIG_FILE
from kb.vault.vault import with_versions

T = TypeVar("T")

REDACTED = BLANK.decode()  # stands for each character of a comment, so that positions still hold

# A reader's remarks, as `kb add` and reference managers name them.
_REMARKS = ("annotation", "annotations", "annote", "comment", "comments", "remark", "remarks")
_MAY_HIDE = re.compile(r"%%|<!--|\{%|\{/\*|(?:::: *|\.)(?:hidden|content-(?:hidden|visible))\b")
_MAY_BE_MATH = re.compile(r"\$\$|\\begin|\\\[")
_OPENER = re.compile(rb"<!--|%%")
_CUT_OFF = re.compile(r"\s#.*(?:%%|-->)")
_HOME = r"(?:file:/|~[/\\]|/Users/|/home/|/root/|[A-Za-z]\\*:\\)"
_LOCAL_PATH = re.compile(rf"(?:.*[:;])?{_HOME}")  # Zotero and JabRef put a title in front
# What a comment or a local path must contain, once it is encoded as lowercase JSON.
_TELLTALES = (
    *("%%", "<!--", "{%", "{/*", "hidden", "content-visible"),
    *("file:/", "~/", "/users/", "/home/", "/root/", "\\\\"),
)


def blank_comments(markdown: str) -> str:
    """Return the text with each character of its comments replaced, so that its length is kept."""
    if not (_MAY_HIDE.search(markdown) or ("%" in markdown and _MAY_BE_MATH.search(markdown))):
        return markdown
    data, parts, position = markdown.encode(errors="replace"), [], 0
    for start, end in sorted(all_comments(parse_layout(data), data)):
        if end > position:
            hidden = data[max(start, position) : end].decode()
            # An HTML comment on lines of its own keeps two blocks apart, as a blank line does.
            is_block = (
                hidden.startswith("<") and data[start - 1 : start] + data[end : end + 1] == b"\n\n"
            )
            parts += [
                data[position:start].decode(),
                re.sub(r"[^\n]", " " if is_block else REDACTED, hidden),
            ]
            position = end
    return "".join([*parts, data[position:].decode()])


def redacted_text(text: str) -> str:
    """Return a title, a label or any other standalone value without its comments."""
    return _redacted_texts([text], is_cut_off=False)[0] if _MAY_HIDE.search(text) else text


def redacted_record(record: T) -> T:
    """Return a stored record, such as evidence, with no comment in any of its strings."""
    if not _MAY_HIDE.search(msgspec.json.encode(record).decode()):
        return record
    plain = msgspec.to_builtins(record)
    texts = map(redacted_text, list(_strings(plain)))
    return msgspec.convert(_with_strings(plain, texts), type(record))


def redacted_vault(vault: Vault) -> Vault:
    """Return the vault with its notes redacted, or the same vault if none needs that.

    The notes keep their ids and statuses, and are found by the same names.
    """
    hidden = {name.strip().lower() for name in (*_REMARKS, *vault.config.site.hidden_fields)}
    _refuse_misspelt_fields(vault, hidden)
    sources = FileLines(vault.root)
    telltales = [*_TELLTALES, *(name.rpartition(".")[2] for name in hidden)]
    suspects = (note for note in vault.notes if _may_need_redacting(note, telltales))
    versions = ((note, _redacted_note(note, hidden, sources)) for note in suspects)
    copies = {note: copy for note, copy in versions if copy is not note}
    return with_versions(vault, copies) if copies else vault


def _may_need_redacting(note: Note, telltales: list[str]) -> bool:
    """Return whether a note may have something to redact.

    It takes one search of all the fields, since most notes have nothing to remove.
    """
    parsed = note.parsed
    if parsed.blocks or parsed.status_line or parsed.fields.keys() & {SOURCE_FIELD, BIBTEX_FIELD}:
        return True
    text = msgspec.json.encode(parsed.fields).decode().lower()
    return any(telltale in text for telltale in telltales)


def _refuse_misspelt_fields(vault: Vault, hidden: set[str]) -> None:
    """Raise KbError if a name in `site.hidden_fields` looks like a typo for a field in use."""
    names = [name.strip().lower().partition(".")[0] for name in vault.config.site.hidden_fields]
    used = {name for note in vault.notes for name in note.parsed.fields} if names else set()
    for name in names:
        if name not in used and (meant := nearest(name, sorted(used))) and meant not in hidden:
            message = f"no note has a field {name}"
            help = f"did you mean {meant}? If not, take {name} out until a note has it"
            raise setting_error(vault.root / CONFIG_FILE, ("site", "hidden_fields"), message, help)


def _redacted_note(note: Note, hidden: set[str], sources: FileLines) -> Note:
    """Return a copy of a note without its private fields and values, or the note if it has none."""
    parsed = note.parsed
    fields = {
        name: _redacted_field(note, name, hidden, sources)
        for name in parsed.fields
        if name not in hidden
        and not (note.kind and name == SOURCE_FIELD)
        and not (name == BIBTEX_FIELD and type(parsed.fields[name].value) is dict)
        and not _MAY_HIDE.search(name)
    }
    public = replace(
        parsed,
        fields=fields,
        blocks=tuple(replace(block, method=redacted_text(block.method)) for block in parsed.blocks),
    )
    status = note.status and redacted_text(note.status)
    if "status" in hidden:
        status = None
    elif fields.get("status") is not parsed.fields.get("status") and not note.standing:
        status = public.text("status") or None
    if public == parsed and status == note.status:
        return note
    links = [link for link in parsed.links if _is_still_there(link, parsed, public)]
    public = replace(public, packed_links=msgspec.msgpack.encode(links))
    return with_content(note, public, status)


def _redacted_field(note: Note, name: str, hidden: set[str], sources: FileLines) -> Field:
    """Return a field without its hidden keys, comments and local paths."""
    field = note.parsed.fields[name]
    value = _without_hidden_keys(field.value, f"{name}.", hidden)
    if any(_MAY_HIDE.search(text) or _LOCAL_PATH.match(text) for text in _strings(value)):
        numbers = range(field.line, max(span.end_line for span in field.spans) + 1)
        is_cut_off = any(_CUT_OFF.search(sources.line(note.path, n)) for n in numbers)
        texts = _redacted_texts(list(_strings(value)), is_cut_off=is_cut_off)
        value = _with_strings(value, ("" if _LOCAL_PATH.match(text) else text for text in texts))
    if value == field.value:
        return field
    if isinstance(value, list):
        kept = [(item, span) for item, span in zip(value, field.spans, strict=True) if item]
        return replace(field, value=[item for item, _ in kept], spans=tuple(s for _, s in kept))
    return replace(field, value=value, spans=field.spans if value else ())


def _without_hidden_keys(value: Any, prefix: str, hidden: set[str]) -> Any:
    """Return a value without its hidden keys.

    A plain name hides a key at any depth, and `history.note` hides it in that field only.
    """
    if isinstance(value, list):
        return [_without_hidden_keys(item, prefix, hidden) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: _without_hidden_keys(item, f"{prefix}{key.lower()}.", hidden)
        for key, item in value.items()
        if hidden.isdisjoint((key.lower(), prefix + key.lower()))
    }


def _redacted_texts(texts: list[str], *, is_cut_off: bool) -> list[str]:
    """Remove the comments from the strings of one value, which are read as one text.

    YAML may have split a comment at a comma or a colon, so one runs on from string to string. If
    YAML cut off the end of a comment at a `#`, its opening mark hides all that follows.
    """
    line = "x " + " ".join(re.sub(r"\s", " ", text) for text in texts)
    data = blank_comments(line).encode(errors="replace")
    for opener in _OPENER.finditer(blank_out(data, parse_layout(data).code_spans)):
        if is_cut_off or opener[0] == b"<!--" or opener.start() == len("x "):
            data = data[: opener.start()]
            break
    shown, position, result = data.decode(), 2, []
    for text in texts:
        pairs = zip(text, shown[position : position + len(text)], strict=False)
        kept = "".join(character for character, mark in pairs if mark != REDACTED)
        result.append(text if kept == text else kept.strip())
        position += len(text) + 1
    return result


def _strings(value: Any) -> Iterator[str]:
    """Yield each string in a value, keys too, in the order in which they are written."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield key
            yield from _strings(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item)


def _with_strings(value: Any, texts: Iterator[str]) -> Any:
    """Rebuild a value with its strings replaced by `texts`, in the order of `_strings`."""
    if isinstance(value, str):
        return next(texts)
    if isinstance(value, dict):
        pairs = [(next(texts), _with_strings(item, texts)) for item in value.values()]
        return {key: item for key, item in pairs if key or item}
    if isinstance(value, list | tuple):
        return [_with_strings(item, texts) for item in value]
    return value


def _is_still_there(link: Link, parsed: ParsedNote, public: ParsedNote) -> bool:
    """Return whether a link is in the body, or in a part of a field that survived redaction."""
    if link.line >= parsed.body_line:
        return True
    name = link.field or parsed.field_at(link.line)
    field = public.fields.get(name)
    if field is None:
        return False
    return field is parsed.fields[name] or any(link.target in s for s in _strings(field.value))
