"""Filling the HTML templates."""

import base64
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure

from duel_agents.reports.charts import picture_bytes
from duel_agents.scores import VISIBLE_SHARE, percent
from duel_env.common.text import printable, shorten_apart
from duel_env.common.writing import FORMAT


def render(template: Path, **content: Any) -> str:
    """A template may extend page.html. Values are escaped, and control characters spelled out."""
    environment = Environment(
        loader=FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_plain,
    )
    environment.filters.update(picture=_data_url, percent=percent, shorten_apart=shorten_apart)
    return environment.get_template(template.name).render(
        format=FORMAT, visible_share=VISIBLE_SHARE, **content
    )


def _plain(value: object) -> object:
    return "\n".join(map(printable, value.split("\n"))) if type(value) is str else value


def _data_url(figure: Figure) -> str:
    return f"data:image/png;base64,{base64.b64encode(picture_bytes(figure)).decode()}"
