"""Output is safe for terminals and pipes."""

import os
import subprocess

import pytest
from support import KB, posix_only


@posix_only
def test_a_notes_text_stays_text(vault):
    vault.write({"../.git/HEAD": "", "a,b\n::error::.md": "\x1b[2J [x](100%25%0A::stop%1B.md)"})
    assert "\x1b" not in vault.kb("lint").stdout + vault.kb("graph").stdout
    vault.transcript("""
        $ kb lint --format github
        ::error file=vault/a%2Cb%0A%3A%3Aerror%3A%3A.md,line=1,endLine=1,col=6,endColumn=32,title=broken-link::100%25 ::stop\ufffd.md does not exist
        [exit 1]
    """)


def test_a_closed_pipe_keeps_the_exit_code(vault):
    vault.write({"a.md": "".join(f"[[w{n}]]\n" for n in range(5000))})
    with subprocess.Popen(
        [*KB, "lint", "--all"], cwd=vault.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == 0


@posix_only
@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(faulty, no_color, coloured):
    ours, theirs = os.openpty()
    subprocess.run(
        [*KB, "lint"],
        cwd=faulty.root,
        stdout=theirs,
        env=os.environ | {"NO_COLOR": no_color, "TERM": "xterm"},
    )
    assert (b"\x1b[" in os.read(ours, 4096)) is coloured
