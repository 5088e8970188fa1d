"""A seeded run of edits, creations and deletions in a small and densely linked vault."""

CONFIG = """
exclude = ["skipped/"]
kinds.LIT.fields.arxiv.unique = true
kinds.LIT.fields.supersedes = { refers_to = ["LIT"], converse_of = "superseded_by" }
kinds.LIT.fields.rivals = { refers_to = ["LIT"], converse_of = "rivals", shares = "tags" }
kinds.THEORY.fields.extended_by = { refers_to = ["THEORY"], converse_of = "extends" }
kinds.THEORY.unfit_premise_when.tags = ["b"]
"""
_PATHS = [
    *(f"LIT-00{n}.md" for n in range(1, 6)),
    *(f"t/THEORY-00{n}.md" for n in range(1, 5)),
    *(
        "LIT-001-copy.md",
        "a.md",
        "t/a.md",
        "é😀.md",
        "p.png",
        "t/oven.md",
        "t/p.png.md",
        "LIT-009.md",
        "t/ovens.md",
        "u/deep/a.md",
        ".hidden/b.txt",
        "skipped/c.txt",
    ),
]
_EVIDENCE = "```python check=a\nassert 1 < 2\n```"


def _fields(random, path):
    def code(kind):
        return f"{kind}-00{random.randint(1, 5)}"

    fields = {
        "status": random.choice(
            ["Active", "Active", "Proposed", "Superseded", "Rejected", "Actve"]
        ),
        "tags": random.choice("ab"),
    }
    kind = "LIT" if "LIT" in path else "THEORY"
    options = {
        "extends": code(kind),
        "superseded_by": code(kind),
        **(
            {
                "supersedes": random.choice([code(kind), "oven"]),
                "rivals": code(kind),
                "arxiv": random.choice("12"),
            }
            if kind == "LIT"
            else {"source": code("LIT"), "extended_by": code(kind)}
        ),
        "promote_when": '[{rule: "len(backlinks) > 2"}]',
    }
    fields |= {name: value for name, value in options.items() if random.random() < 0.4}
    if random.random() < 0.15:
        fields[random.choice(["aliases", "formerly"])] = random.choice(["oven", "LIT-009", "a-b"])
    if random.random() < 0.2:
        fields["citekey"] = random.choice(["roe2019", "Roe2019", "roe2018"])
    if random.random() < 0.05:
        fields["title"] = '"half-typed'
    return "".join(f"{name}: {value}\n" for name, value in fields.items())


def _body(random):
    n = random.randint(1, 5)
    pieces = [
        *(f"See LIT-00{n}.", f"😀 é [[THEORY-00{n}#H]]", f"[LIT-002](/LIT-00{n}.md#g)", "LIT-009"),
        *(
            "# H",
            "## G",
            "[[a]]",
            "[[oven]]",
            "![[p.png]]",
            "[x](A.md)",
            "[LIT-009](/LIT-001.md)",
            "[[é😀#H]]",
            _EVIDENCE,
        ),
        *("[@roe2019]", "[[a-b]]", "[[ovem]]", "[d](/u/deep/)", "[h](/.hidden/b.txt) ![[c.txt]]"),
        "[[named]]\n\n[named]: /t/ovens.md",
        f"<!-- kb-ok-file: retired-mention LIT-00{n} — known -->",
        f"<!-- ref::extends: LIT-00{n} -->",
    ]
    return "\n\n".join(random.sample(pieces, random.randint(0, 5))) + "\n"


def edit_at_random(random, steps):
    """Each step is a path with its new text, or with None if it is deleted."""
    files = {}
    for step in range(steps):
        path = _PATHS[step] if step < len(_PATHS) else random.choice(_PATHS)
        roll = random.random()
        if path in files and roll < 0.15:
            del files[path]
            yield path, None
            continue
        fields, body = files.get(path, (None, None))
        files[path] = fields, body = (
            _fields(random, path) if fields is None or roll < 0.6 else fields,
            _body(random) if body is None or roll > 0.5 else body,
        )
        yield path, f"---\n{fields}---\n{body}"
