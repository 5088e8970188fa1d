"""Seeded vaults to measure on: `python benchmarks/vaults.py SHAPE OUT [--seed N]`."""

import argparse
import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path

Files = Iterator[tuple[str, str]]

LATIN = [consonant + vowel for consonant in "bdghklmnprstwz" for vowel in "aeiou"]
OTHER_SCRIPTS = [*"λογοσθεωρία", *"знаниемодель", *"知識理論模型証明", *"معرفة", "ज्ञा", "न"]
TOPICS = ["climate", "genetics", "geology", "hydrology", "optics", "soil", "statistics"]
# Each kind's share of a research vault, and how often each of its statuses is drawn.
KINDS = {
    "LIT": (0.4, {"Active": 38, "Proposed": 10, "Superseded": 2}),
    "NOTE": (0.3, {"Read": 42, "Skimmed": 5, "Superseded": 3}),
    "THEORY": (0.3, {"Active": 30, "Proposed": 18, "Superseded": 2}),
}
PREMISES = {"LIT": ("extends", "LIT"), "NOTE": ("paper", "LIT"), "THEORY": ("source", "LIT")}


class Writer:
    """Words with the frequencies of a natural language."""

    def __init__(self, chance: random.Random, syllables: list[str] = LATIN) -> None:
        self.chance = chance
        made = ("".join(chance.choices(syllables, k=1 + min(n // 60, 2))) for n in range(15_000))
        vocabulary = ["the", "of", "kernel", *made]
        weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
        self._stream = chance.choices(vocabulary, cum_weights=weights, k=500_000)

    def words(self, count: int) -> str:
        start = self.chance.randrange(len(self._stream) - count)
        return " ".join(self._stream[start : start + count]).capitalize()

    def paragraph(self, link: Callable[[], str], extra: str = "") -> str:
        endings = self.chance.choices([link, lambda: extra, str], [24, 8, 68], k=5)
        return "\n".join(f"{self.words(15)} {ending()}".strip() + "." for ending in endings)


def research(chance: random.Random, size: int, syllables: list[str] = LATIN) -> Files:
    """Papers, readings and theories of 6 kB and 15 links each, in a layout that luria reads too."""
    writer, statuses = Writer(chance, syllables), {}
    for kind, (share, weights) in KINDS.items():
        drawn = chance.choices(list(weights), list(weights.values()), k=round(size * share))
        drawn[0] = next(iter(weights))
        statuses |= {f"{kind}-{n:03d}": status for n, status in enumerate(drawn, 1)}
    codes = list(statuses)
    cited = chance.choices(codes, k=size // 10 + 1)

    def link() -> str:
        cited.append(code := chance.choice(cited if chance.random() < 0.6 else codes))
        anchor = "#method" if chance.random() < 0.06 else ""
        return f"([{code}](../{code.partition('-')[0].lower()}/{code}.md{anchor}))"

    yield "luria.yaml", _luria_settings()
    for code, status in statuses.items():
        kind, _, number = code.partition("-")
        field, title = PREMISES[kind][0], writer.words(9)
        papers = int(number) - 1 if kind == "LIT" else round(size * KINDS["LIT"][0])
        head = [f"number: {int(number)}", f"title: {title}", f"status: {status}"]
        head += [f"date: '2026-{chance.randint(1, 12):02d}-14'", "tags:"]
        head += [f"- {topic}" for topic in chance.sample(TOPICS, 2)]
        if papers and (kind != "LIT" or chance.random() < 0.3):
            premises = {chance.randint(1, papers) for _ in range(1 if kind == "NOTE" else 2)}
            head += [f"{field}:", *(f"- LIT-{n:03d}" for n in sorted(premises))]
        if status == "Superseded":
            head.append(f"superseded_by: [{kind}-001]")
        condition = writer.words(12)
        if kind == "THEORY" and status == "Proposed":
            head.append(f"promote_when: {condition}.")
        head += ["version: 2", "history:", "- version: 2", "  date: '2026-12-20'"]
        head += [f"  note: {writer.words(20)}.", "summary: >-"]
        head += [f"  {writer.words(18)} {link() if chance.random() < 0.3 else ''}." for _ in "abc"]
        body = [f"# {code}: {title}"]
        for heading in "Method", "Findings", "Limits", "Open questions":
            body.append(f"## {heading}")
            body += [writer.paragraph(link, r"$\sqrt{n}\,\sigma^2$") for _ in range(2)]
            body.append("- " + writer.paragraph(link, "`fit(x)`").replace("\n", "\n- "))
        text = "\n".join(["---", *head, "---", "", "\n\n".join(body), ""])
        yield f"record/{kind.lower()}/{code}.md", text


def _luria_settings() -> str:
    lines = ["lint: {network: never}", "journals: {}", "fragments: {}", "vocabularies:"]
    terms = {"topics": TOPICS} | {kind.lower(): list(kind_of[1]) for kind, kind_of in KINDS.items()}
    for name, words in terms.items():
        lines.append(f"  {name}: {{terms: {{{', '.join(f'{w}: {{label: {w}}}' for w in words)}}}}}")
    lines.append("schemes:")
    for kind, (_, weights) in KINDS.items():
        field, target = PREMISES[kind]
        lines += [
            f"  {kind}:",
            f"    dir: record/{kind.lower()}",
            f"    output: docs/{kind.lower()}",
            f"    active: {next(iter(weights))}",
            "    retires_on: Superseded",
            "    successor: superseded_by",
            "    references:",
            f"      superseded_by: {{scheme: {kind}, many: true, required: false}}",
            f"      {field}: {{scheme: {target}, many: true, required: false}}",
            "    fields:",
            f"      status: {{vocabulary: {kind.lower()}}}",
            "      tags: {vocabulary: topics, many: true}",
        ]
    return "\n".join(lines) + "\n"


def library(chance: random.Random) -> Files:
    """3,000 proofs, thick with math and wikilinks."""
    writer = Writer(chance)

    def sentence() -> str:
        return " ".join(f"{writer.words(4)} $x_{n} \\le \\frac{{1}}{{2}}$" for n in range(5))

    for number in range(3_000):
        deps = sorted({f"lem-{chance.randrange(number)}" for _ in range(8)} if number else ())
        facts = [f"[L{n}] {sentence()} ([[{id}]])." for n, id in enumerate(deps, 1)]
        steps = [f"{n}.1 {sentence()}. [step {n - 1}.1, algebra]" for n in range(2, 8)]
        head = f"id: lem-{number}\nkind: lemma\ntitle: {writer.words(8)}\nstatus: published"
        body = ["## Statement", sentence(), "## Facts & Assumptions", *facts, "## Proof"]
        text = "\n\n".join([*body, f"1.1 {sentence()}. [given]", *steps])
        yield f"items/lem-{number}.md", f"---\n{head}\ndeps: [{', '.join(deps)}]\n---\n{text} ∎\n"


def tiny(chance: random.Random) -> Files:
    for n in range(50_000):
        other = chance.randrange(50_000)
        yield f"{n // 500}/{n}.md", f"See [that](../{other // 500}/{other}.md).\n"


def huge(chance: random.Random) -> Files:
    writer = Writer(chance)

    def link() -> str:
        return f"[that]({chance.randrange(6)}.md#part-{chance.randrange(9_000)})"

    for n in range(6):
        yield (
            f"{n}.md",
            "".join(f"## Part {k}\n\n{writer.paragraph(link)}\n\n" for k in range(11_000)),
        )


def hub(chance: random.Random) -> Files:
    writer = Writer(chance)
    yield "LIT-001.md", "---\nstatus: Active\n---\n# Method\n"
    for n in range(1, 11_000):
        body = f"{writer.words(60)} [LIT-001](LIT-001.md#method).\n"
        yield f"THEORY-{n:03d}.md", f"---\nstatus: Active\nsource: LIT-001\n---\n{body}"


def chain(chance: random.Random) -> Files:
    for n in range(1, 10_001):
        below = f"LIT-{n - 1:03d}"
        rest = f"extends: {below}\n---\nAfter [{below}]({below}.md).\n" if n > 1 else "---\n"
        yield f"LIT-{n:03d}.md", f"---\nstatus: Active\n{rest}"


def indexes(chance: random.Random) -> Files:
    writer = Writer(chance)
    for n in range(5_000):
        a, b = chance.randrange(5_000), chance.randrange(5_000)
        yield f"topics/t{n}/index.md", f"{writer.words(80)} [a](../t{a}/index.md) [[t{b}/index]]\n"


def faulty(chance: random.Random) -> Files:
    writer = Writer(chance)
    for n in range(5_000):
        lines = (f"{writer.words(12)} [x](gone-{n}-{k}.md)." for k in range(10))
        yield f"n{n}.md", "\n".join(lines) + "\n"


def trivial_checks(chance: random.Random) -> Files:
    return ((f"n{n}.md", "```python check=a\nassert 1 + 1 == 2\n```\n") for n in range(500))


SHAPES: dict[str, Callable[[random.Random], Files]] = {
    "100 notes": partial(research, size=100),
    "11,000 notes": partial(research, size=11_000),
    "110,000 notes": partial(research, size=110_000),
    "3,000 proofs": library,
    "50,000 tiny notes": tiny,
    "6 notes of 5 MB": huge,
    "a hub cited by 11,000": hub,
    "a chain 10,000 deep": chain,
    "5,000 named index.md": indexes,
    "5,000 in other scripts": partial(research, size=5_000, syllables=OTHER_SCRIPTS),
    "50,000 findings": faulty,
    "500 trivial checks": trivial_checks,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True)
    for name, text in SHAPES[arguments.shape](random.Random(arguments.seed)):
        (arguments.out / name).parent.mkdir(parents=True, exist_ok=True)
        (arguments.out / name).write_text(text, "utf-8")


if __name__ == "__main__":
    main()
