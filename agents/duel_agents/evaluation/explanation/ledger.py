"""Adding up what the engine recorded of each turn, over many fights."""

from typing import NamedTuple

import numpy as np

from duel_agents.budget import Budget
from duel_agents.policies.kinds import kinds_of
from duel_agents.simulation.horizon import MOST_ASKED_TURNS, cut_off
from duel_agents.simulation.policy_fights import BATCH_SIZES
from duel_agents.simulation.rollout import IDLE, rollout
from duel_env import Matchup, Power
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.engine.blows import blow
from duel_env.duel.engine.fighter import (
    ATTACK,
    BERSERK,
    COUNTERS,
    DIE_HARD,
    FATALITY,
    JUJITSU,
    PADAWAN,
    PESTILENCE,
    PISTOL,
    WING_TSUN,
    Fighter,
    has,
    used,
)
from duel_env.duel.envs.arena import Arena
from duel_env.duel.moves import MOVE_NAMES
from duel_env.duel.rendering.narration import Scene
from duel_env.jit.compiling import inlined, kernel
from duel_env.jit.tally import ONGOING

SOURCES = (
    *("attack", "fireball", "pistol", "jujitsu", "wing_tsun"),
    *("pestilence", "own_pestilence", "justice"),
)
_ATTACK, _FIREBALL, _PISTOL, _JUJITSU, _WING_TSUN, _PESTILENCE, _RECOIL, _JUSTICE = range(8)
_POWERS = len(Power)


class Ledger(NamedTuple):
    """Sums over fights, or their means. A seat's entries are of its own life and powers."""

    lost: Floats  # [seat, source]
    worn: Floats  # The same, in shares of the life on the sheet.
    regained: Floats  # [seat]
    left: Floats  # [seat]: at the end.
    fired: Floats  # [seat, power]
    met: Floats  # [the first seat's move, the other's]: how often.
    lost_by_meeting: Floats  # [seat, the first seat's move, the other's]


def keep_ledger(matchup: Matchup, fights: int, seed: int, budget: Budget) -> tuple[Ledger, Ints]:
    """The means of a fight, and the tally of the fights."""
    moves, pairings = len(MOVE_NAMES), matchup.pairings
    by_source = 2, len(SOURCES)
    shapes = by_source, by_source, (2,), (2,), (2, _POWERS), (moves, moves), (2, moves, moves)
    lives = np.array([(each.hero.hp, each.opponent.hp) for each in pairings], float)
    wounds = np.zeros((len(pairings), *by_source))
    sums, begun = Ledger(*(np.zeros(shape) for shape in shapes)), np.zeros(len(pairings))
    size = min(fights, BATCH_SIZES[max(kinds_of(pairings))])
    arena = Arena(matchup, size, max_turns=cut_off(pairings, budget, MOST_ASKED_TURNS))
    arena.start(seed)

    def end(places: Ints, _: Ints) -> None:
        sums.left[:] += arena.lives()[places].sum(axis=0)
        np.add.at(begun, arena.fights["pairing"][places], 1)

    [tally] = rollout(
        arena,
        fights,
        on_turn=lambda numbers: _enter_turns(arena.fighters, arena.fights, numbers, sums, wounds),
        on_end=end,
    )
    for row in np.flatnonzero(begun):
        start = Scene.of(pairings[row], arena.source.starts[row], 0, ONGOING, (0, 0))
        for seat, side in enumerate(start.sides):
            wounds[row, seat, _JUSTICE] += begun[row] * (side.hero.hp - side.state.life)
            sums.fired[seat] += [begun[row] * (power in start.fired(side)) for power in Power]
    sums.lost[:], sums.worn[:] = wounds.sum(axis=0), (wounds / lives[..., None]).sum(axis=0)
    return Ledger(*(each / fights for each in sums)), tally


@kernel
def _enter_turns(
    fighters: Records, fights: Records, numbers: Ints, sums: Ledger, wounds: Floats
) -> None:
    """`wounds` are by `[pairing, seat, source]`."""
    for i in range(len(fighters)):
        if numbers[i] != IDLE:
            first, second = fighters[i, 0].move, fighters[i, 1].move
            sums.met[first, second] += 1
            for seat in range(2):
                me, foe = fighters[i, seat], fighters[i, 1 - seat]
                sums.lost_by_meeting[seat, first, second] += me.lost
                sums.regained[seat] += me.healed + used(me, DIE_HARD)
                if me.lost:
                    _enter_wound(me, foe, wounds[fights[i].pairing, seat])
                fired = _fired(me, foe)
                if fired:
                    for power in range(_POWERS):
                        sums.fired[seat, power] += fired >> power & 1


@inlined
def _enter_wound(me: Fighter, foe: Fighter, lost: Floats) -> None:
    """A last blow may be more than the life that is left, which its sources then share."""
    wound = me.lost * (foe.dealt / (foe.dealt + me.recoil))
    lost[_RECOIL] += me.lost - wound
    if used(foe, COUNTERS):
        own, turned = blow(foe) * used(foe, JUJITSU), blow(me) * used(foe, WING_TSUN)
        lost[_JUJITSU] += wound * own / (own + turned)
        lost[_WING_TSUN] += wound * turned / (own + turned)
    elif used(foe, PESTILENCE):
        lost[_PESTILENCE] += wound
    elif used(foe, PISTOL):
        lost[_PISTOL] += wound
    else:
        lost[_ATTACK if foe.move == ATTACK else _FIREBALL] += wound


@inlined
def _fired(me: Fighter, foe: Fighter) -> int:
    """The powers that `Scene.fired` would show."""
    finishes = has(me, FATALITY) and foe.life == 0 and me.life > 0
    others = BERSERK * (me.multiplier > 1) | PADAWAN * (me.learned != 0) | FATALITY * finishes
    return me.used & ~BERSERK | others
