"""The site's search, in a real browser, on pages that are opened from their files."""

import random
import re

import pytest
from playwright.sync_api import expect
from support import PROJECT, note

from kb.folding import WORD, composed, folded
from kb.search.lexicon import COMMON_WORDS, Lexicon


@pytest.fixture
def searching(build, visit):
    def searching(vault):
        page = visit(build(vault), "index.html")
        page.keyboard.press("/")
        return page

    return searching


def titles(page, query):
    page.get_by_role("textbox").fill("")
    expect(page.get_by_role("status")).to_have_text("")
    page.keyboard.type(query)
    expect(page.get_by_role("status")).to_contain_text("note")
    return page.locator(".results a b").all_inner_texts()


def test_it_finds_what_the_command_does(vault, searching):
    texts = {
        "fresh": "# Fresh two\nquokka\n- item\n  - nested",
        "coast": note("Two estuaries and three harbours in Łódź.", site="Fundy", title="Coast"),
        "port": "A harbour, in C++ last year. 행렬은",
        "fruit": "Vitamin C helps. <script>alert(1)</script> `<img src=x onerror=alert(1)>` wombat",
    }
    page = searching(vault.write({f"{name}.md": text for name, text in texts.items()}))
    for query, expected in {
        "quokka": ["Fresh two"], "nested item": ["Fresh two"], "harbour": ["port", "Coast"], "estuary lodz": ["Coast"],
        "fundy": ["Coast"], '"C++"': ["port"], "행렬": ["port"], "harbours -estuary": ["port"], "womb": ["fruit"],
        "quokka OR fundy": ["Fresh two", "Coast"], '"three estuaries"': [], '"helps alert"': [], '"++"': ["port"], "harbouring*": [],
    }.items():  # fmt: skip
        assert titles(page, query) == expected, query
    assert titles(page, "quokka comets") == ["Fresh two"]
    expect(page.get_by_role("status")).to_contain_text("No note has all of those words")


def test_a_title_and_a_phrase_come_first_and_every_result_can_be_reached(vault, searching):
    chance, words = (
        random.Random(0),
        ["topology", "contains", "the", "empty", "set", "Zorn's", "lemma"],
    )
    vault.write({f"n{n}.md": " x ".join(chance.sample(words, 7) * 3) for n in range(70)})
    vault.write(
        {"z.md": "# Zorn's lemma", "y.md": "# Zorn's lemma, again\n\n" + "Zorn's lemma. " * 9}
    )
    vault.write(
        {
            "phrase.md": "Filler. " * 300
            + "So each topology contains the empty set. "
            + "More. " * 99
        }
    )
    page = searching(vault)
    assert titles(page, "Zorn's lemma")[0] == "Zorn's lemma"
    assert titles(page, "topology contains the empty set")[0] == "phrase"
    first = page.locator(".results a").first
    expect(first).to_contain_text("So each topology contains the empty set. More.")
    assert first.locator("mark").all_inner_texts() == ["topology", "contains", "empty", "set"]
    for shown in 60, 71:
        page.get_by_role("button", name="Show more").click()
        expect(page.locator(".results a")).to_have_count(shown)
    expect(page.get_by_role("button", name="Show more")).to_have_count(0)


def test_the_index_holds_nothing_that_a_page_does_not_show(vault, build):
    fields = {"about": '"[[secret plan]]"', "with": '["[[open]]", "see [[secret plan]]"]', "remark": "hush", "scan": "/root/papers/secret.pdf", "deep": "{a: buried}"}  # fmt: skip
    vault.write(
        {
            "a.md": note("Seen. %%unseen%% <!-- hidden --> <span hidden>buried</span>", **fields),
            "open.md": "",
        }
    )
    vault.write({"secret plan.md": note("classified", private="true")})
    files = build(vault).snapshot()
    index = b"".join(
        data for name, data in files.items() if re.match(r"assets/(words|texts)-", name)
    )
    assert b"Seen." in index
    assert not re.search(rb"secret|hush|buried|unseen|hidden|classified", index)


def test_words_and_stems_are_those_of_the_command(vault, searching):
    manual = " ".join(file.read_text("utf-8") for file in (PROJECT / "docs").glob("*.md"))
    others = "Łódź Gauß ẞ ὁ ΛΌΓΟΣ İstanbul שָׁלוֹם كَتَبَ أحمد किताब 密度がき ข้าว 행렬은 мой ﾃﾞｰﾀ ёж ﬁn x² cafe\u0301 so\u00adft"
    text, lexicon = f"{manual} {others} ponies ties agreed feed sky dying hopping filing", Lexicon()
    page = searching(vault.write({"a.md": "a"}))
    assert titles(page, "a") == ["a"]
    script = (PROJECT / "kb/site/assets/words.js").read_text("utf-8")
    page.evaluate(
        f"() => {{ const kb = {{ receive: (_, __, words) => (window.words = words) }}; {script} }}"
    )
    expected = lexicon.words(text)
    assert (
        page.evaluate("text => words.split(text)", text)
        == expected
        == WORD.findall(folded(composed(text)))
    )
    stems = lexicon.stems(expected)
    assert (
        page.evaluate("all => Object.fromEntries(all.map(w => [w, words.stem(w)]))", list(stems))
        == stems
    )
    common = page.evaluate("all => all.filter(words.isCommon)", [*stems, *COMMON_WORDS])
    assert set(common) == COMMON_WORDS
