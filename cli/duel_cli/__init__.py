"""The `duel` command. Each command parses, calls the library and prints.

`duel --help` loads no game: `duel_agents` and `duel_training` load their names on first use, and
`duel_env` is imported only inside functions.
"""

__all__ = ["main"]


def main() -> None:
    from duel_cli.app import app

    app(prog_name="duel", windows_expand_args=False)  # A name may hold `$` or `*`.
