from . import skirmish as skirmish
from .export.chain import Export as Export, export_chain as export_chain
from .loading.runs import TrainedAgent as TrainedAgent, load_agent as load_agent
from .networks import ChainPolicy as ChainPolicy
from .reports.run_report import report as report
from .runs.folder import load_results as load_results
from .runs.results import (
    DuelResults as DuelResults,
    LearningResults as LearningResults,
    LevelResults as LevelResults,
)
from .sweeps.level_summary import LevelBenchmark as LevelBenchmark
from .sweeps.level_sweep import benchmark_levels as benchmark_levels
from .sweeps.summary import Benchmark as Benchmark
from .sweeps.sweep import benchmark as benchmark
from .sweeps.tasks import Task as Task
from .training.duel import export_run as export_run, train as train
from .training.levels import train_levels as train_levels
from .vec_env import make_sb3_env as make_sb3_env
