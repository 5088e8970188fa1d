def lines(vault, *options):
    return [(f["path"], f["line"]) for f in vault.json("lint", *options)["findings"]]


def test_only_new_findings_are_shown_however_lines_move(vault):
    vault.write({"a.md": "one [x](gone.md)\n\ntwo [x](gone.md)\n", "b.md": "[[soon]]"})
    vault.transcript("""
        $ kb lint --write-baseline
        Recorded 3 findings in kb-baseline.json. Commit it.
    """)
    vault.write({"a.md": "# New\r\n\r\none, reworded [x](gone.md)\r\n\r\ntwo [x](gone.md)\r\n"})
    vault.transcript("""
        $ kb lint --strict
        No new findings in 2 notes (3 more in the baseline).
    """)
    vault.write(
        {
            "a.md": "one [x](gone.md)\n\nnew [x](gone.md)\n\ntwo [x](gone.md)\n[y](lost.md)\n",
            "c.md": "[[soon]]",
        }
    )
    assert lines(vault) == [("a.md", 3), ("a.md", 6), ("c.md", 1)]
    assert len(lines(vault, "--no-baseline")) == 6


def test_a_baseline_is_never_of_part_of_the_vault(vault):
    assert vault.write({"a.md": ""}).kb("lint", "a.md", "--write-baseline").returncode == 2


def test_a_damaged_or_newer_baseline(vault):
    for text, words in ("<<<<<<<", "--write-baseline"), ('{"format": 2}', "format 2"):
        result = vault.write({"kb-baseline.json": text}).kb("lint")
        assert result.returncode == 2
        assert words in result.stderr
