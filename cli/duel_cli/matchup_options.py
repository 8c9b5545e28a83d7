"""The option groups that name a matchup, and who plays its hero.

A *matchup* is a hero, its opponents and the house rules. A *player* is the policy that chooses a
hero's moves: a chain, a playbook, an agent, or None for the hero's own chain. `--field` names all
the other heroes of the user's file as the opponents.

`runner.py` makes an option of each attribute of these dataclasses, and `resolver.py` loads what
they name.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from duel_cli import options
from duel_cli.language import tr
from duel_cli.output import warn
from duel_cli.sections import Section

if TYPE_CHECKING:
    from duel_agents import Budget, Score
    from duel_cli.resolver import NamedAgent, Resolver
    from duel_env import Hero
    from duel_env.duel.matchup import Matchup, Player
    from duel_env.duel.rules import Value

_FOR_A_FUNCTION = f"{options.OBSERVATION_MEANS} Only a module:function needs to be told:"
_USUAL_OBSERVATION = "Default: basic, or relative on levels."


@dataclass
class MatchupOptions:
    """The options that name the heroes, who plays the opponent, and the house rules."""

    scenario: Annotated[
        str | None,
        Section.HEROES.option(
            "--scenario NAME",
            f"{options.SCENARIO_MEANS} Choose {options.DUEL_SCENARIOS}. Most commands take"
            " first-duel if you name no heroes.",
        ),
    ] = None
    hero: options.Hero = None
    opponent: options.Opponents = None
    opponent_chain: Annotated[
        list[str] | None,
        Section.OPPONENT_POLICY.option(
            "--opponent-chain CHAIN",
            "A chain that the opponent plays in place of its own. Can be repeated.",
        ),
    ] = None
    opponent_playbook: Annotated[
        list[Path] | None,
        Section.OPPONENT_POLICY.option(
            "--opponent-playbook FILE", "A playbook that plays the opponent. Can be repeated."
        ),
    ] = None
    opponent_agent: Annotated[
        str | None,
        Section.OPPONENT_POLICY.option(
            "--opponent-agent --against AGENT",
            f"An agent that plays the opponent. It is {options.AGENTS}",
        ),
    ] = None
    opponent_vec_normalize: Annotated[
        Path | None,
        Section.OPPONENT_POLICY.option(
            "--opponent-vec-normalize FILE",
            "The statistics that SB3's VecNormalize saved for the model in --opponent-agent.",
        ),
    ] = None
    heroes: options.HeroesFile = None
    field: options.Field = None
    level: options.Level = None
    difficulty: options.Difficulty = None
    rule: options.Rule = None
    rules: options.RulesFile = None

    @property
    def naming(self) -> dict[str, Any]:
        """The options that name heroes or players, by name."""
        return {name: given for name, given in vars(self).items() if name not in ("rule", "rules")}

    def house_rules(self) -> "dict[str, Value]":
        """The rules that `--rules` and `--rule` name."""
        return options.read_rules(self.rule, self.rules)

    def resolver(self, budget: "Budget") -> "Resolver":
        """Check that the options go together, read their files, and hand them to a `Resolver`."""
        import duel_env
        from duel_cli.resolver import NamedAgent, Resolver

        if self.scenario and (self.hero or self.opponent):
            raise duel_env.InputError(tr("give either --scenario, or --hero and --opponent"))
        where: Any = {
            "scenario": self.scenario,
            "hero": self.hero,
            "opponent": self.opponent or None,
            "rules": self.house_rules(),
        }
        if self.level is not None:
            if self.scenario or self.hero or self.opponent:
                raise duel_env.InputError(tr("--level names both heroes: leave out the others"))
            difficulty = options.find_difficulty(self.difficulty)
            [pairing] = duel_env.level(self.level, difficulty).pairings
            where |= {"hero": pairing.hero, "opponent": [pairing.opponent]}
        elif self.difficulty is not None:
            raise duel_env.InputError(tr("--difficulty is that of a level: add --level N"))
        playbooks = [duel_env.load_playbook(path) for path in self.opponent_playbook or ()]
        where["opponent_policy"] = [*(self.opponent_chain or ()), *playbooks] or None
        where["heroes"] = duel_env.load_heroes(self.heroes) if self.heroes else None
        if self.field:
            where["opponent"] = self._others(where["heroes"])
        agent = NamedAgent(self.opponent_agent, vec_normalize=self.opponent_vec_normalize)
        return Resolver(where, agent, budget)

    def _others(self, heroes: "dict[str, Hero] | None") -> "list[Hero]":
        """The opponents for `--field`: every hero of the file but `--hero`."""
        from duel_env import InputError
        from duel_env.duel.catalogue import find_hero

        if self.opponent or self.scenario or self.level is not None:
            raise InputError(
                tr("--field names the opponents: leave out --opponent, --scenario, --level")
            )
        if heroes is None or self.hero is None:
            raise InputError(
                tr("--field is the other heroes of a file: add --heroes FILE --hero NAME")
            )
        own = find_hero(self.hero, heroes).name
        others = [hero for name, hero in heroes.items() if name != own]
        if not others:
            raise InputError(tr("--field is empty: the file has no other hero"))
        return others

    def sides(self, matchup: "Matchup") -> str:
        """The heroes, in words. The opponents of `--field` are counted, and not listed."""
        count = len(matchup.opponents)
        if not self.field or count == 1:
            return str(matchup)
        return (
            tr("{name} against the {count:,} other heroes", name=matchup.hero.name, count=count)
            + matchup.rules.suffix
        )

    def title(self, matchup: "Matchup") -> str:
        """The sides, and who plays the opponent if its own chain does not."""
        played = self._opponent_players()
        if not played:
            return self.sides(matchup)
        return self.sides(matchup) + tr(" (played by {played})", played=played)

    def warn_of_free_opponent(self) -> None:
        """For a command that optimises the opponent's play: warn if a player is named for it."""
        if played := self._opponent_players():
            warn(
                tr(
                    "here the opponent chooses its own play, and is not held to {played}",
                    played=played,
                )
            )

    def _opponent_players(self) -> str:
        """The players that are named for the opponent, in words. Empty if there is none."""
        given = self.opponent_agent, *(self.opponent_chain or ()), *(self.opponent_playbook or ())
        return tr(" or ").join(str(each) for each in given if each)

    def against_each(
        self, matchup: "Matchup", player: "Player", method: str, seed: int, budget: "Budget"
    ) -> "dict[str, Score]":
        """With --field, the player's score against each opponent."""
        if not self.field:
            return {}
        from duel_agents.evaluation.evaluator import score_each

        return score_each(matchup.played_by(player), method, seed, budget)


# For a command in which no one else plays the opponent. Its help leaves out the options listed.
SheetsOnly = Annotated[
    MatchupOptions,
    ("opponent_chain", "opponent_playbook", "opponent_agent", "opponent_vec_normalize"),
]


@dataclass
class PlayerOptions:
    """The options that name who plays the hero. Without any, the hero plays its own chain."""

    chain: Annotated[
        str | None,
        Section.HERO_POLICY.option(
            "--chain CHAIN", f"{options.CHAIN_MEANS} It replaces the hero's own chain."
        ),
    ] = None
    playbook: Annotated[
        list[Path] | None, Section.HERO_POLICY.option("--playbook FILE", options.PLAYBOOK_MEANS)
    ] = None
    agent: Annotated[
        str | None,
        Section.HERO_POLICY.option(
            "--agent AGENT", f"{options.AGENT_MEANS} It is {options.AGENTS}"
        ),
    ] = None
    greedy: Annotated[
        bool | None,
        Section.HERO_POLICY.option(
            "--greedy/--sampled",
            f"{options.GREEDY_MEANS} The default is --greedy, except in `duel exploitability`"
            " and for a model that was trained to mix its moves.",
        ),
    ] = None
    observation: Annotated[
        str | None,
        Section.HERO_POLICY.option(
            "--observation KIND",
            f"{_FOR_A_FUNCTION} basic, full, relative or hidden. {_USUAL_OBSERVATION}",
        ),
    ] = None
    vec_normalize: Annotated[
        Path | None, Section.HERO_POLICY.option("--vec-normalize FILE", options.VEC_NORMALIZE_MEANS)
    ] = None

    def seat(self, resolver: "Resolver") -> "tuple[Matchup, Player]":
        """The matchup, and the player for the hero's seat."""
        script, agent = self.named()
        return resolver.with_player(script, agent)

    def named(self) -> "tuple[Player, NamedAgent]":
        """The chain or the playbook, and the agent, of which at most one is given."""
        import duel_env
        from duel_cli.resolver import NamedAgent
        from duel_env.duel.playbooks.syntax import is_playbook

        flags = {"--chain": self.chain, "--playbook": self.playbook, "--agent": self.agent}
        given = [flag for flag, value in flags.items() if value not in (None, [])]
        if len(given) > 1:
            raise duel_env.InputError(tr("give either {flags}", flags=tr(" or ").join(given)))
        if self.playbook and len(self.playbook) > 1:
            raise duel_env.InputError(tr("give one --playbook: `duel tournament` compares several"))
        if self.chain is not None and is_playbook(self.chain):
            raise duel_env.InputError(
                tr("that is a playbook: save it in a file, for --playbook FILE")
            )
        script: Player = None
        if self.chain is not None:
            script = duel_env.Chain.parse(self.chain)
        elif self.playbook:
            script = duel_env.load_playbook(self.playbook[0])
        return script, NamedAgent(self.agent, self.greedy, self.observation, self.vec_normalize)

    def label(self, player: "Player") -> str:
        """What a report calls the player: the name or the path that was typed, or else its text."""
        if self.agent:
            return self.agent
        if self.playbook:
            return str(self.playbook[0])
        return str(player)


@dataclass
class ExactPlayerOptions(PlayerOptions):
    """For a command that needs the solver, which cannot score a player that sees `hidden`."""

    observation: Annotated[
        str | None,
        Section.HERO_POLICY.option(
            "--observation KIND", f"{_FOR_A_FUNCTION} basic, full or relative. {_USUAL_OBSERVATION}"
        ),
    ] = None


def own_chain_label(as_json: bool) -> str:
    """What a ranking calls the hero's own chain. In JSON that is "sheet", as in the library."""
    return "sheet" if as_json else tr("own chain")


def entrants(*groups: Mapping[str, Any]) -> dict[str, Any]:
    """Merge players by label. One whose label another player has taken becomes "label (2)"."""
    labelled: dict[str, Any] = {}
    for group in groups:
        for label, player in group.items():
            name = label
            number = 1
            while name in labelled and labelled[name] != player:
                number += 1
                name = f"{label} ({number})"
            labelled[name] = player
    return labelled
