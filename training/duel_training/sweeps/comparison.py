"""A sweep's main result: each scenario's players side by side, with their scores and regrets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev
from typing import Literal, TypeAlias

from duel_agents.stats import interval_of_difference, margin_of_mean
from duel_training.sweeps.results import (
    BEST_ON_A_GRID,
    Benchmark,
    Cell,
    Outcome,
    Reference,
    entrant_namer,
    grouped,
)

Kind: TypeAlias = Literal["your chain", "baseline", "learned chain", "agent", "best response"]
Interval: TypeAlias = tuple[float, float]

PERFECT_PLAY = "perfect play"


@dataclass(frozen=True, kw_only=True)
class Player:
    """One row of the comparison.

    Attributes:
        scenario: Where it played.
        name: Its label.
        kind: Where it comes from.
        score: For a learner, the mean over its seeds.
        ci95: The 95% interval of that. None if it is one exact score.
        seed_scores: A learner's score with each seed.
        chain: Its chain. For a learned one, that of the seed with the median score.
        regret: The best response's score minus its own, if the scenario has a best response.
        regret_ci95: The 95% interval of that. None if it is exact.
        is_lower_bound: Whether the best response is a grid's, which perfect play may beat.
    """

    scenario: str
    name: str
    kind: Kind
    score: float
    ci95: Interval | None
    seed_scores: tuple[float, ...] = ()
    chain: str | None = None
    regret: float | None = None
    regret_ci95: Interval | None = None
    is_lower_bound: bool = False


def compare_players(result: Benchmark) -> list[Player]:
    """Every scenario's players: those that do not learn, the learners, and the best response."""
    players = []
    for reference in result.references:
        given = _given_players(reference)
        rivals = [each for each in given if each.kind != "best response"]
        best = next((each for each in given if each.kind == "best response"), None)
        rivals += _learners(result, reference)
        players += rivals if best is None else [*(_behind(best, each) for each in rivals), best]
    return players


def _given_players(reference: Reference) -> list[Player]:
    """The user's chains first, then our baselines, and perfect play if it is known."""
    players = []
    for name, outcome in reference.baselines.items():
        kind: Kind = "your chain" if name in reference.compared else "baseline"
        player = Player(
            scenario=reference.scenario,
            name=name,
            kind="best response" if name == BEST_ON_A_GRID else kind,
            score=outcome.agent_score,
            ci95=outcome.ci95,
            chain=outcome.chain,
            is_lower_bound=name == BEST_ON_A_GRID,
        )
        players.append(player)
    players.sort(key=lambda player: player.kind != "your chain")
    if reference.optimum is not None:
        perfect = Player(
            scenario=reference.scenario,
            name=PERFECT_PLAY,
            kind="best response",
            score=reference.optimum,
            ci95=None,
        )
        players.append(perfect)
    return players


def _learners(result: Benchmark, reference: Reference) -> list[Player]:
    """The chain that was learned from each entrant's agents, and then the entrants themselves."""
    name_of = entrant_namer(result)
    own_cells = [cell for cell in result.cells if cell.scenario == reference.scenario]
    chains = []
    agents = []
    for cells in grouped(own_cells, lambda cell: cell.key):
        name = name_of(cells[0])
        agents.append(_over_seeds(reference, name, "agent", cells))
        learned = [cell.learned_chain for cell in cells if cell.learned_chain is not None]
        if len(learned) == len(cells):
            ranked = sorted(learned, key=lambda outcome: outcome.agent_score)
            player = _over_seeds(reference, f"chain from RL ({name})", "learned chain", learned)
            chains.append(replace(player, chain=ranked[(len(ranked) - 1) // 2].chain))
    return chains + agents


def _over_seeds(
    reference: Reference, name: str, kind: Kind, outcomes: Sequence[Outcome | Cell]
) -> Player:
    scores = [outcome.agent_score for outcome in outcomes]
    mean = fmean(scores)
    ci95 = outcomes[0].ci95
    if len(outcomes) > 1:
        # Seeds that happen to agree do not make simulated scores exact.
        margin = max(margin_of_mean(stdev(scores), len(scores)), _sampling_margin(outcomes))
        # No mean of exact scores can be above the optimum, and so no such regret is below 0.
        is_exact = reference.optimum is not None and not any(map(_is_simulated, outcomes))
        ceiling = max(reference.optimum or 0, *scores) if is_exact else 1.0
        ci95 = (max(0.0, mean - margin), min(ceiling, mean + margin))
    return Player(
        scenario=reference.scenario,
        name=name,
        kind=kind,
        score=mean,
        ci95=ci95,
        seed_scores=tuple(scores),
    )


def _is_simulated(outcome: Outcome) -> bool:
    return outcome.is_simulated if isinstance(outcome, Cell) else outcome.ci95 is not None


def _sampling_margin(outcomes: Sequence[Outcome]) -> float:
    """Half the interval that the fights alone leave around the mean of these scores."""
    intervals = [outcome.ci95 for outcome in outcomes if outcome.ci95 is not None]
    return math.hypot(*((high - low) / 2 for low, high in intervals)) / len(outcomes)


def _behind(best: Player, player: Player) -> Player:
    """The player with its regret. Where both scores have an interval, this one is Newcombe's."""
    regret = best.score - player.score
    interval = None
    if best.ci95 or player.ci95:
        interval = interval_of_difference(player.score, player.ci95, best.score, best.ci95)
    return replace(player, regret=regret, regret_ci95=interval, is_lower_bound=best.is_lower_bound)
