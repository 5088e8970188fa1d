"""The command line. Each command reads its options, calls one operation and prints the result.

A command's module imports its operation inside the command, so that start-up pays for no other.
"""

import gc
import io
import os
import sys


def main() -> None:
    """Run the command that the arguments name.

    Exit with 0 if all is well, 1 if something was found, and 2 if kb could not run.
    """
    gc.disable()  # a run builds one large structure without cycles, and then exits
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    from typer import TyperException

    from kb.cli.app import build_app
    from kb.cli.terminal import asks_for_json, print_failure
    from kb.errors import KbError

    if sys.stderr.isatty():
        from kb import progress
        from kb.cli.progress import bar_if_slow

        progress.display.set(bar_if_slow)
    as_json = asks_for_json(sys.argv[1:])
    try:
        # Typer prints a mistake in the options by itself, unless it is wanted as JSON too.
        sys.exit(build_app(sys.argv[1:])(prog_name="kb", standalone_mode=not as_json))
    except KbError as error:
        print_failure(error, as_json=as_json)
    except TyperException as error:
        print_failure(KbError(error.format_message(), "--help lists the options"), as_json=as_json)
    except Exception as error:
        if os.environ.get("KB_DEBUG"):
            raise
        is_bug = not isinstance(error, OSError | MemoryError)
        help = "this is a bug in kb: KB_DEBUG=1 shows where, for a report" if is_bug else ""
        print_failure(KbError(f"{type(error).__name__}: {error}", help), as_json=as_json)
    finally:
        gc.freeze()  # Python would otherwise search the whole vault for garbage as it exits
    sys.exit(2)
