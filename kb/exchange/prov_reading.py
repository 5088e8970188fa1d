"""What a PROV-JSON record of a claim says, whichever system wrote it.

Types and attributes are known by their local names, since each system has its own prefix.
"""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from kb.errors import KbError
from kb.parse import limits

Attributes = dict[str, str]

_SUB_CLAIM = re.compile(r"\b(SC\d+)\b:? *(.*)")


class ImportedEvidence(NamedTuple):
    """One piece of evidence in a record."""

    id: str
    label: str
    method: str
    result: str


class Source(NamedTuple):
    """Where a piece of evidence is said to come from, and what came of checking that."""

    name: str
    address: str
    quotation: str
    check: str


class ImportedClaim(NamedTuple):
    """A record's claim, with its evidence and verdict."""

    title: str
    statement: str
    sub_claims: dict[str, str]
    evidence: list[ImportedEvidence]
    verdict: str
    doi: str
    date: str
    agent: str
    qualifier: str  # such as "unverified citations"
    sources: dict[str, Source]  # by the id of the evidence


def read_prov(path: Path) -> ImportedClaim:
    """Read a PROV-JSON file. Raise KbError unless it holds exactly one claim."""
    document = _load(path)
    entities = _records(document, "entity")
    claims = _of_type(entities, "claim")
    if len(claims) != 1 or not (statement := claims[0].get("value") or claims[0].get("label")):
        raise KbError(
            f"{path} has {len(claims)} entities of type Claim with text, and kb imports exactly one"
        )
    evidence = [
        ImportedEvidence(
            e.get("factid", e["@id"]), e.get("label", ""), e.get("method", ""), e.get("result", "")
        )
        for e in _of_type(entities, "evidence", suffix=True)
    ]
    evidence.sort()  # the order of a JSON object's keys means nothing
    sub_claims = {
        e.get("label", e["@id"]): e.get("value", "") for e in _of_type(entities, "subclaim")
    }
    for match in filter(None, (_SUB_CLAIM.search(item.label) for item in evidence)):
        sub_claims.setdefault(match[1], match[2])
    verdict = next(iter(_of_type(entities, "verdict")), {})
    agent = next(iter(_records(document, "agent")), {})
    times = [activity.get("endtime", "") for activity in _records(document, "activity")]
    title = claims[0].get("label", statement)
    if title == statement:
        title = _title_from_prefix(document, claims[0]) or title
    doi = verdict.get("doi") or claims[0].get("doi", "")
    return ImportedClaim(
        title=title,
        statement=statement,
        sub_claims=dict(sorted(sub_claims.items())),
        evidence=evidence,
        verdict=verdict.get("value", ""),
        doi=re.sub(r"(?i)^(https?://(dx\.)?doi\.org/|doi:)", "", doi),
        date=max(times, default="").partition("T")[0],
        agent=f"{agent.get('label', agent.get('@id', ''))} {agent.get('version', '')}".strip(),
        qualifier=_in_words(verdict.get("qualifier", "")),
        sources=_sources(document, _of_type(entities, "evidence", suffix=True)),
    )


def _in_words(name: str) -> str:
    return name.replace("_", " ")


def _sources(document: dict[str, Any], evidence: list[Attributes]) -> dict[str, Source]:
    """Return the source of each piece of evidence that has one, by the id of the evidence."""
    activities = {activity["@id"]: activity for activity in _records(document, "activity")}
    checks: dict[str, list[str]] = defaultdict(list)
    for link in _records(document, "wasGeneratedBy") + _records(document, "used"):
        activity = activities.get(link.get("activity", ""), {})
        if status := activity.get("status"):
            how = f" ({activity['method']})" if "method" in activity else ""
            checks[link.get("entity", "")].append(_in_words(status + how))
    sources = {
        item.get("factid", item["@id"]): Source(
            item.get("sourcename") or item.get("database", ""),
            item.get("sourceurl") or item.get("searchurl") or item.get("atlocation", ""),
            item.get("quote", ""),
            ", ".join(sorted(set(checks[item["@id"]]))),
        )
        for item in evidence
    }
    return {id: source for id, source in sorted(sources.items()) if any(source)}


def _load(path: Path) -> dict[str, Any]:
    """Return the JSON object in a file, or raise KbError."""
    try:
        if path.stat().st_size > limits.NOTE_BYTES:
            raise KbError(f"{path} is over the limit of {limits.NOTE_BYTES >> 20} MiB")
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise KbError(f"cannot read {path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise KbError(f"{path}:{error.lineno}:{error.colno}: invalid JSON: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise KbError(f"{path} is not JSON that kb can read: {error}") from None
    if not isinstance(document, dict):
        raise KbError(f"{path} is not PROV-JSON: it is not a JSON object")
    return document


def _records(document: dict[str, Any], section: str) -> list[Attributes]:
    """Return the records of a section, each with its "@id" and its attributes by local name."""
    table = document.get(section)
    if not isinstance(table, dict):
        return []
    return [
        {"@id": id}
        | {_local_name(key): text for key, value in record.items() if (text := _text(value))}
        for id, records in table.items()
        for record in _as_list(records)
        if isinstance(record, dict)
    ]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    """Return the text of a plain value, a typed literal such as {"$": ...}, or a list of either."""
    items = [item.get("$") if isinstance(item, dict) else item for item in _as_list(value)]
    return " ".join(" ".join(str(item) for item in items if item is not None).split())


def _local_name(name: str) -> str:
    """Return a qualified name or a URI without its namespace, in lower case."""
    return re.split(r"[:#/]", name)[-1].strip().lower()


def _of_type(entities: list[Attributes], name: str, *, suffix: bool = False) -> list[Attributes]:
    """Return the entities that have the type `name` or, with `suffix`, a type that ends in it."""

    def fits(type: str) -> bool:
        return _local_name(type).endswith(name) if suffix else _local_name(type) == name

    return [entity for entity in entities if any(map(fits, entity.get("type", "").split()))]


def _title_from_prefix(document: dict[str, Any], claim: Attributes) -> str:
    """Return a title made from the address of the claim's namespace, or else "".

    Where the label is the whole of a long statement, that address may end in a short name.
    """
    prefixes = document.get("prefix")
    if not isinstance(prefixes, dict):
        return ""
    address = str(prefixes.get(claim["@id"].partition(":")[0], ""))
    words = address.rstrip("/#").rpartition("/")[2].split("-")
    if len(words) > 2 and len(claim.get("label", "")) > 120:
        return " ".join(words).capitalize()
    return ""
