from itertools import pairwise

import numpy as np

from duel_agents import fight
from duel_env import Power
from duel_env.duel.rendering.drawing import draw_scene
from duel_env.duel.rendering.help import help_lines
from support import hero

GOLD, TRACK = (255, 213, 74), (221, 225, 232)
ATTACKER = hero(name="A", attack=9, behaviour="att(100%)")


def shows(scene, colour, box):
    return bool((np.array(draw_scene(scene).crop(box)) == colour).all(axis=2).any())


def test_the_dice_shown_are_those_that_decided_the_clash():
    scenes = fight(hero=ATTACKER, opponent=hero(name="B", hp=900, behaviour="att(100%)")).scenes
    rolls = set()
    for before, after in pairwise(scenes):
        a, b = (after.to_json()[side] for side in ("hero", "opponent"))
        assert (a["die"], b["die"]) == (9, 6) and 1 <= b["roll"] <= 6
        assert (b["life"] < before.sides[1].state.life) == (a["roll"] > b["roll"])
        assert f"A rolls {a['roll']} on a d9" in str(after)
        rolls.add(a["roll"])
    assert len(rolls) > 5 and scenes[0].to_json()["hero"]["roll"] is None


def test_a_power_is_lit_as_it_fires_and_the_winner_at_the_end():
    monk = hero("wing_tsun", name="B", behaviour="def(50%) charge(100%)")
    scenes = fight(hero=ATTACKER, opponent=monk, seed=1).scenes
    assert "B: attack 6, damage 4, armour 2, mana speed 5; powers: wing tsun." in str(scenes[0])
    lit = [shows(scene, GOLD, (336, 74, 640, 112)) for scene in scenes]
    assert lit == ["Wing tsun: " in str(scene) for scene in scenes] and len(set(lit)) == 2
    left = 336 * (scenes[-1].outcome == "loss")
    crowned = [shows(scene, GOLD, (left, 24, left + 304, 52)) for scene in scenes]
    assert crowned == [False] * (len(scenes) - 1) + [True]


def test_stun_is_drawn_only_for_a_hero_who_can_be_stunned():
    start = fight(hero=hero("stunner"), opponent=hero()).scenes[0]
    assert [shows(start, TRACK, (left, 193, left + 120, 209)) for left in (24, 336)] == [
        False,
        True,
    ]


def test_the_help_explains_every_power_held():
    start = fight(hero=hero(*Power), opponent=hero(name="B")).scenes[0]
    assert sum(line.startswith("  ") and ": " in line for line in help_lines(start)) == len(Power)
    assert draw_scene(start).size == (640, 400)
