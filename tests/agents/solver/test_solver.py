from dataclasses import replace

import numpy as np
import pytest

from duel_agents import (
    TableAgent,
    TooLargeError,
    best_response,
    evaluate,
    exploitability,
    nash,
    tabulate,
)
from duel_env import InputError, InputWarning, Matchup, Move
from duel_env.duel.envs.arena import Arena
from support import SMALL, Fixed, hero, reference, sampling_error, small

SCENARIOS = {row["name"]: row for row in reference("scenarios")}


@pytest.mark.parametrize("row", reference("matchups"), ids=lambda row: row["label"])
def test_reference_matchups(row):
    where = {"hero": row["hero"], "opponent": row["opponent"]}
    score, best = evaluate(method="exact", **where), best_response(**where)
    expected = [row[key] for key in ("win", "draw", "loss", "best_response")]
    assert [score.win, score.draw, score.loss, best.score] == pytest.approx(expected, abs=1e-6)
    assert best.regret(best) == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("name", SCENARIOS)
def test_reference_scenarios(name):
    row, sheet, best = SCENARIOS[name], evaluate(scenario=name), best_response(scenario=name)
    assert sheet.method == "exact" and sheet.ci95 is None
    assert (sheet.score, best.score) == pytest.approx(
        (row["sheet"], row["best_response"]), abs=1e-5
    )
    played = evaluate(best, scenario=name, method="simulate", fights=3_000)
    assert abs(played.score - best.score) < sampling_error(best.score, 3_000) and not played.stalls


@pytest.mark.slow
@pytest.mark.parametrize("name", ["quick-draw", "first-duel"])
def test_reference_equilibria(name):
    solved = nash(scenario=name)
    assert solved.lower - 2e-3 <= SCENARIOS[name]["nash"] <= solved.upper + 2e-3
    assert solved.lower <= solved.score <= solved.upper < solved.lower + 2e-3


def test_a_mirror_with_stalling_is_bounded_closely_around_a_half():
    solved = nash(scenario="berserkers")
    assert solved.lower <= 0.5 <= solved.upper < solved.lower + 2e-3
    assert solved.score == pytest.approx(0.5, abs=1e-6)


def test_the_nash_bounds_are_best_responses_even_when_time_runs_out():
    solved = nash(time_limit=0, tolerance=0, **SMALL)
    swapped = {"hero": SMALL["opponent"], "opponent": SMALL["hero"]}
    assert best_response(opponent_policy=solved.opponent, **SMALL).score == pytest.approx(
        solved.upper
    )
    assert 1 - best_response(opponent_policy=solved.hero, **swapped).score == pytest.approx(
        solved.lower
    )


def test_an_equilibrium_against_several_is_that_of_each_duel(tmp_path):
    hero, others = SMALL["hero"], [SMALL["opponent"], small("berserk", name="Ox", hp=9)]
    solved = nash(hero=hero, opponent=others)
    alone = {other.name: nash(hero=hero, opponent=other).score for other in others}
    assert {name: each.score for name, each in solved.against.items()} == pytest.approx(alone)
    assert (
        solved.score == pytest.approx(np.mean([*alone.values()]))
        and np.ptp([*alone.values()]) > 0.1
    )
    answer = best_response(hero=hero, opponent=others, opponent_policy=solved.opponent)
    assert answer.score == pytest.approx(solved.upper)
    solved.hero.save(tmp_path / "nash.npz")
    saved = TableAgent.load(tmp_path / "nash.npz")
    assert exploitability(saved, hero=hero, opponent=others) == pytest.approx(
        solved.score - solved.lower, abs=1e-6
    )
    each = [exploitability("att(100%)", hero=hero, opponent=other) for other in others]
    assert exploitability("att(100%)", hero=hero, opponent=others) == pytest.approx(np.mean(each))


def test_exploitability():
    solved = nash(**SMALL)
    assert exploitability(solved.hero, **SMALL) < 1e-3
    # A hero who only ever defends loses for certain.
    assert exploitability("def(100%)", **SMALL) == pytest.approx(solved.score)


def test_functions_policies_pools_and_agents_are_scored_exactly():
    def score(agent=None, **more):
        return evaluate(agent, method="exact", **SMALL, **more).score

    assert score(lambda seen: Move.ATTACK) == pytest.approx(score("att(100%)"))
    assert score(lambda seen: [0.5, 0, 0.5, 0]) == pytest.approx(score("att(50%) charge(100%)"))
    pool = [("att(100%)", 1), (Fixed(0, 0, 1, 0), 3)]
    apart = score(opponent_policy="att(100%)"), score(opponent_policy="charge(100%)")
    assert score(opponent_policy=pool) == pytest.approx(0.25 * apart[0] + 0.75 * apart[1])

    def careful(seen):
        return Move.DEFEND if seen[5] > 0.5 else Move.ATTACK

    against = {"opponent_policy": lambda seen: [0.2, 0.1, 0.4, 0.3]}
    simulated = evaluate(careful, method="simulate", fights=20_000, **SMALL, **against).score
    assert abs(simulated - score(careful, **against)) < sampling_error(simulated, 20_000)
    with pytest.raises(InputError, match="returns a move"):
        score(lambda seen: 7)


@pytest.mark.parametrize("rare", [1e-3, 1e-9, 1e-30])
def test_a_cycle_that_is_slow_to_break_is_still_exact(rare):
    """Fireballs bounce off both heroes. Only the rare attack can end the fight, with a win."""
    wall = small(armour=100, damage=100, hp=1)
    where = {"hero": wall, "opponent": small(hp=1, behaviour="charge(100%)"), "method": "exact"}

    def patient(seen):
        return [rare, 1 - rare, 0, 0] if seen[5] == 0 else Move.DEFEND

    assert evaluate(patient, **where).win == pytest.approx(1, abs=1e-6)
    assert evaluate("def(100%)", **where).draw == 1


def test_two_healers():
    healer = small("healing", hp=5, max_mana=10, mana_speed=6)
    where = {"hero": healer, "opponent": healer.with_chain("def(60%) charge(50%) att(50%)")}
    exact, best = evaluate(method="exact", **where).score, best_response(**where)
    assert abs(evaluate(method="simulate", **where).score - exact) < sampling_error(exact, 200_000)
    assert best.regret(best) == pytest.approx(0, abs=1e-7)


def test_the_result_does_not_depend_on_the_threads():
    assert evaluate(scenario="berserkers", workers=1) == evaluate(scenario="berserkers", workers=3)


def test_a_solver_agent_can_be_saved_and_used_as_an_opponent(tmp_path):
    chains = ["att(100%)", "charge(100%)"]
    best = best_response(opponent_policy=[(chains[0], 1), (chains[1], 3)], **SMALL)
    best.save(path := tmp_path / "best.npz")
    loaded = TableAgent.load(path)
    assert evaluate(loaded).score == evaluate(best).score == pytest.approx(best.score)
    victim = {"hero": SMALL["opponent"], "opponent": SMALL["hero"], "opponent_policy": loaded}
    lost = best_response(opponent_policy=chains[1], **SMALL).score
    assert evaluate(chains[1], **victim).score == pytest.approx(1 - lost)
    with pytest.raises(InputError, match="solved for Imp against Elf"):
        evaluate(loaded, scenario="berserkers")
    for damaged in (path.read_bytes()[:-100], b"", b"text"):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            TableAgent.load(path)


def test_hidden_players_have_no_best_response():
    with pytest.raises(InputError, match="could tell which"):
        best_response(opponent_policy=[Fixed(1, 0, 0, 0), Fixed(0, 0, 1, 0)], **SMALL)


def test_the_arrays_for_researchers_satisfy_bellmans_equation():
    table, best = tabulate(observation="full", **SMALL), best_response(**SMALL)
    values = np.zeros(len(table.states))
    for _ in range(500):
        values = (table.rewards + np.column_stack([m @ values for m in table.transitions])).max(
            axis=1
        )
    assert table.values == pytest.approx(values, abs=1e-8)
    assert table.q_values[np.arange(len(values)), table.policy] == pytest.approx(values, abs=1e-8)
    assert (1 + values[table.start]) / 2 == pytest.approx(best.score)
    assert table.states["life"][table.start].tolist() == [7, 7]
    for state in range(0, len(values), 37):
        hints = best.move_scores(table.observations[state])
        assert hints == pytest.approx((1 + table.q_values[state]) / 2, abs=1e-8)


def test_a_large_matchup_is_refused_with_the_way_out():
    giant = {"hero": hero(hp=1_000, max_mana=300), "opponent": hero(hp=1_000, max_mana=300)}
    for solve in (best_response, nash, tabulate):
        with pytest.raises(TooLargeError, match=r"memory_mb=.*Simulated scores"):
            solve(**giant)
    assert evaluate(fights=100, **giant).method == "simulate"
    with pytest.raises(TooLargeError, match="the limit is 1 MB"):
        evaluate(method="exact", memory_mb=1)


def test_move_scores_of_a_batch_are_those_of_its_rows():
    where = {"hero": SMALL["hero"], "opponent": [SMALL["opponent"], SMALL["hero"]]}
    best, arena = best_response(**where), Arena(Matchup.of(**where), 12, "full")
    arena.start(0)
    arena.step(np.arange(12) % 4)
    seen = arena.observe()
    assert len(set(arena.context())) == 2
    assert best.move_scores(seen).tolist() == [best.move_scores(row).tolist() for row in seen]


def test_an_exploitability_says_when_its_bounds_did_not_close():
    loose = replace(nash(**SMALL), lower=0.25, upper=0.75, converged=False)
    with pytest.warns(InputWarning, match="between 0.2500 and 0.7500"):
        exploitability("def(100%)", equilibrium=loose, **SMALL)
