"""Training on the skirmish. The names in `__all__` are the public interface.

The skirmish is the second game, in which a team of allies fights a team of enemies. The agent plays
all the allies.
"""

from duel_training.export.literal_chains import literal_chains
from duel_training.loading.runs import TrainedTeam, load_team as load_agent
from duel_training.runs.results import SkirmishResults
from duel_training.trainers.skirmish import export_run, train

__all__ = ["SkirmishResults", "TrainedTeam", "export_run", "literal_chains", "load_agent", "train"]
