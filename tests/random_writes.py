"""Random writes of every sort, made through the same functions as the commands."""

import posixpath

from kb.api.fix import fix
from kb.edit.move.planning import plan_move
from kb.edit.new_notes import Creator, choose_kind
from kb.edit.plan import Plan
from kb.edit.transaction import apply
from kb.errors import KbError
from kb.exchange.adding import add_papers
from kb.exchange.papers import Paper
from kb.status import changes
from kb.status.reviewing import stamp

FOLDERS = ["", "a", "a/b", "c d", "notes", "archive"]
NAMES = ["x", "y", "é (1)", "v1.2", "oven", "it's"]


def _move_file(random, vault):
    old = random.choice(
        [*(note.path for note in vault.notes), *(p for p in vault.files.others if p != "kb.toml")]
    )
    folder, name = posixpath.split(old)
    if random.random() < 0.5:
        folder = random.choice(FOLDERS)
    else:
        name = random.choice(NAMES) + posixpath.splitext(name)[1]
    return plan_move(vault, old, f"./{posixpath.join(folder, name)}").plan


def _move_folder(random, vault):
    folders = sorted(path.name for path in vault.root.iterdir() if path.is_dir())
    old = random.choice([name for name in folders if name[0] != "."])
    return plan_move(vault, old, f"./{random.choice(FOLDERS[1:])}-{random.randint(1, 3)}").plan


def _typed(random, vault):
    return random.choice([note for note in vault.notes if note.kind])


def _renumber(random, vault):
    note = _typed(random, vault)
    return plan_move(vault, note.path, f"{note.kind.name}-{random.randint(1, 14)}").plan


def _new(random, vault):
    plan = Plan(vault)
    if random.random() < 0.5:
        Creator(plan).plain(random.choice(NAMES), {})
    else:
        Creator(plan).typed(choose_kind(vault, "lit"), "Fresh", {})
    return plan


def _add(random, vault):
    plan = Plan(vault)
    paper = Paper(
        {"title": f"Study {random.random()}", "authors": ["A Ames"], "annotation": "secretnote"}
    )
    add_papers(plan, choose_kind(vault, "lit"), [paper], {})
    return plan


def _review(random, vault):
    plan = Plan(vault)
    stamp(vault, plan, random.choice(vault.notes), "a model", "pass", None)
    return plan


def _promote(random, vault):
    plan = Plan(vault)
    changes.promote(vault, plan, _typed(random, vault), "It is time.", force=True)
    return plan


def _reject(random, vault):
    plan = Plan(vault)
    changes.change_status(vault, plan, _typed(random, vault), "Rejected", "It is wrong.")
    return plan


def _supersede(random, vault):
    plan = Plan(vault)
    changes.supersede(vault, plan, _typed(random, vault), _typed(random, vault), "It is newer.")
    return plan


def _fix(random, vault):
    return fix(vault).plan


_WRITES = [*[_move_file] * 4, *[_move_folder, _renumber, _new] * 2]
_WRITES += [_add, _review, _promote, _reject, _supersede, _fix]


def write_at_random(random, folder):
    """The plan that was applied; None if kb refused, in which case nothing changed."""
    before = folder.snapshot()
    try:
        plan = random.choice(_WRITES)(random, folder.open())
        apply(plan)
    except KbError:
        assert folder.snapshot() == before
        return None
    return plan
