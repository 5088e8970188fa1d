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
    text = " ".join(example.kb("show", "THEORY-005").stdout.split())
    assert "Verdict supported Promotion needs a sign-off ? A published source" in text
    assert (
        "is also the one in THEORY-005, but the paper makes no statement about operators, so that note stays Proposed."
        in text
    )
