"""What a move must rewrite in each note."""

import posixpath
import re
from collections.abc import Iterator

from kb.edit.affected import affected_names, links_with_fragments
from kb.edit.changes import Change, Destination, Fragment, Label, RuleString, WikiName, Word
from kb.edit.link_paths import MovedLink, code_like
from kb.edit.plan import Plan
from kb.edit.references import Form, Reference, follow, references_in
from kb.edit.shared_ids import SharedIdHistory, notes_sharing_id
from kb.errors import KbError
from kb.parse.codes import CODE_SHAPED, as_code
from kb.parse.destinations import is_relative_path
from kb.parse.records import ACKNOWLEDGEMENT, REFERENCE_DIRECTIVE, Link, LinkStyle, Span
from kb.privacy.notes import NotePrivacy
from kb.privacy.reasons import Reason
from kb.spelling import fold
from kb.vault import Note
from kb.vault.anchors import anchors_of
from kb.vault.names import Match, join

_CODE_IN_FRAGMENT = re.compile(CODE_SHAPED)


class LinkRewriter:
    """The finder of the changes that keep each reference leading to its target after a move.

    It compares what each reference reaches now with what it would reach after the moves. So it
    finds the links that a new name would capture just as it finds those that would break.
    """

    def __init__(self, plan: Plan) -> None:
        self._plan, self._history = plan, SharedIdHistory(plan)
        self._privacy = NotePrivacy(plan.vault)
        self.before, self.after = plan.vault, plan.outcome()
        self.moved = {
            note: self.after.at(path)
            for note in self.before.notes
            if (path := plan.destination(note.path)) != note.path
        }
        self.new_names: dict[tuple[str, str], str] = {}  # by note path and old name
        self.ambiguous: list[tuple[str, Reference]] = []  # each with its note's path
        self.guessed: list[tuple[str, Reference]] = []  # rewritten, though several files fit
        self._affected = affected_names(self.before, self.after)

    def changes(self, was: Note, now: Note) -> Iterator[Change]:
        """Yield the changes that the note `was` needs. `now` is the same text in its new place."""
        if was.path == now.path and not self._affected.may_be_in(was):
            return
        wanted = self._affected.include if was.path == now.path else bool
        for reference in references_in(was, self.before, wanted):
            if new := self._new_name(reference, was, now):
                yield from self._changes_for(reference, new, was)
        for directive in was.parsed.directives:
            if directive.name == ACKNOWLEDGEMENT:
                names = [directive.arguments.partition(" ")[2]]
            elif directive.name.startswith(REFERENCE_DIRECTIVE):
                continue
            else:
                names = re.split(r"[,\s]+", directive.arguments)
            for name in (name.strip("[]`\"'").partition("#")[0] for name in names):
                if new := self._new_name_in_directive(name, was):
                    yield Word(directive, name, new)

    def fragment_changes(self, changes: dict[Note, list[Change]]) -> Iterator[tuple[Note, Change]]:
        """Yield a change for each link to a heading in which `changes` renumber a code."""
        new_codes: dict[Note, dict[tuple[int, str | None], str]] = {}
        for note, found in changes.items():
            lines = {heading.line for heading in note.parsed.headings}
            for change in found:
                if isinstance(change, Word | Label | WikiName) and change.span.line in lines:
                    old = change.span.target if isinstance(change, WikiName) else change.old
                    if code := as_code(change.new):
                        new_codes.setdefault(note, {})[change.span.line, as_code(old)] = code
        for note, link, target in links_with_fragments(self.before, new_codes):
            heading = anchors_of(target, self.before).heading(link.fragment)
            for code in _CODE_IN_FRAGMENT.findall(link.fragment):
                if heading and (new := new_codes[target].get((heading.line, as_code(code)))):
                    yield note, Fragment(link.definition or link, code, code_like(code, new))

    def _changes_for(self, reference: Reference, new: str, note: Note) -> Iterator[Change]:
        """Yield the changes that make a reference say `new`, according to its form."""
        span, old = reference.span, reference.written
        match reference.form:
            case Form.PATH:
                yield Destination(span, old, new)
            case Form.LABEL:
                yield Label(span, old, new)
            case Form.NAME_IN_RULE | Form.ID_IN_RULE:
                yield RuleString(span, old, new)
            case Form.WIKILINK:
                assert isinstance(span, Link)
                yield from self._wikilink_changes(span, new, note)
            case _:
                yield Word(span, old, new)

    def _wikilink_changes(self, link: Link, new: str, note: Note) -> Iterator[Change]:
        """Yield the changes to a wikilink, and to a reference definition that repeats its name."""
        yield WikiName(link, new, keeps_name_as_label=self._keeps_name_as_label(link, new, note))
        definition = link.definition  # Foam's repeats the name, and other links may go through it
        if definition and not any(
            other.definition == definition and other.style is LinkStyle.MARKDOWN
            for other in note.parsed.links
        ):
            line, column = definition.line, definition.column
            yield Word(Span(line, column, line, column + len(link.target) + 2), link.target, new)

    def _keeps_name_as_label(self, link: Link, new: str, note: Note) -> bool:
        """Return whether a wikilink should go on showing its old name, as a label.

        It should if that name is an alias, which is a word of the sentence, or if the link would
        show a private note's new name in a public note.
        """
        match = follow(Form.WIKILINK, link.target, note, self.before)
        if link.field or link.embed or not (match and (target := match.note)):
            return False
        if fold(link.target) in (fold(str(alias)) for alias in target.parsed.items("aliases")):
            return True
        is_renamed = posixpath.basename(new) != posixpath.basename(link.target)
        if not is_renamed or (target.kind and target.kind.numbered):
            return False
        is_private = self._privacy.reason(target) not in (None, Reason.DRAFT)
        return is_private and self._privacy.reason(note) is None

    def _new_name_in_directive(self, name: str, note: Note) -> str | None:
        """Return the replacement for a name in a directive, or None if it stays.

        An acknowledgement names a link as the note spells it, or a note by its id.
        """
        if new := self.new_names.get((note.path, name)):
            return new
        target = self.before.find(name) if name and self._affected.include(name) else None
        if target is None or target not in self.moved or self.before.names.holders(name):
            return None
        new_id = self.moved[target].id
        if target.id == new_id:
            return None
        if target is self.before.names.typed(name):
            return code_like(name, new_id) if as_code(name) and as_code(new_id) else new_id
        # It may as well be the name of a field, unless the note cites what it names.
        is_cited = any(citation.target is target for citation in self.before.edges_from(note))
        return new_id if is_cited and name == target.id else None

    def _new_name(self, reference: Reference, was: Note, now: Note) -> str | None:
        """Return what a reference must say after the move, or None if it stays."""
        form, written = reference.form, reference.written
        if holders := notes_sharing_id(reference, self.before):
            new = self._new_name_for_shared_id(reference, was, holders)
        elif reference.is_fixed:
            return None
        elif form in (Form.CODE, Form.LABEL):
            target = self.before.names.typed(written)
            is_renumbered = target in self.moved and self.moved[target].id != target.id
            new = _as_id(written, self.moved[target]) if target and is_renumbered else None
        else:
            new = self._new_link_target(reference, was, now)
        if new is None or new == written:
            return None
        self.new_names[was.path, written] = new
        return new

    def _giving_up_id(self, holders: list[Note]) -> list[Note]:
        """Return those of the notes with one id that the move gives another id."""
        return [note for note in holders if note in self.moved and self.moved[note].id != note.id]

    def _new_name_for_shared_id(
        self, reference: Reference, note: Note, holders: list[Note]
    ) -> str | None:
        """Return the new id for a citation of an id that several notes have, or None.

        A citation that may need to change, but cannot be changed safely, is added to `ambiguous`.
        """
        leaving = self._giving_up_id(holders)
        if not leaving or reference.written.startswith("["):
            return None
        meant = self._intended_note(reference, note, holders)
        if meant is None or (reference.is_fixed and meant in leaving):
            self.ambiguous.append((note.path, reference))
            return None
        if meant not in leaving:
            return None
        self._plan.intents[note.path].intended_targets[reference] = meant
        return _as_id(reference.written, self.moved[meant])

    def _intended_note(self, reference: Reference, note: Note, holders: list[Note]) -> Note | None:
        """Return which of the notes with one id a reference means, or None if that is unknown.

        A note's first heading means the note itself, and a label means the file that its link
        names. Otherwise git's history decides.
        """
        headings, link = note.parsed.headings, reference.span
        if note in holders and headings and link.line == headings[0].line:
            return note
        if reference.form is Form.LABEL and isinstance(link, Link):
            form = Form.PATH if link.style is LinkStyle.MARKDOWN else Form.WIKILINK
            by_file = Reference(form, link.definition or link, link.target)
            match = None if notes_sharing_id(by_file, self.before) else self._follow(by_file, note)
            if match and match.note in holders:
                return match.note
        known = self._history.known(note, reference, holders)
        return known.note if known else None

    def _follow(self, reference: Reference, note: Note) -> Match | None:
        """Return what a reference leads to, or the note that had its path when it was written.

        The two differ when two branches used one id and one file name, and the merge gave the name
        to one of the notes.
        """
        match = follow(reference.form, reference.written, note, self.before)
        holders = self.before.names.holders(match.note.id) if match and match.note else []
        known = (
            self._history.known(note, reference, holders) if self._giving_up_id(holders) else None
        )
        if match and known and known.path == match.path and known.note is not match.note:
            self._plan.intents[note.path].intended_targets[reference] = known.note
            return Match(match.path, known.note)
        return match

    def _new_link_target(self, reference: Reference, was: Note, now: Note) -> str | None:
        """Return the path or name that reaches the same target after the move.

        Return None if the reference can stay. Raise KbError if nothing would reach the target.
        """
        form, written = reference.form, reference.written
        folders = self.before.config.link_folder(was.path), self.after.config.link_folder(now.path)
        match = self._follow(reference, was)
        if match is None:
            if not self._is_dead_path(reference, folders[0]):
                return None
            match = Match(join(folders[0], written))
        old = match.note
        new_path = self._plan.destination(old.path if old else match.path)
        if form is not Form.PATH:  # Obsidian on Windows may have written backslashes
            written = written.replace("\\", "/")
        # A file name such as Hugo's `image: cover.png` that starts at the note's folder stays so.
        is_beside = form is Form.FILE_NAME and bool(folders[0]) and not written.startswith("/")
        is_path = form is Form.PATH or is_beside
        link = MovedLink(written, folders, (match.path, new_path), markdown=is_path)
        new = link.new_target(
            lambda name: follow(form, name, now, self.after),
            match,
            (old, self.moved.get(old, old)) if old else None,
        )
        if new is None:
            raise KbError(
                f"{was.path}:{reference.span.line}: after the move, this link could not reach"
                f" {posixpath.basename(new_path)}",
                "choose another name",
            )
        if new == written:
            return None
        if match.candidates:
            self.guessed.append((was.path, reference))
        return new

    def _is_dead_path(self, reference: Reference, folder: str) -> bool:
        """Return whether a reference that leads nowhere is a relative path.

        Such a path is kept pointing at the same place, where its file may turn up.
        """
        written = reference.written
        if not is_relative_path(written):
            return False
        if written.startswith(("./", "../")):
            return reference.form in (Form.PATH, Form.WIKILINK, Form.SOURCE_TEXT)
        return reference.form is Form.PATH and not self.before.names.markdown(written, folder)


def _as_id(written: str, note: Note) -> str:
    """Return the note's id, in the style of `written` if both are codes."""
    return code_like(written, note.id) if as_code(written) and as_code(note.id) else note.id
