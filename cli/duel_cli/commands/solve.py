"""`duel solve`: the best play for a matchup, among all policies, among chains or among playbooks.

`best-response` and `nash` solve the game exactly, or else *on a grid*: an approximation for large
heroes, which keeps only some of the states. The other commands search.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import duel_agents
from duel_cli import options, output
from duel_cli.matchup_options import ExactPlayerOptions, MatchupOptions, SheetsOnly
from duel_cli.output import show
from duel_cli.sections import Section

if TYPE_CHECKING:
    from duel_env.duel.matchup import Matchup, Player

_Save = Annotated[
    Path | None,
    Section.MAIN.option(
        "--save FILE", f"{options.SAVE_MEANS} It is the hero's agent, which --agent reads."
    ),
    options.OUTPUT,
]


def best_response(
    where: MatchupOptions,
    budget: options.GridLimits,
    who: ExactPlayerOptions,
    method: options.SolverMethod = "auto",
    save: _Save = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Compute perfect play against the opponent, and a policy's regret.

    The best response is the policy that sees the whole state and scores highest against the
    opponent's way of playing. If you name a chain, a playbook or an agent for the hero, its regret
    is given too: how far it scores below the best response.

    Heroes that are too large to solve exactly are solved on a grid, which keeps only some of the
    states. The agent is then strong but not perfect, and the regret is a lower bound.
    """
    from duel_agents.reports.blocks import texts

    matchup, player = who.seat(where.resolver(budget))
    best = duel_agents.best_response(scenario=matchup, method=method, seed=seed, budget=budget)
    found: dict[str, Any] = {"score": best.score, "method": best.method, "states": best.states}
    if isinstance(best, duel_agents.GridResponse):
        figures, lines = _describe_grid_response(best, player, who)
        found |= figures
    else:
        lines = [f"The best response scores {best.score:.6f} (exact, {best.states:,} states)."]
        if player is not None:
            found["regret"] = best.regret(player)
            lines.append(f"The regret of {who.label(player)} is {found['regret']:z.6f}.")
    output.save(save, best.save)
    scoring = "exact" if best.method == "exact" else "simulate"
    against = where.against_each(matchup, best, scoring, seed, budget)
    show(as_json, found, texts(matchup, *lines), against, rules=matchup.rules)


def _describe_grid_response(
    best: "duel_agents.GridResponse", player: "Player", who: ExactPlayerOptions
) -> tuple[dict[str, Any], list[str]]:
    """The JSON entries and the sentences for a response on a grid, which only bounds a regret."""
    figures: dict[str, Any] = {
        "ci95": best.ci95,
        "estimate": best.estimate,
        "fights": best.result.fights,
    }
    lines = [
        f"The best play found scores {best.result}.",
        f"It was solved on a grid of {best.states:,} states, so perfect play scores at least as"
        f" much. The grid's own estimate is {best.estimate:.3f}.",
    ]
    if player is not None:
        lead = best.lead_over(player)
        figures |= {"regret": lead.value, "regret_ci95": lead.ci95}
        least_lead, _ = lead.ci95 or (lead.value, lead.value)
        lines.append(
            f"It leads {who.label(player)} by {lead}, so that policy's regret is at least"
            f" {max(0, least_lead):.3f}."
        )
    return figures, lines


def best_chain(
    where: MatchupOptions,
    budget: options.SearchLimits,
    method: options.Method = "auto",
    counters: options.Counters = True,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Search for the best chain against the opponents that you name.

    It works for heroes of any size. The result is the best chain found, with no proof that none is
    better.
    """
    from duel_agents.rehearsals import simulator
    from duel_env.jit.ahead import compiling_ahead

    with compiling_ahead(simulator, budget.workers):
        matchup = where.resolver(budget).matchup()
        found = duel_agents.best_chain(
            scenario=matchup, method=method, counters=counters, seed=seed, budget=budget
        )
    against = where.against_each(matchup, found.chain, method, seed, budget)
    show(as_json, found.to_json(), found.report(where.title(matchup)), against, rules=matchup.rules)


def robust_chain(
    where: SheetsOnly,
    budget: options.SearchLimits,
    method: options.Method = "auto",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Search for the safest chain, if the opponent may rewrite its own.

    The best chain against one opponent is often easy to counter. This search looks for the chain
    that does best against the worst counter found.
    """
    matchup = where.resolver(budget).matchup()
    where.warn_of_free_opponent()
    found = duel_agents.robust_chain(scenario=matchup, method=method, seed=seed, budget=budget)
    show(as_json, found.to_json(), found.report(where.sides(matchup)), rules=matchup.rules)


def playbook(
    where: MatchupOptions,
    budget: options.SearchLimits,
    lines: options.Lines = options.LINES,
    save: options.SavedPlaybook = None,
    method: options.Method = "auto",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Search for the best playbook: a few if-then rules on life and mana.

    Unlike a chain, a playbook looks at the state of the fight, so it usually scores far higher. The
    score of each shorter playbook is shown too.
    """
    matchup = where.resolver(budget).matchup()
    found = duel_agents.best_playbook(
        lines, scenario=matchup, method=method, seed=seed, budget=budget
    )
    output.save(save, found.playbook.save)
    against = where.against_each(matchup, found.playbook, method, seed, budget)
    show(as_json, found.to_json(), found.report(where.title(matchup)), against, rules=matchup.rules)


def nash(
    where: SheetsOnly,
    budget: options.GridLimits,
    who: ExactPlayerOptions,
    method: options.SolverMethod = "auto",
    save: _Save = None,
    save_opponent: Annotated[
        Path | None,
        Section.MAIN.option(
            "--save-opponent FILE", "Save the opponent's agent, which --opponent-agent reads."
        ),
        options.OUTPUT,
    ] = None,
    tolerance: Annotated[
        float,
        Section.MAIN.option(
            "--tolerance GAP", "Stop once the lower and upper bounds on the score are this close."
        ),
    ] = options.TOLERANCE,
    time_limit: Annotated[
        float,
        Section.MAIN.option(
            "--time-limit SECONDS",
            "Stop improving the equilibrium after this long, and report what was reached.",
        ),
    ] = options.TIME_LIMIT,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Compute the Nash equilibrium, and a policy's undiscounted exploitability.

    In the equilibrium, neither side can gain by playing differently. An exact solve gives proven
    bounds on the hero's score. Heroes that are too large for that are solved on a grid, which gives
    an estimate.

    If you name a chain, a playbook or an agent for the hero, its undiscounted exploitability is
    given too: how far below the equilibrium's score a best response can hold it. The discounted
    exploitability, over both sides, comes from `duel exploitability`.
    """
    matchup, player = who.seat(where.resolver(budget))
    where.warn_of_free_opponent()
    solved = duel_agents.nash(
        tolerance=tolerance,
        time_limit=time_limit,
        scenario=matchup,
        method=method,
        seed=seed,
        budget=budget,
    )
    found = solved.to_json()
    lines = []
    if player is not None:
        figures, line = _describe_exploitability(
            matchup, player, who.label(player), solved, seed, budget
        )
        found |= figures
        lines.append(line)
    output.save(save, solved.hero.save)
    output.save(save_opponent, solved.opponent.save)
    show(as_json, found, solved.report(where.sides(matchup)), after=lines, rules=matchup.rules)


def _describe_exploitability(
    matchup: "Matchup",
    player: "Player",
    label: str,
    solved: "duel_agents.Nash | duel_agents.GridNash",
    seed: int,
    budget: "duel_agents.Budget",
) -> tuple[dict[str, Any], str]:
    """Measure a player against the equilibrium. Returns the JSON entries and the sentence."""
    from duel_agents.evaluation.equilibrium import exploitability_on_grid
    from duel_agents.solver.nash import measure_exploitability

    figures: dict[str, Any]
    if isinstance(solved, duel_agents.GridNash):
        loss = exploitability_on_grid(matchup, player, solved, seed, budget)
        figures = {"exploitability": loss.value, "exploitability_ci95": loss.ci95}
        line = (
            f"The undiscounted exploitability of {label} is about {loss}: the grid's response to"
            " it holds it that far below the score of the equilibrium."
        )
    else:
        gap = measure_exploitability(matchup, player, solved, budget)
        figures = {"exploitability": gap.estimate, "exploitability_bounds": [gap.lower, gap.upper]}
        line = f"The undiscounted exploitability of {label} is {gap}."
    return figures, line
