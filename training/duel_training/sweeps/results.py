"""A sweep's results: one long table of cells, and each entrant's aggregate."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, Field, computed_field

from duel_agents.scores import Score
from duel_agents.stats import Estimate, interquartile_mean
from duel_env import InputError
from duel_env.duel.levels import Levels
from duel_env.duel.policy import OBSERVATION_KINDS
from duel_training.runs.rows import Label
from duel_training.sweeps.curves import CurvePoint

# The names of our own baselines of a matchup. Only large heroes have the last.
OWN_CHAIN = Label.SHEET.value
BEST_CHAIN = Label.BEST_CHAIN.value
BEST_PLAYBOOK = "best playbook found"
BEST_ON_A_GRID = Label.BEST_ON_A_GRID.value

_ROUNDING = 1e-6  # By which an exact score may come out above the optimum.
_AGGREGATED = ("agent_score", "regret", "chain_gap", "playbook_regret", "training_regret")


class Outcome(BaseModel, frozen=True):
    """How good a policy is. A figure that does not apply to it is None, or empty.

    Attributes:
        agent_score: The policy's score.
        ci95: Its 95% confidence interval, unless it is exact.
        cut_off: The share of its fights that were truncated, and count as draws.
        chain: A baseline's own chain, or the one that a run would export for an agent.
        chain_score: The score of that exported chain.
        learned_chain: The chain that reinforcement learning reached from an agent, with its score.
        playbook: A baseline's own playbook, or the one that imitates an agent.
        playbook_score: The score of that imitation.
        median_regret: On levels, that of the median level.
        training_scores: On levels, its score on each of the first that it trained on.
        notes: What a reader of its score should know.
    """

    agent_score: float
    ci95: tuple[float, float] | None = None
    cut_off: float = 0.0
    chain: str | None = None
    chain_score: float | None = None
    learned_chain: "Outcome | None" = None
    playbook: str | None = None
    playbook_score: float | None = None
    median_regret: float | None = None
    training_scores: dict[int, float] = {}
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, score: Score, **more: Any) -> "Outcome":
        return cls(agent_score=score.score, ci95=score.ci95, cut_off=score.cut_off or 0, **more)


class Reference(BaseModel, frozen=True):
    """What a scenario's agents are measured against.

    Attributes:
        scenario: Its name.
        optimum: The score of perfect play. None for a skirmish, and for heroes that are too large
            to solve exactly. Those have "best play found (grid)" among their baselines.
        baselines: The policies that do not learn, by name.
        compared: The names of those that are the user's own chains.
        training_optima: On levels, the optimum of each of the first that are trained on. None
            where a level is left out.
    """

    scenario: str = ""
    optimum: float | None
    baselines: dict[str, Outcome]
    compared: list[str] = []
    training_optima: dict[int, float | None] = {}

    @property
    def own_baselines(self) -> dict[str, Outcome]:
        """Those that are not the user's chains."""
        return {name: each for name, each in self.baselines.items() if name not in self.compared}

    def with_chains(self, chains: Mapping[str, Outcome]) -> Self:
        """The reference with more of the user's chains. None of those that it had is lost."""
        compared = {name: self.baselines[name] for name in self.compared}
        for label, outcome in chains.items():
            earlier = compared.get(label, outcome)
            compared[label] = outcome
            if earlier.chain != outcome.chain:
                while label in compared or label in chains:
                    label += " (earlier)"
                compared[label] = earlier
        update = {"baselines": self.own_baselines | compared, "compared": list(compared)}
        return self.model_copy(update=update)


class Entrant(BaseModel, frozen=True):
    """An algorithm, and all that sets its training runs apart from another's on one scenario.

    Attributes:
        algo: The algorithm's name.
        settings: The hyperparameters that replaced the defaults.
        observation: The kind of observation that the agent was given.
        levels: The levels that it trained on, if it trained on levels.
        self_play: Whether it played both seats. If so, a score is a worst case, and a regret is a
            discounted exploitability.
        planned_steps: The steps that were asked for, unless they were the default.
        device: Where PyTorch learned.
        wrapper: The name of the wrapper through which it learned, if it had one.
    """

    algo: str
    settings: dict[str, Any] = {}
    observation: str
    levels: Levels | None = None
    self_play: bool = False
    planned_steps: int | None = None
    device: str = "cpu"
    wrapper: str | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def label(self) -> str:
        """The algorithm with its settings and its wrapper, as in `ppo gamma=0.99 with Bonus`."""
        parts = [self.algo, self.settings_text, self.wrapper and f"with {self.wrapper}"]
        return " ".join(filter(None, parts))

    @property
    def settings_text(self) -> str:
        """The settings alone, with a space only between two of them."""
        words = (f"{name}={value!r}" for name, value in sorted(self.settings.items()))
        return " ".join(word.replace(", ", ",") for word in words)

    @property
    def key(self) -> Hashable:
        return self.label, self.observation, self.levels, self.planned_steps, self.device


class Cell(Entrant, Outcome, frozen=True):
    """One training run of a benchmark. A figure that does not apply to it is None.

    Attributes:
        scenario: The scenario's name.
        seed: The run's seed.
        steps: The environment steps that it took.
        cpu_seconds: The processor time that its training took.
        regret: The optimum minus the agent's score.
        steps_to_target: The steps after which its regret was first 0.05 or less. None if it never
            was.
        cpu_seconds_to_target: The processor time at that point.
        curve: Its learning curve.
        chain_gap: The score of the best chain found, minus that of the exported chain.
        playbook_regret: The regret of the playbook that imitates the agent.
        training_regret: Its regret on the first levels that it trained on, if those were solved.
    """

    scenario: str
    seed: int
    steps: int
    cpu_seconds: float
    regret: float | None
    steps_to_target: int | None = None
    cpu_seconds_to_target: float | None = None
    curve: list[CurvePoint] = []
    chain_gap: float | None = None
    playbook_regret: float | None = None
    training_regret: float | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def mean_regret(self) -> float | None:
        """On levels, the regret under the name that `evaluate_levels` gives it."""
        return None if self.levels is None or self.self_play else self.regret

    @computed_field  # type: ignore[prop-decorator]
    @property
    def mean_exploitability(self) -> float | None:
        return self.regret if self.self_play else None

    @property
    def is_simulated(self) -> bool:
        """In self-play, `ci95` allows for the luck of the levels, each of which is exact."""
        return self.ci95 is not None and not self.self_play

    def measured_against(self, reference: Reference) -> Self:
        """The cell with the figures that its scenario's reference gives."""
        found: dict[str, float] = {}
        if self.chain_score is not None:
            found["chain_gap"] = reference.baselines[BEST_CHAIN].agent_score - self.chain_score
        if self.playbook_score is not None and reference.optimum is not None:
            found["playbook_regret"] = reference.optimum - self.playbook_score
        if self.training_scores.keys() <= reference.training_optima.keys():
            regrets = [
                optimum - score
                for level, score in self.training_scores.items()
                if (optimum := reference.training_optima[level]) is not None
            ]
            if regrets:
                found["training_regret"] = float(np.mean(regrets))
        return self.model_copy(update=found)


class FailedCell(Entrant, frozen=True):
    """A training run of a benchmark that raised an error.

    Attributes:
        scenario: The scenario's name.
        seed: The run's seed.
        error: The error, in short.
        details: Its traceback.
    """

    scenario: str
    seed: int
    error: str
    details: str

    def __str__(self) -> str:
        return f"{self.label} failed on {self.scenario} with seed {self.seed}: {self.error}"


class Aggregate(Entrant, frozen=True):
    """One algorithm's interquartile means. A figure that any of its runs lacks is None.

    Attributes:
        scenarios: The names of the scenarios that it was trained on.
        cells: The number of its training runs.
        agent_score: The agents' score.
        regret: Their regret.
        chain_gap: How far the exported chains are below the best chain found.
        playbook_regret: The regret of the playbooks that imitate the agents.
        training_regret: The regret on the levels that the agents trained on.
    """

    scenarios: list[str]
    cells: int
    agent_score: Estimate
    regret: Estimate | None
    chain_gap: Estimate | None
    playbook_regret: Estimate | None
    training_regret: Estimate | None

    @classmethod
    def of(cls, cells: Sequence[Cell]) -> Self:
        """The aggregate of one entrant's cells. Its intervals are stratified by scenario."""
        by_scenario = grouped(cells, lambda cell: cell.scenario)
        means: dict[str, Any] = dict.fromkeys(_AGGREGATED)
        for name in _AGGREGATED:
            if all(getattr(cell, name) is not None for cell in cells):
                strata = [[getattr(cell, name) for cell in own] for own in by_scenario]
                means[name] = interquartile_mean(strata)
        means["agent_score"] = _within_range(means["agent_score"])
        if not any(cell.is_simulated for cell in cells):
            means["regret"] = _within_range(means["regret"])
        means["playbook_regret"] = _within_range(means["playbook_regret"])
        entrant = {name: getattr(cells[0], name) for name in Entrant.model_fields}
        scenarios = [own[0].scenario for own in by_scenario]
        return cls(**entrant, **means, scenarios=scenarios, cells=len(cells))


class Benchmark(BaseModel, frozen=True):
    """The results of a benchmark: every training run, and what it is measured against.

    Attributes:
        folder: The benchmark's folder, wherever that is now. It is not stored.
        versions: The versions of the code that made the results.
        references: For each scenario, its optimum and its baselines.
        cells: One result for each training run: an algorithm, on a scenario, with a seed.
        failures: The training runs that raised an error.
    """

    folder: str = Field("", exclude=True)
    versions: dict[str, str]
    references: list[Reference]
    cells: list[Cell]
    failures: list[FailedCell]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def aggregates(self) -> list[Aggregate]:
        """Each algorithm's interquartile means, over its scenarios and seeds."""
        return [Aggregate.of(own) for own in grouped(self.cells, lambda cell: cell.key)]

    @property
    def self_play(self) -> bool:
        """Whether the algorithms were trained by self-play."""
        return any(each.self_play for each in (*self.cells, *self.failures))

    @property
    def mean_exploitability(self) -> float | None:
        """In self-play, the best algorithm's discounted exploitability, averaged over its seeds."""
        entrants = grouped([c for c in self.cells if c.self_play], lambda cell: cell.key)
        return min((fmean(cell.regret or 0 for cell in own) for own in entrants), default=None)

    def to_json(self) -> dict[str, Any]:
        """The attributes and the aggregates, ready for `json.dumps`."""
        best = {"mean_exploitability": self.mean_exploitability} if self.self_play else {}
        return {"folder": self.folder} | best | self.model_dump(mode="json")

    def outdated_in(self, old: Self) -> list[Cell]:
        """The cells of an earlier sweep that this one has trained again, with other code."""
        curves = {(cell.scenario, cell.key, cell.seed): cell.curve for cell in self.cells}
        return [
            cell
            for cell in old.cells
            if curves.get((cell.scenario, cell.key, cell.seed), cell.curve) != cell.curve
        ]

    def after(self, old: Self) -> Self:
        """This sweep with the cells of an earlier one, but for the entrants that are outdated."""
        if old.versions != self.versions:
            raise InputError("they were made by other code")
        if old.self_play != self.self_play:
            raise InputError("only one of the two benchmarks is of self-play")
        references = {each.scenario: each for each in old.references}
        for each in self.references:
            known = references.get(each.scenario, each)
            if (known.optimum, known.own_baselines) != (each.optimum, each.own_baselines):
                raise InputError(f"their {each.scenario} had other heroes, or another budget")
            optima = known.training_optima | each.training_optima
            joined = known.with_chains({name: each.baselines[name] for name in each.compared})
            references[each.scenario] = joined.model_copy(update={"training_optima": optima})
        outdated = {(cell.scenario, cell.key) for cell in self.outdated_in(old)}
        kept = [cell for cell in old.cells if (cell.scenario, cell.key) not in outdated]
        cells = {(cell.scenario, cell.key, cell.seed): cell for cell in (*kept, *self.cells)}
        measured = [cell.measured_against(references[cell.scenario]) for cell in cells.values()]
        measured.sort(key=lambda cell: list(references).index(cell.scenario))
        return self.model_copy(update={"references": list(references.values()), "cells": measured})


LevelBenchmark = Benchmark  # The name of what `benchmark_levels` returns.


def grouped(cells: Sequence[Cell], key: Callable[[Cell], Hashable]) -> list[list[Cell]]:
    """The cells that share a key, in the order in which each key first appears."""
    groups: dict[Hashable, list[Cell]] = {}
    for cell in cells:
        groups.setdefault(key(cell), []).append(cell)
    return list(groups.values())


def entrant_namer(result: Benchmark) -> Callable[[Entrant], str]:
    """Each entrant goes by its label, and by whatever else differs between those of one label."""

    def traits(entrant: Entrant) -> dict[str, str]:
        steps = f"{entrant.planned_steps:,} steps" if entrant.planned_steps else "default steps"
        return {
            "levels": str(entrant.levels or ""),
            "observation": entrant.observation if entrant.observation in OBSERVATION_KINDS else "",
            "steps": steps,
            "device": entrant.device,
        }

    def name(entrant: Entrant) -> str:
        namesakes = [traits(cell) for cell in result.cells if cell.label == entrant.label]
        parts = [entrant.label]
        for trait, own in traits(entrant).items():
            if own and any(other[trait] not in (own, "") for other in namesakes):
                parts.append(own)
        return ", ".join(parts)

    return name


def _within_range(figure: Estimate | None) -> Estimate | None:
    """A score or an exact regret is from 0 to 1, though Student's interval may reach beyond."""
    # Against a Strategist, a chain on the sheet plays another game, and may have a negative regret.
    if figure is None or figure.ci95 is None or figure.iqm < -_ROUNDING:
        return figure
    low, high = np.clip(figure.ci95, 0, 1).tolist()
    return replace(figure, ci95=(low, high))
