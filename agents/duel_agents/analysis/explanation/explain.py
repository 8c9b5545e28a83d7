"""Explaining a matchup by where its life goes, over many simulated fights.

Life is counted by source, such as an attack or Pestilence, and by meeting: the pair of moves that
the two sides played on a turn.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

import numpy as np

from duel_agents.analysis.explanation.ledger import SOURCES, Ledger
from duel_agents.analysis.explanation.sample import play_sample
from duel_agents.budget import DEFAULT_BUDGET, MOST_FIGHTS, Budget
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import AgentLike, as_player, find_matchup
from duel_agents.scores import Score
from duel_agents.simulation.duel import affordable
from duel_agents.wording import Report, subjects
from duel_env import Matchup, Power
from duel_env.common.arrays import Floats
from duel_env.common.errors import require_whole
from duel_env.common.language import tr
from duel_env.common.seeds import derive_seed
from duel_env.duel.matchup import MatchupArguments, require_one_hero
from duel_env.duel.moves import MOVE_NAMES

_FIGHTS = 40_000
_SOLVES = 20  # The score is exact only if that many solves would be quick: no one waits for it.


class Meeting(NamedTuple):
    """The turns on which two moves met, as they were really played.

    Attributes:
        move: The hero's move.
        opponent_move: The opponent's.
        turns: The mean number of such turns in a fight.
        lost: The life that the hero loses on them, in the mean fight.
        dealt: The life that the opponent loses on them.
    """

    move: str
    opponent_move: str
    turns: float
    lost: float
    dealt: float


@dataclass(frozen=True)
class Explanation:
    """Where the life goes in the mean fight of a matchup.

    Attributes:
        matchup: The heroes and who played them.
        result: The hero's score, which is exact if the matchup was small enough to solve quickly.
        sample: The score of the fights that all the figures below are means of.
        damage_taken: The life that the hero lost, by source, the largest first.
        damage_dealt: The life that its opponent lost, likewise.
        life_regained: The life that the hero regained, and that which its opponent did.
        life_left: The life of the hero and of its opponent, at the end.
        powers: How often each of the hero's powers fires in a fight.
        opponent_powers: The same for the opponent.
        meetings: The pairs of moves that met, the costliest for the hero first.
        shares_dealt: Each source's share of the damage dealt. Each opponent's life counts alike
            here, however much it has.
        unfinished: The share of the fights that were too long to follow to their end.
    """

    matchup: Matchup
    result: Score
    sample: Score
    damage_taken: dict[str, float]
    damage_dealt: dict[str, float]
    life_regained: tuple[float, float]
    life_left: tuple[float, float]
    powers: dict[Power, float]
    opponent_powers: dict[Power, float]
    meetings: tuple[Meeting, ...]
    shares_dealt: dict[str, float]
    unfinished: float = 0.0

    @property
    def score(self) -> float:
        """The score of `result`."""
        return self.result.score

    @property
    def life_lost(self) -> float:
        """All the life that the hero lost: turn by turn, and to Justice at the start."""
        return sum(each.lost for each in self.meetings) + self.damage_taken.get("justice", 0)

    @property
    def answer(self) -> list[str]:
        """Where most of the life goes, and the score, in a few sentences."""
        return subjects.explanation.answer(self)

    def report(self) -> Report:
        """The answer, with the life by source and by meeting of moves, and the powers."""
        return subjects.explanation.report(self)

    def to_json(self) -> dict[str, Any]:
        """The score and the mean fight's figures, ready for `json.dumps`."""
        return {
            **self.result.to_json(),
            "damage_taken": self.damage_taken,
            "damage_dealt": self.damage_dealt,
            "life_lost": self.life_lost,
            "life_regained": self.life_regained,
            "life_left": self.life_left,
            "powers": self.powers,
            "opponent_powers": self.opponent_powers,
            "meetings": [each._asdict() for each in self.meetings],
            "sample": self.sample.to_json(),
            "unfinished": self.unfinished,
            **self.matchup.rules.entry,
        }


@takes_matchup
def explain(
    agent: AgentLike = None,
    *,
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    greedy: bool | None = None,
    observation: str = "basic",
    vec_normalize: Any = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Explanation:
    """Explain a score by where each hero's life goes, on average over many fights.

    Args:
        agent: Who plays the hero, as for `evaluate`. The default is its own chain.
        fights: How many fights to simulate. The default is 40,000, or fewer if they are long.
        seed: Seeds the fights.
        max_turns: The turns after which a fight is a draw.
        greedy: Whether a model plays its best move, or samples.
        observation: The kind of observation that a plain function is given.
        vec_normalize: The statistics of a model that was trained with `VecNormalize`.
        budget: Any other limits on the work.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The life that each side loses in the mean fight, by source and by meeting of moves, and how
        often each power fires.

    Raises:
        InputError: An argument is invalid.
    """
    player = as_player(agent, greedy, observation, vec_normalize)
    matchup = find_matchup(where, agent).played_by(player)
    require_one_hero(matchup, tr("an explanation"))
    budget = budget.but(fights=fights, max_turns=max_turns)
    count = budget.fights or affordable(matchup.pairings, _FIGHTS, budget)
    count = require_whole("fights", count, low=1, high=MOST_FIGHTS)
    sample = play_sample(matchup, count, derive_seed(seed, "ledger"), budget)
    evaluator = Evaluator.for_job(matchup, budget.method, _SOLVES, seed, budget)

    ledger = sample.ledger
    taken, dealt = ledger.lost
    own_fired, opponents_fired = ledger.fired.tolist()
    opponents_powers = {power for each in matchup.opponents for power in each.powers}
    _, opponents_worn = sample.worn
    return Explanation(
        matchup=matchup,
        result=evaluator.score(matchup, seed),
        sample=sample.result,
        damage_taken=_by_source(taken),
        damage_dealt=_by_source(dealt),
        life_regained=tuple(ledger.regained.tolist()),
        life_left=tuple(ledger.left.tolist()),
        powers=_by_power(own_fired, held=matchup.hero.powers),
        opponent_powers=_by_power(opponents_fired, held=opponents_powers),
        meetings=_meetings(ledger),
        shares_dealt=_by_source(opponents_worn / (opponents_worn.sum() or 1)),
        unfinished=sample.unfinished,
    )


def _by_source(amounts: Floats) -> dict[str, float]:
    """The sources that count for anything, the largest first."""
    largest_first = np.argsort(-amounts, kind="stable")
    return {SOURCES[source]: float(amounts[source]) for source in largest_first if amounts[source]}


def _by_power(times: list[float], held: Collection[Power]) -> dict[Power, float]:
    """The powers that are held, and those that were learned and fired."""
    return {
        power: fired for power, fired in zip(Power, times, strict=True) if fired or power in held
    }


def _meetings(ledger: Ledger) -> tuple[Meeting, ...]:
    """The pairs of moves that ever met, the costliest for the hero first."""
    lost, dealt = ledger.lost_by_meeting
    found = [
        Meeting(
            move=MOVE_NAMES[own],
            opponent_move=MOVE_NAMES[theirs],
            turns=float(ledger.met[own, theirs]),
            lost=float(lost[own, theirs]),
            dealt=float(dealt[own, theirs]),
        )
        for own, theirs in np.argwhere(ledger.met)
    ]
    return tuple(sorted(found, key=lambda each: -each.lost))
