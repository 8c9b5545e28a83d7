"""The settings of the playbook searches. `benchmarks/playbooks.py` measures them as a whole.

A "share" is a part of the simulated turns that a search has. A "race" compares playbooks by
successive halving. A "climb" is a run of the local search: in each of its steps, edits of the
present playbook race against it. "Shaping" is the weight, beside a fight's score, of the hero's
lead in life at its end. It gives a climb a slope even where every fight is lost.

A playbook is a decision list: the first of its lines whose tests on the state all hold chooses the
move. A line is some tests, such as `mana >= 4`, and a chain to play: fixed probabilities for the
four moves. A mix is a chain of several moves, and the rivals are the edits in a step's race. To be
"on a grid" is to be solved approximately, on coarser states.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class StepSettings:
    """One step of a climb."""

    rollout_share: float = 0.35
    """The part of a step's turns that estimates action values. The rest go to its race."""

    fitted_rivals: int = 12
    """The rivals in a step's race whose lines were fitted to those values."""

    random_rivals: int = 11
    """The rivals that are random edits, for what those values cannot show."""

    tries_a_rival: int = 3
    """The edits that are looked at for each rival, since many play alike."""

    compared_states: int = 3_000
    """The most states in which two edits are compared, to tell whether they play alike."""

    new_lines: int = 24
    """The new lines that are fitted, of which the most promising become rivals."""

    replacing_chance: float = 0.25
    """The chance that a new line replaces an old one, although there is room for both."""

    random_test_chance: float = 0.6
    """The chance that the fit of a new line starts from a random test, instead of from none."""

    most_tests: int = 3
    """The most tests in a fitted line."""

    overfit: float = 0.5
    """The standard errors that each fitted test gains by chance, which are taken off its gain."""

    most_nudge: float = 0.15
    """The largest part of itself by which a random edit changes a number, beside one point."""

    mix_shifts: tuple[float, ...] = (0.05, 0.15, 0.35)
    """The probabilities that a random edit may shift to or from one move of a chain."""


@dataclass(frozen=True, kw_only=True)
class RolloutSettings:
    """The fights of a search."""

    least_fights: int = 5_000
    """Fights are truncated early enough for the search's turns to hold this many of the longest."""

    most_overrun: int = 4
    """Rollouts that stall are stopped at this many times the turns that were meant for them."""

    visiting_share: float = 0.15
    """The part of the turns for action values that goes on whole fights, to draw states from."""

    short_fight: int = 10
    """Enough of those fights are prepared to use up their turns, if each takes this many."""

    fights_a_state: float = 2.2
    """What a state's action values cost in whole fights: the way there, and 3 or 4 ways on."""

    opponent_share: float = 0.002
    """The share for each time that an opponent is watched, to build the model of it."""


@dataclass(frozen=True, kw_only=True)
class PruningSettings:
    """The sequential test of whether a plainer playbook is as good."""

    rounds: int = 4
    """The most rounds of fights. The test ends as soon as its result is clear."""

    growth: int = 3
    """Each round has this many times the turns of the one before."""

    early_doubt: float = 3.0
    """The standard errors that make a result clear before the last round."""

    last_doubt: float = 2.0
    """The standard errors by which the plainer one must be worse in the end, to be refused."""


@dataclass(frozen=True, kw_only=True)
class Stage:
    """A race between the playbooks of each length, whose winners then climb on."""

    longest_climbers: int
    """The playbooks of the full length that climb. Of each shorter length, only the best does."""

    steps: int
    """The steps of each climb."""

    step_share: float
    """The share of each step."""

    shaping: float
    """The shaping in these climbs. The last stage has none, so that it maximises the true score."""


@dataclass(frozen=True, kw_only=True)
class StrengthSettings:
    """The search for the strongest playbook: many short climbs, a few stages, and a final."""

    price: float = 0.0004
    """The score that a playbook must gain for each test that there is to read in it."""

    chain_effort: float = 0.2
    """The part of a whole chain search that finds the playbook of one line, if more are wanted."""

    longest_starts: int = 6
    """The first climbs for the full length."""

    shorter_starts: int = 3
    """The first climbs for each shorter length."""

    start_steps: int = 3
    """The steps of a first climb, beside one for each line."""

    start_share: float = 0.003
    """The share of each of those steps."""

    start_shaping: float = 0.1
    """The shaping in a climb from one line, which may lose every fight."""

    taught_every: int = 3
    """One start in this many imitates the best response, if there is one, before it climbs."""

    taught_shaping: float = 0.02
    """The shaping in the climb from such a start."""

    teacher_solves: int = 40
    """That best response is exact if this many solves would be quick, and otherwise on a grid."""

    teacher_fights: int = 10_000
    """The fights that score a best response on a grid."""

    stages: tuple[Stage, ...] = (
        Stage(longest_climbers=3, steps=5, step_share=0.012, shaping=0.02),
        Stage(longest_climbers=2, steps=3, step_share=0.025, shaping=0.0),
    )
    """What follows the first climbs."""

    stage_race_share: float = 0.02
    """The share of each length's race in a stage."""

    longer_entries: int = 2
    """The playbooks with one line too many that enter it too, without each line in turn."""

    shorter_entries: int = 6
    """The shorter playbooks that enter it too."""

    final_share: float = 0.04
    """The share of each length's last race."""

    pruning_share: float = 0.015
    """The share of the last round of each test that prunes its winner."""

    choosing_fights: int = 50_000
    """The fights that compare the lengths' winners, where their scores are not exact."""


@dataclass(frozen=True, kw_only=True)
class ImitationSettings:
    """The search for the playbook nearest to an agent: a few fits, which climb twice."""

    price: float = 0.0006
    """The score that a playbook must gain for each test that there is to read in it."""

    disagreement_cost: float = 0.06
    """Disagreeing on a part d of the turns costs this much score times the square root of d.

    With the root, the last few turns count the most.
    """

    agreement_weight: float = 0.1
    """The slope of that cost near d = 0.1. Lines are fitted by it, since a fit must be linear."""

    score_doubt: float = 2.0
    """The standard errors by which a playbook must miss the agent's score, for a fit to mind."""

    watched_turns: int = 60_000
    """The most turns of the agent's that are watched."""

    fitted_turns: int = 8_000
    """The most of those that lines are fitted to."""

    agent_fights: int = 20_000
    """The fights that measure the agent's score."""

    mixes: int = 6
    """Lines are fitted for each single move, and for this many of the agent's commonest mixes."""

    pure_probability: float = 0.9
    """An agent that gives one move this much is not taken to be mixing."""

    fits_checked: int = 3
    """The most promising edits whose true agreement is measured, in each step of a first fit."""

    starts: int = 4
    """The first fits, each of which climbs."""

    start_steps: int = 3
    """The steps of those climbs, and of the imitation in a search for the strongest playbook."""

    start_share: float = 0.004
    """The share of each of those steps."""

    race_share: float = 0.02
    """The share of the race between their results."""

    climbers: int = 2
    """The best in that race, which climb again."""

    steps: int = 4
    """The steps of those second climbs."""

    step_share: float = 0.01
    """The share of each of those steps."""

    final_share: float = 0.03
    """The share of the last race."""

    pruning_share: float = 0.01
    """The share of the last round of each test that prunes its winner."""


STEP = StepSettings()
ROLLOUTS = RolloutSettings()
PRUNING = PruningSettings()
STRENGTH = StrengthSettings()
IMITATION = ImitationSettings()
