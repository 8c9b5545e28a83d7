"""A batch of duels that advance together, one turn a step.

Every duel environment is an adapter over an `Arena`, and so is every simulation that asks a Python
policy for moves. The arena holds the fights' arrays, and passes them to the compiled kernels of
`engine/step.py`, which apply the rules.

The words of this file:

- A *seat* is one side of a fight: 0 for the hero, and 1 for the opponent.
- The *source* says which heroes each new fight has, and who plays them. It is a pool of fixed
  *pairings* (two heroes and their players), or a generator of numbered *levels*.
- A seat that the caller does not play follows a *chain* (a fixed distribution over the moves), a
  *playbook* (if/else rules on life and mana) or a Python policy.
- A *choice* is the move that a player asks for. The rules may turn it into another.
- A *row* is one entry of the arrays that the caller gives and gets. A fight has one row, or rows
  `2i` and `2i + 1` if the caller plays both seats.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from duel_env.base.arena import BaseArena, Step
from duel_env.base.policy import ask, is_recurrent
from duel_env.common.arrays import Bools, Floats, Ints, Observations
from duel_env.common.errors import InputError, require_choice, require_whole
from duel_env.common.splitting import split_rows
from duel_env.duel.engine import step as kernels
from duel_env.duel.engine.fighter import FIGHTER, NO_MOVE
from duel_env.duel.engine.observations import KINDS, OBSERVATION_NAMES
from duel_env.duel.engine.starts import DRAWN, FIGHT
from duel_env.duel.envs.sources import OPPONENT_SEAT, LevelSource, Pool, Source
from duel_env.duel.horizon import episode_horizon
from duel_env.duel.levels import LAST_LEVEL
from duel_env.duel.masks import masks_in
from duel_env.duel.matchup import Matchup, Pairing, told_of
from duel_env.duel.moves import Move
from duel_env.duel.playbooks.playbook import Playbook, probabilities_in
from duel_env.duel.policy import move_probabilities
from duel_env.duel.rendering.narration import Scene
from duel_env.jit.tally import MOST_TURNS, ONGOING

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T", Observations, Bools)


class Arena(BaseArena):
    """Duels whose seats are played by the caller, or by the players that the source names.

    Args:
        source: Where new fights come from. A `Matchup` is made into a `Pool`.
        size: The number of fights.
        observation: The kind of observation: "basic", "full", "relative" or "hidden".
        max_turns: The turns after which a fight is truncated. None takes the source's default.
        seats: 1 if the caller plays only the hero, and 2 if it plays the opponent too.

    Attributes:
        fighters: `[fight, seat]` records of each hero's stats and state.
        fights: `[fight]` records of each fight's pairing, turn count and result.
        chains: The chains' move probabilities, as in `sources.Tables`.
        sheets: The fixed part of the `full` observation, as in `sources.Tables`.
        levels: `[fight]` records of each fight's level, or None for a pool.
        kind: The kernels' number for `observation`.
        fits_horizon: Whether `max_turns` follows the source's default when the source changes.
    """

    action_count = len(Move)
    before_first_step = dict.fromkeys(("move", "opponent_move"), NO_MOVE)

    def __init__(
        self,
        source: Source | Matchup,
        size: int = 1,
        observation: str = "basic",
        max_turns: int | None = None,
        seats: int = 1,
    ) -> None:
        require_choice("observation", observation, KINDS)
        super().__init__(size, OBSERVATION_NAMES[observation])
        self.source: Any = Pool(source) if isinstance(source, Matchup) else source
        self.seats = seats
        self.observation = observation
        self.kind = KINDS[observation]
        self.fits_horizon = max_turns is None
        horizon = self.source.horizon if max_turns is None else max_turns
        self.max_turns = require_whole("max_turns", horizon, low=1, high=MOST_TURNS)
        self.context_name = self.source.context_name
        self.chains, self.sheets, self.levels = self.source.tables(self.size, observation, seats)
        self.fighters = np.zeros((self.size, 2), FIGHTER)
        self.fights = np.zeros(self.size, FIGHT)
        self.fight_arrays = ("fighters", "fights")
        if self.levels is not None:  # Each fight has a row of its own in every table.
            self.fights["pairing"] = self.everyone
            self.reset_options = ("level",)
            self.fight_arrays += ("chains", "sheets", "levels")

    def change_matchup(self, matchup: Matchup, weights: object = None) -> None:
        """Draw the next fights from another pool. Fights that have begun go on as they are."""
        old = self.source
        # The pairings in use are kept after the new ones, and their fights are pointed there.
        in_use, index_in_use = np.unique(self.fights["pairing"], return_inverse=True)
        retired = [(old.pairings[index], int(old.places[index])) for index in in_use]
        pool = Pool(matchup, retired)
        self.source = pool if weights is None else pool.weighted(weights)
        self.chains, self.sheets, _ = pool.tables(self.size, self.observation, self.seats)
        new_indices = len(matchup.pairings) + index_in_use
        self.fights["pairing"] = new_indices
        self.fights["players"] = new_indices
        if self.fits_horizon:
            self.max_turns = pool.horizon
        self._renumber_memories(old, pool)

    def _renumber_memories(self, old: Source, new: Source) -> None:
        """Keep the state of each recurrent policy that is in both sources, under its new number."""
        memories: dict[object, Any] = {}
        for seat in range(2):
            for new_number, (policy, _) in enumerate(new.policies[seat]):
                for old_number, (old_policy, _) in enumerate(old.policies[seat]):
                    if old_policy is policy and (seat, old_number) in self.memories:
                        memories[seat, new_number] = self.memories[seat, old_number]
        self.memories = memories

    def change_levels(self, source: LevelSource) -> None:
        """Draw the next fights from other levels. Those under way keep the turns that they need."""
        self.source = source
        if not self.fits_horizon:
            return
        under_way = np.flatnonzero(self.ongoing() & self.lives().all(axis=1)).tolist()
        needed = 0
        if source.horizon < self.max_turns and under_way:
            needed = min(self.max_turns, episode_horizon(map(self.pairing, under_way)))
        self.max_turns = max(source.horizon, needed)

    @property
    def game(self) -> object:
        return self.source.pairings, self.context_name, self.observation

    @property
    def can_drop_fights(self) -> bool:
        policies = (policy for own in self.source.policies for policy, _ in own)
        return self.levels is None and not any(map(is_recurrent, policies))

    def pairing(self, index: int) -> Pairing:
        """The heroes and the players of one fight."""
        return self.source.pairing(self.fights[index], self.levels)  # type: ignore[no-any-return]

    def pairing_keys(self, chosen: Ints) -> list[Hashable]:
        """A key for each chosen fight. Fights with equal keys have the same heroes and players."""
        return self.source.pairing_keys(self.fights, self.levels, chosen)  # type: ignore[no-any-return]

    def context(self) -> Ints:
        """`[fight]`: each fight's level, or its place in the pool."""
        return self.source.context(self.fights, self.levels)  # type: ignore[no-any-return]

    def results(self) -> Ints:
        return self.fights["result"]

    def ages(self) -> Ints:
        return self.fights["turns"]

    def lives(self) -> Ints:
        return self.fighters["life"]

    def ongoing(self) -> Bools:
        """`[fight]`: whether each fight has neither ended nor been truncated."""
        return np.asarray(self.fights["result"] == ONGOING)

    def restart(self, chosen: Ints) -> None:
        """Restart the fights with these indices, on pairings or levels drawn from the source."""
        self.restart_on(chosen, np.full(len(chosen), DRAWN))

    def restart_on(self, chosen: Ints, asked: Ints) -> None:
        """Restart each chosen fight on the pool's pairing, or the level, that is asked for it."""
        kernels.restart_fights(*self._kernel_arrays(), chosen, asked)

    def set_gauges(self, chosen: Ints, life: Floats, mana: Floats) -> None:
        """Set the life and mana of the chosen fights.

        `life` and `mana` are `[chosen, seat]` fractions in [0, 1). They are spread over 1 to `hp`,
        and over 0 to `max_mana`.
        """
        fighters = self.fighters
        fighters["life"][chosen] = 1 + life * fighters["hp"][chosen]
        fighters["mana"][chosen] = mana * (fighters["max_mana"][chosen] + 1)

    def restart_alone(self) -> tuple[Observations, int]:
        """Restart an arena of one fight in one kernel call. Returns its observation and context."""
        observation = np.empty(len(self.observation_names), np.float32)
        context = kernels.restart_first_fight(*self._kernel_arrays(), self.kind, observation)
        return observation, context

    def restarter(self, options: Mapping[str, Any]) -> Callable[[Ints], None]:
        """A function that restarts fights, on the levels that `reset`'s options ask for, if any."""
        if self.levels is None:
            return self.restart
        numbers = self._read_levels(options.get("level"))
        return lambda chosen: self.restart_on(chosen, numbers[chosen])

    def observe(
        self, seat: int | None = None, kind: str | None = None, chosen: Ints | None = None
    ) -> Observations:
        """What a seat sees, with its own hero first.

        Args:
            seat: The seat that looks. None gives a row for each seat that the caller plays.
            kind: The kind of observation, if not the arena's own.
            chosen: The indices of the fights, if not all.

        Returns:
            `[row, feature]` observations.
        """
        if seat is None:
            return self._in_rows(lambda each: self.observe(each, kind, chosen))
        chosen = self.everyone if chosen is None else chosen
        kind = kind or self.observation
        _, seats_kept, sheet_width = self.sheets.shape
        if seat >= seats_kept or (kind == "full" and not sheet_width):
            raise InputError("this batch of levels keeps no sheets for that seat's observation")
        out = np.empty((len(chosen), len(OBSERVATION_NAMES[kind])), np.float32)
        kernels.observe_fights(
            self.fighters, self.fights, self.chains, self.sheets, chosen, seat, KINDS[kind], out
        )
        return out

    def masks(self, seat: int | None = None) -> Bools:
        """`[row, move]`: False where the rules would convert the move. A forced turn hides none."""
        return self._in_rows(self.masks) if seat is None else masks_in(self.fighters, seat)

    def forced(self, seat: int = 0) -> Bools:
        """`[fight]`: whether a stun or a taunt makes the rules ignore the seat's choice."""
        forced = np.empty(self.size, np.bool_)
        kernels.write_forced(self.fighters, seat, forced)
        return forced

    def real_moves(self) -> Ints:
        """`[fight, choice]`: the move that the rules make of each choice of the first seat."""
        moves = np.empty((self.size, len(Move)), np.int64)
        kernels.write_real_moves(self.fighters, moves)
        return moves

    def probabilities(self, policy: Any, seat: int = 0) -> Floats:
        """`[fight, move]`: what a playbook, or a policy without memory, would play in a seat."""
        if isinstance(policy, Playbook):
            return probabilities_in(policy, self.fighters, seat)
        policy = told_of(policy, self.source.pairings[0].rules)
        return move_probabilities(policy, self.observe(seat, policy.observation))

    def choices(self, actions: Ints | None = None) -> Ints:
        """Both seats' choices for the coming turn.

        Args:
            actions: `[fight]` choices for the first seat. None asks that seat's own players.

        Returns:
            `[seat, fight]` moves, with `BY_CHAIN` where the kernel is to draw from the chain.
        """
        choices = np.empty((2, self.size), np.int64)
        choices[0] = kernels.BY_CHAIN if actions is None else actions
        choices[1] = kernels.BY_CHAIN
        seats = (0, 1) if actions is None else (1,)
        for seat, chosen, probabilities in self._ask_policies(seats):
            kernels.draw_choices(probabilities, self.dice, chosen, choices[seat])
        for seat in seats:
            self._follow_playbooks(seat, choices[seat])
        return choices

    def reply(self, action: int) -> int:
        """The opponent's choice in an arena of one fight, when the hero plays `action`."""
        if self.source.policies[OPPONENT_SEAT]:
            return int(self.choices(np.array([action]))[OPPONENT_SEAT, 0])
        choice = np.full(1, kernels.BY_CHAIN)
        self._follow_playbooks(OPPONENT_SEAT, choice)
        return int(choice[0])

    def step(self, actions: Ints, restart_at_once: bool = False) -> Step:
        """Play a turn with the caller's `[row]` actions. A fight that was over restarts instead."""
        if self.seats == 1:
            return self.play(self.choices(actions), restart_at_once)
        return self.play(np.array([actions[0::2], actions[1::2]], np.int64), restart_at_once)

    def play(self, choices: Ints, restart_at_once: bool = False) -> Step:
        """Play a turn of every fight, and restart those that were over.

        Args:
            choices: `[seat, fight]` moves, or `BY_CHAIN`.
            restart_at_once: Whether a fight restarts in the step that ends it, as in Gymnasium's
                same-step autoreset mode.

        Returns:
            The observations, rewards and endings of the caller's rows.
        """
        rows = self.rows
        shape = (rows, len(self.observation_names))
        observations = np.empty(shape, np.float32)
        final_observations = np.zeros(shape, np.float32) if restart_at_once else observations
        rewards = np.empty(rows)
        ended = np.empty((2, rows), np.bool_)
        report = np.empty((3, rows), np.int64)
        # For None, unlike False, Numba compiles the kernel without the second seat's branch.
        second_seat = None if self.seats == 1 else True
        step_fights = partial(
            kernels.step_fights,
            *self._kernel_arrays(),
            choices,
            self.max_turns,
            restart_at_once,
            self.kind,
            second_seat,
            observations,
            final_observations,
            rewards,
            ended,
            report,
            np.empty(self.size, kernels.QUEUED),
        )

        def step_range(first: int, last: int) -> None:
            step_fights(np.empty(kernels.GROUPS, np.int64), first, last)  # Each thread's own room.

        split_rows(step_range, self.size, self.num_threads)

        # Indexing an array is quicker than unpacking it.
        terminated = ended[0]
        truncated = ended[1]
        moves = report[0]
        opponent_moves = report[1]
        context = report[2]
        if self.levels is None and self.source.has_retired:
            # A fight that began before the pool changed still reports its place in the old pool.
            context = self.source.places[context]
        played = moves != NO_MOVE
        info = {"move": moves, "opponent_move": opponent_moves, self.context_name: context}
        return Step(observations, rewards, terminated, truncated, final_observations, played, info)

    def scene(self, index: int = 0) -> Scene:
        """A snapshot of one fight's last turn, to narrate or to draw."""
        fight = self.fights[index]
        turn = int(fight["turns"])
        result = int(fight["result"])
        lines = fight["lines"].tolist()
        return Scene.of(self.pairing(index), self.fighters[index], turn, result, lines)

    def narrate(self, index: int) -> str:
        return str(self.scene(index))

    def draw(self, index: int) -> "Image":
        from duel_env.duel.rendering.drawing import draw_scene

        return draw_scene(self.scene(index))

    def _kernel_arrays(self) -> tuple[Any, Any, Any, Any, Any, Any, Any, Any, Any]:
        """The first nine arguments of every kernel that may start a fight."""
        source = self.source
        return (
            self.fighters,
            self.fights,
            self.dice,
            source.starts,
            source.spans,
            source.thresholds,
            self.chains,
            self.sheets,
            self.levels,
        )

    def _in_rows(self, of_seat: Callable[[int], T]) -> T:
        """The caller's rows of a per-seat array: seat 0's, or both seats' interleaved."""
        if self.seats == 1:
            return of_seat(0)
        both: Any = np.stack([of_seat(0), of_seat(1)], axis=1)
        return cast(T, both.reshape(-1, both.shape[2]))

    def _read_levels(self, given: Any) -> Ints:
        """The option `level` of `reset`: one number for all, or a number or None for each row."""
        is_list = isinstance(given, Sequence) and not isinstance(given, str)
        asked = self.by_fight("levels", given) if is_list or np.ndim(given) else [given] * self.size
        numbers = [
            DRAWN if number is None else require_whole("a level", number, low=0, high=LAST_LEVEL)
            for number in asked
        ]
        return np.array(numbers)

    def _ask_policies(self, seats: Sequence[int]) -> list[tuple[int, Ints, Floats]]:
        """Ask each Python policy of these seats once, for all the ongoing fights that it plays.

        Recurrent states are stored only at the end, so a policy that raises changes nothing.

        Returns:
            For each policy: its seat, its fights' indices, and `[fight, move]` probabilities.
        """
        answers: list[tuple[int, Ints, Floats]] = []
        memories = {}
        for seat in seats:
            for number, (policy, plays_pairing) in enumerate(self.source.policies[seat]):
                chosen = np.flatnonzero(plays_pairing[self.fights["players"]] & self.ongoing())
                if not len(chosen):
                    continue
                if is_recurrent(policy):
                    # Its state has a row for every fight, so it is shown all of them.
                    observations = self.observe(seat, policy.observation)
                    starts = self.ages() == 0
                    state = self.memories.get((seat, number))
                    probabilities, next_state = ask(
                        policy, observations, len(Move), masks=None, state=state, starts=starts
                    )
                    memories[seat, number] = next_state
                    answers.append((seat, chosen, probabilities[chosen]))
                else:
                    observations = self.observe(seat, policy.observation, chosen)
                    answers.append((seat, chosen, move_probabilities(policy, observations)))
        self.memories |= memories
        return answers

    def _follow_playbooks(self, seat: int, choices: Ints) -> None:
        """Fill in the seat's `[fight]` choices wherever a playbook plays it."""
        if self.source.has_playbook[seat]:
            setups = self.source.setups
            kernels.follow_playbooks(
                self.fighters,
                self.fights,
                self.dice,
                setups.clauses,
                setups.playbooks,
                seat,
                choices,
            )
