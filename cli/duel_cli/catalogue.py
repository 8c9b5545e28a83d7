"""Brings the French catalogue, `fr.po`, in step with the source. `make translations` runs it.

Babel finds the messages in the code and the templates. The commands' help is not marked with `tr`,
so it is read from the Typer application.
"""

import inspect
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
from duel_cli.help_page import describe, draw
from duel_env.common.language import catalogue_path

_SOURCES = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
# The functions that mark a message. `trn` has the singular and the plural as arguments 1 and 2.
_KEYWORDS: Any = {"tr": None, "N_": None, "trn": (1, 2)}


def messages() -> Catalog:
    """Every message of the source, the templates and the players' help."""
    found = Catalog()
    for package in (duel_env, duel_agents, duel_training, duel_cli):
        folder = Path(inspect.getfile(package)).parent
        for _, _, message, _, _ in extract_from_dir(folder, _SOURCES, keywords=_KEYWORDS):
            found.add(message)
    for text in _help(typer.main.get_command(app), "duel"):
        found.add(text)
    return found


def _help(command: Any, path: str) -> list[str]:
    """The texts that are translated to show the help of a command, and of all those under it.

    A researcher's command has its help in English, but its group lists its summary in French.
    """
    texts = []

    def note(message: str, /, **values: Any) -> str:
        texts.append(message)
        return message.format(**values)

    if command.is_translated:
        draw(describe(command, path, note), width=80, translate=note)
    for name, inner in getattr(command, "commands", {}).items():
        texts += _help(inner, f"{path} {name}")
    return texts


def read_catalogue(code: str) -> Catalog:
    """The stored catalogue of a language, such as `fr`."""
    with catalogue_path(code).open("rb") as file:
        return pofile.read_po(file)


if __name__ == "__main__":
    french = read_catalogue("fr")
    french.update(messages(), no_fuzzy_matching=True, update_creation_date=False)
    for each in french:
        each.flags.clear()  # Babel takes "95% interval" for a format of C's.
    with catalogue_path("fr").open("wb") as out:
        pofile.write_po(out, french, width=100, no_location=True, ignore_obsolete=True)
