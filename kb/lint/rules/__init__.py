"""Every rule, by subject. A docstring's examples are files, each led by `==> name <==`.

A test writes the files under "Wrong:", expects the rule to fire, lays the files under "Right:"
over them, and expects a clean vault.
"""

from kb.lint.rules import (
    acknowledgements,
    checks,
    dependencies,
    fields,
    files,
    ids,
    links,
    premises,
    promotion,
    proofs,
    quotations,
    references,
    reviews,
    values,
)

__all__ = [
    "acknowledgements",
    "checks",
    "dependencies",
    "fields",
    "files",
    "ids",
    "links",
    "premises",
    "promotion",
    "proofs",
    "quotations",
    "references",
    "reviews",
    "values",
]
