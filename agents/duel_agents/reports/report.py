"""`Report`: a result in words, which can be shown as text, as a forum post or as an HTML page.

A report is a list of blocks. A block is one piece of content as plain data, such as a heading, a
sentence, a table or a picture. Blocks are grouped in named sections, so that a caller can pick
some.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from duel_agents.reports.blocks import Block, Heading, Picture, aside
from duel_agents.reports.forum import draw_bbcode, draw_markdown
from duel_agents.reports.terminal import WIDE, draw_text
from duel_env.common.errors import InputError
from duel_env.common.language import placed, tr
from duel_env.common.outputs import spare_runs
from duel_env.common.writing import PathLike, write_file

Sections: TypeAlias = Mapping[str, Sequence[Block]]


def without_code(message: str) -> str:
    """Put plain words in place of the Python arguments that a message names.

    For the readers of a page or a post, `max_turns=` becomes "the limit on turns". An argument that
    has no such words keeps its name, without the backticks and the equals sign.
    """
    words = {"max_turns": tr("the limit on turns"), "max_rounds": tr("the limit on rounds")}
    return re.sub(r"`(\w+)=`", lambda name: words.get(name[1], name[1]), message)


@dataclass(frozen=True)
class Report:
    """A result in words. `str(report)` gives it as text.

    Attributes:
        title: What it is about. As text, a report shows it only if it has a `subtitle`.
        blocks: Its headings, sentences, tables and pictures, in order.
        warnings: What the reader should know before trusting the figures.
        subtitle: A line that goes with the title.
        sections: The same blocks, by the name of the part that they belong to. It is empty for a
            report that was not made `of_sections`.
    """

    title: str
    blocks: Sequence[Block]
    warnings: Sequence[str] = ()
    subtitle: str = ""
    sections: Sections = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of_sections(cls, title: str, sections: Sections, warnings: Sequence[str] = ()) -> "Report":
        """Make a report from named parts.

        Args:
            title: What it is about.
            sections: The blocks of each part, in the order in which they are shown.
            warnings: Its warnings.

        Returns:
            The report.
        """
        blocks = [block for section in sections.values() for block in section]
        return cls(title, blocks, warnings, sections=sections)

    def pick(self, *names: str) -> list[Block]:
        """Take some sections.

        Args:
            *names: Keys of `sections`.

        Returns:
            Their blocks, in the order of `names`.

        Raises:
            KeyError: The report has no section of one of those names.
        """
        return [block for name in names for block in self.sections[name]]

    def adding(self, name: str, blocks: Sequence[Block]) -> "Report":
        """Make a copy with one more section, at its end.

        Args:
            name: The section's name.
            blocks: Its content.

        Returns:
            The new report.
        """
        sections = {**self.sections, name: blocks}
        return replace(self, blocks=[*self.blocks, *blocks], sections=sections)

    def text(self, width: int | None = WIDE, *, details: bool = False) -> str:
        """Draw the report for a terminal, without its warnings or pictures.

        Args:
            width: The characters that a table must fit in. None is the terminal's width.
            details: Whether to show the `Details` blocks too.

        Returns:
            Plain text.
        """
        opening = [Heading(placed(self.title, self.subtitle))] if self.subtitle else []
        return draw_text([*opening, *self.blocks], width, details)

    def markdown(self) -> str:
        """A post for a forum, with the warnings last and without pictures."""
        return draw_markdown(self.title, [*self.blocks, *self._warned])

    def bbcode(self) -> str:
        """The same post, in BBCode."""
        return draw_bbcode(self.title, [*self.blocks, *self._warned])

    @property
    def _warned(self) -> list[Block]:
        """The warnings as side notes, to end a post with."""
        return [aside(tr("Warning: {warning}", warning=each)) for each in self._plain_warnings]

    @property
    def _plain_warnings(self) -> list[str]:
        return list(map(without_code, self.warnings))

    def html(self) -> str:
        """One page, which needs no network and runs no script."""
        from duel_agents.reports.html import draw_page  # It loads Matplotlib.

        return draw_page(self.title, self.subtitle, self._plain_warnings, self.blocks)

    def save(self, path: PathLike) -> None:
        """Write the report as an HTML page.

        Args:
            path: The file to write.

        Raises:
            InputError: The path is that of one of a run's or a benchmark's own files.
        """
        write_file(spare_runs(path), self.html())  # `spare_runs` refuses those paths.

    def save_chart(self, path: PathLike) -> None:
        """Write the picture of the section "chart".

        Args:
            path: A PNG, SVG or PDF file, by its ending.

        Raises:
            InputError: If the report has no such section.
        """
        from duel_agents.reports.charts import save_picture  # It loads Matplotlib.

        if "chart" not in self.sections:
            raise InputError("this report has no chart: `save` writes all of it as a page")
        [picture] = (block for block in self.pick("chart") if isinstance(block, Picture))
        save_picture(path, picture.draw())

    def __str__(self) -> str:
        return self.text()
