"""Planning a sweep of problems, algorithms and seeds, and gathering its results."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import chain, product
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, cast

from pydantic import BaseModel
from stable_baselines3.common.vec_env.base_vec_env import CloudpickleWrapper

import duel_env
from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_env import Chain, InputError, Matchup, skirmish
from duel_env.common.errors import require_choice, require_whole
from duel_env.common.text import quote
from duel_env.common.writing import PathLike
from duel_env.duel.difficulty import DifficultyLike, read_difficulty
from duel_env.duel.levels import Levels
from duel_env.duel.matchup import require_one_hero
from duel_env.duel.rules import Rules, RulesLike
from duel_training.learning.devices import find_device
from duel_training.learning.problem import Problem
from duel_training.learning.settings import check_settings
from duel_training.learning.wrapping import Wrapper, name_of
from duel_training.problems.duel import DuelProblem
from duel_training.problems.levels import LevelProblem
from duel_training.problems.self_play import LevelSelfPlay
from duel_training.problems.skirmish import SkirmishProblem
from duel_training.runs.description import MOST_STEPS
from duel_training.sweeps.comparison import PERFECT_PLAY
from duel_training.sweeps.folder import publish
from duel_training.sweeps.jobs import Job
from duel_training.sweeps.provenance import made_by, versions
from duel_training.sweeps.results import (
    BEST_CHAIN,
    BEST_ON_A_GRID,
    BEST_PLAYBOOK,
    OWN_CHAIN,
    Benchmark,
    Cell,
    Entrant,
    FailedCell,
    Reference,
)
from duel_training.sweeps.running import answered
from duel_training.sweeps.scorers import SCORED_TRAINING_LEVELS, DuelScorer
from duel_training.sweeps.tasks import is_plug_in
from duel_training.sweeps.trials import ChainsJob, ReferenceJob, Trial
from duel_training.trainers.duel_arguments import Chains, label_chains

Scenarios: TypeAlias = Sequence[str] | Mapping[str, Matchup | skirmish.Teams]
Variants: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None

MOST_SEEDS = 10_000

_PLUG_IN_STEPS = 1_000_000  # By default, since a user's algorithm has no recipe.
# The standard suite: each algorithm, and how many of the duel's scenarios it runs on.
_SUITE = {"ppo": 8, "chain-ppo": 8, "dqn": 3, "a2c": 3}


def benchmark(
    scenarios: Scenarios | None = None,
    algorithms: Sequence[str] | None = None,
    seeds: int | Sequence[int] = 3,
    *,
    observation: str = "full",
    steps: int | None = None,
    settings: Variants = None,
    compare: Chains = (),
    wrapper: Wrapper | None = None,
    out: PathLike = "runs/benchmark",
    workers: int | None = None,
    cluster: str | None = None,
    executor: Executor | None = None,
    device: str = "cpu",
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Benchmark:
    """Train every algorithm on every scenario with every seed, and score each agent.

    With neither scenarios nor algorithms this is the standard suite. By default the training runs
    are in spawned processes, so a script needs its `if __name__ == "__main__"`.

    Args:
        scenarios: The names of built-in scenarios, or a mapping from names to your own `Matchup`s
            or `Teams`. Default: all the duel's scenarios.
        algorithms: Built-in names, such as "ppo", "dqn" and "a2c", or "module:function" for your
            own (see `Task`).
        seeds: How many seeds to use, counting from 0; or the seeds themselves.
        observation: What the duel's agents see.
        steps: The environment steps of each training run. Default: the algorithm's own, or a
            million for a function.
        settings: Hyperparameters that replace the defaults. A list makes a variant of each
            algorithm for each of its items.
        compare: Your own chains, as a list or by label. Each is scored on every duel, and is
            among the `baselines` of its reference.
        wrapper: A function from an SB3 `VecEnv` to a `VecEnv`, which may change the rewards that
            the agents learn from. Every score stays that of the true game.
        out: The benchmark's folder. A training run that has finished there is reused, unless the
            code has changed.
        workers: How many processes to spawn. Default: one for each core.
        cluster: The address of a Dask scheduler, to run on instead.
        executor: Any `concurrent.futures.Executor`, to run on instead.
        device: Where PyTorch learns.
        rules: House rules of the duel.
        budget: Limits on the work of the scores, the searches and the solver.

    Returns:
        The results of every training run, including those of earlier benchmarks in `out`. A run
        that failed is in `failures`.

    Raises:
        InputError: An argument is invalid.
        TooLargeError: A duel has too many states even for the coarsest grid.

    Examples:
        >>> from duel_training import benchmark
        >>> results = benchmark(["first-duel"], algorithms=["ppo"], seeds=1)
        >>> [(run.scenario, run.algo, run.seed) for run in results.cells]
        [('first-duel', 'ppo', 0)]
    """
    named = _named(scenarios)
    chains = _chains_to_compare(compare, named)
    entries = []
    for number, (name, played) in enumerate(named.items()):
        if isinstance(played, skirmish.Teams):
            entries.append(_skirmish_entry(name, played, rules, budget))
            continue
        duel = played.under(rules)
        _require_scripted(name, duel)
        reference = DuelProblem.of(duel, "basic", budget)
        DuelScorer(reference).require_a_solver()
        entry = _Entry(
            scenario=name.removesuffix(played.rules.suffix) + duel.rules.suffix,
            reference=reference,
            problems=[DuelProblem.of(duel, observation, budget)],
            usual_algorithms=[
                algo for algo, count in _SUITE.items() if scenarios or number < count
            ],
            chains=chains,
        )
        entries.append(entry)
    sweep = _Sweep(
        algorithms=algorithms,
        seeds=seeds,
        steps=steps,
        settings=settings,
        wrapper=wrapper,
        device=device,
        budget=budget.but(workers=workers),
    )
    return sweep.run(entries, Path(out), cluster, executor)


def benchmark_levels(
    difficulty: DifficultyLike | None = None,
    algorithms: Sequence[str] | None = None,
    seeds: int | Sequence[int] = 3,
    *,
    start_level: int = 0,
    num_levels: int | Sequence[int] = 0,
    observation: str = "relative",
    steps: int | None = None,
    settings: Variants = None,
    wrapper: Wrapper | None = None,
    self_play: bool = False,
    out: PathLike | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    executor: Executor | None = None,
    device: str = "cpu",
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Benchmark:
    """Train every algorithm on levels with every seed, and score each on the test set.

    By default the training runs are in spawned processes, as in `benchmark`.

    Args:
        difficulty: "easy", "hard", or ranges of your own. Default: "hard", or "easy" in self-play.
        algorithms: Built-in names, such as "ppo", "dqn" and "a2c", or "module:function" for your
            own (see `Task`). Default: "ppo".
        seeds: How many seeds to use, counting from 0; or the seeds themselves.
        start_level: The first level to train on.
        num_levels: How many levels to train on, or several such numbers to compare. 0 is no limit.
            With a limit, the first 100 are solved too, for the regret in training.
        observation: What the agents see.
        steps: The environment steps of each training run. Default: the algorithm's own, or a
            million for a function.
        settings: Hyperparameters that replace the defaults. A list makes a variant of each
            algorithm for each of its items.
        wrapper: A function from an SB3 `VecEnv` to a `VecEnv`, which may change the rewards that
            the agents learn from. Every score stays that of the true game.
        self_play: An algorithm plays both seats, and is measured by its discounted exploitability.
        out: The benchmark's folder. Default: "runs/benchmark-levels", or
            "runs/benchmark-self-play".
        workers: How many processes to spawn. Default: one for each core.
        cluster: The address of a Dask scheduler, to run on instead.
        executor: Any `concurrent.futures.Executor`, to run on instead.
        device: Where PyTorch learns.
        rules: House rules of the duel.
        budget: Limits on the work of the scores, the searches and the solver.

    Returns:
        The results of every training run, including those of earlier benchmarks in `out`. A run
        that failed is in `failures`.

    Raises:
        InputError: An argument is invalid.
    """
    kind = LevelSelfPlay if self_play else LevelProblem
    name = "self-play" if self_play else "levels"
    if difficulty is None:
        difficulty = "easy" if self_play else "hard"
    difficulty = read_difficulty(difficulty)
    counts = num_levels if isinstance(num_levels, Sequence) else [num_levels]
    if not counts:
        raise InputError("num_levels needs at least one number")
    ranges = [Levels.of(difficulty, start_level, count, rules) for count in counts]
    solved = min(max(each.num_levels for each in ranges), SCORED_TRAINING_LEVELS)
    entry = _Entry(
        scenario=f"{difficulty} {name}{ranges[0].rules.suffix}",
        reference=kind.of(replace(ranges[0], num_levels=solved), "relative", budget),
        problems=[kind.of(each, observation, budget) for each in ranges],
        usual_algorithms=["ppo"],
    )
    sweep = _Sweep(
        algorithms=algorithms,
        seeds=seeds,
        steps=steps,
        settings=settings,
        wrapper=wrapper,
        device=device,
        budget=budget.but(workers=workers),
    )
    return sweep.run([entry], Path(out or f"runs/benchmark-{name}"), cluster, executor)


class _Entry(NamedTuple):
    """One scenario of a sweep.

    Attributes:
        scenario: Its name.
        reference: The problem that gives its optimum and its baselines.
        problems: Those that are trained on. Levels have one for each number of levels.
        usual_algorithms: Those that run on it unless the user names others.
        chains: The user's own, to score on it.
    """

    scenario: str
    reference: Problem
    problems: Sequence[Problem]
    usual_algorithms: Sequence[str]
    chains: Mapping[str, Chain] = {}


@dataclass(frozen=True, kw_only=True)
class _Sweep:
    """The arguments that both kinds of benchmark share."""

    algorithms: Sequence[str] | None
    seeds: int | Sequence[int]
    steps: int | None
    settings: Variants
    wrapper: Wrapper | None
    device: str
    budget: Budget

    def run(
        self, entries: Sequence[_Entry], out: Path, cluster: str | None, executor: Executor | None
    ) -> Benchmark:
        if cluster is None and executor is None:  # Others' workers may have what we lack.
            find_device(self.device)
        references = {entry.scenario: self._reference_jobs(entry) for entry in entries}
        trials = {trial.file_name: trial for entry in entries for trial in self._trials(entry)}
        jobs = [*chain.from_iterable(references.values()), *trials.values()]
        with answered(jobs, out, self.budget, cluster, executor) as answers:
            solved = {
                scenario: _joined(*(answers[job.file_name] for job in own))
                for scenario, own in references.items()
            }
            found = [(trial, answers[name]) for name, trial in trials.items()]
            return publish(out, _gather(solved, found, out))

    def _reference_jobs(self, entry: _Entry) -> list[Job]:
        """The job of the scenario's reference, and then that of the user's chains, if any."""
        plan = entry.reference.plan
        shared: dict[str, Any] = {
            "scenario": entry.scenario,
            "release": made_by(),
            "budget": self.budget.but(workers=1),
        }
        jobs: list[Job] = [ReferenceJob(plan=plan, **shared)]
        if entry.chains and plan.duel is not None:
            jobs.append(ChainsJob(plan=plan.duel, chains=dict(entry.chains), **shared))
        return jobs

    def _trials(self, entry: _Entry) -> Iterator[Trial]:
        named = [self.algorithms] if isinstance(self.algorithms, str) else self.algorithms
        algorithms = named or entry.usual_algorithms
        for algo, variant, problem in product(algorithms, self._variants(), entry.problems):
            entrant = Entrant(
                algo=algo,
                settings=cast(dict[str, Any], variant),  # Pydantic checks it.
                observation=problem.observation,
                levels=getattr(problem, "levels", None),
                self_play=problem.plan.self_play,
                planned_steps=self._checked_steps(),
                device=str(self.device),
                wrapper=name_of(self.wrapper),
            )
            usual_steps = _PLUG_IN_STEPS
            if not is_plug_in(algo):
                usual_steps = problem.recipe(algo).steps
                check_settings(algo, variant, two_seats=entrant.self_play)
            release = made_by(algo, self.wrapper)
            for seed in _listed(self.seeds):
                yield Trial(
                    scenario=entry.scenario,
                    plan=problem.plan,
                    entrant=entrant,
                    seed=seed,
                    steps=self.steps or usual_steps,
                    wrapper=None if self.wrapper is None else CloudpickleWrapper(self.wrapper),
                    release=release,
                    budget=self.budget.but(workers=1),
                )

    def _variants(self) -> Sequence[Mapping[str, Any]]:
        if not self.settings:
            return [{}]
        return [self.settings] if isinstance(self.settings, Mapping) else self.settings

    def _checked_steps(self) -> int | None:
        return None if self.steps is None else require_whole("steps", self.steps, 1, MOST_STEPS)


def _skirmish_entry(name: str, teams: skirmish.Teams, rules: RulesLike, budget: Budget) -> _Entry:
    if Rules.of(rules) != Rules():
        raise InputError(f"house rules are those of the duel, and {quote(name)} is a skirmish")
    problem = SkirmishProblem(teams, budget)
    return _Entry(
        scenario=name, reference=problem, problems=[problem], usual_algorithms=list(problem.recipes)
    )


def _named(scenarios: Scenarios | None) -> Mapping[str, Matchup | skirmish.Teams]:
    if isinstance(scenarios, Mapping):
        return scenarios
    duels = duel_env.scenarios()
    skirmishes = skirmish.scenarios()
    names = [scenarios] if isinstance(scenarios, str | Matchup | skirmish.Teams) else scenarios
    names = names or list(duels)
    for name in names:
        if isinstance(name, Matchup | skirmish.Teams):
            raise InputError('a scenario of your own needs a name: give {"its name": scenario}')
        require_choice("scenario", name, [*duels, *skirmishes])
    return {name: skirmishes.get(name) or Matchup.of(scenario=name) for name in names}


def _chains_to_compare(compare: Chains, scenarios: Mapping[str, object]) -> dict[str, Chain]:
    chains = label_chains(compare)
    if chains and not any(isinstance(each, Matchup) for each in scenarios.values()):
        raise InputError("the chains to compare are those of the duel, and this is a skirmish")
    for label in chains:
        if label in (OWN_CHAIN, BEST_CHAIN, BEST_PLAYBOOK, BEST_ON_A_GRID, PERFECT_PLAY):
            raise InputError(f"{quote(label)} is the name of a baseline: label the chain otherwise")
    return chains


def _require_scripted(name: str, matchup: Matchup) -> None:
    require_one_hero(matchup, "a scenario")
    weights = {round(pairing.weight, 12) for pairing in matchup.pairings}
    if not matchup.scripted or len(weights) > 1:
        raise InputError(f"{quote(name)}: a scenario's opponents are chains, equally likely")


def _listed(seeds: int | Sequence[int]) -> list[int]:
    if not isinstance(seeds, Sequence):
        return list(range(require_whole("seeds", seeds, 1, MOST_SEEDS)))
    if not seeds:
        raise InputError("a benchmark needs at least one seed")
    return [require_whole("a seed", seed, 0) for seed in dict.fromkeys(seeds)]


def _joined(reference: BaseModel, chains: BaseModel | None = None) -> BaseModel:
    """A scenario's reference with the user's chains, or else the failure of either job."""
    if not isinstance(reference, Reference) or chains is None:
        return reference
    return reference.with_chains(chains.baselines) if isinstance(chains, Reference) else chains


def _gather(
    solved: Mapping[str, BaseModel], found: Sequence[tuple[Trial, BaseModel]], out: Path
) -> Benchmark:
    """The results of a sweep's answers. A trial whose scenario has no reference fails with it."""
    cells = []
    failures = []
    for trial, answer in found:
        reference = solved[trial.scenario]
        if isinstance(answer, Cell) and isinstance(reference, Reference):
            cells.append(answer.measured_against(reference))
        else:
            failure = reference if isinstance(answer, Cell) else answer
            why = dict(failure)  # Its error, and the details of that.
            failures.append(
                FailedCell(**dict(trial.entrant), **why, scenario=trial.scenario, seed=trial.seed)
            )
    references = [each for each in solved.values() if isinstance(each, Reference)]
    return Benchmark(
        folder=str(out), versions=versions(), references=references, cells=cells, failures=failures
    )
