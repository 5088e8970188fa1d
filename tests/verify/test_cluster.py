import os
import shutil
import socket

import pytest
from support import block

distributed = pytest.importorskip("distributed")


def cluster_of_two():
    return distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
    )


@pytest.fixture(scope="module")
def scheduler():
    with cluster_of_two() as cluster:
        yield cluster.scheduler_address


def test_a_cluster_gives_the_same_evidence(example, scheduler):
    beside = "assert open('tables/t.txt').read() == 'x'"
    example.write({"extra.md": block("check=a", beside), "tables/t.txt": "x"})
    runs = []
    for options in [], ["--scheduler", scheduler]:
        shutil.rmtree(example.root / "evidence")
        assert example.kb("verify", *options).returncode == 0
        runs.append(example.snapshot())
    assert runs[0] == runs[1]


def test_workers_see_only_what_is_sent_and_say_so(vault, scheduler):
    code = "import glob\nassert len(glob.glob(chr(120) + '/*')) >= 0"
    vault.write(
        {"a.md": block("check=unnamed", code) + block("check=named reads=x/*", code), "x/1": ""}
    )
    unnamed, named = vault.json("verify", "--scheduler", scheduler)["notes"][0]["checks"]
    assert named["outcome"] == "holds"
    assert unnamed["outcome"] == "error"
    assert "reads=" in unnamed["error"]["message"]


def test_no_scheduler_there(vault):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = vault.write({"a.md": block("check=a", "assert 1 < 2")}).kb(
            "verify", "--scheduler", f"127.0.0.1:{unused.getsockname()[1]}"
        )
    assert result.returncode == 2
    assert "cannot use the scheduler" in result.stderr


@pytest.mark.skipif(not os.path.exists("/proc/self/stat"), reason="needs /proc")
def test_the_loss_of_one_worker_is_survived(vault, tmp_path):
    """The first check to run ends the Dask worker that is two processes above it."""
    code = f"""
        import os, signal
        from pathlib import Path
        try:
            os.mkdir({str(tmp_path / "once")!r})
        except FileExistsError:
            pass
        else:
            status = Path(f"/proc/{{os.getppid()}}/stat").read_text()
            os.kill(int(status.rpartition(")")[2].split()[1]), signal.SIGKILL)
        assert open("data/x.txt").read() == "x"
    """
    vault.write({f"n{n}.md": block("check=a", code) for n in range(6)} | {"data/x.txt": "x"})
    with cluster_of_two() as cluster:
        notes = vault.json("verify", "--scheduler", cluster.scheduler_address)["notes"]
    assert [note["verdict"] for note in notes] == ["supported"] * 6
    assert (tmp_path / "once").exists()
