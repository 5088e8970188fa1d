import csv
import io

import pytest
from markdown_it import MarkdownIt
from pybtex.database import parse_string
from support import note


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        (["--kind", "theory", "--status", "active"], "THEORY-319 THEORY-320"),
        (["--kind", "definition,example", "--limit", "1"], "def-hinge-contrastive-risk"),
        (
            ["--tag", "learning-theory", "--tag", "#representation-learning", "--kind", "LIT"],
            "LIT-244 LIT-251",
        ),
        (["--orphans"], "journal/2026-10-14 README"),
        (["--where", "verified and pending", "--sort", "-id"], "THEORY-005 THEORY-001"),
        (["--sort", "-backlinks", "--limit", "1"], "LIT-251"),
        (["--kind", "adr", "--sort", "-date"], "ADR-003 ADR-002 ADR-001"),
    ],
)
def test_filters_and_order(example, arguments, ids):
    assert [n["id"] for n in example.json("list", *arguments)["notes"]] == ids.split()


def test_mistakes(example):
    example.transcript("""
        $ kb list --where pendng
        [stderr]
        error: --where, at character 1: no note has a field named pendng
          help: did you mean pending?
        [exit 2]

        $ kb list --status Activ
        [stderr]
        error: there is no status Activ
          help: did you mean Active?
        [exit 2]

        $ kb list --fields titel
        [stderr]
        error: there is no field titel
          help: did you mean title?
        [exit 2]
    """)


def test_a_title_stays_text_in_every_format(vault):
    title = '=1+1, "a" | <b> *x* \\input{y} } 50% $z$'
    vault.write(
        {
            "LIT-999.md": note(
                status="Active", title=f"'{title}'", arxiv="2008.10150", authors="[A and B, et al.]"
            ),
            "LIT-1000.md": note(status="Active"),
        }
    )

    def listed(format):
        return vault.kb("list", "--fields", "id,title,arxiv", "--format", format).stdout

    assert list(csv.reader(io.StringIO(listed("csv"))))[1:] == [
        ["LIT-999", f"'{title}", "'2008.10150"],
        ["LIT-1000", "LIT-1000", ""],
    ]
    cells = [
        t for t in MarkdownIt().enable("table").parse(listed("markdown")) if t.type == "inline"
    ]
    assert [(child.type, child.content) for child in cells[4].children] == [("text", title)]
    entry = parse_string(listed("bibtex"), "bibtex").entries["LIT-999"]
    assert "\\input" not in entry.fields["title"]
    assert len(entry.persons["author"]) == 2
    assert entry.fields["eprint"] == "2008.10150"
    vault.transcript(r"""
        $ kb list --fields id,title,arxiv --format paths
        LIT-999.md
        LIT-1000.md

        $ kb list --fields id,title,arxiv --format table
        id        title                                    arxiv
        LIT-999   =1+1, "a" | <b> *x* \input{y} } 50% $z$  2008.10150
        LIT-1000  LIT-1000
    """)


def ids(vault, *options):
    return [row["id"] for row in vault.json("list", *options)["notes"]]


@pytest.mark.parametrize("config", ["", "kinds.LIT.fields.line.many = true"])
def test_one_value_and_a_list_of_one_behave_alike(vault, config):
    vault.write(
        {
            "kb.toml": config,
            "LIT-1.md": note(line="big-agency", date="2020-01-01"),
            "LIT-2.md": note(line="[big-agency]"),
        }
    )
    assert ids(vault, "--where", '"agency" in line') == []
    assert (
        len(ids(vault, "--where", '"big-agency" in line and line > "a" and line.startswith("big")'))
        == 2
    )
    rows = vault.json("list", "--fields", "line,date")["notes"]
    assert [row["line"] for row in rows] == [["big-agency"]] * 2
    assert rows[0]["date"] == "2020-01-01"


def test_field_reaches_any_field(vault):
    vault.write(
        {
            "a.md": note("[[b]]", **{"Due-Date": "2020-01-02", "kind": "recipe"}),
            "b.md": note(**{"due-date": "2020-01-01"}),
        }
    )
    assert ids(
        vault, "--where", 'field("kind") == "recipe" and any(n.field("due-date") for n in links)'
    ) == ["a"]
    assert (
        ids(vault, "--sort", 'field("due-date")') == ids(vault, "--sort", "due-date") == ["b", "a"]
    )
    vault.transcript("""
        $ kb list --where 'due-date > "2020-01-01"'
        [stderr]
        error: --where, at character 1: no note has a field named due
          help: write that field as field("due-date")
        [exit 2]

        $ kb list --where 'field("due-dat")'
        [stderr]
        error: --where, at character 7: no note has a field named due-dat
          help: did you mean due-date?
        [exit 2]
    """)


def test_columns_and_order_take_expressions(vault):
    vault.write({"a.md": note(p="{n: 1}", m=5), "b.md": note(p="{n: 7}", m="x")})
    assert ids(vault, "--sort", "-p.n") == ["b", "a"]
    vault.transcript("""
        $ kb list --fields 'id,max(p.n, 3),m * 2' --format csv
        id,"max(p.n, 3)",m * 2
        a,3,10
        b,7,
        [stderr]
        error: b.md: m * 2: x is not a number
        [exit 1]
    """)


def test_times_sort_and_compare(vault):
    vault.write(
        {
            "a.md": note(at="2024-01-10T15:30:00Z", clock="3:30 pm"),
            "b.md": note(at="10 Jan 2024 16:30 +05:00", clock="9:30"),
        }
    )
    assert ids(vault, "--sort", "at") == ids(vault, "--sort", "clock") == ["b", "a"]
    assert ids(
        vault, "--where", 'at > "2024-01-10T12:00:00Z" and clock > "12:00" and at.hour == 15'
    ) == ["a"]
    assert ids(vault, "--where", 'at == "2024-01-10"') == ["a", "b"]
