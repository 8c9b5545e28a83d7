import json

import numpy as np
import pytest

from duel_agents import cross_play, evaluate, generalist, nash
from duel_env import InputError, Matchup
from support import SMALL, THREE_LINES, Fixed, sampling_error, small


def exact(first, second, **where):
    return evaluate(first, opponent_policy=second, method="exact", **where).score


@pytest.mark.parametrize("where", [SMALL, SMALL | {"opponent": [small(), small(name="B", hp=3)]}])
def test_each_cell_is_the_mean_of_both_seats(where):
    agents = {"chain": "att(60%) def(100%)", "book": THREE_LINES, "mix": Fixed(0.1, 0.3, 0.4, 0.2)}
    found = cross_play(agents, fights=20_000, **where)
    assert found.entrants == found.opponents == tuple(each.name for each in found.ranking)
    for (i, j), cell in np.ndenumerate(found.matrix):
        if i == j:
            assert np.isnan(cell)
            continue
        one, other = (agents[found.entrants[n]] for n in (i, j))
        as_hero, as_opponent = exact(one, other, **where), 1 - exact(other, one, **where)
        assert abs(cell - (as_hero + as_opponent) / 2) < sampling_error(0.5, 20_000)
        assert abs(found.as_hero[i, j] - as_hero) < sampling_error(0.5, 10_000)
        assert cell + found.matrix[j, i] == pytest.approx(1)
        assert found.ci95[i, j, 0] <= cell <= found.ci95[i, j, 1] < cell + 0.01
    means = [each.result.score for each in found.ranking]
    assert means == pytest.approx(np.nanmean(found.matrix, axis=1)) and means == sorted(means)[::-1]


def test_an_equilibrium_loses_to_no_one_and_brings_its_matchup():
    found = cross_play([nash(**SMALL).agent, generalist(), None, "att(100%)", "att(100%)"])
    assert set(found.entrants) == {"agent 1", "generalist", "sheet", "att(100%)", "att(100%) (5)"}
    assert np.nanmin(found.ci95[found.entrants.index("agent 1"), :, 1]) >= 0.5
    assert "Imp" in found.title and "±" in str(found.report())


def test_a_seed_repeats_it_and_its_json_is_plain():
    one, other = (cross_play([None, THREE_LINES], seed=3, workers=n, **SMALL) for n in (1, 2))
    told = json.loads(json.dumps(one.to_json(), allow_nan=False))
    assert one.to_json() == other.to_json() and told["ci95"][0][0] == [None, None]


@pytest.mark.parametrize(
    ("agents", "more", "why"),
    [
        ([None], {}, "at least two"),
        ("att(100%)", {}, "a list"),
        ([None, 3], {}, "not a chain"),
        ({"sheet": None, "mine": "atx(3%)"}, {}, "^.mine.: link 1"),
        ([None, None], {"opponent_policy": "att(100%)"}, "both seats"),
        ([None, None], {"fights": 0}, "fights"),
    ],
)
def test_bad_arguments_are_refused(agents, more, why):
    with pytest.raises(InputError, match=why):
        cross_play(agents, **more)


def test_a_solved_agent_of_one_seat_says_so():
    with pytest.raises(InputError, match="knows no other fight"):
        cross_play([nash(**SMALL).hero, None], scenario=Matchup.of(**SMALL))
