"""A new vault: its kb.toml, or the example."""

import json
import posixpath
import re
from collections import Counter
from pathlib import Path

import kb
from kb.edit.plan import Plan
from kb.vault import Note, Standing, Vault
from kb.vault.files import unread_markdown
from kb.vault.root import CONFIG_FILE

_CONFIG = """\
# This file marks the folder as a kb vault. Everything in it is optional.
{extensions}
# Files that are not notes, as in .gitignore:
# exclude = ["drafts/"]

# A journal may mention notes that were retired later.
[folders.journal]
historical = true

# Each rule is "error", "warning" or "off". `kb rule` lists them.
[severity]
# unwritten-note = "off"

# Change a built-in kind, or add your own:
# [kinds.EXP]
# in_force = ["Done"]
# pending = ["Planned"]
# fields.tests = { refers_to = ["THEORY"], required = true }
"""
_DECISION = re.compile(r"(\d{3,5})-(?!\d\d-\d\d).+")
_DECISION_FOLDER = re.compile(r"(?i)(?:^|/)(?:adrs?|decisions|decision[-_ ](?:log|records))$")
_DECISION_HEADINGS = {"decision", "decision outcome", "considered options"}
_GUESSES = {
    Standing.IN_FORCE: re.compile(
        r"(?i)accept|activ|approv|adopt|agreed|decided|done|implement|part|amend"
    ),
    Standing.RETIRED: re.compile(
        r"(?i)super[sc]e|reject|deprecat|obsolet|withdraw|abandon|replac|retir|declin"
    ),
}


def plan_config(vault: Vault) -> Plan:
    """Return a plan that creates a kb.toml suited to the files that are already there."""
    plan = Plan(vault)
    plan.create(
        CONFIG_FILE,
        _CONFIG.replace("{extensions}", _extensions_setting(vault)) + _decision_log_settings(vault),
    )
    return plan


def plan_example(vault: Vault) -> Plan:
    """Return a plan that copies the example vault into this one."""
    package = Path(kb.__file__).parent
    example = package / "example"
    if not example.is_dir():  # kb is running from a checkout
        example = package.parent / "vault"
    plan = Plan(vault)
    for file in sorted(example.rglob("*")):
        if file.is_file() and "__pycache__" not in file.parts:
            plan.create(file.relative_to(example).as_posix(), file.read_bytes())
    return plan


def _extensions_setting(vault: Vault) -> str:
    """Return an `extensions` setting if kb would otherwise skip some Markdown files."""
    unread = unread_markdown(vault.root, vault.config, vault.files)
    if not unread:
        return ""
    listed = [*vault.config.note_extensions, *sorted(unread)]
    return f"\n# The files that are notes.\nextensions = {json.dumps(listed)}\n"


def _is_decision(note: Note) -> bool:
    """Return whether an untyped note looks like a decision record.

    It must be a numbered file with a status or, since MADR needs no status, with the folder or the
    headings of a decision.
    """
    if note.kind or not _DECISION.fullmatch(note.stem):
        return False
    headings = {heading.text.lower() for heading in note.parsed.headings}
    is_in_a_log = _DECISION_FOLDER.search(posixpath.dirname(note.path))
    return bool(_status(note) or is_in_a_log or headings & _DECISION_HEADINGS)


def _decision_log_settings(vault: Vault) -> str:
    """Return the settings for a folder of files such as 0007-use-x.md, if there is one."""
    records = list(filter(_is_decision, vault.notes))
    if not records:
        return ""
    folder = Counter(posixpath.dirname(note.path) for note in records).most_common(1)[0][0]
    records = [note for note in records if posixpath.dirname(note.path) == folder]
    statuses: dict[Standing, list[str]] = {standing: [] for standing in Standing}
    for status in sorted(set(map(_status, records)) - {""}):
        guesses = (standing for standing, guess in _GUESSES.items() if guess.match(status))
        statuses[next(guesses, Standing.PENDING)].append(status)
    digits = posixpath.basename(records[0].path).index("-")
    known = vault.config.kinds.get("ADR")
    lines = [
        "\n# A decision log, with its statuses and the usual ones. Check their standings.",
        "[kinds.ADR]",
        f"folder = {json.dumps(folder or '.', ensure_ascii=False)}",
        f"file_name = '(?P<number>\\d{{{digits}}})-(?!template$).*'",
    ]
    for standing, found in statuses.items():
        listed = dict.fromkeys([*(getattr(known, standing) if known else ()), *found])
        lines.append(f"{standing} = {json.dumps(list(listed), ensure_ascii=False)}")
    if not all(map(_status, records)):
        lines.append('fields.status.default = "Accepted"  # for a record that has no status')
    return "\n".join(lines) + "\n"


def _status(note: Note) -> str:
    """Return the first words of a note's status, without "by ...", a date or a remark."""
    line = note.parsed.status_line
    words = re.match(
        r"\W*([^\W\d]+(?: (?!(?:by|on|in|at|as|with)\b)[^\W\d]+)?)",
        line.text if line else note.parsed.text("status"),
    )
    return words[1].strip().capitalize() if words else ""
