"""A note's claim, evidence and verdict as W3C PROV-JSON."""

import re
from typing import Any
from urllib.parse import quote

from kb.errors import KbError
from kb.evidence.claims import sub_claims
from kb.evidence.records import CheckResult, Evidence
from kb.evidence.store import assess
from kb.expect.results import Outcome
from kb.parse.records import Role
from kb.vault import Note, Vault
from kb.wording import listing

Record = dict[str, Any]


def export_prov(vault: Vault, note: Note) -> Record:
    """Return a note's PROV-JSON record. Raise KbError if its evidence is missing or stale.

    With stale evidence, the record would pair today's claim with a verdict on another.
    """
    assessment = assess(vault, note)
    if assessment.error:
        raise assessment.error
    if assessment.evidence is None or assessment.changes:
        why = "it has no evidence"
        if assessment.changes:
            why = f"its evidence is stale: {listing(assessment.changes)}"
        help = f"run `kb verify {note.id}`" if assessment.has_checks else "add a check to it"
        raise KbError(f"cannot export {note.id}: {why}", help)
    return prov_record(note, assessment.evidence)


def prov_record(note: Note, evidence: Evidence) -> Record:
    """Build the PROV-JSON document for a note and its evidence."""
    claims = sub_claims(note.parsed)
    checks = {
        f"note:evidence-{_local_name(check.id)}": _evidence(check) for check in evidence.checks
    }
    statement = note.parsed.prose.claim if note.parsed.prose else ""
    verdict = {
        "prov:type": _type("kb:Verdict"),
        "prov:label": f"Verdict: {evidence.verdict}",
        "prov:value": evidence.verdict,
    }
    if caveats := dict.fromkeys(caveat for check in evidence.checks for caveat in check.caveats):
        verdict["kb:qualifier"] = "; ".join(caveats)
    if doi := note.parsed.text("doi"):
        verdict["kb:doi"] = doi
    entities = {
        "note:claim": {
            "prov:type": _type("kb:Claim"),
            "prov:label": note.title,
            "prov:value": statement or note.title,
        },
        **{
            f"note:claim-{_local_name(name)}": {
                "prov:type": _type("kb:SubClaim"),
                "prov:label": name,
                "prov:value": text,
            }
            for name, text in claims.items()
        },
        **checks,
        "note:verdict": verdict,
    }
    derivations = [("note:verdict", used) for used in ("note:claim", *checks)]
    derivations += [(f"note:claim-{_local_name(name)}", "note:claim") for name in claims]
    return {
        "prefix": {
            "kb": "urn:kb:",
            "note": f"urn:kb:note:{quote(note.id)}:",
            "schema": "http://schema.org/",
        },
        "entity": entities,
        "activity": {
            "note:verify": {
                "prov:type": _type("kb:VerdictDetermination"),
                "prov:label": "Run the checks and determine the verdict",
                "prov:endTime": f"{evidence.date}T00:00:00",  # evidence has the day only
            }
        },
        "agent": {
            "kb:kb": {
                "prov:type": _type("prov:SoftwareAgent"),
                "prov:label": "kb",
                "schema:version": evidence.kb,
            }
        },
        "wasGeneratedBy": {
            "note:generation": {"prov:entity": "note:verdict", "prov:activity": "note:verify"}
        },
        "wasAttributedTo": {
            "note:attribution": {"prov:entity": "note:verdict", "prov:agent": "kb:kb"}
        },
        "wasAssociatedWith": {
            "note:association": {"prov:activity": "note:verify", "prov:agent": "kb:kb"}
        },
        "used": {
            f"note:use-{n}": {"prov:activity": "note:verify", "prov:entity": id}
            for n, id in enumerate(checks, 1)
        },
        "wasDerivedFrom": {
            f"note:derivation-{n}": {"prov:generatedEntity": made, "prov:usedEntity": used}
            for n, (made, used) in enumerate(derivations, 1)
        },
    }


def _evidence(check: CheckResult) -> Record:
    """Return the PROV entity for one check's result."""
    total = sum(assertion.count for assertion in check.assertions)
    if check.role is Role.CONTROL and check.as_intended:
        result = "refuted, as a control should be"
    elif check.role is Role.CONTROL:
        result = f"{check.outcome}, though a control should be refuted"
    elif check.outcome is Outcome.HOLDS:
        result = f"holds in all {total:,} of its assertions"
    else:
        result = check.outcome
    return {
        "prov:type": _type("kb:ComputedEvidence"),
        "prov:label": f"{', '.join(check.claims)}: {check.id}" if check.claims else check.id,
        "kb:factId": check.id,
        "kb:evidenceType": "control" if check.role is Role.CONTROL else "computed",
        "kb:method": check.method or listing(check.proof_methods),
        "kb:outcome": check.outcome,
        "kb:result": result,
    }


def _type(name: str) -> Record:
    return {"$": name, "type": "prov:QUALIFIED_NAME"}


def _local_name(name: str) -> str:
    """Escape a name for use as the local part of a qualified name."""
    return re.sub(r"[^\w.-]", lambda match: quote(match[0], safe=""), name)
