"""`expect.forall`: statements about all real numbers in a range.

These modules import sympy, z3 and flint, so only a check that calls `forall` loads them, and each
of the last two only if its statement needs it.
"""
