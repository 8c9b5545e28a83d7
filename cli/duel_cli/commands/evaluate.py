"""`duel evaluate` and `duel tournament`."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import duel_agents
from duel_cli import options
from duel_cli.level_options import LevelOptions, refuse_given, refuse_on_levels
from duel_cli.matchup_options import MatchupOptions, PlayerOptions, SheetsOnly
from duel_cli.output import save, show

_SAVED = options.AGENTS.replace(" best-response, nash,", "")


def evaluate(
    where: MatchupOptions,
    budget: options.AllLimits,
    who: PlayerOptions,
    on: LevelOptions,
    chains: options.ChainsFile = None,
    method: options.Method = "auto",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Score the hero's sheet, a chain, a playbook or an agent.

    With --levels, its regret on the 200 test levels, with --fights for each. --num-levels scores
    that many training levels instead, which are solved first.
    """
    from duel_agents.reports.blocks import (
        SCORE_HEADER,
        Table,
        Text,
        against_each,
        score_blocks,
        score_cells,
    )
    from duel_agents.reports.report import Report
    from duel_agents.scores import by_opponent, cut_off_warnings

    if on.levels is not None:
        refuse_on_levels(**vars(where), chains=chains)
        _evaluate_levels(who, on, method, seed, budget, as_json)
        return
    on.refuse_without_levels()
    matchup, player = who.seat(where.resolver(budget))
    how: dict[str, Any] = {"method": method, "seed": seed, "scenario": matchup, "budget": budget}
    label = who.label(player or matchup.hero.behaviour)
    if chains is None:
        score = duel_agents.evaluate(player, **how)
        blocks = [
            Text(f"{where.title(matchup)}, with the hero playing {label}"),
            *score_blocks(score),
        ]
        against = where.against_each(matchup, player, method, seed, budget)
        show(as_json, score.to_json(), Report("", blocks, cut_off_warnings([("", score)])), against)
        return
    players = _entrants({label if player else "sheet": player}, options.read_chains(None, chains))
    scores = [(name, duel_agents.evaluate(each, **how)) for name, each in players.items()]
    scores.sort(key=lambda entry: -entry[1].score)
    rows = [[name, *score_cells(score)] for name, score in scores]
    found, blocks = [], [Text(where.title(matchup)), Table(["player", *SCORE_HEADER], rows)]
    for name, score in scores:
        found.append({"label": name, **score.to_json()})
        if against := where.against_each(matchup, players[name], method, seed, budget):
            found[-1]["against"] = by_opponent(against)
            blocks += against_each(against, f"{name} against")
    show(as_json, found, Report("", blocks, cut_off_warnings(scores)))


def _entrants(*groups: Mapping[str, Any]) -> dict[str, Any]:
    """Players by label. One whose label is taken gets a number, and replaces no one."""
    entrants: dict[str, Any] = {}
    for label, player in (entry for group in groups for entry in group.items()):
        names = itertools.chain([label], (f"{label} ({n})" for n in itertools.count(2)))
        entrants[next(name for name in names if entrants.get(name, player) == player)] = player
    return entrants


def _evaluate_levels(
    who: PlayerOptions, on: LevelOptions, method: str, seed: int, budget: Any, as_json: bool
) -> None:
    from duel_agents.reports.blocks import Text
    from duel_env import InputError
    from duel_env.common.errors import require_choice

    if method == "exact":
        raise InputError("--levels is always simulated: for an exact score, take one --level N")
    require_choice("method", method, ("auto", "simulate"))
    if on.num_levels == 0 or (on.start_level is not None and on.num_levels is None):
        raise InputError("each level must be solved: say how many, with --num-levels 1 or more")
    first, (script, agent) = on.start_level or 0, who.named()
    scores = duel_agents.evaluate_levels(
        script or agent.for_levels(),
        difficulty=on.levels or "",
        levels=None if on.num_levels is None else range(first, first + on.num_levels),
        fights=budget.fights,
        seed=seed,
        budget=budget,
    )
    report, player = scores.report(), who.label(script or "each hero's own chain")
    show(
        as_json,
        scores.to_json(),
        replace(report, blocks=[Text(f"Playing {player}"), *report.blocks]),
    )


def tournament(
    where: SheetsOnly,
    budget: options.TournamentLimits,
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="The same as --heroes.")] = None,
    with_roster: Annotated[bool, Option("--roster", help="Add the roster to your heroes.")] = False,
    chain: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A chain to enter for the hero. Repeatable.")
    ] = None,
    chains: options.ChainsFile = None,
    playbook: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A playbook to enter for the hero. Repeatable."),
    ] = None,
    agent: Annotated[
        list[str] | None,
        Option("--agent", metavar="AGENT", help=f"One to enter for the hero. Repeatable: {_SAVED}"),
    ] = None,
    vec_normalize: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="What VecNormalize.save wrote, for each model that needs it."),
    ] = None,
    fights: Annotated[
        int | None, Option(metavar="N", help="Fights a pair. Default: 1000, or fewer if very long.")
    ] = None,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Save the ranking and matrix."), options.OUTPUT
    ] = None,
    heatmap: Annotated[
        Path | None,
        Option("--heatmap", metavar="FILE", help="Save a PNG, SVG or PDF."),
        options.OUTPUT,
    ] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Rank heroes, or one hero's chains and agents against a field.

    The field is your file, or else the roster; --opponent picks from them. With --hero or
    --scenario, the hero's sheet and each --chain, --playbook and --agent are the entrants.
    Every opponent plays its own sheet.
    """
    from duel_agents.leagues.tournaments import pick_field
    from duel_env import InputError, Playbook, load_playbook
    from duel_env.common.writing import picture_format
    from duel_env.duel.playbooks.playbook import warn_of_idle_lines
    from duel_training.loading.resolve import load_entrants

    refuse_given(
        "is not for a tournament, in which every opponent plays its own sheet",
        **{name: value for name, value in vars(where).items() if name.startswith("opponent_")},
    )
    if heatmap is not None:
        picture_format(heatmap)
    where.heroes = options.one_hero_file(file, where.heroes)
    # Without these, the field is what a tournament meets anyway, and --roster adds to it.
    where.field = where.field and bool(where.opponent or (where.hero and not with_roster))
    hero, field = pick_field(where.resolver(budget).where, with_roster)
    players = _entrants(
        options.read_chains(chain, chains),
        {str(path): load_playbook(path) for path in playbook or ()},
        load_entrants(agent or (), vec_normalize or ()),
    )
    if players and hero is None:
        raise InputError("chains, playbooks and agents need a hero to play: add --hero NAME")
    for playbook_given in (each for each in players.values() if isinstance(each, Playbook)):
        warn_of_idle_lines(playbook_given, [(hero, foe) for foe in field if hero])
    entrants = None if hero is None else _entrants({"sheet": None}, players)
    how: dict[str, Any] = {"fights": fights, "seed": seed, "budget": budget}
    result = duel_agents.tournament(field, hero=hero, players=entrants, **how)
    save(csv, result.save_csv)
    save(heatmap, result.save_heat_map)
    show(as_json, result.to_json(), result.report())
