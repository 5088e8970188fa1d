"""Writing values as YAML that every YAML parser reads in the same way."""

import math
from datetime import date
from typing import Any

import yaml


class _Dumper(yaml.SafeDumper):
    """A YAML writer that uses no anchors, and keeps each string on one line."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        """Represent unprintable text in double quotes, whose escapes keep it on one line."""
        return self.represent_scalar(
            "tag:yaml.org,2002:str", data, None if data.isprintable() else '"'
        )


_Dumper.add_representer(str, _Dumper.represent_str)


def _dump(value: Any, **options: Any) -> str:
    text: str = yaml.dump(
        value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=math.inf, **options
    )
    return text.removesuffix("\n...\n").rstrip("\n")


def in_flow(value: Any) -> str:
    """Return `value` as YAML for an item between brackets."""
    return _dump([value], default_flow_style=True)[1:-1]


def in_block(value: Any, quote: str = "") -> str:
    """Return `value` as YAML to follow `key: ` or `- `. A list or a mapping takes several lines.

    A printable string is put in `quote`, if that is a quote mark.
    """
    keeps_quote = quote in ("'", '"') and isinstance(value, str) and value.isprintable()
    return _dump(value, default_style=quote if keeps_quote else None, default_flow_style=False)


def as_parsed(value: Any) -> Any:
    """Return what kb's parser gives when it reads `value` back."""
    if isinstance(value, list):
        return [parsed for item in value if (parsed := as_parsed(item)) is not None]
    if isinstance(value, dict):
        return {str(key): as_parsed(item) for key, item in value.items()}
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | date):
        return str(value)
    return value or None
