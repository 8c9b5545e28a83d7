"""Drawing a report as one HTML page, or its blocks as a part of one."""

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
    """Values are escaped, and their control characters spelled out."""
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
    return str(vars(templates().get_template("blocks.html").module)["draw"](blocks)).strip()


def _plain(value: object) -> object:
    if hasattr(value, "__html__"):  # What a macro has drawn already.
        return value
    return "\n".join(map(printable, str(value).split("\n")))


def _data_url(picture: Picture) -> str:
    return f"data:image/png;base64,{base64.b64encode(picture_bytes(picture.draw())).decode()}"
