"""The results of a sweep on levels."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, Field

from duel_agents.evaluation.levels.regret import span
from duel_agents.scores import VISIBLE_SHARE, percent
from duel_env import InputError
from duel_env.duel.levels import Levels
from duel_training.sweeps.curves import Curve
from duel_training.sweeps.interquartile import Estimate, interquartile_mean
from duel_training.sweeps.level_cells import Baselines, LevelOutcome
from duel_training.sweeps.summary import Entrant, FailedCell


class LevelEntrant(Entrant, frozen=True):
    levels: Levels
    observation: str
    planned_steps: int

    @property
    def setting(self) -> tuple[str, str, str, str]:
        """All that sets its cells apart from those of another row, in words."""
        return self.label, str(self.levels), self.observation, f"{self.planned_steps:,} steps"


class LevelCellResult(LevelEntrant, LevelOutcome, frozen=True):
    seed: int
    mean_regret: float  # On the test levels.
    training_regret: float | None = None  # If the first of its own levels were solved.


class LevelAggregate(LevelEntrant, frozen=True):
    cells: int
    mean_regret: Estimate
    training_regret: Estimate | None
    median_regret: float
    cpu_seconds: float


class LevelBenchmark(BaseModel, frozen=True):
    """Every cell of a sweep on levels, the baselines, and each entrant's aggregate over seeds."""

    folder: str = Field("", exclude=True)
    difficulty: str
    versions: dict[str, str]
    baselines: Baselines | None
    training_optima: dict[int, float | None]
    cells: list[LevelCellResult]
    failures: list[FailedCell]
    aggregates: list[LevelAggregate] = []

    def to_json(self) -> dict[str, Any]:
        return {"folder": self.folder} | self.model_dump(mode="json")

    def summed_up(self) -> Self:
        """With the training regrets and the aggregates that follow from the rest."""
        cells = [c.model_copy(update={"training_regret": self._on_own(c)}) for c in self.cells]
        aggregates = [_aggregate(own) for own in _by_entrant(cells)]
        return self.model_copy(update={"cells": cells, "aggregates": aggregates})

    def after(self, old: Self) -> Self:
        """With the cells of an earlier sweep in the same folder."""
        new = {(cell.setting, cell.seed): cell for cell in self.cells}
        rerun = [
            (cell, new[key]) for cell in old.cells if (key := (cell.setting, cell.seed)) in new
        ]
        same = (old.difficulty, old.versions) == (self.difficulty, self.versions)
        if not same or any(before.curve != now.curve for before, now in rerun):
            raise InputError("they are of another difficulty, or of other code")
        cells = {(cell.setting, cell.seed): cell for cell in old.cells} | new
        optima = old.training_optima | self.training_optima
        return self.model_copy(
            update={"cells": [*cells.values()], "training_optima": optima}
        ).summed_up()

    @property
    def notes(self) -> list[str]:
        told = {f"{c.label}, {c.observation}: {note}": None for c in self.cells for note in c.notes}
        if (cut := max((cell.test.cut_off for cell in self.cells), default=0)) >= VISIBLE_SHARE:
            told[f"Up to {percent(cut)} of a cell's fights were cut off, and count as draws."] = (
                None
            )
        return list(told)

    def tables(self) -> dict[str, list[list[str]]]:
        """By title, a header and its rows, as the terminal and the report show them."""
        header = ["player", "levels", "observation", "steps", "seeds"]
        rows = [[*header, "test regret", "median", "training regret", "CPU s"]]
        for name, each in self.baselines.regrets.items() if self.baselines else ():
            regret = f"{each.mean_regret:z.4f} ({span(each.ci95)})"
            rows.append([name, *"----", regret, f"{each.median_regret:z.4f}", *"--"])
        for a, cells in zip(self.aggregates, _by_entrant(self.cells), strict=True):
            count = str(a.levels).partition(f" {self.difficulty} ")[0]
            count += f" from {a.levels.start_level}" * bool(a.levels.start_level)
            lone = f" ({span(cells[0].test.ci95)})" * (a.cells == 1)
            regrets = f"{a.mean_regret}{lone}", f"{a.median_regret:z.4f}", a.training_regret or "-"
            row = a.label, count, a.observation, f"{a.planned_steps:,}", a.cells, *regrets
            rows.append([*map(str, row), f"{a.cpu_seconds:.0f}"])
        return {f"Mean regret on the {self.difficulty} levels, with 95% intervals": rows}

    def curves(self) -> dict[str, dict[str, list[Curve]]]:
        """Each entrant goes by its algorithm, and by whatever else differs between them."""
        groups = _by_entrant(self.cells)
        shown = [n for n in range(4) if not n or len({g[0].setting[n] for g in groups}) > 1]
        named: dict[str, list[Curve]] = {
            ", ".join(own[0].setting[n] for n in shown): [cell.curve for cell in own]
            for own in groups
        }
        return {f"the {self.difficulty} test levels": named} if named else {}

    def csv_rows(self) -> list[list[Any]]:
        """The header first."""
        header = ["algo", "settings", "seed", "difficulty", "start_level", "num_levels"]
        header += ["observation", "planned_steps", "mean_regret", "ci95_low", "ci95_high"]
        header += ["median_regret", "score", "training_regret", "steps", "cpu_seconds"]
        rows = (
            [
                *self.csv_key(c).values(),
                c.mean_regret,
                *c.test.ci95,
                c.test.median_regret,
                c.test.score,
                c.training_regret,
                c.steps,
                c.cpu_seconds,
            ]
            for c in self.cells
        )
        return [header, *rows]

    @staticmethod
    def csv_key(cell: LevelCellResult) -> dict[str, Any]:
        named = {"algo": cell.algo, "settings": cell.label.partition(" ")[2], "seed": cell.seed}
        own = {"observation": cell.observation, "planned_steps": cell.planned_steps}
        return named | cell.levels.arguments() | own

    def _on_own(self, cell: LevelCellResult) -> float | None:
        if not cell.training_scores.keys() <= self.training_optima.keys():
            return None
        pairs = ((self.training_optima[n], score) for n, score in cell.training_scores.items())
        regrets = [optimum - score for optimum, score in pairs if optimum is not None]
        return float(np.mean(regrets)) if regrets else None


def _by_entrant(cells: Sequence[LevelCellResult]) -> list[list[LevelCellResult]]:
    groups: dict[object, list[LevelCellResult]] = {}
    for cell in cells:
        groups.setdefault(cell.setting, []).append(cell)
    return list(groups.values())


def _aggregate(cells: list[LevelCellResult]) -> LevelAggregate:
    on_own = [cell.training_regret for cell in cells if cell.training_regret is not None]
    return LevelAggregate(
        **{name: getattr(cells[0], name) for name in LevelEntrant.model_fields},
        cells=len(cells),
        mean_regret=interquartile_mean([[cell.mean_regret for cell in cells]]),
        training_regret=interquartile_mean([on_own]) if on_own else None,
        median_regret=float(np.mean([cell.test.median_regret for cell in cells])),
        cpu_seconds=float(np.mean([cell.cpu_seconds for cell in cells])),
    )
