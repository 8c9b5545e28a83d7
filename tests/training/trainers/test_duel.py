import csv
import html
import json
import random
import re
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import EvalCallback, StopTrainingOnRewardThreshold
from stable_baselines3.common.logger import KVWriter
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import duel_training
from duel_agents import (
    ModelAgent,
    best_chain,
    best_response,
    evaluate,
    exploitability,
    nash,
    tabulate,
)
from duel_env import Chain, InputError, InputWarning, Matchup, load_playbook
from duel_training import load_agent, load_results, make_sb3_env, report
from duel_training.baselines.duel import Baselines
from duel_training.export.chain import choose_chain, origin_in_words
from duel_training.runs.results import StageLabel
from support import FIXTURES, LONG_FIGHT, NASTY_NAMES, QUICK, SMALL, Fixed, small, snapshot

train = partial(duel_training.train, budget=QUICK)
export_run = partial(duel_training.export_run, budget=QUICK)
export_chain = partial(duel_training.export_chain, budget=QUICK)


@pytest.fixture
def run(small_run):
    return small_run


def test_a_run_learns_and_ends_with_the_comparison(run):
    _, results = run
    rows = {row.label: row for row in results.rows}
    assert list(rows) == [
        *("random play", "sheet's chain", "always attack", "always defend", "always charge"),
        *("always fireball", "mine", "frequency chain (lossy)", "chain from RL"),
        *("agent's playbook", "agent (sampled)", "agent (greedy)", "exported chain"),
        "best response",
    ]
    assert rows["agent (greedy)"].regret < 0.03 and rows["best response"].regret == 0
    assert results.chain_score > max(row.exact for row in results.rows if row.chain) - 1e-9
    assert results.chain_score > best_chain(budget=QUICK, **SMALL).score - 0.002
    assert results.chain_score == rows["exported chain"].result.score
    assert "beats every chain" in results.notes[0] and not results.warnings


def test_a_run_ends_with_its_agents_playbook(run):
    out, results = run
    row = results.row("agent's playbook")
    assert load_playbook(out / "playbook.txt") == results.playbook
    assert evaluate(results.playbook, **SMALL).score == pytest.approx(row.exact)
    assert results.agent_score - 0.03 < results.playbook_score == row.result.score
    assert results.playbook_score > results.chain_score + 0.03 and results.playbook_agreement > 0.7
    assert [line.line for line in results.playbook_lines] == str(results.playbook).split("\n")
    assert results.no_better_than is None


def test_the_table_tells_the_learned_chain_from_the_searched_one(run):
    results = run[1]
    learned, exported = results.row("chain from RL"), results.row("exported chain")
    assert (learned.kind, exported.kind) == ("learned", "searched")
    assert learned.chain in [str(s.chain) for s in results.stages if "chain policy from" in s.label]
    assert f"reached the chain {learned.chain}." in results.notes[1]


def test_the_report_opens_with_the_answer_and_fades_what_is_never_met(run):
    out, results = run
    page = html.unescape((out / "report.html").read_text())
    labels = "sheet's chain", "exported chain", "agent's playbook", "agent (greedy)"
    scores = [f"scores {results.row(label).result.score:.3f} (" for label in labels]
    parts = 'alt="The main scores"', *scores, "Perfect play", "Elf</b>", "<h2>Comparison"
    places = [page.index(text) for text in parts]
    assert places == sorted(places)
    start = np.array(results.move_maps[0].met)
    assert start[0, 0] and not all(np.all(each.met) for each in results.move_maps)


def test_an_agent_no_better_than_one_move_is_told_so(tmp_path):
    """Against a Strategist that move must be played, not written on the sheet."""
    results = train(scenario="counters", steps=100, out=tmp_path, budget=QUICK.but(fights=2_000))
    assert results.no_better_than.result.score > 0.9 > 0.05 > results.rows[3].result.score
    assert "no better than repeating one move: &#39;always defend" in report(tmp_path).read_text()


def test_a_run_stores_the_playbook_that_it_trained_against(tmp_path):
    where = SMALL | {"opponent_policy": ["if mana > 1: boule; else: charge", ("att(100%)", 3)]}
    train(steps=2_000, out=tmp_path, export=False, **where)
    assert load_agent(tmp_path).matchup == Matchup.of(**where)
    results = train(out=tmp_path, resume=True)
    assert "if mana &gt; 1: boule" in report(tmp_path).read_text()
    assert len(export_run(tmp_path, lines=1).playbook.lines) == 1 < results.playbook_limit
    with pytest.raises(InputError, match="keeps its heroes"):
        train(out=tmp_path, resume=True, **SMALL, opponent_policy=["else: def", ("att(100%)", 3)])


def test_no_export_skips_all_that_follows_learning(run, tmp_path):
    learned = train(steps=150_000, out=tmp_path, export=False, **SMALL)
    assert learned.curve == run[1].curve and learned.agent_score == run[1].curve[-1].score
    assert {path.name for path in tmp_path.iterdir()} - {".lock"} == {
        *("run.json", "weights.pt", "progress.csv", "checkpoints", "tensorboard")
    }
    assert train(out=tmp_path, resume=True, export=False) == learned


@pytest.mark.filterwarnings("ignore:Training and eval env")
def test_callbacks_see_what_sb3_shows_them_and_change_nothing(run, tmp_path):
    episodes, evaluation = [], make_sb3_env(4, seed=0, **SMALL)

    def note(local, _):
        episodes.extend(info["episode"] for info in local["infos"] if "episode" in info)
        local["self"].logger.record("mine/text", "words")
        local["self"].logger.record("mine/episodes", len(episodes))
        return True

    learned = train(steps=150_000, out=tmp_path / "a", callback=note, export=False, **SMALL)
    assert learned.curve == run[1].curve
    assert 0.8 < sum(episode["l"] for episode in episodes) / learned.steps <= 1
    assert "mine/episodes" in (tmp_path / "a" / "progress.csv").read_text()

    stop = StopTrainingOnRewardThreshold(-2)
    callback = [EvalCallback(evaluation, stop, eval_freq=40, verbose=0, warn=False)]
    results = train(steps=10**6, out=tmp_path / "b", callback=callback, **SMALL)
    assert results.curve[-1].steps == results.steps == 40 * 1_024
    assert "a callback stopped the run" in results.warnings[0]
    assert train(out=tmp_path / "b", resume=True) == results
    with pytest.raises(InputError, match="a callback is"):
        train(out=tmp_path / "c", callback=EvalCallback, **SMALL)
    assert not (tmp_path / "c").exists()


class Collector(KVWriter):
    def __init__(self):
        self.dumps = []

    def write(self, key_values, key_excluded, step=0):
        self.dumps.append(dict(key_values))


def read_log(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.filterwarnings("ignore:Training and eval env")
def test_what_is_dumped_reaches_the_log_and_a_users_writer_once(tmp_path):
    writer = Collector()

    def add_writer(local, _):
        if writer not in (writers := local["self"].logger.output_formats):
            writers.append(writer)
        return True

    env = make_sb3_env(4, seed=0, **SMALL)
    evaluation = EvalCallback(env, eval_freq=10, log_path=tmp_path, verbose=0, warn=False)
    how = {"steps": 60_000, "out": tmp_path / "run", "export": False}
    learned = train(callback=[add_writer, evaluation], **how, **SMALL)
    rewards = np.mean(evaluation.evaluations_results, axis=1)
    logged = [row["eval/mean_reward"] for row in read_log(tmp_path / "run" / "progress.csv")]
    assert len(rewards) >= 5
    assert [float(each) for each in logged if each] == pytest.approx(rewards)
    assert sum("eval/mean_reward" in dump for dump in writer.dumps) == len(rewards)
    scores = [dump["eval/score"] for dump in writer.dumps if "eval/score" in dump]
    assert scores[-3:] == [point.score for point in learned.curve[-3:]]


def test_a_log_that_a_spreadsheet_holds_does_not_end_the_run(tmp_path, held_open):
    held_open("progress.csv")
    with pytest.warns(InputWarning, match="the whole log is in progress-2.csv"):
        learned = train(steps=20_000, out=tmp_path / "run", export=False, **SMALL)
    last = read_log(tmp_path / "run" / "progress-2.csv")[-1]
    assert float(last["eval/score"]) == learned.curve[-1].score


@pytest.mark.slow
def test_trainings_in_threads_keep_their_seeds(tmp_path):
    def curve(name, seed):
        return train(steps=40_000, seed=seed, out=tmp_path / name, export=False, **SMALL).curve

    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(curve, "ab", (1, 2)))
    assert together == [curve("c", 1), curve("d", 2)] and together[0] != together[1]


def test_the_run_folder(run):
    out, results = run
    description = json.loads((out / "run.json").read_text())
    assert (description["format"], description["seed"]) == (2, 0)
    assert (
        description["duel"]["hero"] == SMALL["hero"].to_mapping()
        and description["versions"]["torch"]
    )
    assert (out / "chain.txt").read_text() == f"{results.chain}\n"
    assert load_results(out) == results
    assert len(list(out.glob("checkpoints/step-*.pt"))) >= 10
    rows = list(csv.DictReader((out / "progress.csv").read_text("utf-8-sig").splitlines()))
    scalars = EventAccumulator(str(out / "tensorboard")).Reload().Scalars("train/loss")
    assert [event.step for event in scalars] == [int(row["time/total_timesteps"]) for row in rows]


def test_a_run_never_overwrites(run, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for folder in (run[0], tmp_path, tmp_path / "notes.txt"):
        before = snapshot(folder)
        with pytest.raises(InputError, match="never overwrites"):
            train(steps=100, out=folder, **SMALL)
        assert snapshot(folder) == before


def test_a_loaded_run_is_a_policy_and_leaves_the_seeds_alone(run):
    out, results = run
    before = random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()
    agent = load_agent(out)
    env = gym.make(
        "duel_env:Duel-v0", hero=SMALL["opponent"], opponent=SMALL["hero"], opponent_policy=agent
    )
    env.reset(seed=0)
    env.step(0)
    assert before == (
        random.getstate(),
        np.random.get_state()[1].tolist(),
        torch.get_rng_state().tolist(),
    )
    [row] = [row for row in results.rows if row.label == "agent (greedy)"]
    assert evaluate(agent, scenario=agent.matchup).score == pytest.approx(row.exact)


def test_loading_runs_no_pickled_code(run, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").write_text, ("x",)

    copy = shutil.copytree(run[0], tmp_path / "copy")
    torch.save({"format": 1, "policy": Trap()}, copy / "weights.pt")
    with pytest.raises(InputError, match="damaged"):
        load_agent(copy)
    assert not (tmp_path / "sprung").exists()


def test_refining_searches_on_and_is_kept_when_chains_are_added(run, tmp_path):
    refined = export_run(copy := shutil.copytree(run[0], tmp_path / "copy"), refine=True)
    assert refined.stages[:-1] == run[1].stages and refined.stages[-1].label == "longer search"
    assert refined.chain_score >= run[1].chain_score
    assert train(out=copy, resume=True, compare=["att(9%) def(100%)"]).stages == refined.stages


def test_the_best_chain_that_a_run_meets_is_exported_with_its_origin(run, tmp_path, monkeypatch):
    """With a search that fails, another candidate wins."""
    hopeless = Chain.parse("def(100%)")
    monkeypatch.setattr("duel_training.baselines.duel.find_best_chain", lambda *_: hopeless)
    copy = shutil.copytree(run[0], tmp_path / "copy")
    results = export_run(copy, compare={"forum": (best := "att(90%) charge(100%)")})
    winner = max((row for row in results.rows if row.chain), key=lambda row: row.exact)
    assert str(results.chain) == winner.chain and winner.kind == "baseline"
    assert results.chain_origin == f"listed as '{winner.label}'"
    told = str(duel_training.report_of(results))
    assert f"The chain below, {results.chain_origin}, scores" in told
    assert results.chain_score >= evaluate(best, **SMALL).score - 1e-9


def test_the_chain_from_rl_is_exported_if_it_is_the_best():
    baselines, weak = Baselines(Matchup.of(**SMALL), 0, QUICK), Chain.parse("def(100%)")
    candidates = {StageLabel.FROM_SHEET: Chain.parse("att(100%)"), StageLabel.SEARCH: weak}
    export = choose_chain(baselines, candidates)
    assert export.chain == export.learned_chain != weak and export.used_learned_chain
    assert origin_in_words(export.origin) == "learned by RL"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algo", "steps"), [("dqn", 100_000), ("a2c", 200_000), ("chain-ppo", 150_000)]
)
def test_each_recipe_learns(tmp_path, algo, steps):
    results = train(algo=algo, steps=steps, out=tmp_path / "run", **SMALL)
    goal = best_chain(budget=QUICK, **SMALL) if algo == "chain-ppo" else best_response(**SMALL)
    assert algo != "dqn" or load_agent(tmp_path / "run").model.buffer_size == 50_000
    assert results.agent_score > goal.score - 0.06 > evaluate(**SMALL).score


def test_settings_can_be_overridden_and_are_checked(tmp_path):
    settings = {"gamma": 0.5, "net_arch": [7], "n_envs": 3, "activation": "tanh", "batch_size": 48}
    train(steps=500, settings=settings, out=tmp_path / "run", export=False, **SMALL)
    model = load_agent(tmp_path / "run").model
    assert (model.gamma, model.policy.action_net.in_features) == (0.5, 7)
    for bad, told in (
        ({"gama": 1}, "did you mean 'gamma'"),
        ({"gamma": 2}, "gamma is 2: .* less than or equal to 1"),
        ({"batch_size": 1}, "refuses"),
    ):
        with pytest.raises(InputError, match=told):
            train(steps=500, settings=bad, out=tmp_path / "bad", **SMALL)
    assert not (tmp_path / "bad").exists()


@pytest.mark.slow
def test_long_fights_get_time_to_end_between_checkpoints(tmp_path):
    slow = {"hero": small(hp=110, behaviour="def(100%)"), "opponent": small(hp=110)}
    results = train(steps=60_000, out=tmp_path / "run", **slow)
    assert results.rows[0].result.mean_turns > 80 and results.agent_score > 0.95


def test_a_stalling_agent_is_warned_about(tmp_path):
    wall = small(damage=0, armour=100, behaviour="def(100%)")
    results = train(hero=wall, opponent=wall, steps=500, max_turns=20, out=tmp_path / "run")
    for label in ("agent (greedy)", "hero's own chain"):
        [told] = [text for text in results.warnings if label in text]
        assert "100% of the fights were truncated" in told and "`max_turns=`" in told
    text = str(duel_training.report_of(results))
    assert "a draw after 20 turns" in text and "(exact)" not in text


def test_a_users_own_model_is_exported_as_written_on_the_sheet():
    """Against a Strategist, defending is strong for an agent and fatal as a written chain."""
    assert evaluate(lambda seen: 1, scenario="counters").score > 0.9
    assert evaluate("def(100%)", scenario="counters").score < 0.05
    model = PPO("MlpPolicy", make_sb3_env(8, scenario="counters"), n_steps=16, seed=0).learn(128)
    export = export_chain(model, scenario="counters", steps=10_000)
    assert evaluate(export.chain, scenario="counters").score > 0.9
    assert [stage.label for stage in export.stages][::4] == [
        "move frequencies",
        "search on the simulator",
    ]


def test_held_out_opponents_leave_the_pool_and_are_scored(tmp_path):
    heroes = {name: small(name=name, hp=hp) for name, hp in (("seen", 6), ("unseen", 20))}
    where = {"hero": SMALL["hero"], "opponent": list(heroes), "heroes": heroes}
    results = train(steps=2_000, held_out=["unseen", "att(100%)"], out=tmp_path / "run", **where)
    assert [each.name for each in load_agent(tmp_path / "run").matchup.opponents] == ["seen"]
    assert [row.opponent for row in results.held_out] == ["unseen", "seen playing att(100%)"]
    assert results.held_out[0].chain.score < results.chain_score
    with pytest.raises(InputError, match="leaves no opponent"):
        train(held_out=list(heroes), out=tmp_path / "other", **where)


@pytest.mark.slow
def test_training_against_a_policy(tmp_path):
    where = SMALL | {"opponent_policy": Fixed(0, 0, 1, 0)}
    results = train(steps=2_000, out=tmp_path / "run", **where)
    assert results.chain_score > 0.8
    with pytest.raises(InputError, match="opponent was a Fixed"):
        export_run(tmp_path / "run")


@pytest.mark.slow
def test_self_play_is_less_exploitable(run, tmp_path):
    results = train(
        self_play=True, steps=500_000, settings={"batch_size": 512}, out=tmp_path / "run", **SMALL
    )
    assert results.exploitability == pytest.approx(
        exploitability(load_agent(tmp_path / "run"), **SMALL)
    )
    assert results.exploitability < exploitability(load_agent(run[0]), **SMALL) / 2
    assert len([point for point in results.curve if point.exploitability is not None]) >= 10


def test_the_report_is_offline_and_keeps_names_as_text(tmp_path, real_pictures):
    where = {"hero": small(name=NASTY_NAMES[0], weapon=NASTY_NAMES[0])}
    where["opponent"] = [small(name=name, hp=4) for name in NASTY_NAMES[1:]]
    results = train(steps=500, out=tmp_path / "run", compare={NASTY_NAMES[0]: "att(5%)"}, **where)
    page = report(tmp_path / "run", tmp_path / "page.html").read_text()
    assert page == (tmp_path / "run" / "report.html").read_text()
    assert str(results.chain) in page and "&lt;script&gt;alert(1)" in page
    assert "<script" not in page and "\x1b" not in page
    assert [source[:27] for source in re.findall(r'(?:src|href)="([^"]*)', page)] == [
        "data:image/png;base64,iVBOR"
    ] * 6
    assert sorted(path.name for path in tmp_path.iterdir()) == ["page.html", "run"]


def test_a_format_1_run_still_opens(tmp_path, real_pictures):
    copy = shutil.copytree(FIXTURES / "run-format-1", tmp_path / "run")
    stored, agent = load_results(copy), load_agent(copy)
    [row] = [row for row in stored.rows if row.label == "agent (greedy)"]
    assert evaluate(agent, scenario=agent.matchup).score == pytest.approx(row.exact, abs=1e-6)
    assert str(stored.chain) in report(copy).read_text() and stored.playbook is None
    (copy / "weights.pt").unlink()
    (copy / "results.json").unlink()
    assert train(out=copy, resume=True).steps == stored.steps


def test_a_chain_may_take_the_label_of_one_of_our_rows(tmp_path):
    labels = dict.fromkeys(("exported chain", "agent (greedy)", "random play"), "def(100%)")
    results = train(steps=2_000, compare=labels, out=tmp_path / "run", **SMALL)
    assert [round(r.result.score, 9) for r in results.rows if r.chain == "def(100%)"] == [0] * 4
    assert min(results.agent_score, results.chain_score) > 0.1
    assert results.row("random play").chain is None and results.row("exported chain").exact > 0.1
    summary = str(duel_training.report_of(results))
    assert re.findall("Your chain '(.*?)' scores 0.000", summary) == list(labels)
    table = duel_training.report_of(results).text(details=True)
    assert table.count("  random play ") == table.count("  uniform random policy ") == 1


@pytest.mark.parametrize("label", ["chain policy from a forum", "longer search"])
def test_a_rival_that_is_labelled_like_a_stage_is_not_taken_for_one(label):
    baselines, weak = Baselines(Matchup.of(**SMALL), 0, QUICK), Chain.parse("def(100%)")
    candidates = {StageLabel.FROM_SHEET: weak, StageLabel.SEARCH: weak}
    export = choose_chain(baselines, candidates, [(label, Chain.parse("att(100%)"))])
    assert origin_in_words(export.origin) == f"listed as '{label}'" and len(export.stages) == 2


def test_results_give_their_report_after_their_folder_is_gone(run, tmp_path):
    copy = shutil.copytree(run[0], tmp_path / "copy")
    results = load_results(copy)
    shutil.rmtree(copy)
    assert duel_training.report_of(results).html() == (run[0] / "report.html").read_text()
    assert "description" not in results.to_json()


def test_a_run_that_diverges_stops_and_says_so(tmp_path):
    with pytest.raises(InputError, match="training diverged by step"):
        train(
            steps=20_000, settings={"learning_rate": 1e9, "trunk": [8] * 6}, out=tmp_path, **SMALL
        )
    assert not (tmp_path / "results.json").exists()


def test_several_heroes_are_refused(tmp_path):
    other = Matchup.of(small(name="Gnome", hp=9), SMALL["opponent"])
    both = Matchup((*Matchup.of(**SMALL).pairings, *other.pairings))
    for job in (
        lambda: train(scenario=both, out=tmp_path / "run"),
        lambda: duel_training.benchmark({"both": both}, out=tmp_path / "sweep"),
        lambda: nash(scenario=both),
    ):
        with pytest.raises(InputError, match="for one hero, and Imp, Gnome against Elf has 2"):
            job()
    assert not list(tmp_path.iterdir())


def test_resuming_a_finished_run_adds_the_chains_to_compare(run, tmp_path):
    copy = shutil.copytree(run[0], tmp_path / "copy")
    export_run(copy, compare={"second": "def(9%)"})
    results = train(out=copy, resume=True, compare={"third": "att(9%)"})
    assert [row.label for row in results.rows[6:9]] == ["mine", "second", "third"]
    assert results == load_results(copy) and results.chain == run[1].chain


def test_a_short_run_on_long_fights_is_scored_once_and_not_cut_off(tmp_path):
    results = train(steps=500, out=tmp_path, budget=QUICK.but(fights=100), **LONG_FIGHT)
    assert (len(results.curve), results.chain_score, results.warnings) == (1, 1, [])
    assert len(results.sample_fight) == 401


@pytest.mark.slow
def test_a_runs_model_is_a_stock_one(tmp_path):
    train(
        steps=3_000, self_play=True, settings={"least_chance": 0.24}, out=tmp_path / "run", **SMALL
    )
    agent = load_agent(tmp_path / "run")
    seen = tabulate(observation="full", **SMALL).observations
    chances = agent.probabilities(seen)
    assert agent.greedy is False and (chances == 0).any()
    assert evaluate(agent).score == pytest.approx(
        load_results(tmp_path / "run").agent_score, abs=0.03
    )

    agent.model.save(tmp_path / "model")
    agent.model.policy.save(tmp_path / "policy")
    model = PPO.load(tmp_path / "model", make_sb3_env(64, observation="full", **SMALL))
    for reloaded in (model, type(model.policy).load(tmp_path / "policy")):
        assert np.array_equal(ModelAgent(reloaded).probabilities(seen), chances)
    assert chances[np.arange(len(seen)), model.predict(seen)[0]].all()

    class Greedy(torch.nn.Module):
        def forward(self, observations):
            return model.policy.forward(observations, deterministic=True)[0]

    exported = Greedy()
    exported.policy = model.policy
    with warnings.catch_warnings(action="ignore"):
        traced = torch.jit.trace(exported, torch.as_tensor(seen[:1]))
    assert traced(torch.as_tensor(seen)).tolist() == chances.argmax(axis=1).tolist()
    assert model.policy.optimizer.state_dict()["state"]
    assert not np.array_equal(ModelAgent(model.learn(4_096)).probabilities(seen), chances)
    elsewhere = model.policy.to("meta")(torch.zeros(3, 116, device="meta"))
    assert [tensor.device.type for tensor in elsewhere] == ["meta"] * 3


def test_results_do_not_outlive_weights_that_were_put_back(run, tmp_path):
    copy = shutil.copytree(run[0], tmp_path / "copy")
    shutil.copy(min(copy.glob("checkpoints/step-*")), copy / "weights.pt")
    with pytest.raises(InputError, match="no results for its latest weights"):
        load_results(copy)
    assert export_run(copy).steps == load_results(copy).steps < run[1].steps


@pytest.mark.slow
@pytest.mark.parametrize("self_play", [False, True])
@pytest.mark.parametrize("observation", ["relative", "hidden"])
def test_a_run_takes_the_observations_of_the_levels(observation, self_play, tmp_path):
    how = {"observation": observation, "self_play": self_play, "steps": 500, "budget": QUICK}
    results = duel_training.train(**how, **SMALL, out=tmp_path)
    assert load_agent(tmp_path).observation == observation
    assert (results.rows[0].regret is None) == (observation == "hidden")
    assert abs(evaluate(load_agent(tmp_path), fights=20_000).score - results.agent_score) < 0.03
