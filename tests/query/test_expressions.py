from datetime import date, timedelta

import pytest
from support import note

from kb.query.evaluation import evaluate
from kb.query.expressions import ExpressionError, read_expression
from kb.query.values import EvaluationError


@pytest.fixture
def value(vault):
    opened = vault.write(
        {
            "LIT-001.md": note(status="active", arxiv="2008.10150", version=9, published="14 Oct 2020"),
            "LIT-002.md": note(status="Proposed", odd="03/04/2026"),
            "NOTE-001.md": note(status="Read", paper="LIT-1"),
            "THEORY-001.md": note(
                "LIT-2 #Extra", status="Proposed", source="[LIT-1, LIT-2]", version=10, date=date.today() - timedelta(3),
                tags="a, b", replicated="no", score=0.5, meta="{Lab: {size: 4}}", see="'[[NOTE-001]]'",
            ),
            "THEORY-002.md": note(status="Proposed", source="[LIT-1, LIT-404]"),
            "THEORY-003.md": note(status="Proposed", source="[]"),
        }
    ).open()  # fmt: skip
    return lambda text, id="THEORY-001": evaluate(
        read_expression(text, opened).tree, opened.find(id), opened
    )


@pytest.mark.parametrize(
    "text",
    [
        "version >= 10 and version > note('LIT-1').version and version == 10 and note('LIT-2').version == 1",
        "score * 2 == 1 and -score < 0 and meta.lab.size % 3 == 1 and meta['lab']['size'] == 4",
        "not replicated and replicated == False and replicated != true",
        "age_days == 3 and date > '2020-01-01' and date - source[0].published > 365 and source[0].published.year == 2020",
        "source[0].published == '2020-10-14' and source[0].arxiv == '2008.10150' and source[0].arxiv != '2008.1015'",
        "status == 'PROPOSED' and pending and not in_force and not retired and kind == 'theory' and id == 'theory-1'",
        "verdict == 'unchecked' and not verified and not reviewed",
        "'A' in tags and 'extra' in tags and 'ex' not in tags and len(tags) == 3",
        "'LIT-1' in source and source == premises and len(links) == 3 and backlinks == [] and see.in_force",
        "any(n.status == 'Read' for s in source for n in s.cited_by('paper')) and not cited_by('extends')",
        "note('NOTE-1').paper.in_force and sum(s.in_force for s in source) == 1 and max(s.version for s in source) == 9",
        "arxiv == None and not arxiv > 3 and not arxiv < 3 and all(False for x in extends) and all(False for x in odd)",
        "status in ['Active', 'Proposed'] and title.lower().startswith('theory')\nand (1 if pending else 0)",
    ],
)
def test_what_is_true(value, text):
    assert value(text) is True or value(text) == 1
    assert not value(f"not ({text})")


@pytest.mark.parametrize(
    ("text", "word", "help"),
    [
        ("pending and verifed", "verifed", "did you mean verified?"),
        ("False and all(é.in_forse for é in source)", "in_forse", "did you mean in_force?"),
        ("status in ('Active', 'Propsed')", "'Propsed'", "did you mean Proposed?"),
        ("status == Active", "Active", 'put it in quotes: "Active"'),
        ("verdict != 'suported'", "'suported'", "did you mean supported?"),
        ("cited_by('papr')", "'papr'", "did you mean paper?"),
        ("note('LIT-0x1').pending", "'LIT-0x1'", "did you mean LIT-001?"),
        ("date > 2026-12-12", "2026-12-12", 'write "2026-12-12"'),
        (
            "pending and (s.retired for s in source)",
            "(s.retired for s in source)",
            "put it in all() or any()",
        ),
        ("anny(source)", "anny", "did you mean any?"),
        ("status = 'Active'", "=", "write == to compare"),
    ],
)
def test_a_slip_is_an_error_with_a_position_and_a_suggestion(value, text, word, help):
    with pytest.raises(ExpressionError) as raised:
        value(text)
    assert text[raised.value.start : raised.value.end] == word
    assert raised.value.help == help


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')", "open('x')", "id.__class__", "source[0].parsed", "title.format(id)", "(lambda: 1)()", "9**9**9", "1 << 99",
        "f'{id}'", "(x := 1)", "[*source]", "_as_list(1)", "x" * 4001, "not " * 900 + "1", "(" * 500 + "1" + ")" * 500, "len(source, key=1)",
    ],
    ids=lambda text: text[:20],
)  # fmt: skip
def test_what_is_no_part_of_the_language(value, text):
    with pytest.raises(ExpressionError):
        value(text)


@pytest.mark.parametrize(
    ("text", "id", "words"),
    [
        ("all(s.in_force for s in source)", "THEORY-002", "LIT-404"),
        ("all(s.in_force for s in premises)", "THEORY-003", "names no note"),
        ("odd > '2020-01-01'", "LIT-002", "4 March or 3 April"),
        ("title * 999999999", "LIT-001", "not a number"),
        ("source.in_force", "THEORY-001", "use all"),
        ("1 / 0", "LIT-001", "division"),
        ("len([0 " + "for x in [1, 2, 3, 4, 5, 6, 7, 8, 9] " * 12 + "])", "LIT-001", "limit"),
    ],
)
def test_what_is_neither_true_nor_false(value, text, id, words):
    with pytest.raises(EvaluationError, match=words):
        value(text, id)
