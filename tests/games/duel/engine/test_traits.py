"""What is told of the rules outside the engine is true of them."""

import numpy as np
import pytest

from duel_env import InputError, Matchup, Power, Rules, action_masks
from duel_env.duel.engine.traits import HEALS_AGAIN, TRAITS
from duel_env.duel.envs.arena import Arena
from support import hero


def random_turns(matchup):
    """After each turn: the arena, and its fighters as they were and as they are."""
    arena = Arena(matchup, 1_000)
    arena.start(0)
    for _ in range(150):
        before = arena.fighters.copy()
        played = arena.play(arena.choices()).played
        yield arena, before[played], arena.fighters[played]


def watch(power, max_mana):
    own = hero(power, hp=12, max_mana=max_mana, mana_speed=3)
    foe = hero("born_mage" if power is not Power.BORN_MAGE else "pistol", hp=25)
    _, *moments = zip(*random_turns(Matchup.of(own, foe)), strict=True)
    return map(np.concatenate, moments)


@pytest.mark.parametrize("power", Power)
def test_the_table_of_traits(power):
    traits = TRAITS[power]
    before, after = watch(power, max_mana=12)
    me, foe = after.T
    status = ("stun_points", "stunned", "taunt_role", "rises", "spent", "powers")
    assert traits.adds_state == any((before[name] != after[name]).any() for name in status)
    assert traits.once == me["spent"].any()
    assert traits.heals == (me["life"] > before["life"][:, 0]).any()
    assert traits.rises == me["rises"].max()
    assert traits.learns == (me["powers"] != power.bit).any()
    assert traits.erases == (foe["powers"] == 0).any()
    assert traits.multiplier == me["charged"].max() / 3
    if power.bit & HEALS_AGAIN:
        works = [list(watch(power, Rules.healing_divisor - less))[1]["used"] for less in (0, 1)]
        assert [(used & power.bit).any() for used in works] == [True, not traits.heals_from_mana]


@pytest.mark.parametrize("max_mana", [1, 7, 1_000_000])
def test_masks_from_observations_and_forced_moves(max_mana):
    own = hero(max_mana=max_mana, mana_speed=max_mana, hp=10**6)
    forced = np.zeros(1_000, bool)
    for arena, *_ in random_turns(Matchup.of(own, hero("stunner", "taunt", hp=10**6))):
        me = arena.fighters[:, 0]
        masks, untaunted = arena.masks(), me["taunt_role"] == 0
        assert np.array_equal(action_masks(arena.observe())[untaunted], masks[untaunted])
        for kind in ("full", "relative", "hidden"):
            assert np.array_equal(action_masks(arena.observe(kind=kind)), masks)
        assert np.array_equal(arena.forced(), me["stunned"] | ~untaunted)
        forced |= arena.forced()
    assert forced.any()


def test_masks_keep_the_shape_of_a_batch_and_refuse_what_is_no_observation():
    empty, full = [1, 0, 0, 0, 1, 0, 0, 0], [1, 1, 0, 0, 1, 0, 0, 0]
    assert action_masks(empty).tolist() == [True, True, True, False]
    assert action_masks([[full, empty]]).tolist() == [[[1, 1, 0, 1], [1, 1, 1, 0]]]
    assert action_masks(np.empty((0, 8))).shape == (0, 4)
    for wrong in (empty[:7], "attack", 1, [-1, *empty[1:]], [np.nan] * 8):
        with pytest.raises(InputError, match="an observation of a duel"):
            action_masks(wrong)
