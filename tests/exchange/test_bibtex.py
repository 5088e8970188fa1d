"""`kb add` reads BibTeX as exporters write it."""

import json

import pytest
from sample_papers import added, fields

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
    vault.write({"../r.bib": "@book{a,\n title={T}},\n year={2001}\n}"})
    vault.transcript("""
        $ kb add ../r.bib
        [stderr]
        error: ../r.bib:1: cannot read this entry: a brace closes it before its year
          help: check its braces and commas
        [exit 2]
    """)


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
