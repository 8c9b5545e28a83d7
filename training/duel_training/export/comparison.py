"""The table that closes a duel run, and what it shows about the agent.

Each row scores one player of the hero: simple baselines, the agent, the scripts that were made from
it, the exported (best) chain and the solver's best response. Where an exact solve is slow, it is
approximated on a coarser grid of states. `Baselines` finds and caches the scores.

A chain is a policy of fixed move probabilities, and a playbook is a short list of if-then lines. A
hero's sheet is its stats, its powers and its own chain. An opponent with the Strategist power
copies the chain on that sheet.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from duel_agents.policies.duel import ModelAgent
from duel_agents.policies.models import can_sample, network_of
from duel_agents.scores import Score
from duel_agents.solver.best_response import BestResponse
from duel_env import Chain, Matchup, Playbook, Power
from duel_env.duel.matchup import Player
from duel_env.duel.playbooks.playbook import always
from duel_training.baselines.duel import ONE_MOVE, RANDOM_PLAY, Baselines
from duel_training.export.chain import Export, choose_chain
from duel_training.export.summary import is_clearly_above
from duel_training.networks import ChainPolicy
from duel_training.runs.results import Stage, StageLabel
from duel_training.runs.rows import Label, Row, RowKind, score_of


class _Entry(NamedTuple):
    """A row of the table, before it has been scored."""

    label: str
    kind: RowKind
    player: Player


class Comparison:
    """All the players of a run but its playbook, which is the last to be found.

    Args:
        baselines: Those of the run.
        model: The run's SB3 model.
        candidates: The chain of each stage of the export.
        given: The user's chains, by label. One of them may be chosen too.
    """

    def __init__(
        self,
        baselines: Baselines,
        *,
        model: object,
        candidates: Mapping[StageLabel, Chain],
        given: Mapping[str, Chain],
    ) -> None:
        self._baselines = baselines
        self._candidates = candidates
        own_chain = baselines.matchup.hero.behaviour
        self._rivals = [(Label.SHEET, own_chain), *ONE_MOVE.items(), *given.items()]
        self._written = [_Entry(Label.RANDOM, "baseline", RANDOM_PLAY)]
        self._written += [_Entry(label, "baseline", chain) for label, chain in self._rivals]
        self._agents = _agent_entries(model)
        self._solved = _best_response_entries(baselines)

    @property
    def players(self) -> list[Player]:
        """The players of the table, the slowest to simulate first, and then the candidates."""
        entries = (*self._agents, *self._solved, *self._written)
        return [*(entry.player for entry in entries), *self._candidates.values()]

    def choose_and_score(self, playbook: Playbook) -> tuple[Export, list[Row]]:
        """Choose the chain to export, and score it beside every other player of the run.

        Args:
            playbook: The one that imitates the model.

        Returns:
            The choice, and the table. Its rows are exact where that is quick, and otherwise
            simulated on fights that played no part in the choice.
        """
        # One pass of the solver serves all the players, and the steps below find them in its cache.
        self._baselines.exact_scores([*self.players, playbook])

        export = choose_chain(self._baselines, self._candidates, self._rivals)
        entries = [
            *self._written,
            _Entry(Label.IMITATION, "learned", self._candidates[StageLabel.FREQUENCIES]),
            _Entry(Label.LEARNED_CHAIN, "learned", export.learned_chain),
            _Entry(Label.PLAYBOOK, "learned", playbook),
            *self._agents,
            _Entry(Label.EXPORTED, "searched", export.chain),
            *self._solved,
        ]
        return export, _rows(self._baselines, entries)


def best_response_method(baselines: Baselines) -> Literal["exact", "grid"] | None:
    """How the best response was solved, if it was."""
    best = baselines.best_response()
    if best is None:
        return None
    return "exact" if isinstance(best, BestResponse) else "grid"


def best_response_score(baselines: Baselines, rows: Sequence[Row]) -> float | None:
    """The optimum, or else what the grid's agent really scored. None if there is neither."""
    best = baselines.best_response()
    if best is None:
        return None
    if isinstance(best, BestResponse):
        return best.score
    return score_of(rows, Label.BEST_ON_A_GRID).score


def no_better_than(baselines: Baselines, agent: Score, rows: Sequence[Row]) -> Stage | None:
    """The best single move, played as an agent plays it, unless the agent is clearly above it."""
    if _has_strategist(baselines.matchup):
        # The table's single moves are on the hero's sheet, where a Strategist copies them.
        scores = baselines.scores([always(chain) for chain in ONE_MOVE.values()])
    else:
        scores = [score_of(rows, label) for label in ONE_MOVE]
    if is_clearly_above(agent, scores):
        return None
    moves = [
        Stage(label=str(label), chain=chain, result=score)
        for (label, chain), score in zip(ONE_MOVE.items(), scores, strict=True)
    ]
    return max(moves, key=lambda move: move.result.score)


def table_notes(matchup: Matchup, agent: Score, rows: Sequence[Row], export: Export) -> list[str]:
    """The sentences that the results keep to explain their table."""
    notes = []
    if is_clearly_above(agent, (row.result for row in rows if row.chain)):
        notes.append(
            "The agent beats every chain because it sees life and mana and picks its moment,"
            " while a chain has the same move probabilities on every turn."
        )
    notes.append(f"Reinforcement learning reached the chain {export.learned_chain}.")
    if _has_strategist(matchup):
        notes.append(
            "An opponent with Strategist reacts to the chain on the hero's sheet. Each chain here"
            " is written on that sheet, while agents, playbooks and the best response leave the"
            " hero's own chain there. So a chain's regret can be negative."
        )
    return notes


def _agent_entries(model: object) -> list[_Entry]:
    """The model's rows: sampling its moves and playing its likeliest, where each applies."""
    entries = []
    if can_sample(model):
        entries.append(_Entry(Label.SAMPLED, "learned", ModelAgent(model, greedy=False)))
    if not isinstance(network_of(model), ChainPolicy):  # Greedy, that would play only one move.
        entries.append(_Entry(Label.AGENT, "learned", ModelAgent(model, greedy=True)))
    return entries


def _best_response_entries(baselines: Baselines) -> list[_Entry]:
    best = baselines.best_response()
    if best is None:
        return []
    label = Label.BEST_RESPONSE if isinstance(best, BestResponse) else Label.BEST_ON_A_GRID
    return [_Entry(label, "solved", best)]


def _rows(baselines: Baselines, entries: Sequence[_Entry]) -> list[Row]:
    """Score the entries. They get a regret too if the matchup is solved exactly."""
    players = [entry.player for entry in entries]
    solved = baselines.exact_scores(players) or []
    exact = {player: score.score for player, score in zip(players, solved, strict=False)}
    best = baselines.best_response()
    optimum = exact.get(best) if isinstance(best, BestResponse) else None
    rows = []
    for (label, kind, player), score in zip(entries, baselines.scores(players), strict=True):
        shows_chain = isinstance(player, Chain) and label is not Label.RANDOM
        row = Row(
            label=str(label),
            kind=kind,
            result=score,
            chain=str(player) if shows_chain else None,
            exact=exact.get(player),
            regret=None if optimum is None else optimum - exact[player],
        )
        rows.append(row)
    return rows


def _has_strategist(matchup: Matchup) -> bool:
    return any(Power.STRATEGIST in opponent.powers for opponent in matchup.opponents)
