import csv

import numpy as np
import pytest

from duel_agents import evaluate, tournament
from duel_env import InputError
from support import NASTY_NAMES, SMALL, Fixed, sampling_error, small

FIELD = [small(name="weak", hp=4), small(name="strong", hp=12), small(name="middle")]


def test_a_round_robin_ranks_and_finds_counters():
    result = tournament(FIELD, fights=4_000)
    assert result.entrants == result.opponents == ("strong", "middle", "weak")
    assert [(s.countered_by, s.counters) for s in result.ranking] == [
        (None, "weak"),
        ("strong", "weak"),
        ("strong", None),
    ]
    exact = evaluate(hero=FIELD[2], opponent=FIELD[0]).score
    assert abs(result.matrix[1, 2] - exact) < sampling_error(exact, 4_000)
    assert np.allclose((result.matrix + result.matrix.T)[~np.eye(3, dtype=bool)], 1)
    assert result.ranking[0].result.score == pytest.approx(np.nanmean(result.matrix[0]))


def test_the_result_does_not_depend_on_the_workers():
    assert tournament(workers=1).to_json() == tournament(workers=3).to_json()


def test_chains_and_agents_against_a_field():
    players = {"turtle": "def(100%)", "sheet": None, "agent": Fixed(1, 0, 0, 0)}
    result = tournament(FIELD, hero=SMALL["hero"], players=players)
    assert result.entrants[-1] == "turtle" and result.opponents == ("weak", "strong", "middle")


def test_bad_fields():
    for heroes, told in (([FIELD[0]], "at least two"), ([FIELD[0]] * 2, "entered twice")):
        with pytest.raises(InputError, match=told):
            tournament(heroes)


def test_names_stay_text_in_the_csv_and_the_heat_map(tmp_path):
    result = tournament(
        [small(name=name) for name in [*NASTY_NAMES, "a;=1", "@x", "英雄"]], fights=10
    )
    result.report().save_chart(tmp_path / "map.svg")
    picture = (tmp_path / "map.svg").read_text()
    assert "<script>" not in picture and "$x^$" in picture and "\x1b" not in picture
    result.save_csv(tmp_path / "table.csv")
    rows = list(csv.reader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 10 and "'=1+1" in [row[1] for row in rows]
    assert all(
        cell.isprintable() and not cell.startswith(("=", "@")) for row in rows for cell in row
    )
