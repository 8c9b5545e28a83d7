"""A skirmish run from start to finish, in the same folders as the duel's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from gymnasium.vector import AutoresetMode

from duel_agents.skirmish import MaskableAgent, evaluate
from duel_env.base.vector import ArenaVectorEnv
from duel_env.common.errors import InputError, located
from duel_env.common.text import printable
from duel_env.common.writing import PathLike
from duel_env.skirmish.chain import ALL_OUT
from duel_env.skirmish.engine.actions import ACTIONS, AIM, AREA, ATTACK
from duel_env.skirmish.teams import Teams, TeamsLike, find_teams
from duel_env.skirmish.vector import SkirmishVectorEnv
from duel_training.learning.learner import Curriculum, Learner, describe_run
from duel_training.learning.recipes import default_steps
from duel_training.learning.resuming import carry_out, load_model
from duel_training.runs.folder import RunFolder
from duel_training.runs.logs import LogRow
from duel_training.runs.results import SkirmishResults, curve_row
from duel_training.skirmish.finish import conclude

_ALGO = "maskable-ppo"
_CURVE_FIGHTS, _SURVEY_FIGHTS = 2_000, 300
_ATTACK_HEAD_START = 3.5  # In logits.


class SkirmishCurriculum(Curriculum):
    def __init__(self, teams: Teams) -> None:
        self._teams = teams

    def make_env(self, n_envs: int) -> ArenaVectorEnv:
        return SkirmishVectorEnv(n_envs, self._teams, autoreset_mode=AutoresetMode.SAME_STEP)

    def enrol(self, model: Any) -> None:
        """Start out mostly attacking: against a boss, uniform play never sees a win."""
        attacks = [action.verb in (AIM, AREA) and action.kind == ATTACK for action in ACTIONS]
        with torch.no_grad():
            model.policy.action_net.bias += _ATTACK_HEAD_START * torch.tensor(attacks)

    def fight_length(self) -> float:
        actions = evaluate(self._teams.with_chains([ALL_OUT]), fights=_SURVEY_FIGHTS).mean_turns
        return (actions or 0) / 2  # The other half are the enemies'.

    def measure(self, model: Any, seed: int) -> LogRow:
        return curve_row(evaluate(self._teams, model, fights=_CURVE_FIGHTS, seed=seed))


@dataclass(frozen=True, eq=False)
class TrainedTeam(MaskableAgent):
    """A run's agent, with the SB3 `model` behind it and the `teams` that it was trained on."""

    teams: Teams = field(kw_only=True, repr=False)


def train(
    teams: TeamsLike = None,
    *,
    steps: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    resume: bool = False,
) -> SkirmishResults:
    """Train the allies with MaskablePPO, export their chains, compare, and save the run.

    `teams` is a scenario's name, a `Teams` or a mapping. The rest is as for the duel's `train`.
    """
    folder = RunFolder.open(out) if resume else None
    if folder is None:
        chosen, steps = find_teams(teams), default_steps(_ALGO) if steps is None else steps
        curriculum = SkirmishCurriculum(chosen)
        run = describe_run(
            curriculum, _ALGO, steps, seed or 0, settings, skirmish=chosen.to_mapping()
        )
    else:
        run, chosen = folder.description, _teams_of(folder)
        given = None if teams is None else find_teams(teams)
        folder.require_unchanged(teams=(given, chosen))
        folder.require_training(steps, seed, settings)
    learner = Learner(run, SkirmishCurriculum(chosen))
    return carry_out(
        learner,
        folder or RunFolder.create(out, run),
        SkirmishResults,
        lambda folder: conclude(folder, learner.agent, chosen, run.seed),
    )


def export_run(run: PathLike, *, seed: int | None = None) -> SkirmishResults:
    """Export a run's agent again, and rewrite its chains, its results and its report."""
    folder, agent = RunFolder.open(run), load_agent(run)
    with folder.writing():
        seed = folder.description.seed if seed is None else seed
        return conclude(folder, agent.model, agent.teams, seed)


def load_agent(run: PathLike, *, greedy: bool = True) -> TrainedTeam:
    """A skirmish run's agent. No pickled code is run."""
    folder = RunFolder.open(run)
    teams = _teams_of(folder)
    return TrainedTeam(
        load_model(folder, SkirmishCurriculum(teams).make_env(1)), greedy, teams=teams
    )


def _teams_of(folder: RunFolder) -> Teams:
    with located(printable(str(folder.path))):
        if folder.description.skirmish is None:
            raise InputError("this is a run of the duel, not of the skirmish")
        return Teams.from_mapping(folder.description.skirmish)
