"""A hero's sheet, its stats and powers, in a report."""

from duel_agents.reports.blocks import Block, texts
from duel_env import Hero, Power
from duel_env.common.language import numeral, tr
from duel_env.duel.hero import STATS, stat_label


def sheet_blocks(hero: Hero) -> list[Block]:
    """Two lines of text: the hero's stats, and its powers."""
    figures = ", ".join(f"{stat_label(stat)} {numeral(getattr(hero, stat))}" for stat in STATS)
    powers = ", ".join(power.label for power in Power if power in hero.powers)
    return texts(figures, tr("Powers: {powers}", powers=powers or tr("none")))
