"""The end of a duel run: export, compare, and write the results."""

from collections.abc import Mapping
from typing import Any

from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.evaluation.replays import MOST_TURNS_KEPT, replay
from duel_agents.policies.duel import ModelAgent
from duel_agents.policies.global_state import isolated
from duel_agents.scores import cut_off_warnings
from duel_agents.search.chains.outlook import outlook_of
from duel_agents.search.playbooks.distillation import describe, imitate
from duel_env import Chain, Matchup, Playbook
from duel_env.common.layout import RunFile
from duel_env.common.seeds import derive_seed
from duel_env.duel.matchup import Pairing
from duel_env.duel.playbooks.playbook import file_text
from duel_training.baselines.duel import ONE_MOVE, Baselines
from duel_training.export.chain import Export, candidate_chains, choose_chain, origin_in_words
from duel_training.export.comparison import (
    agent_entries,
    best_response_fields,
    compare,
    explain,
    learned_entries,
    no_better_than,
    written_entries,
)
from duel_training.export.move_maps import move_maps
from duel_training.export.summary import (
    Comparison,
    RowKey,
    describe_run,
    learning_curve,
    summarise,
)
from duel_training.learning.problem import Problem
from duel_training.runs.checkpoints import read_help
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import DuelResults, HeldOut, Label, StoredCounter

_SCENES_AT_EACH_END = 200  # Kept of a long sample fight.


class Finaliser:
    """Exports a run's model, and compares it. Chain policies train on `problem`."""

    def __init__(self, problem: Problem, baselines: Baselines, folder: RunFolder, model: Any):
        self._problem, self.baselines, self._folder, self._model = problem, baselines, folder, model
        self._matchup, self._seed, self._budget = (
            baselines.matchup,
            baselines.seed,
            baselines.budget,
        )
        self._run, self._agent = folder.description, ModelAgent(model)

    def finish(self, chains: Mapping[str, Chain], refine: bool, lines: int) -> DuelResults:
        """`chains` join those of the plan in the table."""
        matchup, seed, budget = self._matchup, self._seed, self._budget
        curve, given = learning_curve(self._folder), joined(self._run.plan.compare, chains)
        with isolated():
            with self.baselines.getting_ahead():
                candidates = candidate_chains(self._problem, self.baselines, self._agent, refine)
                playbook = imitate(played := matchup.played_by(self._agent), lines, seed, budget)
                agreement, reports = describe(played, playbook, seed, budget)
            export, rows = self._compare(candidates, playbook, given)
            chain = export.chain
            counters = [StoredCounter(**vars(each)) for each in self.baselines.counters(chain)]
            held_out = self._held_out(chain)
            warnings = _warn_of_cut_offs(rows, export, counters, held_out)
            results = DuelResults(
                **describe_run(self._folder, str(matchup), self._model, warnings),
                **summarise(self._model, rows),
                **best_response_fields(self.baselines, rows),
                help=read_help(self._folder.weights),
                max_turns=budget.max_turns,
                chain=chain,
                chain_score=rows[RowKey.EXPORTED].result.score,
                chain_origin=origin_in_words(export.origin),
                playbook=playbook,
                playbook_score=rows[RowKey.PLAYBOOK].result.score,
                playbook_agreement=agreement,
                playbook_lines=list(reports),
                playbook_limit=lines,
                no_better_than=no_better_than(self.baselines, self._model, rows),
                outlook=outlook_of(matchup, export.result, seed, budget),
                stages=list(export.stages),
                counters=counters,
                held_out=held_out,
                exploitability=curve[-1].exploitability if curve else None,
                notes=explain(self._model, rows, export, matchup),
                move_maps=move_maps(matchup, self._agent, seed, budget),
                landscape=self.baselines.landscape(chain),
                sample_fight=self._sample_fight(),
            )
        earlier = _editable_files(self._folder.earlier_results(DuelResults))
        for name, text in _editable_files(results).items():
            self._folder.write_for_editing(name, text, earlier.get(name))
        return results

    def _compare(
        self, candidates: Mapping[str, Chain], playbook: Playbook, given: Mapping[str, Chain]
    ) -> tuple[Export, Comparison]:
        baselines = self.baselines
        written, agents = written_entries(self._matchup, given), agent_entries(self._model)
        others = [player for *_, player in (written | agents).values()]
        others += filter(None, [baselines.best_response()])
        baselines.exact_scores([*candidates.values(), playbook, *others])  # For the steps below.
        rivals = [(Label.SHEET, self._matchup.hero.behaviour), *ONE_MOVE.items(), *given.items()]
        export = choose_chain(baselines, candidates, rivals)
        entries = written | learned_entries(export, playbook) | agents
        entries[RowKey.EXPORTED] = Label.EXPORTED, "searched", export.chain
        return export, compare(baselines, entries)

    def _held_out(self, chain: Chain) -> list[HeldOut]:
        evaluator, rows = Evaluator(derive_seed(self._seed, "held out"), self._budget), []
        for name, opponent in self._run.plan.held_out.items():
            unseen = Matchup((Pairing(self._matchup.hero, opponent, rules=self._matchup.rules),))
            scores = [evaluator.score(unseen.played_by(each)) for each in (self._agent, chain)]
            rows.append(HeldOut(opponent=name, agent=scores[0], chain=scores[1]))
        return rows

    def _sample_fight(self) -> list[str]:
        budget = self._budget.but(max_turns=min(self._run.plan.max_turns, MOST_TURNS_KEPT))
        scenes = replay(self._matchup.played_by(self._agent), self._seed, budget).scenes
        if (skipped := len(scenes) - 2 * _SCENES_AT_EACH_END) <= _SCENES_AT_EACH_END:
            return list(map(str, scenes))
        first, last = scenes[:_SCENES_AT_EACH_END], scenes[-_SCENES_AT_EACH_END:]
        return [*map(str, first), f"… {skipped:,} turns …", *map(str, last)]


def _editable_files(results: DuelResults | None) -> dict[RunFile, str]:
    if results is None:
        return {}
    playbook = {} if results.playbook is None else {RunFile.PLAYBOOK: file_text(results.playbook)}
    return {RunFile.CHAIN: f"{results.chain}\n"} | playbook


def joined(old: Mapping[str, Chain], new: Mapping[str, Chain]) -> dict[str, Chain]:
    """Both sets of chains. A new one whose label another has gets "(new)" after it."""
    both = dict(old)
    for label, chain in new.items():
        while both.setdefault(label, chain) != chain:
            label += " (new)"
    return both


def _warn_of_cut_offs(
    rows: Comparison, export: Export, counters: list[StoredCounter], held_out: list[HeldOut]
) -> list[str]:
    """A line for the rows that the run is about, and one for all its other scores."""
    keys = RowKey.AGENT, RowKey.SAMPLED, RowKey.PLAYBOOK, RowKey.EXPORTED
    main = [rows[key] for key in keys if key in rows]
    told = cut_off_warnings((row.label, row.result) for row in main)
    scores = [(row.label, row.result) for row in rows.values() if row not in main]
    scores += [(stage.label, stage.result) for stage in export.stages[1:-1]]  # The ends are rows.
    scores += [(f"the counter of {each.opponent}", each.result) for each in counters]
    for each in held_out:
        scores += [
            (f"the {who} against {each.opponent}", getattr(each, who)) for who in ("agent", "chain")
        ]
    return told + cut_off_warnings(scores)
