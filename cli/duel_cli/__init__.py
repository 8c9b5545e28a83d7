"""The `duel` command. Each command parses, calls the library and prints.

Commands import what they need when they run, so that `duel --help` loads none of it.
"""

__all__ = ["main"]


def main() -> None:
    from duel_cli.app import app

    app(prog_name="duel")
