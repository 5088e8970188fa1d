import random

import networkx as nx
import pytest
from support import note


@pytest.fixture
def chain(vault):
    return vault.write(
        {
            "LIT-001.md": note(title="Paper", status="Active"),
            "QUESTION-001.md": note(title="Why?", status="Open"),
            "THEORY-001.md": note(title="Base", status="Rejected", source="LIT-1"),
            "THEORY-002.md": note(
                "LIT-1, LIT-1",
                title="Mid",
                status="Active",
                source="[LIT-1, DOI:10.1234/x, LIT-9]",
                extends="THEORY-1",
                answers="QUESTION-1",
            ),
            "THEORY-003.md": note(title="Top", status="Active", source="LIT-1", extends="THEORY-2"),
            "THEORY-004.md": note(
                title="Roof", status="Active", source="LIT-1", extends="THEORY-3"
            ),
            "diary.md": "THEORY-2",
        }
    )


def test_the_tree(chain):
    chain.transcript("""
        $ kb graph theory-2
        THEORY-002  [Active, rests on retired]
        Mid
        THEORY-002.md
        ! rests on THEORY-001, which is Rejected

        Rests on  2 directly
        ├── source LIT-001  [Active]  Paper
        └── extends THEORY-001  [Rejected]  Base
            └── also LIT-001
          ↗ source DOI:10.1234/x  https://doi.org/10.1234/x
          ? source LIT-9  [no such note]

        Also cites
        └── answers QUESTION-001  [Open]  Why?

        Rested on by  1 directly, 2 in all
        └── extends THEORY-003  [Active, rests on retired]  Top

        Cited by
        └── mentions diary
    """)


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        ("THEORY-4 --direction out --depth 1", "THEORY-004 LIT-001 THEORY-003"),
        ("THEORY-4 --relation extends --depth all", "THEORY-004 THEORY-003 THEORY-002 THEORY-001"),
        ("THEORY-2 --direction in --depth 2", "THEORY-002 THEORY-003 THEORY-004 diary"),
        ("THEORY-2 --relation answers,mentions", "THEORY-002 QUESTION-001 LIT-001 diary"),
        ("THEORY-2 --depth 0", "THEORY-002"),
    ],
)
def test_depth_direction_and_relation(chain, arguments, ids):
    assert [node["id"] for node in chain.json("graph", *arguments.split())["nodes"]] == ids.split()


def test_networkx_reads_the_json_and_it_has_one_edge_for_each_relation(chain):
    graph = nx.node_link_graph(chain.json("graph"), edges="edges")
    assert len(graph) == 7
    assert graph.number_of_edges() == 10
    assert [edge["relation"] for edge in graph["THEORY-002"]["LIT-001"].values()] == [
        "source",
        "mentions",
    ]
    assert (
        graph.nodes["LIT-001"].items()
        >= {"path": "LIT-001.md", "kind": "LIT", "title": "Paper", "status": "Active"}.items()
    )


def test_a_long_chain_that_ends_in_a_cycle(vault):
    vault.write(
        {f"LIT-{n}.md": note(status="Active", extends=f"LIT-{(n + 1) % 1500}") for n in range(1500)}
    )
    vault.transcript("""
        $ kb graph LIT-0 --depth all
        …1,499 in all…
    """)
    assert "(1,488 more)" in vault.lint()[0].message


def test_a_hub_is_cut_short(vault):
    vault.write({"hub.md": ""} | {f"n{n}.md": "[[hub]]" for n in range(50)})
    result = vault.transcript("""
        $ kb graph hub
        hub
        hub
        hub.md

        Cited by
        ├── mentions n0
        ├── mentions n1
        …
        └── … and 30 more (--all shows them)
    """)
    assert "… and 30" in result.stdout  # the ellipsis itself, which a transcript cannot ask for
    assert vault.kb("graph", "hub", "--all").stdout.count("mentions") == 50


def test_the_reduction_is_networkxs(vault):
    rng = random.Random(0)
    vault.write(
        {
            f"LIT-{n}.md": note(
                status="Active", extends=[f"LIT-{m}" for m in range(n) if rng.random() < 0.15]
            )
            for n in range(60)
        }
    )
    whole, reduced = (
        nx.DiGraph(nx.node_link_graph(vault.json("graph", *options), edges="edges"))
        for options in ([], ["--reduce"])
    )
    assert set(reduced.edges) == set(nx.transitive_reduction(whole).edges) < set(whole.edges)
