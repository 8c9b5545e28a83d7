"""The compiled fights of a playbook search, on common random numbers.

Each turn is seeded by itself, whatever was played before it. So a rival's fight is the very fight
of the incumbent, the playbook that it challenges, until the two first choose differently. Only the
rest of it, a branch, has to be played again.

Candidates are numbered from the incumbent, which is 0. A set of rivals is the bits of an integer.

A playbook is a decision list: the first of its lines whose tests on the state all hold chooses the
move. Compiled code reads it as an array of clauses. A race compares playbooks on the same fights,
and a rival's lead is its fight's value minus the incumbent's. A pairing is the hero against one
opponent, and a chain is a policy of fixed move probabilities. `rollouts.py` prepares the arrays and
calls these kernels.
"""

from typing import NamedTuple

import numpy as np

from duel_agents.search.playbooks.opponent_model import NOT_MODELLED, bucket_of
from duel_agents.simulation.jobs import thread_scratch
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.engine.choices import draw_move
from duel_env.duel.engine.clauses import choose, find_play, terms_of
from duel_env.duel.engine.fighter import FIGHTER, Fighter
from duel_env.duel.engine.turn import is_forced, play_turn, real_move
from duel_env.jit.compiling import helper, inlined, kernel
from duel_env.jit.dice import RANDOM_DICE, seed_fight
from duel_env.jit.records import Float64, Int32, Int64, record_dtype
from duel_env.jit.tally import LOSS, ONGOING, WIN

MOST_CANDIDATES = 62  # Each takes one bit of a 64-bit integer.
OWN_CHOICE = -1  # As a rollout's `choice`: the playbook decides.
NO_TREND = -1  # As `Fights.trend_start`: a truncated fight is a draw.

_INCUMBENT = 0
_NO_RIVALS = 0
_GOLDEN_RATIO = (5**0.5 - 1) / 2  # Its multiples, modulo 1, are evenly spread however many.
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D
_CACHE_BITS = 14  # The bits of a state's hash that pick its row in `Race.cache`.
_LOOKUP_COST = 0.3  # What it takes to find one candidate's line, in turns.


class Rollout:
    """A fight, or the rest of one."""

    seed: Int64
    pairing: Int32
    turn: Int32  # The turns played so far.
    until: Int32  # The turn at which it stops, if nobody has died.
    choice: Int32  # For the next turn, in place of the playbook's.
    value: Float64  # Its score, with any shaping.
    life: Int32  # The hero's, at `Fights.trend_start`.
    opponent_life: Int32


class Candidate:
    """A playbook in a race. It sums the incumbent's values, or a rival's leads over those."""

    first_clause: Int64  # Where its lines start in `Race.clauses`.
    fights: Int64
    turns: Float64  # Of a rival's branches. The incumbent's are the look-ups not yet paid for.
    total: Float64
    squares: Float64
    branch_value: Float64  # Of a rival's latest branch.


ROLLOUT = record_dtype(Rollout)
CANDIDATE = record_dtype(Candidate)


class Fights(NamedTuple):
    """How the fights start and who the opponents are, by pairing, as in `InitialStates`."""

    starts: Records
    cumulative_weights: Floats
    chains: Floats
    clauses: Records
    playbooks: Ints
    model_probabilities: Floats  # As in `OpponentModel`.
    model_of: Ints
    trend_start: int  # A truncated fight is judged by the life that was lost from this turn on.


class Race(NamedTuple):
    """The playbooks of one call, and its scratch space, since a kernel cannot allocate."""

    clauses: Records
    candidates: Records
    shaping: float
    cache: Ints  # Each row has a state's hash, and the rivals that choose differently in it.
    fighters: Records  # [0] in the incumbent's fight, and [1] in a branch.
    rollouts: Records  # Likewise.
    dice: Records


def new_race(playbooks: list[Records], shaping: float) -> Race:
    """Set up a race.

    Args:
        playbooks: The clauses of each candidate, the incumbent first.
        shaping: The weight, in a fight's value, of the hero's lead in life at its end.

    Returns:
        The race, with no fight played.
    """
    candidates = np.zeros(len(playbooks), CANDIDATE)
    candidates["first_clause"] = np.cumsum([0, *map(len, playbooks)])[:-1]
    cache_rows = 2**_CACHE_BITS if len(playbooks) > 1 else 0
    return Race(
        clauses=np.concatenate(playbooks, dtype=playbooks[0].dtype),
        candidates=candidates,
        shaping=float(shaping),  # An int would compile the kernels again.
        cache=np.zeros((cache_rows, 2), np.int64),
        fighters=thread_scratch(4, FIGHTER).reshape(2, 2),
        rollouts=thread_scratch(2, ROLLOUT),
        dice=thread_scratch(1, RANDOM_DICE),
    )


@kernel
def play_rollouts(
    rollouts: Records, fighters: Records, race: Race, fights: Fights, turns: float
) -> int:
    """The incumbent plays each rollout on, in place, until `turns` are spent. Returns how many."""
    for i in range(len(rollouts)):
        turns += rollouts[i].turn
        _play_on(rollouts[i], fighters[i], _INCUMBENT, _NO_RIVALS, race, fights)
        turns -= rollouts[i].turn
        if turns <= 0:
            return i + 1
    return len(rollouts)


@kernel
def play_race(
    race: Race, fights: Fights, seed: int, horizon: int, turns: float, turns_a_rival: float
) -> None:
    """Add fights to the candidates until `turns` are spent. A rival stops at `turns_a_rival`."""
    candidates = race.candidates
    incumbent = candidates[_INCUMBENT]
    fight = race.rollouts[0]
    running = _all_rivals(len(candidates))
    number = 0
    while turns > 0 and (running or len(candidates) == 1):
        _start_fight(race, fights, seed, number, horizon)
        alike = running  # Those that have chosen as the incumbent did, so far in this fight.
        while True:
            parting = _play_on(fight, race.fighters[0], _INCUMBENT, alike, race, fights)
            if not parting:
                break
            alike &= ~parting
            for rival in range(1, len(candidates)):
                if _has(parting, rival):
                    turns -= _play_branch(rival, race, fights) + 1

        turns -= fight.turn + incumbent.turns
        incumbent.turns = 0
        _record(incumbent, fight.value)
        for rival in range(1, len(candidates)):
            if _has(running, rival):
                lead = 0.0 if _has(alike, rival) else candidates[rival].branch_value - fight.value
                _record(candidates[rival], lead)
                if candidates[rival].turns > turns_a_rival:
                    running &= ~_only(rival)
        number += 1


@kernel
def write_real_moves(fighters: Records, moves: Ints) -> None:
    """Write the move that the rules make of each choice of the hero's, or -1 if it has none."""
    for i in range(len(fighters)):
        hero = fighters[i, 0]
        for choice in range(4):
            moves[i, choice] = -1 if is_forced(hero) else real_move(hero, choice)


@inlined
def _start_fight(race: Race, fights: Fights, seed: int, number: int, horizon: int) -> None:
    """Set up the incumbent's fight of that `number`: its seed, its opponent and its fighters."""
    fight = race.rollouts[0]
    seed_fight(race.dice[0], seed, number)
    fight.seed = race.dice[0].state
    fight.turn = 0
    fight.until = horizon
    fight.choice = OWN_CHOICE

    # A low-discrepancy sequence gives each pairing its weight more exactly than random draws do.
    offset = seed % 1024 / 1024
    quantile = (offset + _GOLDEN_RATIO * number) % 1
    fight.pairing = 0
    while quantile >= fights.cumulative_weights[fight.pairing]:
        fight.pairing += 1
    race.fighters[0, 0] = fights.starts[fight.pairing, 0]
    race.fighters[0, 1] = fights.starts[fight.pairing, 1]


@inlined
def _play_branch(rival: int, race: Race, fights: Fights) -> int:
    """The rival plays on from where the incumbent's fight stands. Returns the turns it took."""
    race.rollouts[1] = race.rollouts[0]
    race.fighters[1, 0] = race.fighters[0, 0]
    race.fighters[1, 1] = race.fighters[0, 1]
    branch = race.rollouts[1]
    _play_on(branch, race.fighters[1], rival, _NO_RIVALS, race, fights)
    turns: int = branch.turn - race.rollouts[0].turn
    race.candidates[rival].branch_value = branch.value
    race.candidates[rival].turns += turns
    return turns


@inlined
def _record(candidate: Candidate, value: float) -> None:
    """Add one fight to a candidate's sums."""
    candidate.fights += 1
    candidate.total += value
    candidate.squares += value * value


@helper
def _play_on(
    rollout: Rollout, pair: Records, candidate: int, rivals: int, race: Race, fights: Fights
) -> int:
    """Play to the end, or to a turn on which some `rivals` would differ, and return those."""
    hero = pair[0]
    foe = pair[1]
    dice = race.dice[0]
    first_clause = race.candidates[candidate].first_clause
    foe_chain = fights.chains[rollout.pairing, 1]
    foe_playbook = fights.playbooks[rollout.pairing, 1]
    foe_model = fights.model_of[rollout.pairing]

    result = ONGOING
    while result == ONGOING and rollout.turn < rollout.until:
        if rivals and not is_forced(hero):
            parting = rivals & _rivals_that_differ(hero, foe, race)
            if parting:
                return parting
        if rollout.turn == fights.trend_start:
            rollout.life = hero.life
            rollout.opponent_life = foe.life
        seed_fight(dice, rollout.seed, rollout.turn)
        clause = find_play(hero, foe, race.clauses, first_clause)
        # Drawn even if it is then replaced, so that the rest of the turn gets the same numbers.
        choice = draw_move(race.clauses[clause].probabilities, dice)
        if rollout.choice != OWN_CHOICE:
            choice = rollout.choice
            rollout.choice = OWN_CHOICE
        if foe_model == NOT_MODELLED:
            reply = choose(foe, hero, foe_chain, fights.clauses, foe_playbook, dice)
        else:
            reply = draw_move(fights.model_probabilities[foe_model, bucket_of(foe, hero)], dice)
        result = play_turn(hero, foe, choice, reply, dice)
        rollout.turn += 1

    score = (1 + int(result == WIN) - int(result == LOSS)) / 2
    if result == ONGOING and NO_TREND < fights.trend_start < rollout.turn:
        score = _score_by_trend(rollout, hero, foe)
    rollout.value = score + race.shaping * (hero.life / hero.hp - foe.life / foe.hp)
    return _NO_RIVALS


@inlined
def _score_by_trend(rollout: Rollout, hero: Fighter, foe: Fighter) -> float:
    """A truncated fight goes to whoever is dying more slowly: a slow loss is no draw."""
    hero_pace = (rollout.life - hero.life) / hero.life
    foe_pace = (rollout.opponent_life - foe.life) / foe.life
    # With the fourth power, dying twice as fast scores 1 in 17.
    hero_risk = max(hero_pace, 0.0) ** 4
    foe_risk = max(foe_pace, 0.0) ** 4
    return foe_risk / (hero_risk + foe_risk) if hero_risk + foe_risk > 0 else 0.5


@inlined
def _rivals_that_differ(hero: Fighter, foe: Fighter, race: Race) -> int:
    """The rivals whose probabilities in this state are not the incumbent's."""
    key = _state_hash(hero, foe)
    cached = race.cache[_top_bits(key, _CACHE_BITS)]
    if cached[0] != key:
        race.candidates[_INCUMBENT].turns += _LOOKUP_COST * len(race.candidates)
        own = race.clauses[find_play(hero, foe, race.clauses, 0)].probabilities
        differing = _NO_RIVALS
        for rival in range(1, len(race.candidates)):
            clause = find_play(hero, foe, race.clauses, race.candidates[rival].first_clause)
            theirs = race.clauses[clause].probabilities
            # Three probabilities decide the fourth.
            if own[0] != theirs[0] or own[1] != theirs[1] or own[2] != theirs[2]:
                differing |= _only(rival)
        cached[0] = key
        cached[1] = differing
    return int(cached[1])


@inlined
def _state_hash(hero: Fighter, foe: Fighter) -> int:
    """A multiplicative hash of all that a playbook can test. Its top bits are the best mixed."""
    key = 0
    for term in terms_of(hero, foe):
        key = (key + term) * _HASH_MULTIPLIER
    return key


@inlined
def _top_bits(key: int, count: int) -> int:
    return (key >> (64 - count)) & ((1 << count) - 1)


@inlined
def _all_rivals(candidates: int) -> int:
    everyone = (1 << candidates) - 1
    return everyone & ~_only(_INCUMBENT)


@inlined
def _only(candidate: int) -> int:
    return 1 << candidate


@inlined
def _has(rivals: int, rival: int) -> bool:
    return (rivals & _only(rival)) != 0
