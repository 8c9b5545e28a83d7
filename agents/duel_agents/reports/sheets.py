"""A hero's sheet, in a report."""

from duel_agents.reports.blocks import Block, texts
from duel_env import Hero, Power
from duel_env.duel.hero import STAT_LABELS


def sheet_blocks(hero: Hero) -> list[Block]:
    figures = ", ".join(f"{label} {getattr(hero, stat):,}" for stat, label in STAT_LABELS.items())
    powers = ", ".join(power.label for power in Power if power in hero.powers)
    return texts(figures, f"Powers: {powers or 'none'}")
