"""Text to `ParsedNote`, with no I/O and no knowledge of the vault around it.

`kb.parse.note` is the entry point. It stays out of this module, so that a run served from the
cache never loads the YAML and Markdown parsers.
"""
