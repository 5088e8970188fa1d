"""Puts one slip at a time into the example vault's checks, and lists those that go unnoticed.

A slip is a wrong sign, a dropped term, or a changed digit in a stated figure. The digit is
changed in the prose and the code alike, since changing only one is always an error.

python benchmarks/mutations.py
"""

import ast
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from kb.evidence.store import assess
from kb.expect.phrases import read_figures
from kb.parse.records import Role
from kb.vault import Note, Vault, load_vault
from kb.verify.interpreters import own_interpreter
from kb.verify.selection import select
from kb.verify.session import Options, verify


def code_slips(note: Note, text: str) -> Iterator[tuple[str, str]]:
    for block in note.parsed.blocks:
        if block.role is Role.CONTROL:
            continue
        for node in ast.walk(ast.parse(block.code)):
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
                left, right = (f"({ast.unparse(side)})" for side in (node.left, node.right))
                wrong = "-" if isinstance(node.op, ast.Add) else "+"
                slips = [
                    f"({left} {wrong} {right})",
                    left,
                    right if wrong == "-" else f"(-{right})",
                ]
            elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
                slips = [f"({ast.unparse(node.operand)})"]
            else:
                continue
            lines = text.encode().split(b"\n")
            index = block.line + node.lineno - 1
            line = lines[index]
            for slip in slips:
                lines[index] = line[: node.col_offset] + slip.encode() + line[node.end_col_offset :]
                yield f"line {index + 1}: {ast.unparse(node)} → {slip}", b"\n".join(lines).decode()


def figure_slips(vault: Vault, note: Note, text: str) -> Iterator[tuple[str, str]]:
    evidence = assess(vault, note).evidence
    if evidence is None:
        return
    for phrase in evidence.fingerprint.stated:
        figure = read_figures(phrase)[-1]
        wrong = figure.text[:-1] + str((int(figure.text[-1]) + 3) % 10)
        yield (
            f'"{phrase}" → {wrong}',
            re.sub(rf"(?<![\d./]){re.escape(figure.text)}(?!\.?\d|/)", wrong, text),
        )


def is_noticed(root: Path, note: Note, text: str) -> bool:
    (root / note.path).write_text(text, "utf-8")
    vault = load_vault(root)
    # With a seed nothing is stored or compared, so only the checks themselves can notice.
    (report,) = verify(vault, select(vault, [note.id]), Options(seed=1), own_interpreter())
    return report.fails(strict=False)


def main() -> int:
    tried = missed = 0
    with tempfile.TemporaryDirectory() as folder:
        root = shutil.copytree(
            Path(__file__).parent.parent / "vault", Path(folder).resolve() / "vault"
        )
        vault = load_vault(root)
        for note, _ in select(vault):
            text = (root / note.path).read_text("utf-8")
            assert not is_noticed(root, note, text)
            for slip, changed in [*code_slips(note, text), *figure_slips(vault, note, text)]:
                tried += 1
                if not is_noticed(root, note, changed):
                    missed += 1
                    print(f"unnoticed in {note.id}, {slip}", flush=True)
    print(f"{tried - missed} of {tried} slips noticed")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
