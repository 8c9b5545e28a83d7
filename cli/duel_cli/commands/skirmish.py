"""`duel skirmish`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import duel_agents
import duel_training
from duel_cli import options
from duel_cli.output import print_score, show
from duel_cli.run_output import print_skirmish_run

if TYPE_CHECKING:
    from duel_env.skirmish import Teams

_Scenario = Annotated[
    str | None, Option(metavar="NAME", help="patrol (the default), battle, boss or ambush.")
]
_TeamsFile = Annotated[Path | None, Option(metavar="FILE", help="A fight of your own.")]
_Agent = Annotated[Path | None, Option(metavar="RUN", help="A run whose agent plays the allies.")]
_Chains = Annotated[
    list[str] | None,
    Option("--chain", metavar="TEXT", help="One chain for all the allies, or one each, in order."),
]


def train(
    budget: options.Workers,
    scenario: _Scenario = None,
    teams: _TeamsFile = None,
    steps: options.Steps = None,
    settings: options.Settings = None,
    out: options.Out = None,
    resume: options.Resume = False,
    seed: options.RunSeed = None,
    as_json: options.Json = False,
) -> None:
    """Train the allies with MaskablePPO, export their chains, and compare."""
    chosen, overrides = _find_teams(scenario, teams), options.read_settings(settings)
    results = duel_training.skirmish.train(
        chosen, steps=steps, seed=seed, settings=overrides, out=out, resume=resume, budget=budget
    )
    print_skirmish_run(results, as_json)


def export(
    budget: options.Workers,
    run: options.Run,
    seed: options.RunSeed = None,
    as_json: options.Json = False,
) -> None:
    """Turn a trained agent into a chain for each character."""
    print_skirmish_run(duel_training.skirmish.export_run(run, seed=seed, budget=budget), as_json)


def evaluate(
    budget: options.SkirmishLimits,
    scenario: _Scenario = None,
    teams: _TeamsFile = None,
    chain: _Chains = None,
    agent: _Agent = None,
    greedy: options.Greedy = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Score the allies' sheets, other chains or an agent, by simulation."""
    chosen, player = _with_player(scenario, teams, chain, agent, greedy)
    score = duel_agents.skirmish.evaluate(chosen, player, seed=seed, budget=budget)
    print_score(chosen, score, as_json)


def fight(
    scenario: _Scenario = None,
    teams: _TeamsFile = None,
    chain: _Chains = None,
    agent: _Agent = None,
    greedy: options.Greedy = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Watch one fight, action by action."""
    chosen, player = _with_player(scenario, teams, chain, agent, greedy)
    replay = duel_agents.skirmish.fight(chosen, player, seed=seed)
    show(as_json, replay.to_json(), *replay.lines)


def _find_teams(scenario: str | None, file: Path | None) -> "Teams | None":
    from duel_env.skirmish.teams import choose_teams

    return choose_teams(scenario, file) if scenario or file else None


def _with_player(
    scenario: str | None,
    file: Path | None,
    chains: list[str] | None,
    run: Path | None,
    greedy: bool | None,
) -> "tuple[Teams, Any]":
    from duel_env import InputError
    from duel_env.skirmish.teams import find_teams

    teams = _find_teams(scenario, file)
    if run is None:
        teams = find_teams(teams)
        return teams.with_chains(chains) if chains else teams, None
    if chains:
        raise InputError("give either --chain or --agent")
    agent = duel_training.skirmish.load_agent(run, greedy=greedy is not False)
    return teams or agent.teams, agent
