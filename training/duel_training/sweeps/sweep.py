"""Planning a sweep, and gathering its results."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from pydantic import BaseModel

import duel_env
from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.solver.size import require_memory
from duel_env import InputError, Matchup
from duel_env.common.errors import require_choice, require_whole
from duel_env.common.text import quote
from duel_env.common.writing import PathLike
from duel_env.duel.matchup import require_one_hero
from duel_env.duel.policy import OBSERVATION_KINDS
from duel_training.learning.recipes import DUEL_ALGORITHMS, choose_settings, default_steps
from duel_training.runs.description import MOST_STEPS
from duel_training.sweeps.cells import Cell, Outcome, Reference, ScenarioJob
from duel_training.sweeps.folder import publish
from duel_training.sweeps.jobs import Failure
from duel_training.sweeps.provenance import made_by, versions
from duel_training.sweeps.running import (
    PLUG_IN_STEPS,
    answered,
    list_seeds,
    list_variants,
)
from duel_training.sweeps.summary import Benchmark, CellResult, FailedCell, aggregate

DEFAULT_FOLDER = "runs/benchmark"

# The standard suite: each algorithm, and how many of the scenarios it runs on.
_SUITE = {"ppo": 8, "chain-ppo": 8, "dqn": 3, "a2c": 3}


def benchmark(
    scenarios: Sequence[str] | Mapping[str, Matchup] | None = None,
    algorithms: Sequence[str] | None = None,
    seeds: int | Sequence[int] = 3,
    *,
    observation: str = "full",
    steps: int | None = None,
    settings: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    out: PathLike = DEFAULT_FOLDER,
    workers: int | None = None,
    cluster: str | None = None,
    executor: Executor | None = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Benchmark:
    """Train every algorithm on every scenario with every seed, and score each.

    With neither scenarios nor algorithms this is the standard suite. An algorithm is a built-in
    name or "module:function" (see `Task`). A list of `settings` makes a variant of each
    algorithm for each. Finished cells are kept in `out`, and are run again only by other code.
    The result has the cells of earlier sweeps there too. A failed one is in `failures`.

    Cells run on `workers` spawned processes, so a
    script needs its `if __name__ == "__main__"`, or on the Dask `cluster`, or on `executor`.
    """
    require_choice("observation", observation, OBSERVATION_KINDS)
    budget = budget.but(workers=workers)
    references = _plan_references(scenarios, budget.but(workers=1))
    named = [algorithms] if isinstance(algorithms, str) else algorithms
    algos = list(dict.fromkeys(named or _SUITE))
    reach = _SUITE if scenarios is None and algorithms is None else {}
    cells = [
        cell
        for number, job in enumerate(references)
        for algo in algos
        if number < reach.get(algo, len(references))
        for variant in list_variants(settings)
        for cell in _plan_cells(job, algo, list_seeds(seeds), observation, steps, variant)
    ]
    cells = list({cell.file_name: cell for cell in cells}.values())
    with answered([*references, *cells], out, budget, cluster, executor) as answers:
        return publish(Path(out), _gather(references, cells, answers, Path(out), steps))


def _plan_references(
    scenarios: Sequence[str] | Mapping[str, Matchup] | None, budget: Budget
) -> list[ScenarioJob]:
    if not isinstance(scenarios, Mapping):
        names = [scenarios] if isinstance(scenarios, str) else scenarios or duel_env.scenarios()
        scenarios = {name: Matchup.of(scenario=name) for name in names}
    jobs = []
    for name, matchup in scenarios.items():
        require_one_hero(matchup, "a scenario")
        require_memory(matchup, budget)
        weights = {round(pairing.weight, 12) for pairing in matchup.pairings}
        if not matchup.scripted or len(weights) > 1:
            raise InputError(f"{quote(name)}: a scenario's opponents are chains, equally likely")
        heroes: Any = {"hero": matchup.hero, "opponents": [p.opponent for p in matchup.pairings]}
        jobs.append(ScenarioJob(scenario=name, release=made_by(), budget=budget, **heroes))
    return jobs


def _plan_cells(
    job: ScenarioJob,
    algo: str,
    seeds: Sequence[int],
    observation: str,
    steps: int | None,
    settings: Mapping[str, Any],
) -> list[Cell]:
    if steps is not None:
        require_whole("steps", steps, 1, MOST_STEPS)
    shared: dict[str, Any] = dict(job, algo=algo, observation=observation, settings=settings)
    if ":" in algo:
        shared["release"] = made_by(algo)
        steps = steps or PLUG_IN_STEPS
    else:
        require_choice("algorithm", algo, [*DUEL_ALGORITHMS, "module:function"])
        steps = steps or default_steps(algo, observation, len(job.opponents))
        choose_settings(algo, steps, settings)  # To refuse bad ones now.
    return [Cell(**shared, steps=steps, seed=seed) for seed in seeds]


def _gather(
    jobs: Sequence[ScenarioJob],
    cells: Sequence[Cell],
    answers: Mapping[str, BaseModel],
    folder: Path,
    steps: int | None,
) -> Benchmark:
    solved = {job.scenario: answers[job.file_name] for job in jobs}
    done, failed = [], []
    for cell in cells:
        outcome, reference = answers[cell.file_name], solved[cell.scenario]
        named: dict[str, Any] = {"scenario": cell.scenario, "algo": cell.algo, "seed": cell.seed}
        named["settings"] = cell.model_dump(mode="json")["settings"]
        if isinstance(outcome, Outcome) and isinstance(reference, Reference):
            regret = reference.best_response - outcome.agent_score
            gap = reference.best_chain - outcome.chain_score
            if outcome.playbook_score is not None:
                named["playbook_regret"] = reference.best_response - outcome.playbook_score
            done.append(CellResult(**named, **dict(outcome), regret=regret, chain_gap=gap))
        else:
            failure = outcome if isinstance(outcome, Failure) else reference
            failed.append(FailedCell(**named, **dict(failure)))
    return Benchmark(
        folder=str(folder),
        observation=cells[0].observation,
        steps=steps,
        versions=versions(),
        references=[each for each in solved.values() if isinstance(each, Reference)],
        cells=done,
        failures=failed,
        aggregates=aggregate(done),
    )
