"""JSON as kb prints it."""

import re

import msgspec

# Control characters that JSON allows, and those that reverse the direction of a terminal's text.
_UNSAFE = re.compile("[\x80-\x9f\u202a-\u202e\u2066-\u2069]")


def json_text(value: object) -> str:
    """Return a result or any plain value as indented JSON that is safe to print."""
    text = msgspec.json.format(msgspec.json.encode(value)).decode()
    if text.isascii():
        return text
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
