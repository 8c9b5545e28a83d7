"""The export of a skirmish run: chains for the allies, and their scores beside the agent's.

The export is the step after the learning. The skirmish is the second game, in which a team of
allies fights a team of enemies. A chain is a unit's script: a list of actions, each with the chance
that it is tried.

The "literal" chains imitate the agent's choices, and a search improves on them. The baselines are
the allies' own chains (their "sheets"), and "all out", in which everyone only attacks.
"""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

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
from duel_training.baselines.budgets import on_long_fights
from duel_training.export.literal_chains import literal_chains
from duel_training.export.summary import agent_score, is_clearly_above, run_fields, table_fields
from duel_training.runs.folder import RunFolder
from duel_training.runs.plain_names import plain_name
from duel_training.runs.results import SkirmishResults
from duel_training.runs.rows import Label, Row, RowKind, score_of

AGENT_FIGHTS = 100_000  # A network plays these, some 30 times slower than chains.
_WHY = "The agent beats every set of chains because it sees the fight and picks its targets."


class _Entry(NamedTuple):
    """A row of the table, before it has been scored. With no agent, the teams' chains play."""

    label: Label
    kind: RowKind
    teams: Teams
    agent: MaskableAgent | None = None


def export_skirmish(
    folder: RunFolder, model: Any, teams: Teams, *, seed: int, budget: Budget
) -> SkirmishResults:
    """Search for chains from those that imitate a run's model, write their files, and score them.

    Args:
        folder: The run's, whose lock the caller holds.
        model: Its trained SB3 model.
        teams: Those that it trained on.
        seed: Of the search and of the fights.
        budget: For both.

    Returns:
        The results, which have not been saved yet.
    """
    agent = MaskableAgent(model)
    if teams.horizon > DEFAULT_MAX_ROUNDS:
        budget = on_long_fights(budget, folder.description.steps)
    with isolated():
        literal = literal_chains(teams, agent, seed=derive_seed(seed, "literal"))
        improved = improve_chains(teams, starts=[literal], seed=seed, budget=budget)
        entries = [
            _Entry(Label.SHEETS, "baseline", teams),
            _Entry(Label.ALL_OUT, "baseline", teams.with_chains([ALL_OUT])),
            _Entry(Label.LITERAL_CHAINS, "learned", literal),
            _Entry(Label.SAMPLED, "learned", teams, MaskableAgent(model, greedy=False)),
            _Entry(Label.AGENT, "learned", teams, agent),
            _Entry(Label.EXPORTED_CHAINS, "searched", improved),
        ]
        rows = _rows(entries, derive_seed(seed, "comparison"), budget)
        replay = fight(teams, agent, seed=seed)

    of_chains = [score_of(rows, entry.label) for entry in entries if entry.agent is None]
    beats_chains = is_clearly_above(agent_score(model, rows), of_chains)
    named = [(plain_name(row.label), row.result) for row in rows]
    warnings = cut_off_warnings(named, "`max_rounds=`")
    results = SkirmishResults(
        **run_fields(folder, model, title=str(teams), warnings=warnings),
        **table_fields(model, rows),
        chains=_list_chains(improved),
        chain_score=score_of(rows, Label.EXPORTED_CHAINS).score,
        literal_chains=_list_chains(literal),
        literal_score=score_of(rows, Label.LITERAL_CHAINS).score,
        notes=[_WHY, teams.lives] if beats_chains else [teams.lives],
        sample_fight=[str(replay)],
    )
    earlier = _editable_files(teams, folder.earlier_results(SkirmishResults))
    if RunFile.TEAMS in earlier:
        earlier[RunFile.TEAMS] = _as_stored(folder.path / RunFile.TEAMS, earlier[RunFile.TEAMS])
    for name, text in _editable_files(teams, results).items():
        folder.write_for_editing(name, text, earlier.get(name))
    return results


def _editable_files(teams: Teams, results: SkirmishResults | None) -> dict[RunFile, str]:
    """The text of the files that a user may go on to edit."""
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
        stored = load_teams(path)
        ours = Teams.from_mapping(json.loads(text))
        if replace(stored, max_rounds=stored.horizon) == replace(ours, max_rounds=ours.horizon):
            return path.read_bytes().decode()
    return text


def _rows(entries: list[_Entry], seed: int, budget: Budget) -> list[Row]:
    """Simulate each entry's score, all with the same seed."""
    rows = []
    with progress("Comparing", len(entries)) as advance:
        for entry in entries:
            fights = budget.scaled(DEFAULT_FIGHTS if entry.agent is None else AGENT_FIGHTS)
            score = estimate(entry.teams, entry.agent, fights, seed, budget)
            rows.append(Row(label=str(entry.label), kind=entry.kind, result=score))
            advance(1)
    return rows


def _list_chains(teams: Teams) -> list[dict[str, str]]:
    """Each ally's name, class and chains, as the results store them."""
    kept = ("class", "behaviour", "pet_behaviour")
    return [
        {"name": label} | {key: text for key, text in ally.to_mapping().items() if key in kept}
        for label, ally in zip(teams.labels[0], teams.allies, strict=True)
    ]
