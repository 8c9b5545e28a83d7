"""A hero in a fight, and the constants that the rules read."""

from typing import Annotated

from duel_env.duel.moves import Move
from duel_env.duel.powers import Power
from duel_env.jit.compiling import inlined
from duel_env.jit.records import Flag, Int8, Int16, Int32, record_dtype

ATTACK, DEFEND, CHARGE, FIREBALL = (int(move) for move in Move)

BERSERK = Power.BERSERK.bit
EQUILIBRIUM = Power.EQUILIBRIUM.bit
HEALING = Power.HEALING.bit
JUJITSU = Power.JUJITSU.bit
WING_TSUN = Power.WING_TSUN.bit
PESTILENCE = Power.PESTILENCE.bit
LAW_OF_THE_WEAKEST = Power.LAW_OF_THE_WEAKEST.bit
BORN_MAGE = Power.BORN_MAGE.bit
FATALITY = Power.FATALITY.bit
PISTOL = Power.PISTOL.bit
CRITICAL_HITS = Power.CRITICAL_HITS.bit
STRATEGIST = Power.STRATEGIST.bit
TAUNT = Power.TAUNT.bit
JUSTICE = Power.JUSTICE.bit
DIE_HARD = Power.DIE_HARD.bit
ALWAYS_READY = Power.ALWAYS_READY.bit
HYPNOTIST = Power.HYPNOTIST.bit
STUNNER = Power.STUNNER.bit
PADAWAN = Power.PADAWAN.bit

COUNTERS = JUJITSU | WING_TSUN
UNFORGETTABLE = HYPNOTIST | LAW_OF_THE_WEAKEST | JUSTICE | ALWAYS_READY

NO_MOVE = -1  # Before a fight's first turn.
NO_TAUNT, TAUNTED, TAUNTER = range(3)
STUN_LIMIT = 3
MOST_RISES = 4
DEEPEST_RAGE = 3  # Berserk's highest multiplier.


class Ruleset:
    """The house rules. `duel_env.Rules` says what each means; a word is its place in the list."""

    die_hard_base: Int32
    critical_one_in: Int16
    critical_multiplier: Int16
    justice_divisor: Int16
    always_ready_divisor: Int16
    born_mage_divisor: Int16
    equilibrium_divisor: Int16
    healing_divisor: Int16
    armour_rounding: Int8  # In halves of the armour, which are added before the division.
    pestilence_from: Int8
    armour_stops_pestilence: Flag
    critical_before_armour: Flag
    healing_when_blocked: Flag
    taunter_defends: Flag
    justice_lowers_hp: Flag


RULESET = record_dtype(Ruleset)
GAINED, ROLLED = range(2)


class Fighter:
    # Fixed once the fight has started.
    hp: Int32
    attack: Int32
    damage: Int32
    armour: Int32
    max_mana: Int32
    mana_speed: Int32
    rules: Annotated[Ruleset, RULESET]  # The same for both, and so at hand wherever a fighter is.

    # The state between turns.
    life: Int32
    mana: Int32
    powers: Int32  # This and the other sets of powers have one bit for each.
    spent: Int32  # The once-a-fight powers that have fired.
    stun_points: Int8
    stunned: Flag
    taunt_role: Int8
    rises: Int8

    # What the last turn recorded. It is narrated or observed; the next turn does not read it.
    choice: Int8
    move: Int8
    multiplier: Int8
    dealt: Int32  # To the opponent: raw after step 2, final after step 3.
    recoil: Int32  # From its own pestilence.
    lost: Int32
    charged: Int32
    healed: Int32
    used: Int32
    forgot: Int32
    learned: Int32
    die: Int32  # Its sides, and its roll, if both attacked.
    rolled: Int32


FIGHTER = record_dtype(Fighter)


@inlined
def has(fighter: Fighter, powers: int) -> bool:
    """Whether the fighter holds any of `powers`."""
    return fighter.powers & powers != 0


@inlined
def used(fighter: Fighter, powers: int) -> bool:
    """Whether any of `powers` has worked for the fighter this turn."""
    return fighter.used & powers != 0


@inlined
def part_of(amount: int, divisor: int) -> int:
    """The default divisors are shifts, which cost far less than a division."""
    if divisor == 2 or divisor == 4:
        return amount >> (divisor >> 1)
    return amount // divisor


@inlined
def can_spend(fighter: Fighter, power: int) -> bool:
    return fighter.powers & ~fighter.spent & power != 0
