"""The moves that kb refuses to plan."""

import os
import posixpath
from pathlib import Path

from kb.edit.move.links import LinkRewriter
from kb.edit.plan import Plan
from kb.edit.transaction import is_inside
from kb.errors import KbError
from kb.evidence.store import FOLDER as EVIDENCE_FOLDER
from kb.evidence.store import assess
from kb.parse.records import FaultKind
from kb.spelling import fold
from kb.vault import Note, Vault
from kb.vault.files import would_list
from kb.vault.root import CONFIG_FILE, LURIA_FILE


def refuse_bad_place(vault: Vault, old: str, new: str) -> None:
    """Raise KbError if `old` must stay where it is, or `new` is taken or not allowed."""
    root = vault.root
    if old == new or new.startswith(f"{old}/"):
        place = "where it is" if old == new else "a place inside itself"
        raise KbError(f"cannot move {old} to {place}")
    if any(part.startswith(".") for path in (old, new) for part in path.split("/")):
        raise KbError("kb does not move hidden files, or move files to a hidden name or folder")
    for path in old, new:
        if fold(path) in (CONFIG_FILE, LURIA_FILE):
            raise KbError(f"{path} holds the vault's settings, and kb moves nothing from or to it")
    if old == EVIDENCE_FOLDER and any(assess(vault, note).evidence for note in vault.notes):
        raise KbError(f"kb reads the results of checks from {old}/, so that folder has to stay")
    if not (is_inside(root, old) and is_inside(root, new)):
        raise KbError(f"cannot move {old} to {new}: a symlink leads one of them out of the vault")
    folder = (root / new).parent
    if not folder.is_dir():
        return
    for name in os.listdir(folder):
        path = posixpath.join(posixpath.dirname(new), name)
        if fold(path) == fold(new) and path != old:
            raise KbError(f"{path} exists already, and kb overwrites nothing")


def refuse_broken_symlinks(vault: Vault, plan: Plan) -> None:
    """Raise KbError if a symlink in the vault would no longer lead to its target."""
    for path in vault.files.symlinks:
        link = os.readlink(vault.root / path)
        target = os.path.abspath((vault.root / path).parent / link)
        if Path(target).is_relative_to(vault.root):
            target = str(
                vault.root / plan.destination(Path(target).relative_to(vault.root).as_posix())
            )
        if os.path.abspath((vault.root / plan.destination(path)).parent / link) != target:
            raise KbError(
                f"this move would break the symlink {path}",
                "remove it first, and create it again after the move",
            )


def refuse_lost_identity(
    rewriter: LinkRewriter, was: Note, now: Note, *, with_folder: bool
) -> None:
    """Raise KbError if a moved note would leave the vault, lose its kind or take a used id.

    A note with a merge conflict may not change its id. One that moves with its folder
    (`with_folder`) must keep that folder's settings.
    """
    before, after = rewriter.before, rewriter.after
    if not would_list(before.root, before.config, now.path):
        raise KbError(f"{now.path} would not be a note in the vault: it is ignored or excluded")
    if was.kind and was.id != now.id and (conflict := was.parsed.fault(FaultKind.CONFLICT)):
        raise KbError(
            f"{was.path}:{conflict.span.line}: {conflict.message}",
            f"if two branches each made a {was.id}, save one of them as {was.id}-other.md first",
        )
    if was.kind and was.kind is not now.kind:
        if was.kind.numbered and not was.kind.file_name:
            help = f"start the name with {was.id}-, and keep its folder if the kind has one"
        else:
            help = "keep its prefix, and its folder if the kind has one"
        raise KbError(f"{was.path} is of kind {was.kind.name}, and {now.path} would not be", help)
    if with_folder and before.config.folder_of(was.path) != after.config.folder_of(now.path):
        raise KbError(
            f"kb.toml has other settings for the folder of {now.path}",
            "add it under [folders] first",
        )
    if (
        now.kind
        and was.id != now.id
        and (holder := before.names.code(now.id))
        and holder.note is not was
    ):
        raise KbError(f"{now.id} is taken by {holder.path}", "choose another")
