"""Text as search compares it: without case or accents. `site/assets/words.js` does the same."""

import unicodedata

from kb import lazy_re

# These scripts put no spaces between words, or join particles to them: Thai and Lao, Burmese,
# Khmer, Japanese, Chinese and Korean. Each character counts as a word, and several as a phrase.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
    "\uf900-\ufaff\U00020000-\U0003ffff"
)
# A word, or a character that counts as one. The vowel signs of Indic scripts are part of a word.
WORD = lazy_re.compile(
    rf"(?:[^\W_{_UNSPACED}]++|[\u0900-\u0963\u0971-\u0dff\u0f71-\u0fbc])++|[{_UNSPACED}]"
)

_NOT_ASCII = lazy_re.compile(r"[^\x00-\x7f]+")
_HALF_WIDTH = lazy_re.compile("[\uff61-\uff9f]+")  # katakana, whose voicing marks stand apart
_UNSPACED_RUN = lazy_re.compile(f"[{_UNSPACED}]+")
# Accents, the points of Hebrew and Arabic, and characters that are not seen.
_IGNORED = lazy_re.compile(
    "[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640"
    "\u064b-\u065f\u0670\u06d6-\u06ed\u200c\u200d\u2060\ufe00-\ufe0f]"
)
# Letters that Unicode does not take apart, one that must stay whole, and typographers' marks.
_SPELLINGS = {
    "ł": "l",
    "ø": "o",
    "đ": "d",
    "ð": "d",
    "þ": "th",
    "æ": "ae",
    "œ": "oe",
    "ı": "i",
    "ħ": "h",
    "й": "й",
    "‘": "'",
    "’": "'",
    "‐": "-",
    "‑": "-",
    "–": "-",
    "−": "-",
}


class _Folded(dict[int, str]):
    """A table for `str.translate`, which is filled as characters are met."""

    def __missing__(self, code: int) -> str:
        character = chr(code).casefold()
        if character not in _SPELLINGS:
            parts = _IGNORED.sub("", unicodedata.normalize("NFKD", character).casefold())
            folded = "".join(_SPELLINGS.get(part, part) for part in parts)
            self[code] = unicodedata.normalize("NFC", folded)
        else:
            self[code] = _SPELLINGS[character]
        return self[code]


_FOLDED = _Folded()


def composed(text: str) -> str:
    """Return the text with each letter as one character, as `folded` wants it."""
    if text.isascii():
        return text
    text = _HALF_WIDTH.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def folded(text: str) -> str:
    """Return a composed text in lower case and without accents, a character at a time."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: run[0].translate(_FOLDED), text)
    return text.lower()


def spaced(text: str) -> str:
    """Return a folded text with spaces around each character of an unspaced script."""
    return text if text.isascii() else _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", text)


def is_letter(character: str) -> bool:
    """Return whether a character, if there is one, can be part of a word with spaces around it."""
    if character.isascii():
        return character.isalnum()
    return bool(WORD.match(character)) and not _UNSPACED_RUN.match(character)
