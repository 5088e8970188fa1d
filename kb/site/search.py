"""The data behind search and previews. It is script, which even a local file may load."""

import json
import re
import unicodedata
from collections import defaultdict

from kb.graph.pictures.labels import readable
from kb.parse.markdown import plain_text
from kb.site.addresses import page_path
from kb.site.excerpts import summary
from kb.site.formulas import with_math
from kb.site.publication import Publication
from kb.site.references import References, chip, has_code
from kb.site.texts import heading_words, without_embeds
from kb.vault import Note

# As in site.js. Chinese and Japanese put no spaces between words, so each character is one.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]{1,40}")
_COMBINING_MARKS = re.compile(r"[\u0300-\u036f]")


def cards(shard: int, notes: list[Note], publication: Publication, references: References) -> str:
    """Return a shard's script of cards: what a preview or a search result shows of each note."""
    found = [
        {
            "path": page_path(note),
            "code": note.id if has_code(note) else "",
            "name": " ".join([note.id.rpartition("/")[2], readable(note.title), *note.other_names]),
            "title": with_math(note.title[:600]),
            "chips": " ".join(map(chip, references.badges(note) if note.kind else ())),
            "summary": with_math(summary(note, publication)),
        }
        for note in notes
    ]
    return _script("cards", shard, found)


def words(shard: int, notes: list[Note], publication: Publication) -> str:
    """Return a shard's script of words, each with the positions of the cards that have it."""
    positions: dict[str, list[int]] = defaultdict(list)
    for position, note in enumerate(notes):
        fields = (
            heading_words(note.parsed.text(name))
            for name in ("summary", "description", "status_note")
        )
        people = [
            item
            for name in ("authors", "author")
            for item in note.parsed.items(name)
            if isinstance(item, str)
        ]
        body = plain_text(without_embeds(publication.texts.body(note)))
        text = " ".join(
            [note.id, note.title, *note.other_names, *note.tags, *people, *fields, body]
        )
        if not text.isascii():
            text = _COMBINING_MARKS.sub("", unicodedata.normalize("NFKD", text))
        for word in set(_WORD.findall(text.lower())):
            positions[word].append(position)
    return _script("words", shard, sorted(positions.items()))


def _script(name: str, shard: int, data: object) -> str:
    """Return JavaScript that hands `data` to site.js."""
    return f'kb.receive("{name}", {shard}, {json.dumps(data, separators=(",", ":"))});\n'
