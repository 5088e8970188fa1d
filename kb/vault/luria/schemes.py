"""One of luria's schemes as one of kb's kinds."""

import posixpath
from typing import Any

from kb.vault.luria.schema import Field, Luria, Names, Reference, Scheme
from kb.vault.schema import ANY_KIND, Standing

_STANDINGS = {
    **dict.fromkeys(("answered", "done"), Standing.IN_FORCE),
    **dict.fromkeys(("superseded", "rejected", "dissolved", "dropped"), Standing.RETIRED),
}
_USUAL_STATUSES = ("Proposed", "Deferred", "Superseded", "Rejected")
_PREMISES = ("source", "paper", "extends", "presupposes", "rests_on", "deps")
_NESTED_VOCABULARY = {"label", "blurb", "alert", "terms"}

Table = dict[str, Any]


def kind_table(prefix: str, schemes: dict[str, Scheme], luria: Luria) -> Table:
    """Return the table of kb.toml for the scheme with this prefix."""
    scheme = schemes[prefix]
    fields = {name: _field(prefix, field, luria) for name, field in scheme.fields.items()}
    for name in scheme.references:
        fields[name] = _reference(prefix, name, schemes, luria)
    for name in "title", "status", *scheme.requires:
        fields.setdefault(name, {})["required"] = True
    for group in scheme.field_groups.values():
        if group.unique:
            for name in group.fields:
                fields.setdefault(name, {})["unique"] = True
    fields["status"].pop("values", None)
    vocabulary = scheme.fields.get("status", Field()).vocabulary
    statuses = list(_terms(luria, vocabulary)) if vocabulary else _USUAL_STATUSES
    standings = {s: _STANDINGS.get(s.lower(), Standing.PENDING) for s in (scheme.active, *statuses)}
    standings[scheme.active] = Standing.IN_FORCE
    pending = (s for s in standings if standings[s] is Standing.PENDING and s != "Deferred")
    return {
        "folder": posixpath.normpath(scheme.dir),
        "alias": scheme.alias,
        "versioned": True,
        "new_status": next(pending, scheme.active),
        "fields": fields,
        "field_groups": {
            name: {"fields": group.fields, "require": group.require}
            for name, group in scheme.field_groups.items()
        },
        **{of.value: [s for s in standings if standings[s] is of] for of in Standing},
    }


def _names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else names


def _terms(luria: Luria, name: str) -> Table:
    """Return a vocabulary's terms, whether or not they are nested under `terms`."""
    vocabulary = luria.vocabularies[name]
    is_nested = (
        isinstance(vocabulary.get("terms"), dict) and vocabulary.keys() <= _NESTED_VOCABULARY
    )
    terms: Table = vocabulary["terms"] if is_nested else vocabulary
    return terms


def _presence(field: Field | Reference) -> Table:
    """Return the settings that say when a field is required or forbidden."""
    return {
        "required": field.required and not field.required_when,
        "required_when": {name: _names(values) for name, values in field.required_when.items()},
        "forbidden_when": {name: _names(values) for name, values in field.forbidden_when.items()},
    }


def _field(prefix: str, field: Field, luria: Luria) -> Table:
    """Return the table of kb.toml for an ordinary field."""
    terms = _terms(luria, field.vocabulary) if field.vocabulary else {}
    primary = [
        term
        for term, about in terms.items()
        if isinstance(about, dict) and prefix in (about.get("primary_for") or ())
    ]
    many: bool | None = field.many
    if not field.many and not field.vocabulary:
        many = None  # a list is allowed, and not expected
    return _presence(field) | {
        "many": many,
        "values": list(terms) if field.vocabulary and field.closed else None,
        "strict": True,
        "default": field.default,
        "unique": field.unique,
        "derive": field.derive,
        "derive_from": field.derive_from,
        "groups": {
            name: {"values": g.tags or primary, "require": g.require, "excluded_by": g.excluded_by}
            for name, g in field.groups.items()
        },
    }


def _reference(prefix: str, name: str, schemes: dict[str, Scheme], luria: Luria) -> Table:
    """Return the table of kb.toml for a reference field."""
    scheme = schemes[prefix]
    reference = scheme.references[name]
    backwards = _reads_backwards(prefix, name, schemes, luria)
    return _presence(reference) | {
        "refers_to": [target.upper() for target in _names(reference.scheme)] or [ANY_KIND],
        "many": reference.many,
        "strict": True,
        "premise": _is_premise(name, luria) and not backwards,
        "status_rules": name != "paper" and (prefix, name) != ("LIT", "extends"),
        "successor": name == (scheme.successor or "superseded_by"),
        "converse_of": reference.converse if backwards else "",
        "stored": not reference.derived,
        "explain": bool(reference.explain),
        "shares": reference.invariant,
    }


def _is_premise(name: str, luria: Luria) -> bool:
    return name in _PREMISES or name in luria.reliance


def _reads_backwards(prefix: str, name: str, schemes: dict[str, Scheme], luria: Luria) -> bool:
    """Return whether a field is the converse side of its pair. Older files do not say which is."""
    reference = schemes[prefix].references[name]
    if reference.derived or reference.converse in ("", name):
        return bool(reference.converse)
    declared = [(p, n) for p, scheme in schemes.items() for n in scheme.references]
    others = [(p.upper(), reference.converse) for p in _names(reference.scheme)]

    def backwardness(side: tuple[str, str]) -> tuple[bool, ...] | tuple[int, ...]:
        scheme, field = schemes[side[0]], side[1]
        is_forward = _is_premise(field, luria) or field == (scheme.successor or "superseded_by")
        return (
            scheme.references[field].derived,
            not is_forward,
            field.endswith("_by"),
            declared.index(side),
        )

    return any(
        backwardness(other) < backwardness((prefix, name)) for other in others if other in declared
    )
