"""The invariant of every write, which is checked on the plan before anything is written.

Apart from what the command was asked to change, each reference leads to the same note afterwards,
and text that is not a reference keeps its bytes. The check trusts none of the code that made the
plan: it reads the texts that would be written, and resolves them in the vault as it would be.
"""

import posixpath
from collections import Counter
from collections.abc import Collection

from msgspec.structs import replace

from kb.edit.affected import affected_names, links_with_fragments
from kb.edit.canvas import canvases, cards_of
from kb.edit.plan import Intent, Notice, Plan
from kb.edit.references import Form, NameTest, Reference, follow, references_in
from kb.edit.safety.other_text import keeps_other_text, version_of, without
from kb.edit.shared_ids import notes_sharing_id
from kb.errors import KbError
from kb.parse.codes import as_code
from kb.vault import Note, Vault
from kb.vault.anchors import anchors_of
from kb.vault.names import Match, join
from kb.wording import listing, shorten

_BY_HAND = "write it in a plainer form, or make the change by hand"


def check_invariant(plan: Plan) -> None:
    """Raise KbError if the plan changes a reference's target, or text, without being asked to."""
    _Check(plan).run()


class _Check:
    """One check of a plan, which compares the vault before and after it."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._before, self._after = plan, plan.vault, plan.outcome()
        self._rewrites = plan.rewrites
        # For each citekey that gains a note, its first citation, by the path of that note.
        self._newly_resolved: dict[str, str] = {}

    def run(self) -> None:
        plan, before = self._plan, self._before
        pairs = plan.counterparts()
        affected = affected_names(before, self._after)
        for was, now in pairs.items():
            intent = plan.intents.get(was.path) or Intent()
            if rewrite := self._rewrites.get(was.path):
                texts = (rewrite.before or b"").decode(), rewrite.after.decode()
                self._check_rewritten(was, now, texts, intent)
            elif was.path != now.path:
                self._check_unchanged(was, now, bool)
            elif affected and affected.may_be_in(was):
                self._check_unchanged(was, now, affected.include)
        if affected:
            for path, text in canvases(plan):
                self._check_canvas(path, text)
        self._check_anchors(pairs)
        if self._newly_resolved:
            text = "these citekeys were cited already, so check that each means its new note:"
            plan.notices.append(Notice(text, list(self._newly_resolved.values())))

    def _check_unchanged(self, was: Note, now: Note, wanted: NameTest) -> None:
        """Check the references that pass `wanted` in a note whose text stays the same."""
        for reference in references_in(was, self._before, wanted):
            self._check_reference(was, now, reference, reference, Intent())

    def _check_rewritten(
        self, was: Note, now: Note, texts: tuple[str, str], intent: Intent
    ) -> None:
        """Check that a rewritten note keeps its references and its other text."""
        old = version_of(texts[0], was, self._before, intent)
        new = version_of(texts[1], replace(now, kind=was.kind), self._after, intent)
        if (
            [each.form for each in old.references] != [each.form for each in new.references]
            or not keeps_other_text(old, new, intent)
            or (now.parsed.damaged and not was.parsed.damaged)
        ):
            raise KbError(
                f"{was.path}: this would change more than it should, so nothing was written",
                _BY_HAND,
            )
        for pair in zip(old.references, new.references, strict=True):
            self._check_reference(was, now, *pair, intent)

    def _check_reference(
        self, was: Note, now: Note, old: Reference, new: Reference, intent: Intent
    ) -> None:
        """Check that a reference leads to the same note or file after the write as before."""
        led = follow(old.form, old.written, was, self._before)
        leads = follow(new.form, new.written, now, self._after)
        if meant := intent.intended_targets.get(old):
            led = Match(meant.path, meant)
        elif notes_sharing_id(old, self._before) and (old.written == new.written or old.is_fixed):
            return  # it was ambiguous, and is left as it is
        if led:
            if leads is None or leads.path != self._plan.destination(led.path):
                outcome = f"to {leads.path}" if leads else "nowhere"
                raise KbError(
                    f"{was.path}:{old.span.line}: {old.written} leads to {led.path}, and would lead"
                    f" {outcome}, so nothing was written",
                    "choose another name, or first write that reference with its whole path",
                )
        elif old.position not in intent.fixed_links:
            self._check_dead_reference(was, now, old, new, leads)

    def _check_dead_reference(
        self, was: Note, now: Note, old: Reference, new: Reference, leads: Match | None
    ) -> None:
        """Check a reference that led nowhere before the write.

        It may come to find the note that it was waiting for, but not a note that takes its number.
        """
        place = self._plan.destination(join(self._before.config.link_folder(was.path), old.written))
        if new.written != old.written and place != join(
            self._after.config.link_folder(now.path), new.written
        ):
            raise KbError(
                f"{was.path}:{old.span.line}: {old.written} would change, so nothing was written",
                _BY_HAND,
            )
        target = leads.note if leads else None
        if target and old.form is Form.CITEKEY:
            place = f"{was.path}:{old.span.line}: @{old.written}"
            self._newly_resolved.setdefault(
                target.path, f"{place} is now {shorten(target.title, 60)}"
            )
        if not (target and target.kind and target.kind.numbered):
            return
        name = self._before.config.without_extension(posixpath.basename(old.written))
        is_new_number = not self._before.names.code(target.id)
        if (
            is_new_number
            and as_code(name) == target.id
            and target.path not in self._plan.created_for_dead_links
        ):
            raise KbError(
                f"{was.path}:{old.span.line} still cites {target.id}, which no note has as its id,"
                f" and would come to cite {target.path}",
                "choose another number; if that citation means this note, rename the file by hand",
            )

    def _check_anchors(self, pairs: dict[Note, Note]) -> None:
        """Check that each note has as many working links to headings as it had before."""
        with_new_headings = {
            was: now
            for was, now in pairs.items()
            if was is not now and _headings(was) != _headings(now)
        }
        found = _anchors_found(self._after, set(with_new_headings.values()))
        for note, number in _anchors_found(self._before, with_new_headings.keys()).items():
            if found[pairs[note]] < number:
                targets = listing(was.path for was in with_new_headings)
                raise KbError(
                    f"{note.path}: its link to a heading of {targets} would break,"
                    " so nothing was written",
                    _BY_HAND,
                )

    def _check_canvas(self, path: str, text: str) -> None:
        """Check that a canvas changes only in its cards, and that they keep their targets."""
        rewrite = self._rewrites.get(path)
        old_text = (rewrite.before or b"").decode() if rewrite else text
        cards = cards_of(old_text), cards_of(text)
        old_spans, new_spans = ([(card.start, card.end) for card in each] for each in cards)
        if without(old_text, old_spans) != without(text, new_spans):
            raise KbError(f"{path}: this would change more than it should", _BY_HAND)
        for old, new in zip(*cards, strict=True):
            if old.is_text:
                was, now = old.as_note(path), new.as_note(self._plan.destination(path))
                self._check_rewritten(was, now, (old.value, new.value), Intent())
            elif new.value != self._plan.destination(old.value):
                raise KbError(f"{path}: its card of {old.value} would lose its file", _BY_HAND)


def _headings(note: Note) -> list[str]:
    return [heading.text for heading in note.parsed.headings]


def _anchors_found(vault: Vault, targets: Collection[Note]) -> Counter[Note]:
    """Count, for each note, its links to a heading or other anchor that exists in `targets`."""
    return Counter(
        note
        for note, link, target in links_with_fragments(vault, targets)
        if link.fragment in anchors_of(target, vault)
    )
