"""Where the fights of a batch (an `Arena`) come from, and who plays them.

A *source* is the distribution from which each new fight is drawn. There are two kinds:

- A `Pool` is a weighted list of *pairings*, each of which is two heroes and their players.
- A `LevelSource` generates two heroes from a level's number as the fight starts. It draws the
  number from a *span*: a run of consecutive levels, with their difficulty and their opponent's
  player.

A *seat* is one side of a fight: 0 for the hero, and 1 for the opponent. A hero's *sheet* is its
stats, its powers and its *chain*, the fixed distribution of moves that it plays by default.

Copies of an arena share their source, so a source is never changed: its methods return new ones.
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

OPPONENT_SEAT = 1


class Tables(NamedTuple):
    """The arrays that the kernels index by a fight's `pairing` field.

    A pool has a row for each pairing. With levels, each fight has a row of its own, which is
    written as the fight starts.

    Attributes:
        chains: `[row, seat, copied, move]` probabilities. `copied` is 0 for the hero's own chain,
            and 1 for the one that it changes to if the power Strategist fires.
        sheets: `[row, seat, feature]`: the part of the `full` observation that never changes.
        levels: `[row]` records of the level's number and heroes, or None for a pool.
    """

    chains: Floats
    sheets: Observations
    levels: Records | None


class Source(ABC):
    """A distribution over fights, in the form that the compiled kernels draw from.

    Attributes:
        context_name: The key of `info` that says which fight was drawn.
        starts: For a pool, the `[pairing, seat]` fighters before the first turn. Else None.
        spans: For levels, the spans to draw from. Else None.
        thresholds: The cumulative probabilities of the `starts`, or of the `spans`.
        pairings: Who plays each seat: its chain, a playbook or a policy. A fight's `players`
            field is an index into them.
        setups: The pairings as arrays.
        policies: For each seat, its Python policies, each with a mask of the pairings it plays.
        has_playbook: For each seat, whether a playbook plays it in any pairing.
        has_opponent_player: Whether anything but a chain ever plays the opponent.
    """

    context_name: ClassVar[str]
    starts: Records | None = None
    spans: Records | None = None
    thresholds: Floats

    def __init__(self, pairings: Sequence[Pairing]) -> None:
        self.pairings = tuple(pairings)
        self.setups = InitialStates(pairings)
        self.policies = [_policies_of_seat(pairings, seat) for seat in range(2)]
        self.has_playbook = (self.setups.playbooks != NO_PLAYBOOK).any(axis=0).tolist()
        has_policy = bool(self.policies[OPPONENT_SEAT])
        self.has_opponent_player = has_policy or self.has_playbook[OPPONENT_SEAT]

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
        """A key for each chosen fight's pairing, which is quicker to make than the pairing.

        Fights of one pairing have equal keys, for as long as that pairing is kept alive.
        """

    @abstractmethod
    def context(self, fights: Records, levels: Any) -> Ints:
        """`[fight]`: what `info` says of each fight, under `context_name`."""


class Pool(Source):
    """A fixed list of pairings, each drawn with its weight.

    Args:
        matchup: The pairings to draw from.
        retired: The pairings of fights that began under an earlier pool, each with its place in
            that pool. They come after the matchup's, and are never drawn.

    Attributes:
        places: `[pairing]`: the number that `info["opponent"]` gives for each.
        weights: The probability of each of the matchup's pairings.
    """

    context_name = "opponent"

    def __init__(self, matchup: Matchup, retired: Sequence[tuple[Pairing, int]] = ()) -> None:
        retired_pairings = [pairing for pairing, _ in retired]
        retired_places = [place for _, place in retired]
        super().__init__(list(matchup.pairings) + retired_pairings)
        self.matchup = matchup
        self.has_retired = bool(retired)
        self.places: Ints = np.array(list(range(len(matchup.pairings))) + retired_places)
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
        return Tables(self.setups.chains, self.setups.sheets, levels=None)

    def pairing(self, fight: Any, levels: Any) -> Pairing:
        return self.pairings[int(fight["pairing"])]

    def pairing_keys(self, fights: Records, levels: Any, chosen: Ints) -> list[Hashable]:
        return [id(self.pairings[row]) for row in fights["pairing"][chosen].tolist()]

    def context(self, fights: Records, levels: Any) -> Ints:
        return self.places.take(fights["pairing"])


class LevelSource(Source):
    """Generated levels, each made as its fight starts.

    Args:
        levels: The range of levels to draw from.
        opponent_policy: The players from which each fight draws its opponent's. None plays the
            level's own chain.
        keeps_sheets: Whether to write the heroes' sheets even if no one has the `full`
            observation. They are slow to write, so by default they are left out then.
    """

    context_name = "level"

    def __init__(
        self, levels: Levels, opponent_policy: PlayerPool = None, keeps_sheets: bool = False
    ) -> None:
        self._keeps_sheets = keeps_sheets
        pool = weighted_pool(opponent_policy)
        if not pool:
            raise InputError("a list for `opponent_policy=` needs at least one policy")
        members, weights = zip(*pool, strict=True)
        self._players = [read_script(each) if isinstance(each, str) else each for each in members]
        self._player_weights = read_weights(weights, len(weights), "player")
        # These pairings only carry the players and the rules, so any level's heroes will do.
        [placeholder] = level(0, levels.difficulty, levels.rules).pairings
        super().__init__([placeholder.against(player) for player in self._players])
        self._draw_from(levels, spans_of(levels), weights=np.ones(1))

    def drawing_from(self, levels: Levels, spans: Records, weights: Floats) -> Self:
        """The source with other levels, and the same players."""
        twin = copy.copy(self)
        twin._draw_from(levels, spans, weights)  # noqa: SLF001
        return twin

    @property
    def horizon(self) -> int:
        return level_horizon(self._levels.difficulty, self._levels.rules)

    def tables(self, size: int, observation: str, seats: int) -> Tables:
        opponent_policies = self.policies[OPPONENT_SEAT]
        kinds_shown = {observation} | {policy.observation for policy, _ in opponent_policies}
        needs_sheets = "full" in kinds_shown or self._keeps_sheets
        sheet_width = 2 * SHEET_SIZE if needs_sheets else 0
        # Sheets of no width cost nothing, and both seats can then be given the other observations.
        seats_kept = 2 if opponent_policies or not needs_sheets else seats
        return Tables(
            chains=np.zeros((size, 2, 2, len(Move))),
            sheets=np.zeros((size, seats_kept, sheet_width), np.float32),
            levels=np.zeros(size, LEVEL),
        )

    def pairing(self, fight: Any, levels: Any) -> Pairing:
        drawn = levels[fight["pairing"]]
        own = level_pairing(drawn["sheets"], int(drawn["number"]), self.pairings[0].rules)
        return own.against(self._players[fight["players"]])

    def pairing_keys(self, fights: Records, levels: Any, chosen: Ints) -> list[Hashable]:
        # Unlike a record with arrays in it, its raw bytes can be hashed.
        level_bytes = levels.view(f"V{LEVEL.itemsize}").take(chosen).tolist()
        return list(zip(level_bytes, fights["players"][chosen].tolist(), strict=True))

    def context(self, fights: Records, levels: Any) -> Ints:
        return np.array(levels["number"])

    def _draw_from(self, levels: Levels, spans: Records, weights: Floats) -> None:
        """List each span once for each player, so that one random draw chooses both."""
        self._levels = levels
        self.spans = spans.repeat(len(self._players))
        for row, player in enumerate(self._players):
            player_spans = self.spans[row :: len(self._players)]
            player_spans["players"] = row
            # All zeros keep the level's own chain.
            player_spans["opponent_chain"] = player.distribution if isinstance(player, Chain) else 0
        self.thresholds = _thresholds_of(np.outer(weights, self._player_weights).ravel())


def spans_of(levels: Levels) -> Records:
    """An array of the one span that covers a range of levels."""
    spans = np.zeros(1, SPAN)
    spans["tier"] = tier_of(levels.difficulty)
    spans["rules"] = levels.rules.record
    spans["first"] = levels.start_level
    spans["count"] = len(levels.numbers)
    return spans


def read_weights(given: Any, count: int, each: str) -> Floats:
    """Check a user's `count` weights, and scale them to sum to 1. `each` names what they weigh."""
    try:
        weights = np.array(given, dtype=np.float64)
    except (TypeError, ValueError):
        weights = np.empty(())  # Refused below, for its shape.
    if weights.shape != (count,):
        raise InputError(f"weights must be {count:,} numbers: one for each {each}")
    if not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise InputError("weights must be finite, none negative and not all 0")
    return np.asarray(weights / weights.sum())


def _thresholds_of(weights: Floats) -> Floats:
    """Cumulative probabilities. The last is exactly 1, so that no draw lands on a weight of 0."""
    totals = np.cumsum(weights)
    return np.asarray(totals / totals[-1])


def _policies_of_seat(pairings: Sequence[Pairing], seat: int) -> list[tuple[Any, Bools]]:
    """A seat's distinct policies, each with a mask of its pairings, to ask it in one batch."""
    players = [pairing.policies[seat] for pairing in pairings]
    distinct = {id(player): player for player in players if not is_script(player)}
    return [(each, np.array([player is each for player in players])) for each in distinct.values()]
