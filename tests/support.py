"""What the tests share: a vault on disk, and the real `kb` command to run in it."""

import json
import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from kb.lint.engine import lint
from kb.vault import load_vault

PROJECT = Path(__file__).parent.parent
DOCS = PROJECT / "docs"
SHARED = PROJECT.parent / "shared"
KB = [sys.executable, "-m", "kb"]

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the reference vaults are not beside this checkout"
)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symlinks, signals or fork")


def is_skipped(is_there):
    """CI installs every program, so there a missing one is a failure."""
    return not is_there and not os.environ.get("KB_TEST_EVERYTHING")


def needs(program, is_there):
    return pytest.mark.skipif(
        is_skipped(is_there), reason=f"needs {program}, which .ci/run installs"
    )


def note(body="", **fields):
    """A note's text. Field values are YAML."""
    lines = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f"---\n{lines}---\n{textwrap.dedent(body)}"


def block(info, code):
    return f"\n```python {info}\n{textwrap.dedent(code).strip()}\n```\n"


def fenced(page, language):
    return [
        code
        for _, code in re.findall(
            rf"(?ms)^(`{{3,}}){language}\n(.*?)^\1$", (DOCS / page).read_text("utf-8")
        )
    ]


def matches(expected, printed):
    """Compare texts. `…` stands for any text, and on a line of its own for any lines, or none."""
    parts = re.split(r"(?m)^…\n|…", expected)
    return re.fullmatch(".*".join(map(re.escape, parts)), printed, re.DOTALL) is not None


def as_transcript(result):
    """Write what a command printed, and its exit code, as a transcript shows them."""
    text = result.stdout
    if result.stderr:
        text += f"[stderr]\n{result.stderr}"
    if result.returncode:
        text += f"[exit {result.returncode}]\n"
    return text


def is_shown_in_test(shown, result):
    """Spacing, streams and the exit code all count. A path may have either kind of slash."""
    if exit_line := re.search(r"(?m)^\[exit (\d+)\]\n\Z", shown):
        shown, code = shown[: exit_line.start()], int(exit_line[1])
    else:
        code = 0
    stdout, _, stderr = shown.replace(os.sep, "/").partition("[stderr]\n")
    return (
        result.returncode == code
        and matches(stdout, result.stdout.replace(os.sep, "/"))
        and matches(stderr, result.stderr.replace(os.sep, "/"))
    )


def is_shown_in_manual(shown, result):
    """Only the words count, since the manual shows neither streams nor exit codes."""
    words = "…".join(" ".join(part.split()) for part in shown.split("…"))
    return matches(words, " ".join(f"{result.stdout} {result.stderr}".split()))


class Folder:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def edit(self, name, old, new):
        text = self.read(name)
        assert old in text
        return self.write({name: text.replace(old, new)})

    def snapshot(self):
        return {
            p.relative_to(self.root).as_posix(): p.read_bytes()
            for p in self.root.rglob("*")
            if p.is_file()
        }

    def open(self):
        return load_vault(self.root)

    def lint(self, **options):
        return lint(self.open(), **options)

    def findings(self, **options):
        return [(f.rule, f.path, f.span.line) for f in self.lint(**options)]

    def edges(self):
        vault = self.open()
        return {(n.id, c.relation, c.target.id) for n in vault.notes for c in vault.edges_from(n)}

    def kb(self, *arguments, env=None, cwd=None, **options):
        result = subprocess.run(
            [*KB, *map(str, arguments)],
            cwd=cwd or self.root,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            **options,
        )
        assert "Traceback" not in result.stderr
        return result

    def transcript(self, text, *, from_manual=False, **options):
        """Run each `$ kb` line, and check that it prints the lines below it.

        `…` stands for any text. What goes to standard error follows a line `[stderr]`, and a
        last line `[exit N]` gives an exit code other than 0. Return the last command's result.
        """
        __tracebackhide__ = True
        before, *steps = re.split(r"(?m)^\$ ", textwrap.dedent(text))
        assert not before.strip(), "a transcript starts with `$ `"
        assert steps, "a transcript needs a command"
        is_shown = is_shown_in_manual if from_manual else is_shown_in_test
        for step in steps:
            command, *lines = step.rstrip().split("\n")
            program, *arguments = shlex.split(command)
            assert program == "kb", f"a transcript runs only kb, not {program}"
            shown = "".join(f"{line}\n" for line in lines)
            result = self.kb(*arguments, **options)
            if not is_shown(shown, result):
                pytest.fail(
                    f"$ {command}\n--- expected\n{shown}--- printed\n{as_transcript(result)}"
                )
        return result

    def article(self, name):
        """Build the site, and return the HTML of the article on the page of the note `name`."""
        assert self.kb("site", "../site").returncode == 0
        html = self.read(f"../site/notes/{name}.html")
        return html.partition("<article")[2].partition("</article>")[0]

    def git(self, *arguments):
        subprocess.run(["git", "-C", self.root, *arguments], check=True, capture_output=True)
        return self

    def commit(self, files):
        return self.write(files).git("add", "-A").git("commit", "-m", "A change")

    def json(self, *arguments, **options):
        result = self.kb(*arguments, "--format", "json", **options)
        assert result.returncode in (0, 1), result.stderr
        return json.loads(result.stdout)
