"""Checks run in the researcher's own Python."""

import json
import sysconfig
import venv
from pathlib import Path

import numpy as np
import pytest
from support import block, posix_only

pytestmark = posix_only

NO_ENVIRONMENT = {"VIRTUAL_ENV": "", "CONDA_PREFIX": ""}
USES_LAB = block("check=a", "import mylab\nexpect.equal(mylab.ANSWER, 6)")


def environment(folder, *, has_numpy=True):
    """A real one, with numpy alone. Gives its site-packages."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    for part in Path(np.__file__).parent.parent.glob("numpy*") if has_numpy else ():
        (packages / part.name).symlink_to(part)
    return packages


def install_lab(packages, version):
    (packages / "mylab.py").write_text("ANSWER = 6")
    (packages / "lab_tools.dist-info").mkdir(exist_ok=True)
    (packages / "lab_tools.dist-info/METADATA").write_text(f"Name: lab-tools\nVersion: {version}\n")
    (packages / "lab_tools.dist-info/RECORD").write_text("mylab.py,,\n")


def test_the_order_of_choice(vault):
    top = vault.root.parent
    (top / ".git").mkdir()
    vault.write({"a.md": block("check=a", "assert 1 < 2")})

    def chosen(*options):
        result = vault.kb(
            "verify", *options, env=NO_ENVIRONMENT | {"VIRTUAL_ENV": str(top / "active")}
        )
        return next(line for line in result.stdout.splitlines() if line.startswith("Ran in Python"))

    environment(vault.root / ".venv", has_numpy=False)
    assert "(kb's own)" in chosen()
    assert f"{vault.root}/.venv/bin/python has no numpy" in chosen()
    for folder, options, setting in [
        ("active", [], ""),
        (".venv", [], ""),
        ("configured", [], "[verify]\npython = '../configured/bin/python'"),
        ("given", ["--python", "../given"], "[verify]\npython = '../configured'"),
    ]:
        environment(top / folder)
        vault.write({"kb.toml": setting})
        assert f"at {top / folder}/bin/python (" in chosen(*options)


@pytest.mark.parametrize(
    ("name", "words"),
    [("nowhere", "no Python there"), ("bare", "has no numpy"), ("/bin/ls", "does not start")],
)
def test_a_python_that_is_asked_for_must_work(vault, name, words):
    environment(vault.root / "bare", has_numpy=False)
    result = vault.write({"a.md": USES_LAB}).kb("verify", "--python", name)
    assert result.returncode == 2
    assert words in result.stderr


def test_it_needs_numpy_alone_and_sees_nothing_of_kbs(vault):
    install_lab(environment(vault.root / ".venv"), "1.0")
    hidden = block("check=b", "import importlib.util as u\nassert u.find_spec('msgspec') is None")
    assert vault.write({"a.md": USES_LAB + hidden}).kb("verify").returncode == 0


def test_another_version_is_a_reason_to_run_again_and_no_failure(vault):
    install_lab(packages := environment(vault.root / ".venv"), "1.0")
    vault.write({"a.md": USES_LAB}).kb("verify")
    assert vault.json("verify", "--stale")["notes"] == []
    install_lab(packages, "2.0")
    assert vault.kb("verify", "--check").returncode == 0
    assert vault.findings() == []
    assert [note["evidence"] for note in vault.json("verify", "--stale")["notes"]] == ["written"]
    assert vault.json("verify", "--stale")["notes"] == []
    versions = json.loads(vault.read("evidence/a.json"))["versions"]
    assert sorted(versions) == ["lab-tools", "numpy", "python"]
    assert versions["lab-tools"] == "2.0"


def test_a_missing_module_names_the_remedy_and_leaves_evidence_alone(vault):
    install_lab(packages := environment(vault.root / ".venv"), "1.0")
    vault.write({"a.md": USES_LAB}).kb("verify")
    evidence = vault.read("evidence/a.json")
    (packages / "mylab.py").unlink()
    result = vault.kb("verify")
    assert result.returncode == 1
    assert vault.read("evidence/a.json") == evidence
    assert f"uv pip install --python {vault.root}/.venv/bin/python mylab" in result.stdout


def test_an_editable_package_is_an_input(vault):
    packages = environment(vault.root / ".venv")
    (packages / "lab.pth").write_text(str(vault.root.parent / "lab"))
    vault.write({"../lab/mylab/__init__.py": "ANSWER = 6", "a.md": USES_LAB})
    for _ in range(2):  # the second run loads its bytecode
        (vault.root / "evidence/a.json").unlink(missing_ok=True)
        assert vault.kb("verify").returncode == 0
    vault.write({"../lab/mylab/__init__.py": "ANSWER = 7"})
    assert [f.message for f in vault.lint()] == [
        "the evidence is stale: ../lab/mylab/__init__.py changed"
    ]
