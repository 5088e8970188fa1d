"""The example vault, and its computed values against ones worked out independently."""

import pytest
from support import block

INFONCE = "theory/THEORY-320.md"
GAUSSIAN = {
    0.3: [0.0231172, 0.0456139, 0.0469622],
    0.6: [0.1042345, 0.2147075, 0.2220584],
    0.8: [0.2239531, 0.4879198, 0.5077032],
    0.95: [0.4311709, 1.0943539, 1.1537334],
}
LEADS = [0.077263, 0.121830, 0.134273, 0.148679, 0.191183, 0.202169]
DISCRETE = [0.1648079, 0.2623010, 0.3132848, 0.3385145, 0.3509395, 0.3570963, 0.3601604]
STATED = {
    "ex-negative-collides-with-positive-class": [1 / 2, 1, 1 / 2, 3 / 4, 5 / 9, 7 / 9],
    "THEORY-001": [1.3262015, -1.2749433],
    "THEORY-005": [1, 17 / 42, 1 / 3, 2249 / 1764],
    "THEORY-319": [
        1 / 6,
        7 / 24,
        4 / 3,
        16 / 45,
        544 / 1125,
        25 / 9,
        -0.625,
        0,
        0.72,
        1.7806877,
        0.9238636,
    ],
    "THEORY-320": [0.5108256, 0.3632148, 0.3166897],
}


def test_the_three_commands_pass_and_change_nothing(example):
    before = example.snapshot()
    example.transcript("""
        $ kb lint --strict
        No findings in 20 notes.
        $ kb graph THEORY-319
        THEORY-319  [Active, supported]
        …
    """)
    assert example.kb("verify", "--strict").returncode == 0
    assert example.snapshot() == before


def test_computed_values(example):
    notes = {note["id"]: note for note in example.json("verify")["notes"]}
    assert [note["verdict"] for note in notes.values()] == ["proved", *["supported"] * 4]
    for id, values in STATED.items():
        computed = [
            a["left"]["value"]
            for c in notes[id]["checks"]
            for a in c["assertions"]
            if a["call"] == "stated"
        ]
        assert all(pytest.approx(value, abs=1e-7) in computed for value in values), id
        assert [c["outcome"] for c in notes[id]["checks"] if c["role"] == "control"] == ["refuted"]
    checks = {check["id"]: check for check in notes["THEORY-320"]["checks"]}
    for curve, truths in zip(checks["A1"]["plots"][0]["series"], GAUSSIAN.values(), strict=True):
        for index, truth in zip((0, 4, 7), truths, strict=True):
            assert curve["values"][index] == pytest.approx(
                truth, abs=4 * curve["standard_errors"][index]
            )
    for assertion, truth in zip(checks["A2"]["assertions"][:6], LEADS, strict=True):
        assert assertion["left"]["value"] == pytest.approx(
            truth, abs=4 * assertion["left"]["standard_error"]
        )
    assert [step["right"]["value"] for step in checks["A6"]["assertions"][:6]] == pytest.approx(
        DISCRETE[1:], abs=1e-7
    )
    assert [
        sum(a["count"] for a in checks[id]["assertions"] if a["call"] == "le")
        for id in ("A1", "A3")
    ] == [32, 24]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (
            "theory/THEORY-319.md",
            "eps_x + CROSS_TERM * np.sqrt(eps_x * eps_z) + eps_z",
            "eps_x + eps_z",
        ),
        ("theory/THEORY-319.md", "εX + 2√(εX εZ) + εZ.", "εX − 2√(εX εZ) + εZ."),
        ("theory/THEORY-319.md", "error = 7/24", "error = 7/25"),
        ("theory/THEORY-001.md", "| −2 k |", "| +2 k |"),
        ("theory/THEORY-005.md", "CHI_SQUARED + constant_share", "CHI_SQUARED"),
        (INFONCE, "np.log(sizes) - loss", "-loss"),
        ("items/ex-negative-collides-with-positive-class.md", "risk is $3/4$", "risk is $1/4$"),
    ],
)
def test_a_slip_makes_verify_fail(example, path, old, new):
    assert example.edit(path, old, new).kb("verify", path).returncode == 1


def test_the_control_is_true_with_two_candidates(example):
    """So it is the claim that the method refutes, and not any claim at all."""
    code = "expect.le(information(0.3) + expect.mean(sample([0.3], [2])[0.3][:, 0]), 0.6 * information(0.3))"
    example.write({INFONCE: example.read(INFONCE) + block("check=two", code)})
    assert example.json("verify", "THEORY-320:two")["notes"][0]["checks"][0]["outcome"] == "holds"
