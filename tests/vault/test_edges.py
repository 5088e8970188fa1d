"""The vault's questions about edges agree with each other, whichever is asked first."""

import os

from support import note, posix_only

NOTES = {
    "lit/LIT-007-rope.md": note(
        status="Active", aliases="[Cordage]", citekey="roe.2019", formerly="[LIT-3]"
    ),
    "Café.md": "",
    "THEORY-001.md": note("LIT-007 again, and [[THEORY-001]].", status="Active", source="LIT-7"),
    "by-alias.md": "[[cordage]] [[cafe\u0301]]",
    "by-citekey.md": "[@Roe.2019] [x](Caf%C3%A9.md)",
    "by-definition.md": "[x][d]\n\n[d]: lit/LIT%2D007-rope.md",
    "by-old-code.md": "LIT-003",
    "by-field.md": note(up='"[[LIT-007-rope]]"'),
}


def assert_both_ends_agree(vault):
    for path in (each.path for each in vault.open().notes):
        opened = vault.open()
        target = opened.at(path)
        first, second = opened.edges_to(target), opened.edges_to(target)
        forwards = [edge for each in opened.notes for edge in opened.edges_from(each)]
        assert first == [edge for edge in forwards if edge.target is target]
        assert second == first
        for relation in "source", "up", "mentions":
            assert opened.edges_to(target, relation) == [e for e in first if e.relation == relation]
        assert opened.dependents(target) == [edge for edge in first if edge.premise]


def test_edges_to_a_note_are_the_edges_from_the_others(vault):
    opened = vault.write(NOTES).open()
    assert len(opened.edges_to(opened.require("LIT-7"))) == 7
    assert_both_ends_agree(vault)


@posix_only
def test_also_through_a_symlink(vault):
    vault.write(NOTES | {"by-symlink.md": "[x](other/LIT-007-rope.md) [y](./alias.txt)"})
    os.symlink("lit", vault.root / "other")
    os.symlink("Café.md", vault.root / "alias.txt")
    assert_both_ends_agree(vault)
