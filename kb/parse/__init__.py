"""The parser, which turns text into a `ParsedNote` with no I/O and no knowledge of the vault.

`kb.parse.note` is the entry point. It is not imported here, so that a run served from the cache
never loads the YAML and Markdown parsers.
"""
