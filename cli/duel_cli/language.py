"""Chooses a command's language, from `--lang` or else the locale, and translates its help."""

import copy
import inspect
import locale
import os
import re
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

_CODES = {"en": "en", "english": "en", "fr": "fr", "french": "fr"}  # Windows spells them out.


def tr(message: str, /, **values: Any) -> str:
    """The library's `tr`, which showing help in English need not load."""
    from duel_env.common import language

    return language.tr(message, **values)


def _remember(context: typer.Context, code: str | None) -> None:
    """Keep `--lang` in the context, where a subcommand and its help can read it too."""
    if code is not None:
        context.meta["lang"] = code[:2].lower()
        if context.meta["lang"] not in ("en", "fr"):
            raise typer.BadParameter("choose en or fr")


Lang = Annotated[
    str | None,
    typer.Option(
        "--lang",
        metavar="en|fr",
        callback=_remember,
        is_eager=True,
        help="The language of the players' commands. Default: the locale's.",
    ),
]


def asked_language(context: Any) -> str | None:
    """The language that `--lang` names, or None without that flag."""
    return str(context.meta["lang"]) if "lang" in context.meta else None


def chosen_language(context: Any) -> str:
    """The language that `--lang` names, or else the locale's."""
    return asked_language(context) or _locale_language()


def _locale_language() -> str:
    """The language that GNU gettext would choose.

    Python's `gettext.find` is no help: it needs compiled catalogues, and ignores the C locale.
    """
    system = locale.getlocale()[0] if sys.platform == "win32" else None
    name = os.getenv("LC_ALL") or os.getenv("LC_MESSAGES") or os.getenv("LANG") or system or "C"
    if name in ("C", "POSIX"):
        return "en"
    wanted = (os.getenv("LANGUAGE") or name).lower().split(":")
    languages = (re.split("[-_.@]", each)[0] for each in wanted)  # As in fr_BE.UTF-8.
    return next((_CODES[each] for each in languages if each in _CODES), "en")


def help_texts(command: Any) -> list[str]:
    """The command's own help, then that of each option that it shows."""
    own = [command.help, *(each.help for each in command.params if not each.hidden)]
    return [inspect.cleandoc(text) for text in own if text]


def _in_french(command: Any) -> Any:
    """A copy of the command, with its help, its options' and its subcommands' in French."""
    from duel_env.common.language import in_language

    def translated(described: Any) -> Any:
        twin = copy.copy(described)
        twin.help = tr(inspect.cleandoc(described.help or " "))
        return twin

    with in_language("fr"):
        french = translated(command)
        french.params = [translated(each) if each.help else each for each in command.params]
        if isinstance(command, TyperGroup):
            french.commands = {name: translated(each) for name, each in command.commands.items()}
    return french


class PlayersCommand(TyperCommand):
    """A command that shows its help in the chosen language."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        shown = _in_french(self) if chosen_language(ctx) == "fr" else self
        TyperCommand.format_help(shown, ctx, formatter)


class Group(TyperGroup):
    """A group of commands that shows its help in the chosen language."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        shown = _in_french(self) if chosen_language(ctx) == "fr" else self
        TyperGroup.format_help(shown, ctx, formatter)
