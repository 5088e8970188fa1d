"""`Folder.transcript` fails whenever a command does something other than what is shown."""

from subprocess import CompletedProcess

import pytest
from support import is_shown_in_manual, is_shown_in_test

RESULT = CompletedProcess([], returncode=1, stdout="a  b\nc\n", stderr="oh\n")


@pytest.mark.parametrize(
    ("shown", "is_shown"),
    [
        ("a  b\nc\n[stderr]\noh\n[exit 1]\n", True),
        ("…\na…\n…\n[stderr]\n…\n[exit 1]\n", True),
        ("a b\nc\n[stderr]\noh\n[exit 1]\n", False),
        ("a  b\nc\noh\n[exit 1]\n", False),
        ("…\n[exit 1]\n", False),
        ("…\n[stderr]\n…\n", False),
    ],
)
def test_spacing_streams_and_the_exit_code_count(shown, is_shown):
    assert is_shown_in_test(shown, RESULT) is is_shown


def test_only_words_count_in_the_manual():
    assert is_shown_in_manual("a b …\noh\n", RESULT)
    assert not is_shown_in_manual("a b\noh\n", RESULT)


def test_a_failure_shows_the_command_and_both_texts(vault):
    report = r"\$ kb --version\n--- expected\nother\n--- printed\nkb \d"
    with pytest.raises(pytest.fail.Exception, match=report):
        vault.transcript("$ kb --version\nother")
