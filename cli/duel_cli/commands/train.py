"""`duel train`, `duel export`, `duel distill` and `duel report`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import duel_agents
import duel_training
from duel_cli import options, output
from duel_cli.level_options import LevelOptions, refuse_details_without_export, refuse_on_levels
from duel_cli.matchup_options import MatchupOptions, PlayerOptions
from duel_cli.output import print_json, say, show, show_run


def train(
    where: MatchupOptions,
    budget: options.DuelLimits,
    on: LevelOptions,
    algo: Annotated[
        str | None, Option(metavar="ppo|dqn|a2c|chain-ppo", help="Default: ppo.")
    ] = None,
    observation: Annotated[
        str | None,
        Option(
            metavar=options.OBSERVATIONS,
            help="Default: basic; full in self-play; relative on levels.",
        ),
    ] = None,
    steps: options.Steps = None,
    settings: options.Settings = None,
    self_play: options.SelfPlay = False,
    exploiters: Annotated[
        bool | None,
        Option(
            "--exploiters/--no-exploiters",
            show_default=False,
            help="With --self-play on a matchup, meet best responses too. Default: where quick.",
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
    device: options.Device = "cpu",
    seed: options.RunSeed = None,
    details: options.Details = False,
    as_json: options.Json = False,
) -> None:
    """Train an agent, and end with a chain, the agent's playbook and their scores.

    With --levels it learns to play any hero, and ends with its regret on the test levels, or with
    --self-play its exploitability there.
    """
    from duel_agents.rehearsals import export as export_rehearsal
    from duel_env.jit.ahead import compiling_ahead

    refuse_details_without_export(details, export)
    how: dict[str, Any] = {
        "algo": algo,
        "observation": observation,
        "steps": steps,
        "seed": seed,
        "settings": options.read_settings(settings),
        "self_play": self_play,
        "out": out,
        "resume": resume,
        "export": export,
        "device": device,
        "budget": budget,
    }
    if on.levels is not None or (resume and out and _is_on_levels(out)):
        refuse_on_levels(
            **where.naming, exploiters=exploiters, held_out=held_out, compare=compare, chains=chains
        )
        found = duel_training.train_levels(
            None if on.levels is None else options.find_difficulty(on.levels),
            start_level=on.start_level,
            num_levels=on.num_levels,
            rules=where.house_rules(),
            **how,
        )
        show_run(found, as_json, details)
        return
    on.refuse_without_levels()
    compared = options.read_chains(compare, chains)
    # Without an export, the run would end before the rehearsal, and so start it again every time.
    with compiling_ahead(export_rehearsal, budget.workers) if export else nullcontext():
        resolver = where.resolver(budget)
        matchup = resolver.for_run(out) if resume and out else resolver.matchup()
        results = duel_training.train(
            scenario=matchup,
            heroes=resolver.where["heroes"],
            rules=resolver.where["rules"],
            exploiters=exploiters,
            held_out=held_out or (),
            compare=compared,
            **how,
        )
    against = _against(results, where, matchup, seed, budget) if export else None
    show_run(results, as_json, details, against)


def _is_on_levels(run: Path) -> bool:
    from duel_training.runs.folder import RunFolder

    return RunFolder.open(run).description.levels is not None


def export(
    where: MatchupOptions,
    budget: options.SolverLimits,
    run: Annotated[options.Run, options.FOLDER],
    refine: Annotated[bool, Option("--refine", help="Search for the chain for longer.")] = False,
    lines: options.Lines = options.LINES,
    compare: options.Compare = None,
    chains: options.ChainsFile = None,
    seed: options.RunSeed = None,
    details: options.Details = False,
    as_json: options.Json = False,
) -> None:
    """Find a run's chain and its agent's playbook again, and update its results."""
    compared = options.read_chains(compare, chains)
    matchup = where.resolver(budget).for_run(run)
    results = duel_training.export_run(
        run,
        refine=refine,
        lines=lines,
        compare=compared,
        seed=seed,
        scenario=matchup,
        rules=where.house_rules(),
        budget=budget,
    )
    show_run(results, as_json, details, _against(results, where, matchup, seed, budget))


def _against(
    results: Any, where: MatchupOptions, matchup: Any, seed: int | None, budget: Any
) -> "dict[str, duel_agents.Score]":
    """With --field, the score of the run's chain against each opponent."""
    seed = results.description.seed if seed is None else seed
    return where.against_each(matchup, results.chain, "simulate", seed, budget)


def distill(
    where: MatchupOptions,
    budget: options.DuelLimits,
    who: PlayerOptions,
    lines: options.Lines = options.LINES,
    save: options.SavedPlaybook = None,
    method: options.Method = "auto",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """A playbook that imitates any agent on a matchup, as in: duel distill --agent generalist"""
    from duel_env import InputError

    matchup, player = who.seat(where.resolver(budget))
    if player is None:
        raise InputError("name the agent to imitate, as in --agent generalist")
    found = duel_agents.distill(
        player, lines, scenario=matchup, method=method, seed=seed, budget=budget
    )
    output.save(save, found.playbook.save)
    against = where.against_each(matchup, found.playbook, method, seed, budget)
    show(
        as_json,
        found.to_json(),
        found.report(where.title(matchup), who.label(player)),
        against,
        rules=matchup.rules,
    )


def report(
    run: Annotated[
        Path, Argument(metavar="RUN", help="The folder of a run or a sweep.", show_default=False)
    ],
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: RUN/report.html.")] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Also save its first picture: PNG, SVG or PDF.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write the report of a run or a sweep: one HTML file that works offline."""
    path = duel_training.report(run, out, plot=plot)
    if as_json:
        print_json({"report": str(path)})
    else:
        say(path)
