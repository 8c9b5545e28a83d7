"""A duel run from start to finish."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, TypeAlias, Unpack, overload

from duel_agents.budget import DEFAULT_BUDGET, DEFAULT_LINES, MOST_LINES, Budget
from duel_agents.policies.duel import find_matchup
from duel_env import Chain, Hero, InputError, Matchup, roster
from duel_env.common.errors import Faults, require_whole
from duel_env.common.text import quote
from duel_env.common.writing import PathLike
from duel_env.duel.catalogue import HeroLike, find_hero
from duel_env.duel.chain import as_chain
from duel_env.duel.matchup import MatchupArguments, names_matchup, require_one_hero
from duel_training.export.duel_run import Finaliser
from duel_training.learning.learner import Learner, list_callbacks
from duel_training.learning.resuming import carry_out, stored_run
from duel_training.learning.summary import learning_results
from duel_training.loading.runs import agent_of
from duel_training.problems.planning import curriculum_of, new_learner
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import DuelResults, LearningResults

Chains: TypeAlias = Iterable[Chain | str] | Mapping[str, Chain | str]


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
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Any:
    """Train an agent, export a chain and its playbook, compare them, and save the run.

    `algo` is "ppo" (the default), "dqn", "a2c" or "chain-ppo", and `settings` override its
    recipe. `observation` is "basic", or "full" in self-play, whose pool also gets exact best
    responses unless `exploiters` is False. `held_out` heroes, or chains for the
    first opponent, are kept out of training and scored at the end. `compare` adds chains to the
    table. With `resume`, the run in `out` goes on to its target, and needs no other argument.
    `callback` is as for SB3's `learn`. It returns `DuelResults`; or, if `export` is False,
    `LearningResults` as soon as the learning ends.
    """
    callbacks = list_callbacks(callback)
    if resume and not export and compare:
        raise InputError("chains are compared in the export: leave out --no-export (export=False)")
    chains, budget = label_chains(compare), budget.but(max_turns=max_turns)
    folder = RunFolder.resume(out, steps, seed, settings) if resume else None
    stored = None if folder is None else folder.description.plan
    matchup = stored.matchup if stored and not names_matchup(where) else find_matchup(where)
    named = [held_out] if isinstance(held_out, str) else held_out
    unseen = _find_held_out(named, matchup, where.get("heroes"))
    matchup = _without(matchup, unseen or (stored.held_out if stored else {}))

    require_one_hero(matchup, "a run")
    if folder is None:
        observation = observation or ("full" if self_play else "basic")
        choices: dict[str, Any] = {"held_out": unseen, "compare": chains}
        choices |= {"self_play": self_play, "exploiters": exploiters is not False}
        algo, seed = algo or "ppo", seed or 0
        learner = new_learner(matchup, algo, observation, steps, seed, settings, budget, **choices)
        folder = RunFolder.create(out, learner.run)
    else:
        run, plan = stored_run(folder), folder.description.plan
        folder.require_unchanged(
            algo=(algo, run.algo),
            observation=(observation, plan.observation),
            self_play=(self_play or None, plan.self_play),
            exploiters=(exploiters, plan.exploiters),
            held_out=(unseen or None, plan.held_out),
            max_turns=(budget.max_turns, plan.max_turns),
        )
        folder.require_matchup(matchup)
        learner = Learner(run, curriculum_of(plan, matchup, budget))
    if not export:
        learned = partial(learning_results, folder, str(matchup), learner.agent)
        return carry_out(learner, folder, callbacks, learned)
    ending = Finaliser(folder, learner.agent, matchup, learner.run.seed, budget)
    finished = partial(folder.read_results, DuelResults)
    finish, ahead = partial(ending.finish, chains), ending.baselines.getting_ahead
    results = carry_out(learner, folder, callbacks, finish, finished, ahead)
    shown = {(row.label.replace(" (new)", ""), row.chain) for row in results.rows}
    if all((label.replace(" (new)", ""), str(chain)) in shown for label, chain in chains.items()):
        return results
    with folder.writing():  # The run had finished, without these.
        return ending.extend(results, chains)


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

    With `refine` the chain is the solver's, which the table keeps apart from the exported one.
    The playbook has at most `lines` lines. The matchup need only be given if a Policy other than
    a playbook played the run's opponent.
    """
    lines = require_whole("lines", lines, 1, MOST_LINES)
    folder = RunFolder.open(run)
    plan, agent, chains = folder.description.plan, agent_of(folder), label_chains(compare)
    matchup = find_matchup(where, agent)
    require_one_hero(matchup, "a run")
    folder.require_matchup(matchup)
    folder.require_unchanged(max_turns=(budget.max_turns, plan.max_turns))
    seed = folder.description.seed if seed is None else seed
    with folder.writing():
        return Finaliser(folder, agent.model, matchup, seed, budget).finish(chains, refine, lines)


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
