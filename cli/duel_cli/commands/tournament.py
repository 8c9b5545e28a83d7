"""`duel tournament`, which ranks heroes, or ranks *entrants*: the policies that are compared.

Entrants play one hero against the other heroes, or in *cross-play* against each other.
"""

from pathlib import Path
from typing import Annotated, Any

import duel_agents
from duel_cli import options
from duel_cli.language import tr
from duel_cli.level_options import refuse_given
from duel_cli.matchup_options import MatchupOptions, SheetsOnly, entrants, own_chain_label
from duel_cli.output import save
from duel_cli.presentation import Presentation
from duel_cli.sections import Section


def tournament(
    where: SheetsOnly,
    budget: options.TournamentLimits,
    form: Presentation,
    file: options.HeroesArgument = None,
    with_roster: Annotated[
        bool, Section.MAIN.option("--roster", "Add the built-in heroes to those of your file.")
    ] = False,
    chain: Annotated[
        list[str] | None,
        Section.HERO_POLICY.option(
            "--chain CHAIN", f"{options.CHAIN_MEANS} Repeat it to rank several."
        ),
    ] = None,
    chains: options.ChainsFile = None,
    playbook: Annotated[
        list[Path] | None,
        Section.HERO_POLICY.option(
            "--playbook FILE", f"{options.PLAYBOOK_MEANS} Repeat it to rank several."
        ),
    ] = None,
    agent: Annotated[
        list[str] | None,
        Section.HERO_POLICY.option(
            "--agent AGENT",
            f"{options.AGENT_MEANS} Repeat it to rank several. It is {options.AGENTS}",
        ),
    ] = None,
    cross_play: Annotated[
        bool,
        Section.MAIN.option(
            "--cross-play",
            "Have the chains, playbooks and agents play each other, on both sides of one matchup.",
        ),
    ] = False,
    greedy: Annotated[
        bool | None,
        Section.HERO_POLICY.option(
            "--greedy/--sampled",
            f"{options.GREEDY_MEANS} The default is --greedy, except in cross-play and for a"
            " model that was trained to mix its moves.",
        ),
    ] = None,
    vec_normalize: Annotated[
        list[Path] | None,
        Section.HERO_POLICY.option(
            "--vec-normalize FILE",
            f"{options.VEC_NORMALIZE_MEANS} Repeat it for each model that needs them, in order.",
        ),
    ] = None,
    fights: Annotated[
        int | None,
        Section.LIMITS.option(
            "--fights N",
            f"{options.FIGHTS_MEANS} Default: 1000 for each pair, 4000 in cross-play, and"
            " fewer if they are slow.",
        ),
    ] = None,
    csv: Annotated[
        Path | None,
        Section.OUTPUT.option("--csv FILE", "Also save the ranking and each pair's score, as CSV."),
        options.OUTPUT,
    ] = None,
    heatmap: Annotated[
        Path | None,
        Section.OUTPUT.option(
            "--heatmap FILE", "Also save a heat map of each pair's score, as PNG, SVG or PDF."
        ),
        options.OUTPUT,
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Rank heroes, or rank several chains and agents for one hero.

    By default, every hero of your file meets every other, each playing its own chain. Without a
    file, it takes the built-in heroes.

    With --hero or --scenario, it ranks ways to play that hero: its own chain, and each chain,
    playbook and agent that you give. They all meet the other heroes, or those that --opponent or
    the scenario names.

    With --cross-play, the chains, playbooks and agents play each other instead. Only then may an
    agent be best-response or nash.
    """
    from duel_cli.resolver import SOLVED, load_entrants
    from duel_env import load_playbook
    from duel_env.common.writing import picture_format

    refuse_given(
        tr("is not for a tournament, in which every opponent plays its own chain"),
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
        own_label = own_chain_label(form.as_json)
        result = _against_field(where, with_roster, own_label, players, fights, seed, budget)
    save(csv, result.save_csv)
    report = result.report()
    save(heatmap, report.save_chart)
    form.give(result.to_json(), report)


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
    own_label: str,
    players: dict[str, Any],
    fights: int | None,
    seed: int,
    budget: "duel_agents.Budget",
) -> "duel_agents.Tournament":
    """The hero's own chain and the players meet the other heroes. With no hero, all meet all."""
    from duel_agents.tournaments.round_robin import pick_field
    from duel_env import InputError, Playbook
    from duel_env.duel.playbooks.playbook import warn_of_idle_lines

    names_opponents = bool(where.opponent or where.scenario or where.level is not None)
    if names_opponents:
        why = tr("adds opponents to those of your file: leave out --opponent, --scenario, --level")
        refuse_given(why, roster=with_roster or None)
    elif with_roster or not where.hero:
        # A tournament meets the other heroes anyway, so --field has nothing to add here.
        where.field = False
    hero, field = pick_field(where.resolver(budget).where, with_roster)
    if players and hero is None:
        raise InputError(
            tr("chains, playbooks and agents need a hero to play: add --hero NAME, or --cross-play")
        )
    for player in players.values():
        if hero is not None and isinstance(player, Playbook):
            warn_of_idle_lines(player, [(hero, foe) for foe in field])
    entered = None if hero is None else entrants({own_label: None}, players)
    return duel_agents.tournament(
        field,
        hero=hero,
        players=entered,
        rules=where.house_rules(),
        fights=fights,
        seed=seed,
        budget=budget,
    )
