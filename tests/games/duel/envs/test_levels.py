"""The generator, `DuelLevels-v0`, and the observations that mean the same for any hero."""

import json
import zlib
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from hypothesis import given, settings

from duel_env import Hero, InputError, Matchup, Move, Power, level
from duel_env.duel.engine.observations import OBSERVATION_NAMES
from duel_env.duel.envs.arena import Arena
from duel_env.duel.hero import STATS
from duel_env.duel.levels import FIRST_TEST_LEVEL
from duel_training import make_sb3_env
from support import FIXTURES, any_hero, hero, sampling_error

LEVELS, DUEL = "duel_env:DuelLevels-v0", "duel_env:Duel-v0"
NAMES = ["bioman", "Bioman", "Bio Man", "Zoé", "勇者", "0", "@"]
NUMBERS = [0, 1, 2026, FIRST_TEST_LEVEL, 2**63 - 1]

pytestmark = pytest.mark.filterwarnings("error")


def generated():
    """A few sheets in full, and checksums of many more."""
    found = {f"@{name}": Hero.from_name(name).to_mapping() for name in NAMES}
    many = {"names": [Hero.from_name(f"hero {n}").to_mapping() for n in range(500)]}
    for difficulty in ("easy", "hard"):
        found |= {f"{difficulty} {n}": level(n, difficulty).to_mapping() for n in NUMBERS}
        many[difficulty] = [level(n, difficulty).to_mapping() for n in range(500)]
    return found | {name: zlib.crc32(json.dumps(each).encode()) for name, each in many.items()}


def test_the_generator_is_frozen():
    """If this fails, names and levels are no longer what users stored or published."""
    assert generated() == json.loads((FIXTURES / "generated-v0.json").read_text())


def test_a_name_is_one_hero_however_it_is_encoded():
    assert Hero.from_name("Zoe\u0301") == Hero.from_name("Zoé")
    assert Hero.from_name(7) == Hero.from_name(np.int64(7)) == Hero.from_name("7")
    assert len({replace(Hero.from_name(name), name="X") for name in NAMES}) == len(NAMES)
    for bad in ("", "  ", None, 1.5, True, "x" * 100_000, "\udc80"):
        with pytest.raises(InputError):
            Hero.from_name(bad)


def test_an_at_sign_names_a_generated_hero_unless_the_user_has_one():
    assert Matchup.of("@bioman", ["@Bio Man"]).opponents == (Hero.from_name("Bio Man"),)
    own = {"@bioman": hero(name="@bioman")}
    assert Matchup.of("@bioman", heroes=own).hero == own["@bioman"]
    with pytest.raises(InputError, match="unknown hero 'bioman'"):
        Matchup.of("bioman")


def test_easy_heroes_are_equal_and_hard_opponents_stronger():
    def means(difficulty):
        pairs = [level(n, difficulty).pairings[0] for n in range(600)]
        seats = [p.hero for p in pairs], [p.opponent for p in pairs]
        assert {power for heroes in seats for h in heroes for power in h.powers} == set(Power)
        return [[np.mean([getattr(h, stat) for h in heroes]) for stat in STATS] for heroes in seats]

    (own, equal), (same, strong) = means("easy"), means("hard")
    assert np.allclose(own, equal, rtol=0.06) and np.allclose(own, same, rtol=0.06)
    assert (np.delete(np.divide(strong, own), STATS.index("armour")) > 1.15).all()


@pytest.mark.parametrize("observation", OBSERVATION_NAMES)
@pytest.mark.parametrize("difficulty", ["easy", "hard"])
def test_a_level_plays_as_its_matchup_does_in_the_duel(difficulty, observation):
    how = {"observation": observation, "render_mode": "ansi"}
    env = gym.make(LEVELS, difficulty=difficulty, **how)
    for number in [*range(40), *NUMBERS]:
        duel = gym.make(DUEL, scenario=level(number, difficulty), **how)
        (seen, info), (expected, _) = (
            env.reset(seed=3, options={"level": number}),
            duel.reset(seed=3),
        )
        assert np.array_equal(seen, expected) and env.render() == duel.render()
        for turn in range(500):
            (seen, *ours, info), (expected, *theirs, _) = (
                e.step(turn**2 % 7 % 4) for e in (env, duel)
            )
            assert np.array_equal(seen, expected) and ours == theirs and info["level"] == number
            if any(ours[1:]):
                break
        assert env.render() == duel.render()


def drawn(envs):
    return envs.reset(seed=0)[1]["level"]


def test_levels_are_drawn_evenly_from_their_range_and_never_from_the_test_set():
    counts = np.bincount(drawn(gym.make_vec(LEVELS, 6_000, start_level=5, num_levels=3)))
    assert not counts[:5].any() and np.abs(counts[5:] / 6_000 - 1 / 3).max() < sampling_error(
        1 / 3, 6_000
    )
    unlimited = drawn(gym.make_vec(LEVELS, 2_000))
    assert len(set(unlimited)) == 2_000 and 0.99 < unlimited.max() / FIRST_TEST_LEVEL < 1
    last = FIRST_TEST_LEVEL - 1
    assert set(drawn(gym.make_vec(LEVELS, 200, start_level=last - 1))) == {last - 1, last}
    for too_far in (
        {"start_level": last + 1},
        {"start_level": last, "num_levels": 2},
        {"levels": [last + 1]},
    ):
        with pytest.raises(InputError, match="kept for testing"):
            gym.make(LEVELS, **too_far)


@pytest.mark.parametrize(
    "bad",
    [
        *({"difficulty": "medium"}, {"start_level": -1}, {"num_levels": 1.5}, {"levels": []}),
        *(
            {"levels": [1.0]},
            {"levels": [1, [2]]},
            {"levels": [1], "weights": [1, 2]},
            {"weights": [1]},
        ),
        *(
            {"levels": [1, 2], "weights": weights}
            for weights in ([0, 0], [-1, 2], [np.nan, 1], "ab")
        ),
    ],
)
def test_bad_arguments_are_refused(bad):
    for make in (gym.make, gym.make_vec):
        with pytest.raises(InputError):
            make(LEVELS, **bad)


def test_reset_picks_levels_and_a_bad_one_changes_nothing():
    envs = gym.make_vec(LEVELS, 3, start_level=50, num_levels=1)
    assert envs.reset(options={"level": 7})[1]["level"].tolist() == [7, 7, 7]
    picked = {"level": [1, None, 3], "reset_mask": np.array([True, True, False])}
    before, info = envs.reset(options=picked)
    assert info["level"].tolist() == [1, 50, 7]
    for bad in (-1, 2**63, 1.0, "7", [1, 2], [1, 2, -3], np.zeros((3, 1), int)):
        with pytest.raises(InputError, match="level"):
            envs.reset(seed=1, options={"level": bad})
    assert np.array_equal(envs.arena.observe(), before)
    sb3 = make_sb3_env(2, env_id=LEVELS, start_level=50, num_levels=1)
    sb3.set_options([{"level": 4}, {}])
    sb3.reset()
    assert [info["level"] for info in sb3.step(np.zeros(2, int))[3]] == [4, 50]


def test_the_levels_change_in_a_live_environment_from_each_next_fight():
    envs = gym.make_vec(LEVELS, 500, difficulty="easy", num_levels=1, render_mode="ansi")
    envs.reset(seed=0)
    twin = gym.make_vec(LEVELS, 500, difficulty="easy", num_levels=1, render_mode="ansi")
    twin.reset(seed=0)
    envs.difficulty, envs.start_level = "hard", 9
    moves = np.full(500, Move.ATTACK)
    assert np.array_equal(envs.step(moves)[0], twin.step(moves)[0])
    assert envs.render()[0] == twin.render()[0]
    for _ in range(100):
        info = envs.step(moves)[4]
    assert set(info["level"]) == {9}
    assert np.array_equal(
        envs.reset()[0][0], gym.make(DUEL, scenario=level(9), observation="relative").reset()[0]
    )

    envs.set_levels([3, 4, 8], weights=[1, 0, 3])
    envs.difficulty = "easy"
    levels = drawn(envs)
    assert set(levels) == {3, 8} and abs(np.mean(levels == 8) - 0.75) < sampling_error(0.75, 500)
    assert np.array_equal(drawn(gym.make_vec(EnvSpec.from_json(envs.spec.to_json()))), levels)
    with pytest.raises(InputError):
        envs.num_levels = -1
    assert np.array_equal(drawn(envs), levels)
    envs.num_levels = 2
    assert set(drawn(envs)) == set(drawn(gym.make_vec(envs.spec))) == {0, 1}


def test_the_list_and_its_weights_are_attributes_too():
    envs = gym.make_vec(LEVELS, 50, num_levels=2)
    assert envs.levels is None and envs.weights is None
    with pytest.raises(InputError, match="give `levels` too"):
        envs.weights = [1, 0]
    envs.levels, envs.weights = [3, 14], [0, 5]
    assert (envs.levels, envs.weights, envs.num_levels) == ((3, 14), (0, 1), 0)
    assert set(envs.reset(seed=0)[1]["level"]) == {14}
    envs.weights = [1, 0]
    assert set(envs.reset()[1]["level"]) == set(gym.make_vec(envs.spec).reset()[1]["level"]) == {3}
    with pytest.raises(InputError, match="not both"):
        gym.make(LEVELS, levels=[5, 6], num_levels=100)


def test_sb3_changes_the_levels_too():
    env = make_sb3_env(4, env_id=LEVELS)
    env.env_method("set_levels", [6])
    env.reset()
    assert {info["level"] for info in env.reset_infos} == {6}
    env.set_attr("num_levels", 1)
    env.reset()
    assert {info["level"] for info in env.reset_infos} == {0}
    with pytest.raises(InputError, match="for all of them"):
        env.env_method("set_levels", [6], indices=[0])


def named(arena, seat=0):
    names = OBSERVATION_NAMES[arena.observation]
    return dict(zip(names, arena.observe(seat).T, strict=True))


def test_hidden_depends_on_the_chain_only_through_the_moves_played():
    low = {"hp": 30, "damage": 9, "attack": 2}  # So that the Strategist fires.
    chains = "att(90%) def(10%)", "charge(30%) boule(80%) def(50%)"
    arenas = [
        Arena(
            Matchup.of(hero(behaviour=chain, **low), hero("strategist", behaviour=chain)),
            300,
            "hidden",
        )
        for chain in chains
    ]
    generator, spent = np.random.default_rng(0), 0
    for arena in arenas:
        arena.start(0)
    for _ in range(40):
        for seat in range(2):
            assert np.array_equal(*(arena.observe(seat) for arena in arenas))
            assert not np.array_equal(*(arena.observe(seat, "relative") for arena in arenas))
        spent += named(arenas[0])["opponent_strategist_spent"].sum()
        moves = generator.integers(4, size=(2, 300))
        report, _ = (arena.play(moves).report for arena in arenas)
        seen = named(arenas[0])
        for prefix, played in (("", report["move"]), ("opponent_", report["opponent_move"])):
            last = [seen[name] for name in seen if name.startswith(f"{prefix}last_")]
            assert np.array_equal(last, np.arange(5)[:, None] == played)
    assert spent


def test_relative_is_the_same_for_heroes_a_thousand_times_larger():
    def start(size):
        sheets = level(4).pairings[0]
        grown = [
            replace(each, powers=(), **{s: getattr(each, s) * size for s in STATS if s != "armour"})
            for each in (sheets.hero, sheets.opponent)
        ]
        arena = Arena(Matchup.of(*grown), 1, "relative")
        arena.start(0)
        arena.fighters["mana"], arena.fighters["life"] = (3 * size, 5 * size), (4 * size, 20 * size)
        return arena.observe()[0]

    assert np.allclose(start(12), start(12_000), atol=0.01)  # Ties and rounding differ a little.


@settings(max_examples=40)
@given(any_hero(12), any_hero(12))
def test_the_ratios_foretell_what_the_rules_do(a, b):
    plain = {Power.BERSERK, Power.ALWAYS_READY, Power.LAW_OF_THE_WEAKEST, Power.JUSTICE}
    a, b = (replace(each, powers=each.powers & plain) for each in (a, b))
    arena, generator = Arena(Matchup.of(a, b), 400, "relative"), np.random.default_rng(0)
    arena.start(0)
    surprise, clashes = 0.0, 0
    for _ in range(12):
        seen, life = named(arena), arena.fighters["life"][:, 1].copy()
        step = arena.play(generator.integers(4, size=(2, 400)))
        mine, theirs = step.report["move"], step.report["opponent_move"]
        left = arena.fighters["life"][:, 1]
        for move, reply, name, happened in (
            (Move.ATTACK, Move.CHARGE, "blow_kills", left == 0),
            (Move.FIREBALL, Move.CHARGE, "fireball_kills", left == 0),
            (Move.FIREBALL, Move.DEFEND, "guarded_fireball_kills", left == 0),
            (Move.ATTACK, Move.DEFEND, "blow_absorbed", left == life),
            (Move.FIREBALL, Move.DEFEND, "fireball_absorbed", left == life),
        ):
            rows = (mine == move) & (theirs == reply)
            assert np.array_equal(seen[name][rows], happened[rows]), name
        rows = (mine == Move.ATTACK) & (theirs == Move.ATTACK) & (seen["damage_size"] > 0)
        surprise += ((left < life) - seen["clash_chance"])[rows].sum()
        clashes += rows.sum()
    assert abs(surprise) <= 2.5 * clashes**0.5


@settings(max_examples=40)
@given(any_hero(1_000_000) | any_hero(6), any_hero(1_000_000) | any_hero(6))
def test_the_new_observations_stay_in_their_space(a, b):
    arena = Arena(Matchup.of(a, b), 16)
    arena.start(0)
    for _ in range(15):
        for kind in ("relative", "hidden"):
            assert 0 <= (seen := arena.observe(0, kind)).min() <= seen.max() <= 1
        arena.play(arena.choices())


def test_no_kind_of_observation_can_pass_for_a_stack_of_another():
    sizes = [len(names) for names in OBSERVATION_NAMES.values()]
    stacked = [size * frames for size in sizes for frames in range(1, 8)]
    assert len(set(stacked)) == len(stacked)


class Watching:
    """Its moves turn on all that it is shown."""

    def __init__(self, observation):
        self.observation = observation

    def probabilities(self, seen):
        weights = 1 + np.abs(np.sin(np.outer(seen @ np.arange(seen.shape[1]), [1, 2, 3, 4])))
        return weights / weights.sum(axis=1, keepdims=True)


OPPONENTS = {
    "a chain": "def(30%) charge(50%) boule(100%)",
    "a playbook": "if mana >= 4: boule\nelse: charge(50%) att(100%)",
    "a policy on full": Watching("full"),
    "a policy on relative": Watching("relative"),
}


@pytest.mark.parametrize("observation", ["relative", "full"])
@pytest.mark.parametrize("name", OPPONENTS)
def test_an_opponent_policy_plays_a_level_as_it_plays_that_matchup(name, observation):
    how = {"opponent_policy": OPPONENTS[name], "observation": observation, "render_mode": "ansi"}
    for number in range(6):
        [pairing] = level(number).pairings
        same = gym.make("duel_env:Duel-v0", hero=pairing.hero, opponent=pairing.opponent, **how)
        env = gym.make("duel_env:DuelLevels-v0", **how)
        assert np.allclose(env.reset(options={"level": number})[0], same.reset()[0])
        same.unwrapped.arena.dice[:] = env.unwrapped.arena.dice
        for turn in range(30):
            step, expected = env.step(turn % 4), same.step(turn % 4)
            assert np.allclose(step[0], expected[0]) and env.render() == same.render()
            if step[2] or step[3]:
                break


def test_each_level_draws_its_opponents_player_by_weight():
    pool = [("else: def", 3), ("att(100%)", 1), ("charge(100%)", 0)]
    made = gym.make_vec("duel_env:DuelLevels-v0", 4_000, opponent_policy=pool)
    envs = gym.make_vec(type(made.spec).from_json(made.spec.to_json()))
    envs.reset(seed=0)
    moves = envs.step(np.ones(4_000, int))[4]["opponent_move"]
    assert np.bincount(moves, minlength=3)[:3] / 4_000 == pytest.approx([0.25, 0.75, 0], abs=0.03)
