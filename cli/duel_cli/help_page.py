"""What a command's help says, and how that is laid out in a terminal.

Typer's plain help has no sections and cuts summaries short, and its other help loads Rich, which is
slow. So `describe` gathers a command's help as plain data. The help in a terminal, the
French catalogue and the command reference are all made from that.
"""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from typer.core import TyperGroup

from duel_cli.examples import EXAMPLES, Example
from duel_cli.language import chosen_language, tr
from duel_cli.sections import Section

# A function like `tr`: it takes an English template, and the values that fill it as keywords.
Translate: TypeAlias = Callable[..., str]

_INDENT = "  "
_WIDEST_TERM = 22  # Characters. A longer term gets a line to itself, above its help.


@dataclass(frozen=True)
class Entry:
    """A command, an argument or an option, as a help page lists it.

    Attributes:
        term: What one types, such as `train` or `--lines N`.
        about: What it does.
    """

    term: str
    about: str


@dataclass(frozen=True)
class Page:
    """The help of one command, or of a group of commands.

    Attributes:
        usage: The form of its command line.
        summary: One sentence that says what it does.
        explanation: Any further paragraphs.
        examples: Command lines that use it.
        commands: For a group, its commands, by the title of their section.
        arguments: Its positional arguments.
        options: Its options, by the title of their section.
    """

    usage: str
    summary: str
    explanation: list[str]
    examples: list[Example]
    commands: dict[str, list[Entry]]
    arguments: list[Entry]
    options: dict[str, list[Entry]]


def describe(command: Any, path: str, translate: Translate = str.format) -> Page:
    """Gather a command's help.

    Args:
        command: A command or a group, as `typer.main.get_command` makes them.
        path: What one types to run it, such as "duel solve nash".
        translate: Puts each text in the reader's language. The default leaves it in English.

    Returns:
        Its help page.
    """
    summary, *explanation = map(translate, _paragraphs(command))
    commands: dict[str, list[Entry]] = {}
    for name, inner in getattr(command, "commands", {}).items():
        entry = Entry(name, translate(_paragraphs(inner)[0]))
        commands.setdefault(translate(inner.rich_help_panel), []).append(entry)
    return Page(
        usage=" ".join([path, *_usage_pieces(command)]),
        summary=summary,
        explanation=explanation,
        examples=[replace(each, purpose=translate(each.purpose)) for each in EXAMPLES[path]],
        commands=commands,
        arguments=[Entry(each.metavar, translate(each.help)) for each in _arguments(command)],
        options=_options(command, translate),
    )


def _paragraphs(command: Any) -> list[str]:
    """The paragraphs of a command's docstring, each on one line."""
    return [" ".join(each.split()) for each in inspect.cleandoc(command.help).split("\n\n")]


def _arguments(command: Any) -> list[Any]:
    return [each for each in command.params if each.param_type_name == "argument"]


def _usage_pieces(command: Any) -> list[str]:
    """What follows the command's name in its usage line."""
    if isinstance(command, TyperGroup):
        return ["[OPTIONS]", "COMMAND"]
    names = [each.metavar if each.required else f"[{each.metavar}]" for each in _arguments(command)]
    return ["[OPTIONS]", *names]


def _options(command: Any, translate: Translate) -> dict[str, list[Entry]]:
    """The options that a command shows, by the title of their section."""
    sections: dict[Section, list[Entry]] = {section: [] for section in Section}
    for each in command.params:
        if each.param_type_name == "option" and not each.hidden:
            sections[Section(each.rich_help_panel)].append(_option_entry(each, translate))
    sections[Section.GENERAL].append(Entry("-h, --help", translate("Show this help.")))
    return {translate(section.value): entries for section, entries in sections.items() if entries}


def _option_entry(option: Any, translate: Translate) -> Entry:
    """An option's flags and its help, which ends with its default if that is a value."""
    term = ", ".join([*option.opts, *option.secondary_opts])
    about = translate(option.help)
    if option.is_flag:
        return Entry(term, about)
    if option.required:
        about += " " + translate("This option is required.")
    elif option.default is not None:
        about += " " + translate("Default: {value}.", value=option.default)
    return Entry(f"{term} {option.metavar}", about)


def draw(page: Page, width: int, translate: Translate = str.format) -> str:
    """Lay a help page out for a terminal.

    Args:
        page: What `describe` gave.
        width: The characters in a line. Only an example is never wrapped, so that it can be copied.
        translate: Puts the headings in the reader's language.

    Returns:
        Plain text.
    """
    parts = [translate("Usage: {usage}", usage=page.usage)]
    parts += [_wrap(paragraph, width) for paragraph in (page.summary, *page.explanation)]
    examples = [
        f"{_wrap(each.purpose, width, indent=f'{_INDENT}# ')}\n{_INDENT}{each.line}"
        for each in page.examples
    ]
    title = translate("Where to begin") if page.commands else translate("Examples")
    parts.append(_under(title, examples, translate))

    arguments = {translate("Arguments"): page.arguments} if page.arguments else {}
    sections = page.commands | arguments | page.options
    lengths = [len(entry.term) for entries in sections.values() for entry in entries]
    term_width = max(length for length in lengths if length <= _WIDEST_TERM)
    for title, entries in sections.items():
        rows = [_row(entry, term_width, width) for entry in entries]
        parts.append(_under(title, rows, translate))
    return "\n\n".join(parts)


def _under(title: str, lines: list[str], translate: Translate) -> str:
    return "\n".join([translate("{title}:", title=title), *lines])


def _row(entry: Entry, term_width: int, width: int) -> str:
    """A term, with its help wrapped in a column to the right."""
    term = f"{_INDENT}{entry.term:<{term_width}}  "
    margin = " " * (len(_INDENT) + term_width + 2)
    about = _wrap(entry.about, width, indent=margin)
    if len(term) > len(margin):
        return f"{term.rstrip()}\n{about}"
    return term + about.removeprefix(margin)


def _wrap(text: str, width: int, indent: str = _INDENT) -> str:
    """Wrap at spaces only, so that no flag is split at its hyphen."""
    return textwrap.fill(
        text,
        width,
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )


class HelpPageMixin:
    """Makes a Typer command or group show this help in place of Typer's.

    Attributes:
        is_translated: Whether its help follows the user's language. Otherwise it is in English.
    """

    is_translated = True

    def get_help_option(self, ctx: Any) -> Any:
        option = super().get_help_option(ctx)  # type: ignore[misc]
        option.is_eager = False  # So that a --lang after --help is still read first.
        return option

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return _usage_pieces(self)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        path = " ".join(["duel", *ctx.command_path.split()[1:]])  # However the program was started.
        if not self.is_translated or chosen_language(ctx) == "en":
            formatter.write(draw(describe(self, path), formatter.width))
            return
        from duel_env.common.language import in_language

        with in_language(chosen_language(ctx)):
            formatter.write(draw(describe(self, path, tr), formatter.width, tr))
