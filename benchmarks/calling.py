"""The Python API's times: `python benchmarks/calling.py ID WORD`. Run in a vault, it prints JSON.

Each call is the first on a newly opened vault, and `open_vault` includes the import of kb.
"""

import json
import sys
import time


def main(id: str, word: str) -> dict[str, float]:
    started = time.perf_counter()
    import kb

    kb.open_vault()
    seconds = {"open_vault": time.perf_counter() - started}
    calls = {
        "show": lambda vault: vault.show(id),
        "impact": lambda vault: vault.impact(id),
        "search": lambda vault: vault.search(word),
        "query": lambda vault: vault.query("pending and premises"),
        "worklist": lambda vault: vault.worklist(),
        "lint": lambda vault: vault.lint(),
    }
    for name, call in calls.items():
        vault = kb.open_vault()
        started = time.perf_counter()
        call(vault)
        seconds[name] = time.perf_counter() - started
    return seconds


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
