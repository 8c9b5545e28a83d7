"""Who plays, and how well: evaluation, chain search, tournaments and the exact solver.

The names in `__all__` are the public interface. Modules below this one are not, but for
`duel_agents.skirmish`.
"""

from typing import TYPE_CHECKING

from duel_env.lazy import lazy_names

if TYPE_CHECKING:
    from duel_agents.best_chains import CounterChain, FoundChain, best_chain, counter_chains
    from duel_agents.equilibrium import Nash, exploitability, nash
    from duel_agents.evaluation import evaluate
    from duel_agents.players import FunctionAgent, ModelAgent
    from duel_agents.replays import Replay, fight
    from duel_agents.responses import BestResponse, best_response
    from duel_agents.robustness import robust_chain
    from duel_agents.round_robin import Tournament, tournament
    from duel_agents.scores import Score
    from duel_agents.solver.size import TooLargeError
    from duel_agents.tables import TableAgent
    from duel_agents.tabulation import Tabulation, tabulate
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "best_chains": ("CounterChain", "FoundChain", "best_chain", "counter_chains"),
            "equilibrium": ("Nash", "exploitability", "nash"),
            "evaluation": ("evaluate",),
            "players": ("FunctionAgent", "ModelAgent"),
            "replays": ("Replay", "fight"),
            "responses": ("BestResponse", "best_response"),
            "robustness": ("robust_chain",),
            "round_robin": ("Tournament", "tournament"),
            "scores": ("Score",),
            "skirmish": (),
            "solver.size": ("TooLargeError",),
            "tables": ("TableAgent",),
            "tabulation": ("Tabulation", "tabulate"),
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
