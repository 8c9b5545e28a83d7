from . import skirmish as skirmish
from .budget import Budget as Budget
from .evaluation import evaluate as evaluate
from .generalist_agent import generalist as generalist
from .leagues.balance import Balance as Balance, balance as balance
from .leagues.league import League as League, league as league
from .leagues.upgrades import Upgrades as Upgrades, upgrades as upgrades
from .levels.regret import LevelScores as LevelScores, evaluate_levels as evaluate_levels
from .optimal.best_response import BestResponse as BestResponse, best_response as best_response
from .optimal.mdp import Tabulation as Tabulation, tabulate as tabulate
from .optimal.nash import Nash as Nash, exploitability as exploitability, nash as nash
from .optimal.table_agent import TableAgent as TableAgent
from .playbooks.best_playbook import best_playbook as best_playbook
from .playbooks.distillation import distill as distill
from .playbooks.results import Distilled as Distilled, FoundPlaybook as FoundPlaybook
from .players import FunctionAgent as FunctionAgent, ModelAgent as ModelAgent
from .replays import Replay as Replay, fight as fight
from .scores import Gain as Gain, Score as Score
from .search.best_chain import (
    CounterChain as CounterChain,
    FoundChain as FoundChain,
    best_chain as best_chain,
    counter_chains as counter_chains,
)
from .search.robust_chain import robust_chain as robust_chain
from .solver.size import TooLargeError as TooLargeError
from .tournaments import Tournament as Tournament, tournament as tournament
