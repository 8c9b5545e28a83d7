"""A batch of duels: the core of the single, vector and multi-agent environments."""

from typing import TYPE_CHECKING, Any

import numpy as np

from duel_env.base.arena import BaseArena, Step
from duel_env.base.chances import remembers
from duel_env.common.arrays import Bools, Floats, Ints, Observations, Records
from duel_env.common.errors import require_choice, require_whole
from duel_env.duel.engine import step as kernels
from duel_env.duel.engine.clauses import NO_PLAYBOOK
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.duel.engine.observations import OBSERVATION_NAMES, VITALS_SIZE
from duel_env.duel.engine.step import BY_CHAIN, FIGHT, NO_MOVE
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Matchup, is_script
from duel_env.duel.moves import Move
from duel_env.duel.narration import Scene
from duel_env.duel.playbook import Playbook, chances_in
from duel_env.duel.policy import OBSERVATION_KINDS, ask, ask_again
from duel_env.jit.tally import DEFAULT_MAX_TURNS, MOST_TURNS, ONGOING
from duel_env.parsing.fields import LARGEST_STAT

if TYPE_CHECKING:
    from PIL.Image import Image


class Arena(BaseArena):
    action_count = len(Move)
    context_name = "opponent"
    before_first_step = dict.fromkeys(("move", "opponent_move"), NO_MOVE)
    fight_arrays = ("fighters", "fights")

    def __init__(
        self,
        matchup: Matchup,
        size: int = 1,
        observation: str = "basic",
        max_turns: int = DEFAULT_MAX_TURNS,
    ) -> None:
        require_choice("observation", observation, OBSERVATION_KINDS)
        super().__init__(size, OBSERVATION_NAMES[observation])
        self.matchup = matchup
        self.observation = observation
        self.max_turns = require_whole("max_turns", max_turns, 1, MOST_TURNS)
        self.setups = InitialStates(matchup.pairings)
        self.fighters = np.zeros((self.size, 2), FIGHTER)
        self.fights = np.zeros(self.size, FIGHT)
        weights = [pairing.weight for pairing in matchup.pairings]
        self._thresholds = np.cumsum(weights) / np.sum(weights)
        self.policies = [_policies_of_seat(matchup, seat) for seat in range(2)]
        self._has_playbook = (self.setups.playbooks != NO_PLAYBOOK).any(axis=0).tolist()

    @property
    def game(self) -> object:
        return self.matchup

    def results(self) -> Ints:
        return self.fights["result"]

    def restart(self, chosen: Ints) -> None:
        kernels.restart_fights(
            self.fighters, self.fights, self.dice, self.setups.starts, self._thresholds, chosen
        )

    def restart_alone(self) -> tuple[Observations, int]:
        setups, seen = self.setups, np.empty(len(self.observation_names), np.float32)
        fight = self.fighters, self.fights, self.dice
        return seen, kernels.restart_first_fight(
            *fight, setups.starts, self._thresholds, setups.sheets, seen
        )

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
        out = np.empty((len(chosen), len(OBSERVATION_NAMES[kind or self.observation])), np.float32)
        kernels.observe_fights(self.fighters, self.fights, self.setups.sheets, chosen, seat, out)
        return out

    def masks(self, seat: int = 0) -> Bools:
        return _masks(self.fighters, seat)

    def forced(self, seat: int = 0) -> Bools:
        """Where the rules will ignore the seat's choice."""
        forced = np.empty(self.size, np.bool_)
        kernels.write_forced(self.fighters, seat, forced)
        return forced

    def context(self) -> Ints:
        return self.fights["pairing"].astype(np.int64)

    def choices(self, actions: Ints | None = None) -> Ints:
        """`[seat, fight]`: `actions` for the first seat if given, else what its player picks."""
        choices = np.full((2, self.size), BY_CHAIN, np.int64)
        if actions is not None:
            choices[0] = actions
        answers, memories = [], {}
        for seat in range(actions is not None, 2):
            for number, (policy, plays) in enumerate(self.policies[seat]):
                chosen = np.flatnonzero(plays[self.fights["pairing"]] & self.ongoing())
                if len(chosen) and remembers(policy):  # It keeps a row for every fight.
                    seen, starts = self.observe(seat, policy.observation), self.fights["turns"] == 0
                    memory = self.memories.get((seat, number))
                    chances, memories[seat, number] = ask_again(policy, seen, memory, starts)
                    answers.append((seat, chosen, chances[chosen]))
                elif len(chosen):
                    seen = self.observe(seat, policy.observation, chosen)
                    answers.append((seat, chosen, ask(policy, seen)))
        # No die is rolled until every policy has answered, so one that raises changes nothing.
        self.memories |= memories
        for seat, chosen, chances in answers:
            kernels.draw_choices(chances, self.dice, chosen, choices[seat])
        for seat in range(actions is not None, 2):
            self._follow_playbooks(seat, choices[seat])
        return choices

    def reply(self, action: int) -> int:
        """For an arena of one: the opponent's choice."""
        if self.policies[1]:
            return int(self.choices(np.array([action]))[1, 0])
        if not self._has_playbook[1]:
            return BY_CHAIN
        self._follow_playbooks(1, choice := np.full(1, BY_CHAIN))
        return int(choice[0])

    def chances(self, policy: Any, seat: int = 0) -> Floats:
        """What a playbook, or a policy without memory, would play in each fight."""
        if isinstance(policy, Playbook):
            return chances_in(policy, self.fighters, seat)
        return ask(policy, self.observe(seat, policy.observation))

    def _follow_playbooks(self, seat: int, choices: Ints) -> None:
        if self._has_playbook[seat]:
            fights, setups = (self.fighters, self.fights, self.dice), self.setups
            kernels.follow_playbooks(*fights, setups.clauses, setups.playbooks, seat, choices)

    def ongoing(self) -> Bools:
        return np.asarray(self.fights["result"] == ONGOING)

    def step(self, actions: Ints, restart_at_once: bool = False) -> Step:
        return self.play(self.choices(actions), restart_at_once)

    def play(self, choices: Ints, restart_at_once: bool = False) -> Step:
        shape = (self.size, len(self.observation_names))
        observations = np.empty(shape, np.float32)
        final = np.zeros(shape, np.float32) if restart_at_once else observations
        rewards = np.empty(self.size)
        ended = np.empty((2, self.size), np.bool_)
        report = np.empty((3, self.size), np.int64)
        kernels.step_fights(
            self.fighters,
            self.fights,
            self.dice,
            self.setups.starts,
            self._thresholds,
            self.setups.chains,
            self.setups.sheets,
            choices,
            self.max_turns,
            restart_at_once,
            observations,
            final,
            rewards,
            ended,
            report,
        )
        told = {"move": report[0], "opponent_move": report[1], "opponent": report[2]}
        return Step(observations, rewards, ended[0], ended[1], final, report[0] != NO_MOVE, told)

    def scene(self, index: int = 0) -> Scene:
        fight = self.fights[index]
        pairing = self.matchup.pairings[fight["pairing"]]
        turn, result = int(fight["turns"]), int(fight["result"])
        return Scene.of(pairing, self.fighters[index], turn, result, fight["lines"].tolist())

    def narrate(self, index: int) -> str:
        return str(self.scene(index))

    def draw(self, index: int) -> "Image":
        from duel_env.duel.drawing import draw_scene

        return draw_scene(self.scene(index))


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


def _policies_of_seat(matchup: Matchup, seat: int) -> list[tuple[Any, Bools]]:
    """Each policy once, with the pairings it plays, so that it is asked in one batch."""
    players = [pairing.policies[seat] for pairing in matchup.pairings]
    distinct = {id(player): player for player in players if not is_script(player)}
    return [(each, np.array([player is each for player in players])) for each in distinct.values()]
