"""Promotion conditions, the worklist, changes of status, and stamping a review."""
