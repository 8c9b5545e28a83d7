"""A duel run from start to finish."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias, Unpack

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.players import find_matchup
from duel_env import Chain, Hero, InputError, Matchup, roster
from duel_env.common.errors import Faults
from duel_env.common.text import quote
from duel_env.common.writing import PathLike
from duel_env.duel.catalogue import HeroLike, find_hero
from duel_env.duel.chain import as_chain
from duel_env.duel.matchup import MatchupArguments, names_matchup, require_one_hero
from duel_training.duel.finish import Ending
from duel_training.duel.loading import agent_of
from duel_training.duel.planning import curriculum_of, new_learner
from duel_training.learning.learner import Learner
from duel_training.learning.resuming import carry_out, stored_run
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import DuelResults

Chains: TypeAlias = Iterable[Chain | str] | Mapping[str, Chain | str]


def train(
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
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> DuelResults:
    """Train an agent, export its chain, compare both with scripted chains, and save the run.

    `algo` is "ppo" (the default), "dqn", "a2c" or "chain-ppo", and `settings` override its
    recipe. `observation` is "basic", or "full" in self-play, whose pool also gets exact best
    responses unless `exploiters` is False. `held_out` heroes, or chains for the
    first opponent, are kept out of training and scored at the end. `compare` adds chains to the
    table. With `resume`, the run in `out` goes on to its target, and needs no other argument.
    """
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
    ending = Ending(folder, learner.agent, matchup, learner.run.seed, budget)
    results = carry_out(learner, folder, DuelResults, lambda: ending.finish(chains))
    shown = {(row.label.replace(" (new)", ""), row.chain) for row in results.rows}
    if all((label.replace(" (new)", ""), str(chain)) in shown for label, chain in chains.items()):
        return results
    with folder.writing():  # The run had finished, without these.
        return ending.extend(results, chains)


def export_run(
    run: PathLike,
    *,
    refine: bool = False,
    compare: Chains = (),
    seed: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> DuelResults:
    """Export a run's agent again, and rewrite its chain, its results and its report.

    With `refine` the chain to paste is the solver's, which the table keeps apart from the
    learned one. The matchup need only be given if a Policy played the run's opponent.
    """
    folder = RunFolder.open(run)
    agent, chains = agent_of(folder), label_chains(compare)
    matchup = find_matchup(where, agent)
    require_one_hero(matchup, "a run")
    folder.require_matchup(matchup)
    folder.require_unchanged(max_turns=(budget.max_turns, agent.plan.max_turns))
    seed = folder.description.seed if seed is None else seed
    with folder.writing():
        return Ending(folder, agent.model, matchup, seed, budget).finish(chains, refine)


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
