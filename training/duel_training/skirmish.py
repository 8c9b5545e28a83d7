"""Training on the skirmish. The names in `__all__` are the public interface."""

from duel_training.export.literal_chains import literal_chains
from duel_training.runs.results import SkirmishResults
from duel_training.training.skirmish import TrainedTeam, export_run, load_agent, train

__all__ = ["SkirmishResults", "TrainedTeam", "export_run", "literal_chains", "load_agent", "train"]
