"""luria.yaml as kb's own configuration."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import yaml

from kb.errors import KbError
from kb.parse.entries import FrontmatterError
from kb.parse.yaml_loader import Loader
from kb.vault.config_errors import explain_invalid, read_config_text, setting_error
from kb.vault.luria.patterns import as_expression
from kb.vault.luria.schema import Luria, Page, Scheme
from kb.vault.luria.schemes import kind_table

_RETIRED = ["retired-premise", "retired-mention"]
_UNRESOLVED = ["unknown-code"]
_DIRECTIVES = {
    "inactive-ok": [*_RETIRED, "unsettled-premise"],
    "unresolved-ok": _UNRESOLVED,
    "mention-ok": [*_RETIRED, "unsettled-premise", *_UNRESOLVED],
    "target-ok": ["broken-link", "broken-anchor", "link-case"],
    "pattern-ok": [],  # its arguments are the rules
    "unlinted": [*_RETIRED, "unsettled-premise", *_UNRESOLVED],
}
# luria's classes of warning, and the rules of kb that find the same thing.
_CLASSES = {
    "retired-citations": _RETIRED,
    "unresolved-codes": _UNRESOLVED,
    "broken-targets": ["broken-link"],
    "broken-chains": ["premise-cycle"],
    "unbound-relations": ["unshared-value"],
    "unexplained-relations": ["unexplained-reference"],
}
_OWN_PAGES = ("README.md", "CLAUDE.md", "AGENTS.md", "CONTRIBUTING.md")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SWITCHES = ("closed", "many", "required", "unique", "derived", "explain", "group", "report")


def read_luria(path: Path) -> tuple[dict[str, Any], list[str]]:
    """Return tables in the form of kb.toml, and the settings that kb does not support."""
    luria = _read(path)
    schemes = luria.schemes if luria.schemes is not None else {"ADR": Scheme(luria.paths.decisions)}
    luria.schemes = schemes = {prefix.upper(): scheme for prefix, scheme in schemes.items()}
    for prefix, scheme in schemes.items():
        for name, field in scheme.fields.items():
            if field.vocabulary and field.vocabulary not in luria.vocabularies:
                keys = ("schemes", prefix, "fields", name, "vocabulary")
                raise setting_error(path, keys, f"there is no vocabulary named {field.vocabulary}")
    folders = _folders(luria, schemes)
    kinds = {prefix: kind_table(prefix, schemes, luria) for prefix in schemes}
    rules = dict(_rules(luria, kinds))
    pages = (*_OWN_PAGES, luria.paths.docs, *_fragments(luria).values())
    tables = {
        "kinds": kinds,
        "rules": rules,
        "outside": dict(_remotes(luria)),
        "include": [
            *(_rooted(scheme.dir, "*.md") for scheme in schemes.values()),
            *(_rooted(name) for name in pages),
            *(_rooted(folder) for folder, table in folders.items() if table.get("historical")),
        ],
        "journal": _journal(luria),
        "generated": list(_generated(luria, schemes)),
        "folders": folders,
        "unchecked_links": ["^/", r"[{}\\|()\[\]*?<>]"],
        "spaced_codes": True,
        "severity": _severities(luria),
        "directives": _DIRECTIVES,
    }
    return tables, list(_unsupported(luria, rules))


def _read(path: Path) -> Luria:
    try:
        entries = yaml.load(read_config_text(path), Loader=Loader)  # type: ignore[arg-type]
    except FrontmatterError as error:
        raise KbError(f"{path.name}:{error.span.line}:{error.span.column}: {error}") from None
    raw = {entry.key.text: entry.value for entry in entries}
    raw = _typed(raw["luria"] if list(raw) == ["luria"] else raw)
    try:
        return msgspec.convert(raw, Luria)
    except msgspec.ValidationError:
        raise setting_error(path, *explain_invalid(raw, Luria)) from None


def _typed(value: Any, key: str = "", parent: str = "") -> Any:
    """Give switches their type and drop empty settings: the loader leaves scalars as strings."""
    if isinstance(value, dict):
        names_things = key in ("fields", "terms", "remotes") or parent == "vocabularies"
        return {
            name: {} if inner is None else _typed(inner, name, key)
            for name, inner in value.items()
            if inner is not None or names_things
        }
    if isinstance(value, str) and key in _SWITCHES:
        return _TRUTHS.get(value.lower(), value)
    return int(value) if key == "load_bearing" and str(value).isdecimal() else value


def _rooted(*parts: str) -> str:
    """Join the parts into a pattern that matches only from the vault's root."""
    return "/" + posixpath.normpath(posixpath.join(*parts))


def _journal(luria: Luria) -> dict[str, str]:
    """Return the `journal` table for the first of luria's journals, or an empty one."""
    first = next(iter(luria.journals.values()), None)
    if first is None:
        return {}
    return {"path": f"{first.dir}/%Y/%m/%d/%H%M%S.md", "time_field": "created"}


def _fragments(luria: Luria) -> dict[str, str]:
    """Return the file that each folder of fragments is assembled into."""
    return {
        folder: to if isinstance(to, str) else to.file for folder, to in luria.fragments.items()
    }


def _folders(luria: Luria, schemes: dict[str, Scheme]) -> dict[str, dict[str, Any]]:
    """Return the `folders` table: which are historical, and where their links start from.

    A link resolves from where its text is rendered, which may not be where it is kept.
    """
    folders: dict[str, dict[str, Any]] = {
        name: {"historical": True} for name in luria.code.historical
    }
    for journal in luria.journals.values():
        folders[journal.dir] = {"historical": True, "links_from": journal.output}
    for folder, file in _fragments(luria).items():
        folders[folder] = {"historical": True, "links_from": posixpath.dirname(file)}
    for scheme in schemes.values():
        if scheme.render == "document" and scheme.output:
            folders[scheme.dir] = {"links_from": posixpath.dirname(scheme.output)}
    return folders


def _pages(luria: Luria) -> list[Page]:
    pages = [*luria.chains.values(), *luria.views.values(), *luria.patterns.values()]
    return [page for page in pages if isinstance(page, Page)]


def _generated(luria: Luria, schemes: dict[str, Scheme]) -> Iterator[str]:
    """Yield a pattern for each file or folder that luria generates."""
    for scheme in schemes.values():
        if scheme.render == "document":
            if scheme.output:
                yield _rooted(scheme.output)
            continue
        view = scheme.output or scheme.dir
        grouped = [name for name, field in scheme.fields.items() if field.vocabulary]
        grouped += [name for name, reference in scheme.references.items() if reference.group]
        yield _rooted(view, "README.md")
        yield from (_rooted(view, name) for name in (scheme.axis, *grouped) if name)
    for folder in luria.paths.reports, *(journal.output for journal in luria.journals.values()):
        yield _rooted(folder, "*.md")
    yield from (_rooted(luria.paths.docs, name) for name in ("record.md", "configuration.md"))
    yield from (_rooted(page.output) for page in _pages(luria) if page.output)


def _remotes(luria: Luria) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each of luria's remotes as an entry of the `outside` table."""
    for prefix, remote in luria.remotes.items():
        # The group around the whole uid moves each of its own groups up by one.
        url = re.sub(r"\{(\d)\}", lambda group: f"{{{int(group[1]) + 1}}}", remote.url)
        if not url and remote.repo:
            url = f"https://github.com/{remote.repo}/blob/HEAD/{remote.dir}/{{id}}.md"
        pattern = f"{re.escape(remote.delim)}(?P<id>{remote.uid})"
        yield prefix.upper(), {"pattern": pattern, "url": re.sub(r"\{(uid|code)\}", "{id}", url)}


def _severities(luria: Luria) -> dict[str, str]:
    """Return the `severity` table that matches luria's `fail_on` and `mute`."""
    severities = {"retired-premise": "warning"}
    for severity, classes in ("error", luria.lint.fail_on), ("off", luria.lint.mute):
        severities |= {rule: severity for name in classes for rule in _CLASSES.get(name, [])}
    if "retired-citations" in luria.lint.mute:
        severities["unsettled-premise"] = "off"
    return severities


def _reported(luria: Luria) -> dict[str, Page]:
    """Return the patterns whose matches luria reports, by name."""
    return {
        name: page
        for name, page in luria.patterns.items()
        if isinstance(page, Page) and page.report
    }


def _rules(luria: Luria, kinds: dict[str, Any]) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield an entry of the `rules` table for each reported pattern that can be translated."""
    for name, pattern in _reported(luria).items():
        if where := as_expression(pattern.match, kinds):
            if name in luria.lint.mute:
                severity = "off"
            elif name in luria.lint.fail_on:
                severity = "error"
            else:
                severity = "warning"
            about = " ".join(pattern.blurb.split()).rstrip(".") or f"matches the pattern {name}"
            yield name, {"where": where, "message": f"{about} ({{notes}})", "severity": severity}


def _unsupported(luria: Luria, rules: dict[str, Any]) -> Iterator[str]:
    """Yield the name of each setting that is in use, and that kb does not apply."""
    yield from (f"patterns.{name}" for name in _reported(luria) if name not in rules)
    settings = {
        "chains.*.invariant": any(chain.invariant for chain in luria.chains.values()),
        "load_bearing": luria.load_bearing,
        "include_records": luria.include_records,
        "code.globs": luria.code.globs,
        "lint.baseline": luria.lint.baseline,
    }
    yield from (name for name, value in settings.items() if value)
    for name in luria.lint.fail_on:
        if name not in _CLASSES and name not in luria.patterns:
            yield f"lint.fail_on: {name}"
