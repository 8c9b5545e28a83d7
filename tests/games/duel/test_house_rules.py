import json
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from hypothesis import given, settings

import duel_agents
import duel_env
from duel_agents import TableAgent, best_response, evaluate, minimax
from duel_env import InputError, Matchup, Rules, level, load_rules
from duel_env.duel.decode import recall_fighters
from duel_env.duel.envs.arena import Arena
from duel_env.duel.rules import HOUSE_RULES
from support import ROOT, SMALL, TINY, any_hero, any_rules, hero, reference, sampling_error, small

CASES = reference("house-rules")
UP = {"armour_rounding": "up"}


def test_the_reference_has_every_rule():
    assert {name for case in CASES for name in case["rules"]} == set(HOUSE_RULES)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["label"])
def test_exact_and_simulated_scores_give_the_reference(case):
    where = {name: case[name] for name in ("hero", "opponent", "rules")}
    exact = evaluate(method="exact", **where)
    simulated = evaluate(method="simulate", fights=100_000, **where)
    for result in ("win", "draw", "loss"):
        assert getattr(exact, result) == pytest.approx(case[result], abs=1e-6)
        error = sampling_error(case[result], 100_000)
        assert getattr(simulated, result) == pytest.approx(case[result], abs=error)
    assert best_response(**where).score == pytest.approx(case["best_response"], abs=1e-6)


def test_each_default_is_the_first_reading_and_the_docs_list_each_rule():
    page = (ROOT / "docs" / "reference" / "rules.md").read_text()
    for name, rule in HOUSE_RULES.items():
        assert rule.readings[:1] in ((), (getattr(Rules(), name),))
        assert f"| `{name}` |" in page


@given(any_rules)
def test_rules_come_back_from_their_data(rules):
    assert Rules.of(json.loads(json.dumps(rules.to_mapping()))) == rules
    assert pickle.loads(pickle.dumps(rules)) == rules
    assert len(rules.sentences) == len(rules.to_mapping())


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"armor_roundin": "up"}, "did you mean 'armour_rounding'"),
        ({"armour_rounding": "sideways"}, "rule armour_rounding: .*down, nearest, up"),
        ({"justice_divisor": 1}, "rule justice_divisor: .*from 2 to 1,000"),
        ({"critical_one_in": True}, "rule critical_one_in"),
        ({"taunter_defends": "maybe"}, "rule taunter_defends"),
        ({"critical_one_in": 3, "Critical one in": 4}, "given twice"),
    ],
)
def test_a_bad_rule_is_named(given, named):
    for make in (lambda: Rules(**given), lambda: gym.make("duel_env:Duel-v0", rules=given)):
        with pytest.raises(InputError, match=named):
            make()


def test_a_file_of_rules_as_people_type_it(tmp_path):
    (path := tmp_path / "ours.yaml").write_text("Armour rounding: Up\ntaunter-defends: non\n")
    assert load_rules(path) == Rules(armour_rounding="up", taunter_defends=False)
    (path := tmp_path / "ours.json").write_text(json.dumps({"format": 1, "rules": UP}))
    assert load_rules(path) == Rules(**UP)


@pytest.mark.parametrize("name", ["Duel-v0", "DuelLevels-v0", "DuelText-v0"])
def test_a_spec_records_the_rules(name):
    env = gym.make(f"duel_env:{name}", rules=Rules(**UP))
    again = gym.make(EnvSpec.from_json(env.spec.to_json())).unwrapped
    assert again.arena.source.pairings[0].rules == Rules(**UP)
    assert "rules" not in gym.make(f"duel_env:{name}").spec.kwargs


def test_a_curriculum_keeps_the_rules():
    pool = gym.make("duel_env:Duel-v0", scenario=Matchup.of(rules=UP)).unwrapped
    levels = duel_env.parallel_env(difficulty="easy", rules=UP)
    pool.set_pool(scenario="berserkers")
    levels.set_levels([3])
    for env in (pool, levels):
        env.reset(seed=0)
        assert (env.arena.fighters["rules"] == Rules(**UP).record).all()
        assert env.arena.pairing(0).rules == env.rules == Rules(**UP)
        with pytest.raises(InputError, match="cannot be changed"):
            env.rules = None
    assert gym.make(pool.spec).unwrapped.rules == Rules(**UP)
    with pytest.raises(InputError, match="other rules"):
        pool.set_pool(scenario=Matchup.of(rules={"critical_one_in": 2}))


@settings(max_examples=10)
@given(any_rules)
def test_levels_play_as_their_matchups_do(rules):
    for number in range(12):
        drawn = gym.make_vec("duel_env:DuelLevels-v0", 1, observation="full", rules=rules)
        seen, _ = drawn.reset(seed=0, options={"level": number})
        named = Arena(level(number, rules=rules), 1, "full")
        named.start(0)
        assert np.array_equal(seen, named.observe())
        assert np.array_equal(drawn.arena.fighters["rules"], named.fighters["rules"])


@settings(max_examples=30)
@given(any_hero(30), any_hero(30), any_rules)
def test_the_full_observation_still_gives_the_state(own, foe, rules):
    own, foe = (hero(*h.powers | {"justice"}, hp=h.hp, max_mana=h.max_mana) for h in (own, foe))
    arena = Arena(Matchup.of(own, foe, rules=rules), 20, "full")
    arena.start(0)
    for _ in range(5):
        recalled = recall_fighters(arena.observe())
        for name in ("hp", "life", "mana"):
            assert np.array_equal(recalled[name], arena.fighters[name])
        arena.play(arena.choices())


def test_two_judges_compare_the_lives_of_their_sheets():
    both = hero("justice", hp=12), hero("justice", hp=10)
    first = duel_agents.fight(hero=both[0], opponent=both[1], rules={"justice_lowers_hp": True})
    assert [side.state.hp for side in first.scenes[0].sides] == [8, 10]
    assert "starts with 4 life less" in str(first)
    assert "House rules: justice_lowers_hp=true." in str(first)


def test_rolled_pestilence_has_room_for_a_die_far_above_the_mana():
    where = {"rules": {"pestilence_from": "rolled"}}
    where["hero"] = small("pestilence", hp=3, max_mana=1, mana_speed=300)
    where["opponent"] = small("pestilence", hp=4, max_mana=1, mana_speed=280)
    exact = evaluate(method="exact", memory_mb=20_000, **where)
    simulated = evaluate(method="simulate", **where)
    assert simulated.score == pytest.approx(exact.score, abs=sampling_error(0.5, 200_000))


def test_a_solved_agent_keeps_its_rules_and_plays_no_others(tmp_path):
    best = best_response(**SMALL, rules=UP)
    best.save(tmp_path / "best.npz")
    loaded = TableAgent.load(tmp_path / "best.npz")
    assert evaluate(loaded).score == pytest.approx(best.score, abs=1e-6)
    assert json.loads(np.load(tmp_path / "best.npz")["about"].item())["format"] == 2
    assert evaluate(loaded, **SMALL).score == pytest.approx(best.score, abs=1e-6)
    with pytest.raises(InputError, match="solved under armour_rounding=up"):
        evaluate(loaded, **SMALL, rules=Rules())


@pytest.mark.slow
def test_minimax_looks_ahead_by_the_rules_of_its_fight():
    rules = {"critical_one_in": 1, "critical_multiplier": 10}
    matchup = Matchup.of(small("critical_hits"), small(), minimax(), rules=rules)
    assert matchup.pairings[0].opponent_policy is minimax(rules=rules) is not minimax()
    arena = Arena(matchup)
    arena.start(0)
    told, untold = (
        arena.probabilities(minimax(), 1),
        minimax().probabilities(arena.observe(1, "full")),
    )
    assert np.abs(told - untold).sum() > 0.2


def test_optima_are_those_of_the_rules():
    how = {"difficulty": TINY, "levels": range(4), "fights": 10}
    usual, other = (duel_agents.evaluate_levels(rules=rules, **how) for rules in (None, UP))
    solved = [best_response(scenario=level(number, TINY, UP)).score for number in range(4)]
    assert [each.optimum for each in other.levels] == pytest.approx(solved)
    assert usual.optimum != other.optimum
    assert other.to_json()["rules"] == UP
    assert "rules" not in usual.to_json()
    assert "House rules: armour_rounding=up." in str(other.report())


def test_shipped_optima_are_not_used_under_other_rules():
    number, rules = 1000000000046, UP | {"critical_one_in": 2}
    [scored] = duel_agents.evaluate_levels(
        difficulty="easy", levels=[number], fights=10, rules=rules
    ).levels
    assert scored.optimum == pytest.approx(
        best_response(scenario=level(number, "easy", rules)).score
    )
    assert scored.optimum != pytest.approx(best_response(scenario=level(number, "easy")).score)


def test_a_text_agent_is_told_the_house_rules():
    prompt, _ = gym.make("duel_env:DuelText-v0", rules=UP).reset(seed=0)
    assert "Damage divided by armour is rounded up." in prompt
