"""Scoring and watching skirmishes. The names in `__all__` are the public interface."""

from duel_agents.skirmish.assessment import Assessment
from duel_agents.skirmish.evaluation import assess, evaluate
from duel_agents.skirmish.players import MaskableAgent, SkirmishPolicy
from duel_agents.skirmish.replays import SkirmishReplay, fight
from duel_agents.skirmish.search import improve_chains

__all__ = [
    "Assessment",
    "MaskableAgent",
    "SkirmishPolicy",
    "SkirmishReplay",
    "assess",
    "evaluate",
    "fight",
    "improve_chains",
]
