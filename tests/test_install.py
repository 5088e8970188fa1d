"""The wheel holds all that the commands need."""

import os
import subprocess
import sys
import zipfile

from support import PROJECT


def test_the_wheel_runs_the_three_commands_outside_the_checkout(vault, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=PROJECT,
        check=True,
        capture_output=True,
    )
    (wheel,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)
    assert (site / "kb/py.typed").exists()
    env = {"PYTHONPATH": str(site)}
    where = subprocess.check_output(
        [sys.executable, "-c", "import kb; print(kb.__file__)"],
        cwd=tmp_path,
        env=os.environ | env,
        text=True,
    )
    assert where.startswith(str(site))
    assert vault.kb("init", "--example", env=env).returncode == 0
    for command in ["lint"], ["graph", "THEORY-319"], ["verify", "THEORY-319"]:
        assert vault.kb(*command, env=env).returncode == 0
