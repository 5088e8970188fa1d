"""The time of `kb search --meaning` on 11,000 embedded notes: `python benchmarks/meaning.py`.

The notes repeat 100 texts, so that embedding them takes seconds, and a query has all its work.
"""

import os
import random
import tempfile
import time
from pathlib import Path

from subject import KB
from timing import Run, medians, once
from vaults import Writer

NOTES, TEXTS = 11_000, 100


def main(root: Path) -> None:
    writer = Writer(random.Random(1))
    texts = [
        f"# {writer.words(9)}\n\n" + "\n\n".join(writer.paragraph(str) for _ in range(15))
        for _ in range(TEXTS)
    ]
    root.mkdir()
    for number in range(NOTES):
        (root / f"{number}.md").write_text(texts[number % TEXTS], "utf-8")
    time.sleep(2.1)  # kb caches no file that is newer
    search = Run([KB, "search", "--meaning", *writer.words(6).split()], root, [".md:"])
    once(search)
    cost = medians({"": search})[""]
    print(
        f"{cost.seconds:.2f} s and {cost.megabytes:,.0f} MB, at {len(texts[0]):,} characters a note"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KB_CACHE_DIR"] = f"{scratch}/cache"
        main(Path(scratch, "vault"))
