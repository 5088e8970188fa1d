"""One of luria's reported patterns as an expression of kb's."""

import json
import re
from typing import Any

_FILTER = r"""\s*\{\s*status\s*:\s*(?:'([^']*)'|"([^"]*)")\s*\}"""
_NODE = re.compile(rf"\s*\(\s*(\w+)\s*:\s*(\w+)(?:{_FILTER})?\s*\)")
_HOP = re.compile(r"\s*(?:-\s*\[\s*:\s*(\w+)\s*\]\s*->|<-\s*\[\s*:\s*(\w+)\s*\]\s*-)")
_EXCEPTION = re.compile(rf"\s*(?:WHERE\s+NOT\s*\(\s*(\w+){_FILTER}\s*\))?\s*", re.IGNORECASE)


def as_expression(pattern: str, kinds: dict[str, Any]) -> str | None:
    """Translate a pattern into an expression that is true of the note at its first node.

    Return None if the pattern uses more of luria's grammar than paths and statuses.
    """
    nodes, hops, position = [], [], 0
    while node := _NODE.match(pattern, position):
        nodes.append((node[1], node[2].upper(), node[3] or node[4]))
        position = node.end()
        if not (hop := _HOP.match(pattern, position)):
            break
        hops.append(hop)
        position = hop.end()
    exception = _EXCEPTION.fullmatch(pattern, position)
    if not (
        hops
        and exception
        and len(nodes) == len(hops) + 1
        and all(kind in kinds for _, kind, _ in nodes)
    ):
        return None
    tests, loops = [], []
    for index, (variable, kind, status) in enumerate(nodes):
        own = f"n{index}." if index else ""
        tests.append(f"{own}kind == {json.dumps(kind)}")
        if status:
            tests[-1] += f" and {own}status == {json.dumps(status)}"
        if exception[1] == variable:
            tests[-1] += f" and {own}status != {json.dumps(exception[2] or exception[3])}"
        if index < len(hops):
            points_on, field = bool(hops[index][1]), hops[index][1] or hops[index][2]
            tail = kinds[kind if points_on else nodes[index + 1][1]]
            forward = tail["fields"].get(field, {}).get("converse_of")
            # A converse is stored as the forward edge, which runs the other way.
            step = "cites" if points_on != bool(forward) else "cited_by"
            if forward == field:
                others = f"{own}{field}"
            else:
                others = f"{own}{step}({json.dumps(forward or field)})"
            loops.append(f"for n{index + 1} in {others}")
    return f"{tests[0]} and any({' and '.join(tests[1:])} {' '.join(loops)})"
