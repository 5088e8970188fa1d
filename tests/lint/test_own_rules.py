"""Rules that a vault defines in its kb.toml."""

from support import note


def test_a_vaults_own_rule(vault):
    rule = "[rules.unread-source]\nwhere = 'in_force and any(not s.cited_by(\"paper\") for s in source)'\nmessage = '{id} rests on {notes}, unread'\nseverity = 'error'"
    vault.write(
        {
            "kb.toml": rule,
            "LIT-1.md": note(status="Active"),
            "THEORY-1.md": note(status="Active", source="LIT-1"),
        }
    )
    assert [(f.rule, f.severity, f.span.line, f.message) for f in vault.lint()] == [
        ("unread-source", "error", 3, "THEORY-001 rests on LIT-001, unread")
    ]
    vault.transcript("""
        $ kb rule unread-source
        …cited_by…
    """)
    assert (
        vault.write(
            {
                "THEORY-1.md": note(
                    "<!-- kb-ok-file: unread-source — soon -->", status="Active", source="LIT-1"
                )
            }
        ).findings()
        == []
    )
    vault.edit("kb.toml", "in_force", "in_forse")
    vault.transcript("""
        $ kb lint
        [stderr]
        error: kb.toml:2: rules.unread-source.where: at character 1: no note has a field named in_forse
          help: did you mean in_force?
        [exit 2]
    """)
