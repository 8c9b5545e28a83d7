"""A batch of duels: the core of every environment, and of every fight that asks a policy."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from duel_env.base.arena import BaseArena, Step
from duel_env.base.policy import ask, is_recurrent
from duel_env.common.arrays import Bools, Floats, Ints, Observations, Records
from duel_env.common.errors import InputError, require_choice, require_whole
from duel_env.common.splitting import split_rows
from duel_env.duel.engine import step as kernels
from duel_env.duel.engine.fighter import FIGHTER, NO_MOVE
from duel_env.duel.engine.observations import KINDS, OBSERVATION_NAMES, VITALS_SIZE
from duel_env.duel.engine.starts import DRAWN, FIGHT
from duel_env.duel.envs.sources import LevelSource, Pool, Source
from duel_env.duel.horizon import episode_horizon
from duel_env.duel.levels import LAST_LEVEL
from duel_env.duel.matchup import Matchup, Pairing, told_of
from duel_env.duel.moves import Move
from duel_env.duel.playbooks.playbook import Playbook, probabilities_in
from duel_env.duel.policy import move_probabilities
from duel_env.duel.rendering.narration import Scene
from duel_env.jit.tally import MOST_TURNS, ONGOING
from duel_env.parsing.fields import LARGEST_STAT

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T", Observations, Bools)


class Arena(BaseArena):
    """Duels of two seats. Each seat is played by the caller, or by whoever the source gives it.

    The caller has the first `seats`. Without `max_turns`, the horizon is the source's.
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
        self.max_turns = require_whole("max_turns", horizon, 1, MOST_TURNS)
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
        """Change the pool. Fights that have begun go on as they are."""
        old = self.source
        in_use, rows = np.unique(self.fights["pairing"], return_inverse=True)
        pool = Pool(matchup, [(old.pairings[row], int(old.places[row])) for row in in_use])
        self.source = pool if weights is None else pool.weighted(weights)
        self.chains, self.sheets, _ = pool.tables(self.size, self.observation, self.seats)
        self.fights["pairing"] = self.fights["players"] = len(matchup.pairings) + rows
        if self.fits_horizon:
            self.max_turns = pool.horizon
        self.memories = {
            (seat, number): self.memories[seat, was]
            for seat in range(2)
            for number, (policy, _) in enumerate(pool.policies[seat])
            for was, (known, _) in enumerate(old.policies[seat])
            if known is policy and (seat, was) in self.memories
        }

    def change_levels(self, source: LevelSource) -> None:
        """Change the levels. Fights that have begun keep the turns that they need."""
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
        return self.source.pairing(self.fights[index], self.levels)  # type: ignore[no-any-return]

    def pairing_keys(self, chosen: Ints) -> list[Hashable]:
        return self.source.pairing_keys(self.fights, self.levels, chosen)  # type: ignore[no-any-return]

    def context(self) -> Ints:
        return self.source.context(self.fights, self.levels)  # type: ignore[no-any-return]

    def results(self) -> Ints:
        return self.fights["result"]

    def ages(self) -> Ints:
        return self.fights["turns"]

    def lives(self) -> Ints:
        return self.fighters["life"]

    def ongoing(self) -> Bools:
        return np.asarray(self.fights["result"] == ONGOING)

    def restart(self, chosen: Ints) -> None:
        self.restart_on(chosen, np.full(len(chosen), DRAWN))

    def restart_on(self, chosen: Ints, asked: Ints) -> None:
        """Restart each chosen fight on the pool's pairing, or the level, that is asked for it."""
        kernels.restart_fights(*self._arrays(), chosen, asked)

    def set_gauges(self, chosen: Ints, life: Floats, mana: Floats) -> None:
        """Give fights other lives and manas, as `[fight, seat]` shares of their range, below 1."""
        fighters = self.fighters
        fighters["life"][chosen] = 1 + life * fighters["hp"][chosen]
        fighters["mana"][chosen] = mana * (fighters["max_mana"][chosen] + 1)

    def restart_alone(self) -> tuple[Observations, int]:
        seen = np.empty(len(self.observation_names), np.float32)
        return seen, kernels.restart_first_fight(*self._arrays(), self.kind, seen)

    def restarter(self, options: Mapping[str, Any]) -> Callable[[Ints], None]:
        if self.levels is None:
            return self.restart
        numbers = self._read_levels(options.get("level"))
        return lambda chosen: self.restart_on(chosen, numbers[chosen])

    def observe(
        self, seat: int | None = None, kind: str | None = None, chosen: Ints | None = None
    ) -> Observations:
        """What a seat sees, with its own hero first. By default, the caller's rows."""
        if seat is None:
            return self._in_rows(lambda each: self.observe(each, kind, chosen))
        chosen = self.everyone if chosen is None else chosen
        kind = kind or self.observation
        if seat >= self.sheets.shape[1] or (kind == "full" and not self.sheets.shape[2]):
            raise InputError("this batch of levels keeps no sheets for that seat's observation")
        out = np.empty((len(chosen), len(OBSERVATION_NAMES[kind])), np.float32)
        fights = self.fighters, self.fights, self.chains, self.sheets
        kernels.observe_fights(*fights, chosen, seat, KINDS[kind], out)
        return out

    def masks(self, seat: int | None = None) -> Bools:
        return self._in_rows(self.masks) if seat is None else _masks(self.fighters, seat)

    def forced(self, seat: int = 0) -> Bools:
        """Where the rules will ignore the seat's choice."""
        forced = np.empty(self.size, np.bool_)
        kernels.write_forced(self.fighters, seat, forced)
        return forced

    def real_moves(self) -> Ints:
        """`[fight, choice]`: the move that the rules make of each choice of the first seat."""
        moves = np.empty((self.size, len(Move)), np.int64)
        kernels.write_real_moves(self.fighters, moves)
        return moves

    def probabilities(self, policy: Any, seat: int = 0) -> Floats:
        """What a playbook, or a policy without memory, would play in each fight."""
        if isinstance(policy, Playbook):
            return probabilities_in(policy, self.fighters, seat)
        policy = told_of(policy, self.source.pairings[0].rules)
        return move_probabilities(policy, self.observe(seat, policy.observation))

    def choices(self, actions: Ints | None = None) -> Ints:
        """`[seat, fight]`: `actions` for the first seat if given, else what its player picks."""
        choices = np.full((2, self.size), kernels.BY_CHAIN, np.int64)
        seats = (0, 1) if actions is None else (1,)
        if actions is not None:
            choices[0] = actions
        for seat, chosen, probabilities in self._ask_policies(seats):
            kernels.draw_choices(probabilities, self.dice, chosen, choices[seat])
        for seat in seats:
            self._follow_playbooks(seat, choices[seat])
        return choices

    def reply(self, action: int) -> int:
        """The opponent's choice, in an arena of one."""
        if self.source.policies[1]:
            return int(self.choices(np.array([action]))[1, 0])
        self._follow_playbooks(1, choice := np.full(1, kernels.BY_CHAIN))
        return int(choice[0])

    def step(self, actions: Ints, restart_at_once: bool = False) -> Step:
        if self.seats == 1:
            return self.play(self.choices(actions), restart_at_once)
        return self.play(np.array([actions[0::2], actions[1::2]], np.int64), restart_at_once)

    def play(self, choices: Ints, restart_at_once: bool = False) -> Step:
        """Play both seats' choices. The step has the caller's rows."""
        shape = (rows := self.rows, len(self.observation_names))
        observations = np.empty(shape, np.float32)
        final = np.zeros(shape, np.float32) if restart_at_once else observations
        rewards = np.empty(rows)
        ended = np.empty((2, rows), np.bool_)
        report = np.empty((3, rows), np.int64)
        rules = self.max_turns, restart_at_once, self.kind, None if self.seats == 1 else True
        outputs: Any = observations, final, rewards, ended, report
        step = partial(kernels.step_fights, *self._arrays(), choices, *rules, *outputs)
        split_rows(step, self.size, self.num_threads)
        is_renumbered = self.levels is None and self.source.has_retired
        context = self.source.places[report[2]] if is_renumbered else report[2]
        told = {"move": report[0], "opponent_move": report[1], self.context_name: context}
        return Step(observations, rewards, ended[0], ended[1], final, report[0] != NO_MOVE, told)

    def scene(self, index: int = 0) -> Scene:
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

    def _arrays(self) -> tuple[Any, Any, Any, Any, Any, Any, Any, Any, Any]:
        fights = (self.fighters, self.fights, self.dice)
        source = self.source
        draws = source.starts, source.spans, source.thresholds
        return *fights, *draws, self.chains, self.sheets, self.levels

    def _in_rows(self, of_seat: Callable[[int], T]) -> T:
        if self.seats == 1:
            return of_seat(0)
        both: Any = np.stack([of_seat(0), of_seat(1)], axis=1)
        return cast(T, both.reshape(-1, both.shape[2]))

    def _read_levels(self, given: Any) -> Ints:
        """The option `level` of `reset`: one number for all, or a number or None for each row."""
        is_list = isinstance(given, Sequence) and not isinstance(given, str)
        asked = self.by_fight("levels", given) if is_list or np.ndim(given) else [given] * self.size
        return np.array(
            [DRAWN if n is None else require_whole("a level", n, 0, LAST_LEVEL) for n in asked]
        )

    def _ask_policies(self, seats: Sequence[int]) -> list[tuple[int, Ints, Floats]]:
        """Each policy's seat, fights and probabilities. If one raises, nothing has changed."""
        answers: list[tuple[int, Ints, Floats]] = []
        memories = {}
        for seat in seats:
            for number, (policy, plays) in enumerate(self.source.policies[seat]):
                chosen = np.flatnonzero(plays[self.fights["players"]] & self.ongoing())
                if len(chosen) and is_recurrent(policy):  # It keeps a row for every fight.
                    seen = self.observe(seat, policy.observation)
                    starts = self.ages() == 0
                    state = self.memories.get((seat, number))
                    given, memories[seat, number] = ask(
                        policy, seen, len(Move), None, state, starts
                    )
                    answers.append((seat, chosen, given[chosen]))
                elif len(chosen):
                    seen = self.observe(seat, policy.observation, chosen)
                    answers.append((seat, chosen, move_probabilities(policy, seen)))
        self.memories |= memories
        return answers

    def _follow_playbooks(self, seat: int, choices: Ints) -> None:
        if self.source.has_playbook[seat]:
            fights = (self.fighters, self.fights, self.dice)
            setups = self.source.setups
            kernels.follow_playbooks(*fights, setups.clauses, setups.playbooks, seat, choices)


def masks_of(observations: Observations) -> Bools:
    """The masks of whoever saw `observations`, but for a taunt, under which no choice matters."""
    fighters = np.zeros((len(observations), 1), FIGHTER)
    fighters["max_mana"] = LARGEST_STAT  # So that only a full gauge reads as full.
    vitals = np.take(observations, range(VITALS_SIZE), axis=1).astype(np.float32, order="C")
    kernels.recall_fights(vitals, fighters)
    return _masks(fighters, 0)


def _masks(fighters: Records, seat: int) -> Bools:
    masks = np.empty((len(fighters), len(Move)), np.bool_)
    kernels.write_masks(fighters, seat, masks)
    return masks
