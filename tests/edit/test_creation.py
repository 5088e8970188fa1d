import sys
import tomllib
from datetime import date

import pytest
import yaml
from support import PROJECT, Folder, note, posix_only

from kb.edit.new_notes import Creator, choose_kind
from kb.edit.plan import Plan
from kb.edit.transaction import apply


def test_a_new_theory(example):
    result = example.kb(
        "new", "theory", "Views: a sequel", "--set", "source=lit-251,LIT-258", "--set", "tags=a"
    )
    assert result.stdout.strip().replace("\\", "/") == "theory/THEORY-322.md"
    assert result.stderr == ""
    assert example.findings() == []
    assert example.read("theory/THEORY-322.md") == (
        f"---\ntitle: 'Views: a sequel'\nstatus: Proposed\ndate: {date.today()}\n"
        "promote_when:\n  - rule: verified and all(premise.in_force for premise in premises)\n"
        "source:\n  - LIT-251\n  - LIT-258\ntags:\n  - a\n---\n\n# THEORY-322: Views: a sequel\n\n## Claim\n\n## Checks\n\n<!-- `kb verify --help` shows how to write one. -->\n"
    )
    assert "needs paper [missing-field]" in example.kb("new", "NOTE", "T").stderr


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
    before, result = example.snapshot(), example.kb("new", *arguments)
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


def test_init_overwrites_nothing(vault):
    assert vault.kb("init", "notes").returncode == 0
    assert vault.kb("lint", "-C", "notes").returncode == 0
    before = vault.write({"notes/kb.toml": "# mine"}).snapshot()
    assert [vault.kb("init", *options, "notes").returncode for options in ([], ["--example"])] == [
        2,
        2,
    ]
    assert vault.snapshot() == before


def test_init_writes_the_example(vault):
    vault.kb("init", "--example")
    assert vault.snapshot() == Folder(PROJECT / "vault").snapshot()


def test_init_sees_a_decision_log_and_new_follows_its_style(vault):
    statuses = ["Approved on Monday", "Superceded by [x](0001-x.md)", "Mulling (since May)"]
    vault.write(
        {
            f"doc/adr/000{n}-x.md": f"# {n}. X\n\n## Status\n\n{status}\n"
            for n, status in enumerate(statuses, 1)
        }
    )
    vault.write({"2026-10-14.md": note(status="draft")}).kb("init")
    kind = tomllib.loads(vault.read("kb.toml"))["kinds"]["ADR"]
    assert kind["in_force"][-1] == "Approved"
    assert kind["retired"][-1] == "Superceded"
    assert kind["pending"][-1] == "Mulling"
    assert vault.json("new", "adr", "Buy a café")["path"] == "doc/adr/0004-buy-a-cafe.md"
    assert vault.json("mv", "ADR-1", "ADR-9")["moved"] == {"doc/adr/0001-x.md": "doc/adr/0009-x.md"}
    assert vault.findings() == []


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
    assert f"LIT-002 is not given out, because {path} still names it" in result.stderr


def test_a_sample_template_keeps_its_private_mark(vault):
    vault.write({"literature/_template.md": note("Words", title="A sample", private="true")})
    vault.kb("new", "lit", "Fresh")
    assert "\nprivate: true\n" in vault.read("literature/LIT-001.md")
