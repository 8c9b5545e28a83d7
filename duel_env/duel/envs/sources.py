"""Where a batch's fights come from, and who plays them: a pool of pairings, or levels.

Copies of an arena share their source, so a source is never changed.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from duel_env.common.arrays import Bools, Floats, Ints, Observations, Records
from duel_env.common.errors import InputError
from duel_env.duel.chain import Chain
from duel_env.duel.difficulty import tier_of
from duel_env.duel.engine.clauses import NO_PLAYBOOK
from duel_env.duel.engine.observations import SHEET_SIZE
from duel_env.duel.engine.starts import LEVEL, SPAN
from duel_env.duel.horizon import episode_horizon, level_horizon
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.levels import Levels, level, level_pairing
from duel_env.duel.matchup import Matchup, Pairing, PlayerPool, is_script, weighted_pool
from duel_env.duel.moves import Move
from duel_env.duel.playbooks.playbook import read_script


class Tables(NamedTuple):
    """What the kernels read in the row of a fight's `pairing`."""

    chains: Floats
    sheets: Observations
    levels: Records | None


class Source(ABC):
    """The kernels draw one of `starts`, or else of `spans`, by the `thresholds`.

    `pairings` say who plays each seat: its chain, a playbook or a policy.
    """

    context_name: ClassVar[str]  # In `info`.
    starts: Records | None = None
    spans: Records | None = None
    thresholds: Floats

    def __init__(self, pairings: Sequence[Pairing]) -> None:
        self.pairings = tuple(pairings)
        self.setups = InitialStates(pairings)
        self.policies = [_policies_of_seat(pairings, seat) for seat in range(2)]
        self.has_playbook = (self.setups.playbooks != NO_PLAYBOOK).any(axis=0).tolist()
        self.has_opponent_player = bool(self.policies[1]) or self.has_playbook[1]

    @property
    @abstractmethod
    def horizon(self) -> int:
        """The default `max_turns`."""

    @abstractmethod
    def tables(self, size: int, observation: str, seats: int) -> Tables:
        """The tables of a new batch of that size."""

    @abstractmethod
    def pairing(self, fight: Any, levels: Any) -> Pairing:
        """The heroes and the players of a fight."""

    @abstractmethod
    def pairing_keys(self, fights: Records, levels: Any, chosen: Ints) -> list[Hashable]:
        """Quicker than `pairing`: the same for two fights of one, for as long as it is held."""

    @abstractmethod
    def context(self, fights: Records, levels: Any) -> Ints:
        """What `info` says of each fight, under `context_name`."""


class Pool(Source):
    """A matchup's pairings, then the `retired` ones of fights that began under an earlier pool.

    `places` has the number that `info` gives for each.
    """

    context_name = "opponent"

    def __init__(self, matchup: Matchup, retired: Sequence[tuple[Pairing, int]] = ()) -> None:
        super().__init__((*matchup.pairings, *(pairing for pairing, _ in retired)))
        self.matchup = matchup
        self.has_retired = bool(retired)
        self.places: Ints = np.array([*range(len(matchup.pairings)), *(n for _, n in retired)])
        self.weights = np.array([pairing.weight for pairing in matchup.pairings])
        self.starts = self.setups.starts
        self.thresholds = _thresholds_of(self.weights)

    def weighted(self, weights: object) -> Self:
        """The pool with other weights. A weight of 0 keeps its pairing's place."""
        twin = copy.copy(self)
        twin.weights = read_weights(weights, len(self.weights), "pairing of the pool")
        twin.thresholds = _thresholds_of(twin.weights)
        return twin

    @property
    def horizon(self) -> int:
        return episode_horizon(self.pairings)

    def tables(self, size: int, observation: str, seats: int) -> Tables:
        return Tables(self.setups.chains, self.setups.sheets, None)

    def pairing(self, fight: Any, levels: Any) -> Pairing:
        return self.pairings[int(fight["pairing"])]

    def pairing_keys(self, fights: Records, levels: Any, chosen: Ints) -> list[Hashable]:
        return [id(self.pairings[row]) for row in fights["pairing"][chosen].tolist()]

    def context(self, fights: Records, levels: Any) -> Ints:
        return self.places.take(fights["pairing"])


class LevelSource(Source):
    """Levels, each made as its fight starts, with a member of `opponent_policy` to play the foe.

    Sheets are slow to write, so they are kept only for the `full` observation, or if it
    `keeps_sheets`.
    """

    context_name = "level"

    def __init__(
        self, levels: Levels, opponent_policy: PlayerPool = None, keeps_sheets: bool = False
    ) -> None:
        self._keeps_sheets = keeps_sheets
        if not (pool := weighted_pool(opponent_policy)):
            raise InputError("a list for `opponent_policy=` needs at least one player")
        members, weights = zip(*pool, strict=True)
        self._players = [read_script(each) if isinstance(each, str) else each for each in members]
        self._shares = read_weights(weights, len(weights), "player")
        [anyone] = level(0, levels.difficulty, levels.rules).pairings
        super().__init__([anyone.against(player) for player in self._players])
        self._draw_from(levels, spans_of(levels), np.ones(1))

    def drawing_from(self, levels: Levels, spans: Records, weights: Floats) -> Self:
        """The source with other levels, and the same players."""
        twin = copy.copy(self)
        twin._draw_from(levels, spans, weights)  # noqa: SLF001
        return twin

    @property
    def horizon(self) -> int:
        return level_horizon(self._levels.difficulty, self._levels.rules)

    def tables(self, size: int, observation: str, seats: int) -> Tables:
        shown = {observation, *(policy.observation for policy, _ in self.policies[1])}
        width = 2 * SHEET_SIZE if "full" in shown or self._keeps_sheets else 0
        sheets = np.zeros((size, 2 if self.policies[1] or not width else seats, width), np.float32)
        return Tables(np.zeros((size, 2, 2, len(Move))), sheets, np.zeros(size, LEVEL))

    def pairing(self, fight: Any, levels: Any) -> Pairing:
        drawn = levels[fight["pairing"]]
        own = level_pairing(drawn["sheets"], int(drawn["number"]), self.pairings[0].rules)
        return own.against(self._players[fight["players"]])

    def pairing_keys(self, fights: Records, levels: Any, chosen: Ints) -> list[Hashable]:
        drawn = levels.view(f"V{LEVEL.itemsize}").take(chosen).tolist()
        return list(zip(drawn, fights["players"][chosen].tolist(), strict=True))

    def context(self, fights: Records, levels: Any) -> Ints:
        return np.array(levels["number"])

    def _draw_from(self, levels: Levels, spans: Records, weights: Floats) -> None:
        """Each span once for each player, so that one draw chooses both."""
        self._levels = levels
        self.spans = spans.repeat(len(self._players))
        for row, player in enumerate(self._players):
            own = self.spans[row :: len(self._players)]
            own["players"] = row
            own["opponent_chain"] = player.distribution if isinstance(player, Chain) else 0
        self.thresholds = _thresholds_of(np.outer(weights, self._shares).ravel())


def spans_of(levels: Levels) -> Records:
    """The one span of a range of levels."""
    spans = np.zeros(1, SPAN)
    spans["tier"] = tier_of(levels.difficulty)
    spans["rules"] = levels.rules.record
    spans["first"] = levels.start_level
    spans["count"] = len(levels.numbers)
    return spans


def read_weights(given: Any, count: int, each: str) -> Floats:
    """A user's weights, scaled to sum to 1."""
    try:
        weights = np.array(given, dtype=np.float64)
    except (TypeError, ValueError):
        weights = np.empty(())
    if weights.shape != (count,):
        raise InputError(f"weights must be {count:,} numbers: one for each {each}")
    if not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise InputError("weights must be finite, none negative and not all 0")
    return np.asarray(weights / weights.sum())


def _thresholds_of(weights: Floats) -> Floats:
    """Running totals. The last is exactly 1, so that no draw lands on a weight of 0."""
    totals = np.cumsum(weights)
    return np.asarray(totals / totals[-1])


def _policies_of_seat(pairings: Sequence[Pairing], seat: int) -> list[tuple[Any, Bools]]:
    """Each policy once, with the pairings it plays, so that it is asked in one batch."""
    players = [pairing.policies[seat] for pairing in pairings]
    distinct = {id(player): player for player in players if not is_script(player)}
    return [(each, np.array([player is each for player in players])) for each in distinct.values()]
