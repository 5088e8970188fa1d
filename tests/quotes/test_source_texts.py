"""Which files may be read as the text of a source."""

from sample_papers import WORDS, pdf_of
from support import note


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
