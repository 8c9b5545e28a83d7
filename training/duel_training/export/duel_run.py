"""The export of a run on one matchup: its chain, its agent's playbook, and all their scores.

The export is the step after the learning. It chooses the best chain, distils the agent into a
playbook, scores both beside the agent and the baselines, and gathers what the report will draw. A
chain is a policy of fixed move probabilities, and a playbook is a short list of if-then lines. A
matchup is a hero and its opponents.

A stage is one way to a candidate chain, and a counter is an opponent's best chain against the
chosen one. Held-out opponents were kept out of training.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from duel_agents.budget import DEFAULT_LINES
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.evaluation.replays import MOST_TURNS_KEPT, replay
from duel_agents.policies.duel import ModelAgent
from duel_agents.policies.global_state import isolated
from duel_agents.scores import Score, cut_off_warnings
from duel_agents.search.chains.outlook import outlook_of
from duel_agents.search.chains.robust_chain import robust_chain
from duel_agents.search.playbooks.distillation import describe, imitate
from duel_agents.solver.size import is_quick
from duel_env import Chain, Hero, Matchup, Policy
from duel_env.common.layout import RunFile
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import as_chain
from duel_env.duel.matchup import Pairing
from duel_env.duel.playbooks.playbook import file_text
from duel_training.baselines.duel import Baselines
from duel_training.baselines.equilibria import Equilibria
from duel_training.export.chain import last_search, origin_in_words, with_searches
from duel_training.export.comparison import (
    Comparison,
    best_response_method,
    best_response_score,
    no_better_than,
    table_notes,
)
from duel_training.export.move_maps import move_maps
from duel_training.export.summary import agent_score, run_fields, table_fields
from duel_training.runs.checkpoints import read_help
from duel_training.runs.folder import RunFolder
from duel_training.runs.plain_names import plain_name, row_name
from duel_training.runs.results import (
    DuelResults,
    HeldOut,
    RobustChain,
    Stage,
    StageLabel,
    StoredCounter,
)
from duel_training.runs.rows import Label, Row, find_row, given_rows, score_of

_SCENES_AT_EACH_END = 200  # The first and last turns that are kept of a long sample fight.
_MAIN_ROWS = (Label.AGENT, Label.SAMPLED, Label.PLAYBOOK, Label.EXPORTED)


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    """What a user may ask of an export.

    Attributes:
        chains: They join the table, after those that the run began with.
        refine: Whether to add a longer search for the chain.
        lines: The most that the playbook may have.
    """

    chains: Mapping[str, Chain] = field(default_factory=dict)
    refine: bool = False
    lines: int = DEFAULT_LINES

    @classmethod
    def behind(cls, results: DuelResults) -> "ExportOptions":
        """Recover the options that gave these results."""
        return cls(
            chains={row.label: as_chain(row.chain or "") for row in given_rows(results.rows)},
            refine=any(stage.label == StageLabel.LONGER_SEARCH for stage in results.stages),
            lines=results.playbook_limit,
        )

    def with_chains(self, more: Mapping[str, Chain]) -> "ExportOptions":
        """The same options, with those of `more` that they lack."""
        return ExportOptions(
            chains=_joined(self.chains, more), refine=self.refine, lines=self.lines
        )


def export_duel(
    folder: RunFolder,
    model: Any,
    *,
    learned_chains: Mapping[StageLabel, Chain],
    baselines: Baselines,
    options: ExportOptions,
) -> DuelResults:
    """Find a run's chain and playbook, write their files, and score them.

    Args:
        folder: The run's, whose lock the caller holds.
        model: Its trained SB3 model.
        learned_chains: What the learning step made of that model's moves.
        baselines: They give the matchup, the seed and the budget.
        options: The user's choices.

    Returns:
        The results, which have not been saved yet.
    """
    matchup = baselines.matchup
    seed = baselines.seed
    budget = baselines.budget
    plan = folder.description.plan
    agent = ModelAgent(model)
    played = matchup.played_by(agent)
    with isolated():
        candidates = with_searches(baselines, learned_chains, refine=options.refine)
        given = _joined(plan.compare, options.chains)
        comparison = Comparison(baselines, model=model, candidates=candidates, given=given)
        # Much of the distillation is Python, which leaves the other cores idle.
        with baselines.scoring_ahead(comparison.players):
            playbook = imitate(played, options.lines, seed, budget)
            agreement, playbook_lines = describe(played, playbook, seed, budget)
            maps = move_maps(matchup, agent, seed, budget)
            export, rows = comparison.choose_and_score(playbook)
        counters = [StoredCounter(**vars(each)) for each in baselines.counters(export.chain)]
        held_out = _held_out_scores(baselines, plan.held_out, agent, export.chain)

        with_rows = (StageLabel.FREQUENCIES, last_search(candidates))
        other_stages = [stage for stage in export.stages if stage.label not in with_rows]
        warnings = _truncation_warnings(rows, _named_scores(other_stages, counters, held_out))
        run = run_fields(folder, model, title=str(matchup), warnings=warnings)
        agents_score = agent_score(model, rows)
        results = DuelResults(
            **run,
            **table_fields(model, rows),
            best_response_score=best_response_score(baselines, rows),
            best_response_method=best_response_method(baselines),
            help=read_help(folder.weights),
            max_turns=budget.max_turns,
            chain=export.chain,
            chain_score=score_of(rows, Label.EXPORTED).score,
            chain_origin=origin_in_words(export.origin),
            playbook=playbook,
            playbook_score=score_of(rows, Label.PLAYBOOK).score,
            playbook_agreement=agreement,
            playbook_lines=list(playbook_lines),
            playbook_limit=options.lines,
            no_better_than=no_better_than(baselines, agents_score, rows),
            outlook=outlook_of(matchup, export.result, seed, budget),
            stages=list(export.stages),
            counters=counters,
            held_out=held_out,
            exploitability=run["curve"][-1].exploitability if run["curve"] else None,
            notes=table_notes(matchup, agents_score, rows, export),
            move_maps=maps,
            landscape=baselines.landscape(export.chain),
            sample_fight=_sample_fight(baselines, agent, max_turns=plan.max_turns),
        )
    earlier = _editable_files(folder.earlier_results(DuelResults))
    for name, text in _editable_files(results).items():
        folder.write_for_editing(name, text, earlier.get(name))
    return results


def with_robust_chain(
    results: DuelResults, equilibria: Equilibria, *, is_solvable: bool, seed: int
) -> DuelResults:
    """The results of self-play, with the safest chain found for the agent to be compared with."""
    matchup = equilibria.matchup
    budget = equilibria.budget
    found = robust_chain(scenario=matchup, method=budget.method, seed=seed, budget=budget)
    exploitability = None
    if is_solvable and is_quick(matchup, budget):
        exploitability = equilibria.exploitability(found.chain)
    robust = RobustChain(chain=found.chain, result=found.result, exploitability=exploitability)
    return results.model_copy(update={"robust_chain": robust})


def _joined(old: Mapping[str, Chain], new: Mapping[str, Chain]) -> dict[str, Chain]:
    """Both sets of chains. A new one whose label another has gets "(new)" after it."""
    both = dict(old)
    for label, chain in new.items():
        while label in both and both[label] != chain:
            label += " (new)"
        both[label] = chain
    return both


def _held_out_scores(
    baselines: Baselines, opponents: Mapping[str, Hero], agent: Policy, chain: Chain
) -> list[HeldOut]:
    """Score the agent and the chain against each opponent that was kept out of training."""
    evaluator = Evaluator(derive_seed(baselines.seed, "held out"), baselines.budget)
    trained_on = baselines.matchup
    scores = []
    for name, opponent in opponents.items():
        unseen = Matchup((Pairing(trained_on.hero, opponent, rules=trained_on.rules),))
        of_agent = evaluator.score(unseen.played_by(agent))
        of_chain = evaluator.score(unseen.played_by(chain))
        scores.append(HeldOut(opponent=name, agent=of_agent, chain=of_chain))
    return scores


def _sample_fight(baselines: Baselines, agent: Policy, *, max_turns: int) -> list[str]:
    """One fight, turn by turn. A long one loses its middle."""
    budget = baselines.budget.but(max_turns=min(max_turns, MOST_TURNS_KEPT))
    scenes = replay(baselines.matchup.played_by(agent), baselines.seed, budget).scenes
    middle = len(scenes) - 2 * _SCENES_AT_EACH_END
    if middle <= _SCENES_AT_EACH_END:
        return [str(scene) for scene in scenes]
    start = scenes[:_SCENES_AT_EACH_END]
    end = scenes[-_SCENES_AT_EACH_END:]
    return [*map(str, start), f"… {middle:,} turns …", *map(str, end)]


def _named_scores(
    stages: Sequence[Stage], counters: Sequence[StoredCounter], held_out: Sequence[HeldOut]
) -> list[tuple[str, Score]]:
    """The scores outside the table, each with the name that a warning gives it."""
    scores = [(plain_name(stage.label), stage.result) for stage in stages]
    scores += [(f"the counter of {each.opponent}", each.result) for each in counters]
    for each in held_out:
        scores.append((f"the agent against {each.opponent}", each.agent))
        scores.append((f"the chain against {each.opponent}", each.chain))
    return scores


def _truncation_warnings(rows: Sequence[Row], others: Sequence[tuple[str, Score]]) -> list[str]:
    """A warning for the rows that the run is about, and one for all its other scores."""
    found = (find_row(rows, label) for label in _MAIN_ROWS)
    main = [row for row in found if row is not None]
    main_scores = [(row_name(row, rows), row.result) for row in main]
    other_rows = [(row_name(row, rows), row.result) for row in rows if row not in main]
    return cut_off_warnings(main_scores) + cut_off_warnings([*other_rows, *others])


def _editable_files(results: DuelResults | None) -> dict[RunFile, str]:
    """The text of the files that a user may go on to edit."""
    if results is None:
        return {}
    files = {RunFile.CHAIN: f"{results.chain}\n"}
    if results.playbook is not None:
        files[RunFile.PLAYBOOK] = file_text(results.playbook)
    return files
