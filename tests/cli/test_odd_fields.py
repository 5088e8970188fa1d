"""Whatever shape a field has, every command either works or says why not."""

import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from support import Folder, note
from typer.testing import CliRunner

from kb.cli.app import build_app
from kb.errors import KbError

FIELDS = "status title source paper extends superseded_by promote_when claims review history version date tags aliases formerly citekey text number id kind provenance deps summary authors year"
VALUES = [
    "", "[]", "{}", "[[]]", "[[a], [b]]", "[[a]]", "{a: b}", "[{a: [b]}]", "{rule: [x]}", "[{rule: pending}, 7]", "[{text: x, premises: [y]}]", "[{text: x, premises: {a: [b]}}]",
    "LIT-1", "[LIT-1, THEORY-1]", "'[[LIT-001#x|y]]'", "'[x](LIT-001.md)'", "Superseded by LIT-2", "Proposed", "Active", "' '", "²", "-1", "1e999", '"a\\0b"', "../x.md", "a.md", "9" * 5000,
]  # fmt: skip
COMMANDS = [
    "lint", "lint --format sarif", "graph THEORY-1", "graph --format svg", "graph --format graphml", "show THEORY-1", "show LIT-1 --format json", "next", "search x",
    "list --sort date,version,tags --fields source,age_days,verified,reviewed", "list --where version>1 --format bibtex", "impact LIT-1", "why ADR-1 lem-a", "lint --fix",
    "review THEORY-1 --by x", "promote THEORY-1 --force --because x", "supersede LIT-1 LIT-2 --because x --repoint", "status ADR-1 Rejected --because x",
    "new lit T", "mv LIT-1 LIT-9", "mv a.md b/c.md", "mv lem-a lem-b",
]  # fmt: skip
frontmatter = st.dictionaries(st.sampled_from(FIELDS.split()), st.sampled_from(VALUES), max_size=5)


@settings(max_examples=40)
@given(st.lists(frontmatter, min_size=5, max_size=5))
def test_no_command_crashes(fields):
    usual = {
        "LIT-001.md": {"status": "Active"},
        "THEORY-001.md": {"status": "Proposed", "source": "LIT-1"},
        "ADR-001.md": {},
        "lem-a.md": {"kind": "lemma"},
        "a.md": {},
    }
    with tempfile.TemporaryDirectory() as folder:
        vault = Folder(Path(folder).resolve()).write({"LIT-002.md": note(status="Active")})
        vault.write(
            {
                path: note("[[a]] LIT-1 [@x]", **own | odd)
                for (path, own), odd in zip(usual.items(), fields, strict=True)
            }
        )
        for command in COMMANDS:
            error = (
                CliRunner().invoke(build_app(), ["-C", str(vault.root), *command.split()]).exception
            )
            if error and not isinstance(error, KbError | SystemExit):
                raise AssertionError(command) from error
