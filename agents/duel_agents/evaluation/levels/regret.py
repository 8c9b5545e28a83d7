"""How far an agent is from perfect play, over many levels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.evaluation.levels.sets import (
    LevelSet,
    LevelsLike,
    Name,
    Split,
    as_json,
    choose_levels,
)
from duel_agents.policies.duel import AgentLike, FunctionAgent, as_player
from duel_agents.policies.kinds import PolicyKind, kinds_of, slowness_of
from duel_agents.scores import Score
from duel_agents.simulation.duel import play_together
from duel_agents.stats import margin_of_mean
from duel_agents.wording import Block, Report, subjects
from duel_env import Chain, Power
from duel_env.common.arrays import Ints
from duel_env.common.errors import require_whole
from duel_env.duel.difficulty import Difficulty, DifficultyLike
from duel_env.duel.matchup import Pairing, Player
from duel_env.duel.playbooks.playbook import always
from duel_env.duel.policy import sees_last_moves
from duel_env.duel.rules import DEFAULT_RULES, Rules, RulesLike
from duel_env.jit.tally import DEFAULT_MAX_TURNS

_MOST_FIGHTS = 10**9
_WORST = 5
_SAMPLE_OF_LEVELS = 30  # Fewer say too little of all levels: their regrets are skewed.
_FIGHTS = {
    PolicyKind.SCRIPTED: 2_000,
    PolicyKind.STATELESS: 500,
    PolicyKind.RECURRENT: 100,
    PolicyKind.NONDETERMINISTIC: 25,
}
_FUNCTION_FIGHTS = 100  # It is called row by row.
_FEWEST_FIGHTS = 2


@dataclass(frozen=True)
class LevelScore:
    """One level, by its number, or one matchup, by its heroes. `ci95` is that of its `regret`."""

    level: Name
    optimum: float
    score: float
    regret: float
    ci95: tuple[float, float]


@dataclass(frozen=True)
class PowerRegret:
    """The mean regret on the `levels` where `holder`, "hero" or "opponent", has a power."""

    power: Power
    holder: str
    levels: int
    mean_regret: float
    ci95: tuple[float, float]


@dataclass(frozen=True)
class LevelScores:
    """An agent's regret: each level's exact optimum, minus its simulated score there.

    Every `ci95` allows for the luck of the fights on these very levels. `ci95_all_levels` also
    allows for the luck of the levels, and so covers the mean over all of that difficulty.
    """

    difficulty: Difficulty | None  # None if all are matchups.
    mean_regret: float
    ci95: tuple[float, float]
    ci95_all_levels: tuple[float, float] | None
    median_regret: float
    optimum: float
    result: Score
    fights_a_level: int
    levels: tuple[LevelScore, ...]
    by_power: tuple[PowerRegret, ...]  # The highest regret first.
    notes: tuple[str, ...] = ()
    split: Split | None = "test"  # None for levels of the caller's choice.
    rules: Rules = DEFAULT_RULES
    max_turns: int = DEFAULT_MAX_TURNS  # The cut-off.

    @property
    def worst(self) -> list[LevelScore]:
        return sorted(self.levels, key=lambda each: -each.regret)[:_WORST]

    def to_json(self) -> dict[str, Any]:
        more = {"score": self.result.score, "worst": list(map(asdict, self.worst))}
        return as_json(self) | {"result": self.result.to_json()} | more

    def answer(self) -> list[Block]:
        """The regret, in a few sentences."""
        return subjects.levels.answer(self)

    def report(self) -> Report:
        """The answer, the worst levels, and the regret by power."""
        return subjects.levels.report(self)

    def __str__(self) -> str:
        return subjects.levels.summary(self)


def evaluate_levels(
    agent: AgentLike = None,
    *,
    difficulty: DifficultyLike = "hard",
    levels: LevelsLike = None,
    split: Split = "test",
    fights: int | None = None,
    seed: int = 0,
    greedy: bool | None = None,
    observation: str | None = None,
    vec_normalize: Any = None,
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> LevelScores:
    """Score anything that `evaluate` takes on the 200 test levels. None plays each hero's sheet.

    `fights` are for each level, and are cut off as in the environment. `split` may be
    "validation". `levels` holds other numbers, or `Matchup`s: each is solved once, in about a
    second, and then cached. `observation` is what a function is given: by default "relative", or
    "basic" on matchups. A chain plays as an agent does, and is not written on the sheet.
    """
    chosen = choose_levels(difficulty, levels, split, rules=rules, agent=agent)
    player = as_player(agent, greedy, observation or chosen.observation, vec_normalize)
    require_whole("seed", seed, 0)
    fights = fights_for(player, budget, chosen.rules) if fights is None else fights
    fights = require_whole("fights", fights, 1, _MOST_FIGHTS)
    chosen.require_cut_off(budget)
    return score_levels(player, chosen, chosen.optima(budget), fights, seed, budget)


def fights_for(player: Player, budget: Budget, rules: RulesLike = None) -> int:
    """A level's, so that a test set takes seconds however the player is asked."""
    anyone = seat_on_levels(player, choose_levels("hard", [0], rules=rules), [0])
    fights = _FIGHTS[kinds_of(anyone)[0]]
    if isinstance(player, FunctionAgent):
        fights = min(fights, _FUNCTION_FIGHTS)
    return budget.scaled(max(_FEWEST_FIGHTS, fights // slowness_of(player)))


def score_levels(
    player: Player,
    chosen: LevelSet,
    optima: Mapping[Name, float],
    fights: int,
    seed: int,
    budget: Budget,
) -> LevelScores:
    pairings = seat_on_levels(player, chosen, optima)
    tallies = play_together(pairings, fights, seed, budget.but(max_turns=chosen.max_turns))
    told = "This agent is not shown the opponent's chain, and perfect play knows it: the regret"
    notes = (f"{told} includes the worth of knowing it.",) if _lacks_chain(player) else ()
    return summarise(chosen, optima, tallies, notes)


def seat_on_levels(player: Player, chosen: LevelSet, names: Iterable[Name]) -> list[Pairing]:
    # Perfect play keeps the sheet's chain, which a Strategist copies.
    player = always(player) if isinstance(player, Chain) else player
    return [each.played_by(player) for name in names for each in chosen.games[name].pairings]


def summarise(
    chosen: LevelSet, optima: Mapping[Name, float], tallies: Ints, notes: tuple[str, ...] = ()
) -> LevelScores:
    """`tallies` has a row for each pairing of each level."""
    best = np.array(list(optima.values()))
    pools = [chosen.games[name].pairings for name in optima]
    weights = np.array([pairing.weight for pool in pools for pairing in pool])
    rows_of = np.split(np.arange(len(weights)), np.cumsum([len(pool) for pool in pools])[:-1])

    def regret_on(places: Sequence[int]) -> tuple[float, tuple[float, float]]:
        """The mean regret on the levels at these places, and its interval."""
        rows = np.concatenate([rows_of[place] for place in places])
        score = Score.of_strata(tallies[rows], weights[rows])
        optimum = float(best[places].mean())
        low, high = score.ci95 or (0, 1)
        return optimum - score.score, (optimum - high, optimum - low)

    each = []
    for place, (name, optimum) in enumerate(optima.items()):
        regret, interval = regret_on([place])
        each.append(LevelScore(name, optimum, score=optimum - regret, regret=regret, ci95=interval))

    by_power = []
    for holder, power in product(("hero", "opponent"), Power):
        places = [
            place
            for place, pool in enumerate(pools)
            if any(power in getattr(pairing, holder).powers for pairing in pool)
        ]
        if places:
            by_power.append(PowerRegret(power, holder, len(places), *regret_on(places)))

    regrets = [own.regret for own in each]
    mean, interval = regret_on(range(len(each)))
    margin = None
    if len(each) >= _SAMPLE_OF_LEVELS and chosen.difficulty is not None:
        margin = margin_of_mean(float(np.std(regrets, ddof=1)), len(each))
    result = Score.of_strata(tallies, weights)
    return LevelScores(
        difficulty=chosen.difficulty,
        mean_regret=mean,
        ci95=interval,
        ci95_all_levels=None if margin is None else (mean - margin, mean + margin),
        median_regret=float(np.median(regrets)),
        optimum=float(best.mean()),
        result=result,
        fights_a_level=(result.fights or 0) // len(tallies),
        levels=tuple(each),
        by_power=tuple(sorted(by_power, key=lambda row: -row.mean_regret)),
        notes=notes,
        split=chosen.split,
        rules=chosen.rules,
        max_turns=chosen.max_turns,
    )


def _lacks_chain(player: Player) -> bool:
    return sees_last_moves(player) or getattr(player, "observation", None) == "basic"
