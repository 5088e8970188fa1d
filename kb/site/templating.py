"""Filling the templates. Every value is escaped unless it is `Markup`."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from kb.query.badges import VERDICT_TONES, Badge
from kb.site.addresses import address, list_path, outside_address
from kb.site.formulas import with_math
from kb.site.references import chip
from kb.wording import count

_ENVIRONMENT = Environment(
    loader=PackageLoader("kb.site"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
    auto_reload=False,
)
_ENVIRONMENT.filters |= {"math": with_math, "chip": chip, "counted": count}
_ENVIRONMENT.filters["named"] = lambda note, references: references.named(note)
_ENVIRONMENT.filters["row"] = lambda note, references: references.row(note)
_ENVIRONMENT.globals |= {
    "address": address,
    "list_address": lambda *place: address(list_path(*place)),
    "outside_address": outside_address,
    "Badge": Badge,
    "verdict_tones": VERDICT_TONES,
}


def fill(template: str, /, **values: Any) -> str:
    """Render a template, which is named without its `.html`."""
    return _template(template).render(values)


@cache
def _template(name: str) -> Template:
    return _ENVIRONMENT.get_template(f"{name}.html")
