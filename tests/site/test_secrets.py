"""A word in every private place of a random vault: none reaches the site, whatever kb writes."""

import json
import random
import re

import pytest
from random_writes import FOLDERS, write_at_random
from support import block, note

PRIVATE_HEADS = [
    "---\ndraft: true\n---\n",
    "\ufeff---\r\nPrivate: yes\r\n---\r\n",
    "---\npublished: false\n---\n",
    "---\ndg-publish: false\n---\n",
    "---\nvisibility: [team, private]\n---\n",
    "---\nbase: &b {private: true}\n<<: *b\n---\n",
    "---\ntitle: a: b\n---\n",
    "+++\n  draft = true\n+++\n",
    '{"draft": true}\n',
    "\n---\nprivate: true\n---\n",
    "<!-- lint -->\n---\ndraft: true\n---\n",
    "# Title\n---\npublish: false\n---\n",
]
PRIVATE_PLACES = [
    "notes/excluded/{}.md",
    "notes/ignored/{}.md",
    "notes/inner/nested/{}.md",
    "notes/{}.global.md",
    "Journal/{}.md",
    "a/Inbox/{}.md",
    "c d/_drafts/{}.md",
]


class RandomVault:
    def __init__(self, chance, *, opt_in):
        self.chance, self.opt_in = chance, opt_in
        self.count, self.public, self.files = 0, [], {}
        self.in_conditions = set()  # which a page no longer shows once its note is retired

    def secret(self):
        self.count += 1
        return f"secret{self.count}x"

    def shown(self):
        self.public.append(f"public{len(self.public)}x")
        return self.public[-1]

    def mixed(self):
        """Public words around a comment."""
        comment = self.chance.choice(["%%{}%%", "<!-- {} -->", "%% and {} %%"])
        return f"{self.shown()} {comment.format(self.secret())} {self.shown()}"

    def somewhere(self, name):
        return f"{self.chance.choice(FOLDERS)}/{name}".lstrip("/")

    def fill(self):
        files, secret = self.files, self.secret
        files["kb.toml"] = 'exclude = ["notes/excluded/"]\nsite.hidden_fields = ["rating"]'
        files[".gitignore"] = "/notes/ignored/\n*.key"
        files["notes/inner/.gitignore"] = "nested/"
        files[".obsidian/publish.json"] = json.dumps({"excluded": ["Journal"]})
        files[".obsidian/app.json"] = json.dumps({"userIgnoreFilters": ["a/Inbox/"]})
        chosen = note(publish="true") if self.opt_in else ""
        hidden = [place.format(f"p{n}") for n, place in enumerate(PRIVATE_PLACES)]
        files |= {path: f"{chosen}# {secret()}\n[[LIT-001]]" for path in hidden}
        heads = self.chance.sample(PRIVATE_HEADS, 6) + [""] * self.opt_in
        for number, head in enumerate(heads):
            hidden.append(self.somewhere(f"h{number}.md"))
            files[hidden[-1]] = f"{head}{secret()} #{secret()} LIT-001 ![[own{number}.png]]"
            files[f"own{number}.png"] = secret()
        for name in "paper.qmd", "id.key", "Journal/scan.png", "source.txt", "rated.png":
            files[name] = secret()
            hidden.append(name)
        hidden.remove("rated.png")
        for number in 1, 2, 3:
            self.add_public_notes(number, hidden)
        files["LIT-009.md"] = note(secret(), status="Active", title=secret(), private="true")
        return files

    def add_public_notes(self, number, hidden):
        mark = {"publish": "true"} if self.opt_in else {}
        links = " ".join(f"![[{path}]] [x](</{path}>)" for path in self.chance.sample(hidden, 4))
        self.files[self.somewhere(f"LIT-00{number}.md")] = note(
            f"{self.mixed()} {links} LIT-009\n\n## {self.mixed()}\n\n%%\n{self.secret()}\n%%\n",
            title=self.mixed(),
            status="Proposed",
            status_note=self.mixed(),
            summary=self.mixed(),
            tags=f'["{self.shown()}", "%%{self.secret()}%%"]',
            authors=f"[{self.shown()} %%{self.secret()}, {self.secret()}%%]",
            aliases=f"Alias {number} <!-- {self.secret()} -->",
            venue=f"{self.shown()} %% {self.secret()} # and so on %%",
            annotation=self.secret(),
            rating=f'[{self.secret()}, "[[rated.png]]"]',
            pdf=f"/home/{self.secret()}/a.pdf",
            text="source.txt",
            **mark,
        )
        conditions = ["rule: all(p.in_force for p in premises)", 'rule: rating == "a"']
        conditions += [self.mixed(), f"Someone signs %%note: {self.secret()}%%"]
        self.in_conditions.update(self.public[-2:])
        check = block(f'check=a claim=a method="{self.mixed()}"', "assert len('a') == 1")
        self.files[self.somewhere(f"THEORY-00{number}.md")] = note(
            f"# {self.mixed()}\n\n## Claim\n\n{self.mixed()}\n{check}",
            status="Proposed",
            source=f"[LIT-00{number}, LIT-009]",
            claims=f"\n  a: {self.mixed()}",
            promote_when="".join(f"\n- {condition}" for condition in conditions),
            rating=self.secret(),
            **mark,
        )
        head = self.chance.choice(["+++\ndraft = false\npublish = {}\n+++", '{{"publish": {}}}'])
        head = head.format("true") if self.opt_in else "+++\ndraft = false\n+++"
        self.files[self.somewhere(f"hugo{number}.md")] = (
            f"{head}\n{self.mixed()} ![[shown{number}.png]]"
        )
        self.files[f"shown{number}.png"] = self.shown()


@pytest.mark.parametrize("seed", range(6))
def test_no_private_word_is_on_the_site_and_every_public_word_is(vault, build, tmp_path, seed):
    chance = random.Random(seed)
    generator = RandomVault(chance, opt_in=seed % 2 == 1)
    vault.write(generator.fill() | {"../ignore": "*.global.md"})
    vault.git("init", "--template=").git("config", "core.excludesFile", tmp_path / "ignore")
    assert vault.kb("verify").returncode == 0
    applied = 0
    for step in range(25):
        if step:
            applied += write_at_random(chance, vault) is not None
        if step % 3 == 0:
            files = build(vault).snapshot()
            everything = b" ".join(path.encode() + b" " + data for path, data in files.items())
            assert re.findall(rb"(?i)secret\w+", everything) == []
            missing = set(generator.public) - set(re.findall(r"public\d+x", everything.decode()))
            assert missing <= (generator.in_conditions if step else set())
    assert applied >= 10
