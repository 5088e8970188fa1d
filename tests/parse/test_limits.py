"""Hostile input, run as a real command under caps on memory and processor time."""

import os
import sys

import pytest
from support import note, posix_only

BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
MB = 1_000_000


def limit_resources():
    """Limit this process to 30 seconds of processor time and, on Linux, 1 GiB of memory."""
    import resource

    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def lint_beside_a_broken_link(vault):
    """Return the findings about big.md, after asserting that lint still checks another note."""
    vault.write({"other.md": "[[big]] [gone](gone.md)"})
    findings = vault.json("lint", preexec_fn=limit_resources)["findings"]
    assert [f["rule"] for f in findings if f["path"] == "other.md"] == ["broken-link"]
    assert vault.kb("lint", preexec_fn=limit_resources).returncode == 1
    return [f for f in findings if f["path"] != "other.md"]


REFUSED = {
    "alias bomb": (lambda: f"---\n{BOMB}---\n", "bad-frontmatter", "100,000 values"),
    "long alias": (
        lambda: f"---\na: &a {'x' * 500_000}\nb: [{'*a, ' * 50_000}]\n---\n",
        "bad-frontmatter",
        "100,000 values",
    ),
    "deep flow": (lambda: note(a="[" * 50_000), "bad-frontmatter", "64 levels"),
    "deep block": (
        lambda: "---\na:\n" + "- " * 50_000 + "x\n---\n",
        "bad-frontmatter",
        "64 levels",
    ),
    "deep aliases": (
        lambda: (
            "---\na0: &a0 x\n"
            + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 200))
            + "---\n"
        ),
        "bad-frontmatter",
        "64 levels",
    ),
    "large frontmatter": (lambda: note(a="x" * 2 * MB), "bad-frontmatter", "1 MiB"),
    "large note": (lambda: "x" * 17 * MB, "unreadable-note", "16 MiB"),
    "binary": (lambda: b"\x89PNG\r\n\x1a\n\0\0", "unreadable-note", "binary"),
    "utf-16": (lambda: "# Title".encode("utf-16"), "unreadable-note", "UTF-16"),
    "latin-1": (lambda: "# Café".encode("latin-1"), "unreadable-note", "0xe9"),
    "conflict": (
        lambda: "a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> other\n",
        "merge-conflict",
        "conflict",
    ),
    "conflict in yaml": (
        lambda: "---\n<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> b\n---\n",
        "merge-conflict",
        "conflict",
    ),
}


@posix_only
@pytest.mark.parametrize("name", REFUSED)
def test_one_finding_names_the_cause(vault, name):
    content, rule, words = REFUSED[name]
    (finding,) = lint_beside_a_broken_link(vault.write({"big.md": content()}))
    assert finding["rule"] == rule
    assert words in finding["message"]


ACCEPTED = {
    "long line": lambda: "word é " * (10 * MB // 8),
    "long word": lambda: "A" * 10 * MB,
    "links on one line": lambda: "é [[other]] " * 100_000,
    "codes on one line": lambda: "AB-1 " * 100_000,
    "open brackets": lambda: "[" * 50_000,
    "open wikilinks": lambda: "[[a " * 50_000,
    "open links": lambda: "[a](" * 50_000,
    "open comments": lambda: "x <!-- " * 50_000,
    "many comments": lambda: "%% a %% <!-- x-ok: a -->\n" * 50_000,
    "nested quotes": lambda: "> " * 50_000 + "x",
    "many headings": lambda: "## Status\n<!-- a -->\n" * 50_000,
    "quotations": lambda: '"a b c d e" (AB-1) ' * 20_000,
    "steps": lambda: (
        "## Assumptions\n\n[F1] a\n\n## Proof\n\n"
        + "".join(f"{n // 999}.{n % 999} [F1]\n\n" for n in range(50_000))
        + "∎"
    ),
    "hashes": lambda: "#" * MB + " ^" * MB,
    "shown conflict": lambda: "```\n<<<<<<< HEAD\n=======\n>>>>>>> b\n```\n",
}


@posix_only
@pytest.mark.parametrize("name", ACCEPTED)
def test_large_input_below_the_limits_is_read(vault, name):
    found = lint_beside_a_broken_link(
        vault.write({"big.md": ACCEPTED[name]() + "\n\n[last](last.md)\n"})
    )
    assert [f["target"] for f in found if f["rule"] != "unclosed-comment"] == ["last.md"]


@posix_only
@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: path.symlink_to("big.md"), "symlink"),
        (lambda path: path.symlink_to("nowhere.md"), "symlink"),
        (lambda path: os.mkfifo(path), "pipe"),
        (lambda path: path.symlink_to("/dev/zero"), "device"),
    ],
)
def test_a_note_that_is_not_a_regular_file_is_unreadable(vault, make, words):
    make(vault.root / "big.md")
    (finding,) = lint_beside_a_broken_link(vault)
    assert finding["rule"] == "unreadable-note"
    assert words in finding["message"]
