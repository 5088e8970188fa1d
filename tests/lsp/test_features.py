"""Completion, hovers, navigation, renaming and actions, through a real client."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from support import note

NOTES = {
    "lit/LIT-001.md": note(
        "## Main result\n\nText. ^key\n",
        title="Redundant views",
        status="Active",
        summary="Two <b>views</b> *suffice* ![x](http://example.org/x.png)",
        citekey="tosh2021",
        tags="[optics]",
    ),
    "lit/LIT-002.md": note(title="Old [claim]", status="Superseded", superseded_by="LIT-001"),
    "QUESTION-001.md": note(title="Why redundant?", status="Open"),
    "my oven.md": "%% private %%\n\nWarm it first.\n",
    "img/oven.png": "",
}
PROOF = "## Facts\n\n[F1] Addition commutes.\n\n## Proof\n\n1.1 So. [F1]\n\n2.1 Thus. [F1, step 1.1] ∎\n"
EVERYWHERE = types.Range(types.Position(0, 0), types.Position(999, 0))


@pytest.fixture
def editor(vault, start):
    return start(vault.write(NOTES))


def test_completion(editor):
    head = "---\nstatus: Active\n"
    for typed, expected in {
        "😀 [[redund|": ["😀 [[LIT-001]]", "😀 [[QUESTION-001]]"],
        "[[ove|]]": ["[[my oven]]", "[[img/oven.png]]"],
        "[[LIT-1#ma|": ["[[LIT-1#Main result]]"],
        "[[LIT-1#^|": ["[[LIT-1#^key]]"],
        "[a](my|)": ["[a](../my%20oven.md)"],
        "[a](../lit/LIT-001.md#|)": [
            "[a](../lit/LIT-001.md#main-result)",
            "[a](../lit/LIT-001.md#^key)",
        ],
        "See LIT-|": ["See LIT-001", "See LIT-002"],
        "See LIT-2|": ["See LIT-002"],
        "See LIT-red|.": ["See LIT-001."],
        "See QU|": ["See QUESTION-001"],
        "[@to|]": ["[@tosh2021]"],
        "a #op|": ["a #optics"],
        "plain wor|": [],
        "[[my o|ven#H]] x": ["[[my oven#H]] x"],
        "a #op|tic x": ["a #optics x"],
        "[a](my| and (b)": ["[a](../my%20oven.md) and (b)"],
        "---\nstatus: pro|": ["---\nstatus: Proposed"],
        head + "sou|": [head + "source: "],
        head + "source: redund|": [head + "source: LIT-001"],
        head + "answers: [x, redund|": [head + "answers: [x, QUESTION-001"],
        head + "source:\n  - |\n---": [head + f"source:\n  - LIT-00{n}\n---" for n in (1, 2)],
        head + "tags: [o|]\n---": [head + "tags: [optics]\n---"],
    }.items():
        path = "t/THEORY-001.md"
        editor.type(path, typed.replace("|", ""))
        found = editor.ask(
            "textDocument/completion", types.CompletionParams(**editor.at(path, typed))
        )
        assert [editor.edited(path, [item.text_edit]) for item in found.items] == expected


def test_hover_and_hints(editor):
    editor.type("a.md", "😀 LIT-1, LIT-002, [[my oven]] and [[LIT-1#Main result]]")

    def hover(words):
        found = editor.ask("textDocument/hover", types.HoverParams(**editor.at("a.md", words)))
        return found and found.contents.value

    assert hover("LI|T-1") == "**LIT-001: Redundant views**\n\nActive\n\nTwo views suffice x"
    assert hover("LIT-00|2") == "**LIT-002: Old \\[claim\\]**\n\nSuperseded · see LIT-001"
    assert hover("my| oven") == "**my oven**\n\nWarm it first."
    assert "§ Main result: Text." in hover("#Ma|in")
    assert hover("a|nd") is None
    hints = editor.ask(
        "textDocument/inlayHint", types.InlayHintParams(editor.id("a.md"), EVERYWHERE)
    )
    assert [(editor.offset("a.md", hint.position), hint.label) for hint in hints] == [
        (7, "Redundant views"),
        (16, "[Superseded] Old [claim]"),
    ]


def test_definitions_and_references(editor):
    editor.type("a.md", f"é LIT-1 [[LIT-1#main result]] [[LIT-1#^key]] ![[oven.png]]\n\n{PROOF}")

    def place(location):
        path = editor.path(location.uri)
        return path, editor.text(path)[editor.offset(path, location.range.start) :][:7]

    def definition(words):
        params = types.DefinitionParams(**editor.at("a.md", words))
        return place(editor.ask("textDocument/definition", params))

    def references(path, words):
        params = types.ReferenceParams(types.ReferenceContext(False), **editor.at(path, words))
        return list(map(place, editor.ask("textDocument/references", params)))

    assert definition("L|IT-1") == ("lit/LIT-001.md", "---\ntit")
    assert definition("#m|ain") == ("lit/LIT-001.md", "## Main")
    assert definition("^k|ey") == ("lit/LIT-001.md", "^key\n")
    assert definition("ov|en.png") == ("img/oven.png", "")
    assert definition("So. [F|1") == ("a.md", "[F1] Ad")
    assert definition("st|ep 1.1") == ("a.md", "1.1 So.")
    assert references("a.md", "L|IT-1") == [
        ("a.md", "LIT-1 ["),
        ("a.md", "[[LIT-1"),
        ("a.md", "[[LIT-1"),
        ("lit/LIT-002.md", "LIT-001"),
    ]
    assert len(references("lit/LIT-001.md", "## Ma|in")) == 1
    assert references("a.md", "[F|1] Add") == [("a.md", "F1]\n\n2."), ("a.md", "F1, ste")]


def test_symbols(editor):
    found = editor.ask("workspace/symbol", types.WorkspaceSymbolParams("views red"))
    assert [symbol.name for symbol in found] == ["LIT-001: Redundant views"]
    editor.type("a.md", f"# Sums\n\n{PROOF}")
    (top,) = editor.ask(
        "textDocument/documentSymbol", types.DocumentSymbolParams(editor.id("a.md"))
    )
    assert [(s.name, [child.name for child in s.children]) for s in top.children] == [
        ("Facts", ["[F1]"]),
        ("Proof", ["step 1.1", "step 2.1"]),
    ]
    assert (
        editor.covered("a.md", top.children[0].range) == "## Facts\n\n[F1] Addition commutes.\n\n"
    )


def test_lenses_show_backlinks_and_stored_outcomes(example, start):
    path = "theory/THEORY-319.md"
    editor = start(example).type(path)

    def lenses():
        found = editor.ask("textDocument/codeLens", types.CodeLensParams(editor.id(path)))
        return [lens.command.title for lens in found]

    cited_by = {s for s, _, target in example.edges() if target == "THEORY-319"}
    assert lenses()[0].startswith(f"{len(cited_by)} backlinks")
    assert {"✓ holds", "✓ refuted"} == set(lenses()[1:])
    editor.type(path, editor.text(path).replace("check=lemma-1", "check=new"))
    assert "not run yet: kb verify THEORY-319" in lenses()
    assert "✓ holds · stale: the code changed" in lenses()


def rename(editor, path, words, name):
    params = types.RenameParams(new_name=name, **editor.at(path, words))
    editor.apply(editor.ask("textDocument/rename", params))


def test_renaming_a_note_uses_unsaved_text(editor, vault):
    editor.type("a.md", "😀 é LIT-1\r\n[x](lit/LIT-001.md) 😀\r\n")
    params = types.PrepareRenameParams(**editor.at("a.md", "LI|T-1"))
    assert editor.ask("textDocument/prepareRename", params).placeholder == "LIT-001"
    with pytest.raises(JsonRpcException, match="exists already"):
        rename(editor, "a.md", "LI|T-1", "LIT-002")
    rename(editor, "a.md", "LI|T-1", "LIT-7")
    assert vault.read("a.md") == "😀 é LIT-7\r\n[x](lit/LIT-007.md) 😀\r\n"
    assert "superseded_by: LIT-007" in vault.read("lit/LIT-002.md")
    assert vault.findings() == []


def test_renaming_a_heading(vault, start):
    links = "[[b#Care|x]] [y](b.md#care) [z](b.md#care-1) [w][r] [[b#Other]]\n\n[r]: b.md#care\n"
    vault.write(
        {"a.md": links, "b.md": "## Care {#own}\n\n[[#care]] [[#own]]\n\n## Care\n\n## Other\n"}
    )
    rename(start(vault), "b.md", "Ca|re", "Winter | care")
    assert vault.read("b.md").startswith("## Winter | care {#own}\n\n[[#Winter care]] [[#own]]")
    assert vault.read("a.md") == (
        "[[b#Winter care|x]] [y](b.md#winter--care) [z](b.md#care) [w][r] [[b#Other]]\n\n"
        "[r]: b.md#winter--care\n"
    )
    assert vault.findings() == []


def test_what_a_rename_is_about(vault, start):
    text = "[[gone]] ![[p.png]] [[b#^x]] [[b#Top#Sub]] [C# notes](b.md#top)\n\nOwn\n===\n\nProse"
    editor = start(vault.write({"a.md": text, "b.md": "# Top\n## Sub\nA ^x", "p.png": ""}))

    def subject(words):
        return editor.ask(
            "textDocument/prepareRename", types.PrepareRenameParams(**editor.at("a.md", words))
        ).placeholder

    places = "#T|op#", "#S|ub", "(b|.md", "#t|op)", "=|==", "Pro|se"
    assert list(map(subject, places)) == ["Top", "Sub", "b", "Top", "Own", "a"]
    for words in "go|ne", "p.p|ng", "^|x":
        with pytest.raises(JsonRpcException, match=r"not lead to a note|no heading"):
            subject(words)


def test_links_follow_a_file_that_the_editor_moves(editor, vault):
    editor.type("a.md", "[[my oven]] ![](img/oven.png)")
    moves = {"my oven.md": "stove.md", "img": "pictures"}
    files = [types.FileRename(editor.uri(old), editor.uri(new)) for old, new in moves.items()]
    editor.apply(editor.ask("workspace/willRenameFiles", types.RenameFilesParams(files)))
    assert vault.read("a.md") == "[[stove]] ![](pictures/oven.png)"


def act(editor, path, title):
    params = types.CodeActionParams(editor.id(path), EVERYWHERE, types.CodeActionContext([]))
    actions = editor.ask("textDocument/codeAction", params)
    editor.apply(next(action for action in actions if action.title.startswith(title)).edit)


def test_a_fix_and_creating_what_is_missing(editor, vault):
    editor.type("d/a.md", "[x](./LIT-001.md) [[New idea]] LIT-9 [y](sub/b.md)")
    for title in "Fix", "Create New idea.md", "Create lit/LIT-009.md", "Create d/sub/b.md":
        act(editor, "d/a.md", title)
    assert vault.read("d/a.md").startswith("[x](../lit/LIT-001.md)")
    assert vault.findings() == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "Intro\r\n\r\n- one\r\n  - two LIT-002\r\n"),
        ("a.md", "> | a |\n> |---|\n> | [[gone away]] |"),
        ("a.md", "<div>\n[[gone]]\n</div>"),
        ("THEORY-001.md", "---\nstatus: Active\nsource:\n  - LIT-002\n---\n"),
        ("THEORY-001.md", "---\nstatus: Active\n---\n"),
    ],
)
def test_acknowledging(editor, vault, path, text):
    assert len(editor.type(path, text).rules(path)) == 1
    act(editor, path, "Acknowledge")
    assert editor.rules(path) == []
    assert [line for line in vault.read(path).split("\n") if "kb-ok" not in line] == text.split(
        "\n"
    )


def test_a_rename_says_what_it_left_and_exposes_nothing(vault, start):
    files = {"a.md": "[[b]] [[c]]", "b.md": "", "_drafts/c.md": "", "build.sh": "cat b.md"}
    editor = start(vault.write(files))
    editor.type("a.md")
    with pytest.raises(Exception, match=r"_drafts/c\.md is private"):
        rename(editor, "a.md", "[[|c", "./c")
    rename(editor, "a.md", "[[|b", "d")
    assert "build.sh:1: cat b.md" in editor.messages[-1]
