"""How agents learn: the SB3 adapter, training runs, export, reports and the benchmark suite.

The names in `__all__` are the public interface. Modules below this one are not, but for
`duel_training.skirmish`.
"""

from typing import TYPE_CHECKING

from duel_env.lazy import lazy_names

if TYPE_CHECKING:
    from duel_training.duel.export import Export, export_chain
    from duel_training.duel.finish import export_run
    from duel_training.duel.loading import TrainedAgent, load_agent
    from duel_training.duel.pipeline import train
    from duel_training.networks import ChainPolicy
    from duel_training.reports.run_report import report
    from duel_training.runs.folder import load_results
    from duel_training.runs.results import DuelResults
    from duel_training.suite.summary import Benchmark
    from duel_training.suite.sweep import benchmark
    from duel_training.suite.tasks import Task
    from duel_training.vec_env import make_sb3_env
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "duel.finish": ("export_run",),
            "duel.pipeline": ("train",),
            "duel.export": ("Export", "export_chain"),
            "duel.loading": ("TrainedAgent", "load_agent"),
            "networks": ("ChainPolicy",),
            "reports.run_report": ("report",),
            "runs.folder": ("load_results",),
            "runs.results": ("DuelResults",),
            "skirmish": (),
            "suite.summary": ("Benchmark",),
            "suite.sweep": ("benchmark",),
            "suite.tasks": ("Task",),
            "vec_env": ("make_sb3_env",),
        },
    )

__all__ = [
    "Benchmark",
    "ChainPolicy",
    "DuelResults",
    "Export",
    "Task",
    "TrainedAgent",
    "benchmark",
    "export_chain",
    "export_run",
    "load_agent",
    "load_results",
    "make_sb3_env",
    "report",
    "train",
]
