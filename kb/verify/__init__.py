"""`kb verify`: from the checks in notes to stored evidence.

`session` picks the checks and stores what they find. `workers` (or `cluster`) takes each job to a
process of `kb.runner`, in the Python that `interpreters` chooses.
"""
