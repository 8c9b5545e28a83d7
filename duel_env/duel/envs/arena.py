"""A batch of duels from a pool: the core of the single, vector and multi-agent environments."""

from typing import Any

import numpy as np

from duel_env.base.arena import Step
from duel_env.base.policy import remembers
from duel_env.common.arrays import Bools, Floats, Ints, Observations
from duel_env.duel.engine import step as kernels
from duel_env.duel.envs.fights import Fights
from duel_env.duel.envs.pool import Pool
from duel_env.duel.horizon import episode_horizon
from duel_env.duel.matchup import Matchup, Pairing
from duel_env.duel.moves import Move
from duel_env.duel.playbooks.playbook import Playbook, probabilities_in
from duel_env.duel.policy import ask, ask_again


class Arena(Fights):
    context_name = "opponent"
    fight_arrays = ("fighters", "fights")

    def __init__(
        self,
        matchup: Matchup,
        size: int = 1,
        observation: str = "basic",
        max_turns: int | None = None,
    ) -> None:
        """Without `max_turns`, the horizon fits the heroes."""
        horizon = episode_horizon(matchup.pairings) if max_turns is None else max_turns
        super().__init__(size, observation, horizon)
        self.fits_horizon = max_turns is None
        self.draw_from(Pool(matchup))

    def draw_from(self, pool: Pool) -> None:
        """For a pool in which each fight's pairing keeps its row."""
        self.pool, self.matchup = pool, pool.matchup
        self.chains, self.sheets = pool.setups.chains, pool.setups.sheets
        self.has_opponent_player = pool.has_opponent_player

    def change_matchup(self, matchup: Matchup, weights: object = None) -> None:
        """Fights that have begun go on as they are, and the next ones come from `matchup`."""
        old = self.pool
        in_use, rows = np.unique(self.fights["pairing"], return_inverse=True)
        pool = Pool(matchup, [(old.pairings[row], int(old.places[row])) for row in in_use])
        self.draw_from(pool if weights is None else pool.weighted(weights))
        self.fights["pairing"] = len(matchup.pairings) + rows
        if self.fits_horizon:  # To the fights under way too.
            self.max_turns = episode_horizon(pool.pairings)
        self.memories = {
            (seat, number): self.memories[seat, was]
            for seat in range(2)
            for number, (policy, _) in enumerate(pool.policies[seat])
            for was, (known, _) in enumerate(old.policies[seat])
            if known is policy and (seat, was) in self.memories
        }

    @property
    def game(self) -> object:
        return self.pool.pairings

    def pairing(self, index: int) -> Pairing:
        return self.pool.pairings[int(self.fights["pairing"][index])]

    def restart(self, chosen: Ints) -> None:
        draws = self.pool.setups.starts, self.pool.thresholds
        kernels.restart_fights(self.fighters, self.fights, self.dice, *draws, chosen)

    def restart_alone(self) -> tuple[Observations, int]:
        seen = np.empty(len(self.observation_names), np.float32)
        return seen, kernels.restart_first_fight(*self._arrays(), self.kind, seen)

    def restart_on(self, chosen: Ints, rows: Ints) -> None:
        """Restart fights on given pairings of the pool, with no draw."""
        kernels.restart_pairings(self.fighters, self.fights, self.pool.setups.starts, chosen, rows)

    def keep(self, chosen: Ints) -> None:
        """Drop all fights but `chosen`. Not for policies with memory."""
        self.fighters = self.fighters.take(chosen, axis=0)
        self.fights, self.dice = self.fights.take(chosen), self.dice.take(chosen)
        self.size = len(chosen)
        self.everyone = np.arange(self.size)

    def observe(
        self, seat: int = 0, kind: str | None = None, chosen: Ints | None = None
    ) -> Observations:
        chosen = self.everyone if chosen is None else chosen
        return self._observe(seat, kind or self.observation, chosen)

    def forced(self, seat: int = 0) -> Bools:
        """Where the rules will ignore the seat's choice."""
        forced = np.empty(self.size, np.bool_)
        kernels.write_forced(self.fighters, seat, forced)
        return forced

    def real_moves(self, index: int) -> Ints:
        """The move that the rules make of each choice of the first seat, in one fight."""
        moves = np.empty(len(Move), np.int64)
        kernels.write_real_moves(self.fighters, index, moves)
        return moves

    def context(self) -> Ints:
        return self.pool.places.take(self.fights["pairing"])

    def choices(self, actions: Ints | None = None) -> Ints:
        """`[seat, fight]`: `actions` for the first seat if given, else what its player picks."""
        choices = np.full((2, self.size), kernels.BY_CHAIN, np.int64)
        if actions is not None:
            choices[0] = actions
        answers, memories = [], {}
        for seat in range(actions is not None, 2):
            for number, (policy, plays) in enumerate(self.pool.policies[seat]):
                chosen = np.flatnonzero(plays[self.fights["pairing"]] & self.ongoing())
                if len(chosen) and remembers(policy):  # It keeps a row for every fight.
                    seen, starts = self.observe(seat, policy.observation), self.fights["turns"] == 0
                    memory = self.memories.get((seat, number))
                    probabilities, memories[seat, number] = ask_again(policy, seen, memory, starts)
                    answers.append((seat, chosen, probabilities[chosen]))
                elif len(chosen):
                    seen = self.observe(seat, policy.observation, chosen)
                    answers.append((seat, chosen, ask(policy, seen)))
        # No die is rolled until every policy has answered, so one that raises changes nothing.
        self.memories |= memories
        for seat, chosen, probabilities in answers:
            kernels.draw_choices(probabilities, self.dice, chosen, choices[seat])
        for seat in range(actions is not None, 2):
            self._follow_playbooks(seat, choices[seat])
        return choices

    def reply(self, action: int) -> int:
        if self.pool.policies[1]:
            return int(self.choices(np.array([action]))[1, 0])
        self._follow_playbooks(1, choice := np.full(1, kernels.BY_CHAIN))
        return int(choice[0])

    def probabilities(self, policy: Any, seat: int = 0) -> Floats:
        """What a playbook, or a policy without memory, would play in each fight."""
        if isinstance(policy, Playbook):
            return probabilities_in(policy, self.fighters, seat)
        return ask(policy, self.observe(seat, policy.observation))

    def step(self, actions: Ints, restart_at_once: bool = False) -> Step:
        return self.play(self.choices(actions), restart_at_once)

    def play(self, choices: Ints, restart_at_once: bool = False) -> Step:
        step = self._step_with(kernels.step_fights, (*self._arrays(), choices), restart_at_once)
        if self.pool.has_retired:
            step.report["opponent"] = self.pool.places[step.report["opponent"]]
        return step

    def _arrays(self) -> tuple[Any, Any, Any, Any, Any, Any, Any]:
        draws = self.pool.setups.starts, self.pool.thresholds
        return self.fighters, self.fights, self.dice, *draws, self.chains, self.sheets

    def _follow_playbooks(self, seat: int, choices: Ints) -> None:
        if self.pool.has_playbook[seat]:
            fights, setups = (self.fighters, self.fights, self.dice), self.pool.setups
            kernels.follow_playbooks(*fights, setups.clauses, setups.playbooks, seat, choices)
