"""What a duel run found, in the few plain sentences that open its output and its report."""

from duel_agents.reports.blocks import (
    Block,
    Script,
    Text,
)
from duel_agents.scores import Gain, Score
from duel_agents.search.chains.outlook import OUTLOOKS
from duel_training.runs.results import DuelResults, Label


def answer(results: DuelResults) -> list[Block]:
    def find(score: float | None, *labels: str) -> Score | None:
        """The row that `score` comes from, for its interval."""
        rows = (row.result for row in map(results.row, labels) if row)
        return next((each for each in rows if score in (None, each.score)), None)

    sheet = find(None, Label.SHEET)
    chain = find(results.chain_score, Label.EXPORTED, Label.BEST_CHAIN)
    shares = results.chain.distribution.in_words()
    gain = f", a gain of {Gain.between(sheet, chain)}" if sheet and chain else ""
    told: list[Block] = [
        Text(f"As written on its sheet, the hero scores {_scored(sheet)}."),
        Text(
            f"This chain, in the game's percentage format, chooses {shares},"
            f" and scores {_scored(chain)}{gain}:"
        ),
        Script(str(results.chain)),
    ]
    if results.outlook:
        told.insert(1, Text(OUTLOOKS[results.outlook]))
    if results.playbook and results.playbook_agreement is not None:
        agrees = f"makes the agent's move on {_share(results.playbook_agreement)} of turns"
        sentence = f"This playbook {agrees}, and scores {_scored(find(None, Label.PLAYBOOK))}:"
        told += [Text(sentence), Script(str(results.playbook))]
    agent = _scored(find(results.agent_score, Label.AGENT, Label.SAMPLED))
    perfect = "Perfect play is unknown: this matchup has no quick exact best response."
    if (best := results.row(Label.BEST_RESPONSE)) and best.exact is not None:
        perfect = f"Perfect play scores {best.exact:.3f} (exact)."
    told.append(Text(f"The agent itself scores {agent}. {perfect}"))
    if plain := results.no_better_than:
        one_move = f"'{plain.label}' scores {_scored(plain.result)}"
        told.append(Text(f"The agent is no better than one move: {one_move}."))
    return told


def _scored(score: Score | None) -> str:
    return f"{score.score:.3f} ({score.interval})" if score else "an unknown figure"


def _share(share: float) -> str:
    """A share as a percentage, which is never rounded up to all."""
    return f"{min(share, 0.99) if share < 1 - 1e-9 else 1:.0%}"
