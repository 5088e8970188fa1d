"""Adding papers to a vault: a new paper gets a note, and a known one gets its missing fields."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from itertools import count

from msgspec.structs import astuple

from kb.edit.markup import as_text
from kb.edit.new_notes import Creator, KindChoice
from kb.edit.plan import Notice, Plan
from kb.errors import KbError
from kb.exchange.entries import Fields
from kb.exchange.filling import Comparison, Difference, compare, filled
from kb.exchange.papers import Paper, fields_of
from kb.exchange.pdfs import listed_pdfs, source_name
from kb.exchange.sameness import Work, describe, is_same, words
from kb.parse.frontmatter import split_frontmatter
from kb.parse.note import normalised
from kb.parse.outline import is_tag_character
from kb.spelling import fold
from kb.vault import Note, Vault
from kb.vault.classifier import Classifier
from kb.vault.notes import SOURCE_FIELD
from kb.wording import listing, shorten

_SHOWN_RESEMBLANCES = 3


@dataclass
class Added:
    """The result of adding one paper."""

    paper: Paper
    note: Note
    is_new: bool
    resembles: list[Note] = field(default_factory=list)  # notes that may be of the same work
    filled: list[str] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)


def add_papers(
    plan: Plan,
    choice: KindChoice,
    papers: Iterable[Paper],
    fields: Fields,
    *,
    temporary: bool = False,
) -> list[Added]:
    """Plan a note for each new paper, and fill in the existing notes of the others.

    `fields` are set in each new note.
    """
    adder = _Adder(plan, choice)
    added = [adder.add(paper, fields, temporary) for paper in papers]
    plan.notices += _notices(added, adder.unfilled)
    return added


class _Adder:
    """Adds papers to a plan one by one, so that each is also compared with those before it."""

    def __init__(self, plan: Plan, choice: KindChoice) -> None:
        self._plan, self._choice = plan, choice
        self._index, self._creator = _PaperIndex(plan.vault, choice), Creator(plan)
        self._classifier = Classifier(plan.vault.config)
        self.unfilled: list[str] = []  # why each note that cannot be edited was left as it is

    def add(self, paper: Paper, given: Fields, temporary: bool) -> Added:
        """Fill in the paper's note if it has one, or else create a note with the `given` fields."""
        work = describe(paper.fields, paper.family_name)
        known, resembles = self._index.find(work)
        if known:
            return self._fill(known, paper, work)
        body = None
        if paper.abstract:
            body = f"## Abstract\n\n{as_text(paper.abstract)}\n\n{self._choice.kind.skeleton}"
        own = self._fields(paper) | {"citekey": self._index.unused_citekey(paper)}
        del own["title"]
        note = self._creator.typed(
            self._choice, paper.title, own | given, temporary=temporary, body=body
        )
        self._index.put(note)
        return Added(paper, note, True, resembles)

    def _fill(self, note: Note, paper: Paper, work: Work) -> Added:
        """Add the fields that a note lacks, and record where it differs from the paper."""
        plan, offered = self._plan, self._fields(paper)
        if not note.citekey:
            offered["citekey"] = self._index.unused_citekey(paper)
        elif re.sub(r"-\d+$", "", note.citekey) == paper.citekey:  # kb has numbered it
            del offered["citekey"]
        if paper.abstract:  # in the body it would change the claim, which others rest on
            offered["abstract"] = paper.abstract
        lacks, differences = Comparison({}, [])
        try:
            frontmatter = split_frontmatter(normalised(plan.read(note.path)))[0].source
            has_comment = bool(re.search(r"\s#", frontmatter))
            known = self._index.work_of(note)
            lacks, differences = compare(note, offered, known, work, has_comment=has_comment)
            if lacks:
                note = self._write(note, lacks)
        except KbError as error:
            self.unfilled.append(f"{error}; it lacks {listing(lacks, limit=20)}")
            return Added(paper, note, False, differences=differences)
        return Added(paper, note, False, filled=list(lacks), differences=differences)

    def _write(self, note: Note, lacks: Fields) -> Note:
        """Plan to add the missing fields to the note, and return the note as it will then be."""
        plan = self._plan
        if on_disk := plan.vault.get(note.path):
            plan.change_fields(on_disk, list(lacks), partial(filled, lacks=lacks))
        else:
            plan.write(note.path, filled(plan.read(note.path), lacks))
        note = self._classifier.note(note.path, plan.parse(plan.read(note.path).encode()))
        self._index.put(note)
        return note

    def _fields(self, paper: Paper) -> Fields:
        """Return the paper's fields with the names and types that the kind of note expects."""
        kind, fields = self._choice.kind, dict(paper.fields)
        if "year" in fields:
            fields["year"] = int(fields["year"])
        if "published" in fields:
            fields["published"] = date.fromisoformat(fields["published"])
        elif "published" in kind.fields:
            fields["published"] = fields.get("year")
        if "first_author" in kind.alias:
            fields["first_author"] = paper.family_name
        allowed = kind.fields["tags"].values if "tags" in kind.fields else None
        tags = {word: tag for word in paper.keywords if (tag := _as_tag(word, allowed))}
        spellings: dict[str, str] = {}
        for tag in tags.values():
            spellings.setdefault(fold(tag), tag)
        fields["tags"] = list(spellings.values())
        fields["keywords"] = ", ".join(word for word in paper.keywords if word not in tags)
        fields[SOURCE_FIELD] = source_name(paper, self._plan.vault) if paper.files else ""
        return {name: value for name, value in fields.items() if value}


def _as_tag(keyword: str, allowed: list[str] | None) -> str:
    """Return a keyword as a tag, without the characters that editors do not accept in one.

    Return "" if the kind does not allow that tag.
    """
    kept = "".join(
        c if is_tag_character(c) or c in "+." else " " for c in keyword.replace("#", "♯")
    )
    tag = "-".join(kept.replace(" - ", " ").lstrip("♯").split()).strip("-/.")
    if allowed is not None:
        return next((value for value in allowed if fold(value) == fold(tag)), "")
    return "" if tag.isdecimal() else tag


def _notices(added: list[Added], unfilled: list[str]) -> Iterator[Notice]:
    """Yield notices of fields that differ, notes that cannot be edited and PDFs out of reach."""
    differing = [
        f"{each.note.path}: {name} is {_shortened(ours)}, and the entry has {_shortened(theirs)}"
        for each in added
        for name, ours, theirs in map(astuple, each.differences)
    ]
    if differing:
        yield Notice(
            "these fields differ from the entries being added, and were not changed:", differing
        )
    if unfilled:
        yield Notice("these notes cannot be filled in:", unfilled)
    unreached = [
        f"{each.note.path}: {pdf}"
        for each in added
        if not each.note.source_name and (pdf := next(listed_pdfs(each.paper), None))
    ]
    if unreached:
        text = (
            "these PDFs are not in the vault, or share a name with others, so quotations from them"
            " are unchecked. List a folder that contains them under `source_folders` in kb.toml,"
            " and add the library again:"
        )
        yield Notice(text, unreached)


def _shortened(value: object) -> str:
    return shorten(", ".join(map(str, value)) if isinstance(value, list) else str(value), 60)


def _letters(text: str) -> str:
    return "".join(words(text))


class _PaperIndex:
    """An index of the vault's papers by identifier, title and citation key."""

    def __init__(self, vault: Vault, choice: KindChoice) -> None:
        self._notes: dict[str, tuple[Note, Work]] = {}  # by path; the other tables hold paths
        self._by_id: dict[str, list[str]] = defaultdict(list)
        self._by_title: dict[str, list[str]] = defaultdict(list)
        self._by_key: dict[str, str] = {}
        self._keys = set(vault.names.citekeys())
        for note in vault.matching(kind=choice.kind):
            self.put(note)

    def put(self, note: Note) -> None:
        """Index a new note, or a new version of one."""
        work = describe(fields_of(note))
        self._notes[note.path] = note, work
        for id in work.identifiers:
            self._by_id[id].append(note.path)
        self._by_title[work.main_title].append(note.path)
        self._keys.add(work.citekey)
        if work.citekey:
            self._by_key.setdefault(work.citekey, note.path)

    def work_of(self, note: Note) -> Work:
        return self._notes[note.path][1]

    def find(self, new: Work) -> tuple[Note | None, list[Note]]:
        """Return the note of this work, or else None and a few notes that resemble it."""
        paths = [path for id in new.identifiers for path in self._by_id.get(id, ())]
        paths += self._by_title.get(new.main_title, ())
        near = [self._notes[path] for path in dict.fromkeys(paths)]
        keyed = self._notes.get(self._by_key.get(new.citekey, ""))
        candidates = [*near, keyed] if keyed else near
        same = [(note, known) for note, known in candidates if is_same(known, new)]
        if same:
            with_same_key = (note for note, known in same if known.citekey == new.citekey)
            return next(with_same_key, same[0][0]), []
        if keyed and keyed[1].year == new.year and keyed[1].authors == new.authors:
            near.append(keyed)  # its title may have been edited
        return None, list(dict.fromkeys(note for note, _ in near))[:_SHOWN_RESEMBLANCES]

    def unused_citekey(self, paper: Paper) -> str:
        """Return an unused citation key: the paper's own or a generated one, numbered if taken."""
        word = next((word for word in map(_letters, paper.title.split()) if len(word) > 3), "")
        made_up = f"{_letters(paper.family_name)}{paper.fields.get('year', '')}{word}"
        key = paper.citekey or made_up or "paper"
        keys = (key if number == 1 else f"{key}-{number}" for number in count(1))
        return next(key for key in keys if fold(key) not in self._keys)
