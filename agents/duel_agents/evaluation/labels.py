"""Names for the rows of a table of opponents."""

from collections import Counter
from collections.abc import Sequence

from duel_env.duel.matchup import Pairing


def opponent_labels(pairings: Sequence[Pairing]) -> list[str]:
    """A label of its own for the opponent of each pairing.

    That is its name. An opponent that is there several times is told apart by its chain, or else
    by a number.
    """
    names = Counter(pairing.opponent.name for pairing in pairings)
    labels = []
    for pairing in pairings:
        opponent = pairing.opponent
        if names[opponent.name] > 1 and pairing.opponent_policy is None:
            labels.append(f"{opponent.name}: {opponent.behaviour}")
        else:
            labels.append(opponent.name)

    totals = Counter(labels)
    seen = Counter[str]()
    numbered = []
    for label in labels:
        seen[label] += 1
        numbered.append(f"{label} ({seen[label]})" if totals[label] > 1 else label)
    return numbered
