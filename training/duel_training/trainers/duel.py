"""Training on a matchup of the duel, and exporting what was learned."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, Unpack, cast, overload

from duel_agents.budget import DEFAULT_BUDGET, DEFAULT_LINES, MOST_LINES, Budget
from duel_agents.policies.duel import AgentLike, as_player, find_matchup
from duel_agents.solver.size import is_quick
from duel_agents.solver.slow_players import warn_of_wait
from duel_env import Chain, Hero, InputError, Matchup, Policy, RecurrentPolicy, Rules, roster
from duel_env.common.errors import Faults, require_whole
from duel_env.common.text import quote
from duel_env.common.writing import PathLike
from duel_env.duel.catalogue import HeroLike, find_hero
from duel_env.duel.chain import as_chain
from duel_env.duel.matchup import MatchupArguments, names_matchup, require_one_hero
from duel_training.baselines.duel import Baselines
from duel_training.export.chain import Export, candidate_chains, choose_chain
from duel_training.learning.recipes import CHECKPOINTS, DUEL_RECIPES
from duel_training.loading.runs import agent_of, load_agent
from duel_training.problems.duel import DuelProblem, ExportOptions, new_plan
from duel_training.problems.plans import duel_problem
from duel_training.runs.description import DuelPlan
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import DuelResults, LearningResults
from duel_training.trainers.run import Training, export_again

Chains: TypeAlias = Iterable[Chain | str] | Mapping[str, Chain | str]

_EXPORT_MOVES = 6_000_000  # About how often an export asks a policy that plays the opponent.


@overload
def train(*args: Any, export: Literal[True] = True, **arguments: Any) -> DuelResults: ...
@overload
def train(*args: Any, export: Literal[False], **arguments: Any) -> LearningResults: ...
@overload
def train(*args: Any, export: bool, **arguments: Any) -> Any: ...
def train(  # type: ignore[misc]
    *,
    algo: str | None = None,
    observation: str | None = None,
    steps: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    self_play: bool = False,
    exploiters: bool | None = None,
    held_out: Sequence[HeroLike] = (),
    compare: Chains = (),
    max_turns: int | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    callback: Any = None,
    export: bool = True,
    device: str = "cpu",
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Any:
    """Train an agent, export a chain and its playbook, compare them, and save the run.

    `algo` is "ppo" (the default), "dqn", "a2c" or "chain-ppo", and `settings` override its
    recipe. `observation` is "basic", or "full" with `self_play`, in which the agent
    learns both seats: against exact best responses where those are quick, unless `exploiters` is
    False, and otherwise against itself; True insists on them. `held_out` heroes, or chains for the
    first opponent, are kept out of training and scored at the end. `compare` adds chains to the
    table. With `resume`, the run in `out` goes on to its target, and needs no other argument.
    `callback` and `device` are as for SB3. Without `steps`, PPO stops when more no longer help.
    It returns `DuelResults`; or, if `export` is False, `LearningResults` as soon as the learning
    ends.
    """
    if resume and not export and compare:
        raise InputError("chains are compared in the export: leave out `export=False`")
    training = Training(
        algo=algo,
        steps=steps,
        seed=seed,
        settings=settings,
        out=out,
        resume=resume,
        callback=callback,
        export=export,
        device=device,
    )
    chains, budget = label_chains(compare), budget.but(max_turns=max_turns)
    folder = training.stored_folder()
    stored = None if folder is None else folder.description.plan
    matchup, unseen = _trained_and_held_out(where, held_out, stored)
    moves = (steps or DUEL_RECIPES["ppo"].steps) + (_EXPORT_MOVES if export else 0)
    warn_of_wait(matchup.pairings, moves)
    if folder is None:
        observation = observation or ("full" if self_play else "basic")
        choices: dict[str, Any] = {"held_out": unseen, "compare": chains}
        if self_play:
            solvable = observation != "hidden" and is_quick(matchup, budget, CHECKPOINTS)
            choices |= {
                "self_play": True,
                "solvable": solvable,
                "exploiters": exploiters is not False,
            }
        plan = new_plan(matchup, observation, budget, **choices)
    else:
        plan = folder.description.plan
        folder.require_unchanged(
            observation=(observation, plan.observation),
            self_play=(self_play or None, plan.self_play),
            exploiters=(exploiters, plan.exploiters),
            held_out=(unseen or None, plan.held_out),
            max_turns=(budget.max_turns, plan.max_turns),
        )
        folder.require_matchup(matchup)
    _check_exploiters(exploiters, plan)
    problem = duel_problem(plan, matchup, budget)
    problem.export_options = ExportOptions(chains)
    return training.run(problem, folder)


def export_run(
    run: PathLike,
    *,
    refine: bool = False,
    lines: int = DEFAULT_LINES,
    compare: Chains = (),
    seed: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> DuelResults:
    """Export a run's agent again, and rewrite its chain, playbook, results and report.

    With `refine` the search for the chain goes on for longer. The playbook has at most `lines`
    lines. The matchup need only be given if a Policy other than a playbook played the opponent.
    """
    lines = require_whole("lines", lines, 1, MOST_LINES)
    folder = RunFolder.open(run)
    plan, agent, chains = folder.description.plan, agent_of(folder), label_chains(compare)
    matchup = _as_stored(where, plan)
    require_one_hero(matchup, "a run")
    folder.require_matchup(matchup)
    folder.require_unchanged(max_turns=(budget.max_turns, plan.max_turns))
    problem = duel_problem(plan, matchup, budget)
    problem.export_options = ExportOptions(chains, refine, lines)
    return cast(DuelResults, export_again(problem, folder, agent.model, seed))


def export_chain(
    agent: AgentLike,
    *,
    refine: bool = False,
    steps: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Export:
    """Find a chain for a run's folder, an SB3 model or any other agent. Nothing is written.

    It is the best of a search over whole-percentage chains, which needs no agent, and of a chain
    policy that trains for `steps` from the agent's move frequencies. `duel_agents.distill` shows
    what the agent learned. `refine` searches for longer. A run brings its own matchup.
    """
    if isinstance(agent, str | os.PathLike):
        agent = load_agent(agent)
    if not isinstance(policy := as_player(agent), Policy | RecurrentPolicy):
        raise InputError("export_chain takes a run's folder, an SB3 model, a Policy or a function")
    budget = budget.but(export_steps=steps, max_turns=max_turns, workers=workers)
    matchup = find_matchup(where, agent)
    problem = DuelProblem.of(matchup, "basic", budget)
    baselines = Baselines(matchup, seed, budget)
    return choose_chain(baselines, candidate_chains(problem, baselines, policy, refine))


def label_chains(chains: Chains) -> dict[str, Chain]:
    if not isinstance(chains, Mapping):
        listed = [chains] if isinstance(chains, str | Chain) else chains
        chains = {f"your chain {number}": chain for number, chain in enumerate(listed, 1)}
    faults, labelled = Faults(), {}
    for label, chain in chains.items():
        with faults.at(quote(label)):
            labelled[label] = as_chain(chain)
    faults.raise_any()
    return labelled


def _check_exploiters(exploiters: bool | None, plan: DuelPlan) -> None:
    """Refuse a choice of exploiters that the run would not follow."""
    if exploiters is not None and not plan.self_play:
        raise InputError(f"`exploiters={exploiters}` is only for `self_play=True`")
    if exploiters and not plan.solvable:
        why = (
            "the hidden observation has none"
            if plan.observation == "hidden"
            else "this matchup is too large to solve them quickly"
        )
        raise InputError(
            f"exploiters are exact best responses, and {why}: leave out `exploiters=True`"
        )


def _trained_and_held_out(
    where: MatchupArguments, held_out: Sequence[HeroLike], stored: DuelPlan | None
) -> tuple[Matchup, dict[str, Hero]]:
    """The matchup to train on, and the opponents that the user named to keep out of it."""
    matchup = find_matchup(where) if stored is None else _as_stored(where, stored)
    named = [held_out] if isinstance(held_out, str) else held_out
    unseen = _find_held_out(named, matchup, where.get("heroes"))
    matchup = _without(matchup, unseen or (stored.held_out if stored else {}))
    require_one_hero(matchup, "a run")
    return matchup, unseen


def _as_stored(where: MatchupArguments, plan: DuelPlan) -> Matchup:
    """A run's matchup, but for what is given again. The heroes may be given without the rules."""
    if not names_matchup(where):
        return plan.matchup.under(where.get("rules"))
    scenario = where.get("scenario")
    if isinstance(scenario, Matchup) and scenario.rules != Rules():
        return find_matchup(where)
    return find_matchup(where | {"rules": plan.rules.changed_by(where.get("rules"))})


def _find_held_out(
    given: Sequence[HeroLike], matchup: Matchup, heroes: Mapping[str, Hero] | None
) -> dict[str, Hero]:
    found = {}
    for each in given:
        if isinstance(each, str) and "(" in each and each not in {**roster(), **(heroes or {})}:
            opponent = matchup.pairings[0].opponent.with_chain(each)
            found[f"{opponent.name} playing {opponent.behaviour}"] = opponent
        else:
            opponent = find_hero(each, heroes)
            found[opponent.name] = opponent
    return found


def _without(matchup: Matchup, held_out: Mapping[str, Hero]) -> Matchup:
    """A hero held out by name leaves the pool whatever it plays."""
    kept = tuple(
        pairing
        for pairing in matchup.pairings
        if pairing.opponent.name not in held_out and pairing.opponent not in held_out.values()
    )
    if not kept:
        names = ", ".join(map(quote, held_out))
        raise InputError(f"holding out {names} leaves no opponent to train against")
    return Matchup(kept)
