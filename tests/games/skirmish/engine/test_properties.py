import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from duel_agents.skirmish import evaluate
from duel_env.skirmish import Character, SkirmishChain, Teams, scenarios
from duel_env.skirmish.arena import SkirmishArena
from duel_env.skirmish.classes import CLASSES
from duel_env.skirmish.engine.actions import ACTION_NAMES, TOKENS
from duel_env.skirmish.engine.simulator import NO_SIDE, SECOND_SIDE
from duel_env.skirmish.engine.state import ACTS
from support import reference, sampling_error

pytestmark = pytest.mark.filterwarnings("ignore:.*can never play")

links = st.tuples(st.sampled_from(TOKENS), st.integers(1, 100))
chains = st.builds(SkirmishChain, st.lists(links, min_size=1, max_size=5).map(tuple))
characters = st.builds(
    Character,
    st.sampled_from(list(CLASSES)),
    chains,
    chains,
    life=st.none() | st.integers(1, 10**6),
    attack_die=st.none() | st.integers(20, 10**6),
    bonus=st.none() | st.integers(-(10**6), 10**6),
)
sides = st.lists(characters, min_size=1, max_size=4)
any_teams = st.builds(Teams, sides, sides, max_rounds=st.integers(1, 6))


@pytest.mark.parametrize("row", reference("skirmishes"), ids=lambda row: row["name"])
def test_simulation_agrees_with_the_reference(row):
    teams = scenarios()[row["name"]]
    for lineup, key in (
        (teams, "sheet"),
        (teams.with_chains(["att_2(100%) att(100%)"]), "all_out"),
    ):
        # The reference is itself simulated, to within 0.005.
        assert abs(evaluate(lineup, fights=100_000).score - row[key]) < 0.005 + 0.003


def test_simulation_does_not_depend_on_the_threads():
    assert evaluate("battle", fights=5_000, workers=1) == evaluate(
        "battle", fights=5_000, workers=3
    )


@settings(max_examples=60)
@given(any_teams, st.sampled_from([NO_SIDE, SECOND_SIDE]))
def test_every_fight_ends_under_legal_play(teams, scripted):
    arena, generator = SkirmishArena(teams, 8, scripted), np.random.default_rng(0)
    arena.start(0)
    ended = np.zeros(8, bool)
    for _ in range(3 * 16 * teams.max_rounds):
        masks = arena.masks()
        assert masks.any(axis=1).all()
        step = arena.step((generator.random(masks.shape) * masks).argmax(axis=1))
        assert not step.report["illegal"].any()
        assert step.observations.min() >= 0 and step.observations.max() <= 1
        assert ((arena.units["life"] >= 0) & (arena.units["life"] <= arena.units["max_life"])).all()
        if (ended := ended | step.terminated | step.truncated).all():
            break
    assert ended.all()


def first_actions(chain, fights=20_000):
    """What an ambushing gladiator's chain plays first, against two bards of whom one is hurt."""
    bards = [{"class": "bard"}, {"class": "bard", "life": 3}]
    teams = Teams(bards, [{"class": "gladiator", "behaviour": chain}], ambush="enemies")
    arena = SkirmishArena(teams, fights, events=2)
    arena.start(0)
    assert (arena.logs["what"][:, 1] == ACTS).all()
    actions, counts = np.unique(arena.logs["first"][:, 1], return_counts=True)
    return {ACTION_NAMES[a]: count / fights for a, count in zip(actions, counts, strict=True)}


def test_a_chain_skips_illegal_links_loops_and_aims_in_target_order():
    played = first_actions("soin(100%) att(20%) att_3(100%) controle(10%)")
    assert set(played) == {"attack@1", "control@0"}
    assert abs(played["attack@1"] - 0.2 / 0.28) < sampling_error(0.2 / 0.28, 20_000)


def test_a_chain_with_no_legal_link_waits():
    assert first_actions("soin(100%) att(0%)", 10) == {"wait": 1}
    assert first_actions("att(0.000000001%)", 10) == {"attack@1": 1}
