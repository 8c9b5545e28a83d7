from . import skirmish as skirmish
from .duel.export import Export as Export, export_chain as export_chain
from .duel.loading import TrainedAgent as TrainedAgent, load_agent as load_agent
from .duel.pipeline import export_run as export_run, train as train
from .levels.pipeline import train_levels as train_levels
from .networks import ChainPolicy as ChainPolicy
from .reports.run_report import report as report
from .runs.folder import load_results as load_results
from .runs.results import (
    DuelResults as DuelResults,
    LearningResults as LearningResults,
    LevelResults as LevelResults,
)
from .suite.level_summary import LevelBenchmark as LevelBenchmark
from .suite.level_sweep import benchmark_levels as benchmark_levels
from .suite.summary import Benchmark as Benchmark
from .suite.sweep import benchmark as benchmark
from .suite.tasks import Task as Task
from .vec_env import make_sb3_env as make_sb3_env
