"""A vault with one error and one warning."""

import pytest
from support import note


@pytest.fixture
def faulty(vault):
    return vault.write(
        {
            "kb.toml": "",
            "LIT-090.md": note(status="Superseded", superseded_by="LIT-114"),
            "LIT-114.md": note(status="Active"),
            "theory/THEORY-007.md": note(status="Active", source="\n- LIT-090"),
            "plain/漢字.md": "漢字 [[soon]]",
        }
    )
