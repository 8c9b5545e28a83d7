"""The language of a command: `--lang`, or else the locale's."""

import copy
import inspect
import locale
import os
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

_SETTINGS = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")  # In gettext's order.


def tr(message: str, /, **values: Any) -> str:
    """The library's `tr`, which showing help in English need not load."""
    from duel_env.common import language

    return language.tr(message, **values)


def _remember(context: typer.Context, code: str | None) -> None:
    if code is not None:
        context.meta["lang"] = _first_letters(code)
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
    return str(context.meta["lang"]) if "lang" in context.meta else None


def chosen_language(context: Any) -> str:
    setting = next(filter(None, map(os.environ.get, _SETTINGS)), locale.getlocale()[0] or "")
    return asked_language(context) or ("fr" if _first_letters(setting) == "fr" else "en")


def _first_letters(name: str) -> str:
    return name[:2].lower()  # Of fr_BE.UTF-8, or of Windows' French_France.


def help_texts(command: Any) -> list[str]:
    own = [command.help, *(each.help for each in command.params if not each.hidden)]
    return [inspect.cleandoc(text) for text in own if text]


def _in_french(command: Any) -> Any:
    from duel_env.common.language import in_language

    def translated(described: Any) -> Any:
        (twin := copy.copy(described)).help = tr(inspect.cleandoc(described.help or " "))
        return twin

    with in_language("fr"):
        french = translated(command)
        french.params = [translated(each) if each.help else each for each in command.params]
        if isinstance(command, TyperGroup):
            french.commands = {name: translated(each) for name, each in command.commands.items()}
    return french


class PlayersCommand(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        shown = _in_french(self) if chosen_language(ctx) == "fr" else self
        TyperCommand.format_help(shown, ctx, formatter)


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        shown = _in_french(self) if chosen_language(ctx) == "fr" else self
        TyperGroup.format_help(shown, ctx, formatter)
