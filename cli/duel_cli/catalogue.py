"""Bring the French catalogue in step with the source: `make translations`."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer
from babel.messages import Catalog, pofile
from babel.messages.extract import extract_from_dir

import duel_agents
import duel_cli
import duel_env
import duel_training
from duel_cli.app import app
from duel_cli.language import Group, PlayersCommand, help_texts
from duel_env.common.language import catalogue_path

_SOURCES = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
_KEYWORDS: Any = {"tr": None, "N_": None, "trn": (1, 2)}


def messages() -> Catalog:
    """Every message of the source, the templates and the players' help."""
    found = Catalog()
    for package in (duel_env, duel_agents, duel_training, duel_cli):
        folder = Path(inspect.getfile(package)).parent
        for _, _, message, _, _ in extract_from_dir(folder, _SOURCES, keywords=_KEYWORDS):
            found.add(message)
    for text in _help(typer.main.get_command(app)):
        found.add(text)
    return found


def _help(command: Any) -> Iterator[str]:
    """A group lists all its commands, so a researcher's has its summary translated too."""
    yield from help_texts(command)[: None if isinstance(command, Group | PlayersCommand) else 1]
    for each in getattr(command, "commands", {}).values():
        yield from _help(each)


def read_catalogue(code: str) -> Catalog:
    with catalogue_path(code).open("rb") as file:
        return pofile.read_po(file)


if __name__ == "__main__":
    french = read_catalogue("fr")
    french.update(messages(), no_fuzzy_matching=True, update_creation_date=False)
    for each in french:
        each.flags.clear()  # Babel takes "95% interval" for a format of C's.
    with catalogue_path("fr").open("wb") as out:
        pofile.write_po(out, french, width=100, no_location=True, ignore_obsolete=True)
