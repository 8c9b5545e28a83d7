"""From the shared options to a matchup and its players."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from duel_cli.options import HeroesFile

if TYPE_CHECKING:
    from duel_env import Hero, Matchup, Policy
    from duel_env.duel.matchup import Player

_SOLVED = ("best-response", "nash")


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

    @property
    def is_given(self) -> bool:
        return any(value for name, value in vars(self).items() if name != "heroes")

    def own_heroes(self) -> "dict[str, Hero]":
        import duel_env

        return duel_env.load_heroes(self.heroes) if self.heroes else {}

    def matchup(self, known: "Matchup | None" = None) -> "Matchup":
        """Heroes that are not named come from `known`, else from the opponent's agent's run."""
        from duel_env import InputError, Matchup

        if self.scenario and (self.hero or self.opponent):
            raise InputError("give either --scenario, or --hero and --opponent")
        pool: list[Any] = list(self.opponent_chain or ())
        if self.opponent_agent and self.opponent_agent not in _SOLVED:
            pool.append(load_player(self.opponent_agent))
            known = known or _home_of(pool[-1]).swapped()
        hero: Any = self.hero
        opponents: Any = self.opponent or None
        heroes = self.own_heroes()
        if known is not None and not self.scenario:
            if not (hero or opponents or pool or self.opponent_agent):
                return known
            heroes = {each.name: each for each in (*known.opponents, known.hero)} | heroes
            hero, opponents = hero or known.hero, opponents or list(known.opponents)
        if self.opponent_agent in _SOLVED:
            sheets = Matchup.of(hero, opponents, None, self.scenario, heroes)
            pool.append(_solve_for(self.opponent_agent, sheets.swapped()))
        return Matchup.of(hero, opponents, pool or None, self.scenario, heroes)

    def with_player(
        self, chain: str | None, agent: str | None, greedy: bool | None = None
    ) -> "tuple[Matchup, Player]":
        """The matchup, and who plays the hero. A saved agent brings its own heroes."""
        from duel_env import Chain, InputError

        if agent is None:
            return self.matchup(), None if chain is None else Chain.parse(chain)
        if chain is not None:
            raise InputError("give either --chain or --agent")
        if agent in _SOLVED:
            matchup = self.matchup()
            return matchup, _solve_for(agent, matchup)
        player = load_player(agent, greedy)
        return self.matchup(_home_of(player) if self.is_given else player.matchup), player


def load_player(path: str, greedy: bool | None = None) -> Any:
    if Path(path).is_file():
        from duel_agents import TableAgent

        return TableAgent.load(path)
    from duel_training.runs.folder import RunFolder

    RunFolder.open(path)  # A wrong path is refused before torch takes seconds to load.
    from duel_training import load_agent

    return load_agent(path, greedy=greedy)


def _home_of(player: Any) -> "Matchup":
    """The sheets that a saved agent was made for."""
    return player.plan.sheets if hasattr(player, "plan") else player.matchup  # type: ignore[no-any-return]


def _solve_for(kind: str, matchup: "Matchup") -> "Policy":
    import duel_agents

    if kind == "nash":
        return duel_agents.nash(scenario=matchup).hero
    return duel_agents.best_response(scenario=matchup)
