"""The notes that a branch has changed, and what rests on them."""

from typing import NamedTuple

from kb.errors import KbError
from kb.graph.impact import Dependent, impact
from kb.parse.records import ParsedNote
from kb.vault import Note, Vault
from kb.vault.citations import Trouble
from kb.vault.git import GitError, ask_git
from kb.vault.ids import name_key
from kb.vault.notes import Classifier


class BranchImpact(NamedTuple):
    changed: list[Note]
    deleted: list[str]  # paths
    dependents: list[Dependent]


def branch_impact(vault: Vault, ref: str) -> BranchImpact:
    """Since the branch left `ref`, with what is not committed yet."""
    base = _git(vault, "merge-base", "--end-of-options", ref, "HEAD").strip()
    paths = _git(
        vault,
        "diff",
        "--name-only",
        "-z",
        "--relative",
        "--no-renames",
        "--no-ext-diff",
        base,
        "--",
    )
    paths += _git(vault, "ls-files", "-z", "--others", "--exclude-standard")
    touched = sorted(filter(vault.config.is_note_name, set(paths.split("\0"))))
    changed = [vault.at(path) for path in touched if path in vault]
    deleted = [path for path in touched if not (vault.root / path).exists()]
    classifier = Classifier(vault.config)
    gone = {name_key(classifier.note(path, ParsedNote()).id.rpartition("/")[2]) for path in deleted}
    orphaned = [
        Dependent(note, 1, miss.written)
        for note in (vault.notes if gone else ())
        for miss in vault.references(note).misses
        if note.kind
        and miss.trouble is Trouble.MISSING
        and note.kind.references[miss.field].premise
        and name_key(miss.written) in gone
    ]
    return BranchImpact(changed, deleted, impact(vault, changed, orphaned))


def _git(vault: Vault, *arguments: str) -> str:
    try:
        return ask_git(vault.root, *arguments)
    except GitError as error:
        cause = str(error) or "the two have no commit in common"
        raise KbError(
            f"git cannot compare them: {cause}", "in CI, fetch the whole history"
        ) from None
