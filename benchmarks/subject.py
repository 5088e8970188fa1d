"""A vault under measurement, with broken links planted in it, and all that is timed on it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from functools import cached_property, partial
from itertools import count
from pathlib import Path

import peers
from timing import Cost, Run, medians, once

HERE = Path(__file__).parent
KB = Path(sys.executable).with_name("kb")

_WORD = "kernel"  # which every generated note has many times, so that it is the slowest to rank
_SETTLING_SECONDS = 2.1  # kb caches no file that is newer
# The least that a command must do: start Python, load its libraries, and take each file's stat.
_FLOOR = """
import os, sqlite3, typer, yaml
folders = ["."]
while folders:
    for entry in os.scandir(folders.pop()):
        if entry.is_dir():
            folders.append(entry.path)
        else:
            entry.stat()
"""
_BARE_RENDERING = """
import pathlib, markdown_it
parser = markdown_it.MarkdownIt()
for file in pathlib.Path().rglob("*.md"):
    parser.render(file.read_text("utf-8"))
"""


class Subject:
    def __init__(self, source: str | Path, scratch: Path, seed: int, rounds: int = 5) -> None:
        """`source` is a shape, or a vault to copy."""
        shutil.rmtree(scratch, ignore_errors=True)
        self.root, self._scratch, self._rounds = scratch / "vault", scratch, rounds
        if isinstance(source, Path):
            shutil.copytree(source, self.root, ignore=shutil.ignore_patterns(".git"))
        else:  # in a process of its own, since a child's peak memory starts from its parent's
            make = [sys.executable, HERE / "vaults.py", source, self.root, "--seed", str(seed)]
            subprocess.run(make, check=True)
        os.environ |= {"KB_CACHE_DIR": str(scratch / "kb-cache"), "FOAM_TELEMETRY": "0"}
        files = sorted(map(str, self.root.rglob("*.md")))
        self._sample = [Path(file) for file in files[:: max(len(files) // 5, 1)][:5]]
        self.has_wikilinks = sum(_wikilinks_over_others(file) for file in self._sample) > 0
        self.planted = [f"planted-{number}" for number in range(len(self._sample))]
        for file, name in zip(self._sample, self.planted, strict=True):
            _append(
                file, f"\n\nSee [[{name}]].\n" if self.has_wikilinks else f"\n\n[A]({name}.md)\n"
            )
        self._edits = count()
        os.sync()
        time.sleep(_SETTLING_SECONDS)

    def _finding(self, command: list[str | Path], prepare: object = str) -> Run:
        return Run(command, self.root, self.planted, prepare, exit_codes=(0, 1, 2))

    def _forget(self, name: str) -> None:
        shutil.rmtree(self._scratch / name, ignore_errors=True)

    def _edit_prose(self) -> None:
        _append(self._sample[-1], f"\nA sentence, number {next(self._edits)}.\n")

    def _edit_fields(self) -> None:
        file = self._sample[-1]
        field = f"---\nedit{next(self._edits)}: a\n"
        text = file.read_text("utf-8")
        file.write_text(field + (text[4:] if text.startswith("---\n") else f"---\n{text}"), "utf-8")

    def _add_note(self) -> None:
        _append(self._sample[-1].with_name(f"added {next(self._edits)}.md"), "New.\n")

    def _touch_all(self) -> None:
        """Give every note a new time, as a new clone or a switch of branch does."""
        for file in self.root.rglob("*.md"):
            file.touch()
        time.sleep(_SETTLING_SECONDS)

    def _floor(self) -> Run:
        return Run([sys.executable, "-c", _FLOOR], self.root)

    def linting(self, *, only_warm: bool = False, edits: bool = True) -> dict[str, Cost]:
        lint = partial(self._finding, [KB, "lint"])
        runs = {} if only_warm else self._after_losses(with_touch=edits)
        runs |= {"warm": lint(), "floor": self._floor()}
        if edits:
            runs |= {"prose": lint(self._edit_prose), "fields": lint(self._edit_fields)}
            runs["new note"] = lint(self._add_note)
        if only_warm:
            runs["warm"] = lint(self._settle)
        else:
            runs["lychee"] = self._finding(peers.lychee(self.root, wikilinks=self.has_wikilinks))
        if not (only_warm or self.has_wikilinks):
            rumdl = partial(self._finding, peers.rumdl(self._scratch / "rumdl-cache"))
            runs |= {
                "rumdl cold": rumdl(partial(self._forget, "rumdl-cache")),
                "rumdl cached": rumdl(),
                "rumdl without cache": self._finding(peers.rumdl(None)),
            }
        return medians(runs, self._rounds)

    def _after_losses(self, *, with_touch: bool = True) -> dict[str, Run]:
        runs = {"cold": self._finding([KB, "lint"], partial(self._forget, "kb-cache"))}
        if with_touch:
            runs["all times new"] = self._finding([KB, "lint"], self._touch_all)
        return runs

    def linting_once(self) -> dict[str, Cost]:
        return {name: once(run) for name, run in self._after_losses().items()}

    def indexing(self) -> Cost:
        """The first search, once the notes are parsed."""
        return once(Run([KB, "search", _WORD], self.root))

    def first_search(self) -> Cost:
        """With no cache at all, so that it parses the notes too."""
        forget = partial(self._forget, "kb-cache")
        return once(Run([KB, "search", _WORD], self.root, prepare=forget))

    def qmd(self) -> tuple[Cost | None, Cost | None]:
        """Its indexing, and then a search by keyword."""
        qmd = peers.qmd(self._scratch / "qmd")
        if qmd is None:
            return None, None
        indexing = once(Run([*qmd, "collection", "add", self.root, "--name", "vault"], self.root))
        search = Run([*qmd, "search", _WORD], self.root, ["qmd://vault"])
        return indexing, medians({"": search}, self._rounds)[""]

    def calls(self) -> dict[str, Cost]:
        """Each is timed within a process of its own, which has just opened the vault."""
        command = [sys.executable, HERE / "calling.py", self.most_cited["id"], _WORD]
        rounds = [json.loads(subprocess.check_output(command, cwd=self.root)) for _ in range(3)]
        return {name: Cost(sorted(each[name] for each in rounds)[1]) for name in rounds[0]}

    def luria(self) -> Cost | None:
        has_settings = (self.root / "luria.yaml").exists()
        return once(self._finding([peers.program("luria"), "lint"])) if has_settings else None

    def foam(self) -> Cost | None:
        command = peers.foam()
        return command and medians({"foam": self._finding(command)}, 1)["foam"]

    @cached_property
    def most_cited(self) -> dict[str, str]:
        command = [KB, "list", "--sort", "-backlinks", "--limit", "1", "--format", "json"]
        return json.loads(subprocess.check_output(command, cwd=self.root))["notes"][0]

    def everyday(self, *, with_floor: bool = False) -> dict[str, Cost]:
        id = shlex.quote(self.most_cited["id"])
        kind = "lit" if (self.root / "luria.yaml").exists() else "--plain"
        commands = [
            f"graph {id}",
            f"show {id}",
            f"impact {id}",
            f"why {shlex.quote(str(self._sample[-2]))} {id}",
            "next",
            f"new {kind} Timed --dry-run",
        ]
        commands += ["list --where 'pending and premises'", f"search {_WORD}"]
        runs = {c.split()[0]: Run([KB, *shlex.split(c)], self.root) for c in commands}
        rare = max(self.most_cited["title"].split(), key=len)
        runs |= {"search, common": runs["search"], "search": Run([KB, "search", rare], self.root)}
        runs["why"] = runs["why"]._replace(exit_codes=(0, 1))  # no chain may join the two
        if with_floor:
            runs["floor"] = self._floor()
        return medians(runs, self._rounds)

    def moving(self) -> Cost:
        """There and back again."""
        old = self.most_cited["path"]
        new = f"{old[:-3]}-moved.md"
        moves = {
            a: Run([KB, "mv", a, b], self.root, ["Rewrote"], self._settle)
            for a, b in ((old, new), (new, old))
        }
        return max(medians(moves, 1).values())

    def _settle(self) -> None:
        time.sleep(_SETTLING_SECONDS)
        once(Run([KB, "list", "--limit", "0"], self.root))

    def editing(self, server: list[str | Path]) -> dict[str, float]:
        (self.root / ".marksman.toml").touch()
        self._settle()
        whose = "kb" if server[0] == KB else "other"
        command = [
            sys.executable,
            HERE / "editing.py",
            self._sample[1],
            self.planted[1],
            whose,
            *server,
        ]
        return json.loads(
            subprocess.check_output(command, cwd=self.root, stderr=subprocess.DEVNULL)
        )

    def publishing(self) -> tuple[Cost, Cost]:
        """A full build, and one after an edit."""
        build = Run([KB, "site", self._scratch / "site"], self.root, ["Published"])
        return once(build), medians(
            {"": build._replace(prepare=self._edit_prose)}, min(self._rounds, 3)
        )[""]

    def bare_rendering(self) -> Cost:
        return once(Run([sys.executable, "-c", _BARE_RENDERING], self.root))


def _wikilinks_over_others(file: Path) -> int:
    with file.open("rb") as stream:  # by the line, to keep this process's peak memory low
        return sum(line.count(b"[[") - line.count(b"](") for line in stream)


def _append(file: Path, text: str) -> None:
    with file.open("a", encoding="utf-8") as stream:
        stream.write(text)
