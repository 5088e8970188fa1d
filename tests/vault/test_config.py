import pytest
from support import note

from kb.errors import KbError
from kb.vault.relations import successors_of


@pytest.mark.parametrize(
    ("toml", "message", "help"),
    [
        ("exclud = []", "kb.toml:1: exclud: there is no such setting", "did you mean exclude?"),
        (
            "# requird\n[kinds.LIT.fields.doi]\n\nrequird = true",
            "kb.toml:4: kinds.LIT.fields.doi.requird",
            "did you mean required?",
        ),
        ('exclude = "drafts"', "kb.toml:1: exclude: Expected `array`", 'write ["drafts"]'),
        (
            '[severity]\nbroken-link = "warnign"',
            "kb.toml:2: severity.broken-link: must be",
            "did you mean warning?",
        ),
        (
            '[severity]\nbroken-lnk = "off"',
            "kb.toml:2: severity.broken-lnk: there is no rule",
            "did you mean broken-link?",
        ),
        ('[kinds.LIT.fields]\nx.refers_to = ["THEROY"]', "kb.toml:2:", "did you mean THEORY?"),
        ("[kinds.idea]", "cannot start a code", "capitals"),
        ('kinds.LIT.file_name = "("', "not a regular expression", ""),
        ('verify.memory = "lots"', "512MiB", ""),
        ("\nexclude = [", "kb.toml", "TOML"),
    ],
)
def test_a_mistake_is_an_error_with_its_line(vault, toml, message, help):
    with pytest.raises(KbError) as raised:
        vault.write({"kb.toml": toml}).lint()
    assert message in str(raised.value)
    assert help in raised.value.help


def test_a_new_kind_gets_every_rule(vault):
    vault.write(
        {
            "kb.toml": '\ufeff[kinds.IDEA]\r\nin_force = ["Held"]\r\nretired = ["Dropped"]\r\n'
            '[kinds.IDEA.fields]\r\nNeeds = { refers_to = ["IDEA"], premise = true }\r\n',
            "IDEA-1.md": note(status="dropped"),
            "IDEA-2.md": note(status="HELD", needs="idea-001"),
        }
    )
    assert vault.findings() == [("retired-premise", "IDEA-2.md", 3)]


def test_a_built_in_kind_can_be_changed_or_turned_off(vault):
    toml = 'kinds.lit.in_force = ["Active", "Proposed"]\nkinds.NOTE.enabled = false'
    lit, plain = (
        vault.write({"kb.toml": toml, "LIT-1.md": note(status="Proposed"), "NOTE-1.md": ""})
        .open()
        .notes
    )
    assert lit.in_force is True
    assert "Deferred" in lit.kind.pending
    assert plain.kind is None


def test_a_decision_log(vault):
    vault.write(
        {
            "kb.toml": "[kinds.ADR]\nfile_name = '(?P<number>\\d{4})-.*'\npending = ['Partly superseded']",
            "0001-rent.md": "# 1. Rent a van\n\n## Status\n\n<!-- x -->\nSuperseded by [2. Buy](0002-buy.md)\n",
            "0002-buy.md": "# 2. Buy\n\n## Status\n \n**Accepted** (2020)\n\nSupersedes [1. Rent](0001-rent.md)\n",
            "0003-madr.md": note("# Lease", status='"superseded by ADR-0002"'),
            "0004-old-madr.md": "# Borrow\n\n* Status: partly superseded\n\n## Context\n",
            "0005-broken.md": "# 5. X\n\n## Status\n\nSuperseded by [gone](0009-.md)\n",
            "0006-odd.md": "# 6. X\n\n## Status\n\nMulling\n",
            "0007-silent.md": "# 7. X\n\n## Status\n\nSuperseded\n",
        }
    )
    assert [(n.id, n.title, n.status) for n in vault.open().notes[:4]] == [
        ("ADR-001", "Rent a van", "Superseded"),
        ("ADR-002", "Buy", "Accepted"),
        ("ADR-003", "Lease", "Superseded"),
        ("ADR-004", "Borrow", "Partly superseded"),
    ]
    assert {
        ("ADR-001", "superseded_by", "ADR-002"),
        ("ADR-003", "superseded_by", "ADR-002"),
    } <= vault.edges()
    assert vault.findings() == [
        ("broken-link", "0005-broken.md", 5),
        ("unknown-status", "0006-odd.md", 5),
        ("missing-field", "0007-silent.md", 5),
    ]


@pytest.mark.parametrize(
    ("status", "successors", "rules"),
    [
        ("Superseded by\n[2. B](ADR-2.md)", ["ADR-002"], []),
        ("Superseded by [B](ADR-2.md)\n\nSuperseded by [C](ADR-3.md)", ["ADR-002", "ADR-003"], []),
        ("Superseded by 0002", ["ADR-002"], []),
        ("Superseded by 0099", [], ["unknown-reference"]),
    ],
)
def test_successors_in_a_status_section(vault, status, successors, rules):
    vault.write(
        {
            "ADR-1.md": f"## Status\n\n{status}\n",
            "ADR-2.md": "## Status: Accepted",
            "ADR-3.md": "# C\n\n| Status | Accepted |\n|-|-|",
        }
    )
    opened = vault.open()
    assert [note.id for note in successors_of(opened, opened.notes[0])] == successors
    assert [finding.rule for finding in vault.lint()] == rules
