"""An agent's regret over many levels, and the words that all results on levels share.

A level is a duel between two generated heroes, small enough to solve. The regret on it is its
optimum, the exact score of perfect play, minus the agent's score.
"""

from duel_agents.evaluation.levels.regret import LevelScores
from duel_agents.evaluation.levels.sets import Name, count_levels
from duel_agents.reports.blocks import Block, Heading, Table, aside, texts
from duel_agents.reports.report import Report, Sections
from duel_agents.scores import cut_off_warnings
from duel_agents.stats import span
from duel_env import Rules, level
from duel_env.common.text import counted
from duel_env.duel.difficulty import Difficulty


def summary(found: LevelScores) -> str:
    """The mean regret, its intervals and the size of the sample, on one line."""
    sample = f"{_levels(found)}, {counted(found.fights_a_level, 'fight')} each"
    interval = f"{span(found.ci95)} on these levels"
    if found.ci95_all_levels:
        interval = f"{span(found.ci95_all_levels)} for new levels, {span(found.ci95)} on these"
    return f"mean regret {found.mean_regret:z.4f} (95% confidence interval {interval}; {sample})"


def answer(found: LevelScores) -> list[Block]:
    """Sentences on the regret, which interval to quote, and the score beside the optimum."""
    regret = f"The mean regret on {_levels(found)} is {found.mean_regret:z.4f}"
    median = f"The median is {found.median_regret:z.4f}."
    on_these = span(found.ci95)
    told = [f"{regret} (95% confidence interval {on_these}, for these levels only). {median}"]
    if found.ci95_all_levels:
        told = [
            f"{regret} (95% confidence interval {span(found.ci95_all_levels)}). {median}",
            "That interval is for new levels like these. To compare agents on these same levels,"
            f" use {on_these}.",
        ]
    fights = counted(found.fights_a_level, "fight")
    told.append(
        f"The mean score is {found.result.score:.4f}, from {fights} per level. Perfect play scores"
        f" {found.optimum:.4f} (exact)."
    )
    return texts(*told, *about_levels(found.difficulty, found.rules), *found.notes)


def report(found: LevelScores) -> Report:
    """The answer, the worst levels, and the regret by power."""
    sections: Sections = {
        "answer": answer(found),
        "breakdown": [*_worst_levels(found), *_by_power(found)],
    }
    warnings = cut_off_warnings([("", found.result)], limit=f"turn {found.max_turns:,}")
    return Report.of_sections("Regret on levels", sections, warnings)


def about_levels(difficulty: Difficulty | None, rules: Rules) -> list[str]:
    """A sentence on ranges of the user's own, and one on house rules, if there are any."""
    if isinstance(difficulty, str | None):
        return rules.notice
    return [
        f"The levels have the ranges of easy, except for: {difficulty.describe()}.",
        *rules.notice,
    ]


def _levels(found: LevelScores) -> str:
    """How many levels there are and of what kind, in words."""
    return count_levels(len(found.levels), found.difficulty, found.split)


def _worst_levels(found: LevelScores) -> list[Block]:
    header = ["level", "perfect play", "score", "regret", "95% confidence interval", "powers"]
    rows = [
        [
            each.level,
            f"{each.optimum:z.3f}",
            f"{each.score:z.3f}",
            f"{each.regret:z.3f}",
            span(each.ci95, digits=3),
            _powers(each.level, found.difficulty),
        ]
        for each in found.worst
    ]
    return [Heading("The worst levels"), Table(header, rows, words=(5,))]


def _powers(name: Name, difficulty: Difficulty | None) -> str:
    """Both sides' powers on a generated level, or "-" for a matchup of the user's."""
    if isinstance(name, str) or difficulty is None:
        return "-"
    [pairing] = level(name, difficulty).pairings
    held = [", ".join(sorted(each.powers)) or "none" for each in (pairing.hero, pairing.opponent)]
    return " against ".join(held)


def _by_power(found: LevelScores) -> list[Block]:
    """A table of the regret where the hero has each power, and where the opponent has it."""
    cells = {}
    for each in found.by_power:
        low, high = each.ci95
        regret = f"{each.mean_regret:z.3f} ± {(high - low) / 2:.3f}"
        cells[each.power, each.holder] = [str(each.levels), regret]
    if not cells:
        return []
    unheld = ["0", "-"]
    rows = [
        [power.value, *cells.get((power, "hero"), unheld), *cells.get((power, "opponent"), unheld)]
        for power in dict.fromkeys(each.power for each in found.by_power)
    ]
    header = ["power", "levels", "hero has it", "levels", "opponent has it"]
    margins = aside("After each ± is the margin of a 95% confidence interval.")
    return [Heading("Mean regret by power"), Table(header, rows), margins]
