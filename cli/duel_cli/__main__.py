"""Lets `python -m duel_cli` run the `duel` command."""

from duel_cli import main

if __name__ == "__main__":
    main()
