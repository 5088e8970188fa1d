"""Asking questions of a vault: the expression language, and lists of notes."""
