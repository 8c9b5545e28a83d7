"""`duel skirmish`: the commands of the second game, in which the allies fight a team of enemies."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import duel_agents
import duel_training
from duel_cli import options
from duel_cli.language import tr
from duel_cli.level_options import refuse_details_without_export
from duel_cli.output import save, show, show_run, warn
from duel_cli.presentation import Presentation

if TYPE_CHECKING:
    from duel_env.skirmish import Teams

_AGENTS = f"a run, a run's checkpoint, {options.OWN_AGENTS}"

_TeamFile = Annotated[
    Path | None,
    Option(metavar="FILE", help="Save the new team file: YAML or JSON."),
    options.OUTPUT,
]


@dataclass
class TeamOptions:
    """The option group that names the fight: a built-in scenario, or a team file."""

    scenario: Annotated[
        str | None, Option(metavar="NAME", help="patrol (the default), battle, boss or ambush.")
    ] = None
    teams: Annotated[Path | None, Option(metavar="FILE", help="A fight of your own.")] = None
    max_rounds: Annotated[
        int | None,
        Option(metavar="N", help="A fight is then a draw. Default: the file's, or none."),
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
        Option("--chain", metavar="TEXT", help="One for all the allies, or one each, in order."),
    ] = None
    agent: Annotated[
        str | None, Option("--agent", metavar="AGENT", help=f"Who plays the allies: {_AGENTS}")
    ] = None
    greedy: options.Greedy = None
    vec_normalize: options.VecNormalize = None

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
    """Train the allies with MaskablePPO, export their chains, and compare."""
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
    """Turn a trained agent into a chain for each character."""
    show_run(duel_training.skirmish.export_run(run, seed=seed, budget=budget), as_json, details)


def evaluate(
    where: TeamOptions,
    who: AllyOptions,
    budget: options.SkirmishLimits,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Score the allies' sheets, other chains or an agent, by simulation."""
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
        warn(tr("the fight was cut off as a draw: it stalled for good, or reached --max-rounds"))
    show(as_json, replay.to_json(), texts(*replay.lines))


def tune(
    where: TeamOptions,
    budget: options.SkirmishLimits,
    form: Presentation,
    target: Annotated[
        str, Option(metavar="SHARE", help="How often the party should win, as in 0.7 or 70%.")
    ] = "0.7",
    out: _TeamFile = None,
    seed: options.Seed = 0,
) -> None:
    """Adjust the enemies' life and dice until the party wins as often as you ask."""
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
    """Search the best chains for the party."""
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
