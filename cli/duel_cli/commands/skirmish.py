"""`duel skirmish`: the commands of the second game, in which the allies fight a team of enemies."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import duel_agents
import duel_training
from duel_cli import options
from duel_cli.language import tr
from duel_cli.level_options import refuse_details_without_export
from duel_cli.output import save, show, show_run, warn
from duel_cli.presentation import Presentation
from duel_cli.sections import Section

if TYPE_CHECKING:
    from duel_env.skirmish import Teams

_TeamFile = Annotated[
    Path | None,
    Section.MAIN.option("--out FILE", "Save the new teams, as YAML or JSON."),
    options.OUTPUT,
]


@dataclass
class TeamOptions:
    """The option group that names the fight: a built-in scenario, or a team file."""

    scenario: Annotated[
        str | None,
        Section.TEAMS.option(
            "--scenario NAME",
            f"{options.SCENARIO_MEANS} Choose {options.SKIRMISH_SCENARIOS}. Default: patrol.",
        ),
    ] = None
    teams: options.TeamsFile = None
    max_rounds: Annotated[
        int | None,
        Section.TEAMS.option(
            "--max-rounds N",
            "End a fight as a draw after this many rounds. Default: the team file's limit, if"
            " it has one.",
        ),
    ] = None

    def chosen(self, known: "Teams | None" = None) -> "Teams":
        """The teams. If no fight is named, they are `known`, or else the default scenario's."""
        from duel_env.skirmish.team_files import choose_teams

        teams = self.teams or (None if self.scenario else known)
        return choose_teams(self.scenario, teams, max_rounds=self.max_rounds)


@dataclass
class AllyOptions:
    """The option group that names who plays the allies. Without any, they play their own chains."""

    chain: Annotated[
        list[str] | None,
        Section.ALLY_POLICY.option(
            "--chain CHAIN",
            f"{options.CHAIN_MEANS} Give one for all the allies, or one for each, in order.",
        ),
    ] = None
    agent: Annotated[
        str | None,
        Section.ALLY_POLICY.option(
            "--agent AGENT",
            f"{options.AGENT_MEANS} It is a run's folder or checkpoint, {options.OWN_AGENTS}",
        ),
    ] = None
    greedy: Annotated[
        bool | None,
        Section.ALLY_POLICY.option(
            "--greedy/--sampled", f"{options.GREEDY_MEANS} Default: --greedy."
        ),
    ] = None
    vec_normalize: Annotated[
        Path | None, Section.ALLY_POLICY.option("--vec-normalize FILE", options.VEC_NORMALIZE_MEANS)
    ] = None

    def seat(self, where: TeamOptions) -> "tuple[Teams, Any]":
        """The teams, and the allies' agent. That is None if the chains in the teams play."""
        from duel_agents.policies.loading import refuse_greedy
        from duel_agents.policies.models import refuse_statistics
        from duel_env import InputError

        if self.agent is None:
            refuse_statistics(self.vec_normalize)
            refuse_greedy(self.greedy)
            teams = where.chosen()
            if self.chain:
                teams = teams.with_chains(self.chain)
            return teams, None
        if self.chain:
            raise InputError(tr("give either --chain or --agent"))
        from duel_training.loading.runs import load_named_team

        agent = load_named_team(self.agent, self.greedy, self.vec_normalize)
        return where.chosen(getattr(agent, "teams", None)), agent


def train(
    where: TeamOptions,
    budget: options.Workers,
    steps: options.Steps = None,
    settings: options.Settings = None,
    out: options.Out = None,
    resume: options.Resume = False,
    export: options.Export = True,
    device: options.Device = "cpu",
    seed: options.RunSeed = None,
    details: options.Details = False,
    as_json: options.Json = False,
) -> None:
    """Train an agent to play the allies, and export their chains.

    The agent learns with MaskablePPO. The export then finds a chain for each ally, and the scores
    of both are printed. Everything is kept in a folder, called a run.
    """
    refuse_details_without_export(details, export)
    names_a_fight = where != TeamOptions()
    teams = where.chosen() if names_a_fight else None  # With None, a resumed run keeps its own.
    hyperparameters = options.read_settings(settings)
    results = duel_training.skirmish.train(
        teams,
        steps=steps,
        seed=seed,
        settings=hyperparameters,
        out=out,
        resume=resume,
        export=export,
        device=device,
        budget=budget,
    )
    show_run(results, as_json, details)


def export(
    budget: options.Workers,
    run: Annotated[options.Run, options.FOLDER],
    seed: options.RunSeed = None,
    details: options.Details = False,
    as_json: options.Json = False,
) -> None:
    """Export a chain for each ally from an existing run.

    `duel skirmish train` ends with this step. Use it after --no-export, or with another seed.
    """
    show_run(duel_training.skirmish.export_run(run, seed=seed, budget=budget), as_json, details)


def evaluate(
    where: TeamOptions,
    who: AllyOptions,
    budget: options.SkirmishLimits,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Score the allies' own chains, other chains or an agent.

    The score comes from simulated fights, and is given with a 95% confidence interval.
    """
    teams, player = who.seat(where)
    found = duel_agents.skirmish.assess(teams, player, seed=seed, budget=budget)
    show(as_json, found.to_json() | {"life_points": teams.life_points}, found.report(teams))


def fight(
    where: TeamOptions, who: AllyOptions, seed: options.Seed = 0, as_json: options.Json = False
) -> None:
    """Watch one fight, action by action."""
    from duel_agents.reports.blocks import texts

    teams, player = who.seat(where)
    replay = duel_agents.skirmish.fight(teams, player, seed=seed)
    if replay.outcome == "cut off":
        warn(tr("the fight was truncated as a draw: it had stalled, or reached --max-rounds"))
    show(as_json, replay.to_json(), texts(*replay.lines))


def tune(
    where: TeamOptions,
    budget: options.SkirmishLimits,
    form: Presentation,
    target: Annotated[
        str,
        Section.MAIN.option("--target SHARE", "How often the allies should win, as in 0.7 or 70%."),
    ] = "0.7",
    out: _TeamFile = None,
    seed: options.Seed = 0,
) -> None:
    """Adjust the enemies until the allies win as often as you ask.

    It scales the life and the dice of all the enemies, while the allies play their own chains.
    """
    share = options.read_number("--target", target)
    found = duel_agents.skirmish.tune(_chosen(where, out), share, seed=seed, budget=budget)
    save(out, found.save)
    form.give(found.to_json(), found.report(), *_on_saving(out))


def best_chains(
    where: TeamOptions,
    budget: options.SkirmishLimits,
    form: Presentation,
    out: _TeamFile = None,
    seed: options.Seed = 0,
) -> None:
    """Search for the best chain for each ally."""
    found = duel_agents.skirmish.best_chains(_chosen(where, out), seed=seed, budget=budget)
    save(out, found.save)
    form.give(found.to_json(), found.report(), *_on_saving(out))


def _chosen(where: TeamOptions, out: Path | None) -> "Teams":
    """The teams, once it is sure that `out` has the ending of a team file."""
    from duel_env.skirmish.team_files import team_file_ending

    if out is not None:
        team_file_ending(out)
    return where.chosen()


def _on_saving(out: Path | None) -> list[str]:
    """A remark on how to save the new teams, unless they are being saved."""
    return [] if out else [tr("To save the team file, add --out FILE.")]
