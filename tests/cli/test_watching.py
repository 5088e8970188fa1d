"""`kb lint --watch`, as a real process."""

import re
import subprocess

from support import KB


def test_watching_lints_again_after_each_change(vault):
    vault.write({"a.md": "[[b]]"})
    command = [*KB, "lint", "--watch", "--format", "concise"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=vault.root, encoding="utf-8", **pipes) as watch:

        def next_run():
            lines = iter(watch.stdout.readline, "")
            return list(iter(lambda: re.sub(".*watching.*\n", "", next(lines)), ""))

        try:
            assert next_run() == ["a.md:1:1: warning: there is no note named b [unwritten-note]\n"]
            vault.write({"kb.toml": "exclude ="})
            assert next_run()[0].startswith("error: kb.toml")
            vault.write({"b.md": "", "kb.toml": ""})
            assert [] in (next_run() for _ in range(2))
        finally:
            watch.terminate()
