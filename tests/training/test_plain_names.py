"""Stored results keep their labels, and their reports show plain names for them."""

import pytest

from duel_training import load_benchmark, load_results, report_of
from support import FIXTURES


@pytest.mark.parametrize(
    ("folder", "stored", "shown"),
    [
        ("run-format-1", "sheet's chain", "hero's own chain"),
        ("run-format-1", "chain policy from even odds", "RL, from the uniform random policy"),
        ("skirmish-run-format-1", "sheets' chains", "allies' own chains"),
    ],
)
def test_a_runs_label_is_kept_and_shown_plainly(folder, stored, shown):
    results = load_results(FIXTURES / folder)
    told = report_of(results).text(details=True)
    assert stored in results.model_dump_json()
    assert shown in told and stored not in told


def test_a_benchmarks_label_is_kept_and_shown_plainly():
    result = load_benchmark(FIXTURES / "sweep-format-1")
    told = str(report_of(result))
    assert "sheet's chain" in result.references[0].baselines
    assert "hero's own chain" in told and "sheet" not in told


def test_self_play_on_one_matchup_names_its_exploitability():
    told = str(report_of(load_results(FIXTURES / "self-play-format-1")))
    assert "undiscounted exploitability is 0.327" in told
