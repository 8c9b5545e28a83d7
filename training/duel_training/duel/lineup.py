"""Players as users name them: a run's folder, a saved solver agent, best-response or nash."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duel_agents
from duel_agents.budget import Budget
from duel_env import Chain, InputError, Matchup, Policy
from duel_env.common.writing import PathLike
from duel_env.duel.matchup import MatchupArguments, Player, names_matchup

_SOLVED = ("best-response", "nash")


@dataclass(frozen=True)
class Lineup:
    """The heroes that `where` names. `opponent_agent` joins the chains that play the opponent."""

    where: MatchupArguments
    opponent_agent: str | None
    budget: Budget

    @property
    def is_given(self) -> bool:
        return bool(self.opponent_agent) or names_matchup(self.where)

    def matchup(self, known: Matchup | None = None) -> Matchup:
        """Heroes that are not named come from `known`, else from the opponent's agent's run."""
        if known is not None and not self.is_given:
            return known
        where: dict[str, Any] = dict(self.where)
        pool = list(where.pop("opponent_policy", None) or ())
        if self.opponent_agent and self.opponent_agent not in _SOLVED:
            pool.append(load_player(self.opponent_agent))
            known = known or _home_of(pool[-1]).swapped()
        if known is not None and not where.get("scenario"):
            at_home = {each.name: each for each in (*known.opponents, known.hero)}
            where["heroes"] = at_home | dict(where.get("heroes") or {})
            where["hero"] = where.get("hero") or known.hero
            where["opponent"] = where.get("opponent") or list(known.opponents)
        if self.opponent_agent in _SOLVED:
            pool.append(self._solve(self.opponent_agent, Matchup.of(**where).swapped()))
        return Matchup.of(opponent_policy=pool or None, **where)

    def with_player(
        self, chain: str | None, agent: str | None, greedy: bool | None = None
    ) -> tuple[Matchup, Player]:
        """The matchup, and who plays the hero. A saved agent brings its own heroes."""
        if agent is None:
            return self.matchup(), None if chain is None else Chain.parse(chain)
        if chain is not None:
            raise InputError("give either --chain or --agent")
        if agent in _SOLVED:
            matchup = self.matchup()
            return matchup, self._solve(agent, matchup)
        player = load_player(agent, greedy)
        return self.matchup(_home_of(player) if self.is_given else player.matchup), player

    def for_run(self, run: PathLike) -> Matchup | None:
        """What to tell a run of its matchup again, if anything."""
        from duel_training.runs.folder import RunFolder

        sheets = RunFolder.open(run).description.plan.sheets
        return self.matchup(sheets) if self.is_given else None

    def _solve(self, kind: str, matchup: Matchup) -> Policy:
        from duel_agents.optimal import best_response, nash

        if kind == "nash":
            return nash.solve_nash(matchup, self.budget).hero
        return best_response.solve_best_response(matchup, self.budget)


def load_player(path: str, greedy: bool | None = None) -> Any:
    if Path(path).is_file():
        return duel_agents.TableAgent.load(path)
    from duel_training.runs.folder import RunFolder

    folder = RunFolder.open(path)  # A wrong path is refused before torch takes seconds to load.
    from duel_training.duel.loading import agent_of

    return agent_of(folder, greedy)


def _home_of(player: Any) -> Matchup:
    """The sheets that a saved agent was made for."""
    return player.plan.sheets if hasattr(player, "plan") else player.matchup  # type: ignore[no-any-return]
