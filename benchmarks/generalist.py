"""The generalist's figures in docs/levels.md: on the test sets, the scenarios and a league."""

from pathlib import Path

import numpy as np

import duel_agents
from duel_env import Matchup, Move, load_heroes, scenarios

LEAGUE = Path(__file__).parents[1] / "examples" / "league.csv"
FIGHTS = 2_000  # For each level, and for each pair of the league.


def on_levels() -> None:
    for difficulty in ("easy", "hard"):
        scores = duel_agents.evaluate_levels(
            duel_agents.generalist(), difficulty=difficulty, fights=FIGHTS
        )
        print(scores, f"median {scores.median_regret:.4f}, all levels {scores.ci95_all_levels}")


def on_scenarios() -> None:
    print("| scenario | generalist | regret |")
    for name in scenarios():
        score = duel_agents.evaluate(duel_agents.generalist(), scenario=name, method="exact").score
        regret = duel_agents.best_response(scenario=name).score - score
        print(f"| `{name}` | {score:.3f} | {regret:.3f} |", flush=True)


def on_league() -> None:
    """Too large to solve, so it stands beside each pair's best single move, chosen apart."""
    heroes = list(load_heroes(LEAGUE).values())
    moves, rows = [f"else: {move.token}" for move in Move], []
    print("| hero | sheet | best single move | generalist |")
    for hero in heroes:
        scores = []
        for pair in (Matchup.of(hero, foe) for foe in heroes if foe is not hero):

            def score(player: object, seed: int = 0, pair: Matchup = pair) -> float:
                how = {"method": "simulate", "fights": FIGHTS // 2, "seed": seed}
                return duel_agents.evaluate(player, scenario=pair, **how).score

            move = max(moves, key=lambda each: score(each, 1))
            scores.append([score(each) for each in (None, move, duel_agents.generalist())])
        rows.append(scores)
        print(f"| {hero.name} | {' | '.join(f'{x:.3f}' for x in np.mean(scores, 0))} |", flush=True)
    pairs = np.concatenate(rows)
    margin = 0.98 / (len(pairs) * FIGHTS // 2) ** 0.5
    print(f"| all | {' | '.join(f'{x:.3f}' for x in pairs.mean(0))} | within ±{margin:.4f}")
    for column, name in enumerate(("sheet", "best single move")):
        print(
            f"Over 0.05 behind the {name} in {np.sum(pairs[:, 2] < pairs[:, column] - 0.05)} pairs."
        )


if __name__ == "__main__":
    on_levels()
    on_scenarios()
    on_league()
