"""The runner of checks: the only part of kb that runs a vault's code.

`session` picks the checks and stores what they find. `workers` (or `cluster`) takes each `Job`
to a `server` process, which forks a child to `execute` it.
"""
