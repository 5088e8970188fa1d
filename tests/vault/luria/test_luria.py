"""A small vault with the fourteen schemes and the newer keys of a large real one."""

import pytest
import yaml
from support import note

from kb.errors import KbError
from kb.vault.field_values import field_values

USUAL = ["Active", "Proposed", "Deferred", "Rejected", "Superseded"]
STATUSES = {
    **dict.fromkeys(["THEORY", "CLAIM", "ARG", "CASE", "TERM", "ADR", "DP"], USUAL),
    **{kind: ["Accepted", "Draft", "Superseded"] for kind in ("POSTMORTEM", "RETRO")},
    "LIT": [*USUAL, "Unavailable", "Unfetched"],
    "NOTE": ["Read", "Skimmed", "Unread", "Superseded"],
    "QUESTION": ["Open", "Answered", "Dissolved", "Deferred", "Superseded"],
    "SYNTHESIS": ["Current", "Proposed", "Superseded"],
    "LEAD": ["Open", "Done", "Dropped", "Superseded"],
}
PAIRS = [
    ("LIT", "extends", ["LIT"], "extended_by"),
    ("LIT", "rivals", ["LIT"], "rivals"),
    ("THEORY", "answers", ["QUESTION"], "answered_by"),
    ("CLAIM", "answers", ["QUESTION"], "answered_by"),
    ("CLAIM", "rests_on", ["CLAIM"], "supports"),
    ("CLAIM", "grounds", ["THEORY", "CASE", "LIT"], "supports"),
    ("CLAIM", "uses", ["TERM"], "used_by"),
    ("ARG", "concludes", ["CLAIM", "TERM"], "argued_by"),
    ("SYNTHESIS", "integrates", ["CLAIM", "THEORY", "SYNTHESIS"], "integrated_by"),
    ("LEAD", "advances", ["QUESTION"], "advanced_by"),
    ("POSTMORTEM", "reviews", ["ADR"], "reviewed_by"),
]
REST = """
vocabularies:
  topics: {label: Topics, terms: {optics: {}, ecology: , sound: {}, flawed: {}, invalid: {}}}
schemes:
  LIT:
    alias: '{prefix}-{first_author}-{published:.4}-{number:03d}'
    requires: [published]
    fields:
      tags:
        vocabulary: topics
        many: true
        groups: {failure: {tags: [flawed, invalid], require: at-most-one, excluded_by: [sound]}}
    field_groups: {source: {fields: [arxiv, doi], unique: true}}
    references: {corrects: {scheme: [LIT, ANTH], many: true, required: false, blurb: unknown keys pass}}
  NOTE:
    references: {paper: {scheme: LIT}}
    fields: {tags: {derive: '{tags}', from: paper, many: true}}
  THEORY:
    references: {source: {scheme: LIT, many: true}}
    fields:
      promote_when: {required_when: {status: [Proposed, Deferred]}}
      published: {derive: '{published}', from: 'source[0]'}
  CLAIM:
    fields: {role: {default: lemma}, defeated_if: {required_when: {role: [thesis]}}}
  DP: {render: document, output: docs/principles.md}
remotes:
  ANTH: {repo: someone/anthology}
  ARXIV: {uid: '(\\d{4})[.:](\\d{4,5})', url: 'https://arxiv.org/abs/{1}.{2}'}
journals: {curation: {dir: record/curation.d, output: docs/curation}}
reliance: [rests_on, grounds, uses]
repair: {prune_stale: true}
"""


def config(**extra):
    settings = yaml.safe_load(REST) | extra
    schemes = settings["schemes"]
    for kind, statuses in STATUSES.items():
        settings["vocabularies"][kind] = {status: {} for status in statuses}
        scheme = schemes.setdefault(kind, {})
        scheme |= {
            "dir": f"record/{kind.lower()}.d",
            "active": statuses[0],
            "successor": "superseded_by",
        }
        scheme.setdefault("output", f"docs/{kind.lower()}")
        scheme.setdefault("fields", {})["status"] = {"vocabulary": kind}
        scheme.setdefault("references", {})["superseded_by"] = {
            "scheme": kind, "many": True, "required": False,
            "required_when": {"status": ["Superseded"]}, "forbidden_when": {"status": [statuses[0]]},
        }  # fmt: skip
    for kind, field, targets, converse in PAIRS:
        optional = {"many": True, "required": False}
        for target in targets:
            schemes[target]["references"][converse] = optional | {
                "scheme": kind,
                "converse": field,
                "derived": True,
            }
        schemes[kind]["references"][field] = optional | {"scheme": targets, "converse": converse}
    return {"luria.yaml": yaml.safe_dump(settings)}


def entry(code, body="", **fields):
    kind = code.partition("-")[0]
    needed = {
        "LIT": {"published": "2020-08-24", "arxiv": code},
        "NOTE": {"paper": "LIT-001"},
        "THEORY": {"source": "LIT-001"},
    }
    fields = {"status": STATUSES[kind][0], "title": "T"} | needed.get(kind, {}) | fields
    return {
        f"record/{kind.lower()}.d/{code}.md": note(
            body, **{k: v for k, v in fields.items() if v is not None}
        )
    }


@pytest.fixture
def record(vault):
    for kind in STATUSES:
        vault.write(entry(f"{kind}-001"))
    return vault.write(
        config()
        | entry("LIT-001", first_author="Tosh", tags="[optics]")
        | entry("LIT-009", status="Rejected")
    )


def rules(vault):
    return [finding.rule for finding in vault.lint()]


def test_a_sound_record_has_no_finding(record):
    assert rules(record) == []
    assert len(record.open().notes) == 15


@pytest.mark.parametrize(
    ("code", "fields", "rule"),
    [
        ("ADR-002", {"title": None}, "missing-field"),
        ("ADR-002", {"number": 3}, "id-mismatch"),
        ("ADR-002", {"status": "Accepted"}, "unknown-status"),
        ("ADR-002", {"status": "Active — for now"}, "unknown-status"),
        ("ADR-002", {"status": "Superseded"}, "missing-field"),
        ("ADR-002", {"superseded_by": "ADR-001"}, "forbidden-field"),
        ("ADR-002", {"version": 2}, "version-mismatch"),
        ("ADR-002", {"version": 3, "history": "[{version: 2}]"}, "version-mismatch"),
        ("LIT-002", {"published": "''"}, "missing-field"),
        ("LIT-002", {"arxiv": None}, "missing-field"),
        ("LIT-002", {"arxiv": "' lit-001'"}, "duplicate-value"),
        ("LIT-002", {"tags": "[Optics]"}, "unknown-value"),
        ("LIT-002", {"tags": "[flawed, invalid]"}, "bad-field"),
        ("LIT-002", {"tags": "[flawed, sound]"}, "bad-field"),
        ("NOTE-002", {"tags": "[optics]"}, "forbidden-field"),
        ("NOTE-002", {"paper": "[LIT-001]"}, "bad-field"),
        ("NOTE-002", {"paper": "LIT-404"}, "unknown-reference"),
        ("NOTE-002", {"paper": "'[LIT-404](../lit.d/LIT-001.md)'"}, "unknown-reference"),
        ("NOTE-002", {"paper": "'[LIT-009](../lit.d/LIT-001.md)'"}, "label-mismatch"),
        ("NOTE-002", {"paper": "ADR-001"}, "wrong-kind"),
        ("NOTE-002", {"paper": "ANTH-LIT-001"}, "wrong-kind"),
        ("THEORY-002", {"status": "Deferred"}, "missing-field"),
        ("CLAIM-002", {"role": "thesis"}, "missing-field"),
        ("CLAIM-002", {"grounds": "LIT-009"}, "retired-premise"),
    ],
)
def test_each_fault_gives_one_finding(record, code, fields, rule):
    assert rules(record.write(entry(code, **fields))) == [rule]


def test_standings(record):
    kinds = record.open().config.kinds
    assert kinds["LEAD"].in_force == ["Open", "Done"]
    assert kinds["LEAD"].retired == ["Dropped", "Superseded"]
    assert kinds["RETRO"].pending == ["Draft"]


def test_a_converse_is_the_same_edge(record):
    record.write(
        entry("CLAIM-002", rests_on="CLAIM-001") | entry("CLAIM-001", supports="CLAIM-002")
    )
    record.write(
        entry("LIT-009", status="Rejected", supports="CLAIM-002", rivals="LIT-002")
        | entry("LIT-002", rivals="LIT-009")
    )
    assert {edge for edge in record.edges() if edge[1] not in ("paper", "source")} == {
        ("CLAIM-002", "rests_on", "CLAIM-001"), ("CLAIM-002", "grounds", "LIT-009"), ("LIT-002", "rivals", "LIT-009"),
    }  # fmt: skip
    assert record.findings() == [("retired-premise", "record/claim.d/CLAIM-002.md", 2)]


def test_names_remotes_and_derived_fields(record):
    record.write(
        entry("NOTE-tmpab123", "LIT 1, ANTH-LIT-404, ARXIV-2008.10150", paper="LIT-Tosh-2020-001")
        | entry("LIT-002", corrects="ANTH-LIT-3")
    )
    vault = record.open()
    reading = vault.find("NOTE-tmpab123")
    assert rules(record) == []
    assert [(c.relation, c.target.id) for c in vault.edges_from(reading)] == [
        ("paper", "LIT-001"),
        ("mentions", "LIT-001"),
    ]
    assert vault.links(reading).outside[1].url == "https://arxiv.org/abs/2008.10150"
    assert field_values(vault, reading, "tags") == ["optics"]
    assert field_values(vault, vault.find("THEORY-1"), "published") == ["2020-08-24"]


def test_which_files_are_read_and_where_their_links_start(record):
    broken = "[x](gone.md)"
    record.write(
        dict.fromkeys(
            [
                "other.md",
                "docs/lit/README.md",
                "docs/principles.md",
                "docs/reports/r.md",
                "record/lit.d/_template.md",
                "record/lit.d/old/LIT-002.md",
            ],
            broken,
        )
    )
    record.write(
        {
            "docs/guide.md": f"{broken} [index](adr/README.md) [site](/abs)",
            "README.md": "[o](other.md) [d](docs/record.md)",
        }
    )
    record.write(
        {
            "record/curation.d/2026/10/14/093000.md": "[LIT-009](../../record/lit.d/LIT-009.md) LIT-404"
        }
    )
    record.write(entry("DP-002", "[x](../record/adr.d/ADR-001.md) [y](#dp-1)"))
    assert record.findings() == [("broken-link", "docs/guide.md", 1)]


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("<!-- inactive-ok: LIT-009 — kept -->\nLIT-009\nLIT-009", [7]),
        ("<!-- inactive-ok-block: ADR-001, LIT-009 -->\n\nx\nLIT-009\n\nLIT-009", [10]),
        ("LIT-009\n<!-- mention-ok-block: LIT-9 -->\n\nLIT-009", [8]),
        (
            "LIT-009 LIT-404\n<!-- inactive-ok-file: LIT-009 -->\n<!-- unresolved-ok-file: LIT-404 -->",
            [],
        ),
        ("<!-- inactive-ok-file: LIT-009 until 2020-01-01 -->\nLIT-009", [6]),
        ("<!-- target-ok: my%20gone.md -->\n[x](my%20gone.md)\n<!-- inactive-ok: ADR-001 -->", []),
        ("<!-- unlinted-file: any -->\nLIT-009 LIT-404\n[x](gone.md)", [7]),
    ],
)
def test_directives(record, body, lines):
    assert [line for *_, line in record.write(entry("ADR-002", body)).findings()] == lines


def test_fail_on_mute_and_what_is_not_supported(record):
    record.write(entry("THEORY-002", "LIT-404", source="LIT-009"))
    assert [(f.rule, f.severity) for f in record.lint()] == [
        ("retired-premise", "warning"),
        ("unknown-code", "warning"),
    ]
    lint = {
        "fail_on": ["retired-citations", "unbounded-acknowledgements"],
        "mute": ["unresolved-codes"],
    }
    unsupported, premise = record.write(config(lint=lint, load_bearing=5)).lint()
    assert premise.rule == "retired-premise"
    assert premise.severity == "error"
    assert (
        unsupported.message
        == "kb does not apply load_bearing and lint.fail_on: unbounded-acknowledgements"
    )


def test_kb_toml_is_laid_over_it(record):
    record.write({"kb.toml": "kinds.RETRO.fields.owner.required = true"})
    assert record.findings() == [("missing-field", "record/retro.d/RETRO-001.md", 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: b: c", "luria.yaml:1:5"),
        (
            "luria:\n  schemes:\n    A: {active: X}",
            "luria.yaml:3: schemes.A: missing required field `dir`",
        ),
    ],
)
def test_a_bad_luria_yaml(vault, text, message):
    with pytest.raises(KbError, match=message):
        vault.write({"luria.yaml": text}).open()


PATTERNS = [
    ("SYNTHESIS", "Current", "integrates", "CLAIM", "Superseded"),
    ("SYNTHESIS", "Current", "integrates", "SYNTHESIS", "Superseded"),
    ("CLAIM", "Active", "rests_on", "CLAIM", "Proposed"),
    ("CLAIM", "Active", "grounds", "THEORY", "Proposed"),
    ("QUESTION", "Open", "<answers", "CLAIM", "Active"),
    ("QUESTION", "Open", "<answers", "THEORY", "Active"),
    ("QUESTION", "Open", "answered_by", "THEORY", "Active"),
    *(
        ("NOTE", "Read", "paper", "LIT", status)
        for status in ("Unavailable", "Unfetched", "Deferred")
    ),
]


@pytest.mark.parametrize(("kind", "status", "field", "other", "other_status"), PATTERNS)
def test_a_reported_pattern_is_a_rule(record, kind, status, field, other, other_status):
    hop = f"<-[:{field[1:]}]-" if field[0] == "<" else f"-[:{field}]->"
    match = f"(a:{kind} {{status: '{status}'}}){hop}(b:{other} {{status: '{other_status}'}})"
    record.write(
        config(
            patterns={"odd": {"match": match, "report": True}, "quiet": match},
            lint={"fail_on": ["odd"]},
        )
    )
    assert rules(record) == []
    is_answer = "answer" in field
    first = {"status": status} | ({} if is_answer else {field: f"{other}-003"})
    record.write(
        entry(f"{kind}-002", **first)
        | entry(
            f"{other}-003", status=other_status, **{"answers": f"{kind}-002"} if is_answer else {}
        )
    )
    assert [(f.severity, f.path, f.target) for f in record.lint(select=["odd"])] == [
        ("error", f"record/{kind.lower()}.d/{kind}-002.md", f"{other}-003")
    ]
    assert (
        record.write(
            entry(f"{kind}-002", "text\n\n<!-- pattern-ok: odd — known -->", **first)
        ).lint(select=["odd"])
        == []
    )


def test_longer_patterns_and_those_that_kb_cannot_read(record):
    two_hops = "(t:THEORY)-[:source]->(l:LIT)<-[:paper]-(n:NOTE) where not (n {status: 'Skimmed'})"
    record.write(
        config(
            patterns={
                "read": {"match": two_hops, "report": True},
                "far": {"match": "(a:LIT)-[:extends*]->(b:LIT)", "report": True},
            }
        )
    )
    assert [f.message for f in record.lint()] == [
        "kb does not apply patterns.far",
        "matches the pattern read (NOTE-001)",
    ]
