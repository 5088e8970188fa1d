"""Reading a vault for an operation."""

import os
from collections.abc import Callable
from pathlib import Path

from kb.vault import Vault, load_vault
from kb.vault.root import PENDING_FILE, STAGING_FILE, UNDOING_FILE

Tell = Callable[[str], object]  # passes a remark on to the user at once


def read_vault(root: Path, tell: Tell) -> Vault:
    if any(os.path.lexists(root / name) for name in (PENDING_FILE, STAGING_FILE, UNDOING_FILE)):
        tell("an interrupted change is pending: the next command that writes finishes or undoes it")
    return load_vault(root)
