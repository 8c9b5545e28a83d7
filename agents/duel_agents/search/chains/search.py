"""The chain search: hill climbing finds the finalists, and a race on whole fights picks one.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. A race plays the chains in rounds, and drops those that are clearly behind. `Trials` plays
the fights and keeps their results.

The climb truncates long fights, and estimates how they would end. The final follows them further. A
fight that is still going on then is a stalemate.
"""

from collections.abc import Sequence

import numpy as np

from duel_agents.budget import Budget
from duel_agents.scores import ALIKE
from duel_agents.search.chains.geometry import SINGLE_MOVES, chain_near, shares_of
from duel_agents.search.chains.hill_climbing import climb_hills
from duel_agents.search.chains.objective import Objective
from duel_agents.search.chains.settings import FULL_SEARCH, SearchSettings
from duel_agents.search.chains.trials import Trials
from duel_env import Chain
from duel_env.common.arrays import Floats
from duel_env.common.errors import holding_warnings
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import plain_chain


def search_chain(
    objective: Objective,
    own: Chain,
    starts: Sequence[Chain] = (),
    *,
    settings: SearchSettings = FULL_SEARCH,
    seed: int,
    budget: Budget,
) -> Chain:
    """Search for the chain with the highest score.

    Args:
        objective: What to maximise.
        own: The chain that is played now. It is kept unless another is clearly better, or is
            shorter and as good.
        starts: Other chains that may be good. Like `own` and each single move, they are finalists.
        settings: How the search spends its fights.
        seed: Seeds the fights, and the draws of new chains.
        budget: Has the turns of a whole search.

    Returns:
        The best chain found, which is not proved to be the best.
    """

    def climb(only_finished: bool) -> tuple[list[Floats], Trials]:
        with progress(tr("Searching chains"), 1 - sum(settings.final_shares)) as advance:
            trials = Trials(
                objective,
                settings,
                seed=seed,
                budget=budget,
                advance=advance,
                only_finished=only_finished,
            )
            return climb_hills(trials, [own, *starts]), trials

    tops, trials = climb(only_finished=False)
    if trials.leads_on_unfinished_fights():
        # That lead may not survive the final, which then needs the best chain that really wins.
        tops += climb(only_finished=True)[0]
    climbed = [rounded(shares) for shares in tops for rounded in (plain_chain, chain_near)]
    rivals = [*starts, *SINGLE_MOVES, *climbed]
    return choose_chain(objective, own, rivals, settings=settings, seed=seed, budget=budget)


def choose_chain(
    objective: Objective,
    own: Chain,
    rivals: Sequence[Chain],
    *,
    settings: SearchSettings,
    seed: int,
    budget: Budget,
) -> Chain:
    """Race `own` and its `rivals` on new fights, played to their end, and return the winner.

    The arguments are those of `search_chain`.
    """
    chains = list(dict.fromkeys([own, *rivals]))
    if len(chains) == 1:
        return own
    with progress(tr("Comparing the best chains"), sum(settings.final_shares)) as advance:
        seed = derive_seed(seed, "final")
        trials = Trials(objective, settings, seed=seed, budget=budget, advance=advance)
        rows = trials.enter(shares_of(chains))
        for share in settings.final_shares:
            trials.play(rows, share)
            lowest, highest = trials.bounds(rows)
            rows = rows[highest >= lowest.max()]
            if len(rows) == 1:
                return chains[int(rows[0])]
        with holding_warnings():  # The winner's own score has them, if they apply to it.
            trials.finish(rows)
        finalists = [chains[row] for row in rows]
        tested = set()
        while True:
            winner = _winner(finalists, trials.means(rows), trials.errors(rows), own, settings)
            if winner in tested:
                return winner
            tested.add(winner)
            trials.test_stalemates(chains.index(winner))


def _winner(
    chains: list[Chain], scores: Floats, errors: Floats, own: Chain, settings: SearchSettings
) -> Chain:
    """The shortest of the chains that score alike. None replaces `own` by luck alone."""
    leader = int(np.argmax(scores - errors))
    behind = dict(zip(chains, scores[leader] - scores, strict=True))
    noise = dict(zip(chains, np.hypot(errors, errors[leader]), strict=True))

    # Chains score alike if the noise could explain their gap, as long as that gap is small.
    candidates = [
        chain
        for chain in chains
        if behind[chain] <= np.clip(noise[chain], ALIKE, settings.most_given_up)
    ]
    if own in chains and behind[own] <= max(ALIKE, settings.lead_over_own * noise[own]):
        # It is not clearly beaten, so only a shorter chain that scored no less is worth the change.
        shorter = [chain for chain in candidates if len(chain.links) < len(own.links)]
        candidates = [own, *(chain for chain in shorter if behind[chain] <= behind[own])]

    def awkwardness(chain: Chain) -> tuple[int, bool, float]:
        return len(chain.links), chain.links[-1].percent < 100, behind[chain]

    return min(candidates, key=awkwardness)
