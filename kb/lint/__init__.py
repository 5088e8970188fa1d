"""Rules that turn a vault into findings."""
