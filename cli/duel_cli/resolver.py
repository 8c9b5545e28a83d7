"""Turns the names on a command line into a duel's `Matchup` and its players.

A *matchup* is a hero, its opponents and the house rules. A *seat* is one of the duel's two sides,
the hero's or the opponent's. A *player* chooses a seat's moves: a chain, a playbook, an agent, or
None for the chain on the hero's own sheet.

An agent that was trained or solved for some heroes has them as its *home*, and brings its house
rules. So a command may name an agent and no hero, and the heroes then come from the agent.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

import duel_agents
import duel_env
from duel_agents.budget import Budget
from duel_agents.policies.duel import as_player
from duel_agents.policies.inheritance import first_home, home_of, inherited_rules
from duel_agents.policies.loading import (
    is_solver_agent,
    load_users_own,
    refuse_greedy,
    warn_of_idle_greedy,
)
from duel_agents.policies.models import is_model, refuse_statistics
from duel_agents.policies.preprocessing import needs_statistics
from duel_env import Hero, InputError, Matchup, Playbook, Policy
from duel_env.common.errors import located, warn
from duel_env.common.language import tr
from duel_env.common.text import printable
from duel_env.common.writing import PathLike
from duel_env.duel.catalogue import DEFAULT_SCENARIO, find_hero
from duel_env.duel.matchup import MatchupArguments, Player, names_matchup, one_on_one
from duel_env.duel.playbooks.playbook import warn_of_idle_lines

# Agents that are not loaded, but solved for the matchup once that is known.
SOLVED = ("best-response", "nash")
# Agents that come with the package. A run or a file of such a name comes first.
_SHIPPED = ("generalist", "minimax")
_PLAYBOOK_ENDINGS = (".txt", ".playbook")


@dataclass(frozen=True)
class NamedAgent:
    """An agent as the command line names it, before it is loaded.

    Attributes:
        name: A run or its checkpoint, a saved agent or playbook, `module:function`, or the name of
            a shipped or a solved agent. None if the command names no agent.
        greedy: Whether a model plays its most likely move, or samples. None leaves its default.
        observation: The kind of observation that a function is given.
        vec_normalize: The file of statistics that SB3's `VecNormalize` saved for a model.
    """

    name: str | None
    greedy: bool | None = None
    observation: str | None = None
    vec_normalize: PathLike | None = None

    def __post_init__(self) -> None:
        if self.name is None or self.name in SOLVED:  # Nothing is loaded, so nothing takes these.
            refuse_statistics(self.vec_normalize)
            refuse_greedy(self.greedy)
            if self.observation is not None:
                raise InputError(
                    tr("--observation is what a function is given: name one with --agent")
                )

    def for_levels(self) -> Any:
        """The player, for generated levels in place of one matchup. None if no agent is named."""
        if self.name in SOLVED:
            raise InputError(
                f"{self.name} is solved for one matchup: try one `level=`, not `levels=`"
            )
        return None if self.name is None else self.load(usual="relative")

    def load(self, agent: Any = None, usual: str = "basic") -> Any:
        """Load the agent, as a player.

        Args:
            agent: What `load_users_own` gave for the name, if the caller has asked already.
            usual: The observation that a function is given, unless the command names one.
        """
        name = self.name or ""
        if agent is None:
            agent = load_users_own(name)
        if agent is None:
            agent = _load_ours(name)
        with located(printable(name)):
            player = as_player(agent, self.greedy, self.observation or usual, self.vec_normalize)
            sees = getattr(player, "observation", None)
            if self.observation not in (None, sees):
                raise InputError(f"its observation is {sees}: leave out `observation=`")
        warn_of_idle_greedy(name, player, self.greedy)
        return player


@dataclass(frozen=True)
class Resolver:
    """Builds a command's matchup, from its flags and from what its agents bring.

    Attributes:
        where: The flags that name heroes, chains and rules, as arguments of `Matchup.of`.
        opponent_agent: An agent that joins the chains and playbooks that play the opponent.
        budget: The limits on solving `best-response` or `nash`.
    """

    where: MatchupArguments
    opponent_agent: NamedAgent
    budget: Budget

    @property
    def is_given(self) -> bool:
        """Whether the command names any part of the matchup."""
        return bool(self.opponent_agent.name) or names_matchup(self.where)

    def matchup(
        self, known: Matchup | None = None, agents: Mapping[str, Any] | None = None
    ) -> Matchup:
        """The matchup, under the rules that the agents of both seats bring.

        Args:
            known: Supplies the heroes that the command does not name. Default: the home of the
                opponent's agent.
            agents: Those that are to play the hero, by label.

        Returns:
            The matchup, with the opponent's players but without `agents`.
        """
        agents = dict(agents or {})
        where: dict[str, Any] = dict(self.where)
        opponent_players = list(where.pop("opponent_policy", None) or ())
        name = self.opponent_agent.name
        if name and name not in SOLVED:
            opponent = self.opponent_agent.load()
            opponent_players.append(opponent)
            agents[name] = opponent
            home = home_of(opponent)
            if not known:  # The home is swapped, since there the agent is in the hero's seat.
                known = None if home is None else home.swapped()
        where["rules"] = inherited_rules(agents, where.get("rules"))
        if known is not None and not self.is_given:
            matchup = known.under(where["rules"])
            self._warn_of_unused_file(matchup)
            return matchup

        if known is not None and not where.get("scenario"):
            where = _with_known_heroes(where, known)
        _warn_of_default_opponent(where)
        if name in SOLVED:
            from_opponents_seat = Matchup.of(**where).swapped()
            opponent_players.append(self._solve(name, from_opponents_seat))
        matchup = Matchup.of(opponent_policy=opponent_players or None, **where)
        _warn_of_idle_playbook_lines(matchup.swapped())
        self._warn_of_unused_file(matchup)
        return matchup

    def _warn_of_unused_file(self, matchup: Matchup) -> None:
        """Warn if the user gave a hero file, and the matchup takes no hero from it."""
        own = self.where.get("heroes") or {}
        is_used = any(
            hero.name in own and own[hero.name].with_chain(hero.behaviour) == hero
            for hero in (matchup.hero, *matchup.opponents)
        )
        if own and not is_used:
            warn(tr("no hero of your file is in this fight: name one with `hero=` or `opponent=`"))

    def with_player(self, script: Player, agent: NamedAgent) -> tuple[Matchup, Player]:
        """The matchup, and who plays the hero. An agent that we saved brings its own heroes.

        Args:
            script: The chain or the playbook that the command names, if any.
            agent: The agent that it names, if any.
        """
        matchup, player = self._with_player(script, agent)
        _warn_of_idle_playbook_lines(matchup.played_by(player))
        return matchup, player

    def _with_player(self, script: Player, agent: NamedAgent) -> tuple[Matchup, Player]:
        if agent.name is None:
            return self.matchup(), script
        if agent.name in SOLVED:
            matchup = self.matchup()
            return matchup, self._solve(agent.name, matchup)
        player = agent.load()
        # If nothing is named, the agent's whole matchup stands, with its opponent's players.
        known = home_of(player) if self.is_given else getattr(player, "matchup", None)
        return self.matchup(known, {agent.name: player}), player

    def in_both_seats(self, script: Player, agent: NamedAgent) -> tuple[Matchup, Player]:
        """`with_player`, for a player that is to take the opponent's seat as well."""
        if agent.name not in SOLVED:
            return self.with_player(script, agent)
        matchup = self.matchup()
        return matchup, self.solved_for_both(agent.name, matchup)

    def solved_for_both(self, kind: str, matchup: Matchup) -> Policy:
        """The agent `kind`, one of `SOLVED`, able to play either seat of the matchup."""
        if kind == "nash":
            return self._solve(kind, matchup)  # An equilibrium has both seats already.
        sheets = Matchup(tuple(one_on_one(matchup)))
        as_hero = self._solve(kind, sheets)
        as_opponent = self._solve(kind, sheets.swapped())
        return duel_agents.TableAgent.joined([as_hero, as_opponent])

    def for_players(self, players: Mapping[str, Any]) -> Matchup:
        """The matchup for several players, by label. Unnamed heroes come from the first home."""
        return self.matchup(first_home(players.values()), players)

    def for_run(self, run: PathLike) -> Matchup | None:
        """The matchup that the command names for an existing run, or None if it names none."""
        from duel_training.runs.folder import RunFolder

        sheets = RunFolder.open(run).description.plan.sheets
        if not self.is_given:
            return None
        # The run has settled its rules already, whatever those of its opponent's agent are.
        rules = sheets.rules.changed_by(self.where.get("rules"))
        return replace(self, where=self.where | {"rules": rules}).matchup(sheets)

    def _solve(self, kind: str, matchup: Matchup) -> "duel_agents.TableAgent":
        """The solver's agent, which is exact unless the heroes are too large for that."""
        from duel_agents.evaluation.equilibrium import equilibrium_agent
        from duel_agents.evaluation.responses import respond

        if kind == "nash":
            agent = equilibrium_agent(matchup, "auto", self.budget)
        else:
            agent = respond(matchup, "auto", self.budget)
        if agent.method == "grid":
            told = tr(
                "{agent} is solved on a grid, since the heroes are too large to solve exactly: it"
                " plays strongly, but not perfectly",
                agent=kind,
            )
            warn(told)
        return agent


def load_entrants(
    names: Sequence[str], statistics: Sequence[PathLike], greedy: bool | None = None
) -> dict[str, Any]:
    """Load the agents that a tournament compares.

    Args:
        names: The agents, as `NamedAgent` takes them.
        statistics: `VecNormalize` files. They go, in order, to the models that cannot play without
            one, or to every model if there are as many files as names.
        greedy: Whether models play their most likely move.

    Returns:
        The players, by name.

    Raises:
        InputError: A file of statistics is left over.
    """
    if not names:
        refuse_greedy(greedy)
    has_one_each = len(statistics) == len(names)
    unused = list(statistics)
    entrants = {}
    for name in names:
        model = load_users_own(name) if unused else None
        vec_normalize = None
        if is_model(model) and (has_one_each or needs_statistics(model)):
            vec_normalize = unused.pop(0)
        entrants[name] = NamedAgent(name, greedy, vec_normalize=vec_normalize).load(model)
    if unused:
        raise InputError(f"no `agent=` needs the statistics in {printable(str(unused[0]))}")
    return entrants


def _load_ours(name: str) -> Any:
    """Load a shipped agent, or what this package saved: a playbook, a solver's agent or a run."""
    if name in _SHIPPED and not (Path(name).is_file() or Path(name, "run.json").exists()):
        return getattr(duel_agents, name)()
    path = Path(name)
    if path.suffix.lower() in _PLAYBOOK_ENDINGS and not (path.is_dir() or is_zipfile(path)):
        return duel_env.load_playbook(name)
    if is_solver_agent(name):
        return duel_agents.TableAgent.load(name)
    return _load_run(name)


def _load_run(name: str) -> Any:
    """Load a run's agent. No other kind of agent needs the training package."""
    from duel_training.loading.paths import find_run

    folder, weights = find_run(name)  # A wrong path is refused before torch takes seconds to load.
    from duel_training.loading.runs import agent_of

    return agent_of(folder, weights=weights)


def _with_known_heroes(where: dict[str, Any], known: Matchup) -> dict[str, Any]:
    """`where`, with the heroes of `known` in the seats that it leaves empty, and open to naming."""
    known_heroes = {hero.name: hero for hero in (*known.opponents, known.hero)}
    return where | {
        "heroes": known_heroes | dict(where.get("heroes") or {}),
        "hero": where.get("hero") or known.hero,
        "opponent": where.get("opponent") or list(known.opponents),
    }


def _warn_of_default_opponent(where: dict[str, Any]) -> None:
    """Warn if a hero of the user's file meets the default opponent, because none is named."""
    name = where.get("hero")
    if not name or not isinstance(name, str) or where.get("opponent") or where.get("scenario"):
        return
    own = where.get("heroes") or {}
    hero = find_hero(name, own)
    if hero.name in own:
        [usual] = duel_env.scenarios()[DEFAULT_SCENARIO].opponents
        whose = "your" if usual in own else "the roster's"
        told = f"no opponent is named, so {printable(hero.name)} meets {whose} {usual}"
        advice = "add `opponent=`, or `field=True` for all the file's other heroes"
        warn(f"{told}; {advice}")


def _warn_of_idle_playbook_lines(matchup: Matchup) -> None:
    """Warn of the lines that a playbook in the hero's seat can never play."""
    duels: dict[Playbook, list[tuple[Hero, Hero]]] = {}
    for pairing in matchup.pairings:
        if isinstance(pairing.policy, Playbook):
            duels.setdefault(pairing.policy, []).append((pairing.hero, pairing.opponent))
    for playbook, heroes in duels.items():
        warn_of_idle_lines(playbook, heroes)
