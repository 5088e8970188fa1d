"""Reading a folder of notes: its configuration, files and names, behind a narrow `Vault`."""

from kb.vault.citations import MENTIONS, Citation
from kb.vault.load import load_vault
from kb.vault.notes import Note
from kb.vault.root import find_root
from kb.vault.schema import Standing
from kb.vault.vault import Vault

__all__ = ["MENTIONS", "Citation", "Note", "Standing", "Vault", "find_root", "load_vault"]
