"""Write the command reference, docs/reference/commands.md, from the help of the `duel` command.

Run it with `python tools/command_reference.py`. A test fails if the page is out of date.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from duel_cli.app import app
from duel_cli.help_page import Entry, Page, describe
from duel_cli.sections import Section

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "commands.md"

INTRODUCTION = """\
<!-- Made by tools/command_reference.py from the commands' help. Do not edit it by hand. -->

# Commands

This page lists every command, with examples and options. `duel COMMAND --help` shows the same in a
terminal. Examples that name a file in `examples/` are run from the project's folder.

## What all commands have in common

- **Answers** go to standard output. Warnings, errors and progress go to standard error.
- **`--json`** prints the answer as one JSON value, which is the same in every language. Every
  command takes it, except `play` and `serve`.
- **`--lang en` or `--lang fr`** chooses the language of the output and the help. The default is
  your system's. The commands marked "English only" are for researchers, and are not translated.
  Nor are the answers of `duel evaluate` with `--levels` or `--text-agent`.
- **A flag means the same in every command.** `--out` always names where the command's main product
  goes, which is a folder for a training run or a benchmark, and otherwise a file.
- **Your own heroes** are given with `--heroes FILE`. The commands that use every hero of the file
  also take it as their argument, as in `duel league FILE`.

| Exit code | Meaning |
|---|---|
| 0 | The command succeeded. |
| 1 | Something failed, such as writing a file, or one training run of a benchmark. |
| 2 | The input was wrong: an option, a name or a file. The message says which. |
| 130 | You stopped the command with Ctrl-C. |"""

# The parts of a sentence that one types, which the page sets as code.
_CODE = re.compile(
    r"""
      `[^`]+` | "[^"]+"          # What the help quotes: a command, or a chain.
    | --[a-z-]+ (?:\ FILE)?      # A flag.
    | \w+=[-+]?[\w.]*[\w%]       # A setting, as in gamma=0.99.
    | runs/[\w-]* | @NAME | module:function | \+berserk
    """,
    re.VERBOSE,
)


def reference() -> str:
    """The whole page, as Markdown."""
    commands = dict(_walk(get_command(app), "duel"))
    pages = {path: describe(command, path) for path, command in commands.items()}
    shared = _shared_options(list(pages.values()))
    overview = ["## All commands"]
    details = []
    for title, entries in pages["duel"].commands.items():
        paths = [path for entry in entries for path in _with_subcommands(entry.term, pages)]
        rows = [f"| {_link(path)} | {_prose(pages[path].summary)} |" for path in paths]
        overview.append("\n".join([f"| {title} | What it does |", "|---|---|", *rows]))
        details.append(f"## {title}")
        for path in paths:
            details += _command(path, pages[path], commands[path].is_translated, shared)
    parts = [INTRODUCTION, *overview, *details]
    parts += ["## Shared options", "Each command above says which of these it takes."]
    for title, entries in shared.items():
        parts += [f"### {title}", _table(entries)]
    return "\n\n".join(parts) + "\n"


def _walk(command: Any, path: str) -> Iterator[tuple[str, Any]]:
    """A command and all those under it, each after what one types to run it."""
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from _walk(inner, f"{path} {name}")


def _with_subcommands(name: str, pages: dict[str, Page]) -> list[str]:
    return [path for path in pages if path.split()[1:2] == [name]]


def _shared_options(pages: list[Page]) -> dict[str, list[Entry]]:
    """The options to describe only once, by section: each in the words that most commands use."""
    shared = {}
    for section in Section:
        uses = Counter(entry for page in pages for entry in page.options.get(section, ()))
        usual: dict[str, Entry] = {}
        for entry, count in uses.most_common():
            if count > 1:
                usual.setdefault(entry.term, entry)
        if usual and section != Section.MAIN:
            shared[section.value] = [entry for entry in uses if entry in usual.values()]
    return shared


def _command(
    path: str, page: Page, is_translated: bool, shared: dict[str, list[Entry]]
) -> list[str]:
    """The paragraphs on one command."""
    summary = page.summary if is_translated else f"{page.summary} (English only.)"
    parts = [f"### {path}", *map(_prose, [summary, *page.explanation])]
    if page.commands:  # Its commands follow, with their own examples.
        return parts
    parts.append(f"Usage: `{page.usage}`")
    for example in page.examples:
        parts += [f"**Example.** {_prose(example.purpose)}", f"```console\n$ {example.line}\n```"]
    own = list(page.arguments)
    links = []
    for title, entries in page.options.items():
        usual = [entry for entry in entries if entry in shared.get(title, ())]
        own += [entry for entry in entries if entry not in usual]
        if usual and title != Section.GENERAL:
            flags = ", ".join(f"`{entry.term.split()[0].rstrip(',')}`" for entry in usual)
            links.append(f"- {_link(title)}: {flags}")
    if own:
        parts.append(_table(own))
    return [*parts, "It takes these shared options:", "\n".join(links)]


def _table(entries: list[Entry]) -> str:
    rows = [f"| `{entry.term}` | {_prose(entry.about)} |" for entry in entries]
    return "\n".join(["| Option | Meaning |", "|---|---|", *rows])


def _link(heading: str) -> str:
    return f"[{heading}](#{heading.lower().replace(' ', '-')})"


def _prose(text: str) -> str:
    """A sentence of the help, with whatever one types set as code."""
    return _CODE.sub(lambda found: "`" + found[0].strip('`"') + "`", text)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
