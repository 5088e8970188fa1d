"""The names of authors and editors, as BibTeX spells them and as a note does."""

import re
from functools import lru_cache
from typing import NamedTuple

from pybtex import errors
from pybtex.bibtex.utils import split_name_list, split_tex_string
from pybtex.database import Person

from kb.exchange.tex import decode, encode, encode_accents, is_harmless

AND_OTHERS = "et al."

_EXTENDED = re.compile(r"(?i)\b(?:family|given)\s*=")


class Name(NamedTuple):
    """A person's name in BibTeX's four parts."""

    given: str = ""
    particle: str = ""
    family: str = ""  # or the whole name of an organisation
    suffix: str = ""

    def __str__(self) -> str:
        if self == Name(family="others"):
            return AND_OTHERS
        return " ".join(filter(None, self))


def split_names(latex: str) -> list[str]:
    """Split a name list, and return each name in classic BibTeX form, which every program reads."""
    names = (name.strip() for name in split_name_list(latex))
    return [_from_extended(name) if _EXTENDED.search(name) else name for name in names if name]


def _from_extended(latex: str) -> str:
    """Convert BibLaTeX's `family=Dorp, given=Ilse, prefix=van` to the classic BibTeX form."""
    pairs = (part.strip('" ').partition("=") for part in split_tex_string(latex, ","))
    parts = {key.strip().lower(): value.strip() for key, _, value in pairs}
    return join_parts(
        Name(*(parts.get(key, "") for key in ("given", "prefix", "family", "suffix")))
    )


def uses_prefix(latex: str) -> bool:
    """Return whether any name asks to be cited with its prefix, such as "van".

    The classic form of a name cannot say so: there it is an option of the whole entry.
    """
    return bool(re.search(r"(?i)\buseprefix\s*=\s*true", latex))


def join_parts(latex: Name) -> str:
    """Join the parts of a name, which are LaTeX already, as "von Last, Jr, First"."""
    given, particle, family, suffix = (
        f"{{{part}}}" if re.search(r"(?i),|\band\b", part) else part for part in latex
    )
    if not (particle.strip("{}")[:1].islower() and particle[-1].isalpha()):  # Van Dyke, or d'Ancona
        particle, family = "", re.sub(r"(?<=['’-]) ", "", f"{particle} {family}".strip())
    if " " in family and not family.startswith("{"):
        family = f"{{{family}}}"
    return ", ".join(filter(None, (f"{particle} {family}".strip(), suffix, given)))


@lru_cache(maxsize=10_000)
def read_name(latex: str) -> Name:
    """Parse a BibTeX name into plain-text parts."""
    with errors.capture():  # too many commas cost no word
        person = Person(latex)
    given = person.first_names + person.middle_names
    parts = given, person.prelast_names, person.last_names, person.lineage_names
    return Name(*(decode(" ".join(words)) for words in parts))


def write_name(text: str) -> str:
    """Convert a name in a note to BibTeX. A name in braces is an organisation's."""
    if text == AND_OTHERS:
        return "others"
    if text.startswith("{") and text.endswith("}"):
        return f"{{{encode(text[1:-1])}}}"
    is_one_name = re.search(r"(?i)\band\b", text) or text.count(",") > 2
    return f"{{{encode(text)}}}" if is_one_name else encode(text)


def ambiguous_names(latex: str) -> str:
    """Return the names in a list whose parts could not be recovered from a note's plain text."""
    return " and ".join(filter(_is_ambiguous, split_names(latex)))


def _is_ambiguous(latex: str) -> bool:
    """Return whether a name's plain text might be split into other parts than it has."""
    name = read_name(latex)
    has_no_case = name.given and name.given.upper() == name.given.lower()  # programs differ on it
    return bool(has_no_case) or read_name(write_name(str(name))) != name


def write_names(texts: list[str], ambiguous: str) -> str:
    """Convert a note's names to a BibTeX name list.

    `ambiguous` is what `ambiguous_names` returned when the paper was added.
    """
    known = {str(read_name(name)): name for name in split_names(ambiguous) if is_harmless(name)}
    return encode_accents(" and ".join(known.get(text) or write_name(text) for text in texts))
