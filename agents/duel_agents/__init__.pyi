from . import skirmish as skirmish
from .analysis.balance import Balance as Balance, balance as balance
from .analysis.breakpoints import Breakpoints as Breakpoints, breakpoints as breakpoints
from .analysis.explanation.explain import Explanation as Explanation, explain as explain
from .analysis.league import League as League, league as league
from .analysis.rulings import RulingCheck as RulingCheck, check_rulings as check_rulings
from .analysis.upgrades import Upgrades as Upgrades, upgrades as upgrades
from .analysis.what_if import WhatIf as WhatIf, what_if as what_if
from .budget import Budget as Budget
from .evaluation.best_response import GridResponse as GridResponse, best_response as best_response
from .evaluation.equilibrium import GridNash as GridNash, nash as nash
from .evaluation.evaluator import evaluate as evaluate
from .evaluation.levels.exploitability import (
    Exploitability as Exploitability,
    evaluate_exploitability as evaluate_exploitability,
)
from .evaluation.levels.labelling import LevelLabels as LevelLabels, label_levels as label_levels
from .evaluation.levels.regret import LevelScores as LevelScores, evaluate_levels as evaluate_levels
from .evaluation.optimal_values import OptimalValues as OptimalValues
from .evaluation.replays import Replay as Replay, fight as fight
from .evaluation.text.regret import TextScores as TextScores, evaluate_text as evaluate_text
from .policies.duel import FunctionAgent as FunctionAgent, ModelAgent as ModelAgent
from .policies.generalist import generalist as generalist
from .reports.report import Report as Report
from .scores import Gain as Gain, Score as Score
from .search.chains.best_chain import (
    CounterChain as CounterChain,
    FoundChain as FoundChain,
    best_chain as best_chain,
    counter_chains as counter_chains,
)
from .search.chains.robust_chain import robust_chain as robust_chain
from .search.playbooks.best_playbook import best_playbook as best_playbook
from .search.playbooks.distillation import distill as distill
from .search.playbooks.results import Distilled as Distilled, FoundPlaybook as FoundPlaybook
from .solver.best_response import BestResponse as BestResponse
from .solver.mdp import Tabulation as Tabulation, tabulate as tabulate
from .solver.minimax import minimax as minimax
from .solver.nash import Nash as Nash, exploitability as exploitability
from .solver.size import TooLargeError as TooLargeError
from .solver.table_agent import TableAgent as TableAgent
from .tournaments.cross_play import CrossPlay as CrossPlay, cross_play as cross_play
from .tournaments.round_robin import Tournament as Tournament, tournament as tournament
