"""The options that name a matchup, and who plays its hero."""

from dataclasses import dataclass
from pathlib import Path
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
    opponent_playbook: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A playbook that plays the opponent. Repeatable."),
    ] = None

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
        playbooks = [duel_env.load_playbook(path) for path in self.opponent_playbook or ()]
        where["opponent_policy"] = [*(self.opponent_chain or ()), *playbooks] or None
        where["heroes"] = duel_env.load_heroes(self.heroes) if self.heroes else None
        agent = NamedAgent(self.opponent_agent, vec_normalize=self.opponent_vec_normalize)
        return Lineup(where, agent, budget)


@dataclass
class PlayerOptions:
    chain: ChainText = None
    playbook: Annotated[
        Path | None, Option(metavar="FILE", help="A playbook that plays the hero.")
    ] = None
    agent: Annotated[
        str | None, Option("--agent", metavar="AGENT", help=f"Who plays the hero: {AGENTS}")
    ] = None
    greedy: Greedy = None
    observation: Annotated[
        str | None, Option(metavar="basic|full", help="What a function is given. Default: basic.")
    ] = None
    vec_normalize: VecNormalize = None

    def seat(self, lineup: "Lineup") -> "tuple[Matchup, Player]":
        import duel_env
        from duel_env.duel.playbook_syntax import is_playbook
        from duel_training.duel.lineup import NamedAgent

        given = [
            f"--{name}" for name in ("chain", "playbook", "agent") if vars(self)[name] is not None
        ]
        if len(given) > 1:
            raise duel_env.InputError(f"give either {' or '.join(given)}")
        if self.chain is not None and is_playbook(self.chain):
            raise duel_env.InputError("that is a playbook: save it in a file, for --playbook FILE")
        script: Player = None if self.chain is None else duel_env.Chain.parse(self.chain)
        script = script if self.playbook is None else duel_env.load_playbook(self.playbook)
        agent = NamedAgent(self.agent, self.greedy, self.observation, self.vec_normalize)
        return lineup.with_player(script, agent)

    def label(self, player: "Player") -> str:
        return str(self.agent or self.playbook or player)
