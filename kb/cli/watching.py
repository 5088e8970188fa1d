"""Doing something again whenever the vault changes, until Ctrl-C."""

import contextlib
import gc
import sys
import time
from collections.abc import Callable
from pathlib import Path

from kb.cli.terminal import print_failure, print_note, uses_colour
from kb.errors import KbError
from kb.vault import Vault, load_vault
from kb.vault.watching import changes, matters

_CLEAR_SCREEN = "\x1b[H\x1b[2J"


def keep_running(root: Path, work: Callable[[Vault], object], format: str) -> None:
    """Call `work` on the vault now and after each change to it, until Ctrl-C."""
    vault = None
    with contextlib.suppress(KeyboardInterrupt):
        for paths in changes(root):
            if vault and not any(matters(vault, path) for path in paths):
                continue
            if format == "text" and uses_colour(sys.stdout):
                print(_CLEAR_SCREEN, end="", flush=True)
            try:
                work(vault := load_vault(root, vault))
            except KbError as error:  # a half-typed kb.toml is soon mended
                print_failure(error, as_json=format == "json")
            print_note(f"watching since {time.strftime('%X')}; Ctrl-C stops")
            gc.collect()
