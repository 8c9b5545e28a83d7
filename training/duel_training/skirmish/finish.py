"""The end of a skirmish run: export, compare, and write the results."""

from typing import Any

from duel_agents.simulation import DEFAULT_FIGHTS
from duel_agents.skirmish import MaskableAgent, evaluate, fight, improve_chains
from duel_agents.skirmish.search import SEARCH_ACTIONS
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.common.writing import write_file, write_json
from duel_env.skirmish.chain import ALL_OUT
from duel_env.skirmish.teams import Teams
from duel_training.learning.global_state import isolated
from duel_training.reports.run_report import publish
from duel_training.runs.folder import RunFolder
from duel_training.runs.logs import logged_rows
from duel_training.runs.results import (
    AGENT,
    SAMPLED_AGENT,
    Row,
    RowKind,
    SkirmishResults,
    learning_curve,
    outclasses_chains,
    stall_warnings,
)
from duel_training.skirmish.export import literal_chains

AGENT_FIGHTS = 100_000  # A network plays these, some 30 times slower than chains.


def conclude(folder: RunFolder, model: Any, teams: Teams, seed: int) -> SkirmishResults:
    agent, curve = MaskableAgent(model), learning_curve(logged_rows(folder))
    with isolated():
        literal = literal_chains(teams, agent, seed=derive_seed(seed, "literal"))
        improved = improve_chains(teams, starts=[literal], actions=SEARCH_ACTIONS, seed=seed)
        entries: list[tuple[str, RowKind, Teams, MaskableAgent | None]] = [
            ("sheets' chains", "baseline", teams, None),
            ("all out", "baseline", teams.with_chains([ALL_OUT]), None),
            ("literal chains (lossy)", "learned", literal, None),
            ("exported chains", "learned", improved, None),
            (SAMPLED_AGENT, "learned", teams, MaskableAgent(model, greedy=False)),
            (AGENT, "learned", teams, agent),
        ]
        rows = []
        with progress("Comparing", len(entries)) as advance:
            for label, kind, lineup, player in entries:
                fights = DEFAULT_FIGHTS if player is None else AGENT_FIGHTS
                score = evaluate(
                    lineup, player, fights=fights, seed=derive_seed(seed, "comparison")
                )
                rows.append(Row(label=label, kind=kind, result=score))
                advance(1)
        replay = fight(teams, agent, seed=seed)
    *chain_rows, sampled, greedy = rows
    why = "The agent beats every set of chains because it sees the fight and picks its targets."
    results = SkirmishResults(
        run=str(folder.path),
        title=str(teams),
        algo=folder.description.algo,
        steps=model.num_timesteps,
        agent_score=greedy.result.score,
        sampled_score=sampled.result.score,
        chains=_list_chains(improved),
        chain_score=chain_rows[-1].result.score,
        literal_chains=_list_chains(literal),
        literal_score=chain_rows[-2].result.score,
        rows=rows,
        notes=[why] if outclasses_chains(greedy, chain_rows) else [],
        warnings=stall_warnings(rows),
        curve=curve,
        sample_fight=[str(replay)],
    )
    lines = (f"{unit}: {chain}\n" for unit, chain in results.chains_by_unit)
    write_file(folder.chain, "".join(lines))
    write_json(folder.path / "teams.json", improved.to_mapping())
    publish(folder, results)
    return results


def _list_chains(teams: Teams) -> list[dict[str, str]]:
    kept = ("class", "behaviour", "pet_behaviour")
    return [
        {"name": label} | {key: text for key, text in ally.to_mapping().items() if key in kept}
        for label, ally in zip(teams.labels[0], teams.allies, strict=True)
    ]
