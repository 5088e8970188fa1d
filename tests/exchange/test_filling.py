"""Adding a paper again fills in what its note lacks."""

from sample_papers import added, fields

AGAIN = """@article{roe2001, title={Rope work for beginners}, author={Roe, Kim}, journal={Sail}, year=2001,
  volume={7}, pages={1--9}, doi={10.1000/rope}, keywords={knots, Boats}, abstract={On rope.}}"""


def test_adding_again_fills_in_and_overwrites_nothing(vault):
    mine = "---\r\ntitle: Rope work for beginners  # mine\r\nstatus: Active\r\ndoi: 10.1000/ROPE\r\nvolume: 8\r\npages:\r\ntags: [boats]\r\n---\r\nMy words.\r\n"
    vault.write({"LIT-001.md": mine, "../r.bib": AGAIN})
    (report,) = vault.json("add", "../r.bib")["notes"]
    assert report["differs"] == [{"field": "volume", "note": "8", "entry": "7"}]
    assert fields(vault, "LIT-1") == {
        "title": "Rope work for beginners",
        "doi": "10.1000/ROPE",
        "volume": "8",
        "pages": "1–9",
        "tags": ["boats", "knots"],
        "authors": ["Kim Roe"],
        "year": "2001",
        "venue": "Sail",
        "citekey": "roe2001",
        "abstract": "On rope.",
    }
    text = vault.read("LIT-001.md")
    assert "# mine\r\n" in text
    assert text.endswith("---\r\nMy words.\r\n")
    vault.transcript("""
        $ kb add ../r.bib
        LIT-001.md  already there  Rope work for beginners
        [stderr]
        note: these fields differ from the entries being added, and were not changed:
          LIT-001.md: volume is 8, and the entry has 7
    """)
    assert vault.read("LIT-001.md") == text


def test_a_preprint_does_not_lend_its_details_to_the_publication(vault):
    added(
        vault,
        "@article{a, title={Rope work for all beginners}, author={Roe, K}, journal={Sail}, year=2021}",
    )
    (found,) = added(
        vault,
        "@article{a, title={Rope work for all beginners}, author={Roe, K}, journal={CoRR}, volume={abs/2001.00001}, year=2020}",
    )
    assert found["arxiv"] == "2001.00001"
    assert "volume" not in found


def test_a_note_that_cannot_be_edited_does_not_stop_the_rest(vault):
    toml = '+++\ntitle = "Rope work for beginners"\ndoi = "10.1000/rope"\nstatus = "Active"\n+++\n'
    vault.write({"LIT-001.md": toml, "../r.bib": AGAIN + "\n@misc{b, title={Other}}"})
    vault.transcript("""
        $ kb add ../r.bib
        LIT-001.md  already there  Rope work for beginners
        LIT-002.md  added  Other
        [stderr]
        note: these notes cannot be filled in:
          LIT-001.md: its frontmatter is TOML, and kb edits only YAML; it lacks authors, year, venue, volume, pages, citekey, bibtex, tags and abstract
        …
    """)
    assert vault.read("LIT-001.md") == toml
    assert fields(vault, "LIT-2")["title"] == "Other"
