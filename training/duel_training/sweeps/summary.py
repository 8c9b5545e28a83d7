"""A sweep's results, and their aggregates."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, Field, computed_field

from duel_agents.scores import cut_off_warnings
from duel_env import InputError
from duel_training.sweeps.cells import Outcome, Reference
from duel_training.sweeps.curves import Curve
from duel_training.sweeps.interquartile import Estimate, interquartile_mean

_COLUMNS = (
    *("scenario", "algo", "seed", "regret", "chain_gap", "steps", "cpu_seconds", "agent_score"),
    *("chain", "chain_score", "steps_to_target", "cpu_seconds_to_target"),
)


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
    chain_gap: float  # The best chain's score minus the exported chain's: it rates the search.
    playbook_regret: float | None = None  # Of the playbook distilled from the agent.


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
    playbook_regret: Estimate | None = None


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

    def after(self, old: Self) -> Self:
        """With the cells of an earlier sweep in the same folder."""

        def outcome(cell: CellResult) -> object:
            names = "scenario", "algo", "seed", *Outcome.model_fields
            return [getattr(cell, name) for name in names]

        outcomes = [outcome(cell) for cell in self.cells]
        if not (kept := [cell for cell in old.cells if outcome(cell) not in outcomes]):
            return self
        references = {each.scenario: each for each in (*self.references, *old.references)}
        places = {(cell.scenario, cell.label, cell.seed) for cell in self.cells}
        if (
            any(getattr(old, n) != getattr(self, n) for n in ("observation", "steps", "versions"))
            or any(references[each.scenario] != each for each in self.references)
            or any(c.settings is None or (c.scenario, c.label, c.seed) in places for c in kept)
        ):
            raise InputError("they are of other heroes, steps, observations or code")
        cells = sorted([*kept, *self.cells], key=lambda cell: [*references].index(cell.scenario))
        whole = {"references": [*references.values()], "cells": cells}
        return self.model_copy(update=whole | {"aggregates": aggregate(cells)})

    def curves(self) -> dict[str, dict[str, list[Curve]]]:
        """By scenario and label, for each seed. An earlier release's cells have none."""
        return {
            cells[0].scenario: {
                own[0].label: [cell.curve for cell in own] for own in _grouped(cells, "label")
            }
            for cells in _grouped([cell for cell in self.cells if cell.curve], "scenario")
        }

    def csv_rows(self) -> list[list[Any]]:
        """The header first."""
        rows = (
            [
                *(getattr(cell, name) for name in _COLUMNS),
                self.csv_key(cell)["settings"],
                "exact" if cell.simulated is None else f"simulated, {cell.simulated.interval}",
                cell.playbook_regret,
                cell.playbook and cell.playbook.replace("\n", "; "),
            ]
            for cell in self.cells
        )
        return [[*_COLUMNS, "settings", "method", "playbook_regret", "playbook"], *rows]

    @staticmethod
    def csv_key(cell: CellResult) -> dict[str, Any]:
        settings = " ".join(variant_words(cell.settings or {}))
        return {
            "scenario": cell.scenario,
            "algo": cell.algo,
            "settings": settings,
            "seed": cell.seed,
        }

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
        scores = ("sheet", "best_chain", "best_playbook", "best_response")
        references = [
            [r.scenario, *(_figure(getattr(r, name)) for name in scores), r.best_chain_text]
            for r in self.references
        ]
        agents = []
        for reference in self.references:
            own = [cell for cell in self.cells if cell.scenario == reference.scenario]
            agents += [*map(_line, _grouped(own, "label")), *_baseline(reference)]
        regrets = ["regret", "worst regret", "playbook's regret"]
        costs = ["steps to 0.05", "CPU s to 0.05", "CPU s"]
        return {
            "Exact references": [
                ["scenario", *(name.replace("_", " ") for name in scores), "best chain found"],
                *references,
            ],
            "Agents: means over seeds": [
                ["scenario", "algorithm", "score", *regrets, *costs],
                *agents,
            ],
            "Interquartile means, with 95% intervals": [
                ["algorithm", "scenarios", "cells", "regret", "playbook's regret"],
                *(
                    [
                        a.label,
                        *map(str, (len(a.scenarios), a.cells, a.regret, a.playbook_regret or "-")),
                    ]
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
                regret=_estimate(strata, "regret"),
                chain_gap=_estimate(strata, "chain_gap"),
                playbook_regret=None
                if any(c.playbook is None for c in own)
                else _estimate(strata, "playbook_regret"),
            )
        )
    return aggregates


def _estimate(strata: list[list[CellResult]], name: str) -> Estimate:
    return interquartile_mean([[getattr(cell, name) for cell in each] for each in strata])


def _grouped(cells: Sequence[CellResult], *fields: str) -> list[list[CellResult]]:
    groups: dict[tuple[object, ...], list[CellResult]] = {}
    for cell in cells:
        groups.setdefault(tuple(getattr(cell, name) for name in fields), []).append(cell)
    return list(groups.values())


def _line(cells: list[CellResult]) -> list[str]:
    def mean(name: str, style: str, missing: str = "never") -> str:
        known = [value for cell in cells if (value := getattr(cell, name)) is not None]
        part = f" ({len(known)} of {len(cells)})" if len(known) < len(cells) else ""
        return f"{np.mean(known):{style}}{part}" if known else missing

    return [
        cells[0].scenario,
        cells[0].label + " (simulated)" * any(cell.simulated for cell in cells),
        mean("agent_score", ".4f"),
        mean("regret", "z.4f"),
        f"{max(cell.regret for cell in cells):z.4f}",
        mean("playbook_regret", "z.4f", "-"),
        mean("steps_to_target", ",.0f"),
        mean("cpu_seconds_to_target", ".1f"),
        mean("cpu_seconds", ".0f"),
    ]


def _baseline(reference: Reference) -> list[list[str]]:
    """The row of the best playbook, which a search finds with no learning."""
    if reference.best_playbook is None:
        return []
    regret = _figure(reference.best_response - reference.best_playbook)
    score = _figure(reference.best_playbook)
    return [[reference.scenario, "best playbook (baseline)", score, *[regret] * 3, *"---"]]


def _figure(score: float | None) -> str:
    return "-" if score is None else f"{score:z.4f}"
