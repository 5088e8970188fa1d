"""`expect.forall`, on statements whose truth is known from how they are made."""

import random
from collections import Counter

import pytest
import sympy
from support import block
from sympy import Eq, Rational, atan, cos, cosh, exp, expand, log, oo, sin, sqrt, tanh

from kb.expect.proving.forall import judge
from kb.expect.statements import Statement

x, y = sympy.symbols("x y", real=True)
RISING = [exp(x), atan(x), x + sin(x) / 2, x**3 + x, log(x + 6), sqrt(x + 5), tanh(x), 2**x]
CONVEX = [exp(x), cosh(x), -log(x + 6), x**4 + x, 1 / (x + 6), x**2 + sin(x), -sqrt(x + 6)]


def generated_statements(rng):
    """Yield random statements with their ranges and truth. None stands for one with a pole."""
    low, point, high = (Rational(n, 4) for n in sorted(rng.sample(range(-16, 17), 3)))
    box, tiny = {"x": (low, high)}, Rational(1, 10 ** rng.randint(2, 24))
    weight = rng.randint(1, 9)

    touching = expand((x - point) ** 2 * (1 + weight * x**2))
    yield touching >= 0, {"x": (-oo, oo)}, True
    yield touching > 0, box, False
    yield touching >= tiny, box, False
    yield touching > 0, {"x": (point + tiny, oo)}, True
    irrational = expand((x**2 - weight - Rational(1, 2)) ** 2)
    yield irrational > 0, {"x": (0, 4)}, False

    bowl = expand((x - point) ** 2 + weight * (x * y - low) ** 2)
    yield bowl >= 0, {"x": (-oo, oo), "y": (-oo, oo)}, True
    yield bowl >= x * y + bowl - tiny, box | {"y": (-1, 1)}, False

    f = rng.choice(RISING)
    yield f <= f.subs(x, high), box, True
    yield f < f.subs(x, high), box, False
    yield f >= f.subs(x, low + tiny), box, False

    g = rng.choice(CONVEX)
    tangent = g.subs(x, point) + g.diff(x).subs(x, point) * (x - point)
    yield g >= tangent, box, True
    yield g >= tangent + tiny, box, False
    yield 1 - 2 * exp(-((x - point) ** 2) / tiny) > 0, box, False

    yield Eq(sin(x + weight), sin(x) * cos(weight) + cos(x) * sin(weight)), box, True
    yield Eq(sin(x + weight), sin(x) * cos(weight) + cos(x) * sin(weight + tiny)), box, False
    yield Eq(sqrt(expand((x - point) ** 2)), x - point), box, False

    yield (1 + x**2) / expand((x - point) ** 2) >= 1 / (1000 + x**2), box, None
    yield exp(x) + 9 >= log(x - point), box, None


@pytest.mark.parametrize("seed", range(4))
def test_no_generated_statement_is_judged_wrongly(seed):
    rng, outcomes = random.Random(seed), Counter()
    for _ in range(5):
        for relation, ranges, truth in generated_statements(rng):
            outcome = judge(Statement(lambda _, it=relation: it), ranges, "").outcome
            right = {True: "holds", False: "refuted", None: "inconclusive"}[truth]
            assert outcome in (right, "inconclusive"), (relation, ranges)
            outcomes["right" if outcome == right else "undecided"] += 1
    assert outcomes["right"] >= 0.9 * outcomes.total()


SETUP = "from sympy import *\nimport helpers\nx, y, z = symbols('x y z', real=True)\nR = (-oo, oo)"
WRITTEN = """
proved: forall((x + 1)**2 == x**2 + 2*x + 1, x=R)
proved: forall(0 <= x*(1 - x) <= Rational(1, 4), x=(0, 1))
proved: forall(x == 0 or not x**2 <= 0, "a label", x=R)
proved: forall(x/(y + z) + y/(x + z) + z/(x + y) >= Rational(3, 2), x=(1, oo), y=(1, oo), z=(1, oo))
proved: forall(Implies(x > 0, x + 1/x >= 2), x=(0, oo))
proved: forall(Implies(x > 0, log(x) <= x - 1), x=(Rational(1, 1000), 10))
proved: forall(Equivalent(x**2 == 0, x == 0), x=R)
proved: forall(abs(sin(x)) <= 1, x=R)
proved: forall(2*x/pi <= sin(x), x=(0, pi/2))
proved: forall(sum(a*b for a in (x, y) for b in (x, y) if a != b) <= x**2 + y**2, x=R, y=R)
supported: forall(x**2 >= 0, x=R); assert 1 < 2
refuted: forall(And(x <= 1, *[x != k for k in range(3)]), x=(-1, 1))
refuted: forall(sqrt(x**2) == x, x=R)
undetermined: forall(x*(1 - x) <= 1/4, x=(0, 1))
undetermined: forall(x*(1 - x)**2 <= Rational(4/27), x=(0, 1))
undetermined: forall(x >= 0, x=(0, 0.5))
undetermined: forall(x / x == 1, x=(0, 1))
undetermined: forall(sqrt(x)**2 == x, x=(-1, 1))
undetermined: forall(tan(x)**2 >= 0, x=(0, 2))
undetermined: forall(exp(x) >= 1 + x, x=R)
undetermined: forall(Piecewise((-1, x == 0), (1, True)) > 0, x=(-1, 1))
undetermined: forall(And(helpers.is_not_zero(x), x <= 1), x=(-1, 1))
undetermined: require(True); claim = Implies(x != y, (x - y)**2 > 0); expect.forall(claim, x=R, y=R)
error: forall(x <= y, x=(0, 1))
error: forall(x >= 0, x=(1, 0))
error: forall(Implies(x > 2, x < 0), x=(0, 1))
error: forall(Symbol("p", positive=True) > 0, p=(-1, 1))
error: forall(x^2 >= 0, x=R)
"""


def test_statements_as_people_write_them(vault):
    rows = [row.split(": ", 1) for row in WRITTEN.strip().splitlines()]
    vault.write({"lib/helpers.py": "import sympy\n\ndef is_not_zero(x):\n    return x != 0\n"})
    for number, (_, code) in enumerate(rows):
        vault.write({f"{number}.md": block("setup", SETUP) + block("check=c", f"expect.{code}")})
    verdicts = {rows[int(n["id"])][1]: n["verdict"] for n in vault.json("verify")["notes"]}
    assert verdicts == {code: verdict for verdict, code in rows}
    assert vault.json("show", "0")["verdict"] == "proved"


def test_a_time_out_proves_nothing(vault):
    code = "expect.forall(exp(x - y) >= 1 + x - y, x=(0, 1), y=(0, 1))"
    vault.write({"a.md": block("check=c timeout=2s", SETUP.replace("import helpers", "") + "\n" + code)})  # fmt: skip
    assert vault.json("verify")["notes"][0]["verdict"] == "error"
