"""`duel evaluate` and `duel tournament`."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from string import ascii_uppercase
from typing import Annotated, Any

from typer import Argument, Option

import duel_agents
from duel_cli import options
from duel_cli.level_options import LevelOptions, refuse_given, refuse_on_levels
from duel_cli.matchup_options import MatchupOptions, PlayerOptions, SheetsOnly
from duel_cli.output import (
    SCORE_HEADER,
    against_json,
    print_against,
    print_json,
    print_table,
    print_tables,
    save,
    say,
    score_cells,
    score_lines,
    show,
    warn_of_cut_offs,
)

_WIDEST_MATRIX = 12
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
        warn_of_cut_offs([("", score)])
        show(
            as_json,
            score.to_json(),
            f"{where.title(matchup)}, with the hero playing {label}",
            *score_lines(score),
            against=where.against_each(matchup, player, method, seed, budget),
        )
        return
    players = _entrants({label if player else "sheet": player}, options.read_chains(None, chains))
    scores = [(name, duel_agents.evaluate(each, **how)) for name, each in players.items()]
    scores.sort(key=lambda entry: -entry[1].score)
    warn_of_cut_offs(scores)
    each = {n: where.against_each(matchup, players[n], method, seed, budget) for n, _ in scores}
    if as_json:
        print_json([{"label": n, **s.to_json(), **against_json(each[n])} for n, s in scores])
    else:
        say(where.title(matchup), "")
        print_table(["player", *SCORE_HEADER], ([name, *score_cells(s)] for name, s in scores))
        for name, against in each.items():
            print_against(against, f"{name} against")


def _entrants(*groups: Mapping[str, Any]) -> dict[str, Any]:
    """By label. One whose label another player has taken is numbered, and replaces no one."""
    entrants: dict[str, Any] = {}
    for label, player in (entry for group in groups for entry in group.items()):
        names = itertools.chain([label], (f"{label} ({n})" for n in itertools.count(2)))
        entrants[next(name for name in names if entrants.get(name, player) == player)] = player
    return entrants


def _evaluate_levels(
    who: PlayerOptions, on: LevelOptions, method: str, seed: int, budget: Any, as_json: bool
) -> None:
    from duel_agents.evaluation.levels.tables import sentences, tables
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
    warn_of_cut_offs([("", scores.result)], None)
    player = who.label(script or "each hero's own chain")
    show(as_json, scores.to_json(), f"Playing {player}", *sentences(scores))
    if not as_json:
        print_tables(tables(scores))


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
        Option("--heatmap", "--plot", metavar="FILE", help="Save a PNG, SVG or PDF."),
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
    warn_of_cut_offs((f"{a} against {b}", score) for a, b, score in result.cut_off)
    save(csv, result.save_csv)
    save(heatmap, result.save_heat_map)
    if as_json:
        print_json(result.to_json())
    else:
        _print_tournament(result)


def _print_tournament(result: "duel_agents.Tournament") -> None:
    from duel_env.common.text import shorten_apart

    ranking = (
        [s.rank, s.name, *score_cells(s.result)[-2:], s.countered_by or "-", s.counters or "-"]
        for s in result.ranking
    )
    print_table(
        ["#", "name", *SCORE_HEADER[-2:], "countered by", "best against"], ranking, (1, 4, 5)
    )
    say("")
    if len(result.opponents) > _WIDEST_MATRIX:
        say(f"{result.fights_a_pair}. For the matrix, use --csv, --heatmap or --json.")
        return
    keys = ascii_uppercase[: len(result.opponents)]  # Not ranks, which may be tied.
    if result.opponents == result.entrants:
        columns, names = list(keys), list(map("{} {}".format, keys, result.entrants))
    else:
        columns, names = shorten_apart(result.opponents, 8), list(result.entrants)
    rows = (
        [name, *("-" if cell is None else f"{100 * cell:.0f}" for cell in cells)]
        for name, cells in zip(names, result.cells, strict=True)
    )
    print_table(["score in %, against", *columns], rows)
    margin = 98 / result.fights**0.5
    say("", f"{result.fights_a_pair}: each cell's 95% interval is within ±{margin:.1f}.")
