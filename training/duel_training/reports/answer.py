"""What a duel run found, in the few plain sentences that open its output and its report."""

from duel_agents.reports.blocks import Block, Script, Text, texts
from duel_agents.reports.subjects.chain import OUTLOOKS
from duel_agents.scores import ALIKE, Gain, Score
from duel_training.runs.results import DuelResults, Help, Label, Results

SHEET, CHAIN, ANSWERED = "the sheet as written", "the chain", "the chain, if countered"
PLAYBOOK, AGENT, PERFECT = "the playbook", "the agent", "perfect play"
BEST_FOUND = "the best play found"


def perfect_score(results: Results) -> float | None:
    """The optimum, if it was solved and the run's scores are of the same, endless, game."""
    if not isinstance(results, DuelResults) or results.best_response_method != "exact":
        return None
    return results.best_response_score if results.max_turns is None else None


def main_scores(results: DuelResults) -> dict[str, Score]:
    """Those of the scores that the answer is about which the run has."""

    def find(score: float | None, *labels: str) -> Score | None:
        """The row that `score` comes from, for its interval."""
        rows = (row.result for row in map(results.row, labels) if row)
        return next((each for each in rows if score in (None, each.score)), None)

    best, counters = perfect_score(results), results.counters
    scores = {
        SHEET: find(None, Label.SHEET),
        CHAIN: find(results.chain_score, Label.EXPORTED, Label.BEST_CHAIN),
        ANSWERED: counters[0].result if len(counters) == 1 else None,
        PLAYBOOK: find(None, Label.PLAYBOOK),
        AGENT: find(results.agent_score, Label.AGENT, Label.SAMPLED),
        PERFECT: None if best is None else Score.exact(best, 1 - best),
        BEST_FOUND: find(None, Label.BEST_ON_A_GRID),
    }
    return {name: score for name, score in scores.items() if score is not None}


def answer(results: DuelResults) -> list[Block]:
    scores = main_scores(results)
    sheet, chain = scores.get(SHEET), scores.get(CHAIN)
    gain = f", a gain of {Gain.between(sheet, chain)}" if sheet and chain else ""
    origin = f", {results.chain_origin}," if results.chain_origin else ""
    own = results.row(Label.SHEET)
    keeps_own = own is not None and own.chain == str(results.chain)
    told = texts(f"As written on its sheet, the hero scores {scored(sheet)}.")
    if results.outlook:
        told += texts(OUTLOOKS[results.outlook])
    if keeps_own:
        told += texts("No chain found is clearly better than its own:")
    else:
        told += texts(f"This chain{origin} scores {scored(chain)}{gain}:")
    told.append(Script(str(results.chain)))
    if results.chain.links[1:]:
        told += texts(f"It chooses {results.chain.distribution.in_words()}.")
    told += texts(*_if_answered(results))
    if results.playbook and results.playbook_agreement is not None:
        agrees = f"makes the agent's move on {_share(results.playbook_agreement)} of turns"
        sentence = f"This playbook {agrees}, and scores {scored(scores.get(PLAYBOOK))}:"
        told += [Text(sentence), Script(str(results.playbook))]
    told += texts(f"The agent itself scores {scored(scores.get(AGENT))}. {_gap(results, scores)}")
    if results.help is not None:
        told += texts(_help_taken(results.help))
    if plain := results.no_better_than:
        one_move = f"'{plain.label}' scores {scored(plain.result)}"
        told += texts(f"The agent is no better than one move: {one_move}.")
    return told


def _gap(results: DuelResults, scores: dict[str, Score]) -> str:
    """How far the agent is from the best play."""
    if results.max_turns is not None:
        return f"In all these scores, a fight is a draw after {results.max_turns:,} turns."
    if PERFECT in scores:
        return f"Perfect play scores {scored(scores[PERFECT])}."
    if BEST_FOUND not in scores or AGENT not in scores:
        return "Perfect play is unknown: this run has no best response to compare with."
    found = f"The best play found, on a grid, scores {scored(scores[BEST_FOUND])}"
    gap = Gain.between(scores[AGENT], scores[BEST_FOUND])
    least = gap.ci95[0] if gap.ci95 else gap.value
    if least >= ALIKE:
        return f"{found}, so the agent is at least {least:.3f} below perfect play."
    return f"{found}, which is not clearly more. Perfect play may score more than either."


def _help_taken(taken: Help) -> str:
    how = "trained to imitate the solver's play"
    if taken.source == "chain":
        how = "made to play as the best chain found"
    return (
        f"The agent had help. Reinforcement learning alone scored {scored(taken.unhelped)}, which"
        f" is clearly below the chain, so its network was then {how}."
    )


def safety(results: DuelResults) -> list[Block]:
    """What self-play is for: how the agent fares against an answer, beside the robust chain."""
    told, robust = [], results.robust_chain
    if results.exploitability is not None:
        told.append(
            f"A best response holds the agent {results.exploitability:.3f} below the equilibrium's"
            " score: its exploitability, undiscounted."
        )
    if robust is None:
        return texts(*told)
    gap = (
        ""
        if robust.exploitability is None
        else f"has an exploitability of {robust.exploitability:.3f}, and "
    )
    worst = f"scores {scored(robust.result)} against its worst counter chain"
    told.append(f"The safest chain found {gap}{worst}:")
    return [*texts(*told), Script(str(robust.chain))]


def _if_answered(results: DuelResults) -> list[str]:
    """The chain's worst case. The details have the answer of each opponent of a pool."""
    if not results.counters:
        return []
    worst = min(results.counters, key=lambda counter: counter.result.score)
    told = (
        f"If {worst.opponent} answers with {worst.chain}, the chain scores {scored(worst.result)}"
    )
    return [
        f"{told} against it. No other opponent's answer hurts more."
        if results.counters[1:]
        else f"{told}."
    ]


def scored(score: Score | None) -> str:
    return f"{score.score:.3f} ({score.interval})" if score else "an unknown figure"


def _share(share: float) -> str:
    """A share as a percentage, which is never rounded up to all."""
    return f"{min(share, 0.99) if share < 1 - 1e-9 else 1:.0%}"
