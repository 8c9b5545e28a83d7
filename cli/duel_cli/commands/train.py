"""`duel train`, `duel export` and `duel report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import duel_training
from duel_cli import options
from duel_cli.matchup_options import MatchupOptions
from duel_cli.output import show
from duel_cli.run_output import print_duel_run, print_learning


def train(
    where: MatchupOptions,
    budget: options.DuelLimits,
    algo: Annotated[
        str | None, Option(metavar="ppo|dqn|a2c|chain-ppo", help="Default: ppo.")
    ] = None,
    observation: Annotated[
        str | None, Option(metavar="basic|full", help="Default: basic, or full in self-play.")
    ] = None,
    steps: options.Steps = None,
    settings: options.Settings = None,
    self_play: Annotated[
        bool, Option("--self-play", help="Train both seats against past selves and chains.")
    ] = False,
    exploiters: Annotated[
        bool | None,
        Option(
            "--exploiters/--no-exploiters",
            show_default=False,
            help="In self-play, add exact best responses to the pool. Default: where quick.",
        ),
    ] = None,
    held_out: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="An opponent or chain to score against but never train on. Repeatable.",
        ),
    ] = None,
    compare: options.Compare = None,
    chains: options.ChainsFile = None,
    out: options.Out = None,
    resume: options.Resume = False,
    export: options.Export = True,
    seed: options.RunSeed = None,
    as_json: options.Json = False,
) -> None:
    """Train an agent, and end with a chain, the agent's playbook and a comparison."""
    compared, overrides = options.read_chains(compare, chains), options.read_settings(settings)
    lineup = where.lineup(budget)
    matchup = lineup.matchup() if lineup.is_given or not resume else None
    results = duel_training.train(
        scenario=matchup,
        heroes=lineup.where["heroes"],
        algo=algo,
        observation=observation,
        steps=steps,
        seed=seed,
        settings=overrides,
        self_play=self_play,
        exploiters=exploiters,
        held_out=held_out or (),
        compare=compared,
        budget=budget,
        out=out,
        resume=resume,
        export=export,
    )
    if export:
        print_duel_run(results, as_json)
    else:
        print_learning(results, "duel export", as_json)


def export(
    where: MatchupOptions,
    budget: options.SolverLimits,
    run: Annotated[options.Run, options.FOLDER],
    refine: Annotated[bool, Option("--refine", help="Polish the chain with the solver.")] = False,
    lines: options.Lines = options.LINES,
    compare: options.Compare = None,
    chains: options.ChainsFile = None,
    seed: options.RunSeed = None,
    as_json: options.Json = False,
) -> None:
    """Find a run's chain and its agent's playbook again, and update its results."""
    compared, matchup = options.read_chains(compare, chains), where.lineup(budget).for_run(run)
    results = duel_training.export_run(
        run,
        refine=refine,
        lines=lines,
        compare=compared,
        seed=seed,
        scenario=matchup,
        budget=budget,
    )
    print_duel_run(results, as_json)


def report(
    run: options.Run,
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: RUN/report.html.")] = None,
    as_json: options.Json = False,
) -> None:
    """Write a run's report: one HTML file that works offline."""
    from duel_env.common.outputs import check_writable

    if out is not None:
        check_writable(out)
    path = duel_training.report(run, out)
    show(as_json, {"report": str(path)}, path)
