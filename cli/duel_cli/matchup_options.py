"""The options that name a matchup."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from duel_cli.options import HeroesFile

if TYPE_CHECKING:
    from duel_agents import Budget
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
            metavar="RUN",
            help="Who plays the opponent: a run, a saved solver agent, best-response or nash.",
        ),
    ] = None
    heroes: HeroesFile = None

    def lineup(self, budget: "Budget") -> "Lineup":
        import duel_env
        from duel_training.duel.lineup import Lineup

        if self.scenario and (self.hero or self.opponent):
            raise duel_env.InputError("give either --scenario, or --hero and --opponent")
        where: Any = {
            "scenario": self.scenario,
            "hero": self.hero,
            "opponent": self.opponent or None,
        }
        where["opponent_policy"] = self.opponent_chain or None
        where["heroes"] = duel_env.load_heroes(self.heroes) if self.heroes else None
        return Lineup(where, self.opponent_agent, budget)
