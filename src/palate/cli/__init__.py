"""The `palate` command."""

import atexit
import gc
import os
import sys

from palate.errors import InputError

INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input gives one message and exit status 2."""
    atexit.register(gc.freeze)  # A last collection of Numba's objects would only delay the exit.
    try:
        _run(arguments)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _run(arguments: list[str] | None) -> None:
    from palate.cli import terminal
    from palate.cli.app import app

    try:
        with terminal.showing_log():
            try:
                app(arguments, prog_name="palate")
            finally:
                sys.stdout.flush()
    except InputError as error:
        terminal.note(str(error))
        sys.exit(2)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            terminal.note(f"Palate had to stop: {error}.")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or Python's own last flush fails too.
        sys.exit(1)
