"""`kb new`: titles, templates, numbers and the journal."""

import re
import sys
from datetime import date

import pytest
import yaml
from support import note, posix_only

from kb.edit.new_notes import Creator, choose_kind
from kb.edit.plan import Plan
from kb.edit.transaction import apply


def test_a_new_theory(example):
    example.transcript("""
        $ kb new theory 'Views: a sequel' --set source=lit-251,LIT-258 --set tags=a
        theory/THEORY-322.md
    """)
    assert example.findings() == []
    assert example.read("theory/THEORY-322.md") == (
        f"---\ntitle: 'Views: a sequel'\nstatus: Proposed\ndate: {date.today()}\n"
        "promote_when:\n  - rule: verified and all(premise.in_force for premise in premises)\n"
        "source:\n  - LIT-251\n  - LIT-258\ntags:\n  - a\n---\n\n# THEORY-322: Views: a sequel\n\n## Claim\n\n## Checks\n\n<!-- `kb verify --help` shows how to write one. -->\n"
    )
    example.transcript("""
        $ kb new NOTE T
        notes/NOTE-842.md
        [stderr]
        note: this adds 1 error to what `kb lint` finds:
          notes/NOTE-842.md:5: NOTE-842 needs paper [missing-field]
    """)


@pytest.mark.parametrize(
    "title",
    [
        "a: b, 'c' \"d\" #e",
        "no",
        "1.10",
        "- [x]",
        "[[a]] <!-- %% [b](c)",
        "漢字 😀 é",
        "../../x",
        "{{id}} \\1",
        "LIT-1",
        "x" * 500,
    ],
)
def test_any_title_is_safe(vault, title):
    plan = Plan(opened := vault.open())
    creator = Creator(plan)
    made = [creator.typed(choose_kind(opened, kind), title, {}) for kind in ("adr", "theorem")] + [
        creator.plain(title, {})
    ]
    apply(plan)
    assert [n.title for n in vault.open().notes] == [title] * 3
    assert vault.findings() == []
    assert vault.edges() == set()
    assert next(yaml.safe_load_all(vault.read(made[0].path)))["title"] == title


def test_a_vaults_own_template(vault):
    vault.write(
        {
            "q/QUESTION-004.md": note(number=4, status="Open", formerly="QUESTION-009"),
            "q/_template.md": "---\r\n# ask\r\ntitle: {{title}}\r\nstatus: Deferred\r\nlog: ['{{id}} {{title}}']\r\n---\r\n# {{title}}?\r\n",
        }
    )
    vault.kb("new", "question", "It's: so")
    assert vault.read("q/QUESTION-010.md") == (
        f"---\nnumber: 10\ndate: {date.today()}\n# ask\ntitle: 'It''s: so'\nstatus: Deferred\nlog: ['QUESTION-010 It''s: so']\n---\n\n# It's: so?\n"
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["theroy", "T"], "did you mean THEORY?"),
        (["theory", "Two", "words"], "quotes"),
        (["theory", " "], "needs a title"),
        (["theory", "T", "--set", "source=LIT-215"], "did you mean LIT-251?"),
        (["theory", "T", "--set", "source=ADR-1"], "takes LIT"),
        (["theory", "T", "--set", "status=Activ"], "did you mean Active?"),
        (["--plain", "readme"], "exists already"),
    ],
)
def test_mistakes_write_nothing(example, arguments, words):
    before = example.snapshot()
    result = example.kb("new", *arguments)
    assert result.returncode == 2
    assert words in result.stderr
    assert example.snapshot() == before


@posix_only
def test_the_journal_and_the_editor(vault):
    editor = {
        "VISUAL": "",
        "EDITOR": f"{sys.executable} -c \"import sys; open(sys.argv[1], 'a').write('more')\"",
    }
    for _ in range(2):
        assert (
            vault.kb("new", "--journal", "--edit", env=editor).stdout
            == f"journal/{date.today()}.md\n"
        )
    assert vault.read(f"journal/{date.today()}.md") == f"# {date.today()}\nmoremore"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("NOTE-001.md", note(status="Read", paper="lit 2")),
        ("a.md", "See LIT-002."),
        ("a.md", "%% [[lit-2]] %%"),
        ("a.md", "[x](old/LIT-002-tosh.md)"),
        ("paper.tex", r"\cite{LIT-002}"),
        ("private/b.md", "LIT-2"),
        ("a.canvas", r'{"nodes": [{"text": "see\nLIT-002"}]}'),
        ("a.md", "[x](literature%2FLIT-002.md)"),
        ("private/LIT-002.md", ""),
    ],
)
def test_a_number_that_is_still_named_is_not_given_out(vault, path, text):
    vault.write(
        {"LIT-001.md": "SPLIT-3, I lit 3 candles, LIT-999", ".gitignore": "private/", path: text}
    )
    result = vault.kb("new", "lit", "Fresh")
    assert result.stdout == "LIT-003.md\n"
    assert f"LIT-002 is skipped, because {path} still mentions it" in result.stderr


def test_a_sample_template_keeps_its_private_mark(vault):
    vault.write({"literature/_template.md": note("Words", title="A sample", private="true")})
    vault.kb("new", "lit", "Fresh")
    assert "\nprivate: true\n" in vault.read("literature/LIT-001.md")


def test_a_plain_note_can_be_named_by_a_timestamp(vault):
    vault.write({"kb.toml": 'plain_name = "%Y%m%d%H%M {title}"'})
    paths = [vault.json("new", "--plain", title)["path"] for title in ("100% tides", "Winds")]
    assert re.fullmatch(r"\d{12} 100% tides.md", paths[0])
    assert paths[0][:12] < paths[1][:12]
    assert "kb.toml:1" in vault.write({"kb.toml": 'plain_name = "a/{titel}"'}).kb("list").stderr
