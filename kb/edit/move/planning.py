"""Renaming, renumbering and moving, with everything that names what moves."""

import os
import posixpath
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kb.edit.apply_changes import apply_changes, edits_for
from kb.edit.canvas import canvases, cards_of, edits_in_canvas
from kb.edit.digests import update_digests
from kb.edit.fields import add_item, remove_item, set_field
from kb.edit.file_names import require_possible
from kb.edit.move.links import LinkRewriter
from kb.edit.move.mentions import Mention, remaining_mentions
from kb.edit.move.refusals import refuse_bad_place, refuse_broken_symlinks, refuse_lost_identity
from kb.edit.numbering import Numbering
from kb.edit.plan import Notice, Plan
from kb.edit.references import Reference
from kb.edit.shared_ids import require_one
from kb.edit.text import Edit, Source
from kb.errors import KbError
from kb.parse.codes import CODE_SHAPED, as_code
from kb.spelling import fold
from kb.vault import Note, Vault
from kb.vault.moves import Moves
from kb.vault.names import join
from kb.vault.root import path_from_root
from kb.wording import count

_CODE_IN_NAME = re.compile(rf"{CODE_SHAPED}|[0-9]+")


class Move(NamedTuple):
    """A planned move, with the ids and the names that it changes."""

    plan: Plan
    ids: dict[str, str]  # the new id for each one that changes
    new_names: dict[tuple[str, str], str]  # what references now say, by note path and old name
    ambiguous: list[Mention]  # citations of an id that several files had, which are left alone


def plan_move(vault: Vault, old: str, new: str, here: Path | None = None) -> Move:
    """Plan the move of one note, file or folder.

    `old` is a path or an id. `new` is a path, a folder, a bare name or a code. Paths start
    from `here`, which is by default the current folder.
    """
    here = here or Path.cwd()
    given = path_from_root(vault.root, old, here)
    path = given or require_one(vault, old).path
    return plan_moves(
        Plan(vault), {path: _destination(vault, path, new, here, as_typed=bool(given))}
    )


def plan_numbering(vault: Vault) -> Move:
    """Plan to give every temporary note the next number of its kind, oldest first."""
    plan = Plan(vault)
    numbering, moves = Numbering(plan), {}
    for note in sorted(vault.notes, key=lambda note: note.parsed.text("date")):
        if note.kind and note.kind.numbered and "-tmp" in note.id:
            moves[note.path] = _renumbered_path(note, numbering.take(note.kind))
    return plan_moves(plan, moves)


def renamed_path(vault: Vault, note: Note, name: str) -> str:
    """Return a note's path once it has `name`: a code, a file name, or a path from the root."""
    if note.kind and note.kind.numbered and (code := as_code(name)):
        return _renumbered_path(note, code)
    folder = "" if "/" in name else posixpath.dirname(note.path)
    return join(folder, _with_extension(vault, note, name))


def _with_extension(vault: Vault, note: Note, name: str) -> str:
    return name if vault.config.is_note_name(name) else name + posixpath.splitext(note.path)[1]


def _renumbered_path(note: Note, code: str) -> str:
    """Return a note's path with `code` in place of its old one.

    The file's name keeps its words. In a decision log it starts with the number alone.
    """
    folder, name = posixpath.split(note.path)
    number = code.partition("-")[2]
    name = _CODE_IN_NAME.sub(
        lambda old: number.zfill(len(old[0])) if old[0].isdecimal() else code, name, count=1
    )
    return posixpath.join(folder, name)


def _destination(vault: Vault, path: str, new: str, here: Path, *, as_typed: bool) -> str:
    """Return the path from the root that the user means by moving `path` to `new`.

    `as_typed` says that the source was given as a path and not as an id.
    """
    note, folder = vault.get(path), posixpath.dirname(path)
    if note and note.kind and note.kind.numbered and (code := as_code(new)):
        return _renumbered_path(note, code)
    existing = path_from_root(vault.root, new, here)
    # On macOS a folder that is changing its letter case seems to exist already.
    if (
        existing is not None
        and os.path.isdir(vault.root / existing)
        and fold(existing) != fold(path)
    ):
        return posixpath.join(existing, posixpath.basename(path))
    if new.endswith(("/", os.sep)) and not (vault.root / path).is_dir():
        new += posixpath.basename(path)
    is_bare = Path(new).name == new
    if note and not vault.config.is_note_name(new):
        new, as_typed = _with_extension(vault, note, new), False
    if is_bare and not as_typed:
        return posixpath.join(folder, new)
    base = here if here.is_relative_to(vault.root) else vault.root
    typed = Path(os.path.abspath(here / new))
    place = typed if typed.is_relative_to(vault.root) else Path(os.path.abspath(base / new))
    if not place.is_relative_to(vault.root):
        raise KbError(f"{new} is outside the vault")
    return place.relative_to(vault.root).as_posix()


def plan_moves(plan: Plan, moves: dict[str, str]) -> Move:
    """Add the moves, given by paths from the root, and all their rewrites to an empty plan."""
    vault = plan.vault
    plan.moves = Moves(moves)
    for old, new in moves.items():
        require_possible(vault.root, new)
        refuse_bad_place(vault, old, new)
    refuse_broken_symlinks(vault, plan)
    rewriter = LinkRewriter(plan)
    for was, now in rewriter.moved.items():
        refuse_lost_identity(rewriter, was, now, with_folder=was.path not in moves)
    _rewrite_notes(plan, rewriter)
    _rewrite_canvases(plan, rewriter)
    renamed = {was: now for was, now in rewriter.moved.items() if was.id != now.id}
    for was, now in renamed.items():
        if was.kind and not was.parsed.damaged:
            fields = ["id", "number", "formerly", *dict(was.kind.fields_with("is_id"))]
            change = partial(_with_new_id, rewriter=rewriter, was=was, now=now)
            plan.change_fields(was, fields, change)
    update_digests(plan)
    _report_guessed(plan, rewriter)
    ids = {was.id: now.id for was, now in renamed.items() if not vault.names.holders(was.id)}
    return Move(plan, ids, rewriter.new_names, _report_ambiguous(plan, rewriter))


def report_mentions(move: Move) -> list[Mention]:
    """Return the lines that will still mention an old name, and add notices to the plan.

    Call it once the plan is complete.
    """
    listed = {(mention.path, mention.line) for mention in move.ambiguous}
    found = remaining_mentions(move.plan)
    mentions = [mention for mention in found if (mention.path, mention.line) not in listed]
    if mentions:
        text = f"the old name is left on {count(len(mentions), 'line')} that kb does not rewrite:"
        move.plan.notices.append(Notice(text, list(map(str, mentions))))
    skipped = [
        path
        for path in move.plan.moved_files()
        if move.plan.vault.config.is_note_name(path) and path not in move.plan.vault
    ]
    if skipped:
        text = "the vault skips these files, so they move with their own links as they are:"
        move.plan.notices.append(Notice(text, list(map(move.plan.destination, sorted(skipped)))))
    return mentions


def _rewrite_notes(plan: Plan, rewriter: LinkRewriter) -> None:
    changes = {
        note: found
        for note in plan.vault.notes
        if (found := list(rewriter.changes(note, rewriter.moved.get(note, note))))
    }
    for note, change in list(rewriter.fragment_changes(changes)):
        changes.setdefault(note, []).append(change)
    for note, found in changes.items():
        apply_changes(plan, note, found)


def _rewrite_canvases(plan: Plan, rewriter: LinkRewriter) -> None:
    for path, text in canvases(plan):
        edits: list[Edit] = []
        for card in cards_of(text):
            if card.is_text:
                was, now = card.as_note(path), card.as_note(plan.destination(path))
                found = edits_for(list(rewriter.changes(was, now)), Source(card.value), was)
            elif (new := plan.destination(card.value)) != card.value:
                found = [Edit(0, len(card.value), new)]
            else:
                continue
            if found:
                edits += edits_in_canvas(text, card, found)
        plan.write(path, Source(text).apply(edits))


def _as_mentions(plan: Plan, references: list[tuple[str, Reference]]) -> list[Mention]:
    """Return where references will be after the move. Each comes with its note's path."""
    mentions = (
        Mention(plan.destination(path), reference.span.line, reference.written)
        for path, reference in references
    )
    return list(dict.fromkeys(mentions))


def _report_guessed(plan: Plan, rewriter: LinkRewriter) -> None:
    """Add a notice of the rewritten links that were ambiguous, since lint will no longer say so."""
    if found := _as_mentions(plan, rewriter.guessed):
        text = (
            f"{count(len(found), 'link')} could mean several files. Each is rewritten to lead"
            " where it led, to the one with the shortest path, so check that it was meant:"
        )
        plan.notices.append(Notice(text, list(map(str, found))))


def _report_ambiguous(plan: Plan, rewriter: LinkRewriter) -> list[Mention]:
    """Return the citations of a shared id that are left alone, and add a notice of them."""
    found = _as_mentions(plan, rewriter.ambiguous)
    if found:
        text = (
            f"{count(len(found), 'citation')} of an id that several files had could mean any of"
            " them. Each is left as it is, so check it:"
        )
        plan.notices.append(Notice(text, list(map(str, found))))
    return found


def _with_new_id(text: str, rewriter: LinkRewriter, was: Note, now: Note) -> str:
    """Return a note's text with its new id in its fields, and its old code under `formerly`."""
    assert was.kind
    parsed, number = was.parsed, now.id.partition("-")[2]
    for name, _ in was.kind.fields_with("is_id"):
        if name in parsed.fields:
            text = set_field(text, name, now.id)
    if not was.kind.numbered:
        return text
    if as_code(parsed.text("id")) == was.id:
        text = set_field(text, "id", now.id)
    if "number" in parsed.fields and number.isdecimal():
        text = set_field(text, "number", int(number))
    earlier = [as_code(str(code)) for code in parsed.items("formerly")]
    is_kept_by_another = rewriter.after.names.typed(was.id) is not None
    if was.id not in earlier and not is_kept_by_another:
        text = add_item(text, "formerly", was.id)
    return remove_item(text, "formerly", earlier.index(now.id)) if now.id in earlier else text
