"""The table and the figure that set a sweep's learners beside the user's own chains."""

import csv
from concurrent.futures import ThreadPoolExecutor

import pytest
from scipy import stats

from duel_agents import best_response, evaluate
from duel_env import InputError, Matchup, load_heroes
from duel_training import Benchmark, benchmark, load_benchmark, report, report_of
from duel_training.reports.run_report import scores_picture
from duel_training.sweeps.comparison import compare_players
from support import FIXTURES, NASTY_NAMES, QUICK, ROOT, SMALL

MINE = {"tortoise": "def(60%) att(50%)", "=mage": "charge(60%) boule(100%)"}


def sweep(out, matchup=None, seeds=2, steps=20_000, **how):
    scenarios = {"small": matchup or Matchup.of(**SMALL)}
    with ThreadPoolExecutor(1) as executor:
        how |= {"steps": steps, "out": out, "executor": executor, "budget": QUICK}
        return benchmark(scenarios, ["ppo"], seeds, **how)


def rows_in(folder):
    text = (folder / "comparison.csv").read_text("utf-8-sig")
    return {row["player"]: row for row in csv.DictReader(text.splitlines())}


def made_up(scores, *, optimum=0.9, ci95=None, names=()):
    """A sweep whose one entrant has these scores, one for each seed."""
    shared = {"algo": "ppo", "observation": "full", "scenario": "s", "steps": 1, "cpu_seconds": 1}
    cells = [
        shared | {"seed": seed, "agent_score": score, "regret": optimum - score, "ci95": ci95}
        for seed, score in enumerate(scores)
    ]
    baselines = {name: {"agent_score": 0.5, "chain": "att(100%)"} for name in names}
    reference = {"scenario": "s", "optimum": optimum, "baselines": baselines, "compared": names}
    return Benchmark(versions={}, references=[reference], cells=cells, failures=[])


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep")
    return out, sweep(out, compare=MINE)


def test_the_table_has_each_players_true_score(compared):
    out, result = compared
    rows = rows_in(out)
    best = best_response(**SMALL).score
    assert list(rows) == [
        *("tortoise", "'=mage", "sheet's chain", "best chain found", "best playbook found"),
        *("chain from RL (ppo)", "ppo", "perfect play"),
    ]
    for label, chain in MINE.items():
        assert result.references[0].baselines[label].agent_score == evaluate(chain, **SMALL).score
    for name in ("tortoise", "sheet's chain", "best chain found"):
        score = evaluate(rows[name]["chain"], **SMALL).score
        assert (float(rows[name]["score"]), rows[name]["score_low"]) == (score, "")
        assert float(rows[name]["regret"]) == pytest.approx(best - score)
    learned = [evaluate(cell.learned_chain.chain, **SMALL).score for cell in result.cells]
    assert float(rows["chain from RL (ppo)"]["score"]) == pytest.approx(sum(learned) / 2)
    assert float(rows["ppo"]["score"]) == pytest.approx(
        sum(cell.agent_score for cell in result.cells) / 2
    )
    assert float(rows["perfect play"]["score"]) == best
    tortoise = f"| tortoise | \\- | {evaluate(MINE['tortoise'], **SMALL).score:.4f} | exact |"
    assert tortoise in (out / "comparison.md").read_text()


def test_the_figure_is_a_pdf_with_fonts_that_journals_take(compared, tmp_path):
    out, _ = compared
    assert report(out, plot=tmp_path / "again.pdf") == out / "report.html"
    for path in (out / "comparison.pdf", tmp_path / "again.pdf"):
        assert path.read_bytes().startswith(b"%PDF") and b"/Type3" not in path.read_bytes()
    with pytest.raises(InputError, match="a file of the benchmark"):
        report(out, plot=out / "curves.pdf")


def test_other_chains_join_without_any_training_and_none_is_lost(compared):
    out, first = compared
    again = sweep(out, compare={"tortoise": "def(100%)", "brute": "att(100%)"})
    [reference] = load_benchmark(out).references
    assert again.cells == first.cells
    assert {label: reference.baselines[label].chain for label in reference.compared} == {
        "tortoise": "def(100%)",
        "tortoise (earlier)": MINE["tortoise"],
        "=mage": MINE["=mage"],
        "brute": "att(100%)",
    }
    assert sweep(out) == again


def test_the_interval_over_seeds_is_students():
    scores = [0.70, 0.74, 0.75, 0.78]
    agent, _ = compare_players(made_up(scores))
    low, high = stats.ttest_1samp(scores, 0).confidence_interval()
    assert agent.ci95 == pytest.approx((low, high))
    assert agent.regret_ci95 == pytest.approx((0.9 - high, 0.9 - low))


def test_an_exact_regrets_interval_stops_at_zero():
    result = made_up([0.899, 0.87])
    agent, _ = compare_players(result)
    assert agent.regret_ci95[0] == pytest.approx(0, abs=1e-12) and agent.regret_ci95[1] > 0.1
    [aggregate] = result.aggregates
    assert aggregate.regret.ci95[0] == 0 < aggregate.regret.iqm


def test_seeds_that_agree_do_not_hide_the_sampling_error():
    agent, _ = compare_players(made_up([0.8] * 4, ci95=(0.78, 0.82)))
    assert agent.ci95 == pytest.approx((0.79, 0.81))


def test_labels_stay_text():
    found = report_of(made_up([0.8, 0.7], names=NASTY_NAMES))
    assert "<script>" not in found.html() + found.markdown() and "\x1b" not in str(found)


def test_a_sweep_of_an_earlier_release_has_its_figure_too(tmp_path):
    for name in ("sweep-format-1", "level-sweep-format-1"):
        report(FIXTURES / name, tmp_path / "page.html", plot=tmp_path / "figure.svg")
        assert "perfect play" in (tmp_path / "figure.svg").read_text()


def test_a_runs_picture_has_the_compared_chains(small_run):
    [axes] = scores_picture(small_run[1]).draw().axes
    assert axes.get_yticklabels()[0].get_text() == "“mine”"
    assert axes.patches[0].get_width() == pytest.approx(
        evaluate("att(50%) def(50%)", **SMALL).score
    )


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"compare": {"best chain found": "att(100%)"}}, "the name of a baseline"),
        ({"compare": {"mine": "att(100%) dance(5%)"}}, "'mine'"),
        ({"compare": ["att(100%)"], "scenarios": ["patrol"]}, "this is a skirmish"),
    ],
)
def test_bad_chains_are_refused_before_any_work(tmp_path, arguments, told):
    with pytest.raises(InputError, match=told):
        benchmark(out=tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_large_heroes_are_measured_against_the_grid_and_nothing_is_called_exact(tmp_path):
    league = load_heroes(ROOT / "examples" / "league.csv")
    matchup = Matchup.of(league["Bioman"], league["Morgane"])
    result = sweep(tmp_path, matchup, compare=MINE)
    rows = rows_in(tmp_path)
    [reference] = result.references
    assert reference.optimum is None and not result.failures and "perfect play" not in rows
    assert float(rows["best play found (grid)"]["score"]) == pytest.approx(0.944, abs=0.015)
    true = evaluate(MINE["tortoise"], scenario=matchup).score
    assert float(rows["tortoise"]["score"]) == pytest.approx(true, abs=0.015)
    assert rows["ppo"]["regret_is_lower_bound"] == "1"
    assert all(row["score_low"] for row in rows.values())
    assert "| exact |" not in (tmp_path / "comparison.md").read_text()
