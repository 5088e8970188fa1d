"""What a rule is: a decorated generator of findings, whose docstring is its manual page."""

from collections.abc import Callable, Iterable
from enum import Enum, auto

from msgspec import Struct

from kb.lint import needs
from kb.lint.findings import Finding, Severity
from kb.vault import Note, Vault

Check = Callable[..., Iterable[Finding]]
Need = Callable[[Note, Vault], bool]


class Scope(Enum):
    """What a rule reads, which decides when it has to run again."""

    NOTE = auto()  # one note at a time, and whatever it reaches from there
    PREMISES = auto()  # the graph of premises, however far it goes from some notes
    VAULT = auto()  # anything
    ACKNOWLEDGEMENTS = auto()  # a note's `kb-ok` comments, once the other rules have run


class Rule(Struct, frozen=True, eq=False):
    """A lint rule: its name, its default severity, and the function that checks it."""

    name: str
    severity: Severity
    scope: Scope
    check: Check
    docstring: str
    need: Need = needs.nothing

    @property
    def manual(self) -> str:
        """Return the rule's manual page, which is its docstring without the indentation."""
        import inspect

        return inspect.cleandoc(self.docstring)

    @property
    def summary(self) -> str:
        """Return the first paragraph of the manual page, on one line."""
        return " ".join(self.manual.partition("\n\n")[0].split())


def rule(
    name: str, severity: Severity, need: Need = needs.nothing, *, scope: Scope = Scope.NOTE
) -> Callable[[Check], Rule]:
    """Make a function a rule.

    By default it takes a note and the vault, and is called only for notes that meet its `need`.
    A rule on `PREMISES` takes some notes and the vault, and one on the `VAULT` only that. The
    findings of both give their own `path`.
    """
    return lambda check: Rule(name, severity, scope, check, check.__doc__ or "", need)
