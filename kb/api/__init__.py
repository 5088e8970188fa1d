"""The operations: one function and one typed result for each command.

A function takes a `Vault` and plain values. One that reads returns its result. One that writes
returns a `Proposal`, which `kb.api.writing.write` shows or applies. A result's fields are its JSON.
"""
