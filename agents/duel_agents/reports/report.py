"""What a result shows of itself."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from duel_agents.reports.blocks import Block, Heading, aside
from duel_agents.reports.forum import draw_bbcode, draw_markdown
from duel_agents.reports.terminal import WIDE, draw_text
from duel_env.common.language import placed, tr
from duel_env.common.outputs import spare_runs
from duel_env.common.writing import PathLike, write_file


def without_code(message: str) -> str:
    """A page or a post names no argument as code."""
    words = {"max_turns": tr("the limit on turns"), "max_rounds": tr("the limit on rounds")}
    return re.sub(r"`(\w+)=`", lambda name: words.get(name[1], name[1]), message)


@dataclass(frozen=True)
class Report:
    """Blocks, the answer first. As text, it shows its `title` only if it has a `subtitle`."""

    title: str
    blocks: Sequence[Block]
    warnings: Sequence[str] = ()
    subtitle: str = ""

    def text(self, width: int | None = WIDE, *, details: bool = False) -> str:
        """The blocks for a terminal, without the warnings. A `width` of None is the terminal's."""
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
        return [aside(tr("Warning: {warning}", warning=each)) for each in self._plain_warnings]

    @property
    def _plain_warnings(self) -> list[str]:
        return list(map(without_code, self.warnings))

    def html(self) -> str:
        """One page, which needs no network and runs no script."""
        from duel_agents.reports.html import draw_page  # It loads Matplotlib.

        return draw_page(self.title, self.subtitle, self._plain_warnings, self.blocks)

    def save(self, path: PathLike) -> None:
        """Write the page."""
        write_file(spare_runs(path), self.html())

    def __str__(self) -> str:
        return self.text()
