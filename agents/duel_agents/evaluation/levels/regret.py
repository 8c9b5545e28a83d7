"""How far an agent is from perfect play, over many levels.

A level is a duel between two generated heroes, small enough to solve. The agent's regret there is
the level's optimum, the exact score of perfect play, minus its own score in simulated fights.
A pairing is one hero against one opponent, and its tally counts its wins, draws and losses.

Chains and playbooks are the game's scripted policies: fixed odds of each move, and rules that
depend on the state. A hero's sheet is its stats, its powers and its own chain.
"""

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
_WORST = 5  # The levels that `LevelScores.worst` lists.
_SAMPLE_OF_LEVELS = 30  # Fewer say too little of all levels: their regrets are skewed.

# The default fights on each level. A policy that is slower to ask gets fewer.
_FIGHTS = {
    PolicyKind.SCRIPTED: 2_000,
    PolicyKind.STATELESS: 500,
    PolicyKind.RECURRENT: 100,
    PolicyKind.NONDETERMINISTIC: 25,
}
_FUNCTION_FIGHTS = 100  # A plain function is called once for each observation.
_FEWEST_FIGHTS = 2


@dataclass(frozen=True)
class LevelScore:
    """An agent's result on one level.

    Attributes:
        level: The level's number, or the name of a matchup.
        optimum: The exact score of perfect play.
        score: The agent's simulated score.
        regret: `optimum` minus `score`.
        ci95: The 95% confidence interval of `regret`.
    """

    level: Name
    optimum: float
    score: float
    regret: float
    ci95: tuple[float, float]


@dataclass(frozen=True)
class PowerRegret:
    """An agent's regret on the levels where one side has a power.

    Attributes:
        power: The power.
        holder: Who has it: "hero" or "opponent".
        levels: The number of such levels.
        mean_regret: The mean regret on them.
        ci95: Its 95% confidence interval.
    """

    power: Power
    holder: str
    levels: int
    mean_regret: float
    ci95: tuple[float, float]


@dataclass(frozen=True)
class LevelScores:
    """An agent's regret on levels: each one's exact optimum, minus the simulated score there.

    Attributes:
        difficulty: That of the levels. None if all are the caller's matchups.
        mean_regret: The mean over the levels.
        ci95: Its 95% confidence interval, for the sampling error of the fights on these very
            levels. Use it to compare agents.
        ci95_all_levels: An interval that also takes the levels as a sample, and so covers the mean
            over all of that difficulty. None without a difficulty, or with fewer than 30 levels.
        median_regret: The median over the levels.
        optimum: The mean score of perfect play.
        result: The agent's score over all the levels.
        fights_a_level: The fights on each level, or on each pairing of a matchup with several.
        levels: The result on each level.
        by_power: The regret where the hero or the opponent has each power, the highest first.
        notes: Sentences on how to read the regret of this agent.
        split: "test" or "validation". None for levels of the caller's choice.
        rules: The rules that were played by.
        max_turns: The turns after which a fight was truncated, as a draw.
    """

    difficulty: Difficulty | None
    mean_regret: float
    ci95: tuple[float, float]
    ci95_all_levels: tuple[float, float] | None
    median_regret: float
    optimum: float
    result: Score
    fights_a_level: int
    levels: tuple[LevelScore, ...]
    by_power: tuple[PowerRegret, ...]
    notes: tuple[str, ...] = ()
    split: Split | None = "test"
    rules: Rules = DEFAULT_RULES
    max_turns: int = DEFAULT_MAX_TURNS

    @property
    def worst(self) -> list[LevelScore]:
        """The five levels with the highest regret, the worst first."""
        return sorted(self.levels, key=lambda each: -each.regret)[:_WORST]

    def to_json(self) -> dict[str, Any]:
        """The attributes, with `score` and `worst`, ready for `json.dumps`."""
        return as_json(self) | {
            "result": self.result.to_json(),
            "score": self.result.score,
            "worst": [asdict(each) for each in self.worst],
        }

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
    """Measure an agent's regret on generated heroes, by default on the 200 test levels.

    The regret on a level is the exact score of the best response, minus the agent's simulated
    score. Fights are truncated as in the levels' environment. A level whose optimum that would
    change is left out, with a warning.

    Args:
        agent: Anything that `evaluate` takes. The default is each hero's own chain. Any other chain
            chooses the hero's moves, but does not replace the chain on its sheet, which an opponent
            with Strategist reads.
        difficulty: "easy", "hard", or ranges of your own.
        levels: Level numbers or `Matchup`s, in place of the split. One whose optimum does not come
            with the package is solved once, in about a second, and then cached.
        split: "test" or "validation".
        fights: The fights on each level. The default is 2,000 for a chain or a playbook, 500 for a
            network, 100 for a function or an agent with memory, and 25 for a nondeterministic one.
            That is divided by the `slowness` of an agent that declares one, down to 2 at the least,
            and then scaled by `budget.fights / 200_000` if the budget sets `fights`.
        seed: Seeds the fights.
        greedy: Whether a model plays its best move, or samples.
        observation: The kind of observation that a plain function is given. The default is
            "relative", or "basic" if all the levels are matchups.
        vec_normalize: The statistics of a model that was trained with `VecNormalize`.
        rules: Changes to the house rules that the agent, or a listed matchup, brings.
        budget: Any other limits on the work.

    Returns:
        The mean regret with its interval, and the regret by level and by power.

    Raises:
        InputError: An argument is invalid, the budget sets another `max_turns` than the levels',
            or no level can be scored.
        TooLargeError: A level needs more than the budget's memory to solve.

    Examples:
        >>> from duel_agents import evaluate_levels, generalist
        >>> scores = evaluate_levels(generalist(), difficulty="easy")
        >>> len(scores.levels)
        200
        >>> scores.mean_regret < 0.05
        True
    """
    chosen = choose_levels(difficulty, levels, split, rules=rules, agent=agent)
    player = as_player(agent, greedy, observation or chosen.observation, vec_normalize)
    require_whole("seed", seed, low=0)
    fights = fights_for(player, budget, chosen.rules) if fights is None else fights
    fights = require_whole("fights", fights, low=1, high=_MOST_FIGHTS)
    chosen.require_cut_off(budget)  # Refuses a `max_turns` other than the levels' own.
    return score_levels(player, chosen, chosen.optima(budget), fights, seed, budget)


def fights_for(player: Player, budget: Budget, rules: RulesLike = None) -> int:
    """The default fights on a level, so that a test set takes seconds with any kind of policy."""
    # A policy's kind is read from a pairing, so it is seated on an arbitrary level.
    any_level = choose_levels("hard", levels=[0], rules=rules)
    [kind] = kinds_of(seat_on_levels(player, any_level, any_level.games))
    fights = _FIGHTS[kind]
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
    """Play `fights` on each level that has one of `optima`, and give the regrets."""
    pairings = seat_on_levels(player, chosen, optima)
    tallies = play_together(pairings, fights, seed, budget.but(max_turns=chosen.max_turns))
    notes: tuple[str, ...] = ()
    if _lacks_chain(player):
        notes = (
            "This agent is not shown the opponent's chain, while perfect play knows it. So part of"
            " the regret may come from not knowing that chain.",
        )
    return summarise(chosen, optima, tallies, notes)


def seat_on_levels(player: Player, chosen: LevelSet, names: Iterable[Name]) -> list[Pairing]:
    """The pairings of the named levels, in order, with `player` playing the hero."""
    # A chain is played without being written on the sheet. Perfect play leaves the sheet's chain
    # there too, and it matters: an opponent with the Strategist power copies it. So `always` wraps
    # the chain in a playbook, which is seated as an agent is.
    player = always(player) if isinstance(player, Chain) else player
    return [each.played_by(player) for name in names for each in chosen.games[name].pairings]


def summarise(
    chosen: LevelSet, optima: Mapping[Name, float], tallies: Ints, notes: tuple[str, ...] = ()
) -> LevelScores:
    """Turn `[pairing, TALLY_SIZE]` tallies, in the order of the levels, into their regrets."""
    played = _PlayedLevels(chosen, optima, tallies)
    levels = []
    for index, (name, optimum) in enumerate(optima.items()):
        regret, ci95 = played.regret_on([index])
        levels.append(LevelScore(name, optimum, score=optimum - regret, regret=regret, ci95=ci95))

    regrets = [each.regret for each in levels]
    mean, interval = played.regret_on(range(len(levels)))
    ci95_all_levels = None
    if len(levels) >= _SAMPLE_OF_LEVELS and chosen.difficulty is not None:
        margin = margin_of_mean(float(np.std(regrets, ddof=1)), len(levels))
        ci95_all_levels = (mean - margin, mean + margin)
    result = Score.of_strata(tallies, played.weights)
    return LevelScores(
        difficulty=chosen.difficulty,
        mean_regret=mean,
        ci95=interval,
        ci95_all_levels=ci95_all_levels,
        median_regret=float(np.median(regrets)),
        optimum=float(played.optima.mean()),
        result=result,
        fights_a_level=(result.fights or 0) // len(tallies),
        levels=tuple(levels),
        by_power=played.by_power(),
        notes=notes,
        split=chosen.split,
        rules=chosen.rules,
        max_turns=chosen.max_turns,
    )


class _PlayedLevels:
    """The fights on some levels, from which the regret on any subset of them is read.

    A generated level has one pairing, and so one row of `tallies`. A matchup may have several.
    """

    def __init__(self, chosen: LevelSet, optima: Mapping[Name, float], tallies: Ints) -> None:
        self._tallies = tallies
        self._pools = [chosen.games[name].pairings for name in optima]
        self.optima = np.array(list(optima.values()))  # [level]
        self.weights = np.array([pairing.weight for pool in self._pools for pairing in pool])
        ends = np.cumsum([len(pool) for pool in self._pools])
        self._rows_by_level = np.split(np.arange(len(self.weights)), ends[:-1])

    def regret_on(self, indices: Sequence[int]) -> tuple[float, tuple[float, float]]:
        """The mean regret on the levels with these indices, and its confidence interval."""
        rows = np.concatenate([self._rows_by_level[index] for index in indices])
        score = Score.of_strata(self._tallies[rows], self.weights[rows])
        optimum = float(self.optima[indices].mean())
        low, high = score.ci95 or (0, 1)
        return optimum - score.score, (optimum - high, optimum - low)

    def by_power(self) -> tuple[PowerRegret, ...]:
        """The regret on the levels where each side has each power, the highest first."""
        found = []
        for holder, power in product(("hero", "opponent"), Power):
            indices = [
                index
                for index, pool in enumerate(self._pools)
                if any(power in getattr(pairing, holder).powers for pairing in pool)
            ]
            if indices:
                regret, interval = self.regret_on(indices)
                found.append(PowerRegret(power, holder, len(indices), regret, interval))
        return tuple(sorted(found, key=lambda each: -each.mean_regret))


def _lacks_chain(player: Player) -> bool:
    """Whether the player's observation hides the opponent's chain."""
    return sees_last_moves(player) or getattr(player, "observation", None) == "basic"
