"""Add papers to a vault, read their fields back, and make PDFs for them."""

from fpdf import FPDF


def fields(vault, id):
    return {
        name: field.value
        for name, field in vault.open().find(id).parsed.fields.items()
        if name not in ("date", "status", "bibtex")
    }


def added(vault, text, name="r.bib"):
    result = vault.write({f"../{name}": text}).kb("add", f"../{name}")
    assert result.returncode == 0, result.stderr
    return [fields(vault, note.id) for note in vault.open().notes]


def pdf_of(words):
    pdf = FPDF()
    pdf.set_font("Times", size=11)
    pdf.add_page()
    pdf.cell(text=words)
    return bytes(pdf.output())


WORDS = "Every knot weakens the rope that it is tied in."
