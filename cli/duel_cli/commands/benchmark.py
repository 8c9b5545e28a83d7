"""`duel benchmark`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import duel_training
from duel_cli import options
from duel_cli.matchup_options import MatchupOptions
from duel_cli.output import print_json, print_table, say, warn


def benchmark(
    budget: options.SolverLimits,
    scenario: Annotated[
        list[str] | None, Option(metavar="NAME", help="Repeatable. Default: all 8.")
    ] = None,
    hero: Annotated[str | None, Option(metavar="NAME", help="A matchup of your own.")] = None,
    opponent: Annotated[list[str] | None, Option(metavar="NAME", help="Repeatable.")] = None,
    heroes: options.HeroesFile = None,
    algo: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="ppo, chain-ppo, dqn, a2c or module:function. Repeatable."),
    ] = None,
    seeds: Annotated[int, Option(metavar="N", help="How many seeds.")] = 3,
    seed: Annotated[int, Option(metavar="N", help="The first seed.")] = 0,
    observation: Annotated[str, Option(metavar="basic|full")] = "full",
    steps: options.Steps = None,
    settings: options.Settings = None,
    out: Annotated[
        Path, Option(metavar="FOLDER", help="Finished cells are kept here."), options.FOLDER
    ] = Path("runs/benchmark"),
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the cells on this Dask scheduler.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Sweep scenarios, algorithms and seeds, and measure each agent's regret.

    Without --scenario and --algo this is the standard suite. Run it again to resume it.
    Several --set values for one name are compared.
    """
    from duel_env.common.errors import require_whole

    matchups = {
        name: MatchupOptions(name, heroes=heroes).lineup(budget).matchup()
        for name in scenario or ()
    }
    if hero or opponent:
        own = MatchupOptions(None, hero, opponent, heroes=heroes).lineup(budget).matchup()
        matchups[str(own)] = own
    result = duel_training.benchmark(
        matchups or None,
        algo or None,
        range(seed, seed + require_whole("--seeds", seeds, 1, 10_000)),
        observation=observation,
        steps=steps,
        settings=options.read_variants(settings),
        out=out,
        budget=budget,
        cluster=cluster,
    )
    if as_json:
        print_json(result.to_json())
    else:
        for title, (header, *rows) in result.tables().items():
            say(title, "")
            print_table(header, rows)
            say("")
        say(f"results.csv, results.json and report.html are in {result.folder}")
    for note in result.notes:
        warn(note)
    for cell in result.failures:
        warn(f"{cell.label} failed on {cell.scenario} with seed {cell.seed}: {cell.error}")
    if result.failures:
        raise Exit(1)
