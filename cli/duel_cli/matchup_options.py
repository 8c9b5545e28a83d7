"""The options that name a matchup, and who plays its hero."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from duel_cli.options import AGENTS, ChainText, Greedy, HeroesFile, VecNormalize

if TYPE_CHECKING:
    from duel_agents import Budget
    from duel_env.duel.matchup import Matchup, Player
    from duel_training.duel.lineup import Lineup


@dataclass
class MatchupOptions:
    scenario: Annotated[
        str | None, Option(metavar="NAME", help="A benchmark scenario. Default: first-duel.")
    ] = None
    hero: Annotated[
        str | None, Option(metavar="NAME", help="Your side, instead of a scenario.")
    ] = None
    opponent: Annotated[
        list[str] | None, Option(metavar="NAME", help="Repeat it for a pool of opponents.")
    ] = None
    opponent_chain: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="A chain in place of the opponent's own. Repeatable."),
    ] = None
    opponent_agent: Annotated[
        str | None,
        Option(
            "--opponent-agent",
            "--against",
            metavar="AGENT",
            help=f"Who plays the opponent: {AGENTS}",
        ),
    ] = None
    heroes: HeroesFile = None
    opponent_vec_normalize: VecNormalize = None

    def lineup(self, budget: "Budget") -> "Lineup":
        import duel_env
        from duel_training.duel.lineup import Lineup, NamedAgent

        if self.scenario and (self.hero or self.opponent):
            raise duel_env.InputError("give either --scenario, or --hero and --opponent")
        where: Any = {
            "scenario": self.scenario,
            "hero": self.hero,
            "opponent": self.opponent or None,
        }
        where["opponent_policy"] = self.opponent_chain or None
        where["heroes"] = duel_env.load_heroes(self.heroes) if self.heroes else None
        agent = NamedAgent(self.opponent_agent, vec_normalize=self.opponent_vec_normalize)
        return Lineup(where, agent, budget)


@dataclass
class PlayerOptions:
    chain: ChainText = None
    agent: Annotated[
        str | None, Option("--agent", metavar="AGENT", help=f"Who plays the hero: {AGENTS}")
    ] = None
    greedy: Greedy = None
    observation: Annotated[
        str | None, Option(metavar="basic|full", help="What a function is given. Default: basic.")
    ] = None
    vec_normalize: VecNormalize = None

    def seat(self, lineup: "Lineup") -> "tuple[Matchup, Player]":
        from duel_training.duel.lineup import NamedAgent

        agent = NamedAgent(self.agent, self.greedy, self.observation, self.vec_normalize)
        return lineup.with_player(self.chain, agent)
