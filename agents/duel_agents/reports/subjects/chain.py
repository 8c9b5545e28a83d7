"""The best or the safest chain that a search has found.

A chain is a hero's scripted policy, which gives the odds of its moves. A counter is the chain with
which an opponent best answers it, and the safest, or robust, chain does best against its counters.
`found.sheet` is the score of the hero's own chain.
"""

from duel_agents.reports.blocks import Block, Script, Text, texts
from duel_agents.reports.report import Report, Sections
from duel_agents.scores import cut_off_warnings
from duel_agents.search.chains.best_chain import CounterChain, FoundChain
from duel_env.common.language import N_, placed, tr
from duel_env.duel.moves import CONVERSIONS

# The sentences for a matchup in which the choice of chain hardly matters.
OUTLOOKS = {
    "none wins": N_("No chain was found that wins."),
    "nearly any wins": N_("Nearly any chain wins: 9 in 10 random chains score 0.95 or more."),
}


def report(found: FoundChain, title: str) -> Report:
    """The chain with its score, the odds of its moves, its gain, and any counters."""
    sections: Sections = {
        "outlook": texts(tr(OUTLOOKS[found.outlook])) if found.outlook else [],
        "answer": [Text(placed(title, f"{_on_the_score(found)}.")), Script(str(found.chain))],
        "moves": _moves(found),
        "gain": texts(*_on_the_gain(found)),
        "counters": texts(*found.counters),
    }
    scores = [(tr("the chain"), found.result)]
    scores += [
        (tr("the counter of {opponent}", opponent=each.opponent), each.result)
        for each in found.counters
    ]
    return Report.of_sections(title, sections, cut_off_warnings(scores))


def on_a_counter(counter: CounterChain) -> str:
    """A sentence on what the chain scores against one opponent's counter."""
    return tr(
        "If {opponent} changes its chain to {chain}, the chain found scores {result} against it.",
        opponent=counter.opponent,
        chain=counter.chain,
        result=counter.result,
    )


def _on_the_score(found: FoundChain) -> str:
    if not found.is_robust:
        return tr("the best chain found scores {result}", result=found.result)
    if len(found.counters) > 1:
        return tr(
            "the safest chain found scores {result} on average, if each opponent plays the best"
            " chain found to counter it",
            result=found.result,
        )
    return tr(
        "the safest chain found scores {result} against the best chain found to counter it",
        result=found.result,
    )


def _moves(found: FoundChain) -> list[Block]:
    """The odds of the chain's moves, and how the rules convert them if that needs saying."""
    shares = found.chain.distribution
    told = [tr("It chooses {moves}.", moves=shares.in_words())]
    if bool(shares.charge) != bool(shares.fireball):  # One without the other looks like a mistake.
        told.append(tr(CONVERSIONS))
    return texts(*told)


def _on_the_gain(found: FoundChain) -> list[str]:
    """What the chain gains over the hero's own, or that the search kept that one."""
    if found.sheet is found.result:
        return [tr("No chain found is clearly better than the hero's own.")]
    own = tr("With its own chain, the hero scores {score}.", score=found.sheet)
    if found.is_robust:
        own = tr(
            "With its own chain, countered in the same way, the hero scores {score}.",
            score=found.sheet,
        )
    return [own, tr("The gain is {gain}.", gain=found.gain)]
