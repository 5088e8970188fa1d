"""One module for each command, named as it is. Its `command` is a function or a Typer group."""
