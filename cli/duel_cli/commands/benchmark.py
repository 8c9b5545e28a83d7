"""`duel benchmark`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit

import duel_training
from duel_cli import options
from duel_cli.level_options import refuse_given, refuse_on_levels
from duel_cli.matchup_options import MatchupOptions, entrants
from duel_cli.output import show
from duel_cli.sections import Section


def benchmark(
    budget: options.SolverLimits,
    scenario: Annotated[
        list[str] | None,
        Section.HEROES.option(
            "--scenario NAME",
            f"{options.SCENARIO_MEANS} Choose {options.DUEL_SCENARIOS}; or for the skirmish,"
            f" {options.SKIRMISH_SCENARIOS}. Can be repeated. Default: all those of the duel.",
        ),
    ] = None,
    hero: options.Hero = None,
    opponent: options.Opponents = None,
    heroes: options.HeroesFile = None,
    teams: options.TeamsFile = None,
    level: options.Level = None,
    difficulty: options.Difficulty = None,
    levels: options.Difficulties = None,
    start_level: options.StartLevel = None,
    num_levels: Annotated[
        list[int] | None,
        Section.LEVELS.option(
            "--num-levels N",
            f"{options.NUM_LEVELS_MEANS} Repeat it to compare several numbers. Default: 0,"
            " which means all of them.",
        ),
    ] = None,
    rule: options.Rule = None,
    rules: options.RulesFile = None,
    algo: Annotated[
        list[str] | None,
        Section.MAIN.option(
            "--algo NAME",
            f"{options.ALGO_MEANS} Choose ppo, dqn, a2c, chain-ppo, maskable-ppo (for the"
            " skirmish), or module:function for your own. Repeat it to compare several.",
        ),
    ] = None,
    compare: options.Compare = None,
    chains: options.ChainsFile = None,
    seeds: Annotated[
        int, Section.MAIN.option("--seeds N", "How many seeds to train each algorithm with.")
    ] = 3,
    seed: Annotated[
        int,
        Section.LIMITS.option("--seed N", f"{options.SEED_MEANS} It is the first of the --seeds."),
    ] = 0,
    observation: Annotated[
        str | None,
        Section.MAIN.option(
            "--observation KIND",
            f"{options.OBSERVATION_MEANS} Choose {options.OBSERVATIONS}. Default: full, or"
            " relative on levels.",
        ),
    ] = None,
    steps: options.Steps = None,
    settings: options.Settings = None,
    self_play: options.SelfPlay = False,
    out: Annotated[
        Path | None,
        Section.MAIN.option(
            "--out FOLDER",
            "The folder in which to keep the results. Default: runs/benchmark,"
            " runs/benchmark-levels or runs/benchmark-self-play.",
        ),
        options.FOLDER,
    ] = None,
    cluster: Annotated[
        str | None,
        Section.MAIN.option(
            "--cluster ADDRESS", "Train on the Dask cluster whose scheduler is at this address."
        ),
    ] = None,
    device: options.Device = "cpu",
    as_json: options.Json = False,
) -> None:
    """Compare algorithms and your own chains, over several seeds.

    It trains each algorithm on each scenario with each seed, and sets the agents' scores beside
    your chains, the best chain found and perfect play. Give --set several values for one
    hyperparameter to compare them too. Run the same command again to resume it.

    With no options it runs the standard suite, which takes about an hour of CPU time. With --levels
    it measures regret on the test levels, and with --self-play as well, the discounted
    exploitability there.
    """
    from duel_env import Matchup, skirmish
    from duel_env.common.errors import require_whole
    from duel_training.sweeps.sweep import MOST_SEEDS

    if cluster is not None:
        refuse_given("is for this computer, and does not go with --cluster", workers=budget.workers)
    how: dict[str, Any] = {
        "algorithms": algo or None,
        "seeds": range(seed, seed + require_whole("--seeds", seeds, 1, MOST_SEEDS)),
        "steps": steps,
        "settings": options.read_variants(settings),
        "cluster": cluster,
        "device": device,
        "rules": options.read_rules(rule, rules),
        "budget": budget,
    }
    # The two kinds of benchmark have their own defaults for these.
    if observation is not None:
        how["observation"] = observation
    if out is not None:
        how["out"] = out
    own = MatchupOptions(None, hero, opponent, heroes=heroes, level=level, difficulty=difficulty)
    if levels is not None:
        naming = own.naming | {"scenario": scenario, "teams": teams}
        refuse_on_levels(**naming, compare=compare, chains=chains)
        result = duel_training.benchmark_levels(
            options.find_difficulty(levels),
            start_level=start_level or 0,
            num_levels=num_levels or 0,
            self_play=self_play,
            **how,
        )
    else:
        refuse_given(
            "is only for --levels",
            start_level=start_level,
            num_levels=num_levels,
            self_play=self_play or None,
        )
        scenarios: dict[str, Any] = {
            name: skirmish.scenarios().get(name)
            or MatchupOptions(name, heroes=heroes).resolver(budget).matchup()
            for name in scenario or ()
        }
        resolver = own.resolver(budget)
        if resolver.is_given:
            matchup = resolver.matchup()
            scenarios = entrants(scenarios, {str(matchup): matchup})
        has_duel = any(isinstance(each, Matchup) for each in scenarios.values())
        if not has_duel:
            refuse_given("needs a matchup: add --hero NAME", heroes=heroes)
        if teams is not None:
            scenarios = entrants(scenarios, {teams.stem: skirmish.load_teams(teams)})
        if scenarios and not has_duel:
            refuse_given("is for the duel: a skirmish has only one", observation=observation)
        compared = options.read_chains(compare, chains)
        result = duel_training.benchmark(scenarios or None, compare=compared, **how)
    files = (
        f"The files are in {result.folder}. The first table is in comparison.csv and comparison.md,"
        " and its figure in comparison.pdf. The rest is in report.html, results.csv, results.json"
        " and the curves."
    )
    show(as_json, result.to_json(), duel_training.report_of(result), after=[files])
    if result.failures:
        raise Exit(1)
