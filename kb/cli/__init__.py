"""The commands. Each reads its options, calls one function and prints the result.

A command's module imports what it needs inside the command, so that start-up pays for no other.
"""

import gc
import io
import os
import sys


def main() -> None:
    """Exit 0: fine. 1: errors found, or a check did not hold. 2: could not run."""
    gc.disable()  # a run builds one large structure without cycles, and then exits
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    from kb.cli.app import build_app
    from kb.cli.terminal import print_error
    from kb.errors import KbError

    try:
        build_app(sys.argv[1:])(prog_name="kb")
    except KbError as error:
        print_error(str(error), error.help)
        sys.exit(2)
    except Exception as error:
        if os.environ.get("KB_DEBUG"):
            raise
        is_ours = not isinstance(error, OSError | MemoryError)
        help = "this is a bug in kb: KB_DEBUG=1 shows where, for a report" if is_ours else ""
        print_error(f"{type(error).__name__}: {error}", help)
        sys.exit(2)
    finally:
        gc.freeze()  # Python would otherwise search the whole vault for garbage as it exits
