"""The PDF that an entry names becomes its note's source text."""

import pytest
from sample_papers import WORDS, added, pdf_of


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
    vault.write({"../r.bib": f"@misc{{a, title={{T}}, file={{{pdf}}}}}"})
    vault.transcript("""
        $ kb add ../r.bib
        literature/LIT-001.md  added  T
        [stderr]
        note: these PDFs are not in the vault, or share a name with others, so quotations from them are unchecked. List a folder that contains them under `source_folders` in kb.toml, and add the library again:
          literature/LIT-001.md: …/home/a.pdf
        …
    """)
    assert "a.pdf" not in vault.read("literature/LIT-001.md")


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
