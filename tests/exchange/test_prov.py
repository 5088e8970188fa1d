import json

import pytest
from prov.model import ProvActivity, ProvAgent, ProvDocument, ProvEntity, ProvUsage
from support import SHARED, needs_shared

RECORD = {
    "prefix": {"x": "https://example.org/"},
    "entity": {
        "x:c": {
            "prov:type": "x:Claim",
            "prov:label": 'Sums: "all" #1',
            "prov:value": "# a*b*c [[x]] LIT-9\n```python check=a\n1\n``` <!-- %%",
        },
        "x:e": {
            "prov:type": "x:ComputedEvidence",
            "prov:label": "SC1: it | holds",
            "x:method": "[m](gone.md)",
            "x:result": "ok",
        },
        "x:v": {"prov:type": "x:Verdict", "prov:value": "PROVED", "x:doi": "10.1234/abc"},
    },
    "activity": {"x:a": {"prov:endTime": "2026-04-18"}},
    "agent": {"x:tool": {"prov:label": "Other Tool", "schema:version": "1.2"}},
}


def test_the_prov_library_reads_an_export(example):
    text = (
        example.edit("theory/THEORY-320.md", "status: Active", "status: Active\ndoi: 10.1234/abc")
        .kb("prov", "export", "THEORY-320")
        .stdout
    )
    document = ProvDocument.deserialize(content=text, format="json")
    assert len(list(document.get_records(ProvEntity))) == 12
    assert len(list(document.get_records(ProvActivity))) == 1
    assert len(list(document.get_records(ProvAgent))) == 1
    assert len(list(document.get_records(ProvUsage))) == 7
    assert next(iter(document.get_records(ProvActivity))).get_endTime().year >= 2027
    entities = json.loads(text)["entity"]
    assert entities["note:verdict"]["prov:value"] == "supported"
    assert entities["note:verdict"]["kb:doi"] == "10.1234/abc"
    assert "100,000 paired draws" in entities["note:evidence-A1"]["kb:method"]
    assert "log N − L(s) ≤ I(X; Y)" in entities["note:claim"]["prov:value"]


def test_stale_evidence_is_not_exported(example):
    example.edit("theory/THEORY-320.md", "it rises with N", "it falls with N")
    example.transcript("""
        $ kb prov export THEORY-320
        [stderr]
        error: cannot export THEORY-320: its evidence is stale: the claim changed
          help: run `kb verify THEORY-320`
        [exit 2]
    """)


def test_an_import_is_someone_elses_word_and_stays_text(example):
    before = example.write({"../r.json": "\ufeff" + json.dumps(RECORD)}).snapshot()
    assert "+status: Proposed" in example.kb("prov", "import", "../r.json", "--dry-run").stdout
    assert example.snapshot() == before
    assert example.kb("prov", "import", "../r.json").stdout == "theory/THEORY-322.md\n"
    parsed = example.open().find("THEORY-322").parsed
    assert parsed.text("title") == 'Sums: "all" #1'
    assert parsed.items("claims") == [{"SC1": "it | holds"}]
    assert parsed.blocks == ()
    assert (
        parsed.items("imported")[0].items()
        >= {"verdict": "PROVED", "by": "Other Tool 1.2", "date": "2026-04-18"}.items()
    )
    assert example.json("graph", "THEORY-322")["nodes"][0]["verdict"] == "unchecked"
    assert example.findings() == []
    assert "imported before" in example.kb("prov", "import", "../r.json").stderr


def test_a_qualifier_a_source_and_a_failed_citation_check_are_kept(vault):
    record = {
        "entity": {
            "x:c": {"prov:type": "x:Claim", "prov:value": "Rope floats."},
            "x:e": {"prov:type": "x:EmpiricalEvidence", "x:sourceUrl": "https://example.org/a_b"},
            "x:v": {
                "prov:type": "x:Verdict",
                "prov:value": "PROVED",
                "x:qualifier": "unverified_citations",
            },
        },
        "activity": {"x:a": {"prov:type": "x:CitationVerification", "x:status": "fetch_failed"}},
        "wasGeneratedBy": {"x:g": {"prov:entity": "x:e", "prov:activity": "x:a"}},
    }
    vault.write({"../r.json": json.dumps(record)}).kb("prov", "import", "../r.json")
    text = vault.read("theory/THEORY-001.md")
    assert text.count("PROVED, with unverified citations") == 2
    assert "| <https://example.org/a_b> |  | fetch failed |" in text


def test_an_export_can_be_imported(example, vault):
    vault.write({"r.json": example.kb("prov", "export", "THEORY-319").stdout}).kb(
        "prov", "import", "r.json", "--set", "source=ARXIV-2008.10150"
    )
    original, (copy,) = example.open().find("THEORY-319"), vault.open().notes
    assert copy.title == original.title
    assert copy.parsed.items("claims") == original.parsed.items("claims")
    assert vault.findings() == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{\n,", "r.json:2:1"),
        ("[]", "not a JSON object"),
        ('{"entity": {"a": 1}}', "0 entities"),
        ("[" * 10**5, "not JSON"),
    ],
    ids=range(4),
)
def test_a_bad_record(vault, text, words):
    result = vault.write({"r.json": text}).kb("prov", "import", "r.json")
    assert result.returncode == 2
    assert words in result.stderr
    assert vault.open().notes == ()


@needs_shared
def test_a_real_record(vault):
    vault.kb("prov", "import", SHARED / "seeds/infonce-provenance.json")
    (note,) = vault.open().notes
    assert list(note.parsed.items("claims")[0]) == ["SC1", "SC2", "SC3"]
    assert vault.findings() == []


def test_a_local_source_keeps_only_its_name_and_a_failed_check_qualifies_the_verdict(vault):
    record = {
        "entity": {
            "x:c": {"prov:type": "x:Claim", "prov:value": "Rope floats."},
            "x:e": {"prov:type": "x:Evidence", "x:sourceUrl": "file:///home/kim/rope.pdf"},
            "x:v": {"prov:type": "x:Verdict", "prov:value": "PROVED"},
        },
        "activity": {"x:a": {"x:status": "not_found"}},
        "used": {"x:u": {"prov:entity": "x:e", "prov:activity": "x:a"}},
    }
    vault.write({"../r.json": json.dumps(record)}).kb("prov", "import", "../r.json")
    text = vault.read("theory/THEORY-001.md")
    assert "PROVED, with failed citation checks" in text
    assert "rope.pdf" in text
    assert "kim" not in text
