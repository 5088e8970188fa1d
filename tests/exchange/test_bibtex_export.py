"""`kb list --format bibtex`."""

from sample_papers import added


def test_an_export_suits_bibtex_itself(vault):
    added(vault, r"@misc{a, title={{\noopsort{b}}Knots}, author={Åsa Øien and Jiří Weiß}, collaboration={ROPE}, url={http://a.org/1 http://b.org/2}}")  # fmt: skip
    exported = vault.kb("list", "--format", "bibtex").stdout
    assert r"author = {{\r A}sa {\O}ien and Ji{\v r}{\'i} Wei{\ss}}," in exported
    assert "collaboration = {ROPE}," in exported
    assert "url = {http://a.org/1}," in exported
    assert "noopsort" not in exported


def test_bibtex_comes_back_as_it_went_in(vault):
    entry = "@incollection{w, title={On $F_{ST}$ and $\\theta$}, author={S. Wright}, editor={A. Editor}, booktitle={Drift}, publisher={Press}, volume=2, pages={1--9}, year=1951}"
    vault.write({"a.bib": entry}).kb("add", "a.bib")
    result = vault.transcript(r"""
        $ kb list --format bibtex
        @incollection{w,
          title = {On $F_{ST}$ and $\theta$},
          author = {S. Wright},
          editor = {A. Editor},
          year = {1951},
          publisher = {Press},
          volume = {2},
          pages = {1--9},
          booktitle = {Drift},
        }
        …
    """)
    assert result.stdout.endswith("{Drift},\n}\n\n")
