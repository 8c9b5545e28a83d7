"""The export of a run on levels: the step after the learning, which scores it on the test set.

A level is a numbered, procedurally generated duel between two heroes. With no one hero, there is no
script to export. Regret is the score of perfect play minus the player's. Exploitability is how far
a best response holds a policy below the equilibrium's score. In the results, `sheet` is each hero
playing its own fixed move probabilities, and `even_odds` is the uniform random policy.
"""

from typing import Any

from duel_agents.policies.duel import as_player
from duel_agents.policies.global_state import isolated
from duel_env.common.seeds import derive_seed
from duel_training.baselines.duel import RANDOM_PLAY
from duel_training.baselines.levels import HeldOutLevels
from duel_training.export.summary import run_fields
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import LevelResults, SelfPlayResults


def export_levels(
    folder: RunFolder, model: Any, held_out: HeldOutLevels, *, title: str
) -> LevelResults:
    """The regret of a run's model on the test levels, beside two baselines on the same fights."""
    seed = derive_seed(folder.description.seed, "test")
    with isolated():
        test = held_out.scores(as_player(model), "test", seed=seed)
    return LevelResults(
        **run_fields(folder, model, title=title, warnings=list(test.report().warnings)),
        test=test,
        sheet=held_out.scores(None, "test", seed=seed).result,
        single_move=held_out.single_move_scores(seed=seed).result,
    )


def export_self_play(
    folder: RunFolder, model: Any, held_out: HeldOutLevels, *, title: str
) -> SelfPlayResults:
    """The exploitability of a run's model on the test levels, beside that of random play."""
    with isolated():
        test = held_out.exploitability(model)
    return SelfPlayResults(
        **run_fields(folder, model, title=title, warnings=[]),
        test=test,
        even_odds=held_out.exploitability(RANDOM_PLAY),
    )
