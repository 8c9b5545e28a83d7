"""Generated heroes, levels and the generalist, on the command line."""

import json
from pathlib import Path

import pytest

from duel_agents import evaluate, evaluate_levels, evaluate_text
from duel_env import Hero, Playbook, Power, level
from support import TINY, small


def test_any_name_is_a_hero_in_any_command(duel):
    named = "--hero", "@bioman", "--opponent", "@Bio Man"
    assert "Bio Man" in duel("fight", *named).stdout
    pair = {"hero": Hero.from_name("bioman"), "opponent": Hero.from_name("Bio Man")}
    assert duel("evaluate", *named, "--json")["score"] == evaluate(**pair).score
    assert duel("heroes", "@bioman", "--json") == [pair["hero"].to_mapping()]
    ranked = duel("tournament", "--opponent", "@a", "--opponent", "@A", "--json")["ranking"]
    assert {each["name"] for each in ranked} == {"a", "A"}


def test_a_level_is_a_matchup_in_any_command(duel):
    flags, matchup = ("--level", 0, "--difficulty", "easy"), level(0, "easy")
    assert duel("evaluate", *flags, "--json")["score"] == evaluate(scenario=matchup).score
    assert duel("heroes", *flags, "--json")[1] == matchup.opponents[0].to_mapping()
    assert "Foe 0" in duel("tournament", "--level", 0, "--agent", "generalist").stdout


def test_evaluate_on_levels(duel):
    found = duel("evaluate", "--levels", "easy", "--chain", "att(100%)", "--fights", 20, "--json")
    expected = evaluate_levels("att(100%)", difficulty="easy", fights=20)
    assert found["mean_regret"] == expected.mean_regret and len(found["levels"]) == 200
    Path("my_level_agent.py").write_text(
        "def act(seen):\n    return 0 * (len(seen) == 111 or None)\n"
    )
    told = duel(
        "evaluate",
        "--levels",
        "hard",
        "--agent",
        "my_level_agent:act",
        "--num-levels",
        1,
        "--fights",
        50,
    )
    assert "The mean regret on 1 hard level is" in told.stdout


@pytest.mark.slow
def test_train_and_benchmark_on_levels(real_pictures, duel, short_curves):
    short = "--steps", 500, "--set", "trunk=[8]"
    assert (
        "--resume --out run"
        in duel("train", "--levels", "easy", *short, "--out", "run", "--no-export").stdout
    )
    found = duel("train", "--resume", "--out", "run", "--json")
    assert found["difficulty"] == "easy" and 0 < found["mean_regret"] < 1
    assert f"{found['mean_regret']:.4f}" in duel("train", "--resume", "--out", "run").stdout
    assert "Squire" in duel("fight", "--agent", "run", "--against", "run").stdout
    assert "distill gives its playbook" in duel("export", "run", code=2).stderr
    table = duel("benchmark", "--levels", "easy", "--seeds", 1, "--workers", 1, *short).stdout
    assert "each level's best move" in table and Path("runs/benchmark-levels/curves.pdf").exists()


def test_the_generalist_teaches_and_gives_way_to_a_users_own_file(duel, small_duel):
    found = duel("distill", *small_duel, "--agent", "generalist", "--save", "taught.txt", "--json")
    assert Playbook.parse(Path("taught.txt").read_text()) == Playbook.parse(found["playbook"])
    assert found["agreement"] > 0.7
    best = duel("solve", "best-response", *small_duel, "--save", "generalist", "--json")["score"]
    assert duel("evaluate", "--agent", "generalist", "--json")["score"] == pytest.approx(best)


def test_hints_are_marked_as_estimates_where_the_solver_is_too_large(duel):
    large = [small(name=name, hp=10**5, damage=10**4, max_mana=10**4) for name in "AB"]
    large += [small(*Power, name=name, hp=10**5) for name in ("Ogre", "Troll")]
    Path("h.json").write_text(json.dumps([each.to_mapping() for each in large]))
    hints = "play", "--heroes", "h.json", "--hints", "--seed", 0
    assert (
        "Estimated scores: "
        in duel(*hints, "--hero", "A", "--opponent", "B", typed="a\nq\n").stdout
    )
    assert (
        "Only a suggestion"
        in duel(*hints, "--hero", "Ogre", "--opponent", "Troll", typed="q\n").stdout
    )


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("evaluate --level 1 --hero Monk", "--level names both heroes"),
        ("evaluate --difficulty easy", "add --level N"),
        ("evaluate --level -1", "a level must be"),
        ("evaluate --hero @", "needs a name"),
        ("evaluate --levels hard --level 0", "--level is for one matchup"),
        ("evaluate --levels medium", "unknown difficulty"),
        ("evaluate --levels hard --method exact", "always simulated"),
        ("evaluate --levels hard --agent best-response", "solved for one matchup"),
        ("evaluate --levels hard --max-turns 9", "fixed limit of 500"),
        ("evaluate --levels hard --start-level 9", "--num-levels"),
        ("evaluate --levels hard --num-levels 99999999999999999999", "10,000"),
        ("evaluate --num-levels 9", "only for --levels"),
        ("train --levels hard --self-play --no-exploiters", "--exploiters is for one matchup"),
        ("train --levels easy --self-play --algo dqn", "can mix its moves"),
        ("train --levels easy --self-play --observation hidden", "last moves"),
        ("train --levels easy --self-play --set n_envs=7", "even number"),
        ("train --levels easy --set kl_coef=0.1", "unknown ppo setting"),
        ("benchmark --self-play", "--self-play is only for --levels"),
        ("exploitability --levels easy --hero Monk", "--hero is for one matchup"),
        ("exploitability --levels easy --agent nash", "solved for one matchup"),
        ("exploitability --discount 2", "at most 1"),
        ("tournament --cross-play --agent generalist", "at least two"),
        ("train --start-level 0", "only for --levels"),
        ("benchmark --levels hard --scenario plague", "--scenario is for one matchup"),
        ("benchmark --levels hard --algo chain-ppo", "chain-ppo is not for"),
        ("distill", "name the agent"),
        ("heroes --difficulty easy", "give --level N"),
    ],
)
def test_flags_that_do_not_go_together_are_refused(duel, command, told):
    assert told in duel(*command.split(), code=2).stderr
    assert not Path("runs").exists()


@pytest.mark.slow
def test_a_file_of_ranges_goes_wherever_a_difficulty_does(duel, few_custom_levels, short_curves):
    Path("tiny.json").write_text(json.dumps(TINY))
    own, short = ("--levels", "tiny.json"), ("--steps", 500, "--set", "trunk=[8]")
    shown = duel("heroes", "--level", 3, "--difficulty", "tiny.json", "--json")
    assert shown[0] == level(3, TINY).hero.to_mapping()
    assert "4 custom validation levels" in duel("evaluate", *own, "--split", "validation").stdout
    assert len(duel("exploitability", *own, "--json")["levels"]) == 2
    duel("train", *own, *short, "--out", "run", "--no-export")
    assert (
        "keeps its difficulty"
        in duel("train", "--levels", "easy", "--resume", "--out", "run", code=2).stderr
    )
    found = duel("train", *own, "--resume", "--out", "run", "--json")
    assert level(3, found["difficulty"]) == level(3, TINY) and found["split"] == "test"
    assert {point["split"] for point in found["curve"]} == {"validation"}
    assert "hero's hp 5 to 8" in duel("report", "run").stdout + Path(
        "run/report.html"
    ).read_text().replace("&#39;", "'")
    Path("huge.yaml").write_text("hero: {hp: 900000, max_mana: 900}")
    assert (
        "to solve exactly" in duel("train", "--levels", "huge.yaml", "--out", "no", code=2).stderr
    )
    assert not Path("no").exists()


def test_a_text_agent_is_scored_on_levels_or_on_a_matchup(duel, small_duel):
    Path("my_text_agent.py").write_text("def reply(prompt):\n    return 'Je me défends'\n", "utf-8")
    Path("tiny.json").write_text(json.dumps(TINY))
    agent, own = ("--text-agent", "my_text_agent:reply"), ("--levels", "tiny.json")
    found = duel("evaluate", *own, "--num-levels", 3, *agent, "--fights", 1, "--json")
    expected = evaluate_text(lambda _: "defend", TINY, levels=range(3))
    assert (found["mean_regret"], found["invalid"]) == (expected.mean_regret, 0)
    assert len(Path(found["transcript"]).read_text().splitlines()) == found["calls"]
    assert "on 1 matchup" in duel("evaluate", *small_duel, *agent, "--fights", 2).stdout
    assert "only for --text-agent" in duel("evaluate", "--at-once", 2, code=2).stderr
    assert "only for --levels" in duel("evaluate", "--split", "test", code=2).stderr
