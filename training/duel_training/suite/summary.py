"""A sweep's results, and their aggregates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel, Field
from scipy.stats import trim_mean

from duel_training.suite.cells import Outcome, Reference

_RESAMPLES = 10_000


class CellResult(Outcome, frozen=True):
    scenario: str
    algo: str
    seed: int
    regret: float  # The best response's score minus the agent's.
    chain_gap: float  # The best chain's score minus the exported chain's.


class FailedCell(BaseModel, frozen=True):
    scenario: str
    algo: str
    seed: int
    error: str
    details: str


class Estimate(BaseModel, frozen=True):
    """An interquartile mean. It has no interval unless some scenario has several seeds."""

    iqm: float
    ci95: tuple[float, float] | None

    def __str__(self) -> str:
        bounds = "" if self.ci95 is None else " ({:z.4f} to {:z.4f})".format(*self.ci95)
        return f"{self.iqm:z.4f}{bounds}"


class Aggregate(BaseModel, frozen=True):
    algo: str
    scenarios: list[str]
    cells: int
    regret: Estimate
    chain_gap: Estimate


class Benchmark(BaseModel, frozen=True):
    """Every cell of a sweep, each scenario's exact references, and each algorithm's aggregate."""

    folder: str = Field("", exclude=True)
    observation: str
    versions: dict[str, str]
    references: list[Reference]
    cells: list[CellResult]
    failures: list[FailedCell]
    aggregates: list[Aggregate]

    def to_json(self) -> dict[str, Any]:
        return {"folder": self.folder} | self.model_dump(mode="json")

    def tables(self) -> dict[str, list[list[str]]]:
        """By title, a header and its rows, as the terminal and the report show them."""
        scores = ("sheet", "best_chain", "best_response")
        references = [
            [r.scenario, *(f"{getattr(r, name):.4f}" for name in scores), r.best_chain_text]
            for r in self.references
        ]
        groups = _grouped(self.cells, "scenario", "algo")
        costs = ["steps to 0.05", "CPU s to 0.05", "CPU s"]
        return {
            "Exact references": [
                ["scenario", "sheet", "best chain", "best response", "best chain found"],
                *references,
            ],
            "Agents: means over seeds": [
                ["scenario", "algorithm", "score", "regret", "worst regret", "chain gap", *costs],
                *(_line(cells) for cells in groups),
            ],
            "Interquartile means, with 95% stratified bootstrap intervals": [
                ["algorithm", "scenarios", "cells", "regret", "chain gap"],
                *(
                    [a.algo, str(len(a.scenarios)), str(a.cells), str(a.regret), str(a.chain_gap)]
                    for a in self.aggregates
                ),
            ],
        }


def aggregate(cells: Sequence[CellResult]) -> list[Aggregate]:
    aggregates = []
    for own in _grouped(cells, "algo"):
        strata = _grouped(own, "scenario")
        aggregates.append(
            Aggregate(
                algo=own[0].algo,
                scenarios=[stratum[0].scenario for stratum in strata],
                cells=len(own),
                regret=interquartile_mean([[c.regret for c in each] for each in strata]),
                chain_gap=interquartile_mean([[c.chain_gap for c in each] for each in strata]),
            )
        )
    return aggregates


def interquartile_mean(strata: Sequence[Sequence[float]]) -> Estimate:
    """Seeds are resampled within each scenario, as Agarwal and others (2021) propose."""
    iqm = float(trim_mean(np.concatenate(strata), 0.25))
    if all(len(stratum) == 1 for stratum in strata):
        return Estimate(iqm=iqm, ci95=None)
    generator = np.random.default_rng(0)
    samples = np.hstack([generator.choice(each, (_RESAMPLES, len(each))) for each in strata])
    low, high = np.percentile(trim_mean(samples, 0.25, axis=1), [2.5, 97.5])
    return Estimate(iqm=iqm, ci95=(low, high))


def _grouped(cells: Sequence[CellResult], *fields: str) -> list[list[CellResult]]:
    groups: dict[tuple[object, ...], list[CellResult]] = {}
    for cell in cells:
        groups.setdefault(tuple(getattr(cell, name) for name in fields), []).append(cell)
    return list(groups.values())


def _line(cells: list[CellResult]) -> list[str]:
    def mean(name: str, style: str) -> str:
        known = [value for cell in cells if (value := getattr(cell, name)) is not None]
        part = f" ({len(known)} of {len(cells)})" if len(known) < len(cells) else ""
        return f"{np.mean(known):{style}}{part}" if known else "never"

    return [
        cells[0].scenario,
        cells[0].algo,
        mean("agent_score", ".4f"),
        mean("regret", "z.4f"),
        f"{max(cell.regret for cell in cells):z.4f}",
        mean("chain_gap", "z.4f"),
        mean("steps_to_target", ",.0f"),
        mean("cpu_seconds_to_target", ".1f"),
        mean("cpu_seconds", ".0f"),
    ]
