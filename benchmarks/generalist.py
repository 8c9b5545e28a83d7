"""The figures of the generalist, the shipped agent for any heroes, in the manual.

It is scored on the test levels, on the scenarios, and on the heroes of `examples/league.csv`.
"""

from pathlib import Path

import numpy as np

import duel_agents
from duel_env import Matchup, Move, load_heroes, scenarios

LEAGUE = Path(__file__).parents[1] / "examples" / "league.csv"
FIGHTS = 2_000  # For each level.
LEAGUE_FIGHTS = 1_000  # For each pair of the league.
SINGLE_MOVES = [f"else: {move.token}" for move in Move]  # Playbooks that always play one move.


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


def simulate(player: object, pair: Matchup, seed: int = 0) -> float:
    return duel_agents.evaluate(
        player, scenario=pair, method="simulate", fights=LEAGUE_FIGHTS, seed=seed
    ).score


def scores_on(pair: Matchup) -> list[float]:
    """The scores of the hero's own chain, of its best single move and of the generalist."""
    # The move is chosen on other fights than those that score it.
    move = max(SINGLE_MOVES, key=lambda each: simulate(each, pair, seed=1))
    return [simulate(player, pair) for player in (None, move, duel_agents.generalist())]


def on_league() -> None:
    """These heroes are too large to solve, so the generalist stands beside two baselines."""
    heroes = list(load_heroes(LEAGUE).values())
    rows = []
    print("| hero | sheet | best single move | generalist |")
    for hero in heroes:
        scores = [scores_on(Matchup.of(hero, foe)) for foe in heroes if foe is not hero]
        rows.append(scores)
        print(f"| {hero.name} | {cells(np.mean(scores, axis=0))} |", flush=True)
    pairs = np.concatenate(rows)  # [pair, player]
    # Half a 95% confidence interval at the largest variance: 1.96 * 0.5 / sqrt(fights).
    margin = 0.98 / (len(pairs) * LEAGUE_FIGHTS) ** 0.5
    print(f"| all | {cells(pairs.mean(axis=0))} | within ±{margin:.4f}")
    sheet, single_move, generalist = pairs.T
    for name, baseline in (("sheet", sheet), ("best single move", single_move)):
        print(f"Over 0.05 behind the {name} in {np.sum(generalist < baseline - 0.05)} pairs.")


def cells(scores: np.ndarray) -> str:
    return " | ".join(f"{score:.3f}" for score in scores)


if __name__ == "__main__":
    on_levels()
    on_scenarios()
    on_league()
