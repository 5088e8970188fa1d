import pytest
from fpdf import FPDF
from support import note, posix_only

PAPER = """The ﬁrst result is that it is impossible to beat the
Bayes predictor, and the ratio is the change-of-mea-
sure from the “marginal” law to the conditional law, at 1.5 bits, or -3 dB.
"""


@pytest.fixture
def misquotes(vault):
    def run(text):
        vault.write(
            {
                "lit/LIT-001.md": note(status="Active", text="paper.txt", citekey="tosh"),
                "papers/paper.txt": PAPER,
                "LIT-002.md": note(status="Active"),
                "a.md": text,
            }
        )
        return [finding.help for finding in vault.lint()]

    return run


@pytest.mark.parametrize(
    "words",
    [
        "The first result is that it is impossible",
        "the change of measure from the 'marginal'\nlaw",
        "[t]he ratio is the *change-of-measure* … to the conditional law.",
        "it is impossible to beat [that] predictor, and $g$ is the change",
    ],
)
def test_a_faithful_quotation(misquotes, words):
    assert misquotes(f'So "{words}" (LIT-001, §2).') == []


@pytest.mark.parametrize(
    "words",
    [
        "the ratio is the change of scale from the marginal",
        "possible to beat the Bayes predictor",
        "to the conditional law … the first result is",
        "the conditional law, at 15 bits",
        "at 1.5 bits, or 3 dB",
    ],
)
def test_a_changed_one(misquotes, words):
    assert len(misquotes(f'So "{words}" (LIT-001, §2).')) == 1


WRONG = "the ratio is the change of scale from the marginal law"


@pytest.mark.parametrize(
    "text",
    [
        f"“{WRONG}” ([[LIT-001]])", f'"Yes" and "{WRONG}."\n([LIT-001](lit/LIT-001.md), p. 3)', f'"{WRONG}" [@tosh]', f'**"{WRONG}"** — LIT-001',
        f"> {WRONG}\n> (LIT-001, §2.4)", f"> {WRONG}.\n>\n> — [[LIT-001]]\n\nMore.", f'> "{WRONG}" (LIT-001)',
        f'"{WRONG}" (Doe 2020, LIT-001)', f"> {WRONG}\n> — Doe et al., [[LIT-001]]",
    ],
)  # fmt: skip
def test_each_way_to_cite_shows_the_nearest_passage(misquotes, text):
    (help,) = misquotes(text)
    assert "ratio is the change-of-measure from the “marginal” law" in help


@pytest.mark.parametrize(
    "text",
    [
        f'"{WRONG}" (LIT-002)',
        f'"{WRONG}", unlike LIT-001',
        '"only four wrong words" (LIT-001)',
        f'`"{WRONG}" (LIT-001)`',
        f"> {WRONG}, says LIT-001",
        f"> [!note]\n> {WRONG} (LIT-001)",
    ],
)
def test_what_is_not_checked(misquotes, text):
    assert misquotes(text) == []


def test_a_quotation_across_a_page_break_in_a_pdf(vault):
    pdf = FPDF()
    pdf.set_font("Times", size=11)
    for lines in (
        ["Tosh et al.", "We show that the ratio is the change of mea-", "1 A footnote.", "7"],
        ["Multi-view redundancy", "sure from the marginal law to the condi-", "tional law.", "8"],
    ):
        pdf.add_page()
        for line in lines:
            pdf.cell(text=line, h=10, new_x="LMARGIN", new_y="NEXT")
    vault.write(
        {"p.pdf": bytes(pdf.output()), "LIT-001.md": note(status="Active", text="'[[p.pdf]]'")}
    )
    vault.write(
        {
            "a.md": '"the ratio is the change of measure from the marginal law to the conditional law" (LIT-001)'
        }
    )
    assert vault.findings() == vault.findings() == []
    assert vault.edit("a.md", "marginal", "joint").findings() == [("misquote", "a.md", 1)]
    assert vault.write({"p.pdf": b"%PDF-damaged"}).findings() == [
        ("unreadable-source", "LIT-001.md", 3)
    ]


def test_a_markdown_source_is_not_linted_and_can_move(vault):
    vault.write(
        {
            "p.md": "One *two* [three](gone.md) four five.",
            "LIT-001.md": note(status="Active", text="p.md"),
            "a.md": '"one two three four five" (LIT-001)',
        }
    )
    vault.kb("mv", "p.md", "q.md")
    assert vault.findings() == []
    assert vault.open().find("LIT-1").source_name == "q.md"


@posix_only
def test_nothing_outside_the_vault_is_read(vault):
    vault.write(
        {
            "../secret.txt": "one two three four six",
            "a.md": '"one two three four five" (LIT-001) "one two three four five" (LIT-002)',
        }
    )
    (vault.root / "link.txt").symlink_to("../secret.txt")
    vault.write(
        {
            "LIT-001.md": note(status="Active", text="../secret.txt"),
            "LIT-002.md": note(status="Active", text="link.txt"),
        }
    )
    assert [rule for rule, *_ in vault.findings()] == ["unreadable-source"] * 2
