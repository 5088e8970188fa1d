"""Asking git a question."""

import subprocess
from pathlib import Path


class GitError(Exception):
    """A failure of git. The message is the first line of git's own, and may be empty."""


def ask_git(folder: Path, *arguments: str, input: str = "", answers: tuple[int, ...] = (0,)) -> str:
    """Return what git prints. Raise GitError unless its exit code is among `answers`.

    Nothing in the repository changes.
    """
    # A file-system monitor is a program that the repository names.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(folder)]
    try:
        result = subprocess.run(
            [*command, *arguments], input=input.encode(errors="replace"), capture_output=True
        )
    except OSError:
        raise GitError("git is not installed") from None
    if result.returncode not in answers:
        raise GitError(result.stderr.decode(errors="replace").strip().partition("\n")[0])
    return result.stdout.decode(errors="replace")
