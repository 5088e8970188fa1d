"""A built site's search, in Chromium: `python benchmarks/site_search.py SITE WORDS`.

It gives the time of the first answer, which is to the words. It also counts how often a phrase
that only one note has puts that note among the first three results.
"""

import json
import random
import re
import shutil
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

PHRASES = 100


def unique_phrases(site: Path) -> Iterator[tuple[str, str]]:
    """Yield runs of three to five words, each with the page of the only note that has it."""
    texts = {}
    for file in site.glob("assets/texts-*.js"):
        texts |= json.loads(file.read_text("utf-8").split(", ", 2)[2].removesuffix(");\n"))
    words = (re.findall(r"[^\W_]+", " ".join(parts).lower()) for parts in texts.values())
    everything = " | ".join(f" {' '.join(each)} " for each in words)
    chance, pages = random.Random(1), sorted(texts)
    for _ in range(5 * PHRASES):  # a generated vault may repeat all of its phrases
        page = chance.choice(pages)
        runs = re.findall(rf"(?<= )(?:[a-z]+ ){{{chance.randint(3, 5)}}}", texts[page][0])
        if runs and everything.count(f" {(phrase := chance.choice(runs))}") == 1:
            yield phrase.strip(), page


def answer(page: Page, query: str) -> list[str]:
    """Return the pages that a query finds."""
    page.get_by_role("textbox").fill(query)
    page.wait_for_function("() => /note/.test(document.querySelector('[role=status]').textContent)")
    script = "links => links.map(link => decodeURIComponent(link.href))"
    return page.locator(".results a").evaluate_all(script)


def main(site: Path, first_query: str) -> None:
    phrases = list(islice(unique_phrases(site), PHRASES))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((site / "index.html").as_uri())
        started = time.perf_counter()
        page.keyboard.press("/")
        answer(page, first_query)
        first = time.perf_counter() - started
        answers = [(answer(page, phrase), wanted) for phrase, wanted in phrases]
    right = sum(any(url.endswith(f"/{wanted}") for url in urls[:3]) for urls, wanted in answers)
    print(f"The first answer took {first:.2f} s.")
    print(f"{right} of {len(phrases)} unique phrases gave their note among the first three.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), " ".join(sys.argv[2:]))
