"""What every write has in common: it waits its turn, makes a plan, and shows or applies that."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from kb.api.findings import FindingRow
from kb.api.opening import Tell, read_vault
from kb.api.results import Attached, Result
from kb.edit import transaction
from kb.edit.plan import Notice, Plan
from kb.edit.safety.check import check_plan
from kb.errors import KbError
from kb.lint.new_errors import new_errors
from kb.vault import Vault


class WriteResult(Result, kw_only=True):
    """What every write reports. `Proposal` fills these fields in."""

    written: bool = False  # false after a dry run or a refusal
    changed: list[str] = []  # the files that get a new text, by their new paths
    moved: dict[str, str] = {}
    diff: str | None = None  # of a dry run
    new_errors: list[FindingRow] = []  # the lint errors that the write introduces
    notices: list[Notice] = []

    plan = Attached[Plan]()

    @property
    def is_refused(self) -> bool:
        return False


R = TypeVar("R", bound=WriteResult)


@dataclass(frozen=True)
class Proposal(Generic[R]):
    """A write that is planned and not yet made."""

    plan: Plan
    result: R

    def preview(self) -> R:
        """Return the result with its diff. It is refused whenever the real write would be."""
        check_plan(self.plan)
        self.result.diff = "".join(f"{line}\n" for line in self.plan.diff())
        self._find_new_errors()
        return self._completed()

    def apply(self) -> R:
        """Write the files. Only the holder of the vault's lock may call this."""
        self._find_new_errors()
        transaction.apply(self.plan)
        self.result.written = not self.result.is_refused
        return self._completed()

    def _find_new_errors(self) -> None:
        try:
            self.result.new_errors = list(map(FindingRow.of, new_errors(self.plan)))
        except KbError as error:  # a mistake in a rule of kb.toml should not stop every write
            self.plan.notices.append(Notice(f"kb could not lint this change: {error}"))

    def _completed(self) -> R:
        plan, result = self.plan, self.result
        result.changed = [plan.destination(path) for path in plan.rewrites]
        result.moved, result.notices, result.plan = dict(plan.moves), plan.notices, plan
        return result


def write(root: Path, propose: Callable[[Vault], Proposal[R]], *, dry_run: bool, tell: Tell) -> R:
    """Run a writing operation. The vault is read only once it is this process's turn."""
    if dry_run:
        return propose(read_vault(root, tell)).preview()
    with transaction.writing(root) as recovery_messages:
        for message in recovery_messages:
            tell(message)
        return propose(read_vault(root, tell)).apply()
