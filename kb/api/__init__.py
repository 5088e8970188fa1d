"""What `import kb` offers to a script. docs/api.md is its manual."""

from kb.api.knowledge_base import KnowledgeBase, open_vault

__all__ = ["KnowledgeBase", "open_vault"]
