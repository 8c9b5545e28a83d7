"""`duel tournament`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import duel_agents
from duel_cli import options
from duel_cli.language import tr
from duel_cli.level_options import refuse_given
from duel_cli.matchup_options import MatchupOptions, SheetsOnly, entrants
from duel_cli.output import save, show

_SAVED = options.AGENTS.replace(" best-response, nash,", "")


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
    cross_play: Annotated[
        bool, Option("--cross-play", help="The entrants play each other, in both seats.")
    ] = False,
    greedy: Annotated[
        bool | None,
        Option(
            "--greedy/--sampled",
            show_default=False,
            help="How models play. Default: sampled in cross-play.",
        ),
    ] = None,
    vec_normalize: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="What VecNormalize.save wrote, for each model that needs it."),
    ] = None,
    fights: Annotated[
        int | None,
        Option(
            metavar="N", help="Fights a pair. Default: 1000, 4000 in cross-play, or fewer if slow."
        ),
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
    Every opponent plays its own sheet. With --cross-play there is no field: the chains, playbooks
    and agents play each other on one matchup, and best-response and nash may enter too.
    """
    from duel_cli.resolver import SOLVED, load_entrants
    from duel_env import load_playbook
    from duel_env.common.writing import picture_format

    refuse_given(
        tr("is not for a tournament, in which every opponent plays its own sheet"),
        **{name: value for name, value in vars(where).items() if name.startswith("opponent_")},
    )
    if heatmap is not None:
        picture_format(heatmap)
    where.heroes = options.one_hero_file(file, where.heroes)
    scripts = options.read_chains(chain, chains), {str(p): load_playbook(p) for p in playbook or ()}
    solved = [name for name in agent or () if cross_play and name in SOLVED]
    saved = [name for name in agent or () if name not in solved]
    players = entrants(*scripts, load_entrants(saved, vec_normalize or (), greedy))
    how: dict[str, Any] = {"fights": fights, "seed": seed, "budget": budget}
    result: duel_agents.Tournament
    if cross_play:
        refuse_given(tr("does not go with --cross-play"), roster=with_roster or None)
        if not (resolver := where.resolver(budget)).is_given:
            refuse_given(tr("needs a matchup in cross-play: add --hero NAME"), heroes=where.heroes)
        matchup = resolver.for_players(players)
        solvers = {name: resolver.solved_for_both(name, matchup) for name in solved}
        players = entrants(players, solvers)
        result = duel_agents.cross_play(players, scenario=matchup, **how)
    else:
        result = _against_field(where, with_roster, players, how)
    save(csv, result.save_csv)
    report = result.report()
    save(heatmap, report.save_chart)
    show(as_json, result.to_json(), report)


def _against_field(
    where: MatchupOptions, with_roster: bool, players: dict[str, Any], how: dict[str, Any]
) -> "duel_agents.Tournament":
    from duel_agents.tournaments.round_robin import pick_field
    from duel_env import InputError, Playbook
    from duel_env.duel.playbooks.playbook import warn_of_idle_lines

    names_opponents = bool(where.opponent or where.scenario or where.level is not None)
    if names_opponents:
        why = tr("adds to the field: leave out --opponent, --scenario, --level")
        refuse_given(why, roster=with_roster or None)
    # Without these, the field is what a tournament meets anyway, and --roster adds to it.
    where.field = where.field and bool(names_opponents or (where.hero and not with_roster))
    hero, field = pick_field(where.resolver(how["budget"]).where, with_roster)
    if players and hero is None:
        raise InputError(
            tr("chains, playbooks and agents need a hero to play: add --hero NAME, or --cross-play")
        )
    for playbook in (each for each in players.values() if isinstance(each, Playbook)):
        warn_of_idle_lines(playbook, [(hero, foe) for foe in field if hero])
    entered = None if hero is None else entrants({tr("sheet"): None}, players)
    return duel_agents.tournament(
        field, hero=hero, players=entered, rules=where.house_rules(), **how
    )
