"""The notes that a branch has changed, and what rests on them."""

from typing import NamedTuple

from kb.errors import KbError
from kb.graph.impact import Dependent, impact
from kb.parse.records import ParsedNote
from kb.vault import Note, Vault
from kb.vault.citations import ProblemKind
from kb.vault.classifier import Classifier
from kb.vault.git import GitError, ask_git
from kb.vault.keys import name_key


class BranchImpact(NamedTuple):
    changed: list[Note]
    deleted: list[str]  # paths
    dependents: list[Dependent]


def branch_impact(vault: Vault, ref: str) -> BranchImpact:
    """Return the notes changed or deleted since the branch left `ref`, and what rests on them.

    Changes that are not committed yet count too.
    """
    base = _git(vault, "merge-base", "--end-of-options", ref, "HEAD").strip()
    options = ["--name-only", "-z", "--relative", "--no-renames", "--no-ext-diff"]
    paths = _git(vault, "diff", *options, base, "--")
    paths += _git(vault, "ls-files", "-z", "--others", "--exclude-standard")
    touched = sorted(filter(vault.config.is_note_name, set(paths.split("\0"))))
    changed = [vault.at(path) for path in touched if path in vault]
    deleted = [path for path in touched if not (vault.root / path).exists()]
    return BranchImpact(changed, deleted, impact(vault, changed, _orphaned(vault, deleted)))


def _orphaned(vault: Vault, deleted: list[str]) -> list[Dependent]:
    """Return the notes that name one of the deleted files as a premise."""
    if not deleted:
        return []
    classifier = Classifier(vault.config)
    gone = {name_key(classifier.note(path, ParsedNote()).id.rpartition("/")[2]) for path in deleted}
    return [
        Dependent(note, 1, miss.written)
        for note in vault.notes
        for miss in vault.missed_references(note)
        if note.kind
        and miss.kind is ProblemKind.MISSING
        and note.kind.references[miss.field].premise
        and name_key(miss.written) in gone
    ]


def _git(vault: Vault, *arguments: str) -> str:
    """Return the output of a git command. Raise KbError if it fails."""
    try:
        return ask_git(vault.root, *arguments)
    except GitError as error:
        cause = str(error) or "the two have no commit in common"
        raise KbError(
            f"git cannot compare the branch with that ref: {cause}",
            "in CI, fetch the whole history",
        ) from None
