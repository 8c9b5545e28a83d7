"""`duel solve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from duel_cli import options
from duel_cli.matchup_options import MatchupOptions
from duel_cli.output import print_counters, print_json, say, warn, warn_if_stalled

if TYPE_CHECKING:
    from duel_agents import FoundChain

_Save = Annotated[
    Path | None,
    Option("--save", "--out", metavar="FILE", help="Save the hero's agent, for --agent."),
]


def best_response(
    where: MatchupOptions,
    budget: options.SolverLimits,
    chain: options.ChainText = None,
    agent: options.Agent = None,
    greedy: options.Greedy = None,
    save: _Save = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """The best play that sees the state. With --chain or --agent, its regret too."""
    import duel_agents
    from duel_env.common.writing import check_writable

    check_writable(save)
    matchup, player = where.lineup(budget).with_player(chain, agent, greedy)
    best = duel_agents.best_response(scenario=matchup, budget=budget)
    found: dict[str, Any] = {"score": best.score, "method": "exact", "states": best.states}
    lines = [matchup, f"The best response scores {best.score:.6f} (exact, {best.states:,} states)."]
    if player is not None:
        found["regret"] = best.regret(player)
        lines.append(f"The regret of {agent or player} is {found['regret']:z.6f}.")
    if save is not None:
        best.save(save)
    _print(found, lines, as_json)


def best_chain(
    where: MatchupOptions,
    budget: options.DuelLimits,
    method: options.Method = "auto",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """The best chain that a global search finds, for heroes of any size."""
    import duel_agents

    matchup = where.lineup(budget).matchup()
    found = duel_agents.best_chain(scenario=matchup, method=method, seed=seed, budget=budget)
    _print_chain(found, f"{matchup}: the best chain found scores {found.result}.", as_json)


def robust_chain(
    where: MatchupOptions,
    budget: options.DuelLimits,
    method: options.Method = "auto",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """The safest chain found, if the opponent may rewrite its own."""
    import duel_agents

    matchup = where.lineup(budget).matchup()
    found = duel_agents.robust_chain(scenario=matchup, method=method, seed=seed, budget=budget)
    title = (
        f"{matchup}: the safest chain found scores {found.result} against its worst counter found."
    )
    _print_chain(found, title, as_json)


def nash(
    where: MatchupOptions,
    budget: options.SolverLimits,
    chain: options.ChainText = None,
    agent: options.Agent = None,
    greedy: options.Greedy = None,
    save: _Save = None,
    save_opponent: Annotated[
        Path | None, Option(metavar="FILE", help="Save the other agent.")
    ] = None,
    tolerance: Annotated[
        float, Option(metavar="GAP", help="Stop with bounds this close.")
    ] = options.TOLERANCE,
    time_limit: Annotated[
        float, Option(metavar="SECONDS", help="Then certify what there is.")
    ] = options.TIME_LIMIT,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """The equilibrium, with bounds. With --chain or --agent, its exploitability too."""
    import duel_agents
    from duel_env.common.writing import check_writable

    check_writable(save)
    check_writable(save_opponent)
    matchup, player = where.lineup(budget).with_player(chain, agent, greedy)
    how: dict[str, Any] = {"scenario": matchup, "budget": budget}
    solved = duel_agents.nash(tolerance=tolerance, time_limit=time_limit, **how)
    if not solved.converged:
        warn(f"the bounds are still {solved.upper - solved.lower:.2g} apart")
    found = {name: getattr(solved, name) for name in ("score", "lower", "upper", "converged")}
    bounds = f"lower {solved.lower:.6f}, upper {solved.upper:.6f}"
    lines = [matchup, f"The Nash score is about {solved.score:.4f} (exact bounds: {bounds})."]
    if player is not None:
        found["exploitability"] = duel_agents.exploitability(player, equilibrium=solved, **how)
        lines.append(f"The exploitability of {agent or player} is {found['exploitability']:.4f}.")
    for path, solved_agent in ((save, solved.hero), (save_opponent, solved.opponent)):
        if path is not None:
            solved_agent.save(path)
    _print(found, lines, as_json)


def _print(found: dict[str, Any], lines: list[Any], as_json: bool) -> None:
    if as_json:
        print_json(found)
    else:
        say(*lines)


def _print_chain(found: "FoundChain", title: str, as_json: bool) -> None:
    warn_if_stalled(found.result)
    _print(found.to_json(), [title, "", f"    {found.chain}", ""], as_json)
    if not as_json:
        print_counters(found.counters)
