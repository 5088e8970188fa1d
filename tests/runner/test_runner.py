import os
import signal
import subprocess
import sys
import time

import pytest
from support import KB, block, posix_only

import kb
from kb.verify import workers

MISBEHAVING = {
    "loop timeout=0.5": ("while True: pass", "timed out after 0.5 s"),
    "exit": ("import sys; sys.exit(0)", "sys.exit"),
    "hard-exit": ("import os; os._exit(0)", "exited with code 0"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "Segmentation fault"),
    "flood": ("while True: print('x' * 999)", "4 MiB of output"),
    "stdin": ("import sys; sys.stdin.read()", "stdin"),
    "input": ("input()", "stdin"),
    "recursion": ("def f(): f()\nf()", "RecursionError"),
    "interrupt": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "worker": ("import os; os.kill(os.getppid(), 9)", "worker process ended"),
}
if sys.platform == "linux":
    MISBEHAVING["hog memory=200MiB"] = (
        "x = [bytearray(10**7) for _ in range(100)]",
        "limit is 200 MiB",
    )


@posix_only
def test_a_check_that_misbehaves_is_an_error_and_the_rest_go_on(vault):
    blocks = [
        block(f"check={info}", f"{code}\nassert 1 < 2") for info, (code, _) in MISBEHAVING.items()
    ]
    (report,) = vault.write({"a.md": "".join(blocks) + block("check=last", "assert 1 < 2")}).json(
        "verify"
    )["notes"]
    *errors, last = report["checks"]
    assert last["outcome"] == "holds"
    for check, (_, words) in zip(errors, MISBEHAVING.values(), strict=True):
        assert check["outcome"] == "error", check
        assert words in check["error"]["message"], check


def test_checks_share_no_state_and_see_no_secret(vault):
    code = """
        import builtins, os, shared
        assert not (hasattr(np, "mark") or hasattr(builtins, "mark") or shared.seen or "API_TOKEN" in os.environ)
        assert os.environ["OPENBLAS_NUM_THREADS"] == "1"
        np.mark = builtins.mark = shared.seen = True
    """
    vault.write(
        {"lib/shared.py": "seen = False", "numpy.py": "raise SystemExit"}
        | {f"{n}.md": block("check=a", code) + block("check=b", code) for n in "ab"}
    )
    before = vault.snapshot()
    assert (
        vault.kb(
            "verify", "-j1", "-C", vault.root, cwd=vault.root.parent, env={"API_TOKEN": "x"}
        ).returncode
        == 0
    )
    assert vault.snapshot().keys() - before.keys() == {"evidence/a.json", "evidence/b.json"}


def test_the_same_draws_in_any_order_with_any_jobs_and_under_any_name(vault):
    code = "import random\nfor x in rng.random(), np.random.random(), random.random(), np.random.default_rng().random(), np.random.RandomState().rand(), np.random.PCG64().random_raw(), random.Random().random(), hash('s'):\n    expect.true(1 < 2, str(x))"
    vault.write(
        {
            "a.md": block("check=one", code) + block("check=two", code),
            "b.md": block("check=two", code),
        }
    )

    def draws(*options):
        notes = vault.json("verify", *options)["notes"]
        return {
            (n["id"], c["id"]): [a["label"] for a in c["assertions"]]
            for n in notes
            for c in n["checks"]
        }

    first = draws("-j1")
    assert first == draws("b", "a", "-j3")
    assert first["a", "two"] == first["b", "two"] != first["a", "one"]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@posix_only
@pytest.mark.skipif(
    not any(os.path.exists(f"{d}/ps") for d in os.get_exec_path()), reason="needs ps"
)
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGKILL", None)])
def test_stopping_kb_leaves_no_process_and_no_file(vault, how):
    code = """
        import os, subprocess, time
        helper = subprocess.Popen(["sleep", "100"])
        open("../pids.tmp", "w").write(f"{os.getppid()} {os.getpid()} {helper.pid}")
        os.rename("../pids.tmp", "../pids")
        time.sleep(100)
    """
    before = vault.write({"a.md": block("check=a", code)}).snapshot()
    with subprocess.Popen(
        [*KB, "verify"],
        cwd=vault.root,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        eventually((vault.root.parent / "pids").exists)
        process.send_signal(how)
        assert b"Traceback" not in process.communicate()[1]
    eventually(lambda: not any(map(is_running, vault.read("../pids").split())))
    assert process.returncode != 0
    assert vault.snapshot() == before


def test_checks_run_where_each_starts_a_new_python(vault, monkeypatch):
    """As on macOS and Windows."""
    monkeypatch.setattr(workers, "START_METHOD", "spawn")
    checks = block("check=a", "import sys; assert 'spawn_main' in str(sys.orig_argv)")
    checks += block("check=b", "expect.le(expect.mean(rng.random(5_000)), 0.1)") + block(
        "check=c timeout=2s", "while True: pass"
    )
    (report,) = kb.open_vault(vault.write({"a.md": checks}).root).verify()
    assert [check.result.outcome for check in report.checks] == ["holds", "refuted", "error"]
