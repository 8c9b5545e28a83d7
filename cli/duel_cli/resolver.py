"""A duel's heroes and players, as a command line names them."""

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

SOLVED = ("best-response", "nash")
_SHIPPED = ("generalist", "minimax")  # A run or a file of such a name comes first.
_PLAYBOOK_ENDINGS = (".txt", ".playbook")


@dataclass(frozen=True)
class NamedAgent:
    """A run or its checkpoint, a saved agent or playbook, `module:function`, or a solver's."""

    name: str | None
    greedy: bool | None = None
    observation: str | None = None  # For a function.
    vec_normalize: PathLike | None = None

    def __post_init__(self) -> None:
        if self.name is None or self.name in SOLVED:
            refuse_statistics(self.vec_normalize)
            refuse_greedy(self.greedy)
            if self.observation is not None:
                raise InputError(
                    tr("--observation is what a function is given: name one with --agent")
                )

    def for_levels(self) -> Any:
        if self.name in SOLVED:
            raise InputError(
                f"{self.name} is solved for one matchup: try one `level=`, not `levels=`"
            )
        return None if self.name is None else self.load(usual="relative")

    def load(self, agent: Any = None, usual: str = "basic") -> Any:
        """`agent` is what `load_users_own` gave, if asked already. A function sees the `usual`."""
        name = self.name or ""
        if agent is None and (agent := load_users_own(name)) is None:
            agent = _load_ours(name)
        with located(printable(name)):
            player = as_player(agent, self.greedy, self.observation or usual, self.vec_normalize)
            if self.observation not in (None, sees := getattr(player, "observation", None)):
                raise InputError(f"its observation is {sees}: leave out `observation=`")
        warn_of_idle_greedy(name, player, self.greedy)
        return player


@dataclass(frozen=True)
class Resolver:
    """The heroes that `where` names. `opponent_agent` joins the chains that play the opponent."""

    where: MatchupArguments
    opponent_agent: NamedAgent
    budget: Budget

    @property
    def is_given(self) -> bool:
        return bool(self.opponent_agent.name) or names_matchup(self.where)

    def matchup(
        self, known: Matchup | None = None, agents: Mapping[str, Any] | None = None
    ) -> Matchup:
        """The matchup, under the rules that the agents of both seats bring.

        Args:
            known: It has the heroes that are not named. Default: those of the opponent's agent.
            agents: Those that are to play the hero, by label.

        Returns:
            The matchup, with the opponent's players but without `agents`.
        """
        agents = dict(agents or {})
        where: dict[str, Any] = dict(self.where)
        pool = list(where.pop("opponent_policy", None) or ())
        name = self.opponent_agent.name
        if name and name not in SOLVED:
            opponent = self.opponent_agent.load()
            pool.append(opponent)
            agents[name] = opponent
            home = home_of(opponent)
            known = known or (home and home.swapped())
        where["rules"] = inherited_rules(agents, where.get("rules"))
        if known is not None and not self.is_given:
            return self._checked(known.under(where["rules"]))
        if known is not None and not where.get("scenario"):
            at_home = {each.name: each for each in (*known.opponents, known.hero)}
            where["heroes"] = at_home | dict(where.get("heroes") or {})
            where["hero"] = where.get("hero") or known.hero
            where["opponent"] = where.get("opponent") or list(known.opponents)
        _warn_of_default_opponent(where)
        if name in SOLVED:
            pool.append(self._solve(name, Matchup.of(**where).swapped()))
        return self._checked(_warned(Matchup.of(opponent_policy=pool or None, **where), seat=1))

    def _checked(self, matchup: Matchup) -> Matchup:
        """The matchup, after a warning if it takes no hero from the user's file."""
        own = self.where.get("heroes") or {}
        is_used = any(
            each.name in own and own[each.name].with_chain(each.behaviour) == each
            for each in (matchup.hero, *matchup.opponents)
        )
        if own and not is_used:
            warn(tr("no hero of your file is in this fight: name one with `hero=` or `opponent=`"))
        return matchup

    def with_player(self, script: Player, agent: NamedAgent) -> tuple[Matchup, Player]:
        """The matchup, and who plays the hero. An agent that we saved brings its own heroes."""
        matchup, player = self._with_player(script, agent)
        _warned(matchup.played_by(player), seat=0)
        return matchup, player

    def _with_player(self, script: Player, agent: NamedAgent) -> tuple[Matchup, Player]:
        if agent.name is None:
            return self.matchup(), script
        if agent.name in SOLVED:
            matchup = self.matchup()
            return matchup, self._solve(agent.name, matchup)
        player = agent.load()
        known = home_of(player) if self.is_given else getattr(player, "matchup", None)
        return self.matchup(known, {agent.name: player}), player

    def in_both_seats(self, script: Player, agent: NamedAgent) -> tuple[Matchup, Player]:
        """`with_player`, for a player that is to take the opponent's seat as well."""
        if agent.name not in SOLVED:
            return self.with_player(script, agent)
        matchup = self.matchup()
        return matchup, self.solved_for_both(agent.name, matchup)

    def solved_for_both(self, kind: str, matchup: Matchup) -> Policy:
        if kind == "nash":
            return self._solve(kind, matchup)
        sheets = Matchup(tuple(one_on_one(matchup)))
        return duel_agents.TableAgent.joined(
            [self._solve(kind, m) for m in (sheets, sheets.swapped())]
        )

    def for_players(self, players: Mapping[str, Any]) -> Matchup:
        """Heroes that are not named come from the first player that was made for some."""
        return self.matchup(first_home(players.values()), players)

    def for_run(self, run: PathLike) -> Matchup | None:
        """What to tell a run of its matchup again, if anything."""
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
                "{agent} is solved on a grid, since an exact solve would take too much: it plays"
                " strongly, but not perfectly",
                agent=kind,
            )
            warn(told)
        return agent


def load_entrants(
    names: Sequence[str], statistics: Sequence[PathLike], greedy: bool | None = None
) -> dict[str, Any]:
    """Agents by name. `statistics` go, in order, to the models that cannot play without."""
    if not names:
        refuse_greedy(greedy)
    entrants = {}
    left = list(statistics)
    for name in names:
        model = load_users_own(name) if left else None
        takes = is_model(model) and (len(statistics) == len(names) or needs_statistics(model))
        entrants[name] = NamedAgent(
            name, greedy, vec_normalize=left.pop(0) if takes else None
        ).load(model)
    if left:
        raise InputError(f"no `agent=` needs the statistics in {printable(str(left[0]))}")
    return entrants


def _load_ours(name: str) -> Any:
    if name in _SHIPPED and not (Path(name).is_file() or Path(name, "run.json").exists()):
        return getattr(duel_agents, name)()
    path = Path(name)
    if path.suffix.lower() in _PLAYBOOK_ENDINGS and not (path.is_dir() or is_zipfile(path)):
        return duel_env.load_playbook(name)
    if is_solver_agent(name):
        return duel_agents.TableAgent.load(name)
    return _load_run(name)


def _load_run(name: str) -> Any:
    """The only agent that needs the training package."""
    from duel_training.loading.paths import find_run

    folder, weights = find_run(name)  # A wrong path is refused before torch takes seconds to load.
    from duel_training.loading.runs import agent_of

    return agent_of(folder, weights=weights)


def _warn_of_default_opponent(where: dict[str, Any]) -> None:
    own = where.get("heroes") or {}
    if not (named := where.get("hero")) or where.get("opponent") or where.get("scenario"):
        return
    if isinstance(named, str) and (hero := find_hero(named, own)).name in own:
        [usual] = duel_env.scenarios()[DEFAULT_SCENARIO].opponents
        whose = "your" if usual in own else "the roster's"
        told = f"no opponent is named, so {printable(hero.name)} meets {whose} {usual}"
        advice = "add `opponent=`, or `field=True` for all the file's other heroes"
        warn(f"{told}; {advice}")


def _warned(matchup: Matchup, seat: int) -> Matchup:
    """The matchup, after a warning of the lines that the seat's playbooks can never play."""
    duels: dict[Playbook, list[tuple[Hero, Hero]]] = {}
    for pairing in (matchup.swapped() if seat else matchup).pairings:
        if isinstance(pairing.policy, Playbook):
            duels.setdefault(pairing.policy, []).append((pairing.hero, pairing.opponent))
    for playbook, heroes in duels.items():
        warn_of_idle_lines(playbook, heroes)
    return matchup
