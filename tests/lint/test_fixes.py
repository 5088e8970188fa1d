import pytest
from support import note

UNUSED = "<!-- kb-ok: broken-link x — why -->"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "[LIT-007](old/LIT-007.md#top) [[old/LIT-007-new|x]]",
            "[LIT-007](lit/LIT-007-new.md#top) [[LIT-007-new|x]]",
        ),
        (
            "LIT-tmpabcde, LIT-tmpabcde [LIT-tmpabcde](./LIT-tmpabcde.md) [[LIT-tmpabcde]]",
            "LIT-007, LIT-007 [LIT-007](./lit/LIT-007-new.md) [[LIT-007-new]]",
        ),
        (
            "[a](maps/coast.md) [b][r]\r\n\r\n[r]: <MAPS/Coast>",
            "[a](Maps/Coast.md) [b][r]\r\n\r\n[r]: <Maps/Coast>",
        ),
        (f"a\n\n{UNUSED}\nb {UNUSED} c\n{UNUSED}\nd", "a\n\nb c\n\nd"),
        ("---\n# kb-ok: broken-link x — why\na: 1\n---\n", "---\na: 1\n---\n"),
    ],
)
def test_fixes(vault, before, after):
    vault.write(
        {
            "lit/LIT-007-new.md": note(status="Active", formerly="LIT-tmpabcde"),
            "Maps/Coast.md": "",
            "a.md": before,
        }
    )
    shown = vault.kb("lint", "--diff")
    assert shown.returncode == 1
    assert "+++ b/a.md" in shown.stdout
    assert vault.read("a.md") == before
    assert vault.kb("lint", "--fix", "--strict").returncode == 0
    assert vault.read("a.md") == after
    assert vault.kb("lint", "--diff").stdout == ""


def test_an_old_code_in_a_field(vault):
    vault.write(
        {
            "LIT-007.md": note(status="Active", formerly="LIT-003"),
            "NOTE-1.md": note(status="Read", paper="'LIT-003' # c"),
        }
    ).kb("lint", "--fix")
    assert vault.read("NOTE-1.md") == note(status="Read", paper="'LIT-007' # c")


def test_what_could_change_meaning_is_left(vault):
    text = "LIT-003 is now LIT-007. [x](old/coast.md) [[cost]] [LIT-008](old/LIT-007.md) [y](../other/LIT-007.md)"
    text += " [s](LIT-007-summary.md) [[LIT-007 notes]] papers/LIT-003.pdf\n\nLIT-003-summary"
    files = {
        "LIT-007.md": note(status="Active", formerly="LIT-003"),
        "coast.md": "",
        "a.md": text,
        "log/b.md": "LIT-003",
        "kb.toml": "folders.log.historical = true",
    }
    before = vault.write(files).snapshot()
    assert vault.kb("lint", "--fix").returncode == 1
    assert vault.snapshot() == before
