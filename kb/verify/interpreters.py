"""Which Python runs the checks, and how to install a package in it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from kb.errors import KbError
from kb.vault.patterns import folders_up_to_repository

OLDEST = (3, 9)

# All that a check sees of the environment: what Python and numpy need in order to start.
_INHERITED_VARIABLES = (
    *("PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "TZ"),
    *("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
    *("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"),
    *("SYSTEMROOT", "TEMP", "TMP", "USERPROFILE", "APPDATA"),
)
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_FIXED_VARIABLES = dict.fromkeys(_THREAD_COUNTS, "1") | {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # glibc would hand each large array back to the system, and fault its pages in anew.
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
}
_PROBE = """import sys
sys.path[:] = filter(None, sys.path)
import importlib.util, json
found = [bool(importlib.util.find_spec(name)) for name in ("numpy", "pip")]
print(json.dumps([sys.version.split()[0], sys.version_info[:2], sys.path] + found))
"""
_PROBE_SECONDS = 60
_DISTRIBUTIONS = {  # where the name to install is not the name to import
    "Bio": "biopython",
    "PIL": "pillow",
    "cv2": "opencv-python",
    "flint": "python-flint",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
    "z3": "z3-solver",
}


class Facts(NamedTuple):
    """What a Python reports about itself when it is probed."""

    version: str
    release: list[int]
    search_path: list[str]
    has_numpy: bool
    has_pip: bool


class Interpreter(NamedTuple):
    """A Python that may run checks."""

    path: str
    origin: str  # why it was chosen
    passed_over: tuple[str, ...] = ()  # each that was found before it, and what it lacks

    def environment(self) -> dict[str, str]:
        """Return the environment variables that checks run with.

        The interpreter's folder comes first on PATH, as if its environment had been activated.
        """
        variables = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
        folders = os.path.dirname(self.path), variables.get("PATH", os.defpath)
        return variables | _FIXED_VARIABLES | {"PATH": os.pathsep.join(folders)}

    def probe(self) -> Facts | None:
        """Ask the interpreter about itself. Return None if it does not start, or is not Python."""
        try:
            output = subprocess.run(
                [self.path, "-c", _PROBE],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=self.environment(),
                timeout=_PROBE_SECONDS,
                check=True,
            ).stdout
            return Facts(*json.loads(output.splitlines()[-1]))
        except (OSError, subprocess.SubprocessError, ValueError, TypeError, IndexError):
            return None

    def install_command(self, module: str) -> str:
        """Return the shell command that would install a module for this interpreter."""
        name = _DISTRIBUTIONS.get(top := module.partition(".")[0], top)
        prefix, facts = Path(self.path).parent.parent, self.probe()
        if (prefix / "pipx_metadata.json").exists():
            return shlex.join(["pipx", "inject", prefix.name, name])
        if facts and not facts.has_pip:
            return shlex.join(["uv", "pip", "install", "--python", self.path, name])
        return shlex.join([self.path, "-m", "pip", "install", name])


def own_interpreter() -> Interpreter:
    return Interpreter(sys.executable, "kb's own")


def choose(root: Path, option: str | None, configured: str | None) -> Interpreter:
    """Return the Python to run checks in: the option's, the configured one, or one that is found.

    One that is asked for must work. One that is only found is skipped if it does not. The last
    resort is kb's own.
    """
    if option:
        return named(option, Path.cwd(), "--python")
    if configured:
        return named(configured, root, "[verify] python")
    passed_over: list[str] = []
    for found in _discovered(root):
        is_own = os.path.dirname(found.path) == os.path.dirname(sys.executable)
        if is_own or not (lack := _why_unusable(found)):
            return found._replace(passed_over=tuple(passed_over))
        passed_over.append(f"{found.path} {lack}")
    return own_interpreter()._replace(passed_over=tuple(passed_over))


def named(name: str, folder: Path, origin: str) -> Interpreter:
    """Return the interpreter that the user named. Raise KbError if it cannot run checks.

    `name` is a command on PATH, or a path from `folder` to a Python or to an environment.
    """
    path = folder / os.path.expanduser(name)
    found = _python_in(path) if path.is_dir() else shutil.which(path) or shutil.which(name)
    if not found:
        help = "give the path of a Python, or of a virtual environment"
        raise KbError(f"{origin} names {name}, and there is no Python there", help)
    interpreter = Interpreter(os.path.abspath(found), origin)
    if lack := _why_unusable(interpreter):
        help = "name another Python"
        if "numpy" in lack:
            help = f"run `{interpreter.install_command('numpy')}`"
        raise KbError(f"{origin} names {name}, which {lack}", help)
    return interpreter


def _why_unusable(interpreter: Interpreter) -> str:
    """Return why the interpreter cannot run checks, or "" if it can."""
    facts = interpreter.probe()
    if facts is None:
        return "does not start as a Python"
    if tuple(facts.release) < OLDEST:
        return f"is Python {facts.version}, and checks need {OLDEST[0]}.{OLDEST[1]} or later"
    return "" if facts.has_numpy else "has no numpy"


def _discovered(root: Path) -> list[Interpreter]:
    """Return the Pythons of each .venv from the vault up to its repository, then any active one."""
    places = [
        (folder / ".venv", "the vault's" if folder == root else "the repository's")
        for folder in folders_up_to_repository(root) or [root]
    ]
    active = filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))
    places += [(Path(folder), "the active environment") for folder in active]
    found: dict[str, Interpreter] = {}
    for folder, origin in places:
        if path := _python_in(folder):
            found.setdefault(path, Interpreter(path, origin))
    return list(found.values())


def _python_in(environment: Path) -> str | None:
    """Return the path of an environment's Python, or None if it has none."""
    paths = (environment / name for name in ("bin/python", "Scripts/python.exe", "python.exe"))
    return next((os.path.abspath(path) for path in paths if os.path.lexists(path)), None)
