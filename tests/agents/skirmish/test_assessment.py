import pytest

from duel_agents import skirmish
from duel_env.skirmish import scenarios
from support import QUICK

DUEL = {"allies": [{"class": "templar"}], "enemies": [{"class": "assassin"}], "no_escape": True}


def first_legal_attack(observation, mask):
    return int(mask[1:].argmax()) + 1 if mask[1:].any() else 0


@pytest.mark.parametrize("agent", [None, first_legal_attack])
def test_one_on_one_a_loss_is_a_death(agent):
    found = skirmish.assess(DUEL, agent, budget=QUICK.but(fights=300))
    assert found.result == skirmish.evaluate(DUEL, agent, fights=300)
    risks = [each.risk for each in found.deaths]
    assert risks == pytest.approx([found.result.loss, found.result.win]) and min(risks) > 0
    assert all(each.ci95[0] < each.risk < each.ci95[1] for each in found.deaths)


def test_the_rounds_are_those_of_narrated_fights():
    teams = scenarios()["patrol"]
    found = skirmish.assess(teams, budget=QUICK)
    fights = [skirmish.fight(teams, seed=seed).lines for seed in range(300)]
    rounds = [sum(line.startswith("Round ") for line in lines) for lines in fights]
    assert found.rounds == pytest.approx(sum(rounds) / 300, rel=0.1)
    assert found.rounds_ci95[0] < found.rounds < found.rounds_ci95[1] < 1.02 * found.rounds
    assert [each.character for each in found.deaths] == [*teams.labels[0], *teams.labels[1]]
