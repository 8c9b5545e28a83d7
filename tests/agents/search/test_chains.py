import threading
import time
from collections import OrderedDict
from dataclasses import replace
from unittest.mock import create_autospec

import numpy as np
import pytest
from hypothesis import given, settings

from duel_agents import Budget, Score, best_chain, counter_chains, evaluate, robust_chain
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.search.chains.geometry import SINGLE_MOVES, distance
from duel_agents.search.chains.objective import Objective
from duel_agents.search.chains.search import choose_chain, search_chain
from duel_agents.search.chains.settings import FULL_SEARCH, shorter_search
from duel_agents.simulation.duel import play_out
from duel_agents.simulation.scripted import ChainTrials
from duel_agents.solver import space
from duel_agents.solver.policy_evaluation import exact_score
from duel_env import Chain, Hero, Matchup, load_heroes
from duel_env.duel.matchup import Pairing
from duel_env.jit.tally import TURNS
from support import CASES, QUICK, ROOT, SMALL, any_hero, hero, playbooks, reference, small


@pytest.mark.slow
@pytest.mark.parametrize("name", ["berserkers", "quick-draw", "counters"])
def test_the_best_chain_reaches_the_reference(name):
    [row] = [row for row in reference("scenarios") if row["name"] == name]
    found = best_chain(scenario=name)
    assert found.result.method == "exact" and found.score > row["best_chain"] - 0.001
    assert all(percent.is_integer() for _, percent in found.chain.links)
    assert evaluate(str(found.chain), scenario=name).score == found.score


def test_a_sharp_peak_is_kept_beside_a_broad_hill():
    stats = {"hp": 35, "damage": 2, "max_mana": 10, "mana_speed": 6}
    own = hero("critical_hits", "strategist", **stats)
    stats |= {"hp": 25, "attack": 10, "max_mana": 9, "mana_speed": 7}
    foe = hero("pistol", **stats, behaviour="att(20%) boule(23%) charge(43%) def(23%)")
    assert str(best_chain(hero=own, opponent=foe, method="simulate").chain) == "att(100%)"


def test_a_ridge_that_one_more_move_ruins_is_climbed():
    own = Hero("A", 772, 31, 33, 5, 192, 11, "att(100%)", ["healing", "taunt", "padawan"])
    foes = [
        Hero(
            "B",
            553,
            11,
            16,
            7,
            155,
            44,
            "def(12%) att(27%) charge(45%) boule(24%)",
            ["born_mage", "strategist"],
        ),
        Hero(
            "C",
            426,
            31,
            27,
            8,
            33,
            59,
            "def(10%) boule(36%) charge(62%) att(75%)",
            ["wing_tsun", "fatality", "hypnotist"],
        ),
        Hero(
            "D",
            651,
            51,
            26,
            1,
            210,
            43,
            "def(20%) att(53%) boule(62%) charge(44%)",
            ["equilibrium"],
        ),
    ]
    # A separate search found def(76%) att(100%), at 0.9595. The grid's def(67%) scores 0.941.
    assert best_chain(hero=own, opponent=foes, counters=False).score > 0.955


def test_large_heroes_get_an_interval():
    giant = hero(hp=1_000, max_mana=300, mana_speed=100, damage=40)
    found = best_chain(hero=giant, opponent=giant, budget=QUICK)
    assert found.result.method == "simulate" and found.result.ci95[0] > 0.55
    assert found.counters[0].result.ci95[1] < found.score


def test_the_counter_of_the_first_duels_best_chain():
    [counter] = counter_chains("charge(63%) boule(56%)", method="exact", budget=QUICK)
    assert counter.chain.distribution.attack > 0.9
    assert counter.result.score == pytest.approx(0.05, abs=0.01)


def test_a_robust_chain_holds_where_the_best_one_falls():
    robust, best = robust_chain(budget=QUICK, **SMALL), best_chain(budget=QUICK, **SMALL)
    assert robust.score == robust.counters[0].result.score > best.counters[0].result.score
    for reply in ("att(100%)", "def(50%) att(100%)", "charge(100%)", "att(50%) boule(100%)"):
        assert evaluate(robust.chain, opponent_policy=reply, **SMALL).score > robust.score - 0.01


def test_intervals_cover_the_true_score_95_times_in_100():
    generator = np.random.default_rng(0)
    for chances, truth in (((0.3, 0.2, 0.5), 0.4), ((0.98, 0, 0.02), 0.98)):
        tallies = [
            np.array([[0, *counts, 0]]) for counts in generator.multinomial(400, chances, 2_000)
        ]
        intervals = [Score.from_tallies(tally).ci95 for tally in tallies]
        assert 0.93 < np.mean([low <= truth <= high for low, high in intervals]) < 0.98
    low, high = Score.from_tallies(np.array([[0, 10, 0, 0, 0]])).ci95
    assert low < 0.8 and high == 1


def test_a_search_can_skip_its_counters():
    whole, quick = (best_chain(budget=QUICK, counters=each, **SMALL) for each in (True, False))
    assert whole.counters and quick == replace(whole, counters=())


def test_a_search_needs_one_exact_score(monkeypatch):
    monkeypatch.setattr(Evaluator, "solve", solve := create_autospec(Evaluator.solve))
    solve.side_effect = lambda judge, matchup: exact_score(matchup, judge.budget)
    [row] = [row for row in reference("scenarios") if row["name"] == "first-duel"]
    assert best_chain(counters=False).score > row["best_chain"] - 0.001
    assert solve.call_count == 1


@given(any_hero(20), any_hero(20), any_hero(20), playbooks(20))
@settings(max_examples=25)
def test_chains_tried_together_tally_as_they_do_on_a_sheet(own, foe, other, playbook):
    pairings = [Pairing(own, foe), Pairing(own, other, None, playbook), Pairing(foe, own)]
    chains, budget = [each.behaviour for each in (foe, other)], Budget(max_turns=60)
    shares = np.array([chain.distribution for chain in chains])
    together = ChainTrials(pairings, budget).play(shares, 40, np.array([5, 6, 7]))
    for chain, tallies in zip(chains, together, strict=True):
        written = [pairing.played_by(chain) for pairing in pairings]
        assert np.array_equal(tallies, play_out(written, 40, [5, 6, 7], budget))


def test_a_robust_chains_score_is_that_against_its_counter():
    found = robust_chain(budget=QUICK, **SMALL)
    again = evaluate(found.chain, opponent_policy=found.counters[0].chain, **SMALL)
    assert again.to_json() == pytest.approx(found.result.to_json(), abs=1e-7)


LEAGUE = load_heroes(ROOT / "examples" / "league.csv")


def test_one_link_is_enough_where_it_wins_as_often():
    found = best_chain(hero="Grunt", opponent="Pendule", heroes=LEAGUE, counters=False)
    assert str(found.chain) == "att(100%)" and found.score > 0.999


def test_it_says_when_no_chain_wins_and_when_nearly_any_does():
    lost = best_chain(hero="Bioman", opponent="Miasme", heroes=LEAGUE, budget=QUICK)
    assert lost.outlook == "none wins" and len(lost.chain.links) == 1
    assert best_chain(hero=hero(), opponent=small(), budget=QUICK).outlook == "nearly any wins"
    assert best_chain(budget=QUICK, **SMALL).outlook is None


@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_a_chain_has_no_idle_link_and_ends_at_100(method):
    found = best_chain(scenario="berserkers", method=method, counters=False)
    assert [percent for _, percent in found.chain.links[1:]] == [100]
    sheet = evaluate(scenario="berserkers", method="exact").score
    assert found.sheet.score == pytest.approx(sheet, abs=0.004)
    assert found.gain.value == found.score - found.sheet.score > 0


def test_a_link_is_dropped_only_if_it_earns_nothing():
    def chosen(*texts, **where):
        objective = Objective.of(Matchup.of(**where))
        rivals = [*map(Chain.parse, texts), *SINGLE_MOVES[1:]]
        how = {"settings": FULL_SEARCH, "seed": 0, "budget": Budget()}
        return str(choose_chain(objective, SINGLE_MOVES[0], rivals, **how))

    plain = "def(64%) att(100%)"
    assert chosen("def(19%) att(13%)", plain, scenario="berserkers") == plain
    plain = "charge(75%) boule(100%)"
    assert chosen("charge(75%) boule(99%) def(1%)", plain) == plain


@pytest.fixture
def turns_played(monkeypatch):
    counts, play = [], ChainTrials.play

    def counting(*arguments):
        counts.append(int((tallies := play(*arguments))[..., TURNS].sum()))
        return tallies

    monkeypatch.setattr(ChainTrials, "play", counting)
    return counts


def test_a_search_spends_its_turns_where_the_result_is_in_doubt(turns_played):
    def turns(**where):
        turns_played.clear()
        best_chain(method="simulate", counters=False, **where)
        return sum(turns_played)

    even, one_sided = turns(scenario="first-duel"), turns(hero=hero(attack=40), opponent=hero())
    assert 3 * one_sided < even < Budget().search_turns / 2


def test_fights_go_to_the_opponents_whose_results_vary():
    pool = Objective.of(Matchup.of(scenario="first-duel", opponent=["Monk", "Brawler"]))
    fights = pool.fights_for(0.01, deviations := np.array([0.5, 0.1]))
    assert fights[0] == pytest.approx(5 * fights[1])
    assert pool.error(deviations / fights**0.5) == pytest.approx(0.01)


@pytest.mark.parametrize("start", ["def(59%) att(100%)", "boule(100%)"])
def test_a_shorter_search_ends_on_the_best_hill_wherever_it_starts(start):
    objective = Objective.of(Matchup.of(scenario="berserkers"))
    how = {"settings": shorter_search(0.2), "seed": 0, "budget": Budget()}
    found = search_chain(objective, Chain.parse(start), **how)
    assert distance(found, Chain.parse("def(59%) att(100%)")) < 0.25


def case(name):
    return dict(zip(("hero", "opponent"), load_heroes(CASES / f"{name}.csv").values(), strict=True))


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
def test_a_slow_loss_that_looks_like_a_stalemate_does_not_hide_the_best_chain(seed):
    """A separate implementation scores def(90%) charge(100%) at 0.27. At 96% it never wins."""
    found = best_chain(**case("no-chain-wins"), counters=False, seed=seed)
    assert found.score == pytest.approx(0.27, abs=0.015) and found.outlook is None


def test_a_hero_keeps_a_chain_that_no_other_beats():
    where = case("better-as-written")
    found = best_chain(**where, counters=False)
    assert found.chain == where["hero"].behaviour and found.gain.value == 0
    assert found.score == pytest.approx(0.935, abs=0.006)
    assert "No chain found is clearly better" in str(found.report())


def test_a_search_with_hardly_any_turns_still_meets_the_sheet_and_each_single_move():
    rough = {"counters": False, "budget": Budget(search_turns=1), "method": "simulate"}
    assert best_chain(**case("better-as-written"), **rough).score > 0.92
    assert str(best_chain(hero="Grunt", opponent="Pendule", heroes=LEAGUE, **rough).chain) == (
        "att(100%)"
    )


def test_a_peak_between_the_points_of_the_grid_is_found():
    """Attacking on 38%, 50% and 68% of the turns not spent defending scores 0.25, 0.13 and 0.20."""
    own = Hero("A", 655, 16, 30, 3, 282, 41, "att(100%)", ["healing"])
    chain = "boule(67%) charge(64%) def(19%) att(38%)"
    foe = Hero("B", 812, 57, 25, 3, 199, 55, chain, ["berserk"])
    assert best_chain(hero=own, opponent=foe, counters=False).score > 0.235


@pytest.mark.parametrize("seed", [0, 3])
def test_a_stalemate_that_ends_in_a_loss_does_not_hide_a_chain_that_wins(seed):
    """With def(95%) charge(100%), the first dies after millions of turns. Seed 3 climbs to it."""
    own = Hero("A", 479, 78, 29, 7, 183, 18, "att(100%)", ["healing"])
    chain = "def(16%) att(3%) boule(15%) charge(30%)"
    foe = Hero("B", 839, 76, 43, 8, 63, 33, chain, ["berserk", "healing", "born_mage"])
    assert best_chain(hero=own, opponent=foe, counters=False, seed=seed).result.win > 0.5


def test_states_whose_listing_outlasts_the_search_are_listed_only_once(monkeypatch):
    searched = threading.Event()
    listed = []
    list_states = space.reachable_states
    score = Evaluator.score

    def after_the_search(start, *arguments):
        listed.append(int(start["hp"][0]))
        assert searched.wait(60)
        time.sleep(0.2)
        return list_states(start, *arguments)

    def noting(*arguments):
        searched.set()
        return score(*arguments)

    monkeypatch.setattr(space, "reachable_states", after_the_search)
    monkeypatch.setattr(space, "_recent", OrderedDict())
    monkeypatch.setattr(Evaluator, "score", noting)
    found = best_chain(method="exact", budget=QUICK.but(workers=2), **SMALL)
    assert found.result.method == "exact"
    assert listed.count(SMALL["hero"].hp) == 1
