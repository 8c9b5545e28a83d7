"""Who plays, and how well: evaluation, chain search, tournaments and the exact solver.

The names in `__all__` are the public interface. Modules below this one are not, but for
`duel_agents.skirmish`.
"""

from typing import TYPE_CHECKING

from duel_env.lazy import lazy_names

if TYPE_CHECKING:
    from duel_agents.evaluation import evaluate
    from duel_agents.optimal.best_response import BestResponse, best_response
    from duel_agents.optimal.mdp import Tabulation, tabulate
    from duel_agents.optimal.nash import Nash, exploitability, nash
    from duel_agents.optimal.table_agent import TableAgent
    from duel_agents.players import FunctionAgent, ModelAgent
    from duel_agents.replays import Replay, fight
    from duel_agents.scores import Score
    from duel_agents.search.best_chain import CounterChain, FoundChain, best_chain, counter_chains
    from duel_agents.search.robust_chain import robust_chain
    from duel_agents.solver.size import TooLargeError
    from duel_agents.tournaments import Tournament, tournament
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "search.best_chain": ("CounterChain", "FoundChain", "best_chain", "counter_chains"),
            "optimal.nash": ("Nash", "exploitability", "nash"),
            "evaluation": ("evaluate",),
            "players": ("FunctionAgent", "ModelAgent"),
            "replays": ("Replay", "fight"),
            "optimal.best_response": ("BestResponse", "best_response"),
            "search.robust_chain": ("robust_chain",),
            "tournaments": ("Tournament", "tournament"),
            "scores": ("Score",),
            "skirmish": (),
            "solver.size": ("TooLargeError",),
            "optimal.table_agent": ("TableAgent",),
            "optimal.mdp": ("Tabulation", "tabulate"),
        },
    )

__all__ = [
    "BestResponse",
    "CounterChain",
    "FoundChain",
    "FunctionAgent",
    "ModelAgent",
    "Nash",
    "Replay",
    "Score",
    "TableAgent",
    "Tabulation",
    "TooLargeError",
    "Tournament",
    "best_chain",
    "best_response",
    "counter_chains",
    "evaluate",
    "exploitability",
    "fight",
    "nash",
    "robust_chain",
    "tabulate",
    "tournament",
]
