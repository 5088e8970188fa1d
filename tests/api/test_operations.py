"""Every command is one operation, and its JSON is that operation's typed result."""

import json
import shlex
from importlib import import_module
from typing import get_args, get_type_hints

import msgspec
import pytest
from support import note

import kb
from kb.api.results import Failure
from kb.cli.app import command_names

SERVERS = {"lsp", "serve"}
# A command line, its operation, and its name in the Python API.
COMMANDS = [
    ("add ../r.bib", "api.add.add", "add"),
    ("graph THEORY-319", "api.graph.graph", "graph"),
    ("impact LIT-251", "api.impact.impact", "impact"),
    ("init ../other", "api.init.init", "init"),
    ("lint", "api.lint.lint", "lint"),
    ("lint --diff", "api.fix.fix", "fix"),
    ("list --fields tags", "api.listing.list_notes", "list"),
    ("mv LIT-251 LIT-900", "api.move.move", "move"),
    ("new theory Tides", "api.new.new", "new"),
    ("next", "api.worklist.worklist", "next"),
    ("promote THEORY-001", "api.status.promote", "promote"),
    ("prov export THEORY-319", "api.prov.export_prov", "prov_export"),
    ("prov import ../r.json", "api.prov.import_prov", "prov_import"),
    ("review THEORY-319 --by me", "api.status.review", "review"),
    ("rule", "api.rules.rules", "rule"),
    ("search linear", "api.search.search", "search"),
    ("show THEORY-005", "api.show.show", "show"),
    ("similar LIT-251", "api.search.similar", "similar"),
    ("similar --duplicates", "api.search.duplicates", "duplicates"),
    ("site --dry-run", "site.operation.publish", "site"),
    ("status LIT-240 Rejected --because No.", "api.status.set_status", "status"),
    ("supersede LIT-240 LIT-251 --because Newer.", "api.status.supersede", "supersede"),
    ("values", "api.values.values", "values"),
    ("verify THEORY-319:lemma-1", "api.verify.verify", "verify"),
    ("why THEORY-005 LIT-251", "api.impact.why", "why"),
]


def test_every_command_is_listed():
    assert {line.split()[0] for line, _, _ in COMMANDS} == set(command_names()) - SERVERS


@pytest.mark.parametrize(("line", "operation", "method"), COMMANDS)
def test_a_command_prints_the_result_of_its_operation(example, line, operation, method):
    record = {"entity": {"x:c": {"prov:type": "x:Claim", "prov:value": "Rope floats."}}}
    example.write({"../r.bib": "@misc{a, title={A}}", "../r.json": json.dumps(record)})
    module, _, name = operation.rpartition(".")
    returned = get_type_hints(getattr(import_module(f"kb.{module}"), name))["return"]
    (result_type,) = get_args(returned) or (returned,)  # a write returns a Proposal of it
    printed = example.json(*shlex.split(line))
    result = msgspec.convert(printed, result_type)
    assert json.loads(msgspec.json.encode(result)) == printed
    schema = msgspec.json.schema(result_type)["$defs"][result_type.__name__]
    assert printed.keys() <= schema["properties"].keys()
    assert callable(getattr(kb.KnowledgeBase, method, None) or getattr(kb, method))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("show nothing", "there is no note nothing"),
        ("list --where (", "--where"),
        ("search no-such-word --where (", "--where"),
        ("promote", "IDS"),
        ("lint --no-such-option", "--no-such-option"),
        ("add missing.bib", "missing.bib"),
    ],
)
def test_a_failure_is_json_too(example, line, words):
    result = example.kb(*line.split(), "--format", "json")
    assert result.returncode == 2
    assert words in msgspec.json.decode(result.stdout, type=Failure).error.message
    assert words in result.stderr


def test_list_and_search_agree_on_an_expression_that_does_not_fit(vault):
    vault.write({"a.md": note("Rope.", size="large"), "b.md": note("Rope.", size=3)})
    for command in ["list"], ["search", "rope"]:
        result = vault.kb(*command, "--where", "size > 2", "--format", "json")
        assert result.returncode == 1
        assert [row["id"] for row in json.loads(result.stdout)["notes"]] == ["b"]
        assert json.loads(result.stdout)["problems"][0].startswith("a.md")


def test_promoting_one_note_or_two_or_none_gives_one_shape(vault):
    vault.write({f"LIT-00{n}.md": note(status="Proposed") for n in (1, 2, 3)})
    vault.write({"LIT-004.md": note(status="Proposed", promote_when="[Someone reads it.]")})
    one, two, refused = (
        vault.json("promote", *ids) for ids in (["LIT-1"], ["LIT-2", "LIT-3"], ["LIT-4"])
    )
    assert one.keys() == two.keys() == refused.keys()
    assert [change["id"] for change in two["notes"]] == ["LIT-002", "LIT-003"]
    assert refused["written"] is False
