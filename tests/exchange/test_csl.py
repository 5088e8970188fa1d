"""`kb add` reads CSL-JSON."""

import json

import pytest
from sample_papers import added, fields

ITEM = {
    "id": "http://zotero.org/users/1/items/ABCD1234",
    "type": "chapter",
    "title": "Growth of <i>Mus</i> in H<sub>2</sub>O",
    "container-title": "Small animals",
    "author": [
        {"given": "Ilse", "non-dropping-particle": "van", "family": "Dorp"},
        {"literal": "Fish and Game"},
    ],
    "issued": {"date-parts": [["2019", 3, 4]]},
    "page": "1-9",
    "volume": 2,
    "keyword": "mice, wet lab",
}


@pytest.mark.parametrize("document", [[ITEM], ITEM, {"references": [ITEM]}])
def test_csl_json(vault, document):
    text = "\ufeff" + json.dumps(document, indent=1).replace("\n", "\r\n")
    assert added(vault, text, "library.JSON") == [
        {
            "title": "Growth of Mus in H₂O",
            "authors": ["Ilse van Dorp", "Fish and Game"],
            "year": "2019",
            "published": "2019-03-04",
            "entry_type": "incollection",
            "venue": "Small animals",
            "volume": "2",
            "pages": "1–9",
            "tags": ["mice", "wet-lab"],
            "citekey": "dorp2019growth",
        }
    ]
    assert vault.kb("list", "--tag", "Wet lab", "--format", "paths").stdout.count("\n") == 1


def test_a_bad_item_does_not_stop_the_rest(vault):
    odd = {
        "id": "k",
        "title": ["T"],
        "author": [None, 3, {"family": {}}],
        "issued": {"date-parts": 7},
    }
    vault.write({"../r.json": json.dumps([5, {"id": "x"}, odd])})
    vault.transcript("""
        $ kb add ../r.json
        literature/LIT-001.md  added  T
        [stderr]
        note: a new paper is Proposed until `kb promote IDS` puts it in force
        error: ../r.json: item 1: it is not a JSON object
        error: ../r.json: item 2: the entry x has no title and no author
        [exit 1]
    """)
    assert fields(vault, "LIT-1")["citekey"] == "k"
