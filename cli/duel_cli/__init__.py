"""The `duel` command. Each command parses, calls the library and prints.

`duel --help` loads no game: `duel_agents` and `duel_training` load their names on first use, and
`duel_env` is imported only inside functions.
"""

import atexit
import gc
import io
import sys

__all__ = ["main"]


def main() -> None:
    """Run the `duel` command on `sys.argv`, and exit with its code.

    It sets up the whole process for that: the garbage collector, and the encoding of the output.

    Raises:
        SystemExit: Always. The code is 0 for success, 1 for a failure, 2 for bad input and 130 for
            Ctrl-C.
    """
    # Loading PyTorch and Numba makes a million lasting objects, which the collector would go
    # through again and again, and once more on the way out.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe would get the system's code page, which lacks many characters.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    from duel_cli.app import app

    app(prog_name="duel", windows_expand_args=False)  # A name may hold `$` or `*`.
