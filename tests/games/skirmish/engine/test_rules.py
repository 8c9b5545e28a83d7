"""Each rule of docs/reference/skirmish-rules.md, with given dice."""

from fractions import Fraction

import numba
import numpy as np
import pytest

from duel_env.jit.dice import ENUMERATING_DICE, first_outcome, next_outcome
from duel_env.jit.tally import CUT_OFF, LOSS, WIN
from duel_env.skirmish import Teams
from duel_env.skirmish.engine import state
from duel_env.skirmish.engine.actions import ACTION_NAMES, ATTACK
from duel_env.skirmish.engine.attacks import strike
from duel_env.skirmish.engine.effects import perform
from duel_env.skirmish.engine.rolls import roll_total
from duel_env.skirmish.engine.rounds import reward_of, start_fight, take_action
from duel_env.skirmish.engine.state import EVENT, Fight
from duel_env.skirmish.engine.step import write_masks
from duel_env.skirmish.initial_state import InitialState
from support import scripted_dice

FOE = 8  # The first enemy's index.
PET = 4


@numba.njit
def _play(units, battles, spirits, dice, log, sheets, action):
    fight = Fight(units, battles[0], spirits, dice[0], log)
    if action < 0:
        start_fight(fight, sheets)
    else:
        take_action(fight, action)
    return reward_of(fight)


@numba.njit
def _enumerate(start, battles, spirits, dice, log, action, watched, chances):
    """Sum the chance of each list of blows on `watched` (a bit for each hit), and of each boost."""
    units = start.copy()
    fight = Fight(units, battles[0], spirits, dice[0], log)
    first_outcome(fight.dice)
    while True:
        for index in range(len(units)):
            units[index] = start[index]
        fight.battle.events = 0
        perform(fight, units[fight.battle.actor], action)
        hits = blows = 0
        for event in log[: fight.battle.events]:
            if event.other == watched and event.what in (
                state.HITS,
                state.MISSES,
                state.STAYS_HIDDEN,
            ):
                hits |= (event.what == state.HITS) << blows
                blows += 1
        chances[0, hits] += fight.dice.probability
        chances[1, units[watched].boost // 5] += fight.dice.probability
        if not next_outcome(fight.dice):
            return


@numba.njit
def _first_blow(start, battles, spirits, dice, log, targets):
    """The chance that the actor's blow hits the first enemy. Follow-ups are too many to list."""
    units, hits = start.copy(), 0.0
    fight = Fight(units, battles[0], spirits, dice[0], log)
    first_outcome(fight.dice)
    while True:
        for index in range(len(units)):
            units[index] = start[index]
        me = units[fight.battle.actor]
        total, modifier = roll_total(fight, me, ATTACK, targets)
        strike(fight, me, total, modifier, units[FOE])
        hits += fight.dice.probability * (units[FOE].life < start[FOE].life)
        if not next_outcome(fight.dice):
            return hits


def sheets(side):
    return [{"class": each} if isinstance(each, str) else each for each in side]


class Skirmish:
    """Unless `initiative` says otherwise, characters act in the order given, allies first."""

    def __init__(self, allies, enemies=("gladiator",), initiative=None, **rules):
        self.setup = InitialState(Teams(sheets(allies), sheets(enemies), **rules))
        self.units, self.battle = self.setup.sheets.copy(), self.setup.battle
        self.log = np.zeros(500, EVENT)
        self._roll(-1, initiative or range(20, 20 - len(allies) - len(enemies), -1))

    def do(self, name, *rolls):
        assert name in self.legal
        return self._roll(ACTION_NAMES.index(name), list(rolls))

    def wait(self, turns=1):
        for _ in range(turns):
            self.do("wait")
        return self

    def set(self, index, **fields):
        for field, value in fields.items():
            self.units[field][index] = value
        return self

    def odds(self, name, watched):
        chances, dice = np.zeros((2, 8)), np.zeros(1, ENUMERATING_DICE)
        room = self.units, self.battle, self.setup.spirits, dice, self.log
        _enumerate(*room, ACTION_NAMES.index(name), watched, chances)
        return chances

    def _roll(self, action, rolls):
        dice = scripted_dice(list(rolls))
        room = self.units, self.battle, self.setup.spirits, dice, self.log
        self.reward = _play(*room, self.setup.sheets, action)
        assert dice["used"] == len(rolls), "the action must use every roll given, and no more"
        assert dice["misfits"] == 0, "a roll does not fit its die"
        return self

    @property
    def legal(self):
        masks = np.zeros((1, len(ACTION_NAMES)), np.bool_)
        room = self.units[None], self.battle, self.setup.spirits, scripted_dice([]), self.log[None]
        write_masks(room, masks)
        return {name for name, allowed in zip(ACTION_NAMES, masks[0], strict=True) if allowed}

    def __getattr__(self, field):
        return self.battle[field][0] if field in self.battle.dtype.names else self.units[field]


def test_action_ids():
    ids = {0: "wait", 1: "attack@0", 16: "control@7", 17: "debuff@0", 25: "buff@0", 33: "heal@0"}
    ids |= {48: "guard@7", 49: "attack_2", 54: "debuff_all", 56: "buff_3", 60: "heal_all"}
    ids |= {61: "charge_attack", 63: "charge_heal", 66: "charge_control", 68: "shield_magic"}
    ids |= {69: "earth", 72: "water", 73: "hide", 74: "swap", 75: "flee"}
    assert {number: ACTION_NAMES[number] for number in ids} == ids and len(ACTION_NAMES) == 76


@pytest.mark.parametrize(
    ("name", "special"),
    [
        ("sorcerer", "control@0 debuff@0 buff@0 shield_magic"),
        ("spiritmaster", "control@0 debuff@0 earth fire wind water"),
        ("bard", "control@0 buff@0 buff@1 buff_2 buff_all heal@1"),
        ("aede", "control@0 buff@0 buff@1 buff_2 buff_all heal@1"),
        ("cleric", "buff@0 buff@1 buff_2 buff_all heal@1 shield_magic shield_physical"),
        ("assassin", "control@0 debuff@0 buff@0 hide"),
        ("ranger", "control@0 debuff@0 buff@0 hide"),
        ("gladiator", "control@0 debuff@0 buff@0"),
        ("templar", "control@0 debuff@0 buff@0 shield_magic shield_physical"),
        ("gunslinger", "control@0 debuff@0 buff@0"),
        ("aethertech", "control@0 debuff@0 buff@0"),
    ],
)
def test_what_each_class_may_do(name, special):
    legal = Skirmish([name, "ranger"]).set(1, life=3).legal
    charges = {action for action in legal if action.startswith("charge")}
    assert legal - charges == {"wait", "attack@0", "guard@1", "swap", "flee", *special.split()}
    kinds = {action.split("@")[0] for action in special.split()} & {"control", "debuff", "heal"}
    assert charges == {f"charge_{kind}" for kind in {"attack", "defend", "buff", *kinds}}


def test_initiative():
    def order(*rolls, **rules):
        return Skirmish(["bard", "aede"], initiative=rolls, **rules).order[:3].tolist()

    assert order(10, 90, 50) == [1, FOE, 0]
    assert (order(50, 50, 1, 9), order(50, 50, 2, 9)) == ([1, 0, FOE], [0, 1, FOE])
    assert order(10, 90, 1, ambush="enemies") == [FOE, 1, 0]


def test_an_attack_is_a_contest_and_ties_are_rolled_again():
    assert Skirmish(["bard"]).do("attack@0", 51, 50).life[FOE] == 4
    assert Skirmish(["bard"]).do("attack@0", 49, 50).life[FOE] == 6
    assert Skirmish(["spiritmaster"]).do("attack@0", 50, 50, 7, 7, 99, 1).life[FOE] == 5
    assert Skirmish([{"class": "bard", "bonus": 10}]).do("attack@0", 40, 50, 21, 30).life[FOE] == 4


def test_fumbles_cost_the_next_turn():
    fight = Skirmish(["bard"]).do("attack@0", 5, 50).wait()
    assert (fight.actor, fight.round) == (FOE, 2)
    assert Skirmish(["bard"]).do("attack@0", 50, 5).actor == 0
    assert Skirmish(["bard"]).do("attack@0", 50, 6).actor == FOE


def test_criticals_earn_follow_ups_that_never_chain():
    fight = Skirmish(["bard"]).do("attack@0", 96, 97, 100, 99, 100, 1)
    assert (fight.life[0], fight.life[FOE], fight.stunned.any()) == (4, 4, False)
    boss = {"class": "gladiator", "attack_die": 150}
    assert Skirmish([boss]).do("attack@0", 145, 50).life[FOE] == 4
    assert Skirmish([boss]).do("attack@0", 146, 50, 60, 50).life[FOE] == 2


def test_a_follow_up_moves_on_when_its_target_has_fallen():
    fight = Skirmish(["bard"], ["aede", "aede"]).set(FOE, life=2).do("attack@0", 99, 9, 50, 9)
    assert (fight.present[FOE], fight.life[FOE + 1]) == (False, 4)


def test_charges_add_up_wait_and_replace_each_other():
    fight = Skirmish(["bard"]).do("charge_attack").wait().do("charge_attack").wait(3)
    assert (fight.do("attack@0", 31, 50).life[FOE], fight.charge[0]) == (4, 0)
    fight = Skirmish(["bard"]).do("charge_attack").wait().do("charge_defend")
    assert fight.do("attack@0", 50, 41).life[0] == 6
    assert fight.do("attack@0", 45, 50).life[FOE] == 6


@pytest.mark.parametrize(("total", "grade"), [(25, 0), (26, 1), (50, 1), (51, 2), (75, 2), (76, 3)])
def test_heals_buffs_and_debuffs(total, grade):
    assert Skirmish(["bard"]).set(0, life=1).do("heal@0", total).life[0] == 1 + grade
    assert Skirmish(["bard"]).do("buff@0", total).boost[0] == 5 * grade
    assert Skirmish(["ranger"]).do("debuff@0", total).boost[FOE] == -5 * grade


def test_a_boost_is_spent_whole_but_not_by_a_buff():
    fight = Skirmish(["bard"]).do("buff@0", 80).wait().do("buff@0", 40).wait()
    assert fight.boost[0] == 20
    assert (fight.do("attack@0", 31, 50).life[FOE], fight.boost[0]) == (4, 0)


def test_heals_stop_at_full_life_and_have_a_cooldown():
    fight = Skirmish(["cleric", "aethertech"]).set(0, life=5).set(1, life=2)
    assert "heal@1" not in fight.legal
    assert fight.do("heal@0", 99).life[0] == 6
    assert "heal@0" not in fight.set(0, life=1).wait(2).legal
    assert "heal@0" in fight.wait(3).legal


def test_control():
    fight = Skirmish(["sorcerer"], ["templar"]).set(FOE, shield=2).do("control@0", 99, 1)
    assert (fight.actor, fight.round, fight.life[FOE], fight.shield[FOE]) == (0, 2, 6, 2)
    assert "control@0" not in fight.legal and "control@0" in fight.wait(2).legal
    assert fight.do("control@0", 2, 99).actor == FOE
    assert "control@0" not in Skirmish(["sorcerer"]).set(FOE, stunned=True).legal


def test_areas_take_targets_in_order_at_a_price():
    def fight():
        return Skirmish(["bard"], ["aede"] * 3).set(FOE + 2, life=5)

    assert fight().do("attack_2", 60, 49, 51).life[FOE : FOE + 3].tolist() == [6, 6, 3]
    assert fight().do("attack_all", 60, 41, 39, 39).life[FOE : FOE + 3].tolist() == [4, 4, 5]
    assert Skirmish(["bard", "aede"]).do("buff_2", 65).boost[:2].tolist() == [5, 5]
    assert not {"attack_2", "attack_all"} & Skirmish(["bard"]).legal


@pytest.mark.parametrize(
    ("attacker", "stopped"), [("ranger", True), ("bard", False), ("aethertech", False)]
)
def test_a_shield_stops_one_attack_of_its_type(attacker, stopped):
    fight = Skirmish(["templar"], [attacker]).do("shield_physical")
    fight.do("attack@0", *([60] if stopped else [60, 10]))
    assert (fight.life[0], fight.shield[0]) == ((6, 0) if stopped else (4, 1))
    assert "shield_magic" not in fight.legal


def test_a_guard_intercepts_single_attacks_until_its_next_turn():
    def guarded():
        fight = Skirmish(["templar", "bard"]).do("guard@1")
        assert fight.actor == 0 and "guard@1" not in fight.legal
        return fight.wait(2)

    fight = guarded().do("attack@1", 60, 10)
    assert (fight.life[:2].tolist(), fight.actor) == ([4, 6], 1)
    assert guarded().do("attack_2", 70, 90, 10).life[:2].tolist() == [6, 4]
    assert guarded().set(0, stunned=True).do("attack@1", 60, 10).life[1] == 4
    assert guarded().wait(3).do("attack@1", 60, 10).life[1] == 4


@pytest.mark.parametrize(("name", "rounds"), [("ranger", 1), ("assassin", 2)])
def test_stealth_lasts_and_comes_once(name, rounds):
    fight = Skirmish([name]).do("hide")
    for _ in range(rounds):
        assert not {"attack@0", "control@0", "debuff@0"} & fight.legal
        assert "hide" not in fight.wait().legal
        fight.do("charge_attack")
    assert "attack@0" in fight.legal


def test_an_area_can_find_a_hidden_unit_and_attacking_reveals():
    assert Skirmish(["assassin"]).do("hide").do("attack_all", 60, 60).stealth[0] == 2
    found = Skirmish(["assassin"]).do("hide").do("attack_all", 60, 59, 10)
    assert (found.stealth[0], found.life[0]) == (0, 4)
    assert "attack@0" in Skirmish(["assassin"]).do("hide").wait().do("attack@0", 20, 30).legal


def test_the_heavy_weapon():
    fight = Skirmish(["gunslinger"]).do("swap")
    assert fight.actor == 0 and "swap" not in fight.legal
    assert fight.do("attack@0", 41, 50).life[FOE] == 4
    assert fight.do("attack@0", 41, 50).life[0] == 4
    assert Skirmish(["bard"]).do("swap").actor == FOE


def test_a_mech():
    fight = Skirmish(["aethertech"])
    assert fight.life[0] == 8
    fight.set(0, life=1).wait().do("attack@0", 60, 10)
    assert (fight.life[0], fight.max_life[0], fight.result) == (1, 1, 0)
    assert fight.do("attack@0", 69, 50).life[FOE] == 6
    on_foot = Skirmish(["bard", {"class": "aethertech", "mech": False}])
    assert on_foot.life[1] == 6 and "heal@1" in on_foot.set(1, life=2).legal


def test_a_pet():
    fight = Skirmish(["spiritmaster"]).do("wind")
    assert (fight.actor, fight.life[PET], fight.attack_die[PET]) == (FOE, 2, 110)
    assert not {"earth", "wind"} & fight.wait().legal and "buff@4" in fight.legal
    assert fight.do("control@0", 9, 50).actor == PET
    assert "buff@0" in fight.legal and not {"control@0", "swap", "flee", "buff@4"} & fight.legal
    assert fight.do("attack@0", 105, 50).life[FOE] == 5
    assert not fight.do("attack@4", 60, 10).present[PET]
    assert "earth" in fight.legal and "wind" not in fight.legal


def test_a_pet_plays_after_a_lost_turn_and_leaves_with_its_master():
    fight = Skirmish(["spiritmaster", "bard"]).do("earth").wait().do("control@0", 60, 10)
    assert fight.actor == PET
    assert not fight.set(0, life=2).wait(2).do("attack@0", 60, 10).present[PET]


def test_flight():
    fight = Skirmish(["bard", "aede"], escape_value=0.5).do("flee").set(1, life=2).wait()
    assert (fight.do("attack@1", 60, 10).result, fight.reward) == (LOSS, -0.75)
    stunned = Skirmish(["bard"]).do("flee").do("control@0", 60, 10).wait()
    assert (stunned.actor, stunned.fleeing[0]) == (0, False)
    assert "flee" not in Skirmish(["bard"], no_escape=True).legal


def test_the_end():
    won = Skirmish(["bard"]).set(FOE, life=2).do("attack@0", 99, 98)
    assert (won.result, won.reward, won.legal) == (WIN, 1, {"wait"})
    fight = Skirmish(["bard"], max_rounds=2).wait(3)
    assert (fight.result, fight.wait().result, fight.reward) == (0, CUT_OFF, 0)


def with_pet(spirit):
    return Skirmish(["spiritmaster"]).do(spirit).wait(2)


BOSS = {"class": "gladiator", "attack_die": 150, "defence_die": 150}


@pytest.mark.parametrize(
    ("fight", "targets", "chance"),
    [
        (lambda: Skirmish(["bard"]), 1, "1/2"),
        (lambda: Skirmish(["bard"]).do("charge_attack").wait(), 1, "1181/1982"),
        (lambda: Skirmish(["aethertech"]).set(0, wrecked=True), 1, "79/248"),
        (lambda: Skirmish(["bard"], ["templar"] * 3), 3, "79/248"),
        (lambda: Skirmish([BOSS]), 1, "199/298"),
        (lambda: Skirmish(["bard"], [BOSS]), 1, "99/298"),
        (lambda: with_pet("earth"), 1, "79/198"),
        (lambda: with_pet("fire"), 1, "89/198"),
        (lambda: with_pet("wind"), 1, "119/218"),
        (lambda: with_pet("water"), 1, "139/238"),
        (lambda: Skirmish(["bard"], ["ranger"]).set(FOE, stealth=1), 1, "13233/40000"),
    ],
)
def test_exact_chance_of_a_first_blow(fight, targets, chance):
    fight, dice = fight(), np.zeros(1, ENUMERATING_DICE)
    hits = _first_blow(fight.units, fight.battle, fight.setup.spirits, dice, fight.log, targets)
    assert hits == pytest.approx(float(Fraction(chance)), abs=1e-10)


def test_exact_chance_of_a_blow_and_its_follow_up():
    hits = Skirmish(["templar"]).set(0, shield=1).odds("attack@0", FOE)[0]
    assert hits[0b11] == pytest.approx(39 / 1600, abs=1e-9)


def test_exact_chances_of_a_buff():
    charged = Skirmish(["bard"]).do("charge_buff").wait().odds("buff@0", 0)[1]
    assert charged[:4] == pytest.approx([3 / 20, 1 / 4, 1 / 4, 7 / 20])
    assert with_pet("earth").odds("buff@0", 0)[1, :4] == pytest.approx([5 / 24] * 3 + [3 / 8])
