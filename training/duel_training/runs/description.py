"""`run.json`: all that is needed to rebuild a run, as plain data.

A run is one training. Its plan says what it learns: a duel of one hero against its opponents (a
matchup), levels (generated duels), or a skirmish (a fight between teams). `RunDescription` adds
how: the algorithm, its hyperparameters and the network's inputs.

A chain is a policy of fixed move probabilities, and a playbook is a short list of if-then lines. A
hero's sheet is its stats, its powers and its own chain. The `Stored` types tell Pydantic how to
read and write the library's objects.
"""

from importlib.metadata import version
from platform import python_version
from typing import Annotated, Any

from pydantic import BaseModel, Field, PlainSerializer, PlainValidator, model_validator

from duel_env import Chain, Hero, InputError, Matchup, Playbook, Rules
from duel_env.common.errors import holding_warnings
from duel_env.duel.catalogue import find_hero
from duel_env.duel.chain import as_chain
from duel_env.duel.levels import Levels
from duel_env.duel.matchup import Pairing
from duel_env.duel.playbooks.playbook import as_playbook
from duel_env.duel.policy import OBSERVATION_KINDS
from duel_env.jit.tally import MOST_TURNS

MOST_STEPS = 10**11

_PACKAGES = ("duel-env", "gymnasium", "numba", "numpy", "sb3-contrib", "stable-baselines3", "torch")
_NEEDED_SETTINGS = {"n_envs", "ramps", "trunk", "net_arch", "activation", "least_chance"}
_NEEDED_SETTINGS |= {"learning_rate", "final_learning_rate"}


def _quietly(read: Any) -> PlainValidator:
    """A validator that reads without warnings, since stored input has had them already."""

    def validate(value: Any) -> Any:
        with holding_warnings():
            return read(value)

    return PlainValidator(validate)


Observation = Annotated[str, Field(pattern=f"^({'|'.join(OBSERVATION_KINDS)})$")]
StoredChain = Annotated[Chain, _quietly(as_chain), PlainSerializer(str)]
StoredPlaybook = Annotated[Playbook, _quietly(as_playbook), PlainSerializer(str)]
StoredRules = Annotated[Rules, PlainValidator(Rules.of), PlainSerializer(Rules.to_mapping)]
StoredHero = Annotated[Hero, _quietly(find_hero), PlainSerializer(Hero.to_mapping)]


class Input(BaseModel, frozen=True, allow_inf_nan=False):
    """One index of the observation, with the range that the network stretches onto -1..1."""

    index: int = Field(ge=0)
    low: float
    high: float
    gauge: bool = False  # Whether it is a life or a mana, which may get a piecewise-linear code.


class Opponent(BaseModel, frozen=True, allow_inf_nan=False):
    """One opponent of a duel, with its weight in the pool and who plays it."""

    hero: StoredHero
    weight: float = Field(gt=0)
    played_by: str | None = None  # The class of a Policy. Only a playbook is itself stored.
    playbook: StoredPlaybook | None = None


class DuelPlan(BaseModel, frozen=True):
    """What a run on one matchup learns.

    `max_turns` truncates its episodes. `exploiters` lets self-play meet exact best responses. The
    `held_out` opponents are only scored against, and the chains of `compare` join the table.
    """

    hero: StoredHero
    opponents: list[Opponent] = Field(min_length=1)
    observation: Observation
    max_turns: int = Field(ge=1, le=MOST_TURNS)
    max_turns_given: bool = False  # By the user.
    self_play: bool = False
    exploiters: bool = True
    solvable: bool = False  # Whether self-play may use the solver. A resumed run must agree.
    held_out: dict[str, StoredHero] = {}
    compare: dict[str, StoredChain] = {}
    rules: StoredRules = Rules()

    @classmethod
    def of(cls, matchup: Matchup, **choices: Any) -> "DuelPlan":
        """The plan of a matchup. `choices` are its other fields."""
        opponents = [
            Opponent(
                hero=p.opponent,
                weight=p.weight,
                played_by=_class_of(p.opponent_policy),
                playbook=p.opponent_policy if isinstance(p.opponent_policy, Playbook) else None,
            )
            for p in matchup.pairings
        ]
        return cls(hero=matchup.hero, opponents=opponents, rules=matchup.rules, **choices)

    @property
    def has_exploiters(self) -> bool:
        """Whether self-play is against a pool with exact best responses, and not on two seats."""
        return self.self_play and self.exploiters and self.solvable

    @property
    def user_horizon(self) -> int | None:
        """`max_turns` if the user set it. Otherwise it limits the episodes, and no final score."""
        return self.max_turns if self.max_turns_given else None

    @property
    def sheets(self) -> Matchup:
        """The matchup with every opponent playing its own chain."""
        pairings = (Pairing(self.hero, o.hero, weight=o.weight) for o in self.opponents)
        return Matchup(tuple(pairings)).under(self.rules)

    @property
    def matchup(self) -> Matchup:
        """The matchup as trained on. It is an `InputError` if a player was not stored."""
        if players := [o.played_by for o in self.opponents if o.played_by and not o.playbook]:
            raise InputError(
                f"this run's opponent was a {players[0]}, which a run does not store:"
                " give the heroes and the opponent's policy again"
            )
        pairings = (Pairing(self.hero, o.hero, None, o.playbook, o.weight) for o in self.opponents)
        return Matchup(tuple(pairings)).under(self.rules)


class LevelPlan(BaseModel, frozen=True):
    """What a run on generated levels learns."""

    levels: Levels
    observation: Observation
    self_play: bool = False


class Plan(BaseModel, frozen=True):
    """A problem as plain data: one of these three."""

    duel: DuelPlan | None = None
    skirmish: dict[str, Any] | None = None  # As in a team file.
    levels: LevelPlan | None = None

    @property
    def self_play(self) -> bool:
        return any(plan is not None and plan.self_play for plan in (self.duel, self.levels))

    @property
    def rules(self) -> Rules | None:
        """Those of a duel, or of its levels."""
        if self.duel is not None:
            return self.duel.rules
        return None if self.levels is None else self.levels.levels.rules

    @property
    def two_seats(self) -> bool:
        """Whether the learner plays both sides of each fight at once."""
        return self.self_play and not (self.duel and self.duel.has_exploiters)


class RunDescription(Plan, frozen=True):
    """The content of `run.json`: a plan, and how it is learned."""

    algo: str = Field(pattern="^(ppo|dqn|a2c|chain-ppo|maskable-ppo)$")
    steps: int = Field(ge=1, le=MOST_STEPS)
    stops_early: bool = False  # If so, `steps` is only the most that it takes.
    may_take_help: bool = False  # From the solver or a chain, if learning alone fails.
    wrapper: str | None = None  # The name of the user's. The function itself is not stored.
    seed: int = Field(ge=0)
    settings: dict[str, Any]
    inputs: list[Input] = Field(min_length=1)
    versions: dict[str, str]

    @model_validator(mode="after")
    def _is_whole(self) -> "RunDescription":
        if sum(game is not None for game in (self.duel, self.skirmish, self.levels)) != 1:
            raise ValueError("a run is of either the duel, its levels or the skirmish")
        if (self.skirmish is None) == (self.algo == "maskable-ppo"):
            raise ValueError(f"{self.algo} is not an algorithm of this game")
        scheduled = {"ent_coef"} if "final_ent_coef" in self.settings else set()
        regularised = {"kl_coef", "magnet_interval", "restart_chance"} if self.two_seats else set()
        if missing := (_NEEDED_SETTINGS | scheduled | regularised) - set(self.settings):
            raise ValueError(f"the settings lack {', '.join(sorted(missing))}")
        return self

    @property
    def plan(self) -> DuelPlan:
        """The duel's plan. It is an `InputError` to ask this of another kind of run."""
        if self.levels is not None:
            raise InputError(
                "this run trained on levels, so there is no single hero to export a chain for:"
                " distill gives its playbook for a hero, and training with `resume=True` gives its"
                " results"
            )
        if self.duel is None:
            raise InputError(
                "this is a skirmish run: it is for `duel skirmish`, or duel_training.skirmish"
            )
        return self.duel


def package_versions() -> dict[str, str]:
    return {"python": python_version()} | {name: version(name) for name in _PACKAGES}


def _class_of(player: object) -> str | None:
    return None if player is None else type(player).__name__
