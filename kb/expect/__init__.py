"""The assertions that a check's code calls.

Like `kb.runner`, this runs in the researcher's Python, which may be 3.9 and has only numpy.
`results` and `figures` do not import numpy, so that reading evidence stays quick.
"""
