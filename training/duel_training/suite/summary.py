"""A sweep's results, and their aggregates."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, computed_field

from duel_agents.scores import cut_off_warnings
from duel_training.suite.cells import Outcome, Reference
from duel_training.suite.interquartile import Estimate, interquartile_mean


class Entrant(BaseModel, frozen=True):
    """An algorithm with its `--set` values. Those are None in results that did not record them."""

    algo: str
    settings: dict[str, Any] | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def label(self) -> str:
        return " ".join([self.algo, *variant_words(self.settings or {})])


class CellResult(Entrant, Outcome, frozen=True):
    scenario: str
    seed: int
    regret: float  # The best response's score minus the agent's.
    chain_gap: float  # The best chain's score minus the exported chain's.


class FailedCell(Entrant, frozen=True):
    scenario: str
    seed: int
    error: str
    details: str


class Aggregate(Entrant, frozen=True):
    scenarios: list[str]
    cells: int
    regret: Estimate
    chain_gap: Estimate


class Benchmark(BaseModel, frozen=True):
    """Every cell of a sweep, each scenario's exact references, and each algorithm's aggregate."""

    folder: str = Field("", exclude=True)
    observation: str
    steps: int | None = None  # If they were not the recipes' own.
    versions: dict[str, str]
    references: list[Reference]
    cells: list[CellResult]
    failures: list[FailedCell]
    aggregates: list[Aggregate]

    def to_json(self) -> dict[str, Any]:
        return {"folder": self.folder} | self.model_dump(mode="json")

    @property
    def notes(self) -> list[str]:
        """What a reader must know of the scores that are not exact."""
        scores = [(f"{c.label} on {c.scenario}", c.simulated) for c in self.cells if c.simulated]
        margins = [(high - low) / 2 for _, score in scores for low, high in [score.ci95 or (0, 1)]]
        told = (
            "An agent with memory, or one that answers an observation in two ways, is simulated:"
            f" the 95% interval of each of its cells is within ±{max(margins, default=0):.4f}."
        )
        return [told, *cut_off_warnings(scores)] if scores else []

    def tables(self) -> dict[str, list[list[str]]]:
        """By title, a header and its rows, as the terminal and the report show them."""
        scores = ("sheet", "best_chain", "best_response")
        references = [
            [r.scenario, *(f"{getattr(r, name):.4f}" for name in scores), r.best_chain_text]
            for r in self.references
        ]
        groups = _grouped(self.cells, "scenario", "label")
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
            "Interquartile means, with 95% intervals": [
                ["algorithm", "scenarios", "cells", "regret", "chain gap"],
                *(
                    [a.label, str(len(a.scenarios)), str(a.cells), str(a.regret), str(a.chain_gap)]
                    for a in self.aggregates
                ),
            ],
        }


def variant_words(settings: Mapping[str, Any]) -> list[str]:
    """As `--set` takes them."""
    return [f"{name}={value!r}".replace(", ", ",") for name, value in sorted(settings.items())]


def aggregate(cells: Sequence[CellResult]) -> list[Aggregate]:
    aggregates = []
    for own in _grouped(cells, "label"):
        strata = _grouped(own, "scenario")
        aggregates.append(
            Aggregate(
                algo=own[0].algo,
                settings=own[0].settings,
                scenarios=[stratum[0].scenario for stratum in strata],
                cells=len(own),
                regret=interquartile_mean([[c.regret for c in each] for each in strata]),
                chain_gap=interquartile_mean([[c.chain_gap for c in each] for each in strata]),
            )
        )
    return aggregates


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
        cells[0].label + " (simulated)" * any(cell.simulated for cell in cells),
        mean("agent_score", ".4f"),
        mean("regret", "z.4f"),
        f"{max(cell.regret for cell in cells):z.4f}",
        mean("chain_gap", "z.4f"),
        mean("steps_to_target", ",.0f"),
        mean("cpu_seconds_to_target", ".1f"),
        mean("cpu_seconds", ".0f"),
    ]
