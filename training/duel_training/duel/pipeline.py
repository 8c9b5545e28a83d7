"""A duel run from start to finish."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from duel_agents.players import find_matchup
from duel_env.common.errors import InputError, require_choice, require_whole
from duel_env.common.text import quote
from duel_env.common.writing import PathLike
from duel_env.duel.catalogue import HeroLike, find_hero, roster
from duel_env.duel.hero import Hero
from duel_env.duel.matchup import Matchup, MatchupArguments, names_matchup
from duel_env.duel.policy import OBSERVATION_KINDS
from duel_env.jit.tally import DEFAULT_MAX_TURNS, MOST_TURNS
from duel_training.duel.curriculum import DuelCurriculum
from duel_training.duel.finish import Chains, conclude, label_chains
from duel_training.duel.self_play import SelfPlayCurriculum
from duel_training.learning.learner import Curriculum, Learner, describe_run
from duel_training.learning.recipes import DUEL_ALGORITHMS, SELF_PLAY, default_steps
from duel_training.learning.resuming import carry_out
from duel_training.runs.description import DuelPlan, RunDescription, describe_opponents
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import DuelResults


def train(
    *,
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
    **where: Unpack[MatchupArguments],
) -> DuelResults:
    """Train an agent, export its chain, compare both with scripted chains, and save the run.

    `algo` is "ppo" (the default), "dqn", "a2c" or "chain-ppo", and `settings` override its
    recipe. `observation` is "basic", or "full" in self-play, whose pool also gets exact best
    responses unless `exploiters` is False. `held_out` heroes, or chains for the
    first opponent, are kept out of training and scored at the end. `compare` adds chains to the
    table. With `resume`, the run in `out` goes on to its target, and needs no other argument.
    """
    chains, unseen = label_chains(compare), [held_out] if isinstance(held_out, str) else held_out
    folder = RunFolder.open(out) if resume else None
    if folder is not None and not names_matchup(where):
        matchup = folder.description.plan.matchup
    else:
        matchup = find_matchup(where)
    others = _find_held_out(unseen, matchup, where.get("heroes"))
    matchup = _without(matchup, others or (folder.description.plan.held_out if folder else {}))

    if folder is None:
        observation = observation or ("full" if self_play else "basic")
        require_choice("observation", observation, OBSERVATION_KINDS)
        turns = DEFAULT_MAX_TURNS if max_turns is None else max_turns
        plan = DuelPlan(
            hero=matchup.hero,
            opponents=describe_opponents(matchup),
            observation=observation,
            max_turns=require_whole("max_turns", turns, 1, MOST_TURNS),
            self_play=self_play,
            exploiters=exploiters is not False,
            held_out=others,
            compare=chains,
        )
        run = describe_duel(plan, matchup, algo or "ppo", steps, seed or 0, settings)
    else:
        run, plan = folder.description, folder.description.plan
        folder.require_unchanged(
            algo=(algo, run.algo),
            observation=(observation, plan.observation),
            self_play=(self_play or None, plan.self_play),
            exploiters=(exploiters, plan.exploiters),
            held_out=(others or None, plan.held_out),
            max_turns=(max_turns, plan.max_turns),
        )
        folder.require_training(steps, seed, settings)
        folder.require_matchup(matchup)
    learner = Learner(run, curriculum_of(plan, matchup))
    return carry_out(
        learner,
        folder or RunFolder.create(out, run),
        DuelResults,
        lambda folder: conclude(folder, learner.agent, matchup, extra=chains),
    )


def curriculum_of(plan: DuelPlan, matchup: Matchup) -> Curriculum:
    if plan.self_play:
        return SelfPlayCurriculum(matchup, plan.observation, plan.max_turns, plan.exploiters)
    return DuelCurriculum(matchup, plan.observation, plan.max_turns)


def describe_duel(
    plan: DuelPlan,
    matchup: Matchup,
    algo: str,
    steps: int | None,
    seed: int,
    settings: Mapping[str, Any] | None,
) -> RunDescription:
    require_choice("algorithm", algo, DUEL_ALGORITHMS)
    if plan.self_play:
        if algo not in ("ppo", "a2c"):
            raise InputError("self-play needs an agent that can mix its moves by state: ppo or a2c")
        settings = SELF_PLAY | dict(settings or {})
    if steps is None:
        steps = default_steps(algo, plan.observation, len(plan.opponents), plan.self_play)
    return describe_run(curriculum_of(plan, matchup), algo, steps, seed, settings, duel=plan)


def _find_held_out(
    given: Sequence[HeroLike], matchup: Matchup, heroes: Mapping[str, Hero] | None
) -> dict[str, Hero]:
    found = {}
    for each in given:
        if isinstance(each, str) and "(" in each and each not in {**roster(), **(heroes or {})}:
            opponent = matchup.pairings[0].opponent.with_chain(each)
            found[f"{opponent.name} playing {opponent.behaviour}"] = opponent
        else:
            opponent = find_hero(each, heroes)
            found[opponent.name] = opponent
    return found


def _without(matchup: Matchup, held_out: Mapping[str, Hero]) -> Matchup:
    """A hero held out by name leaves the pool whatever it plays."""
    kept = tuple(
        pairing
        for pairing in matchup.pairings
        if pairing.opponent.name not in held_out and pairing.opponent not in held_out.values()
    )
    if not kept:
        names = ", ".join(map(quote, held_out))
        raise InputError(f"holding out {names} leaves no opponent to train against")
    return Matchup(kept)
