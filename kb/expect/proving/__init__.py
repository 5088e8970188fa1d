"""`expect.forall`: statements about all real numbers in a range.

These modules import sympy, z3 and flint, so only a check that calls `forall` loads them, and the
last two only if sympy does not settle its statement.
"""
