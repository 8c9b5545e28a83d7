"""`duel train`, `duel export`, `duel distill` and `duel report`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import duel_agents
import duel_training
from duel_cli import options, output
from duel_cli.level_options import LevelOptions, refuse_details_without_export, refuse_on_levels
from duel_cli.matchup_options import MatchupOptions, PlayerOptions
from duel_cli.output import print_json, say, show, show_run
from duel_cli.sections import Section


def train(
    where: MatchupOptions,
    budget: options.DuelLimits,
    on: LevelOptions,
    algo: Annotated[
        str | None,
        Section.MAIN.option(
            "--algo NAME",
            f"{options.ALGO_MEANS} Choose ppo, dqn, a2c, or chain-ppo, which learns a chain"
            " directly. Default: ppo.",
        ),
    ] = None,
    observation: Annotated[
        str | None,
        Section.MAIN.option(
            "--observation KIND",
            f"{options.OBSERVATION_MEANS} Choose {options.OBSERVATIONS}. Default: basic, but"
            " full in self-play, and relative on levels.",
        ),
    ] = None,
    steps: options.Steps = None,
    settings: options.Settings = None,
    self_play: options.SelfPlay = False,
    exploiters: Annotated[
        bool | None,
        Section.MAIN.option(
            "--exploiters/--no-exploiters",
            "Whether self-play on one matchup also trains against exact best responses to the"
            " agent. By default it does if they are quick to solve.",
        ),
    ] = None,
    held_out: Annotated[
        list[str] | None,
        Section.MAIN.option(
            "--held-out NAME",
            "An opponent or a chain to score the agent against, but never to train on. Can be"
            " repeated.",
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
    """Train an agent, and export a chain and a playbook.

    The agent learns to play the hero with Stable-Baselines3 (SB3). The export then finds a chain
    for the hero, and a playbook: a few if-then rules that imitate the agent. Their scores are
    printed beside that of perfect play, or for large heroes the best play found. Everything is kept
    in a folder, called a run.

    With --levels, the agent learns to play any hero, and the result is its regret on the test
    levels: how far it scores below perfect play. With --self-play, the result is its undiscounted
    exploitability on one matchup, or its discounted exploitability on levels.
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
    refine: Annotated[
        bool, Section.MAIN.option("--refine", "Add a longer search for the chain.")
    ] = False,
    lines: options.Lines = options.LINES,
    compare: options.Compare = None,
    chains: options.ChainsFile = None,
    seed: options.RunSeed = None,
    details: options.Details = False,
    as_json: options.Json = False,
) -> None:
    """Export a chain and a playbook from an existing run.

    `duel train` ends with this step. Use it after --no-export, or to export again with other
    options. It updates the run's results and its report. The heroes are those of the run, unless
    you name others.
    """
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
    """Sum up any agent as a playbook of a few if-then rules.

    The playbook imitates what --agent does on one matchup, so that you can read what the agent has
    learned.
    """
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
        Path, Argument(metavar="RUN", help="The folder of a training run, or of a benchmark.")
    ],
    out: Annotated[
        Path | None,
        Section.MAIN.option("--out FILE", "Where to write the report. Default: RUN/report.html."),
    ] = None,
    plot: Annotated[Path | None, Section.OUTPUT.option("--plot FILE", options.PLOT_MEANS)] = None,
    as_json: options.Json = False,
) -> None:
    """Write the HTML report of a run or a benchmark.

    The report is one file, which works offline. The chart for --plot is the one that opens it.
    """
    path = duel_training.report(run, out, plot=plot)
    if as_json:
        print_json({"report": str(path)})
    else:
        say(path)
