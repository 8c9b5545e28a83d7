"""Each rule and power, with given dice. Expected values are worked out from the manual.

Unless a test says otherwise, a hero has hp 30, attack 6, damage 4, armour 2, max_mana 20 and
mana_speed 5.
"""

from types import SimpleNamespace

import numba
import pytest

from duel_env import Move, Power
from duel_env.duel.engine.fighter import FIGHTER, TAUNTED, TAUNTER
from duel_env.duel.engine.turn import play_turn
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Pairing
from duel_env.duel.moves import IDLE
from duel_env.duel.powers import powers_in
from duel_env.jit.tally import DRAW, LOSS, ONGOING, WIN
from support import hero, scripted_dice

ATT, DEF, CHARGE, BALL = map(int, Move)
YES, NO = 1, 0


@numba.njit
def _play(fighters, choice_a, choice_b, dice):
    return play_turn(fighters[0], fighters[1], choice_a, choice_b, dice[0])


class Duel:
    def __init__(self, a=None, b=None, **state):
        self.setups = InitialStates([Pairing(a or hero(), b or hero())])
        self.fighters = self.setups.starts[0]
        for field, both in state.items():
            self.fighters[field] = both

    def turn(self, choice_a, choice_b, *rolls):
        dice = scripted_dice(rolls)
        self.result = _play(self.fighters, choice_a, choice_b, dice)
        assert dice["used"] == len(rolls), "the turn must use every roll given, and no more"
        assert dice["misfits"] == 0, "a roll does not fit its die"
        return self

    def __getattr__(self, field):
        return tuple(self.fighters[field].tolist())

    @property
    def b(self):
        return SimpleNamespace(**dict(zip(FIGHTER.names, self.fighters[1].item(), strict=True)))


@pytest.mark.parametrize(
    ("moves", "rolls", "life", "mana"),
    [
        ((ATT, ATT), (5, 2), (30, 26), (7, 3)),
        ((ATT, ATT), (1, 6), (26, 30), (7, 3)),
        ((ATT, ATT), (3, 3), (30, 30), (7, 3)),
        ((ATT, DEF), (), (30, 28), (7, 3)),
        ((ATT, CHARGE), (5,), (30, 26), (7, 8)),
        ((ATT, BALL), (), (27, 30), (7, 0)),
        ((DEF, DEF), (), (30, 30), (7, 3)),
        ((DEF, CHARGE), (2,), (30, 30), (7, 5)),
        ((BALL, DEF), (), (30, 27), (0, 3)),
        ((BALL, CHARGE), (1,), (30, 23), (0, 4)),
        ((BALL, BALL), (), (30, 26), (0, 0)),
        ((CHARGE, CHARGE), (4, 2), (30, 30), (11, 5)),
    ],
)
def test_moves_against_each_other(moves, rolls, life, mana):
    duel = Duel(mana=(7, 3)).turn(*moves, *rolls)
    assert (duel.life, duel.mana, duel.result) == (life, mana, ONGOING)


def test_moves_that_cannot_be_played_are_converted():
    duel = Duel(mana=(0, 20)).turn(BALL, CHARGE, 3)
    assert (duel.move, duel.life, duel.mana) == ((CHARGE, BALL), (10, 30), (3, 0))


def test_a_charge_stops_at_full_mana_and_armour_can_absorb_all():
    assert Duel(mana=(18, 0)).turn(CHARGE, DEF, 5).mana == (20, 0)
    assert Duel(b=hero(armour=5)).turn(ATT, DEF).life == (30, 30)


def test_deaths():
    assert Duel(life=(30, 3)).turn(ATT, CHARGE, 1).result == WIN
    assert Duel(life=(4, 30)).turn(CHARGE, ATT, 1).result == LOSS
    both = Duel(hero("pestilence"), life=(2, 3)).turn(CHARGE, CHARGE, 3, 1)
    assert (both.result, both.life) == (DRAW, (0, 0))


def test_law_of_the_weakest():
    strong = {"attack": 9, "damage": 8, "armour": 7}
    duel = Duel(hero("law_of_the_weakest"), hero(**strong))
    assert (duel.attack, duel.damage, duel.armour) == ((9, 6), (8, 4), (7, 2))
    assert Duel(hero("law_of_the_weakest"), hero("law_of_the_weakest", **strong)).attack == (6, 9)


def test_justice_and_always_ready():
    duel = Duel(hero("justice"), hero("always_ready", hp=32))
    assert (duel.life, duel.hp, duel.mana) == ((30, 22), (30, 32), (0, 6))
    assert Duel(hero("justice")).life == (30, 30)


@pytest.mark.parametrize(("life", "times"), [(12, 1), (11, 2), (9, 2), (8, 3)])
def test_berserk_multiplies_each_stat(life, times):
    def duel():
        return Duel(hero("berserk", hp=36), life=(life, 30), mana=(0, 12))

    assert duel().turn(ATT, ATT, 6 * times, 5).life[1] == 30 - 4 * times
    assert duel().turn(CHARGE, DEF, 5 * times).mana[0] == 5 * times
    assert duel().turn(DEF, BALL).life[0] == life - 12 // (2 * times)


def test_pestilence():
    duel = Duel(hero("pestilence"), mana=(16, 0)).turn(CHARGE, ATT, 5)
    assert duel.life == (30 - 4 - 2, 26)  # 4 mana were really gained.
    assert Duel(hero("pestilence")).turn(CHARGE, DEF, 5).life == (27, 28)
    assert Duel(hero("pestilence"), hero("pestilence")).turn(CHARGE, CHARGE, 3, 5).life == (23, 24)


def test_born_mage():
    duel = Duel(hero("born_mage"), mana=(11, 4)).turn(BALL, BALL)
    assert (duel.life, duel.mana) == ((30, 23), (2, 0))


def test_pistol():
    duel = Duel(hero("pistol", "born_mage"), hero("pestilence"), mana=(9, 0)).turn(BALL, BALL)
    assert (duel.life, duel.mana, duel.used) == ((30, 25), (8, 0), (Power.PISTOL.bit, 0))
    assert Duel(hero("pistol"), mana=(9, 0)).turn(BALL, ATT).life == (30, 21)


@pytest.mark.parametrize(
    ("powers", "dealt"), [(["jujitsu"], 7), (["wing_tsun"], 12), (["jujitsu", "wing_tsun"], 19)]
)
def test_counters(powers, dealt):
    attacker = hero("berserk", hp=100)
    duel = Duel(attacker, hero(*powers, damage=7), life=(24, 30)).turn(ATT, DEF)
    assert duel.life == (24 - dealt, 30)
    assert Duel(b=hero(*powers), mana=(6, 0)).turn(BALL, DEF).life == (30, 27)


def test_taunt_forces_the_next_turn():
    duel = Duel(hero("taunt"), hero("jujitsu")).turn(ATT, DEF)
    assert (duel.life, duel.taunt_role) == ((30, 30), (TAUNTER, TAUNTED))
    duel.turn(CHARGE, DEF, 2, 3)
    assert (duel.move, duel.life, duel.taunt_role) == ((ATT, ATT), (26, 30), (0, 0))
    with pytest.raises(AssertionError, match="does not fit"):
        Duel(hero("taunt")).turn(ATT, DEF).turn(ATT, ATT, 2, 4)  # The taunted die is halved.


def test_a_taunter_with_a_counter_defends_and_is_not_taunted_back():
    duel = Duel(hero("taunt", "wing_tsun"), hero("taunt")).turn(ATT, DEF).turn(ATT, DEF)
    assert (duel.move, duel.life, duel.taunt_role) == ((DEF, ATT), (30, 26), (0, 0))


def test_critical_hits():
    critical = hero("critical_hits", "pestilence", damage=5)
    assert Duel(critical).turn(ATT, DEF, YES).life == (30, 26)
    assert Duel(critical).turn(ATT, DEF, NO).life == (30, 28)
    assert Duel(critical, hero(armour=6)).turn(ATT, DEF).life == (30, 30)
    assert Duel(critical).turn(CHARGE, CHARGE, 3, 1).life == (28, 27)


def test_healing():
    def healer(life=20, **foe):
        return Duel(hero("healing"), hero(**foe), life=(life, 30), mana=(20, 0))

    duel = healer().turn(DEF, DEF)
    assert (duel.life[0], duel.mana[0]) == (22, 20)
    assert healer(29).turn(DEF, DEF).life[0] == 30
    assert healer(damage=1).turn(DEF, ATT).life[0] == 22
    assert healer().turn(DEF, ATT).life[0] == 18
    assert healer().turn(ATT, DEF).life[0] == 20


def test_stunner():
    duel = Duel(hero("stunner"))
    assert duel.turn(ATT, CHARGE, 1).b.stun_points == 2
    assert duel.turn(DEF, DEF).b.stun_points == 1
    assert duel.turn(ATT, DEF).b.stun_points == 2
    assert (duel.turn(ATT, DEF).b.stun_points, duel.b.stunned) == (0, True)
    duel.turn(ATT, DEF)
    assert (duel.b.move, duel.b.lost, duel.b.stun_points, duel.b.stunned) == (IDLE, 4, 2, False)


def test_stun_and_pestilence():
    duel = Duel(hero("stunner", "pestilence"), stun_points=(2, 0)).turn(CHARGE, CHARGE, 3, 1)
    assert duel.stun_points == (2, 1)


def test_die_hard_and_fatality():
    def blow(*rolls, foe=(), rises=0):
        duel = Duel(hero(*foe), hero("die_hard"), life=(30, 2), rises=(0, rises))
        return duel.turn(ATT, DEF, *rolls)

    risen = blow(YES)
    assert (risen.result, risen.b.life, risen.b.rises) == (ONGOING, 1, 1)
    assert blow(NO).result == blow(rises=4).result == blow(foe=["fatality"]).result == WIN


def test_equilibrium():
    assert Duel(b=hero("equilibrium"), mana=(9, 1)).turn(BALL, ATT).mana == (0, 5)
    assert Duel(b=hero("equilibrium"), mana=(9, 19)).turn(BALL, ATT).mana == (0, 20)
    stunned = Duel(hero("stunner"), hero("equilibrium"), mana=(9, 1), stun_points=(0, 1))
    assert stunned.turn(BALL, ATT).mana == (0, 1)


def test_hypnotist():
    duel = Duel(hero("healing", "justice", "pistol"), hero("hypnotist"), life=(30, 17))
    assert len(powers_in(duel.turn(ATT, DEF).powers[0])) == 3  # 15 is not below half.
    assert powers_in(duel.turn(ATT, DEF, 2).powers[0]) == [Power.HEALING, Power.JUSTICE]
    assert powers_in(duel.turn(ATT, DEF).powers[0]) == [Power.HEALING, Power.JUSTICE]
    nothing = Duel(hero("hypnotist"), hero("hypnotist"), life=(30, 10)).turn(DEF, DEF)
    assert (nothing.b.spent, nothing.powers[0]) == (Power.HYPNOTIST.bit,) * 2


def test_strategist_heals_once():
    def duel(life):
        return Duel(hero("strategist"), life=life).turn(DEF, DEF)

    assert (duel((9, 24)).life[0], duel((8, 23)).life[0]) == (9, 8)
    healed = duel((8, 24))
    assert healed.life[0] == 8 + 2 * 22 // 3
    healed.fighters["life"][0] = 8
    assert healed.turn(DEF, DEF).life[0] == 8


@pytest.mark.parametrize(
    ("me", "link", "becomes"),
    [
        (hero("wing_tsun"), "att", DEF),
        (hero(), "att", ATT),
        (hero(attack=5), "att", BALL),
        (hero("law_of_the_weakest", attack=5), "att", ATT),
        (hero(), "def", CHARGE),
        (hero(damage=5), "charge", ATT),
        (hero(), "charge", BALL),
        (hero(), "boule", DEF),
    ],
)
def test_strategist_copies_the_chain(me, link, becomes):
    assert Duel(me, hero(behaviour=f"{link}(30%)")).setups.chains[0, 0, 1, becomes] == 1


def test_padawan_learns_one_power_that_was_used():
    duel = Duel(hero("critical_hits", "stunner", "fatality"), hero("padawan"))
    assert duel.turn(DEF, DEF).b.spent == 0
    assert powers_in(duel.turn(ATT, DEF, YES, 2).b.powers) == [Power.STUNNER, Power.PADAWAN]
    assert powers_in(duel.turn(ATT, DEF, YES).b.powers) == [Power.STUNNER, Power.PADAWAN]


def test_padawan_learns_berserk_only_from_a_hero_below_a_third():
    duel = Duel(hero("berserk"), hero("padawan"), life=(12, 30))
    assert duel.turn(DEF, ATT).b.learned == 0
    assert duel.turn(DEF, ATT).b.learned == Power.BERSERK.bit


def test_a_power_forgotten_this_turn_still_worked_in_it():
    duel = Duel(hero("padawan"), hero("hypnotist"), life=(30, 15)).turn(ATT, DEF)
    assert powers_in(duel.powers[0]) == [Power.HYPNOTIST]


def test_the_largest_heroes_do_not_overflow():
    top = dict.fromkeys(("hp", "attack", "damage", "max_mana", "mana_speed"), 10**6)
    giant = hero("berserk", "jujitsu", "wing_tsun", "critical_hits", **top)
    duel = Duel(giant, giant, life=(5, 5)).turn(ATT, DEF, YES)
    assert (duel.dealt, duel.result) == ((0, 12_000_000), LOSS)
    assert Duel(giant, giant, life=(5, 5)).turn(ATT, ATT, 3_000_000, 2_999_999, NO).result == WIN
