"""What runs in the researcher's Python: the only part of kb that runs a vault's code.

That Python may be as old as 3.9, and has numpy but none of kb's other dependencies. `start` loads
the `server`, which forks a child to `execute` each job. The child compiles the note's code with
calls that watch it (`rewriting`), and `luck` runs it again if chance may have decided it.
"""
