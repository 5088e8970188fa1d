"""After any write each reference leads to the same note, and all other text keeps its bytes."""

import json
import posixpath
import random
import re
from urllib.parse import quote

import pytest
from random_writes import FOLDERS, NAMES, write_at_random
from support import note

from kb.edit.plan import Plan
from kb.edit.transaction import apply
from kb.errors import KbError
from kb.parse.destinations import split_destination


def relative(target, source):
    return quote(posixpath.relpath(target, posixpath.dirname(source) or "."))


def code_of(path):
    return posixpath.basename(path)[:7]


LINKS = [
    lambda source, target: f"[label]({relative(target, source)})",
    lambda source, target: f"![label](</{target}#top>)",
    lambda source, target: f"[[{target[:-3]}|label]]",
    lambda source, target: f"[[{posixpath.basename(target)[:-3]}]]",
    lambda source, target: f'<a href="{relative(target, source)}">label</a>',
]
CITATIONS = [
    lambda source, target: code_of(target),
    lambda source, target: f"({code_of(target)})",
    lambda source, target: f"[{code_of(target)}]({relative(target, source)})",
]
# Each looks like a reference to LIT-001 or to x.md, and is none.
DECOYS = [
    "papers/LIT-001.pdf and www.example.org/LIT-001",
    "`LIT-001` `[[x]]` $[[x]]$ <!-- LIT-001 [[x]] -->",
    "https://example.org/x.md?id=LIT-001 x y oven",
    '<img src="{{ site.baseurl }}/x.md"> [home](~/x.md) [site](www.example.com)',
    "LIT-001-summary LIT-001_v2.tex LIT-001.md",
]


def random_vault(chance):
    """Each note has a `uid`, by which the test knows it wherever it goes."""
    typed = [f"LIT-00{n}{chance.choice(['', '-tosh'])}" for n in range(1, 5)] + ["THEORY-001"]
    names = [*typed, *chance.choices(NAMES, k=5)]
    paths = list(dict.fromkeys(f"{chance.choice(FOLDERS)}/{name}.md".lstrip("/") for name in names))
    files = {}
    for uid, path in enumerate(paths):
        lines = [chance.choice(LINKS)(path, chance.choice(paths)) for _ in range(3)]
        lines += [chance.choice(CITATIONS)(path, chance.choice(paths[:5])) for _ in range(2)]
        body = [f"ref {line}" for line in lines] + [f"keep {d}" for d in chance.sample(DECOYS, 3)]
        body.append("keep and LIT-005 was deleted")
        fields = {
            "uid": f"{uid}  # keep this comment",
            "status": "Proposed",
            "up": f'"[[{chance.choice(paths)[:-3]}]]"',
            "about": f'"Based on [label]({relative(chance.choice(paths), path)}), and more"',
            "cover": f'\n  page: "{chance.choice(paths)}"',
        }
        if "THEORY" in path:
            fields["source"] = f"[{code_of(paths[0])}, {code_of(paths[1])}]"
        text = note("\n\n".join(body) + "\n", **fields)
        files[path] = text.replace("\n", "\r\n") if chance.random() < 0.3 else text
    cards = [{"file": chance.choice(paths)}, {"text": f"é\n[[{chance.choice(paths)[:-3]}]]"}]
    return files | {"board.canvas": json.dumps({"nodes": cards}), "a/p.png": ""}


def meaning(folder):
    """By uid: where each of a note's references leads, and its other text."""
    vault = folder.open()
    resolver = vault.names

    def uid(match):
        return match.note.parsed.text("uid") if match and match.note else None

    found = {}
    for each in vault.notes:
        if not each.parsed.text("uid"):
            continue
        text, here, parsed = folder.read(each.path), posixpath.dirname(each.path), each.parsed
        citations = vault.links(each).citations + vault.references(each).citations
        paths = re.findall(r'<a href="([^"]+)"', text)
        paths += re.findall(r"\((.*)\)", parsed.text("about"))
        found[parsed.text("uid")] = {
            "cites": [
                c.target.parsed.text("uid") for c in citations if c.relation != "superseded_by"
            ],
            "paths": [uid(resolver.markdown(split_destination(path)[0], here)) for path in paths],
            "cover": uid(resolver.wikilink(parsed.text("cover.page"), here)),
            "kept": re.findall(r"keep [^\n]*\n", text),
            "labels": text.count("label"),
            "line ends": set(re.findall(r"\r?\n", text)),
        }
    (canvas,) = (path for path in vault.files.others if path.endswith(".canvas"))
    file, text = json.loads(folder.read(canvas))["nodes"]
    found["canvas"] = (
        vault.at(file["file"]).parsed.text("uid"),
        uid(resolver.wikilink(text["text"][4:-2], posixpath.dirname(canvas))),
    )
    return found


@pytest.mark.parametrize("seed", range(12))
def test_random_writes_keep_what_every_note_means(vault, seed):
    chance = random.Random(seed)
    before = meaning(vault.write(random_vault(chance)))
    rewriting = 0
    for _ in range(40):
        plan = write_at_random(chance, vault)
        rewriting += bool(plan and plan.rewrites)
        assert meaning(vault) == before
    assert rewriting >= 12


TEXT = note(
    "See [the oven](oven.md#heat) and LIT-001.\n<!-- kb-ok: broken-link x — a reason -->\n",
    status="Active  # checked",
    topic="baking\n# a comment",
)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("oven.md", "stove.md", "leads to oven.md, and would lead to stove.md"),
        ("oven.md", "gone.md", "would lead nowhere"),
        ("LIT-001", "LIT-002", "would lead to LIT-002.md"),
        ("LIT-001", "`LIT-001`", "more than it should"),
        ("See", "Saw", "more than it should"),
        ("the oven", "the stove", "more than it should"),
        ("a reason", "no reason", "more than it should"),
        ("baking", "cooking", "more than it should"),
        ("# a comment\n", "", "more than it should"),
        ("\n", "\r\n", "more than it should"),
    ],
)
def test_a_faulty_plan_is_refused(vault, old, new, words):
    papers = dict.fromkeys(["LIT-001.md", "LIT-002.md"], note(status="Active"))
    before = vault.write({"a.md": TEXT, "oven.md": "# Heat", "stove.md": ""} | papers).snapshot()
    plan = Plan(vault.open())
    plan.change_fields(plan.vault.at("a.md"), ["status"], lambda text: text.replace(old, new))
    with pytest.raises(KbError, match=words):
        apply(plan)
    assert vault.snapshot() == before


def test_a_plan_that_breaks_a_link_to_a_heading_is_refused(vault):
    plan = Plan(vault.write({"a.md": "[[oven#Heat]]", "oven.md": "# Heat"}).open())
    plan.write("oven.md", "# Cold")
    plan.intents["oven.md"].lines.add(1)
    with pytest.raises(KbError, match="link to a heading of"):
        apply(plan)


@pytest.mark.parametrize("other", ["kitchen/oven.md", "stove.md"])
@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_a_new_note_takes_no_link_from_another(vault, other, options):
    before = vault.write({"a.md": "[[oven]]", other: note(aliases="oven")}).snapshot()
    result = vault.kb("new", "--plain", "oven", *options)
    assert f"a.md:1: oven leads to {other}, and would lead to oven.md" in result.stderr
    assert vault.snapshot() == before


def test_a_new_note_may_answer_a_link_that_waits_for_it(vault):
    vault.write({"a.md": "[[oven]]"}).kb("new", "--plain", "oven")
    assert vault.edges() == {("a", "mentions", "oven")}


def test_a_move_takes_no_number_that_is_still_cited(vault):
    vault.write({"LIT-001.md": note(status="Active"), "NOTE-001.md": note(paper="LIT-7")})
    vault.transcript("""
        $ kb mv LIT-1 LIT-7
        [stderr]
        error: NOTE-001.md:2 still cites LIT-007, which no note has as its id, and would come to cite LIT-007.md
          help: choose another number; if that citation means this note, rename the file by hand
        [exit 2]
    """)
    assert (vault.root / "LIT-001.md").exists()
