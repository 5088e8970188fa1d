"""A command imports only what it needs."""

import subprocess
import sys


def test_a_clean_lint_loads_nothing_heavy(example):
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "kb", "lint"],
        cwd=example.root,
        capture_output=True,
        text=True,
    ).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "kb.lint.engine" in loaded
    assert not loaded & {"numpy", "networkx", "rich", "pydantic", "rapidfuzz"}


def test_the_rules_load_no_parser():
    script = "import sys, kb.lint.engine; sys.exit(bool({'yaml', 'pyromark'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
