"""The first text of a typed note. A template is plain substitution, and runs nothing."""

import posixpath
import re
from typing import Any, NamedTuple

from kb.edit.fields import set_field
from kb.edit.markup import as_heading
from kb.edit.plan import Plan
from kb.edit.yaml_text import in_block, in_flow
from kb.errors import KbError
from kb.parse.frontmatter import YAML, split_frontmatter
from kb.parse.note import normalised, parse_text
from kb.parse.publishing_flags import Mark, marks_in
from kb.parse.records import FaultKind
from kb.vault.files import TEMPLATE_FILE
from kb.vault.schema import Kind

_PLACEHOLDER = re.compile(r"\{\{\s*(id|number|title|date)\s*\}\}")


class Template(NamedTuple):
    """A template's frontmatter, as text and as values, and its body."""

    yaml: str
    fields: dict[str, Any]
    markdown: str

    def frontmatter(self, usual: dict[str, Any], values: dict[str, str]) -> str:
        """Return a new note's frontmatter, with `values` for the placeholders.

        The `usual` fields that the template lacks come first, and then its own, comments and all.
        Where both have a field, `usual` wins, except over a `status` that the template fills in.
        """
        text = "---\n---\n"
        for name, value in usual.items():
            if name not in self.fields:
                text = set_field(text, name, value)
        text = f"{text[:-4]}{self.yaml}---\n"
        for name, value in self.fields.items():
            if name in usual and not (name == "status" and value):
                text = set_field(text, name, usual[name])
            elif _PLACEHOLDER.search(str(value)):
                text = set_field(text, name, _fill_placeholders(value, values))
        return text

    def body(self, values: dict[str, str]) -> str:
        """Return a new note's body, with `values` for the placeholders."""
        text: str = _fill_placeholders(
            self.markdown, values | {"title": as_heading(values["title"])}
        )
        return text.lstrip("\n")


def find_template(plan: Plan, kind: Kind, folder: str) -> Template:
    """Return the kind's `template`, else `_template.md` in its folder, else its `skeleton`."""
    path = kind.template or posixpath.join(folder, TEMPLATE_FILE)
    text = kind.skeleton
    if kind.template or (plan.root / path).is_file():
        if not (plan.root / path).resolve().is_relative_to(plan.root):
            raise KbError(f"the template {path} is outside the vault")
        text = normalised(plan.read(path))
    frontmatter, markdown = split_frontmatter(text)
    if frontmatter.faults:
        fault = frontmatter.faults[0]
        raise KbError(
            f"{path}:{fault.span.line}: {fault.message}",
            "put quotes around a value that holds a placeholder",
        )
    if frontmatter.format != YAML:
        raise KbError(
            f"the template {path} has {frontmatter.format} frontmatter", "write it as YAML"
        )
    if stray := parse_text(text).fault(FaultKind.MISPLACED):
        raise KbError(f"{path}:{stray.span.line}: {stray.message}", stray.help)
    fields = {name: entry.value for name, entry in frontmatter.entries.items()}
    # A blank form, with a sample title for a placeholder, is full of values that are only samples.
    if fields.get("title") and not _PLACEHOLDER.search(text):
        yaml = "".join(f"{in_block(n)}: {in_flow(v)}\n" for n, v in _private_marks(fields).items())
        return Template(yaml, {}, re.sub(r"(?m)^# .*\n", "", markdown, count=1))
    return Template(frontmatter.source[1:], fields, markdown)


def private_marks_for(plan: Plan, folder: str) -> dict[str, Any]:
    """Return the fields by which a folder's template keeps notes private, for a plain note."""
    path = posixpath.join(folder, TEMPLATE_FILE)
    if not (plan.root / path).is_file():
        return {}
    parsed = parse_text(plan.read(path))
    if parsed.damaged:
        raise KbError(f"the frontmatter of the template {path} cannot be read", "fix it first")
    return _private_marks({name: field.value for name, field in parsed.fields.items()})


def _private_marks(fields: dict[str, Any]) -> dict[str, Any]:
    """Return those of `fields` that mark a note as private, unpublished or a draft."""
    return {
        name: value == "true" if value in ("true", "false") else value
        for name, value in fields.items()
        if marks_in(name, value) - {Mark.CHOSEN}
    }


def _fill_placeholders(value: Any, values: dict[str, str]) -> Any:
    if isinstance(value, list):
        return [_fill_placeholders(item, values) for item in value]
    if isinstance(value, dict):
        return {key: _fill_placeholders(item, values) for key, item in value.items()}
    return _PLACEHOLDER.sub(lambda match: values[match[1]], value) if value else value
