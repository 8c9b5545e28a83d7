"""What a duel run found, in the few plain sentences that open its output and its report."""

from typing import NamedTuple

from duel_agents.scores import Score
from duel_training.runs.results import DuelResults, Label


class Statement(NamedTuple):
    sentence: str
    script: str | None = None  # The chain or the playbook that it is about.


def answer(results: DuelResults) -> list[Statement]:
    def scored(score: float | None, *labels: str) -> str:
        """`score`, with the interval of the row that it comes from."""
        rows = (row.result for row in map(results.row, labels) if row)
        found = next((each for each in rows if score in (None, each.score)), None)
        return _scored(found) if found else "an unknown figure"

    chain = scored(results.chain_score, Label.EXPORTED, Label.BEST_CHAIN)
    shares = results.chain.distribution.in_words()
    told = [
        Statement(f"As written on its sheet, the hero scores {scored(None, Label.SHEET)}."),
        Statement(
            f"This chain, in the game's percentage format, chooses {shares}, and scores {chain}:",
            str(results.chain),
        ),
    ]
    if results.playbook and results.playbook_agreement is not None:
        agrees = f"makes the agent's move on {_share(results.playbook_agreement)} of turns"
        sentence = f"This playbook {agrees}, and scores {scored(None, Label.PLAYBOOK)}:"
        told.append(Statement(sentence, str(results.playbook)))
    agent = scored(results.agent_score, Label.AGENT, Label.SAMPLED)
    perfect = "Perfect play is unknown: this matchup has no quick exact best response."
    if (best := results.row(Label.BEST_RESPONSE)) and best.exact is not None:
        perfect = f"Perfect play scores {best.exact:.3f} (exact)."
    told.append(Statement(f"The agent itself scores {agent}. {perfect}"))
    if plain := results.no_better_than:
        one_move = f"'{plain.label}' scores {_scored(plain.result)}"
        told.append(Statement(f"The agent is no better than one move: {one_move}."))
    return told


def _scored(score: Score) -> str:
    return f"{score.score:.3f} ({score.interval})"


def _share(share: float) -> str:
    """Never rounded up to all."""
    return f"{min(share, 0.99) if share < 1 - 1e-9 else 1:.0%}"
