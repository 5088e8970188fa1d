"""The data behind search and previews. It is script, which even a local file may load."""

import json
import re
from collections import Counter
from itertools import chain

from kb.folding import WORD, composed, folded
from kb.graph.pictures.labels import readable
from kb.parse.markdown import plain_text
from kb.site.addresses import page_path, shard_of
from kb.site.excerpts import summary, title_heading
from kb.site.formulas import with_math
from kb.site.properties import searched_values
from kb.site.publication import Publication
from kb.site.redaction import REDACTED
from kb.site.references import References, chip, has_code
from kb.site.texts import heading_words, without_embeds
from kb.vault import Note

_TEXTS_PER_SHARD = 16  # files, so that showing a result loads few other notes' texts
# Elements that a browser does not show, and the id at the end of a block.
_UNSEEN = re.compile(
    r"(?is)<(script|style|template|\w+(?=\s(?:[^<>]*\s)?hidden\b))\b.{0,99999}?</\1\s*>"
    r"| \^[a-z0-9-]+(?=\n|\Z)"
)
# As in search.js.
_END_OF_NAME, _END_OF_PART, _FIRST_CODE = " ", "!", 0x23
_SURROGATES = range(0xD800, 0xE000)


def text_shard_of(note: Note, references: References) -> int:
    return shard_of(note, references.shards * _TEXTS_PER_SHARD)


def cards(shard: int, notes: list[Note], publication: Publication, references: References) -> str:
    """Return a shard's script of cards: what a preview or a search result shows of each note."""
    found = [
        {
            "path": page_path(note),
            "code": note.id if has_code(note) else "",
            "texts": text_shard_of(note, references),
            "title": with_math(note.title[:600]),
            "chips": " ".join(map(chip, references.badges(note) if note.kind else ())),
            "summary": with_math(summary(note, publication)),
        }
        for note in notes
    ]
    return _script("cards", shard, found)


def words(shard: int, notes: list[Note], publication: Publication) -> str:
    """Return a shard's script of words: its vocabulary, and each note with a character for a word.

    A note is its title and its other names, then its properties, and then its body. So a browser
    finds a phrase as it finds any string.
    """
    streams = [_words_of(note, publication) for note in notes]
    counts = Counter(chain.from_iterable(streams))
    marks = {mark: mark for mark in (_END_OF_NAME, _END_OF_PART)}
    vocabulary = [word for word, _ in counts.most_common() if word not in marks]
    codes = marks | {word: _code(position) for position, word in enumerate(vocabulary)}
    coded = ["".join(map(codes.__getitem__, stream)) for stream in streams]
    return _script("words", shard, {"vocabulary": " ".join(vocabulary), "notes": coded})


def _code(position: int) -> str:
    code = _FIRST_CODE + position
    return chr(code + len(_SURROGATES) if code >= _SURROGATES.start else code)


def _words_of(note: Note, publication: Publication) -> list[str]:
    def split(text: str) -> list[str]:
        return WORD.findall(folded(composed(text)))

    names = dict.fromkeys([readable(note.title), note.id.rpartition("/")[2], *note.other_names])
    body, properties = _texts_of(note, publication)
    return [
        *(word for name in names for word in (*split(name), _END_OF_NAME)),
        _END_OF_PART,
        *split(f"{note.id.rpartition('/')[0]} {properties}"),
        _END_OF_PART,
        *split(body),
    ]


def texts(shard: int, notes: list[Note], publication: Publication) -> str:
    """Return a script of some notes' plain texts, from which a result takes its sentence."""
    return _script("texts", shard, {page_path(n): _texts_of(n, publication) for n in notes})


def _texts_of(note: Note, publication: Publication) -> tuple[str, str]:
    """Return what a reader sees of a note's body, and of its properties."""
    lines = publication.texts.body(note).split("\n")
    if (title := title_heading(note)) and lines[title.line - note.parsed.body_line].startswith("#"):
        del lines[title.line - note.parsed.body_line]
    body = plain_text(_UNSEEN.sub("", without_embeds("\n".join(lines))))
    values = dict.fromkeys([*map(heading_words, searched_values(note, publication)), *note.tags])
    return body.replace(REDACTED, ""), " · ".join(filter(None, values)).replace(REDACTED, "")


def _script(name: str, shard: int, data: object) -> str:
    """Return JavaScript that hands `data` to site.js."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return f'kb.receive("{name}", {shard}, {text});\n'
