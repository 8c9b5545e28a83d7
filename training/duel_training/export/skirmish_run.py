"""The end of a skirmish run: export, compare, and write the results."""

import json
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from duel_agents.budget import DEFAULT_FIGHTS, Budget
from duel_agents.policies.global_state import isolated
from duel_agents.scores import cut_off_warnings
from duel_agents.skirmish import MaskableAgent, fight, improve_chains
from duel_agents.skirmish.evaluation import estimate
from duel_env.common.errors import InputError, holding_warnings
from duel_env.common.layout import RunFile
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.skirmish.chain import ALL_OUT
from duel_env.skirmish.team_files import load_teams, team_file_text
from duel_env.skirmish.teams import DEFAULT_MAX_ROUNDS, Teams
from duel_training.export.literal_chains import literal_chains
from duel_training.export.summary import (
    Comparison,
    RowKey,
    describe_run,
    on_long_fights,
    outclasses,
    summarise,
)
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import Label, Row, RowKind, SkirmishResults

AGENT_FIGHTS = 100_000  # A network plays these, some 30 times slower than chains.
_WHY = "The agent beats every set of chains because it sees the fight and picks its targets."


def finish(
    folder: RunFolder, model: Any, teams: Teams, seed: int, budget: Budget
) -> SkirmishResults:
    agent = MaskableAgent(model)
    if teams.horizon > DEFAULT_MAX_ROUNDS:
        budget = on_long_fights(budget, folder.description.steps)
    with isolated():
        literal = literal_chains(teams, agent, seed=derive_seed(seed, "literal"))
        improved = improve_chains(teams, starts=[literal], seed=seed, budget=budget)
        rows = _compare(teams, model, literal, improved, derive_seed(seed, "comparison"), budget)
        replay = fight(teams, agent, seed=seed)
    chain_rows = (row for key, row in rows.items() if key not in (RowKey.AGENT, RowKey.SAMPLED))
    warnings = cut_off_warnings(((r.label, r.result) for r in rows.values()), "`max_rounds=`")
    results = SkirmishResults(
        **describe_run(folder, str(teams), model, warnings),
        **summarise(model, rows),
        chains=_list_chains(improved),
        chain_score=rows[RowKey.EXPORTED].result.score,
        literal_chains=_list_chains(literal),
        literal_score=rows[RowKey.IMITATION].result.score,
        notes=[_WHY, teams.lives] if outclasses(model, rows, chain_rows) else [teams.lives],
        sample_fight=[str(replay)],
    )
    earlier = _editable_files(teams, folder.earlier_results(SkirmishResults))
    if RunFile.TEAMS in earlier:
        earlier[RunFile.TEAMS] = _as_stored(folder.path / RunFile.TEAMS, earlier[RunFile.TEAMS])
    for name, text in _editable_files(teams, results).items():
        folder.write_for_editing(name, text, earlier.get(name))
    return results


def _editable_files(teams: Teams, results: SkirmishResults | None) -> dict[RunFile, str]:
    if results is None:
        return {}
    lines = (f"{unit}: {chain}\n" for unit, chain in results.chains_by_unit)
    allies = [
        ally.to_mapping() | {key: text for key, text in own.items() if key != "name"}
        for ally, own in zip(teams.allies, results.chains, strict=True)
    ]
    played = Teams.from_mapping(teams.to_mapping() | {"allies": allies})
    return {RunFile.CHAIN: "".join(lines), RunFile.TEAMS: team_file_text(played)}


def _as_stored(path: Path, text: str) -> str:
    """The file's own text if it holds the teams of `text`, as another format may write them."""
    with suppress(InputError, OSError, UnicodeError), holding_warnings():
        stored, ours = load_teams(path), Teams.from_mapping(json.loads(text))
        if replace(stored, max_rounds=stored.horizon) == replace(ours, max_rounds=ours.horizon):
            return path.read_bytes().decode()
    return text


def _compare(
    teams: Teams, model: Any, literal: Teams, improved: Teams, seed: int, budget: Budget
) -> Comparison:
    entries: dict[Hashable, tuple[str, RowKind, Teams, MaskableAgent | None]] = {
        "sheets": ("sheets' chains", "baseline", teams, None),
        "all out": ("all out", "baseline", teams.with_chains([ALL_OUT]), None),
        RowKey.IMITATION: ("literal chains (lossy)", "learned", literal, None),
        RowKey.SAMPLED: (Label.SAMPLED, "learned", teams, MaskableAgent(model, greedy=False)),
        RowKey.AGENT: (Label.AGENT, "learned", teams, MaskableAgent(model)),
        RowKey.EXPORTED: ("exported chains", "searched", improved, None),
    }
    rows = {}
    with progress("Comparing", len(entries)) as advance:
        for key, (label, kind, lineup, player) in entries.items():
            fights = budget.scaled(DEFAULT_FIGHTS if player is None else AGENT_FIGHTS)
            score = estimate(lineup, player, fights, seed, budget)
            rows[key] = Row(label=str(label), kind=kind, result=score)
            advance(1)
    return rows


def _list_chains(teams: Teams) -> list[dict[str, str]]:
    kept = ("class", "behaviour", "pet_behaviour")
    return [
        {"name": label} | {key: text for key, text in ally.to_mapping().items() if key in kept}
        for label, ally in zip(teams.labels[0], teams.allies, strict=True)
    ]
