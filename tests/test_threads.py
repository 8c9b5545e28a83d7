"""The library is safe to call from several threads."""

import warnings
from concurrent.futures import ThreadPoolExecutor

from stable_baselines3 import PPO

from duel_agents import evaluate, tournament
from duel_env import load_heroes, roster, save_heroes
from duel_training import make_sb3_env
from support import SMALL


def test_each_file_keeps_its_own_warnings(tmp_path):
    save_heroes(tmp_path / "all.csv", roster().values())
    header, *rows = (tmp_path / "all.csv").read_text().splitlines()
    paths = [tmp_path / f"file-{n}.csv" for n in range(60)]
    for number, path in enumerate(paths):
        path.write_text("\n".join([f"{header},note-{number}", *(f"{row},x" for row in rows)]))
    with warnings.catch_warnings(record=True, action="always") as caught:
        filters = list(warnings.filters)
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(load_heroes, paths))
        assert warnings.filters == filters
    expected = {f"{path}: ignored the field 'note-{n}'" for n, path in enumerate(paths)}
    assert {str(each.message) for each in caught} == expected


def test_scores_and_pictures_are_those_of_one_thread(tmp_path):
    model = PPO("MlpPolicy", make_sb3_env(1, **SMALL), seed=0)

    def work(seed):
        tournament(list(roster())[:3], seed=seed).report().save_chart(
            path := tmp_path / f"{seed}.png"
        )
        how = {"method": "simulate", "fights": 300, "seed": seed, "greedy": False}
        return evaluate(model, **how, **SMALL), path.read_bytes()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == list(map(work, range(4)))
    assert model.policy.training
