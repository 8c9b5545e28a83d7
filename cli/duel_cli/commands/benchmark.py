"""`duel benchmark`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

import duel_training
from duel_cli import options
from duel_cli.level_options import refuse_given, refuse_on_levels
from duel_cli.matchup_options import MatchupOptions, entrants
from duel_cli.output import show


def benchmark(
    budget: options.SolverLimits,
    scenario: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Of either game. Repeatable. Default: the duel's 8."),
    ] = None,
    hero: Annotated[str | None, Option(metavar="NAME", help="A matchup of your own.")] = None,
    opponent: Annotated[list[str] | None, Option(metavar="NAME", help="Repeatable.")] = None,
    heroes: options.HeroesFile = None,
    teams: Annotated[Path | None, Option(metavar="FILE", help="A skirmish of your own.")] = None,
    level: options.Level = None,
    difficulty: options.Difficulty = None,
    levels: options.Difficulties = None,
    start_level: options.StartLevel = None,
    num_levels: Annotated[
        list[int] | None,
        Option(metavar="N", help="With --levels: how many to train on; 0 for all. Repeatable."),
    ] = None,
    self_play: options.SelfPlay = False,
    rule: options.Rule = None,
    rules: options.RulesFile = None,
    algo: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="ppo, chain-ppo, dqn, a2c, maskable-ppo or module:function. Repeatable.",
        ),
    ] = None,
    compare: options.Compare = None,
    chains: options.ChainsFile = None,
    seeds: Annotated[int, Option(metavar="N", help="How many seeds.")] = 3,
    seed: Annotated[int, Option(metavar="N", help="The first seed.")] = 0,
    observation: Annotated[
        str | None,
        Option(metavar=options.OBSERVATIONS, help="Default: full, or relative on levels."),
    ] = None,
    steps: options.Steps = None,
    settings: options.Settings = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Finished cells are kept here. Default: runs/benchmark[-levels|-self-play].",
        ),
        options.FOLDER,
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the cells on this Dask scheduler.")
    ] = None,
    device: options.Device = "cpu",
    as_json: options.Json = False,
) -> None:
    """Sweep scenarios, algorithms and seeds, and measure each agent's regret or score.

    Without --scenario, --levels and --algo this is the standard suite. Run it again to resume it.
    Several --set values for one name are compared.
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
        f"In {result.folder}, the first table is comparison.csv and .md, and its figure is"
        " comparison.pdf. The rest is in report.html, results.csv, results.json and the curves."
    )
    show(as_json, result.to_json(), duel_training.report_of(result), after=[files])
    if result.failures:
        raise Exit(1)
