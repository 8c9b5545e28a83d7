"""`duel tournament`, which ranks heroes, or ranks *entrants*: the players that are compared.

Entrants play one hero against a *field* of other heroes, or in *cross-play* against each other.
"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import duel_agents
from duel_cli import options
from duel_cli.language import tr
from duel_cli.level_options import refuse_given
from duel_cli.matchup_options import MatchupOptions, SheetsOnly, entrants
from duel_cli.output import save, show

# For the help of --agent. The two solved agents enter only in cross-play.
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
        picture_format(heatmap)  # Refuses a bad ending before the work.
    where.heroes = options.one_hero_file(file, where.heroes)
    own_chains = options.read_chains(chain, chains)
    playbooks = {str(path): load_playbook(path) for path in playbook or ()}
    solved = [name for name in agent or () if cross_play and name in SOLVED]
    saved = [name for name in agent or () if name not in solved]
    agents = load_entrants(saved, vec_normalize or (), greedy)
    players = entrants(own_chains, playbooks, agents)
    if cross_play:
        refuse_given(tr("does not go with --cross-play"), roster=with_roster or None)
        result = _cross_play(where, players, solved, fights, seed, budget)
    else:
        result = _against_field(where, with_roster, players, fights, seed, budget)
    save(csv, result.save_csv)
    report = result.report()
    save(heatmap, report.save_chart)
    show(as_json, result.to_json(), report)


def _cross_play(
    where: MatchupOptions,
    players: dict[str, Any],
    solved: list[str],
    fights: int | None,
    seed: int,
    budget: "duel_agents.Budget",
) -> "duel_agents.Tournament":
    """The players meet each other. The agents named in `solved` are solved first, and join them."""
    resolver = where.resolver(budget)
    if not resolver.is_given:
        refuse_given(tr("needs a matchup in cross-play: add --hero NAME"), heroes=where.heroes)
    matchup = resolver.for_players(players)
    solvers = {name: resolver.solved_for_both(name, matchup) for name in solved}
    return duel_agents.cross_play(
        entrants(players, solvers), scenario=matchup, fights=fights, seed=seed, budget=budget
    )


def _against_field(
    where: MatchupOptions,
    with_roster: bool,
    players: dict[str, Any],
    fights: int | None,
    seed: int,
    budget: "duel_agents.Budget",
) -> "duel_agents.Tournament":
    """The hero's own chain and the players meet the field. With no hero, the field meets itself."""
    from duel_agents.tournaments.round_robin import pick_field
    from duel_env import InputError, Playbook
    from duel_env.duel.playbooks.playbook import warn_of_idle_lines

    names_opponents = bool(where.opponent or where.scenario or where.level is not None)
    if names_opponents:
        why = tr("adds to the field: leave out --opponent, --scenario, --level")
        refuse_given(why, roster=with_roster or None)
    elif with_roster or not where.hero:
        # A tournament meets the field anyway, so --field has nothing to add here.
        where.field = False
    hero, field = pick_field(where.resolver(budget).where, with_roster)
    if players and hero is None:
        raise InputError(
            tr("chains, playbooks and agents need a hero to play: add --hero NAME, or --cross-play")
        )
    for player in players.values():
        if hero is not None and isinstance(player, Playbook):
            warn_of_idle_lines(player, [(hero, foe) for foe in field])
    entered = None if hero is None else entrants({tr("sheet"): None}, players)
    return duel_agents.tournament(
        field,
        hero=hero,
        players=entered,
        rules=where.house_rules(),
        fights=fights,
        seed=seed,
        budget=budget,
    )
