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
    for arguments, words in [
        (["--where", "pendng"], "at character 1"),
        (["--status", "Activ"], "Active?"),
        (["--fields", "titel"], "title?"),
    ]:
        result = example.kb("list", *arguments)
        assert (result.returncode, words in result.stderr) == (2, True)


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
    assert (
        "\\input" not in entry.fields["title"],
        len(entry.persons["author"]),
        entry.fields["eprint"],
    ) == (True, 2, "2008.10150")
    assert listed("paths") == "LIT-999.md\nLIT-1000.md\n"
    assert listed("table").splitlines()[2].split() == ["LIT-1000", "LIT-1000"]
