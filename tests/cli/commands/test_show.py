"""What `kb show` says about a note."""


def test_show(example):
    page = example.json("show", "LIT-251")
    assert page["cited_by"] == {
        "extends": ["LIT-258"],
        "paper": ["NOTE-222", "NOTE-841"],
        "source": ["THEORY-001", "THEORY-005", "THEORY-319"],
    }
    assert (
        page["backlinks"][1]["sentence"]
        == "The optimum of the logistic loss is taken from LIT-251."
    )
    assert page["version"] == "2"
    assert page["reading_minutes"] == 1
    assert page["quotations"]["checked"] is False
    example.transcript(r"""
        $ kb show THEORY-005
        THEORY-005: The density ratio is the kernel of conditional expectation, so spectral features are
        that operator's eigenfunctions
        theory/THEORY-005.md · 2 min read

        Status      Proposed
        Version     1
        Tags        representation-learning, spectral-methods
        Rests on    LIT-251, LIT-258 and THEORY-001
        Verdict     supported
        Promotion   needs a sign-off
                    ? A published source states the operator result for continuous views, assuming only that
                    the χ²-divergence of the pair is finite. No finite check can stand in for that.
        ! rests on THEORY-001, which is Proposed

        ## Claim
        …
        Backlinks (3)
          README  README.md:13
            THEORY-005 | a claim whose checks hold, and that still waits for a sign-off
          LIT-258  literature/LIT-258.md:23
            THEORY-005 puts this as a statement about an operator.
          NOTE-841  notes/NOTE-841.md:36
            The quantity $1 + \chi^2$ is also the one in THEORY-005, but the paper makes no statement about
            operators, so that note stays Proposed.
    """)
