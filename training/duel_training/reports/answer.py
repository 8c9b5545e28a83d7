"""What a duel run found, in the few plain sentences that open its output and its report.

A chain is a policy of fixed move probabilities, and a playbook is a short list of if-then lines. A
hero's sheet is its stats, its powers and its own chain. A run exports the best chain that it met,
and a playbook that imitates its agent. A counter is an opponent's best chain against that one.

Perfect play is the solver's best response. Where an exact solve is slow, it is approximated on a
coarser grid of states. The functions return blocks, which are the paragraphs of a report.
"""

from duel_agents.reports.blocks import Block, Script, Text, texts
from duel_agents.reports.subjects.chain import OUTLOOKS
from duel_agents.scores import ALIKE, Gain, Score
from duel_training.runs.results import DuelResults, Help, Results
from duel_training.runs.rows import Label

# The names of the main scores, as the picture of them shows them.
SHEET = "the hero's own chain"
SHEETS = "the allies' own chains"
CHAIN = "the best chain found"
CHAINS = "the best chains found"
ANSWERED = "that chain, if countered"
PLAYBOOK = "the playbook"
AGENT = "the trained agent"
PERFECT = "perfect play"
BEST_FOUND = "the best play found"


def perfect_score(results: Results) -> float | None:
    """The optimum, if it was solved exactly and the run's scores have no turn limit either."""
    if not isinstance(results, DuelResults) or results.best_response_method != "exact":
        return None
    return results.best_response_score if results.max_turns is None else None


def main_scores(results: DuelResults) -> dict[str, Score]:
    """The scores that the answer is about, by name. Those that the run lacks are left out."""

    def of_row(label: Label) -> Score | None:
        row = results.row(label)
        return None if row is None else row.result

    def behind(figure: float, *labels: Label) -> Score | None:
        """The one of these rows that a figure of the results comes from, for its interval."""
        scores = filter(None, map(of_row, labels))
        return next((each for each in scores if each.score == figure), None)

    best = perfect_score(results)
    scores = {
        SHEET: of_row(Label.SHEET),
        CHAIN: behind(results.chain_score, Label.EXPORTED, Label.BEST_CHAIN),
        ANSWERED: results.counters[0].result if len(results.counters) == 1 else None,
        PLAYBOOK: of_row(Label.PLAYBOOK),
        AGENT: behind(results.agent_score, Label.AGENT, Label.SAMPLED),
        PERFECT: None if best is None else Score.exact(best, 1 - best),
        BEST_FOUND: of_row(Label.BEST_ON_A_GRID),
    }
    return {name: score for name, score in scores.items() if score is not None}


def answer(results: DuelResults) -> list[Block]:
    """The hero's own chain, the exported one, the playbook and the agent, each with its score."""
    scores = main_scores(results)
    return [
        *_about_the_chain(results, scores),
        *_about_the_playbook(results, scores),
        *_about_the_agent(results, scores),
    ]


def _about_the_chain(results: DuelResults, scores: dict[str, Score]) -> list[Block]:
    sheet = scores.get(SHEET)
    chain = scores.get(CHAIN)
    gain = f", a gain of {Gain.between(sheet, chain)}" if sheet and chain else ""
    origin = f", {results.chain_origin}," if results.chain_origin else ""
    own = results.row(Label.SHEET)
    keeps_own = own is not None and own.chain == str(results.chain)
    told = texts(f"With its own chain, the hero scores {scored(sheet)}.")
    if results.outlook:
        told += texts(OUTLOOKS[results.outlook])
    if keeps_own:
        told += texts("No chain found is clearly better than its own:")
    else:
        told += texts(f"The chain below{origin} scores {scored(chain)}{gain}:")
    told.append(Script(str(results.chain)))
    if len(results.chain.links) > 1:
        told += texts(f"It chooses {results.chain.distribution.in_words()}.")
    return told + texts(*_if_answered(results))


def _about_the_playbook(results: DuelResults, scores: dict[str, Score]) -> list[Block]:
    if not results.playbook or results.playbook_agreement is None:
        return []
    share = _share(results.playbook_agreement)
    agrees = f"plays the same move as the trained agent on {share} of turns"
    sentence = f"The playbook below {agrees}, and scores {scored(scores.get(PLAYBOOK))}:"
    return [Text(sentence), Script(str(results.playbook))]


def _about_the_agent(results: DuelResults, scores: dict[str, Score]) -> list[Block]:
    told = texts(f"The agent itself scores {scored(scores.get(AGENT))}. {_gap(results, scores)}")
    if results.help is not None:
        told += texts(_help_taken(results.help))
    if plain := results.no_better_than:
        one_move = f"'{plain.label}' scores {scored(plain.result)}"
        told += texts(f"The agent is no better than repeating one move: {one_move}.")
    return told


def _gap(results: DuelResults, scores: dict[str, Score]) -> str:
    """How far the agent is from the best play."""
    if results.max_turns is not None:
        return f"In all these scores, a fight is a draw after {results.max_turns:,} turns."
    if PERFECT in scores:
        return f"Perfect play scores {scored(scores[PERFECT])}."
    if BEST_FOUND not in scores or AGENT not in scores:
        return "Perfect play is unknown: this run has no best response to compare with."
    found = f"The best play found, by an approximate solve, scores {scored(scores[BEST_FOUND])}"
    gap = Gain.between(scores[AGENT], scores[BEST_FOUND])
    least = gap.ci95[0] if gap.ci95 else gap.value
    if least >= ALIKE:
        below = f"the agent is at least {least:.3f} below perfect play"
        return f"{found}. Allowing for sampling error, {below}."
    return f"{found}, which is not clearly more. Perfect play may score more than either."


def _help_taken(taken: Help) -> str:
    """The sentences that say the agent was taught by the solver or the chain."""
    how = "trained to imitate the solver's play"
    if taken.source == "chain":
        how = "set to play the best chain found"
    return (
        f"The agent had help. Reinforcement learning alone scored {scored(taken.unhelped)}, which"
        f" is clearly below the chain, so its network was then {how}."
    )


def safety(results: DuelResults) -> list[Block]:
    """What self-play is for: how the agent and the safest chain fare against a best response."""
    robust = results.robust_chain
    told = []
    if results.exploitability is not None:
        told.append(
            f"The agent's undiscounted exploitability is {results.exploitability:.3f}: against a"
            " best response, it scores that much less than an equilibrium policy would."
        )
    if robust is None:
        return texts(*told)
    gap = ""
    if robust.exploitability is not None:
        gap = f"has an undiscounted exploitability of {robust.exploitability:.3f}, and "
    worst = f"scores {scored(robust.result)} against the best chain found to counter it"
    told.append(f"The safest chain found {gap}{worst}:")
    return [*texts(*told), Script(str(robust.chain))]


def _if_answered(results: DuelResults) -> list[str]:
    """The chain's worst case. The details have the answer of each opponent of a pool."""
    if not results.counters:
        return []
    worst = min(results.counters, key=lambda counter: counter.result.score)
    told = (
        f"If {worst.opponent} changes its chain to {worst.chain}, the chain above scores"
        f" {scored(worst.result)}"
    )
    if len(results.counters) == 1:
        return [f"{told}."]
    return [f"{told} against it. No other opponent's counter hurts more."]


def scored(score: Score | None) -> str:
    """A score to three decimals, with its interval."""
    return f"{score.score:.3f} ({score.interval})" if score else "an unknown figure"


def _share(share: float) -> str:
    """A share as a percentage, which is never rounded up to all."""
    is_all = share >= 1 - 1e-9
    return "100%" if is_all else f"{min(share, 0.99):.0%}"
