"""What is added and then exported cites the same."""

import json
import random
import shutil
import subprocess

import pytest
from pybtex.database import parse_string
from support import Folder, needs, note

from kb.exchange.tex import decode

needs_pandoc = needs("pandoc", shutil.which("pandoc"))

NAMES = [
    "King, Jr., Martin Luther", "{World Health Organization}", "{Fish and Game}", "Ann Ames",
    r"Garc{\'i}a M{\'a}rquez, Gabriel", "Van der Waals, Johannes", "van den Berg, Åsa", "Li, W.",
    "Ludwig van Beethoven", "{de Gaulle}, Charles", "O'Neil, J.-P.", "方, 明月", "Plato",
    "{Acme, Inc.}", r"M{\"u}ller-Lee, K. A.",
]  # fmt: skip
WORDS = [
    "tides", "Rope", "of", "{DNA}", "{Bayesian}", r"$\mathbb{Z}_2$", r"$x \leq y \to \mathfrak{g}$",
    r"\emph{Mus}", r"CO\textsubscript{2}", r"50\%", r"R\&D", r"{\"U}ber", "``so''", "1--2", r"US\$5",
    r"\textsc{small}", r"a\_b", "what?",
]  # fmt: skip
PLACES = {
    "article": "journal", "book": "publisher", "inproceedings": "booktitle", "incollection": "booktitle",
    "phdthesis": "school", "techreport": "institution", "misc": "howpublished", "proceedings": "publisher",
    "online": "organization", "unpublished": "note", "manual": "organization", "thesis": "institution",
}  # fmt: skip
EXTRAS = {
    "volume": "7", "number": "2", "pages": "10--19", "edition": "2", "series": "Notes in {AI}",
    "address": "Oslo", "publisher": "Quay {and} Sons", "month": "mar", "subtitle": "A second look",
    "url": "https://example.org/~a/b_c?d=1%20e", "urldate": "2020-01-02", "translator": "Lee, Bo",
}  # fmt: skip


def library(seed):
    pick, entries = random.Random(seed), []
    for number in range(60):
        type = pick.choice(list(PLACES))
        fields = dict(pick.sample(sorted(EXTRAS.items()), pick.randint(0, 6)))
        fields |= {"title": " ".join(pick.choices(WORDS, k=4)), "year": 1900 + number}
        fields[PLACES[type]] = " ".join(pick.choices(WORDS[:5], k=2))
        for role in pick.choice([["author"], ["editor"], ["author", "editor"]]):
            fields[role] = " and ".join(
                pick.sample(NAMES, pick.randint(1, 3)) + ["others"] * (number % 9 == 0)
            )
        key = pick.choice(["{}A&A...699A", "DBLP:conf/x/{}", "o'neil_{}", "müller+{}"]).format(
            number
        )
        entries.append(
            f"@{type}{{{key},\n" + "".join(f"  {n} = {{{v}}},\n" for n, v in fields.items()) + "}\n"
        )
    return "".join(entries).replace("{mar}", "mar")


def exported(vault, text, name="in.bib"):
    assert vault.write({f"../{name}": text}).kb("add", f"../{name}").returncode == 0
    return vault.kb("list", "--kind", "lit", "--format", "bibtex").stdout


def facts(bibtex):
    def parts(person):
        given = person.first_names + person.middle_names
        return [
            decode(" ".join(p))
            for p in (given, person.prelast_names, person.last_names, person.lineage_names)
        ]

    return {
        key: (
            entry.type,
            {
                name: value if name == "title" else decode(value)
                for name, value in entry.fields.items()
            },
            {role: list(map(parts, people)) for role, people in entry.persons.items()},
        )
        for key, entry in parse_string(bibtex, "bibtex").entries.items()
    }


def formatted(vault, text, name):
    file = vault.write({f"../{name}": text}).root / f"../{name}"
    command = [
        "pandoc",
        "--citeproc",
        f"--bibliography={file}",
        "--to=html",
        "--wrap=none",
        "--quiet",
    ]
    html = subprocess.run(
        command, input='---\nnocite: "@*"\n---\n', capture_output=True, encoding="utf-8", check=True
    ).stdout
    assert "csl-entry" in html
    return html


@pytest.mark.parametrize("seed", range(4))
def test_keys_types_names_and_fields_come_back(vault, seed):
    out = exported(vault, library(seed))
    assert facts(out) == facts(library(seed))
    assert exported(Folder(vault.root / "../second/vault"), out) == out


@needs_pandoc
@pytest.mark.parametrize("seed", [10, 11])
def test_pandoc_formats_the_same_bibliography(vault, seed):
    text = (
        library(seed)
        + "@book{x, title={Dykes}, year=2020, author={family=Dorp, given=Ilse, prefix=van, useprefix=true}}"
    )
    assert formatted(vault, exported(vault, text), "out.bib") == formatted(vault, text, "in.bib")


@needs_pandoc
def test_pandoc_formats_csl_and_its_export_alike(vault):
    people = [
        {"family": "King", "given": "Martin Luther", "suffix": "Jr."},
        {"family": "García Márquez", "given": "Gabriel"},
        {"literal": "fish and game"},
    ]
    items = [
        {"id": type, "type": type, "title": "Growth of mice in water", "author": people[n % 3 :], "issued": {"date-parts": [[2000 + n, 5]]}} | more
        for n, (type, more) in enumerate(
            {
                "article-journal": {"container-title": "Sail", "volume": "3", "issue": "2", "page": "1-9", "DOI": "10.1000/a_b"},
                "book": {"publisher": "Quay and Sons", "publisher-place": "Oslo", "edition": "2"},
                "chapter": {"container-title": "Small animals", "editor": people[:1], "publisher": "Quay"},
                "paper-conference": {"container-title": "Rope days", "page": "4-5"},
                "thesis": {"publisher": "MIT", "genre": "Doctoral dissertation"},
                "webpage": {"URL": "https://example.org/a"},
            }.items()
        )
    ]  # fmt: skip
    text = json.dumps(items)
    before, after = (
        formatted(vault, text, "in.json"),
        formatted(vault, exported(vault, text, "in.json"), "out.bib"),
    )
    assert after.replace("<span>", "").replace("</span>", "") == before.replace(
        "<span>", ""
    ).replace("</span>", "")


def test_an_edit_to_the_note_wins_over_what_the_entry_said(vault):
    exported(
        vault,
        "@book{a, title={On {DNA}}, subtitle={More}, series={S}, note={Mine}, author={{A Lab} and Van Dyke, Jo}}",
    )
    vault.edit("literature/LIT-001.md", "title: 'On DNA: More'", "title: On RNA")
    vault.edit("literature/LIT-001.md", "- Jo Van Dyke", "- Al Ames")
    vault.edit("literature/LIT-001.md", "remark: Mine\n", "")
    assert vault.kb("list", "--format", "bibtex").stdout.split("\n")[:5] == [
        "@book{a,",
        "  title = {{On RNA}},",
        "  author = {{A Lab} and Al Ames},",
        "  series = {S},",
        "}",
    ]


@pytest.mark.parametrize(
    "latex",
    [r"\input{x}", r"$\input{x}$", r"$\def\a{b}$", r"\write18{x}", r"\csname input\endcsname", "^^5cinput", "a}, url = {b", "$a%$"],
)  # fmt: skip
def test_an_export_can_run_nothing(vault, latex):
    fields = {
        "title": json.dumps(latex),
        "bibtex": json.dumps({"series": latex, "author": latex, "title": latex}),
    }
    out = (
        vault.write({"LIT-001.md": note(authors=json.dumps([latex]), **fields)})
        .kb("list", "--format", "bibtex")
        .stdout
    )
    entry = parse_string(out, "bibtex").entries["LIT-001"]
    assert list(entry.fields) == ["title"]
    assert decode(entry.fields["title"]) == latex
    assert not [
        sign for sign in ("\\input", "\\def", "\\write", "\\csname", "^^", "a%") if sign in out
    ]
