"""The regret of an agent that reads and writes text.

It plays levels, which are duels small enough to solve. Its regret is the score that its moves lose
against perfect play, by the solver's exact values.
"""

from duel_agents.evaluation.levels.sets import count_levels
from duel_agents.evaluation.text.regret import TextScores
from duel_agents.reports.blocks import aside, texts
from duel_agents.reports.report import Report, Sections
from duel_agents.reports.subjects.levels import about_levels
from duel_agents.scores import cut_off_warnings
from duel_agents.stats import span
from duel_env.common.text import counted


def summary(found: TextScores) -> str:
    """The mean regret, its interval and the size of the sample, as a phrase."""
    levels = count_levels(len(found.levels), found.difficulty, found.split)
    interval = f"95% confidence interval {span(found.ci95)}; " if found.ci95 else ""
    fights = counted(len(found.levels[0].regrets), "fight")
    return f"mean regret on {levels} is {found.mean_regret:z.4f} ({interval}{fights} each)"


def report(found: TextScores) -> Report:
    """The regret, the replies that had no clear move, and the regret by its wins alone."""
    low, high = found.result.ci95 or (0, 1)
    by_wins = found.optimum - found.result.score
    interval = span((found.optimum - high, found.optimum - low))
    told = [
        f"The {summary(found)}.",
        f"{found.invalid:,} of its {found.calls:,} replies ({found.invalid_share:.1%}) had no"
        " clear move, and were played at random.",
        f"Estimated only from who won the fights, the regret is {by_wins:z.4f} (95% confidence"
        f" interval {interval}). Sampling error can put that estimate below 0.",
        *about_levels(found.difficulty, found.rules),
    ]
    meaning = "Regret is the score that its moves gave up, measured by the optimal action values."
    sections: Sections = {"answer": texts(*told), "meaning": [aside(meaning)]}
    warnings = cut_off_warnings([("", found.result)], limit=f"turn {found.max_turns:,}")
    return Report.of_sections("Regret of a text agent", sections, warnings)
