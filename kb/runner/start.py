"""The script that starts a worker. It makes `kb` importable, and nothing that lies beside it."""

import importlib.util
import os
import sys

_HERE = os.path.dirname(os.path.realpath(__file__))


def _load_kb() -> None:
    """Import the `kb` package by its file, and take this script's folder off sys.path."""
    sys.path[:] = [folder for folder in sys.path if os.path.realpath(folder) != _HERE]
    spec = importlib.util.spec_from_file_location(
        "kb", os.path.join(os.path.dirname(_HERE), "__init__.py")
    )
    assert spec and spec.loader
    sys.modules["kb"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["kb"])


# Where a child is spawned and not forked, multiprocessing runs this file again as __mp_main__.
if __name__ in ("__main__", "__mp_main__"):
    _load_kb()
if __name__ == "__main__":
    from kb.runner.server import serve

    serve(start_method=sys.argv.pop())
