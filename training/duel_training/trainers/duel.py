"""A run on one matchup of the duel: learn, export, report.

A matchup is a hero and its opponents. The run trains an SB3 agent to play the hero. Its export then
finds the best chain, distils the agent into a playbook, and scores them all. A chain is a policy of
fixed move probabilities, and a playbook is a short list of if-then lines.

A plan is what the run stores of its task, and the problem is the environment and default
hyperparameters made from it. `Baselines` has what needs no agent, such as the chain search, and
works on spare cores during the learning. A chain policy is an actor that ignores the state.
"""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal, Unpack, overload

from duel_agents.budget import DEFAULT_BUDGET, DEFAULT_LINES, MOST_LINES, Budget
from duel_agents.policies.duel import AgentLike, ModelAgent, as_player, find_matchup
from duel_agents.solver.size import is_quick
from duel_agents.solver.slow_players import warn_of_wait
from duel_env import Chain, Hero, InputError, Matchup, Policy, RecurrentPolicy
from duel_env.common.errors import require_whole
from duel_env.common.writing import PathLike
from duel_env.duel.catalogue import HeroLike
from duel_env.duel.matchup import MatchupArguments, PlayerPool, require_one_hero
from duel_env.duel.rules import RulesLike
from duel_env.jit.tally import DEFAULT_MAX_TURNS
from duel_training.baselines.budgets import after_training, on_long_fights
from duel_training.baselines.duel import Baselines
from duel_training.export.chain import Export, choose_chain, with_searches
from duel_training.export.duel_run import ExportOptions, export_duel, with_robust_chain
from duel_training.learning.chain_policies import learn_chains
from duel_training.learning.recipes import CHECKPOINTS, DUEL_RECIPES
from duel_training.learning.rescue import rescue
from duel_training.learning.wrapping import Wrapper
from duel_training.loading.runs import agent_of, load_agent
from duel_training.problems.duel import DuelProblem, new_plan
from duel_training.problems.plans import duel_problem
from duel_training.problems.self_play import DuelSelfPlay
from duel_training.reports.run_report import publish
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import DuelResults, LearningResults, StageLabel
from duel_training.trainers.duel_arguments import (
    Chains,
    check_exploiters,
    label_chains,
    stored_matchup,
    trained_and_held_out,
)
from duel_training.trainers.run import Request, Run, TrainingKeywords

_EXPORT_MOVES = 6_000_000  # About how often an export asks a policy that plays the opponent.


class _Keywords(TrainingKeywords, MatchupArguments, total=False):
    algo: str | None
    observation: str | None
    self_play: bool
    exploiters: bool | None
    held_out: Sequence[HeroLike]
    compare: Chains
    max_turns: int | None


@overload
def train(*, export: Literal[True] = True, **keywords: Unpack[_Keywords]) -> DuelResults: ...
@overload
def train(*, export: Literal[False], **keywords: Unpack[_Keywords]) -> LearningResults: ...
@overload
def train(*, export: bool, **keywords: Unpack[_Keywords]) -> DuelResults | LearningResults: ...
def train(
    *,
    hero: HeroLike | Sequence[HeroLike] | None = None,
    opponent: HeroLike | Sequence[HeroLike] | None = None,
    opponent_policy: PlayerPool = None,
    scenario: str | Matchup | None = None,
    heroes: Mapping[str, Hero] | None = None,
    rules: RulesLike = None,
    algo: str | None = None,
    observation: str | None = None,
    steps: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    self_play: bool = False,
    exploiters: bool | None = None,
    held_out: Sequence[HeroLike] = (),
    compare: Chains = (),
    max_turns: int | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    callback: Any = None,
    wrapper: Wrapper | None = None,
    export: bool = True,
    device: str = "cpu",
    budget: Budget = DEFAULT_BUDGET,
) -> DuelResults | LearningResults:
    """Train an agent on one matchup, and save the run.

    After the training it exports a chain, finds a playbook that imitates the agent, and compares
    all three with baselines and with your own chains.

    Args:
        hero: The hero that the agent plays, as a name or a `Hero`. Default: the scenario's.
        opponent: One opponent, or a list from which each fight draws one. Default: the scenario's.
        opponent_policy: Who plays the opponent, or a list of policies. Default: its own chain.
        scenario: A scenario's name, or a whole `Matchup`. Default: "first-duel".
        heroes: Your own heroes, by name. They are looked up before the roster.
        rules: House rules.
        algo: "ppo" (the default), "dqn", "a2c" or "chain-ppo".
        observation: The kind of observation that the agent is given. Default: "basic", or "full" in
            self-play.
        steps: Environment steps. Default: the algorithm's, and PPO stops when more no longer help.
        seed: The same seed repeats the run on the same hardware and package versions. Default: 0.
        settings: Hyperparameters that replace the defaults, such as `{"gamma": 0.98}`.
        self_play: Learn both seats, in order to be hard to exploit.
        exploiters: Whether self-play also meets exact best responses. By default it does where
            those are quick to solve, and True is an error elsewhere.
        held_out: Heroes, or chains for the first opponent, to score against but never train on.
        compare: Chains to add to the table, as a list or by label.
        max_turns: The turns after which a fight is a draw. Default: no limit on the final scores.
        out: A new or empty folder for the run. Default: a new one under `runs/`.
        resume: Go on with the run in `out`, which needs no other argument but its `wrapper`.
        callback: As for SB3's `learn`. If it returns False, the learning ends there.
        wrapper: A function from an SB3 `VecEnv` to a `VecEnv`, which may change the rewards that
            the agent learns from. Every score stays that of the true game.
        export: With False, stop as soon as the learning ends.
        device: Where PyTorch learns, such as "cuda".
        budget: Limits on the work of the scores, the searches and the solver.

    Returns:
        `DuelResults`, or `LearningResults` if `export` is False.

    Raises:
        InputError: If an argument is invalid, or would change a run that is resumed.

    Examples:
        >>> from duel_training import train
        >>> results = train(hero="Squire", opponent="Apprentice", compare={"mine": "att(100%)"})
        >>> [round(row.result.score, 2) for row in results.rows if row.label == "mine"]
        [0.19]
        >>> round(results.best_response_score, 2)
        0.99
    """
    if resume and not export and compare:
        raise InputError("chains are compared in the export: leave out `export=False`")
    where = MatchupArguments(
        hero=hero,
        opponent=opponent,
        opponent_policy=opponent_policy,
        scenario=scenario,
        heroes=heroes,
        rules=rules,
    )
    request = Request(
        algo=algo,
        steps=steps,
        seed=seed,
        settings=settings,
        out=out,
        resume=resume,
        callback=callback,
        wrapper=wrapper,
        export=export,
        device=device,
    )
    chains = label_chains(compare)
    budget = budget.but(max_turns=max_turns)
    folder = request.folder_to_resume()
    stored_plan = None if folder is None else folder.description.plan
    matchup, unseen = trained_and_held_out(where, held_out, stored_plan)
    opponents_moves = (steps or DUEL_RECIPES["ppo"].steps) + (_EXPORT_MOVES if export else 0)
    warn_of_wait(matchup.pairings, opponents_moves)
    if folder is None:
        observation = observation or ("full" if self_play else "basic")
        solvable = self_play and observation != "hidden" and is_quick(matchup, budget, CHECKPOINTS)
        plan = new_plan(
            matchup,
            observation,
            budget,
            held_out=unseen,
            compare=chains,
            self_play=bool(self_play),
            exploiters=exploiters is not False,
            solvable=bool(solvable),
        )
    else:
        plan = folder.description.plan
        folder.require_unchanged(
            observation=(observation, plan.observation),
            self_play=(self_play or None, plan.self_play),
            exploiters=(exploiters, plan.exploiters),
            held_out=(unseen or None, plan.held_out),
            max_turns=(budget.max_turns, plan.max_turns),
        )
        folder.require_matchup(matchup)
    check_exploiters(exploiters, plan)
    problem = duel_problem(plan, matchup, budget)
    run = Run(request, problem, folder)
    return _take_all_steps(run, problem, chains) if export else _only_learn(run, problem)


def export_run(
    run: PathLike,
    *,
    refine: bool = False,
    lines: int = DEFAULT_LINES,
    compare: Chains = (),
    seed: int | None = None,
    hero: HeroLike | Sequence[HeroLike] | None = None,
    opponent: HeroLike | Sequence[HeroLike] | None = None,
    opponent_policy: PlayerPool = None,
    scenario: str | Matchup | None = None,
    heroes: Mapping[str, Hero] | None = None,
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> DuelResults:
    """Export a run's agent again, and rewrite its chain, playbook, results and report.

    A run stores its matchup, unless a Policy other than a playbook played the opponent. Only then
    must the matchup be given again, and it must be the same.

    Args:
        run: The run's folder.
        refine: Search for the chain for longer.
        lines: The most lines that the playbook may have.
        compare: Chains to add to the table, as a list or by label.
        seed: Seeds the chain policies, the searches and the fights. Default: the run's.
        hero: As given to `train`.
        opponent: As given to `train`.
        opponent_policy: As given to `train`.
        scenario: As given to `train`.
        heroes: As given to `train`.
        rules: As given to `train`.
        budget: Limits on the work of the scores, the searches and the solver.

    Returns:
        The run's new results.

    Raises:
        InputError: If the folder is not a run on one matchup of the duel, or the matchup that is
            given is not the run's.
    """
    where = MatchupArguments(
        hero=hero,
        opponent=opponent,
        opponent_policy=opponent_policy,
        scenario=scenario,
        heroes=heroes,
        rules=rules,
    )
    lines = require_whole("lines", lines, 1, MOST_LINES)
    folder = RunFolder.open(run)
    plan = folder.description.plan
    model = agent_of(folder).model
    options = ExportOptions(chains=label_chains(compare), refine=refine, lines=lines)
    matchup = stored_matchup(where, plan)
    require_one_hero(matchup, "a run")
    folder.require_matchup(matchup)
    folder.require_unchanged(max_turns=(budget.max_turns, plan.max_turns))
    problem = duel_problem(plan, matchup, budget)
    baselines = _baselines(problem, folder, seed)
    with folder.writing(), baselines.working_ahead():
        learned_chains = _learn_chains(problem, baselines, model)
        results = _export(problem, baselines, folder, model, learned_chains, options)
        return publish(folder, results)


def export_chain(
    agent: AgentLike,
    *,
    refine: bool = False,
    steps: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    hero: HeroLike | Sequence[HeroLike] | None = None,
    opponent: HeroLike | Sequence[HeroLike] | None = None,
    opponent_policy: PlayerPool = None,
    scenario: str | Matchup | None = None,
    heroes: Mapping[str, Hero] | None = None,
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Export:
    """Find a chain for any agent. Nothing is written.

    Two ways are tried, and the better chain is kept. One is a search over whole-percentage chains,
    which needs no agent. The other trains a `ChainPolicy`, starting from the agent's move
    frequencies. To see what the agent itself learned, use `duel_agents.distill`.

    Args:
        agent: A run's folder, an SB3 model, a Policy or a function.
        refine: Search for longer.
        steps: The training steps of each chain policy. Default: the budget's `export_steps`.
        seed: Seeds the chain policies, the searches and the fights.
        max_turns: The turns after which a fight is a draw.
        workers: The most threads to use. Default: one for each core.
        hero: The hero that the agent plays, as a name or a `Hero`. Default: the scenario's.
        opponent: One opponent, or a list from which each fight draws one. Default: the scenario's.
        opponent_policy: Who plays the opponent, or a list of policies. Default: its own chain.
        scenario: A scenario's name, or a whole `Matchup`. Default: a run's own, or else
            "first-duel".
        heroes: Your own heroes, by name. They are looked up before the roster.
        rules: House rules.
        budget: Limits on the work of the scores, the searches and the solver.

    Returns:
        The chain with its score, and what each way to a chain reached.

    Raises:
        InputError: If `agent` is none of those kinds.
    """
    where = MatchupArguments(
        hero=hero,
        opponent=opponent,
        opponent_policy=opponent_policy,
        scenario=scenario,
        heroes=heroes,
        rules=rules,
    )
    if isinstance(agent, str | os.PathLike):
        agent = load_agent(agent)
    policy = as_player(agent)
    if not isinstance(policy, Policy | RecurrentPolicy):
        raise InputError("export_chain takes a run's folder, an SB3 model, a Policy or a function")
    budget = budget.but(export_steps=steps, max_turns=max_turns, workers=workers)
    matchup = find_matchup(where, agent)
    baselines = Baselines(matchup, seed, budget)
    learned_chains = learn_chains(DuelProblem.of(matchup, "basic", budget), baselines, policy)
    return choose_chain(baselines, with_searches(baselines, learned_chains, refine=refine))


def _take_all_steps(run: Run, problem: DuelProblem, chains: Mapping[str, Chain]) -> DuelResults:
    """Learn, export and report. A finished run is exported again only to compare new chains."""
    options = ExportOptions(chains=chains)
    stored = run.stored_results(DuelResults)
    if stored is not None:
        earlier_options = ExportOptions.behind(stored)
        options = earlier_options.with_chains(chains)
        if options == earlier_options:
            return stored
    baselines = _baselines(problem, run.folder)
    with run.folder.writing(resumable=True), baselines.working_ahead():
        model = _learn_agent(run, problem, baselines)
        learned_chains = _learn_chains(problem, baselines, model)
        results = _export(problem, baselines, run.folder, model, learned_chains, options)
        return publish(run.folder, results)


def _only_learn(run: Run, problem: DuelProblem) -> LearningResults:
    """Take the learning step alone, for `export=False`."""
    with run.folder.writing(resumable=True):
        _learn_agent(run, problem, _baselines(problem, run.folder))
    return run.learning_results()


def _baselines(problem: DuelProblem, folder: RunFolder, seed: int | None = None) -> Baselines:
    """Those that all the steps of a run share. The default seed is the run's."""
    description = folder.description
    budget = after_training(problem.budget, description.steps)
    if problem.max_turns > DEFAULT_MAX_TURNS:
        budget = on_long_fights(budget, description.steps)
    return Baselines(problem.matchup, description.seed if seed is None else seed, budget)


def _learn_agent(run: Run, problem: DuelProblem, baselines: Baselines) -> Any:
    """Train the model. A default run may stop early, or be taught if it ends below the chain."""
    teach = partial(rescue, baselines, max_turns=problem.max_turns)
    return run.learn(ceiling=baselines.ceiling, rescue=teach)


def _learn_chains(
    problem: DuelProblem, baselines: Baselines, model: Any
) -> dict[StageLabel, Chain]:
    """Train chain policies, against the opponents' own players even after self-play."""
    for_chains = DuelProblem.of(problem.matchup, "basic", problem.budget)
    return learn_chains(for_chains, baselines, ModelAgent(model))


def _export(
    problem: DuelProblem,
    baselines: Baselines,
    folder: RunFolder,
    model: Any,
    learned_chains: Mapping[StageLabel, Chain],
    options: ExportOptions,
) -> DuelResults:
    """Export the run. After self-play, also find the chain with the best worst case."""
    results = export_duel(
        folder, model, learned_chains=learned_chains, baselines=baselines, options=options
    )
    if not isinstance(problem, DuelSelfPlay):
        return results
    return with_robust_chain(
        results, problem.equilibria, is_solvable=problem.is_solvable, seed=baselines.seed
    )
