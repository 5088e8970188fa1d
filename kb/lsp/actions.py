"""Code actions: quick fixes for the findings under the cursor."""

import contextlib
import posixpath
from collections.abc import Iterator

from lsprotocol import types

from kb.api.fix import fix_findings
from kb.edit.new_notes import Creator
from kb.edit.plan import Plan
from kb.errors import KbError
from kb.lint.add_acknowledgement import with_acknowledgement
from kb.lint.findings import Finding
from kb.lsp.diagnostics import as_diagnostic, open_findings
from kb.lsp.document import Document
from kb.lsp.edits import workspace_edit
from kb.parse.records import Link, LinkStyle
from kb.vault.citations import ProblemKind
from kb.vault.names import join

FIX_ALL = f"{types.CodeActionKind.SourceFixAll.value}.kb"

_MOST_FINDINGS = 10  # in one selection
_REASON = "TODO: say why"

Offer = tuple[str, Plan]  # an action's title, and its edits


def code_actions(
    document: Document, chosen: types.Range, only: list[str]
) -> list[types.CodeAction]:
    """Return the actions for the findings in a range, of the kinds in `only` if it has any."""

    def is_wanted(kind: str) -> bool:
        return not only or any(f"{kind}.".startswith(f"{wanted}.") for wanted in only)

    path, actions = document.note.path, []
    findings = [f for f in document.vault.analysis(open_findings) if f.path == path]
    here = []
    if is_wanted(types.CodeActionKind.QuickFix.value):
        first_line, last_line = chosen.start.line + 1, chosen.end.line + 1
        here = [f for f in findings if f.span.line <= last_line and first_line <= f.span.end_line]
    for finding in here[:_MOST_FINDINGS]:
        for propose in _offer_fix, _offer_new_note, _offer_acknowledgement:
            with contextlib.suppress(KbError):  # what cannot be done safely is not offered
                actions += [
                    types.CodeAction(
                        title,
                        types.CodeActionKind.QuickFix,
                        [as_diagnostic(document, finding)],
                        is_preferred=propose is _offer_fix,
                        edit=workspace_edit(document, plan),
                    )
                    for title, plan in propose(document, finding)
                ]
    fixable = [finding for finding in findings if finding.fix]
    if fixable and is_wanted(FIX_ALL) and (only or len(fixable) > 1):
        with contextlib.suppress(KbError):
            edit = workspace_edit(document, fix_findings(document.vault, fixable).plan)
            actions.append(types.CodeAction("Make every safe fix in this note", FIX_ALL, edit=edit))
    return actions


def _offer_fix(document: Document, finding: Finding) -> Iterator[Offer]:
    """Yield the finding's safe fix, if it has one."""
    if finding.fix:
        proposal = fix_findings(document.vault, [finding])
        if proposal.result.fixed:
            yield f"Fix: {finding.message}", proposal.plan


def _offer_new_note(document: Document, finding: Finding) -> Iterator[Offer]:
    """Yield an action that creates the missing note that the finding is about, if any."""
    vault, note = document.vault, document.note
    for miss in vault.links(note).misses + vault.references(note).misses:
        place, name = miss.span, miss.written
        if miss.kind is not ProblemKind.MISSING or name != finding.target or finding.fix:
            continue
        style = place.style if isinstance(place, Link) else LinkStyle.WIKI
        is_attachment = finding.rule == "broken-link" and posixpath.splitext(name)[1][1:].isalpha()
        if style is LinkStyle.CITEKEY or (is_attachment and not vault.config.is_note_name(name)):
            return
        is_relative = style is LinkStyle.MARKDOWN or name.startswith(("./", "../"))
        plan = Plan(vault)
        folder = vault.config.link_folder(note.path) if is_relative else ""
        created = Creator(plan).missing(join(folder, name))
        yield f"Create {created.path}", plan
        return


def _offer_acknowledgement(document: Document, finding: Finding) -> Iterator[Offer]:
    """Yield an action that acknowledges the finding, with a placeholder for the reason."""
    if finding.rule.endswith("-acknowledgement") or document.note.parsed.damaged:
        return
    plan = Plan(document.vault)
    if text := with_acknowledgement(plan.read(finding.path), finding, _REASON):
        plan.write(finding.path, text)
        plan.intents[finding.path].acknowledgements = True
        yield f"Acknowledge {finding.rule} {finding.target}".strip(), plan
