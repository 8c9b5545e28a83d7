"""The forms in which a player's command gives its answer: text, JSON, a forum post or a page."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from duel_cli.language import tr
from duel_cli.options import OUTPUT, Json
from duel_cli.output import save, show, warn
from duel_cli.sections import Section

if TYPE_CHECKING:
    from duel_agents import Report


@dataclass
class Presentation:
    """The option group that chooses the form of the answer."""

    page: Annotated[
        Path | None,
        Section.OUTPUT.option("--page FILE", "Also save the answer as an HTML page."),
        OUTPUT,
    ] = None
    markdown: Annotated[
        bool, Section.OUTPUT.option("--markdown", "Print the answer as a forum post, in Markdown.")
    ] = False
    bbcode: Annotated[
        bool, Section.OUTPUT.option("--bbcode", "Print the answer as a forum post, in BBCode.")
    ] = False
    as_json: Json = False

    def __post_init__(self) -> None:
        from duel_env.common.errors import InputError

        if [self.markdown, self.bbcode, self.as_json].count(True) > 1:
            raise InputError(tr("give only one of --markdown, --bbcode and --json"))

    def give(self, value: Any, report: "Report", *after: str) -> None:
        """Print the answer in the chosen form, and save its page if that is asked for.

        Args:
            value: The answer as JSON data.
            report: The answer in words.
            *after: Remarks for whoever typed the command. They are no part of a post.
        """
        save(self.page, report.save)
        if not (self.markdown or self.bbcode):
            show(self.as_json, value, report, after=after)
            return
        for warning in report.warnings:
            warn(warning)
        print(report.markdown() if self.markdown else report.bbcode(), end="")


def check_plot(path: Path | None) -> None:
    """Refuse a chart's file if its ending is no picture format, before the work that fills it."""
    from duel_env.common.writing import picture_format

    if path is not None:
        picture_format(path)
