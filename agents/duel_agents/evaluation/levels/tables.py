"""An agent's regret on levels in words, as the terminal and the report show it."""

from duel_agents.evaluation.levels.regret import LevelScores, counted, span
from duel_env import Power, level


def sentences(scores: LevelScores) -> list[str]:
    count = counted(len(scores.levels), f"{scores.difficulty} level")
    told = [
        f"The mean regret on {count} is {scores.mean_regret:z.4f} (95% interval"
        f" {span(scores.ci95)}), and the median {scores.median_regret:z.4f}.",
        f"The score is {scores.result.score:.4f}, from {counted(scores.fights_a_level, 'fight')} a"
        f" level; that of perfect play is {scores.optimum:.4f} (exact).",
    ]
    if scores.ci95_all_levels:
        whole = span(scores.ci95_all_levels)
        told.append(f"Taking these levels as a sample of all, the mean regret is {whole}.")
    return [*told, *scores.notes]


def tables(scores: LevelScores) -> dict[str, list[list[str]]]:
    """By title, a header and its rows."""
    worst = [["level", "optimum", "score", "regret", "95% interval", "powers"]]
    for each in scores.worst:
        [pairing] = level(each.level, scores.difficulty).pairings
        powers = (", ".join(sorted(h.powers)) or "none" for h in (pairing.hero, pairing.opponent))
        figures = (f"{figure:z.3f}" for figure in (each.optimum, each.score, each.regret))
        worst.append([str(each.level), *figures, span(each.ci95, 3), " against ".join(powers)])
    cells = {
        (row.power, row.holder): [
            str(row.levels),
            f"{row.mean_regret:z.3f} ± {(row.ci95[1] - row.ci95[0]) / 2:.3f}",
        ]
        for row in scores.by_power
    }
    ranked: dict[Power, None] = dict.fromkeys(row.power for row in scores.by_power)
    by_power = [["power", "levels", "on the hero", "levels", "on the opponent"]]
    for power in ranked:
        held = (cells.get((power, holder), ["0", "-"]) for holder in ("hero", "opponent"))
        by_power.append([power.value, *(cell for pair in held for cell in pair)])
    return {"The worst levels": worst} | ({"Mean regret by power": by_power} if ranked else {})
