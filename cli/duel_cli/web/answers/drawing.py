"""Turning the library's reports and scores into the answers that the page shows.

A report is made of named sections, each a list of text, table and picture blocks. A panel is the
part of the page that shows one answer. An answer is the JSON data that is sent to the browser.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from duel_agents import Budget, Report, Score
from duel_agents.reports.blocks import Block, Picture
from duel_agents.reports.charts import inset
from duel_agents.reports.html import draw_blocks
from duel_agents.reports.words import range_of, share, shift, wins
from duel_agents.scores import Gain
from duel_env.common.errors import warn
from duel_env.common.language import tr, trn

Answer: TypeAlias = dict[str, Any]

BUDGET = Budget(memory_mb=500)  # Several jobs may run at once.
KEPT_RESULTS = 4  # Cached for each slow question, so that asking again is instant.

_VISIBLE_DRAWS = 0.005  # From this share of draws, the page says how they count.


def drawn(
    report: Report,
    shown: Sequence[str] = (),
    *,
    lead: Sequence[Block] = (),
    left_out: Sequence[str] = (),
    narrow: bool = False,
) -> Answer:
    """A report as the `html` of a panel, with `more` that is folded away under it.

    Args:
        report: Its warnings become the panel's.
        shown: The names of the sections that show. The others are folded away.
        lead: Blocks that come before those.
        left_out: The names of sections that the panel shows in its own way, or not at all.
        narrow: Whether its pictures are for a phone.
    """
    for warning in report.warnings:
        warn(warning)
    folded = [name for name in report.sections if name not in (*shown, *left_out)]
    parts = {"html": [*lead, *report.pick(*shown)], "more": report.pick(*folded)}
    return {
        part: draw_blocks([_fitted(block, narrow) for block in blocks])
        for part, blocks in parts.items()
    }


def _fitted(block: Block, narrow: bool) -> Block:
    """A picture is redrawn to fit the panel. Any other block stays as it is."""
    if not isinstance(block, Picture):
        return block
    return replace(block, draw=lambda: inset(block.draw(), narrow))


def odds_of(score: Score, before: Score | None) -> Answer:
    """A score as the screen's main figure, with its change from `before` if there is one."""
    fights = trn("{n:,} fight", "{n:,} fights", score.fights or 0)
    ends = {"win": score.win, "draw": score.draw, "loss": score.loss}
    answer: Answer = {
        "result": score.to_json(),
        "wins": wins(score),
        "ends": {name: share(value) for name, value in ends.items()},
        "sure": tr(
            "{range} (95% confidence interval), from {fights}", range=range_of(score), fights=fights
        ),
    }
    if score.draw >= _VISIBLE_DRAWS:
        answer["draws"] = tr("A draw counts as half a win.")
    if before is None or before == score:
        return answer
    gain = Gain.between(before, score)
    change = shift(before, score)
    if not gain.is_clear:
        return answer | {"change": tr("{shift}: too close to call", shift=change), "way": "level"}
    return answer | {"change": change, "way": "up" if gain.value > 0 else "down"}
