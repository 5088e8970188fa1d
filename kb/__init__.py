"""Lint, graph and verify a Markdown knowledge base. Start with `open_vault`."""

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from kb.errors import KbError
    from kb.knowledge_base import KnowledgeBase, init, open_vault
    from kb.vault import Note

__version__ = "0.1.0"
__all__ = ["KbError", "KnowledgeBase", "Note", "init", "open_vault"]

_HOMES = dict.fromkeys(__all__, "knowledge_base") | {"KbError": "errors", "Note": "vault"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'kb' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"kb.{_HOMES[name]}"), name)
