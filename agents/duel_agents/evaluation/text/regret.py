"""How far a text agent, such as a language model, is from perfect play on levels.

A level is a duel between two generated heroes, small enough to solve. So each move has an exact
regret: the best move's optimal action value, minus its own. For a good agent, the sum of those
over a fight is far less noisy than whether it won, and one fight a level can do.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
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
from duel_agents.evaluation.text.fights import (
    Account,
    TextFight,
    in_one_call,
    in_threads,
    play_fights,
)
from duel_agents.evaluation.text.transcripts import Transcript
from duel_agents.scores import Score
from duel_agents.solver.move_scores import ScoreTables
from duel_agents.stats import margin_of_mean
from duel_agents.wording import Report, subjects
from duel_env import InputError
from duel_env.common.arrays import Floats
from duel_env.common.errors import require_whole, warn
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.common.text import quote
from duel_env.common.writing import PathLike
from duel_env.duel.difficulty import Difficulty, DifficultyLike
from duel_env.duel.envs.text import TextEnv, require_scripts
from duel_env.duel.rules import DEFAULT_RULES, Rules, RulesLike
from duel_env.jit.tally import DEFAULT_MAX_TURNS

_MOST_FIGHTS = 100_000
_MOST_AT_ONCE = 256


@dataclass(frozen=True)
class TextLevel:
    """A text agent's result on one level.

    Attributes:
        level: The level's number, or the name of a matchup.
        optimum: The score of perfect play.
        regrets: For each fight, the sum of its moves' regrets.
    """

    level: Name
    optimum: float
    regrets: tuple[float, ...]


@dataclass(frozen=True)
class TextScores:
    """A text agent's regret on levels.

    Attributes:
        mean_regret: The mean, over the fights, of all the score that its moves lost.
        ci95: The 95% confidence interval, for the sampling error of the fights. With one fight a
            level it covers that of the levels too. None for one fight in all.
        invalid: The replies that had no clear move, and were played at random.
        calls: The number of replies.
        optimum: The mean score of perfect play.
        result: The agent's score, from the outcomes of the same fights.
        difficulty: That of the levels. None if all are the caller's matchups.
        split: "test" or "validation". None for levels of the caller's choice.
        levels: The result on each level.
        rules: The rules that were played by.
        max_turns: The turns after which a fight was truncated, as a draw.
    """

    mean_regret: float
    ci95: tuple[float, float] | None
    invalid: int
    calls: int
    optimum: float
    result: Score
    difficulty: Difficulty | None
    split: Split | None
    levels: tuple[TextLevel, ...]
    rules: Rules = DEFAULT_RULES
    max_turns: int = DEFAULT_MAX_TURNS

    @property
    def invalid_share(self) -> float:
        """The share of the replies that had no clear move."""
        return self.invalid / self.calls

    def to_json(self) -> dict[str, Any]:
        """The attributes, with `invalid_share` and `score`, ready for `json.dumps`."""
        return as_json(self) | {
            "result": self.result.to_json(),
            "invalid_share": self.invalid_share,
            "score": self.result.score,
        }

    def report(self) -> Report:
        """The regret, the invalid replies, and the regret by its wins alone."""
        return subjects.text_agent.report(self)

    def __str__(self) -> str:
        return subjects.text_agent.summary(self)


def evaluate_text(
    function: Callable[[Any], Any],
    difficulty: DifficultyLike = "hard",
    fights: int = 1,
    *,
    levels: LevelsLike = None,
    split: Split = "test",
    seed: int = 0,
    at_once: int = 1,
    batched: bool = False,
    transcript: PathLike | None = None,
    resume: bool = False,
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> TextScores:
    """Measure the regret of an agent that reads and writes text, in `DuelText-v0`.

    Args:
        function: The agent, which is given a prompt and returns its reply. It is called once for
            each turn on which it has a choice.
        difficulty: "easy", "hard", or ranges of your own.
        fights: The fights on each level.
        levels: Level numbers or `Matchup`s. The default is the 200 levels of the split.
        split: "test" or "validation".
        seed: Seeds the fights.
        at_once: How many fights are played at a time, each call in a thread.
        batched: Whether `function` instead takes a list of up to `at_once` prompts, and returns a
            list of replies.
        transcript: A file that gets a line of JSON as each turn is played.
        resume: Whether to go on with an existing transcript, whose turns are not asked for again.
        rules: House rules.
        budget: The solver's limits.

    Returns:
        The mean regret with its interval, the invalid replies, and the regrets on each level.

    Raises:
        InputError: An argument is invalid, a reply is neither a text nor None, or the transcript
            would be overwritten or cannot be resumed.
        TooLargeError: A level needs more than the budget's memory to solve.
    """
    if not callable(function):
        raise InputError(f"a text agent is a function from text to text, not {quote(function)}")
    fights = require_whole("fights", fights, low=1, high=_MOST_FIGHTS)
    at_once = require_whole("at_once", at_once, low=1, high=_MOST_AT_ONCE)
    require_whole("seed", seed, low=0)
    chosen = choose_levels(difficulty, levels, split, rules=rules)
    chosen.require_cut_off(budget)
    chosen.require_memory(budget)
    for game in chosen.games.values():
        require_scripts(game.pairings)
    ask = partial(in_one_call if batched else in_threads, function)
    begun = _begin_fights(chosen, fights, seed, budget)
    ended: dict[Name, list[Account]] = {name: [] for name in chosen.games}
    with (
        Transcript(transcript, resume) as turns,
        progress("Playing", fights * len(ended)) as advance,
    ):
        for fight in play_fights(begun, ask, at_once, turns):
            ended[fight.level].append(fight)
            advance(1)
    misread = sum(fight.misread for accounts in ended.values() for fight in accounts)
    if misread:
        warn(
            f"an earlier release read {misread:,} of this transcript's replies otherwise, and their"
            " moves stay as they were played: start a new transcript to score the agent afresh"
        )
    for accounts in ended.values():
        accounts.sort(key=lambda fight: fight.number)
    return _summarise(chosen, list(ended.values()))


def _begin_fights(chosen: LevelSet, fights: int, seed: int, budget: Budget) -> Iterator[TextFight]:
    """Start each fight when it is needed. Its dice depend only on the seed, level and number."""
    for name, game in chosen.games.items():
        tables = ScoreTables(len(game.pairings), budget)
        for number in range(fights):
            env = TextEnv(scenario=game, max_turns=chosen.max_turns)
            yield TextFight(name, number, env, derive_seed(seed, name, number), tables)


def _summarise(chosen: LevelSet, ended: Sequence[Sequence[Account]]) -> TextScores:
    """The result, from the accounts of the fights, by `[level][fight]`."""
    regrets = np.array([[fight.regret for fight in accounts] for accounts in ended])
    tallies = np.array([sum(fight.tally for fight in accounts) for accounts in ended])
    optima = [float(np.mean([fight.optimum for fight in accounts])) for accounts in ended]
    levels = [
        TextLevel(level=name, optimum=optimum, regrets=tuple(row))
        for name, optimum, row in zip(chosen.games, optima, regrets.tolist(), strict=True)
    ]
    return TextScores(
        mean_regret=float(regrets.mean()),
        ci95=_interval(regrets),
        invalid=sum(fight.invalid for accounts in ended for fight in accounts),
        calls=sum(fight.calls for accounts in ended for fight in accounts),
        optimum=float(np.mean(optima)),
        result=Score.of_strata(tallies),
        difficulty=chosen.difficulty,
        split=chosen.split,
        rules=chosen.rules,
        max_turns=chosen.max_turns,
        levels=tuple(levels),
    )


def _interval(regrets: Floats) -> tuple[float, float] | None:
    """Student's 95% interval for the mean of `[level, fight]` regrets. None for one fight."""
    if regrets.size <= 1:
        return None
    _, fights_a_level = regrets.shape
    # One fight shows no variance within its level, so that between the levels stands in.
    axis = 1 if fights_a_level > 1 else 0
    variance = regrets.var(axis=axis, ddof=1).mean()
    margin = margin_of_mean(float(variance) ** 0.5, regrets.size)
    mean = float(regrets.mean())
    # Keep it within 0 to 1, unless the mean itself is outside.
    floor = min(0.0, mean)
    ceiling = max(1.0, mean)
    return max(floor, mean - margin), min(ceiling, mean + margin)
