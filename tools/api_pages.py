"""Turns a page of docs/reference/api into one that mkdocstrings fills from the docstrings.

Such a page lists names by task, each with a link to its source file, which is what a git host
shows. On the site each name links to its full entry instead, and the entries follow their list.
"""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

_ITEM = re.compile(r"^- \[`([\w.]+)`\]\(\.\./\.\./\.\./([\w/]+)\.py\)", re.MULTILINE)
_SECTION = re.compile(r"^(?=## )", re.MULTILINE)


class Entry(NamedTuple):
    """One item of a list.

    Attributes:
        name: A public path, such as "duel_agents.evaluate". A class that users receive but never
            import has only its own name, such as "Row".
        module: The module to which the item links.
    """

    name: str
    module: str

    @property
    def identifier(self) -> str:
        """The path from which it can be imported, which is also its anchor on the site."""
        return self.name if "." in self.name else f"{self.module}.{self.name}"


def entries_of(text: str) -> list[Entry]:
    """List the names of a page, in order."""
    return [_entry(item) for item in _ITEM.finditer(text)]


def with_entries(text: str) -> str:
    """Link each name of a page to its entry, and ask for the entries at the end of each section."""
    sections = []
    for section in _SECTION.split(text):
        linked = _ITEM.sub(_linked_to_entry, section)
        sections += [linked, *map(_directive, entries_of(section))]
    return "\n".join(sections)


def _entry(item: re.Match[str]) -> Entry:
    name, file = item.groups()
    module = ".".join(PurePosixPath(file).parts)
    # agents/ and training/ are plain folders, which hold the packages.
    module = module[module.index("duel_") :]
    return Entry(name, module.removesuffix(".__init__"))


def _linked_to_entry(item: re.Match[str]) -> str:
    entry = _entry(item)
    return f"- [`{entry.name.rpartition('.')[2]}`](#{entry.identifier})"


def _directive(entry: Entry) -> str:
    if entry.name == entry.identifier:
        return f"::: {entry.identifier}\n"
    # A part of a result shows its attributes alone, and hides the module that it comes from.
    options = "{show_root_full_path: false, members: false, merge_init_into_class: false}"
    return f"::: {entry.identifier}\n    options: {options}\n"
