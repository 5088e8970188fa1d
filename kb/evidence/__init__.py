"""Stored results of checks: their format, their freshness, and the verdict that they give."""
