"""Scoring and watching skirmishes. The names in `__all__` are the public interface.

A skirmish is a fight between two teams: the allies, also called the party, and the enemies. Each
unit has a chain, its scripted policy. An agent may play the allies in place of their chains.
"""

from duel_agents.skirmish.assessment import Assessment
from duel_agents.skirmish.evaluation import assess, evaluate
from duel_agents.skirmish.party import BestChains, best_chains
from duel_agents.skirmish.players import MaskableAgent, SkirmishPolicy
from duel_agents.skirmish.replays import SkirmishReplay, fight
from duel_agents.skirmish.search import improve_chains
from duel_agents.skirmish.tuning import Tuning, tune

__all__ = [
    "Assessment",
    "BestChains",
    "MaskableAgent",
    "SkirmishPolicy",
    "SkirmishReplay",
    "Tuning",
    "assess",
    "best_chains",
    "evaluate",
    "fight",
    "improve_chains",
    "tune",
]
