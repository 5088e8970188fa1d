"""New notes: their numbers, their places and their first text."""

import os
import posixpath
import random
import re
import string
import unicodedata
from collections import Counter
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from kb.edit.fields import set_fields
from kb.edit.file_names import RESERVED_ON_WINDOWS, require_possible
from kb.edit.markup import as_heading
from kb.edit.numbering import Numbering
from kb.edit.plan import Plan
from kb.edit.templates import find_template, private_marks_for
from kb.errors import KbError
from kb.parse.codes import as_code
from kb.parse.note import parse_text
from kb.spelling import did_you_mean, fold
from kb.vault import Note, Vault
from kb.vault.classifier import TIMESTAMP, Classifier
from kb.vault.files import would_list
from kb.vault.schema import Kind
from kb.wording import listing

_NOT_IN_NAMES = re.compile(r'[\\/:*?"<>|#^\[\]\x00-\x1f]+')  # on Windows, or in a wikilink
_MOST_TIMESTAMPS = 10_000


class KindChoice(NamedTuple):
    """The kind that a new note is to have, with its variety if the kind has several."""

    kind: Kind
    variety: str = ""  # such as theorem, for an item


def choose_kind(vault: Vault, name: str) -> KindChoice:
    """Return the kind or variety with this name. Raise KbError if there is none."""
    choices = {
        kind.name: KindChoice(kind) for kind in vault.config.kinds.values() if not kind.prefixes
    }
    choices |= {
        v: KindChoice(kind, v) for kind in vault.config.kinds.values() for v in kind.prefixes
    }
    for known, choice in choices.items():
        if fold(known) == fold(name):
            return choice
    described = [
        f"{kind.name} ({kind.description})" if kind.description else kind.name
        for kind in vault.config.kinds.values()
        if not kind.prefixes
    ]
    varieties = [choice.variety for choice in choices.values() if choice.variety]
    help = did_you_mean(name, choices) or f"use {listing(described + varieties, 'or', limit=30)}"
    raise KbError(f"there is no kind {name}", help)


class Creator:
    """A maker of new notes, which adds them to one plan."""

    def __init__(self, plan: Plan) -> None:
        self._vault, self._plan = plan.vault, plan
        self._classifier = Classifier(plan.vault.config)
        self._extension = plan.vault.config.note_extensions[0]

    @cached_property
    def _numbering(self) -> Numbering:
        return Numbering(self._plan)

    def typed(
        self,
        choice: KindChoice,
        title: str,
        fields: dict[str, Any],
        *,
        temporary: bool = False,
        body: str | None = None,
        id: str | None = None,
    ) -> Note:
        """Plan a note of a kind, from its template, and return it.

        `body`, if given, goes below the heading in place of the template's.
        """
        kind, title = choice.kind, _one_line(title)
        id, name = self._id_and_name(choice, title, temporary, id)
        number = id.partition("-")[2].lstrip("0") if kind.numbered else ""
        first: dict[str, Any] = {name: id for name, _ in kind.fields_with("is_id")}
        if kind in self._vault.analysis(_kinds_with_a_number_field) and number.isdecimal():
            first["number"] = int(number)
        if choice.variety:
            first[kind.shown_as] = choice.variety
        status = kind.new_status or next(iter(kind.pending + kind.in_force), None)
        first |= {"title": title, "status": status, "date": date.today()}
        folder = self._folder(kind)
        heading = f"# {id}: {as_heading(title)}\n\n" if kind.numbered else ""
        values = {"id": id, "number": number, "title": title, "date": date.today().isoformat()}
        template = find_template(self._plan, kind, folder)
        body = template.body(values) if body is None else body
        if not body.startswith("# "):
            body = heading + body
        text = f"{template.frontmatter(first, values)}\n{body}".rstrip() + "\n"
        blanks = [name for name, spec in kind.fields.items() if spec.required and not spec.derive]
        present = parse_text(text).fields
        absent = {name: None for name in (*blanks, *kind.has_fields) if name not in present}
        path = posixpath.normpath(posixpath.join(folder, name + self._extension))
        note = self._add(path, text, absent | fields)
        if note.kind is not kind:
            raise KbError(
                f"{note.path} would not be of kind {kind.name}", "check file_name in kb.toml"
            )
        return note

    def plain(self, title: str, fields: dict[str, Any]) -> Note:
        """Plan a note of no kind, named after its title, and return it."""
        title = _one_line(title)
        words = _truncate(" ".join(_NOT_IN_NAMES.sub(" ", title).split()).strip(". "), 200)
        name = self._plain_name(words or "Untitled")
        if (
            RESERVED_ON_WINDOWS.fullmatch(name)
            or self._classifier.note(name + self._extension, parse_text("")).kind
        ):
            name = f"About {name}"
        path = name + self._extension
        if fold(path) in map(fold, os.listdir(self._vault.root)):
            raise KbError(f"{path} exists already, and kb overwrites nothing")
        own = {} if words == title else {"title": title}
        return self._add(path, f"# {as_heading(title)}\n", own | fields)

    def _plain_name(self, words: str) -> str:
        """Return a file name from the `plain_name` setting.

        If the timestamp that it starts with is taken, the next free one is used.
        """
        pattern, now = self._vault.config.plain_name, datetime.now()
        step = timedelta(seconds=1 if "%S" in pattern else 60)
        for _ in range(_MOST_TIMESTAMPS):
            timestamp = TIMESTAMP.match(now.strftime(pattern))
            if not (timestamp and any(self._vault.names.aliased(timestamp[0]))):
                break
            now += step
        return now.strftime(pattern).replace("{title}", words)

    def missing(self, path: str) -> Note:
        """Plan the note that a dead link asks for, and return it.

        If `path` is a bare id, the note goes into the folder of its kind.
        """
        note = self._create_for_link(path)
        self._plan.created_for_dead_links.add(note.path)
        return note

    def _create_for_link(self, path: str) -> Note:
        folder, name = posixpath.split(self._vault.config.without_extension(path))
        kinds, code = self._vault.config.kinds, as_code(name)
        if code and (kind := kinds.get(code.partition("-")[0])) and not folder:
            return self.typed(KindChoice(kind), "Untitled", {}, id=code)
        if not folder:
            for kind in dict.fromkeys(note.kind for note in self._vault.notes if note.kind):
                for variety, prefix in kind.prefixes.items():
                    if name.startswith(f"{prefix}-"):
                        title = name.partition("-")[2].replace("-", " ").capitalize()
                        return self.typed(KindChoice(kind, variety), title, {}, id=name)
        if _NOT_IN_NAMES.search(name) or RESERVED_ON_WINDOWS.fullmatch(name):
            raise KbError(f"{name} is not a valid note name on every system")
        return self._add(self._vault.config.with_extension(path), f"# {as_heading(name)}\n", {})

    def journal(self, title: str | None, fields: dict[str, Any]) -> Note:
        """Return today's journal entry, and plan it first if it does not exist."""
        now, journal = datetime.now().replace(microsecond=0), self._vault.config.journal
        path = posixpath.normpath(now.strftime(journal.path))
        if note := self._vault.get(path):
            return note
        title = _one_line(title or now.date().isoformat())
        if journal.time_field:
            return self._add(
                path, "", {"title": title, journal.time_field: now.isoformat()} | fields
            )
        return self._add(path, f"# {as_heading(title)}\n", fields)

    def _add(self, path: str, text: str, fields: dict[str, Any]) -> Note:
        """Plan a file with `text` and `fields`, and return it as a note."""
        require_possible(self._vault.root, path)
        if os.path.isabs(path) or not would_list(self._vault.root, self._vault.config, path):
            raise KbError(
                f"{path} would not be a note in the vault: it is outside, ignored or excluded"
            )
        if not text.startswith("---"):  # a typed note has had its template already
            fields = private_marks_for(self._plan, posixpath.dirname(path)) | fields
        text = set_fields(text, fields)
        self._plan.create(path, text)
        return self._classifier.note(path, self._plan.parse(text.encode(errors="replace")))

    def _id_and_name(
        self, choice: KindChoice, title: str, temporary: bool, id: str | None
    ) -> tuple[str, str]:
        """Return a new note's id, and its file name without the extension."""
        kind = choice.kind
        if temporary and kind.file_name:
            raise KbError(f"the file_name of kind {kind.name} does not allow a temporary code")
        if temporary:
            tail = "".join(random.choices(string.ascii_lowercase + string.digits, k=5))
            id = f"{kind.name}-tmp{tail}"
            return id, id
        slug = _slug(title)
        if not kind.numbered:
            id = id or (f"{kind.prefixes[choice.variety]}-{slug}" if choice.variety else slug)
            if holder := self._vault.names.typed(id):
                raise KbError(f"{id} is taken by {holder.path}", "choose another title")
            return id, id
        id = id or self._numbering.take(kind)
        if kind.file_name:
            for width in 4, 3, 5:
                name = f"{id.partition('-')[2].zfill(width)}-{slug}"
                if re.fullmatch(kind.file_name, name):
                    return id, name
        return id, id

    def _folder(self, kind: Kind) -> str:
        """Return the kind's own folder, else the one with most of its notes, else its default."""
        if kind.folder:
            return kind.folder
        for used_by, folder in self._vault.analysis(_folders_by_use):
            if used_by is kind:
                return folder
        return kind.new_folder or kind.name.lower()


def _kinds_with_a_number_field(vault: Vault) -> set[Kind | None]:
    return {note.kind for note in vault.notes if "number" in note.traits.fields}


def _folders_by_use(vault: Vault) -> list[tuple[Kind | None, str]]:
    """Return each pair of a kind and a folder, the one with the most notes first."""
    uses = Counter((note.kind, note.path.rpartition("/")[0]) for note in vault.notes)
    return [place for place, _ in uses.most_common()]


def _one_line(title: str) -> str:
    """Return a title on one line, without control characters. Raise KbError if it is empty."""
    line = " ".join(
        "".join(c if unicodedata.category(c) not in ("Cc", "Cs") else " " for c in title).split()
    )
    if not line:
        raise KbError("a note needs a title")
    return line


def _slug(title: str) -> str:
    """Return a title's words in lower case, without accents, and joined by hyphens."""
    decomposed = unicodedata.normalize("NFKD", title.lower())
    unaccented = "".join(c for c in decomposed if not "\u0300" <= c <= "\u036f")
    words = re.findall(r"[^\W_]+", unaccented)
    return _truncate(unicodedata.normalize("NFC", "-".join(words)), 80).strip("-") or "untitled"


def _truncate(name: str, size: int) -> str:
    """Return `name` cut to at most `size` bytes of UTF-8."""
    return name.encode()[:size].decode(errors="ignore").rstrip()
