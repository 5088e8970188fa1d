"""Refusing a write that would make a private note or file public."""

from kb.edit.plan import Plan
from kb.errors import KbError
from kb.privacy.notes import NotePrivacy
from kb.privacy.places import PathPrivacy
from kb.privacy.reasons import Reason
from kb.vault import Note

_HELP = {
    Reason.KEPT_OUT: "first add its new place to `exclude` in kb.toml, or to .gitignore",
    Reason.GIT_IGNORED: "first add its new place to .gitignore",
    Reason.OBSIDIAN_PUBLISH: "first exclude its new place in Obsidian too",
    Reason.OBSIDIAN_FILES: "first exclude its new place in Obsidian too",
}
_DEFAULT_HELP = "to keep it private, first set `private: true` in it"


def refuse_exposure(plan: Plan) -> None:
    """Raise KbError if the plan would make a private note or file public."""
    before, after = plan.vault, plan.outcome()
    was, now = NotePrivacy(before), NotePrivacy(after)
    # Without a move, a write can expose only the notes that it rewrites, or a source text.
    rewritten = plan.rewrites
    paths = [note.path for note in before.notes if plan.moves or note.path in rewritten]
    if not (paths or plan.moves):
        return
    reasons = {path: why for path in paths if (why := was.reason(before.at(path)))}
    reasons |= dict.fromkeys(was.source_texts, Reason.SOURCE_TEXT)
    reasons |= PathPrivacy(plan.root, before.config).private(plan.moved_files())
    exposed = {}
    for path, reason in reasons.items():
        new = plan.destination(path)
        if not (now.reason(after.at(new)) if new in after else new in now.source_texts):
            exposed[new] = path, reason
    still_private = PathPrivacy(plan.root, before.config, plan.moves.origin).private(exposed)
    for new, (path, reason) in exposed.items():
        if new not in still_private and not _is_harmless(before.get(path), reason, was):
            then = "after this change" if new == path else f"as {new}"
            raise KbError(
                f"{path} is private, since {reason}, and {then} it would not be",
                _HELP.get(reason, _DEFAULT_HELP),
            )


def _is_harmless(note: Note | None, reason: Reason, privacy: NotePrivacy) -> bool:
    """Return whether a file only seemed private, for being outside Obsidian's included folders.

    Those folders choose notes. They keep no attachment private.
    """
    if reason is not Reason.NOT_INCLUDED:
        return False
    return note is None or (privacy.mode == "marked" and privacy.reason(note) is None)
