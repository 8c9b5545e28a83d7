"""Learning one matchup of the duel, against its opponents."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from duel_agents.budget import DEFAULT_LINES, Budget
from duel_agents.evaluation.best_response import score_on_a_sample
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.policies.duel import as_player
from duel_agents.scores import Score
from duel_agents.search.chains.best_chain import find_best_chain
from duel_agents.search.chains.geometry import SINGLE_MOVES
from duel_agents.search.playbooks.best_playbook import find_playbooks
from duel_agents.search.playbooks.distillation import imitate
from duel_agents.simulation.duel import estimate
from duel_agents.simulation.horizon import MOST_ASKED_TURNS, cut_off
from duel_agents.solver.best_response import BestResponse, solve_best_response
from duel_agents.solver.policy_evaluation import exact_score
from duel_env import Chain, Matchup, Move
from duel_env.common.errors import require_choice
from duel_env.duel.chain import as_chain
from duel_env.duel.envs.vector import DuelVectorEnv
from duel_env.duel.playbooks.playbook import always
from duel_env.duel.policy import OBSERVATION_KINDS
from duel_env.jit.tally import DEFAULT_MAX_TURNS
from duel_training.baselines.duel import RANDOM_PLAY, Baselines
from duel_training.export.chain import REFINED, after_training, candidate_chains, choose_chain
from duel_training.export.duel_run import Finaliser, joined
from duel_training.export.summary import on_long_fights
from duel_training.learning.problem import CURVE_FIGHTS, SURVEY_FIGHTS, Outcome, Problem, Reference
from duel_training.learning.recipes import (
    DUEL_RECIPES,
    LARGE_HERO_SETTINGS,
    STALEMATE_SETTINGS,
    Recipe,
)
from duel_training.learning.rescue import rescue
from duel_training.runs.description import DuelPlan, Plan
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import DuelResults, Help, given_rows

BEST_CHAIN = "best chain found"

_RARELY = 0.05  # Of fights.
_SHORT_FIGHT = 20  # Turns of random play. The scenarios take 11 to 18.


@dataclass(frozen=True)
class ExportOptions:
    """`chains` join the table, `refine` searches for longer, `lines` limits the playbook."""

    chains: Mapping[str, Chain] = field(default_factory=dict)
    refine: bool = False
    lines: int = DEFAULT_LINES


class DuelProblem(Problem):
    """`matchup` is the plan's, with any player that a plan cannot store."""

    env_id, vector_env = "duel_env:Duel-v0", DuelVectorEnv
    recipes, results_type = DUEL_RECIPES, DuelResults

    def __init__(self, plan: DuelPlan, matchup: Matchup, budget: Budget) -> None:
        budget = replace(budget, max_turns=plan.user_horizon)
        super().__init__(str(matchup), Plan(duel=plan), plan.observation, budget)
        self.matchup, self.export_options = matchup, ExportOptions()
        self._max_turns, self._episodes = plan.max_turns, budget.but(max_turns=plan.max_turns)
        self.limit_is_draw = plan.user_horizon is not None and not plan.self_play
        self._baselines: dict[int, Baselines] = {}  # By seed.
        if plan.max_turns > DEFAULT_MAX_TURNS:
            self.steps_between_scores = plan.max_turns

    @classmethod
    def of(cls, matchup: Matchup, observation: str, budget: Budget) -> Self:
        return cls(new_plan(matchup, observation, budget), matchup, budget)

    def env_arguments(self) -> dict[str, Any]:
        return {
            "scenario": self.matchup,
            "observation": self.observation,
            "max_turns": self._max_turns,
        }

    def recipe(self, algo: str) -> Recipe:
        recipe = super().recipe(algo)
        if algo in ("ppo", "a2c") and self._can_hold_out:
            recipe = recipe.but(recipe.steps, STALEMATE_SETTINGS)
        elif algo in ("ppo", "a2c") and self.fight_length() > _SHORT_FIGHT:
            turn_cost = round(1 - recipe.settings["gamma"], 6)  # It cancels a discount on a loss.
            recipe = recipe.but(recipe.steps, LARGE_HERO_SETTINGS | {"turn_cost": turn_cost})
        if algo != "ppo" or self.observation == "basic":
            return recipe
        # Seeing more, PPO has more to learn, most of all with a pool to tell apart.
        return replace(recipe, steps=26_000_000 if self.matchup.pairings[1:] else 14_000_000)

    def fight_length(self) -> float:
        played = self.matchup.played_by(RANDOM_PLAY)
        return estimate(played, SURVEY_FIGHTS, 0, self._episodes).mean_turns or 0

    def as_policy(self, agent: Any) -> Any:
        return as_player(agent, observation=self.observation)

    def estimate(self, policy: Any, seed: int, plays_out: bool = False) -> Score:
        budget = self.budget if plays_out else self._episodes
        return estimate(self.matchup.played_by(policy), budget.scaled(CURVE_FIGHTS), seed, budget)

    def score(self, policy: Any, seed: int) -> Score:
        """The exact score, however long that takes, unless the agent has none."""
        return Evaluator(0, self.budget, "auto").score(self.matchup.played_by(policy))

    def optimum(self) -> float:
        return solve_best_response(self.matchup, self.budget).score

    def ceiling(self) -> float:
        if self.budget.max_turns is not None:  # A fight that is cut off may beat the endless game.
            return 1.0
        baselines = next(iter(self._baselines.values()), Baselines(self.matchup, 0, self.budget))
        best = baselines.best_response()
        if best is None or isinstance(best, BestResponse):
            return 1.0 if best is None else best.score
        return score_on_a_sample(self.matchup.played_by(best), seed=0, budget=self.budget).score

    def rescue(self, folder: RunFolder, model: Any) -> Help | None:
        model.policy.cpu()
        baselines = self._baselines_of(folder, folder.description.seed)
        return rescue(baselines, model, self._max_turns)

    def reference(self) -> Reference:
        evaluator = Evaluator.for_job(self.matchup, "exact", 1, 0, self.budget)
        chain = find_best_chain(self.matchup, 0, evaluator.for_search(self.matchup))
        score = evaluator.score(self.matchup.played_by(chain))
        found = find_playbooks(evaluator, self.matchup, DEFAULT_LINES)[-1]
        sheet = str(self.matchup.hero.behaviour)
        baselines = {
            "sheet's chain": Outcome.of(exact_score(self.matchup, self.budget), chain=sheet),
            BEST_CHAIN: Outcome.of(score, chain=str(chain)),
            "best playbook found": Outcome.of(found.result, playbook=str(found.playbook)),
        }
        return Reference(optimum=self.optimum(), baselines=baselines)

    def assess(self, policy: Any, seed: int, steps: int) -> Outcome:
        if isinstance(policy, Chain):
            chain, playbook = policy, always(policy)
        else:
            baselines = Baselines(self.matchup, seed, after_training(self.budget, steps))
            candidates = candidate_chains(self._for_chains(), baselines, policy)
            chain = choose_chain(baselines, candidates).chain
            playbook = imitate(self.matchup.played_by(policy), DEFAULT_LINES, seed, self.budget)
        return Outcome.of(
            self.score(policy, seed),
            chain=str(chain),
            chain_score=exact_score(self.matchup.played_by(chain), self.budget).score,
            playbook=str(playbook),
            playbook_score=exact_score(self.matchup.played_by(playbook), self.budget).score,
        )

    def beside_learning(self, folder: RunFolder) -> AbstractContextManager[None]:
        return self._baselines_of(folder, folder.description.seed).getting_ahead()

    def adds_to(self, stored: DuelResults) -> bool:
        kept = {row.label: as_chain(row.chain or "") for row in given_rows(stored.rows)}
        chains = joined(kept, self.export_options.chains)
        was_refined = any(stage.label == REFINED for stage in stored.stages)
        self.export_options = ExportOptions(chains, was_refined, stored.playbook_limit)
        return chains != kept

    def finalise(self, folder: RunFolder, model: Any, seed: int) -> DuelResults:
        options = self.export_options
        finaliser = Finaliser(self._for_chains(), self._baselines_of(folder, seed), folder, model)
        return finaliser.finish(options.chains, options.refine, options.lines)

    @cached_property
    def _can_hold_out(self) -> bool:
        """Whether a hero that only defends can outlast an episode, and hardly ever loses."""
        defending = self.matchup.played_by(always(SINGLE_MOVES[Move.DEFEND]))
        episodes = estimate(defending, SURVEY_FIGHTS, 0, self._episodes)
        if episodes.loss > _RARELY or (episodes.cut_off or 0) <= _RARELY:
            return False
        return estimate(defending, SURVEY_FIGHTS, 0, self.budget).loss <= _RARELY

    def _for_chains(self) -> "DuelProblem":
        """The problem of an export's chain policies, whatever the agent's was."""
        return DuelProblem.of(self.matchup, "basic", self.budget)

    def _baselines_of(self, folder: RunFolder, seed: int) -> Baselines:
        steps, budget = folder.description.steps, self.budget
        if self._max_turns > DEFAULT_MAX_TURNS:
            budget = on_long_fights(budget, steps)
        new = Baselines(self.matchup, seed, after_training(budget, steps))
        return self._baselines.setdefault(seed, new)


def new_plan(matchup: Matchup, observation: str, budget: Budget, **choices: Any) -> DuelPlan:
    """`choices` are the other fields of the plan."""
    require_choice("observation", observation, OBSERVATION_KINDS)
    choices["max_turns"] = cut_off(matchup.pairings, budget, MOST_ASKED_TURNS)
    choices["max_turns_given"] = budget.max_turns is not None
    return DuelPlan.of(matchup, observation=observation, **choices)
