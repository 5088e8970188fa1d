import json
import re

import pytest
from fpdf import FPDF
from support import note

BIB = r"""
% Encoding: UTF-8
@string{alt = "Algorithmic {L}earning"}

@inproceedings{mueller_uber_2020,
	title = {{\"U}ber {DNA}: 50\% of $x_1^2$ \& \emph{more}},
	url = {https://example.org/a\_b%20c},
	doi = {10.1234/AB\_1},
	abstract = {See [[x]] and LIT-9, 5% of <b>it</b>.},
	booktitle = alt # " Theory",
	author = {M{\"u}ller, J{\'e}r{\^o}me and {Barnes and Noble} and van den Berg, Åsa and others},
	month = jun,
	year = {2020},
}

@article{tosh2021contrastive,
  title={Contrastive learning, multi-view redundancy, and linear models},
  author={Tosh, Christopher},
  year={2021}
}

@article{same, title={Introduction}, author={Ames, A}, journal={arXiv preprint arXiv:1901.00001}}
@article{broken, title={unclosed, author={x}
@article{same, title={Introduction}, author={Bell, B}}
"""


def fields(vault, id):
    return {
        name: field.value
        for name, field in vault.open().find(id).parsed.fields.items()
        if name not in ("date", "status", "bibtex")
    }


def test_bibtex(example):
    result = example.write({"../r.bib": "\ufeff" + BIB.replace("\n", "\r\n")}).kb(
        "add", "../r.bib", "--format", "json"
    )
    assert result.returncode == 1
    assert "r.bib:23: cannot read this entry" in result.stderr
    assert [(n["id"], n["new"]) for n in json.loads(result.stdout)["notes"]] == [
        ("LIT-259", True),
        ("LIT-251", False),
        ("LIT-260", True),
        ("LIT-261", True),
    ]
    assert fields(example, "LIT-259") == {
        "entry_type": "inproceedings",
        "month": "June",
        "title": "Über DNA: 50% of $x_1^2$ & more",
        "authors": ["Jérôme Müller", "Barnes and Noble", "Åsa van den Berg", "et al."],
        "year": "2020",
        "venue": "Algorithmic Learning Theory",
        "doi": "10.1234/AB_1",
        "url": "https://example.org/a_b%20c",
        "citekey": "mueller_uber_2020",
    }
    assert fields(example, "LIT-260")["arxiv"] == "1901.00001"
    assert fields(example, "LIT-261")["citekey"] == "same-2"
    assert example.findings() == []
    assert not any(note["new"] for note in example.json("add", "../r.bib")["notes"])
    example.write({"a.md": "[see @Same-2, p. 3; @mueller_uber_2020] [@sam] `[@same]` me@same"})
    assert {target for source, _, target in example.edges() if source == "a"} == {
        "LIT-259",
        "LIT-261",
    }
    assert [(f.rule, f.help) for f in example.lint()] == [("unknown-code", "did you mean same?")]


def test_no_paper_and_no_word_is_dropped(vault):
    titles = [
        "Learning C++",
        "Learning C",
        r"A {\textless} B in \LaTeX{} and \textbf{\foo{}} at ~5 ms by A.~Ames",
    ]
    vault.write(
        {
            "r.bib": "".join(
                f"@book{{k{n}, title={{{title}}}, pages={{1--9}}}}\n"
                for n, title in enumerate(titles)
            )
        }
    ).kb("add", "r.bib")
    assert [note.title for note in vault.open().notes] == [
        *titles[:2],
        r"A < B in LaTeX and \foo at ~5 ms by A. Ames",
    ]
    assert fields(vault, "LIT-1")["pages"] == "1–9"


def added(vault, text, name="r.bib"):
    result = vault.write({f"../{name}": text}).kb("add", f"../{name}")
    assert result.returncode == 0, result.stderr
    return [fields(vault, note.id) for note in vault.open().notes]


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"See \href{https://example.org/a_b}{the data}", "See the data (https://example.org/a_b)"),
        (r"{CO}\textsubscript{2} at 10\textsuperscript{-3}", "CO₂ at 10⁻³"),
        (r"T\textsubscript{c} on the 4\textsuperscript{th}", r"T$_\mathrm{c}$ on the 4th"),
        (r"\mkbibemph{Mus} and \enquote{men}", "Mus and “men”"),
        (r"Of \species{Mus musculus}", "Of Mus musculus"),
        (r"H{\ensuremath{\alpha}} and \(x^2\)", "Hα and $x^2$"),
        (r"Garc{\'\i}a", "García"),
        (r"{\textless}i{\textgreater}Mus{\textless}/i{\textgreater} in List<T>", "Mus in List<T>"),
        (r"A $5 plan \& more", "A $5 plan & more"),
        (r"Lone \} brace", "Lone } brace"),
        (r"\noopsort{a}Ends with \href", r"Ends with \href"),
    ],
)
def test_a_title_is_read_as_its_words(vault, latex, text):
    assert added(vault, f"@misc{{a, title={{{latex}}}, year=2020}}")[0]["title"] == text


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("@article{, author={Al Eker}, title={Tides}, issue={4}}", {"citekey": "ekertides", "issue": "4"}),
        ("@article{\n author={Al Eker}, title={Tides}}", {"citekey": "ekertides"}),
        ("@article{Van Dam2020, title={T}}", {"citekey": "VanDam2020"}),
        (r"@ARTICLE{2025A&A...1S, TITLE={T}, journal={\mnras}}", {"citekey": "2025A&A...1S", "venue": "Monthly Notices of the Royal Astronomical Society"}),
        ("@article{a, title={T}, journal=jacs, month=07}", {"venue": "jacs", "month": "July"}),
        ("@article{a,\n title={T}, % to check\n year=2001\n}\nAsk kim@example.org\n", {"year": "2001"}),
        ("@article{a, title={T}, author={family=Dorp, given=Ilse, prefix=van, useprefix=true}}", {"authors": ["Ilse van Dorp"]}),
        ("@article{a, title={T}, keywords={Deep learning; C++, deep Learning,2020}}", {"tags": ["Deep-learning", "C++"], "keywords": "2020"}),
        ("@article{a, title={T}, eprint={2001.00001}, eprinttype={pubmed}}", {"arxiv": None}),
        ("@proceedings{a, title={T}, editor={Ed Itor}}", {"editors": ["Ed Itor"], "authors": None}),
        ("@article{a, author={Al Eker}, journal={J}}", {"title": "Untitled (a)"}),
    ],
)  # fmt: skip
def test_the_shapes_that_exporters_write(vault, entry, expected):
    (found,) = added(vault, entry)
    assert {name: found.get(name) for name in expected} == expected


def test_an_entry_that_a_stray_brace_cuts_short_is_reported(vault):
    result = vault.write({"../r.bib": "@book{a,\n title={T}},\n year={2001}\n}"}).kb(
        "add", "../r.bib"
    )
    assert "r.bib:1: cannot read this entry: a brace closes it before its year" in result.stderr


def test_an_entry_inherits_from_any_of_the_files(vault):
    files = {
        "../strings.bib": '@string{acm = "The ACM"}',
        "../a.bib": "@inproceedings{part, title={Loose ends}, crossref={WHOLE}}\n"
        "@misc{x, title={X}, crossref={y}}\n@misc{y, title={Y}, crossref={x}}",
        "../b.bib": "@proceedings{whole, title={Knot Days}, date={1997-05}, publisher=acm, doi={10.1000/w}}",
    }
    assert vault.write(files).kb("add", *files).returncode == 0
    assert fields(vault, "LIT-1") == {
        "title": "Loose ends",
        "year": "1997",
        "entry_type": "inproceedings",
        "venue": "Knot Days",
        "publisher": "The ACM",
        "citekey": "part",
    }


ITEM = {
    "id": "http://zotero.org/users/1/items/ABCD1234",
    "type": "chapter",
    "title": "Growth of <i>Mus</i> in H<sub>2</sub>O",
    "container-title": "Small animals",
    "author": [
        {"given": "Ilse", "non-dropping-particle": "van", "family": "Dorp"},
        {"literal": "Fish and Game"},
    ],
    "issued": {"date-parts": [["2019", 3, 4]]},
    "page": "1-9",
    "volume": 2,
    "keyword": "mice, wet lab",
}


@pytest.mark.parametrize("document", [[ITEM], ITEM, {"references": [ITEM]}])
def test_csl_json(vault, document):
    text = "\ufeff" + json.dumps(document, indent=1).replace("\n", "\r\n")
    assert added(vault, text, "library.JSON") == [
        {
            "title": "Growth of Mus in H₂O",
            "authors": ["Ilse van Dorp", "Fish and Game"],
            "year": "2019",
            "published": "2019-03-04",
            "entry_type": "incollection",
            "venue": "Small animals",
            "volume": "2",
            "pages": "1–9",
            "tags": ["mice", "wet-lab"],
            "citekey": "dorp2019growth",
        }
    ]
    assert vault.kb("list", "--tag", "Wet lab", "--format", "paths").stdout.count("\n") == 1


def test_a_bad_item_does_not_stop_the_rest(vault):
    odd = {
        "id": "k",
        "title": ["T"],
        "author": [None, 3, {"family": {}}],
        "issued": {"date-parts": 7},
    }
    result = vault.write({"../r.json": json.dumps([5, {"id": "x"}, odd])}).kb("add", "../r.json")
    assert result.returncode == 1
    assert re.findall(r"item (\d):", result.stderr) == ["1", "2"]
    assert fields(vault, "LIT-1")["citekey"] == "k"


AGAIN = """@article{roe2001, title={Rope work for beginners}, author={Roe, Kim}, journal={Sail}, year=2001,
  volume={7}, pages={1--9}, doi={10.1000/rope}, keywords={knots, Boats}, abstract={On rope.}}"""


def test_adding_again_fills_in_and_overwrites_nothing(vault):
    mine = "---\r\ntitle: Rope work for beginners  # mine\r\nstatus: Active\r\ndoi: 10.1000/ROPE\r\nvolume: 8\r\npages:\r\ntags: [boats]\r\n---\r\nMy words.\r\n"
    vault.write({"LIT-001.md": mine, "../r.bib": AGAIN})
    (report,) = vault.json("add", "../r.bib")["notes"]
    assert report["differs"] == [{"field": "volume", "note": "8", "entry": "7"}]
    assert fields(vault, "LIT-1") == {
        "title": "Rope work for beginners",
        "doi": "10.1000/ROPE",
        "volume": "8",
        "pages": "1–9",
        "tags": ["boats", "knots"],
        "authors": ["Kim Roe"],
        "year": "2001",
        "venue": "Sail",
        "citekey": "roe2001",
        "abstract": "On rope.",
    }
    text = vault.read("LIT-001.md")
    assert "# mine\r\n" in text
    assert text.endswith("---\r\nMy words.\r\n")
    again = vault.kb("add", "../r.bib")
    assert "volume is 8, and the entry has 7" in again.stderr
    assert vault.read("LIT-001.md") == text


def test_a_preprint_does_not_lend_its_details_to_the_publication(vault):
    added(
        vault,
        "@article{a, title={Rope work for all beginners}, author={Roe, K}, journal={Sail}, year=2021}",
    )
    (found,) = added(
        vault,
        "@article{a, title={Rope work for all beginners}, author={Roe, K}, journal={CoRR}, volume={abs/2001.00001}, year=2020}",
    )
    assert found["arxiv"] == "2001.00001"
    assert "volume" not in found


def test_a_note_that_cannot_be_edited_does_not_stop_the_rest(vault):
    toml = '+++\ntitle = "Rope work for beginners"\ndoi = "10.1000/rope"\nstatus = "Active"\n+++\n'
    vault.write({"LIT-001.md": toml, "../r.bib": AGAIN + "\n@misc{b, title={Other}}"})
    assert "cannot be filled in" in vault.kb("add", "../r.bib").stderr
    assert vault.read("LIT-001.md") == toml
    assert fields(vault, "LIT-2")["title"] == "Other"


def pdf_of(words):
    pdf = FPDF()
    pdf.set_font("Times", size=11)
    pdf.add_page()
    pdf.cell(text=words)
    return bytes(pdf.output())


WORDS = "Every knot weakens the rope that it is tied in."


@pytest.mark.parametrize(
    ("place", "file", "name"),
    [
        ("pdfs/a_b.pdf", ":pdfs/a\\_b.pdf:PDF", "pdfs/a_b.pdf"),
        ("../zotero/AB12/a.pdf", "Snapshot:{top}/x.html:text/html;Full Text:{top}/zotero/AB12/a.pdf:application/pdf", "AB12/a.pdf"),
        ("../zotero/AB12/a.pdf", "{top}/zotero/AB12/a.pdf", "AB12/a.pdf"),
        ("../zotero/AB12/a.pdf", "Text:C\\:\\\\Users\\\\kim\\\\storage\\\\AB12\\\\a.pdf:application/pdf", "AB12/a.pdf"),
        ("../zotero/Müller.pdf", ':M{{\\"{{u}}}}ller.pdf:pdf', "Müller.pdf"),
        ("../zotero/a.pdf", ":C$\\backslash$:/Users/kim/Mendeley/a.pdf:pdf", "a.pdf"),
    ],
)  # fmt: skip
def test_an_entrys_pdf_becomes_its_source_text(vault, place, file, name):
    vault.write({place: pdf_of(WORDS), "kb.toml": 'source_folders = ["../zotero"]'})
    listed = file.format(top=vault.root.parent)
    assert added(vault, f"@misc{{roe, title={{Rope}}, file={{{listed}}}}}")[0]["text"] == name
    vault.write(
        {"a.md": '"Every knot weakens the rope" [@roe].\n\n"Every knot improves the rope" [@roe].'}
    )
    assert vault.findings() == [("misquote", "a.md", 3)]
    vault.kb("site", "../site")
    published = b"".join(p.read_bytes() for p in (vault.root / "../site").rglob("*") if p.is_file())
    assert b"Rope" in published
    assert b".pdf" not in published


def test_a_pdf_elsewhere_is_pointed_out_and_its_path_is_not_kept(vault):
    pdf = vault.write({"../home/a.pdf": pdf_of(WORDS)}).root.parent / "home/a.pdf"
    result = vault.write({"../r.bib": f"@misc{{a, title={{T}}, file={{{pdf}}}}}"}).kb(
        "add", "../r.bib"
    )
    assert "source_folders" in result.stderr
    assert "a.pdf" not in vault.read("literature/LIT-001.md")


def test_only_a_pdf_within_a_source_folder_is_read(vault):
    vault.write(
        {
            "kb.toml": 'source_folders = ["../papers"]',
            "../papers/key.txt": WORDS,
            "../other.pdf": pdf_of(WORDS),
            "LIT-001.md": note(status="Active", text="key.txt"),
            "LIT-002.md": note(status="Active", text="../other.pdf"),
            "a.md": '"one two three four five" (LIT-001) and "one two three four five" (LIT-002)',
        }
    )
    assert [rule for rule, *_ in vault.findings()] == ["unreadable-source"] * 2


def test_the_source_text_is_no_supplement_and_no_namesake(vault):
    vault.write(dict.fromkeys(["../a/p.pdf", "../b/p.pdf", "../b/si.pdf", "../b/q.pdf"], b""))
    vault.write({"kb.toml": 'source_folders = ["../a", "../b"]'})
    one, two = added(
        vault,
        "@misc{a, title={A}, file={Supplementary Data:b/si.pdf:PDF;Full Text:b/q.pdf:PDF}}\n"
        "@misc{b, title={B}, file={b/p.pdf}}",
    )
    assert one["text"] == "q.pdf"
    assert "text" not in two


ARTICLE = "@article{roe, title={How ropes fail under load}, author={Roe, A}, year=2019, journal={Rope}, volume=3, pages={10--19}}"


@pytest.mark.parametrize("slip", [("ropes", "cords"), ("2019", "2020"), ("10--", "11--"), ("Roe, A", "Rowe, A")])  # fmt: skip
def test_an_article_with_one_corrected_detail_is_already_there(vault, slip):
    added(vault, ARTICLE)
    assert len(added(vault, ARTICLE.replace(*slip))) == 1


def test_another_article_under_the_same_key_is_added(vault):
    added(vault, ARTICLE)
    assert len(added(vault, ARTICLE.replace("ropes", "cords").replace("10--", "11--"))) == 2


def test_an_export_suits_bibtex_itself(vault):
    added(vault, r"@misc{a, title={{\noopsort{b}}Knots}, author={Åsa Øien and Jiří Weiß}, collaboration={ROPE}, url={http://a.org/1 http://b.org/2}}")  # fmt: skip
    exported = vault.kb("list", "--format", "bibtex").stdout
    assert r"author = {{\r A}sa {\O}ien and Ji{\v r}{\'i} Wei{\ss}}," in exported
    assert "collaboration = {ROPE}," in exported
    assert "url = {http://a.org/1}," in exported
    assert "noopsort" not in exported
