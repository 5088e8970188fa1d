"""The operation behind `kb init`."""

from functools import partial
from pathlib import Path

from kb.api.opening import Tell
from kb.api.writing import Proposal, WriteResult, write
from kb.edit.new_vault import plan_config, plan_example
from kb.errors import KbError
from kb.vault import Vault


class InitResult(WriteResult):
    root: str


def init(folder: Path, *, example: bool = False, dry_run: bool = False, tell: Tell) -> InitResult:
    """Write a kb.toml, or the example vault, into a folder that need not exist yet."""
    root = folder.resolve()
    if root.exists() and not root.is_dir():
        raise KbError(f"{folder} is a file, not a folder")
    if not dry_run:
        root.mkdir(parents=True, exist_ok=True)
    return write(root, partial(_propose, example=example), dry_run=dry_run, tell=tell)


def _propose(vault: Vault, *, example: bool) -> Proposal[InitResult]:
    plan = plan_example(vault) if example else plan_config(vault)
    return Proposal(plan, InitResult(str(vault.root)))
