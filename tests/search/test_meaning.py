"""Search by meaning, with the real default model. It is downloaded once for these tests."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from support import is_skipped

import kb
from kb.errors import KbError
from kb.search.meaning.model import Model
from kb.vault import cache
from kb.vault.schema import Search

NOTES = {
    "sea.md": "# Coast\n\nThe water rises twice a day, pulled by lunar gravity.",
    "bread.md": "# Loaves\n\nKnead the dough, and bake it in a hot oven.",
    "long.md": "# Diary\n\n"
    + "I sorted old invoices and filed receipts.\n\n" * 60
    + "## Evening\n\nOur puppy barked at the postman.",
}


@pytest.fixture(scope="module")
def download(tmp_path_factory):
    """The model's folder, and what was said while it was fetched."""
    folder, said = tmp_path_factory.mktemp("downloads"), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KB_CACHE_DIR", str(folder))
        try:
            Model(Search().model, folder, said.append)
        except KbError as error:
            if is_skipped(None):
                pytest.skip(str(error))
            raise
        Model(Search().model, folder, said.append)
    return next((folder / "models").iterdir()), said


@pytest.fixture
def notes(vault, download):
    return vault.write({"kb.toml": f"search.model = '{download[0]}'", **NOTES})


@pytest.fixture
def embedded(monkeypatch):
    texts, embed = [], Model.embed
    monkeypatch.setattr(Model, "embed", lambda self, text: texts.append(text) or embed(self, text))
    return texts


def test_it_says_once_what_it_downloads_and_how_large(download):
    (message,) = download[1]
    assert message.startswith("downloading the model Xenova/all-MiniLM-L6-v2 (24 MB)")


def test_it_finds_notes_without_any_of_the_words(notes):
    assert notes.json("search", "tides", "moon")["notes"] == []
    assert notes.json("search", "--meaning", "tides", "moon")["notes"][0]["id"] == "sea"
    nearest = notes.json("similar", "--meaning", "--text", "A recipe for sourdough")["notes"][0]
    assert (nearest["id"], nearest["words"], nearest["meaning"] > 0.3) == ("bread", [], True)


def test_the_end_of_a_long_note_is_found_and_shown(notes):
    notes.edit(
        "long.md", "Our puppy barked at the postman.", "Our puppy barked at the postman. " * 25
    )
    (hit,) = kb.open_vault(notes.root).search("noisy dog", 1, meaning=True)
    assert (hit.id, hit.heading) == ("long", "Evening")


def test_phrases_exclusions_and_filters_still_bind(notes):
    opened = kb.open_vault(notes.root)
    assert [hit.id for hit in opened.search('tides "hot oven"', meaning=True)] == ["bread"]
    assert [
        hit.id for hit in opened.search("tides -lunar", meaning=True, where="id != 'long'")
    ] == ["bread"]


def test_an_edit_costs_its_passage_and_an_upgrade_nothing(notes, embedded, monkeypatch):
    kb.open_vault(notes.root).similar("sea", meaning=True)
    embedded.clear()
    monkeypatch.setattr(cache, "code_identity", lambda: b"another")
    kb.open_vault(notes.edit("bread.md", "hot", "warm").root).similar("sea", meaning=True)
    assert [text for text in embedded if text != "a"] == [
        "Loaves. Knead the dough, and bake it in a warm oven"
    ]


def test_an_interrupted_run_resumes(notes, embedded, monkeypatch):
    embed = Model.embed

    def until_the_sea(self, text):
        if "lunar" in text:
            raise KeyboardInterrupt
        return embed(self, text)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Model, "embed", until_the_sea)
        kb.open_vault(notes.root).similar("sea", meaning=True)
    embedded.clear()
    kb.open_vault(notes.root).similar("sea", meaning=True)
    assert [text[:5] for text in embedded if text != "a"] == ["Coast"]


def test_an_empty_vault_and_an_empty_note(vault, download):
    vault.write({"kb.toml": f"search.model = '{download[0]}'"})
    assert vault.json("search", "--meaning", "tides")["notes"] == []
    assert (
        vault.write({"a.md": "", "b.md": b"\xff"}).json("similar", "a", "--meaning")["total"] == 1
    )


def test_a_model_that_cannot_be_used(notes, download):
    shutil.copytree(download[0], notes.root / "model")
    notes.write({"model/onnx/model_quantized.onnx": "junk", "kb.toml": "search.model = 'model'"})
    assert "error: cannot use the model in" in notes.kb("search", "--meaning", "a").stderr
    notes.write({"kb.toml": "search.model = 'nowhere'"})
    assert "the model nowhere is no folder" in notes.kb("search", "--meaning", "a").stderr


def test_without_the_extra_it_gives_the_command_that_installs_it(vault, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(KbError, match="`meaning` extra") as raised:
        kb.open_vault(vault.root).search("tides", meaning=True)
    assert "'.[meaning]'" in raised.value.help


def test_nothing_is_downloaded_unless_meaning_is_asked_for(vault):
    vault.write(NOTES).json("search", "water"), vault.json("similar", "sea")
    assert not Path(os.environ["KB_CACHE_DIR"], "models").exists()
