from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from duel_agents import (
    Budget,
    best_chain,
    best_playbook,
    best_response,
    distill,
    evaluate,
    exploitability,
    fight,
    tournament,
)
from duel_agents.search.playbooks.branching import play_race, play_rollouts
from duel_agents.search.playbooks.edits import plainer_edits
from duel_agents.search.playbooks.opponent_model import OpponentModel
from duel_agents.search.playbooks.rollouts import Rollouts, Standings, real_moves
from duel_agents.simulation.visits import watch
from duel_env import InputError, Matchup, Playbook, roster
from duel_env.duel.playbooks.playbook import as_playbook, lines_in
from support import QUICK, SMALL, THREE_LINES, any_hero, playbooks, sampling_error, small

MODEST = Budget(fights=40_000, search_turns=20_000_000)
MIXING = (
    "if opponent_mana >= 2: def(80%) att(100%)\nif mana >= 2: boule\nelse: charge(60%) att(100%)"
)


class Disguised:
    """A playbook that can only be asked, as any other Policy."""

    observation = "full"

    def __init__(self, playbook):
        self.probabilities = as_playbook(playbook).probabilities


def test_the_three_lines_score_what_a_separate_implementation_found():
    assert evaluate(THREE_LINES).score == pytest.approx(0.954865, abs=1e-6)


@settings(max_examples=25)
@given(any_hero(5), any_hero(5), playbooks(5), playbooks(5))
def test_exact_and_simulated_scores_agree_in_both_seats(a, b, own, theirs):
    where = {"hero": a, "opponent": b, "opponent_policy": theirs}
    exact = evaluate(own, method="exact", **where)
    simulated = evaluate(own, method="simulate", fights=4_000, max_turns=300, **where)
    assert abs(exact.win - simulated.win) < sampling_error(exact.win, 4_000) + simulated.cut_off
    asked = evaluate(Disguised(own), method="exact", **where)
    assert asked.score == pytest.approx(exact.score, abs=1e-9)


def test_one_line_scores_as_its_chain_but_for_a_strategist():
    chain = "boule(40%) charge(36%) def(5%) att(30%)"
    for how in ({"method": "exact"}, {"method": "simulate", "fights": 5_000}):
        assert evaluate(f"else: {chain}", **how, **SMALL) == evaluate(chain, **how, **SMALL)
    how = {"scenario": "counters", "method": "simulate", "fights": 2_000}
    assert evaluate("else: def", **how).score > 0.9 > 0.05 > evaluate("def(100%)", **how).score


def test_it_plays_in_the_solver_and_in_tournaments():
    best = best_response(opponent_policy=MIXING, **SMALL)
    assert best.score == pytest.approx(
        best_response(opponent_policy=Disguised(MIXING), **SMALL).score
    )
    assert best.score == pytest.approx(best_response(opponent_policy=[MIXING] * 2, **SMALL).score)
    assert exploitability(MIXING, **SMALL) == pytest.approx(
        exploitability(Disguised(MIXING), **SMALL)
    )
    players = {"sheet": None, "book": Playbook.parse(THREE_LINES)}
    [first, _] = tournament(["Apprentice"], hero="Squire", players=players).ranking
    assert first.name == "book" and first.result.ci95[0] < 0.9549 < first.result.ci95[1]


def test_a_fight_shows_the_line_that_fired():
    replay = fight(MIXING, seed=2, **SMALL)
    log, seen = replay.to_json()["log"], set()
    for before, turn, scene in zip(log, log[1:], replay.scenes[1:], strict=False):
        line = 1 if before["opponent"]["mana"] >= 2 else 2 if before["hero"]["mana"] >= 2 else 3
        line = None if turn["hero"]["played"] == "idle" else line
        assert (turn["hero"]["line"], turn["opponent"]["line"]) == (line, None)
        assert not line or f"rule {line}, '{MIXING.splitlines()[line - 1]}'" in str(scene)
        seen.add(line)
    assert len(seen - {None}) > 1 and log[0]["hero"]["line"] is None


def test_a_race_that_replays_only_what_differs_measures_the_true_scores():
    matchup = Matchup.of(SMALL["hero"], [SMALL["opponent"], small(hp=4)], [(MIXING, 3), None])
    texts = MIXING, MIXING.replace("mana >= 2: boule", "mana >= 3: boule"), "else: att"
    entrants, standings = [Playbook.parse(text) for text in texts], Standings(3)
    rollouts = Rollouts(matchup, OpponentModel(matchup), horizon=500, judges_by_trend=False)
    rollouts.race(entrants, [1, 2], standings, np.random.default_rng(0), turns=2e6)
    exact = [evaluate(each, scenario=matchup).score for each in entrants]
    assert standings.values == pytest.approx(exact, abs=sampling_error(0.5, standings.fights.min()))


@pytest.fixture(scope="module")
def found():
    return best_playbook(4, budget=MODEST, **SMALL)


@pytest.mark.slow
def test_the_search_closes_the_gap_between_a_chain_and_perfect_play(found):
    chain, best = best_chain(budget=MODEST, **SMALL).score, best_response(**SMALL).score
    scores = [each.score for each in found.by_length]
    assert scores == sorted(scores) and scores[0] == pytest.approx(chain, abs=0.003)
    assert best >= found.score > chain + 0.8 * (best - chain) and best > chain + 0.05
    assert (found.method, found.score) == ("exact", evaluate(found.playbook, **SMALL).score)
    assert all(len(each.playbook.lines) <= n for n, each in enumerate(found.by_length, 1))


def test_no_line_or_test_stays_that_earns_nothing(found):
    plainer = [evaluate(Playbook(e), **SMALL).score for e in plainer_edits(found.playbook.lines)]
    assert max(plainer) < found.score - 1e-4
    costs = [found.score - score for score in plainer[: len(found.lines)]]
    assert [line.cost for line in found.lines] == pytest.approx(costs, abs=0.015)
    assert sum(line.share for line in found.lines) == pytest.approx(1)


def test_a_sure_win_takes_one_line():
    where = {"hero": small(damage=9), "opponent": small(behaviour="def(100%)")}
    assert len(best_playbook(budget=QUICK, **where).playbook.lines) == 1


def test_a_seed_gives_one_playbook_on_any_number_of_workers():
    one, two = (best_playbook(3, workers=n, budget=QUICK, **SMALL) for n in (1, 2))
    assert one == two


def test_large_heroes_are_scored_on_fresh_fights():
    squire, apprentice = (replace(roster()[name], hp=300) for name in ("Squire", "Apprentice"))
    found = best_playbook(2, hero=squire, opponent=apprentice, budget=MODEST.but(fights=2_000))
    assert (
        found.method == "simulate" and found.result.ci95[0] > 0.98 > 0.6 > found.by_length[0].score
    )


def test_a_slow_loss_is_not_taken_for_a_draw():
    """The wall outlasts the cut-off by defending, and still falls."""
    wall, pest = (
        small(hp=600, armour=2, damage=1, attack=1),
        small(hp=205, damage=3, attack=2, behaviour="att(100%)"),
    )
    where = {"hero": replace(wall, max_mana=1), "opponent": replace(pest, max_mana=1)}
    assert evaluate("else: def", method="simulate", fights=100, max_turns=500, **where).score == 0.5
    matchup = Matchup.of(**where)
    rollouts = Rollouts(matchup, OpponentModel(matchup), horizon=500, judges_by_trend=True)
    standings = Standings(1)
    rollouts.race([Playbook.parse("else: def")], [], standings, np.random.default_rng(0), turns=1e4)
    assert standings.values[0] == 0


@pytest.mark.slow
def test_the_search_meets_an_opponent_that_it_cannot_compile():
    against = best_playbook(3, opponent_policy=Disguised(MIXING), budget=MODEST, **SMALL)
    known = best_playbook(3, opponent_policy=MIXING, budget=MODEST, **SMALL)
    assert against.score == evaluate(against.playbook, opponent_policy=MIXING, **SMALL).score
    assert against.score > known.score - 0.01


@pytest.mark.parametrize(("move", "text"), [(1, "else: def"), (3, "else: boule")])
def test_an_agent_of_one_move_gives_one_line(move, text):
    distilled = distill(lambda seen: move, budget=QUICK)
    assert (str(distilled.playbook), distilled.agreement) == (text, pytest.approx(1))
    assert distilled.lines[0].cost is None


@pytest.mark.parametrize(("text", "where"), [(THREE_LINES, {}), (MIXING, SMALL)])
def test_distilling_a_playbook_gives_back_its_score(text, where):
    assert str(distill(text, budget=QUICK, **where).playbook) == text
    distilled = distill(Disguised(text), budget=MODEST, **where)
    assert distilled.score == pytest.approx(evaluate(text, **where).score, abs=0.002)
    assert distilled.agreement > 0.99 and len(distilled.playbook.lines) == 3


def test_a_weak_agent_gives_a_weak_playbook_and_a_strong_one_a_strong(found):
    def reckless(seen):  # It charges into fireballs, and guards against nothing.
        return 2 if seen[5] > 0.5 else 1 if seen[0] > 0.5 else 0

    weak, strong = (
        distill(reckless, budget=MODEST, **SMALL),
        distill(best_response(**SMALL), budget=MODEST),
    )
    assert weak.score == pytest.approx(evaluate(reckless, **SMALL).score, abs=0.005)
    assert weak.agreement > 0.99 and strong.score > found.score - 0.01 > weak.score + 0.3


def test_each_line_plays_what_the_agent_plays_there():
    best = best_response(**SMALL)
    playbook = distill(best, 3, budget=MODEST).playbook
    visits = watch(best.matchup.played_by(best), 100_000, 1, MODEST)
    lines, moves = lines_in(playbook, visits.fighters), real_moves(visits.fighters)
    agrees = moves == moves[np.arange(len(moves)), visits.probabilities.argmax(axis=1), None]
    for number, line in enumerate(playbook.lines):
        shares = agrees[lines == number].mean(axis=0)
        assert shares[line.chain.links[0].move] > shares.max() - 0.05


def test_agents_with_memory_or_dice_of_their_own_are_distilled():
    class Alternating:
        observation = "basic"

        def predict(self, observation, state, episode_start):
            turn = np.where(episode_start, 0, 0 if state is None else state + 1)
            return 2 + turn % 2, turn

    generator = np.random.default_rng(0)
    assert distill(Alternating(), budget=QUICK, **SMALL).agreement > 0.9
    mixed = distill(lambda seen: generator.integers(2), 1, budget=QUICK.but(fights=500), **SMALL)
    assert mixed.playbook.lines[0].chain.distribution == pytest.approx([0.5, 0.5, 0, 0], abs=0.03)


@pytest.mark.parametrize("lines", [0, 13, 2.5])
def test_the_lines_are_limited(lines):
    for search in (best_playbook, lambda lines: distill("else: att", lines)):
        with pytest.raises(InputError, match="lines must be a whole number from 1 to 12"):
            search(lines)


def test_a_search_and_a_distillation_compile_each_kernel_once(found):
    distill("att(100%)", budget=QUICK, **SMALL)
    assert len(play_race.signatures) == len(play_rollouts.signatures) == 1
