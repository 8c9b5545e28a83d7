"""The end of a duel run: export, compare, and write the results."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, Unpack

from duel_agents.players import find_matchup
from duel_agents.replays import MOST_TURNS_KEPT, fight
from duel_agents.search.best_chain import Judge
from duel_env.common.errors import Faults
from duel_env.common.seeds import derive_seed
from duel_env.common.text import quote
from duel_env.common.writing import PathLike, write_file
from duel_env.duel.chain import Chain, as_chain
from duel_env.duel.matchup import Matchup, MatchupArguments, Pairing, Player
from duel_training.duel import comparison
from duel_training.duel.comparison import BEST_CHAIN, EXPORTED, find_row
from duel_training.duel.curriculum import scored_agent
from duel_training.duel.export import chain_policy_steps, export_chain
from duel_training.duel.loading import load_agent
from duel_training.duel.plot_data import landscape, move_maps
from duel_training.learning.global_state import isolated
from duel_training.reports.run_report import publish
from duel_training.runs.folder import RunFolder
from duel_training.runs.logs import logged_rows
from duel_training.runs.results import (
    AGENT,
    SAMPLED_AGENT,
    DuelResults,
    HeldOut,
    StoredCounter,
    learning_curve,
    stall_warnings,
)

Chains: TypeAlias = Iterable[Chain | str] | Mapping[str, Chain | str]


def export_run(
    run: PathLike,
    *,
    refine: bool = False,
    compare: Chains = (),
    seed: int | None = None,
    **where: Unpack[MatchupArguments],
) -> DuelResults:
    """Export a run's agent again, and rewrite its chain, its results and its report.

    With `refine` the chain to paste is the solver's, which the table keeps apart from the
    learned one. The matchup need only be given if a Policy played the run's opponent.
    """
    folder, agent, extra = RunFolder.open(run), load_agent(run), label_chains(compare)
    matchup = find_matchup(where, agent)
    folder.require_matchup(matchup)
    with folder.writing():
        return conclude(folder, agent.model, matchup, refine, extra, seed)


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


def conclude(
    folder: RunFolder,
    model: Any,
    matchup: Matchup,
    refine: bool = False,
    extra: Mapping[str, Chain] | None = None,
    seed: int | None = None,
) -> DuelResults:
    run, plan = folder.description, folder.description.plan
    seed, max_turns = run.seed if seed is None else seed, plan.max_turns
    agent = scored_agent(model)
    given = dict(plan.compare)
    for label, chain in (extra or {}).items():
        given[label if given.get(label, chain) == chain else f"{label} (new)"] = chain
    curve = learning_curve(logged_rows(folder))
    judge = Judge(False, derive_seed(seed, "held out"), max_turns)

    with isolated():
        steps = chain_policy_steps(run.steps)
        export = export_chain(agent, steps=steps, seed=seed, max_turns=max_turns, scenario=matchup)
        rows = comparison.compare(matchup, model, export, given, seed, max_turns, refine)
        chosen = find_row(rows, BEST_CHAIN if refine else EXPORTED)
        chain = as_chain(chosen.chain or export.chain)
        counters = Judge.for_job(matchup, "auto", 1, seed, max_turns).counters(
            matchup.played_by(chain)
        )

        def held_out(name: str) -> HeldOut:
            unseen = Matchup((Pairing(matchup.hero, plan.held_out[name]),))
            players: list[Player] = [agent, chain]
            scores = [judge.score(unseen.played_by(player)) for player in players]
            return HeldOut(opponent=name, agent=scores[0], chain=scores[1])

        replay = fight(
            agent, seed=seed, max_turns=min(max_turns, MOST_TURNS_KEPT), scenario=matchup
        )
        results = DuelResults(
            run=str(folder.path),
            title=str(matchup),
            algo=run.algo,
            steps=model.num_timesteps,
            agent_score=find_row(rows, AGENT, SAMPLED_AGENT).result.score,
            sampled_score=find_row(rows, SAMPLED_AGENT, AGENT).result.score,
            chain=chain,
            chain_score=chosen.result.score,
            rows=rows,
            stages=list(export.stages),
            counters=list(map(StoredCounter.of, counters)),
            held_out=list(map(held_out, plan.held_out)),
            exploitability=curve[-1].exploitability if curve else None,
            notes=comparison.explain(rows, matchup),
            warnings=stall_warnings(rows),
            curve=curve,
            move_maps=move_maps(matchup, agent),
            landscape=landscape(matchup, chain, seed, max_turns),
            sample_fight=list(map(str, replay.scenes)),
        )
    write_file(folder.chain, f"{chain}\n")
    publish(folder, results)
    return results
