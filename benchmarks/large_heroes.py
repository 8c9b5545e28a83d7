"""How strong and how quick the solver on a grid is, on the heroes of `examples/league.csv`.

Each part runs alone, as in `python benchmarks/large_heroes.py pairs`. `league`, `exact` and
`training` take over ten minutes each.
"""

import argparse
import json
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import permutations
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

import duel_agents
from duel_agents import Budget, Gain
from duel_agents.evaluation.equilibrium import equilibrium_agent
from duel_agents.evaluation.interactive import Bout
from duel_agents.policies.kinds import NotSolvableError
from duel_agents.solver.grid_solver import respond_on_grid
from duel_agents.solver.size import estimate_size, healers
from duel_env import Matchup, load_heroes
from duel_env.duel.envs.arena import Arena
from measuring import hardware, in_new_process, show
from unseen_heroes import random_hero

LEAGUE = load_heroes(Path(__file__).parents[1] / "examples" / "league.csv")
# Pairs on which the generalist scores from 0.02 to 0.95, by hero.
CONTESTED = {
    "Gâchette": ["Morgane", "Héron", "xX_Ombre_Xx"],
    "Grunt": ["Égide", "Miasme"],
    "Morgane": ["Égide", "Le Colosse", "Héron", "xX_Ombre_Xx"],
    "Bioman": ["xX_Ombre_Xx", "Givre", "Morgane", "Héron"],
    "Givre": ["xX_Ombre_Xx", "Égide"],
    "Égide": ["Grunt"],
    "Miasme": ["Le Colosse"],
    "Le Colosse": ["Égide"],
    "xX_Ombre_Xx": ["Le Colosse"],
    "Héron": ["Givre"],
}
PAIRS = [Matchup.of(LEAGUE[a], LEAGUE[b]) for a, opponents in CONTESTED.items() for b in opponents]
# The lowest of each stat, and one past the highest.
MID_SIZED = (40, 5, 4, 1, 10, 3), (130, 30, 16, 6, 40, 14)
EXACT_PAIRS = 20
PATIENT = Budget(sweep_limit=10**11)  # Lets an exact solve go on for longer than by default.
MINIMAX_PAIRS = 8
MINIMAX_FIGHTS = 200  # In each seat of each pair.


def timed(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[Any, float]:
    """The result of a call, and its seconds."""
    started = time.perf_counter()
    result = work(*arguments, **keywords)
    return result, time.perf_counter() - started


def peak_memory() -> str:
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"


def seconds_of(work: Callable[..., Any], *arguments: Any) -> float:
    _, seconds = timed(work, *arguments)
    return seconds


def warm_up() -> None:
    """Load the compiled code, off the clock."""
    duel_agents.best_response(scenario=PAIRS[3], method="grid")


def pairs() -> None:
    """The score and the time of a best response."""
    warm_up()
    scores = []
    solving = []
    in_all = []
    errors = []
    for matchup in PAIRS:
        solving.append(seconds_of(respond_on_grid, matchup, Budget()))
        best, seconds = timed(duel_agents.best_response, scenario=matchup, method="grid")
        scores.append(best.score)
        in_all.append(seconds)
        errors.append(abs(best.estimate - best.score))
        show(str(matchup), f"{best.result}, estimate {best.estimate:.3f}, {seconds:.1f} s")
    show("mean score", f"{fmean(scores):.4f}")
    show("median time", f"{median(solving):.2f} s to solve, {median(in_all):.2f} s with its score")
    show("error of the estimate", f"mean {fmean(errors):.3f}, worst {max(errors):.3f}")


def league() -> None:
    """Every ordered pair, beside the generalist and the best chain found."""
    warm_up()
    times = []
    matchups = []
    results = []
    for hero, opponent in permutations(LEAGUE.values(), 2):
        matchup = Matchup.of(hero, opponent)
        matchups.append(matchup)
        best, seconds = timed(duel_agents.best_response, scenario=matchup, method="grid")
        times.append(seconds)
        results.append(best.result)
        show(str(matchup), f"{best.result}, {seconds:.1f} s, peak so far {peak_memory()}")
    show("time", f"median {median(times):.1f} s, longest {max(times):.1f} s")
    show("peak memory of the process", peak_memory())

    rough = Budget(search_turns=10_000_000, fights=5_000, max_turns=2_000)
    behind = 0
    for matchup, result in zip(matchups, results, strict=True):
        if result.score == 1:
            continue
        chain = duel_agents.best_chain(scenario=matchup, counters=False, budget=rough).result
        generalist = duel_agents.evaluate(duel_agents.generalist(), scenario=matchup, budget=rough)
        for name, rival in (("the best chain", chain), ("the generalist", generalist)):
            gap = Gain.between(result, rival)
            if gap.is_clear_rise:
                behind += 1
                show(str(matchup), f"{result}, behind {name} by {gap}")
    show("times that the grid is clearly behind", behind)


def mid_sized(generator: np.random.Generator) -> Iterator[Matchup]:
    """Random contested pairs of 1M to 10M states. Two healers would take minutes to solve."""
    while True:
        hero = random_hero("A", generator, MID_SIZED)
        opponent = random_hero("B", generator, MID_SIZED)
        matchup = Matchup.of(hero, opponent)
        [pairing] = matchup.pairings
        if 1e6 < estimate_size(pairing).states < 1e7 and not all(healers(pairing)):
            agent = duel_agents.generalist()
            score = duel_agents.evaluate(agent, scenario=matchup, method="simulate", fights=1_000)
            if 0.1 < score.score < 0.85:
                yield matchup


def exact() -> None:
    """How far the grid's agent is below the exact optimum, where both can be had."""
    gaps = []
    pairs = mid_sized(np.random.default_rng(0))
    while len(gaps) < EXACT_PAIRS:
        matchup = next(pairs)
        try:
            optimum = duel_agents.best_response(scenario=matchup, budget=PATIENT)
        except NotSolvableError:
            show("left out", "a pair whose exact solve takes many minutes")
            continue
        best = duel_agents.best_response(
            scenario=matchup, method="grid", budget=Budget(fights=200_000)
        )
        gaps.append(optimum.score - best.score)
        show(f"{optimum.states:,} states", f"optimum {optimum.score:.4f}, grid {best.result}")
    show("below the optimum", f"mean {fmean(gaps):.4f}, worst {max(gaps):.4f}")


def equilibrium() -> None:
    """The grid's equilibrium against `minimax`, in both seats."""
    budget = Budget(fights=MINIMAX_FIGHTS, max_turns=1_000)
    scores = []
    ratios = []
    stride = len(PAIRS) // MINIMAX_PAIRS
    for matchup in PAIRS[::stride][:MINIMAX_PAIRS]:
        agent = equilibrium_agent(matchup, "grid", budget)
        states = _states_of(matchup.played_by(agent))
        minimax_seconds = seconds_of(duel_agents.minimax().probabilities, states)
        ratios.append(minimax_seconds / seconds_of(agent.probabilities, states))
        for seated in (matchup, matchup.swapped()):
            facing = seated.swapped().played_by(duel_agents.minimax()).swapped()
            scores.append(duel_agents.evaluate(agent, scenario=facing, budget=budget).score)
        show(str(matchup), f"{scores[-2]:.3f} and {scores[-1]:.3f}, {ratios[-1]:.0f} times as fast")
    # Half the 95% confidence interval, with each fight taken as a Bernoulli trial.
    error = 1.96 * (fmean(s * (1 - s) for s in scores) / MINIMAX_FIGHTS / len(scores)) ** 0.5
    show("mean score", f"{fmean(scores):.3f} ± {error:.3f}")
    show("times as fast for a move", f"median {median(ratios):.0f}, least {min(ratios):.0f}")


def _states_of(played: Matchup) -> Any:
    """The observations of 30 steps of 20 fights, on which to time a policy."""
    arena = Arena(played, 20)
    arena.start(0)
    seen = []
    for _ in range(30):
        seen.append(arena.observe(0, "full"))
        arena.play(arena.choices(), restart_at_once=True)
    return np.concatenate(seen)


def hints() -> None:
    """A hint once the matchup is solved, and the review of a fight of random moves."""
    generator = np.random.default_rng(0)
    hint_times = []
    review_times = []
    for matchup in PAIRS:
        bout = Bout(matchup, seed=0, budget=Budget())
        bout.hint()
        while not bout.is_over:
            hint_times.append(seconds_of(bout.hint))
            bout.play(int(generator.integers(4)))
        review_times.append(seconds_of(bout.review))
    for name, times in (("a hint", hint_times), ("a review", review_times)):
        show(name, f"median {1e3 * median(times):.1f} ms, longest {1e3 * max(times):.1f} ms")


def training() -> None:
    """A default run on each pair, in a process of its own."""
    runs = []
    for number, matchup in enumerate(PAIRS):
        run, seconds = timed(in_new_process, "large_heroes.py", "--run", number)
        runs.append(run | {"seconds": seconds})
        show(str(matchup), runs[-1])
    for figure in ("agent_score", "chain_score", "seconds"):
        show(f"mean {figure}", f"{fmean(run[figure] for run in runs):.3f}")


def one_run(number: int) -> None:
    """Train on one pair, and print the figures as JSON for `training`."""
    from duel_training import train

    with tempfile.TemporaryDirectory() as folder:
        results = train(scenario=PAIRS[number], out=folder).to_json()
    names = "agent_score", "chain_score", "best_response_score", "steps", "help"
    print(json.dumps({name: results[name] for name in names}))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (pairs, league, exact, equilibrium, hints, training)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, default="pairs")
    parser.add_argument("--run", type=int, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.run is None:
        print(hardware())
        parts[given.part]()
    else:
        one_run(given.run)
