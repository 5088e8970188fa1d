"""Lint's findings for the open notes."""

from lsprotocol import types

from kb.api.lint import findings_in
from kb.lint.findings import Finding, Severity
from kb.lint.rules.acknowledgements import unused_acknowledgement
from kb.lsp.document import View
from kb.vault import Vault

_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
}


def open_findings(vault: Vault) -> list[Finding]:
    """Return lint's findings in the notes that are open in the editor."""
    return findings_in(vault, [vault.at(path) for path in vault.files.unsaved])


def diagnostics(view: View) -> dict[str, list[types.Diagnostic]]:
    """Return the diagnostics of each open file, by its URI."""
    uris = view.workspace.uris
    found: dict[str, list[types.Diagnostic]] = {uri: [] for uri in uris.values()}
    for finding in view.vault.analysis(open_findings):
        if finding.path in uris:
            found[uris[finding.path]].append(as_diagnostic(view, finding))
    return found


def as_diagnostic(view: View, finding: Finding) -> types.Diagnostic:
    is_unused = finding.rule == unused_acknowledgement.name
    return types.Diagnostic(
        view.range_in(finding.path, finding.span),
        finding.with_help,
        _SEVERITIES[finding.severity],
        code=finding.rule,
        source="kb",
        tags=[types.DiagnosticTag.Unnecessary] if is_unused else None,
    )
