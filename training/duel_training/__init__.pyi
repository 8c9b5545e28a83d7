from . import skirmish as skirmish
from .export.chain import Export as Export
from .loading.runs import TrainedAgent as TrainedAgent, load_agent as load_agent
from .networks import ChainPolicy as ChainPolicy
from .reporting import report as report, report_of as report_of
from .runs.folder import load_results as load_results
from .runs.results import (
    DuelResults as DuelResults,
    LearningResults as LearningResults,
    LevelResults as LevelResults,
    SelfPlayResults as SelfPlayResults,
)
from .sweeps.folder import load_benchmark as load_benchmark
from .sweeps.results import Benchmark as Benchmark, LevelBenchmark as LevelBenchmark
from .sweeps.sweep import benchmark as benchmark, benchmark_levels as benchmark_levels
from .sweeps.tasks import Task as Task
from .trainers.duel import export_chain as export_chain, export_run as export_run, train as train
from .trainers.levels import train_levels as train_levels
from .vec_env import make_sb3_env as make_sb3_env
