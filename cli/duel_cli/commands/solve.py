"""`duel solve`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import duel_agents
from duel_cli import options, output
from duel_cli.matchup_options import MatchupOptions, PlayerOptions, SheetsOnly
from duel_cli.output import (
    counter_lines,
    indented,
    print_lines,
    print_table,
    say,
    show,
    warn,
    warn_of_cut_offs,
)

_Save = Annotated[
    Path | None,
    Option("--save", "--out", metavar="FILE", help="Save the hero's agent, for --agent."),
    options.OUTPUT,
]


def best_response(
    where: MatchupOptions,
    budget: options.SolverLimits,
    who: PlayerOptions,
    save: _Save = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """The best play that sees the state. With a player for the hero, its regret too."""
    matchup, player = who.seat(where.resolver(budget))
    best = duel_agents.best_response(scenario=matchup, budget=budget)
    found: dict[str, Any] = {"score": best.score, "method": "exact", "states": best.states}
    lines = [matchup, f"The best response scores {best.score:.6f} (exact, {best.states:,} states)."]
    if player is not None:
        found["regret"] = best.regret(player)
        lines.append(f"The regret of {who.label(player)} is {found['regret']:z.6f}.")
    output.save(save, best.save)
    show(as_json, found, *lines, against=where.against_each(matchup, best, "exact", seed, budget))


def best_chain(
    where: MatchupOptions,
    budget: options.DuelLimits,
    method: options.Method = "auto",
    counters: options.Counters = True,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """The best chain that a global search finds, for heroes of any size."""
    matchup = where.resolver(budget).matchup()
    found = duel_agents.best_chain(
        scenario=matchup, method=method, counters=counters, seed=seed, budget=budget
    )
    title = f"{where.title(matchup)}: the best chain found scores {found.result}."
    against = where.against_each(matchup, found.chain, method, seed, budget)
    _show_chain(found, title, "As written, its sheet scores", against, as_json)


def robust_chain(
    where: SheetsOnly,
    budget: options.DuelLimits,
    method: options.Method = "auto",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """The safest chain found, if the opponent may rewrite its own."""
    matchup = where.resolver(budget).matchup()
    where.warn_of_free_opponent()
    found = duel_agents.robust_chain(scenario=matchup, method=method, seed=seed, budget=budget)
    counters = "each one's worst counter found, on average"
    scores = f"scores {found.result} against "
    scores += counters if found.counters[1:] else "its worst counter found"
    title = f"{where.sides(matchup)}: the safest chain found {scores}."
    sheet = f"Against its own counter{'s' * (len(found.counters) > 1)}, its sheet scores"
    _show_chain(found, title, sheet, {}, as_json)


def playbook(
    where: MatchupOptions,
    budget: options.DuelLimits,
    lines: options.Lines = options.LINES,
    save: options.SavedPlaybook = None,
    method: options.Method = "auto",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """The best playbook that a search finds, and the score of each shorter one."""
    matchup = where.resolver(budget).matchup()
    found = duel_agents.best_playbook(
        lines, scenario=matchup, method=method, seed=seed, budget=budget
    )
    lengths = list(enumerate(found.by_length, 1))
    warn_of_cut_offs((f"the playbook of length {n}", each.result) for n, each in lengths)
    output.save(save, found.playbook.save)
    title = f"{where.title(matchup)}: the best playbook found scores {found.result}."
    against = where.against_each(matchup, found.playbook, method, seed, budget)
    show(as_json, found.to_json(), title, *indented(found.playbook), against=against)
    if not as_json:
        print_lines(found.lines)
        rows = (
            [
                f"at most {n}",
                f"{each.score:.4f}",
                each.result.interval,
                str(each.playbook).split("\n"),
            ]
            for n, each in lengths
        )
        print_table(["lines", "score", "95% interval", "best playbook found"], rows, (0, 3))


def nash(
    where: SheetsOnly,
    budget: options.SolverLimits,
    who: PlayerOptions,
    save: _Save = None,
    save_opponent: Annotated[
        Path | None, Option(metavar="FILE", help="Save the other agent."), options.OUTPUT
    ] = None,
    tolerance: Annotated[
        float, Option(metavar="GAP", help="Stop with bounds this close.")
    ] = options.TOLERANCE,
    time_limit: Annotated[
        float, Option(metavar="SECONDS", help="Then certify what there is.")
    ] = options.TIME_LIMIT,
    seed: Annotated[int, Option(hidden=True)] = 0,  # Nothing here is drawn at random.
    as_json: options.Json = False,
) -> None:
    """The equilibrium, with bounds. With a player for the hero, its exploitability too."""
    from duel_agents.solver.nash import measure_exploitability

    matchup, player = who.seat(where.resolver(budget))
    how: dict[str, Any] = {"scenario": matchup, "budget": budget}
    where.warn_of_free_opponent()
    solved = duel_agents.nash(tolerance=tolerance, time_limit=time_limit, **how)
    if not solved.converged:
        warn(f"the bounds are still {solved.upper - solved.lower:.2g} apart")
    found = solved.to_json()
    bounds = f"lower {solved.lower:.6f}, upper {solved.upper:.6f}"
    lines = [
        where.sides(matchup),
        f"The Nash score is about {solved.score:.4f} (exact bounds: {bounds}).",
    ]
    if player is not None:
        gap = measure_exploitability(matchup, player, solved, budget)
        found |= {"exploitability": gap.estimate, "exploitability_bounds": [gap.lower, gap.upper]}
        lines.append(f"The exploitability of {who.label(player)} is {gap}.")
    output.save(save, solved.hero.save)
    output.save(save_opponent, solved.opponent.save)
    show(as_json, found, *lines)
    if solved.against and not as_json:
        hardest_first = sorted(solved.against.items(), key=lambda entry: entry[1].score)
        rows = ([n, f"{s.score:.4f}", f"{s.lower:.6f}", f"{s.upper:.6f}"] for n, s in hardest_first)
        say("")
        print_table(["against", "Nash score", "lower", "upper"], rows)


def _show_chain(
    found: "duel_agents.FoundChain",
    title: str,
    sheet: str,
    against: "dict[str, duel_agents.Score]",
    as_json: bool,
) -> None:
    from duel_agents.search.chains.outlook import OUTLOOKS
    from duel_env.duel.moves import CONVERSIONS

    counters = ((f"the counter of {each.opponent}", each.result) for each in found.counters)
    warn_of_cut_offs([("the chain", found.result), *counters])
    lines = [OUTLOOKS[found.outlook]] if found.outlook else []
    lines += [title, *indented(found.chain), f"It chooses {found.chain.distribution.in_words()}."]
    if bool(found.chain.distribution.charge) != bool(found.chain.distribution.fireball):
        lines.append(CONVERSIONS)
    lines += [f"{sheet} {found.sheet}.", f"The gain is {found.gain}."]
    show(as_json, found.to_json(), *lines, *counter_lines(found.counters), against=against)
