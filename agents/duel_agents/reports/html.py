"""Drawing a report as one HTML page, or its blocks as a part of one.

Blocks are the parts of a report, such as sentences, tables and pictures. The Jinja templates
`page.html` and `blocks.html` have the markup.
"""

import base64
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from duel_agents.reports.blocks import Block, Picture
from duel_agents.reports.charts import SHADES, heat_shades, picture_bytes
from duel_env.common.language import LANGUAGE, tr
from duel_env.common.text import printable, shorten_apart
from duel_env.common.writing import FORMAT


@cache
def templates(folder: Path = Path(__file__).parent) -> Environment:
    """The Jinja templates of a folder. They escape values, and spell out control characters."""
    environment = Environment(
        loader=FileSystemLoader(folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_plain,
    )
    environment.filters.update(
        data_url=_data_url, shorten_apart=shorten_apart, kind=lambda block: type(block).__name__
    )
    environment.globals.update(tr=tr, shade_count=SHADES)
    return environment


def draw_page(title: str, subtitle: str, warnings: Sequence[str], blocks: Sequence[Block]) -> str:
    """A whole HTML document, with its pictures embedded."""
    template = templates().get_template("page.html")
    return template.render(
        title=title,
        subtitle=subtitle,
        warnings=warnings,
        blocks=blocks,
        format=FORMAT,
        shades=heat_shades(),
        language=LANGUAGE.get(),
    )


def draw_blocks(blocks: Sequence[Block]) -> str:
    """The HTML of the blocks alone, from the macro `draw` of `blocks.html`."""
    return str(vars(templates().get_template("blocks.html").module)["draw"](blocks)).strip()


def _plain(value: object) -> object:
    """What a template prints for a value: its text, with control characters spelled out."""
    if hasattr(value, "__html__"):  # What a macro has drawn already.
        return value
    return "\n".join(map(printable, str(value).split("\n")))


def _data_url(picture: Picture) -> str:
    """Draw the picture, as a PNG in a `data:` URL."""
    return f"data:image/png;base64,{base64.b64encode(picture_bytes(picture.draw())).decode()}"
