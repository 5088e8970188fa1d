"""Comparing what a note quotes with the text of the paper that it cites."""
