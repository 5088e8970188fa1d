"""The results of operations, for a person to read."""
