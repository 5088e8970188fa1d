"""The marks of a proof: labels on its facts and steps, and grounds that link to them."""

import re
from collections.abc import Iterator

from markupsafe import escape

from kb.edit.text import Edit, Source
from kb.parse.records import Proof

_GROUNDS = re.compile(
    r"(?<![\[\]\\])\[([\w ,;.()'/\n-]{2,500})\](?=[ \t]*[∎□■]?[ \t]*(?:\n[ \t]*\n|\s*\Z))"
)
_GROUND = re.compile(r"([A-Z][0-9]{1,3})\b.*|(?:[Ss]teps? )?([0-9]{1,3}\.[0-9]{1,3})")
_PART = re.compile(r"\](\([a-z0-9]{1,4}\))?")


def proof_marks(proof: Proof, source: Source) -> Iterator[Edit]:
    """Yield an edit that puts HTML in place of each label and each ground of a proof."""
    ids: dict[str, str] = {}  # a second argument numbers its steps anew
    for fact in proof.facts:
        id = f"fact-{fact.text}"
        if fact.text in ids:
            id += f"-line-{fact.line}"
        ids.setdefault(fact.text, id)
        yield Edit(*source.range(fact), _label(fact.text, id, "fact"))
    for number, argument in enumerate(proof.arguments, 1):
        steps = argument.steps
        suffix = f"-{number}" if number > 1 else ""
        ids |= {step.text: f"step-{step.text}{suffix}" for step in steps}
        last = next((end for start, end in proof.sections if start <= steps[-1].line <= end), 0)
        ends = [*(source.offset(step.line) for step in steps[1:]), source.offset(last + 1)]
        for step, end in zip(steps, ends, strict=True):
            start, after = source.range(step)
            if source.text.startswith(".", after):
                after += 1
            yield Edit(start, after, _label(step.text, ids[step.text], "step"))
            for grounds in _GROUNDS.finditer(source.text, after, end):
                chips = (
                    _chip(" ".join(text.split()), ids) for text in re.split("[,;]", grounds[1])
                )
                yield Edit(*grounds.span(), f'<span class="grounds">{" ".join(chips)}</span>')
            for cited in step.facts + step.steps:
                start, after = source.range(cited)
                if source.text[start - 1] == "[" and (part := _PART.match(source.text, after)):
                    yield Edit(start - 1, part.end(), _chip(cited.text + (part[1] or ""), ids))
                else:
                    yield Edit(start, after, _chip(cited.text, ids))


def _label(text: str, id: str, style: str) -> str:
    """Return the label of a fact or a step, as a link to itself."""
    return f'<a class="label {style}" id="{id}" href="#{id}">{text}</a>'


def _chip(text: str, ids: dict[str, str]) -> str:
    """Return one ground of a step as HTML, linked if it names a known fact or step."""
    ground = _GROUND.fullmatch(text)
    if ground and (id := ids.get(ground[1] or ground[2])):
        return f'<a class="ground" href="#{id}">{escape(text)}</a>'
    return f'<span class="ground">{escape(text)}</span>'
