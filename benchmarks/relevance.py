"""How well kb finds papers, as nDCG@10: `python benchmarks/relevance.py COLLECTION`.

The collection is a folder. Its papers.jsonl has `number`, `title`, `authors` and `abstract`, and
its questions.jsonl has `question`, and under `relevant` the numbers of the papers that answer it.
"""

import json
import math
import os
import statistics
import sys
import tempfile
from pathlib import Path

import kb


def records(file: Path) -> list[dict]:
    return list(map(json.loads, file.read_text("utf-8").splitlines()))


def ndcg(rows: list, relevant: list[int]) -> float:
    discounts = [1 / math.log2(rank) for rank in range(2, 12)]
    is_right = [int(row.id.removeprefix("LIT-")) in relevant for row in rows]
    gain = sum(worth for worth, right in zip(discounts, is_right, strict=False) if right)
    return gain / sum(discounts[: len(relevant)])


def main(collection: Path, root: Path) -> None:
    root.mkdir(exist_ok=True)
    for paper in records(collection / "papers.jsonl"):
        fields = json.dumps(
            {"title": paper["title"], "authors": paper["authors"], "status": "Active"}
        )
        text = f"---\n{fields}\n---\n\n{paper['abstract']}\n"
        (root / f"LIT-{paper['number']:03}.md").write_text(text, "utf-8")
    vault = kb.open_vault(root)
    asked = [
        (q["question"].replace('"', " "), q["relevant"])
        for q in records(collection / "questions.jsonl")
    ]
    print("| Ranked by | `search` | `similar` |\n|---|---|---|")
    for name, meaning in ("words", False), ("words and meaning", True):
        answers = [
            ndcg(vault.search(text, 10, meaning=meaning), papers)
            for text, papers in asked
            if papers
        ]
        # Given the first paper that answers a question, it should find the others.
        neighbours = [
            ndcg(vault.similar(f"LIT-{papers[0]:03}", meaning=meaning), papers[1:])
            for _, papers in asked
            if papers[1:]
        ]
        print(
            f"| {name} | {statistics.mean(answers):.3f} | {statistics.mean(neighbours):.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("KB_CACHE_DIR", f"{scratch}/cache")
        main(Path(sys.argv[1]), Path(scratch, "vault"))
