"""A `Plan` as edits for the editor to make. The server itself writes nothing."""

import difflib
import io
from collections.abc import Collection, Iterator

from lsprotocol import types
from rapidfuzz.distance import Postfix, Prefix

from kb.edit.plan import Plan
from kb.edit.safety.check import check_plan
from kb.lsp.document import View


def workspace_edit(
    view: View, plan: Plan, moved_already: Collection[str] = ()
) -> types.WorkspaceEdit:
    """Check a plan and return it as an edit, without moving the paths in `moved_already`."""
    check_plan(plan)
    uri = view.workspace.uri
    texts = {
        uri(path): list(_text_edits(view, before or b"", after))
        for path, (before, after) in plan.rewrites.items()
    }
    created = [types.CreateFile(uri(p)) for p, file in plan.rewrites.items() if file.before is None]
    moves = [
        types.RenameFile(uri(old), uri(new))
        for old, new in plan.moves.items()
        if old not in moved_already
    ]
    if not created and not moves:  # the form that every editor knows
        return types.WorkspaceEdit(changes=texts)
    changed = [
        types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(file), edits)
        for file, edits in texts.items()
    ]
    return types.WorkspaceEdit(document_changes=[*created, *changed, *moves])


def _text_edits(view: View, before: bytes, after: bytes) -> Iterator[types.TextEdit]:
    """Yield edits of only what differs, so that the cursor and the marks stay where they are."""
    old, new = (io.StringIO(d.decode("utf-8-sig"), newline="").readlines() for d in (before, after))

    def position(line: int, text: str) -> types.Position:
        """Return the position at the end of `text`, which starts at the beginning of `line`."""
        *above, last = io.StringIO(f"{text}.", newline="").readlines()
        return types.Position(line + len(above), view.codec.client_num_units(last[:-1]))

    opcodes = difflib.SequenceMatcher(None, old, new).get_opcodes()
    for kind, first, last, new_first, new_last in opcodes:
        if kind != "equal":
            was, now = "".join(old[first:last]), "".join(new[new_first:new_last])
            head = was[: Prefix.similarity(was, now)].removesuffix("\r")
            tail = was[len(was) - Postfix.similarity(was[len(head) :], now[len(head) :]) :]
            kept = len(tail.removeprefix("\n"))  # no edit may end inside a CRLF
            place = types.Range(position(first, head), position(first, was[: len(was) - kept]))
            yield types.TextEdit(place, now[len(head) : len(now) - kept])
