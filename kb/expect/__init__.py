"""The assertions that a check's code calls.

`results` and `figures` do not import numpy, so that reading evidence stays quick.
"""
