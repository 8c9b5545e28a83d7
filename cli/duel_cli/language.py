"""Chooses a command's language, from `--lang` or else the locale."""

import locale
import os
import re
import sys
from typing import Annotated, Any

import typer

from duel_cli.sections import Section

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
    Section.GENERAL.option(
        "--lang CODE",
        "The language of the output and the help: en or fr. Commands for researchers always answer"
        " in English. Default: your system's language.",
        callback=_remember,
        is_eager=True,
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
