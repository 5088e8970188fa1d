"""A status that is written in the body of a note is changed there."""

import pytest
from support import note


def test_a_status_in_the_body_stays_there(vault):
    vault.write(
        {
            f"ADR-00{n}.md": "# T\r\n\r\n## Status\r\n\r\n**Proposed** (see minutes)\r\n"
            for n in (1, 2)
        }
    )
    vault.kb("review", "ADR-2", "--by", "a model")
    vault.kb("promote", "ADR-2", "--to", "accepted")
    vault.kb("supersede", "ADR-1", "ADR-2", "--because", "x")
    assert vault.read("ADR-001.md").endswith(
        "**Superseded by [ADR-002](ADR-002.md)** (see minutes)\r\n"
    )
    assert vault.read("ADR-002.md").endswith("**Accepted** (see minutes)\r\n")
    assert vault.findings() == []


@pytest.mark.parametrize(
    "line", ["Accepted on 2019-03-04 by the board", "Superseded by [ADR-002](ADR-002.md) for cost"]
)
def test_who_set_the_old_status_and_when_goes_to_the_history(vault, line):
    vault.write({"ADR-001.md": f"## Status\n\n{line}\n", "ADR-002.md": note(status="Active")})
    vault.kb("status", "ADR-1", "Deprecated", "--because", "x")
    assert vault.read("ADR-001.md").endswith("## Status\n\nDeprecated\n")
    assert vault.open().find("ADR-1").parsed.items("history")[0]["was"] == line
