"""A duel's Nash equilibrium: exact, with its bounds, or on a grid.

A grid keeps only some lives and manas, for heroes that are too large to solve exactly.
"""

from duel_agents.evaluation.equilibrium import GridNash
from duel_agents.reports.blocks import Table, texts
from duel_agents.reports.report import Report, Sections
from duel_agents.solver.nash import Nash


def report(found: Nash, title: str) -> Report:
    """The Nash score with its bounds, and a warning if those have not converged."""
    bounds = f"lower {found.lower:.6f}, upper {found.upper:.6f}"
    score = f"{found.score:.4f} (exact bounds: {bounds})"
    told = f"At the Nash equilibrium, the hero scores about {score}."
    hardest_first = sorted(found.against.items(), key=lambda entry: entry[1].score)
    rows = [
        [name, f"{each.score:.4f}", f"{each.lower:.6f}", f"{each.upper:.6f}"]
        for name, each in hardest_first
    ]
    sections: Sections = {
        "answer": texts(title, told),
        "opponents": [Table(["against", "equilibrium score", "lower", "upper"], rows)]
        if rows
        else [],
    }
    gap = f"the bounds are still {found.upper - found.lower:.2g} apart"
    return Report.of_sections(title, sections, [] if found.converged else [gap])


def report_on_grid(found: GridNash, title: str) -> Report:
    """The simulated score of a grid's equilibrium, beside the grid's own estimate."""
    told = [
        f"When both sides play an approximate equilibrium, the hero scores {found.result}.",
        "It was solved on a coarse grid of life and mana, whose own estimate is"
        f" {found.estimate:.3f}. Neither figure is exact, and a grid proves no bounds.",
    ]
    hardest_first = sorted(found.against.items(), key=lambda entry: entry[1])
    rows = [[name, f"{estimate:.3f}"] for name, estimate in hardest_first]
    sections: Sections = {
        "answer": texts(title, *told),
        "opponents": [Table(["against", "the grid's estimate"], rows)] if rows else [],
    }
    return Report.of_sections(title, sections)
