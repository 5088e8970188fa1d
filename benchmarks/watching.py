"""What kb's watching costs a tight loop, against the same code in plain Python.

Each loop times itself, so start-up is left out, and the best of five runs counts.

python benchmarks/watching.py
"""

import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import kb

LOOPS = {
    "integers from `range`": """
        total = 0
        for n in range(2_000_000):
            total += n * n % 7
    """,
    "integers in a function (Collatz)": """
        def steps(n):
            count = 0
            while n != 1:
                n = 3 * n + 1 if n % 2 else n // 2
                count += 1
            return count
        total = max(steps(n) for n in range(1, 30_000))
    """,
    "a table of lists": """
        def partitions(most):
            ways = [1] + [0] * most
            for part in range(1, most + 1):
                for n in range(part, most + 1):
                    ways[n] += ways[n - part]
            return ways[most]
        total = partitions(2_000)
    """,
    "longest common subsequence": """
        def longest(a, b):
            above = [0] * (len(b) + 1)
            for x in a:
                row = [0]
                for j, y in enumerate(b):
                    row.append(above[j] + 1 if x == y else max(above[j + 1], row[-1]))
                above = row
            return above[-1]
        total = longest("abcde" * 240, "badce" * 240)
    """,
    "calls into a library": """
        import math
        total = sum(math.gcd(a, b) == 1 for a in range(1, 1_200) for b in range(1, 1_200))
    """,
    "fractions": """
        from fractions import Fraction
        total = sum(Fraction(1, k) * Fraction(1, k + 1) for k in range(1, 60_000))
    """,
    "floats in a function": """
        def orbit(x, r):
            for _ in range(3_000_000):
                x = r * x * (1 - x)
            return x
        total = orbit(0.3, 3.9)
    """,
    "small arrays of integers": """
        x = np.arange(100)
        total = sum(int((x * n + 1).sum()) for n in range(20_000))
    """,
}
TIMED = """import time
start = time.thread_time_ns()
{}
print(time.thread_time_ns() - start)
assert total > 0
"""


def in_python(code: str) -> float:
    command = [sys.executable, "-c", "import numpy as np\n" + code]
    return float(subprocess.run(command, capture_output=True, check=True).stdout)


def in_kb(code: str, option: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "loop.md").write_text(f"```python check=loop {option}\n{code}```\n", "utf-8")
        (report,) = kb.open_vault(folder).verify(store=False, python=sys.executable)
    assert report.verdict in ("proved", "supported")
    return float(report.checks[0].run.output)


def main() -> None:
    print("| Loop | In a check | In an `exhaustive` one |\n|---|---|---|")
    for name, loop in LOOPS.items():
        code = TIMED.format(textwrap.dedent(loop))
        runs = [(in_python(code), in_kb(code, ""), in_kb(code, "exhaustive")) for _ in range(5)]
        plain, watched, exact = map(min, zip(*runs, strict=True))
        print(f"| {name} | {watched / plain:.2f} | {exact / plain:.2f} |", flush=True)


if __name__ == "__main__":
    main()
