"""The comparison of a benchmark's policies as a table, as rows of a CSV file, and as a figure."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from duel_agents.reports.blocks import WHAT_A_SCORE_IS, Block, Heading, Table, aside
from duel_agents.reports.charts import label, labels, new_figure
from duel_agents.stats import span
from duel_training.runs.plain_names import plain_name
from duel_training.sweeps.comparison import Interval, Kind, Player

NO_FIGURE = "-"
EXPLOITABILITY = "discounted exploitability"  # Self-play is benchmarked only on levels.

# A colour and a marker for each kind, so that the figure can also be read in black and white.
_STYLES: dict[Kind, tuple[str, str]] = {
    "your chain": ("#cc79a7", "s"),
    "baseline": ("#6b7380", "^"),
    "learned chain": ("#0072b2", "D"),
    "agent": ("#d55e00", "o"),
    "best response": ("black", "*"),
}
_ROW_HEIGHT = 0.26  # Inches, as are the next two.
_PANEL_MARGIN = 0.5
_CAPTION_LINE = 0.15


def comparison_blocks(players: Sequence[Player], *, self_play: bool) -> list[Block]:
    """The table, and the sentences that a reader of it needs."""
    gap = EXPLOITABILITY if self_play else "regret"
    scenarios = {player.scenario for player in players}
    rows = [
        {
            "scenario": player.scenario if len(scenarios) > 1 else NO_FIGURE,
            "policy": _shown_name(player),
            "seeds": str(len(player.seed_scores) or NO_FIGURE),
            "score": f"{player.score:.4f}",
            "95% confidence interval": span(player.ci95) if player.ci95 else "exact",
            gap: _regret_text(player),
            "chain": player.chain or NO_FIGURE,
        }
        for player in players
    ]
    table = table_of(rows, words=("scenario", "policy", "chain"))
    title = Heading(scenarios.pop() if len(scenarios) == 1 else "The policies on each scenario")
    return [title, table, *map(aside, _notes(players, self_play=self_play))]


def table_of(rows: Sequence[dict[str, str]], words: Sequence[str]) -> Table:
    """A table of the columns in which some row has a figure. `words` name those set flush left."""
    columns = rows[0] if rows else ()
    header = [name for name in columns if any(row[name] != NO_FIGURE for row in rows)]
    flush_left = [number for number, name in enumerate(header) if name in words]
    return Table(header, [[row[name] for name in header] for row in rows], flush_left)


def _shown_name(player: Player) -> str:
    """Our own baselines go by their plain names. The CSV file keeps their stored labels."""
    return plain_name(player.name) if player.kind == "baseline" else player.name


def _regret_text(player: Player) -> str:
    if player.regret is None:
        return NO_FIGURE
    return f"≥ {player.regret:z.4f}" if player.is_lower_bound else f"{player.regret:z.4f}"


def _notes(players: Sequence[Player], *, self_play: bool) -> list[str]:
    notes = [f"{WHAT_A_SCORE_IS}."]
    if self_play:
        notes = [
            "Each score is against a best response, on average over playing the hero and the"
            " opponent, with rewards discounted. Discounted exploitability is 0.5 minus that score."
        ]
    elif any(each.regret is not None for each in players):
        notes.append("Regret is the score of perfect play minus the policy's.")
    if any(each.is_lower_bound for each in players):
        notes.append(
            "Where the heroes are too large to solve exactly, the best play was found on a coarse"
            " grid of life and mana. Perfect play scores at least as much, so a regret marked ≥ is"
            " a lower bound, apart from sampling error."
        )
    if any(len(each.seed_scores) > 1 for each in players):
        notes.append(
            "A trained policy's score is the mean over its seeds, with Student's t interval."
        )
    if any(len(each.seed_scores) == 1 for each in players):
        notes.append("With one seed, a row does not show how much another seed would change it.")
    if any(each.kind == "learned chain" for each in players):
        notes.append(
            "For a chain from RL, PPO tunes a chain that starts from the move frequencies of the"
            " agent in brackets. The chain shown is that of the median seed, or the lower of two."
        )
    return notes


def comparison_rows(players: Sequence[Player]) -> list[dict[str, Any]]:
    """A row for each player, for `comparison.csv`."""

    def ends(name: str, interval: Interval | None) -> dict[str, float | None]:
        low, high = interval or (None, None)
        return {f"{name}_low": low, f"{name}_high": high}

    return [
        {
            "scenario": player.scenario,
            "player": player.name,
            "kind": player.kind,
            "seeds": len(player.seed_scores) or None,
            "score": player.score,
            **ends("score", player.ci95),
            "regret": player.regret,
            **ends("regret", player.regret_ci95),
            "regret_is_lower_bound": None if player.regret is None else int(player.is_lower_bound),
            "chain": player.chain,
        }
        for player in players
    ]


def comparison_chart(players: Sequence[Player]) -> Figure:
    """A panel for each scenario, with each player's score, its interval and its seeds."""
    panels = [list(own) for _, own in groupby(players, key=lambda player: player.scenario)]
    heights = [_PANEL_MARGIN + _ROW_HEIGHT * len(own) for own in panels]
    figure = new_figure(width=6.4, height=sum(heights) + _PANEL_MARGIN + _CAPTION_LINE)
    grid = figure.subplots(nrows=len(panels), squeeze=False, height_ratios=heights)
    for axes, own in zip(grid[:, 0], panels, strict=True):
        _draw_panel(axes, own)
    figure.supxlabel(
        "score: the chance of a win plus half that of a draw\n"
        "lines: 95% confidence intervals; ticks: seeds",
        size="small",
    )
    return figure


def _draw_panel(axes: Axes, players: Sequence[Player]) -> None:
    for row, player in enumerate(players):
        colour, marker = _STYLES[player.kind]
        if player.kind == "best response":
            axes.axvline(player.score, color="0.4", lw=0.8, ls=":")
        if player.ci95:
            axes.hlines(row, *player.ci95, color=colour, lw=1.6)
        if len(player.seed_scores) > 1:
            axes.vlines(player.seed_scores, row - 0.34, row + 0.34, color=colour, lw=0.7)
        axes.plot(player.score, row, marker, color=colour, ms=6, clip_on=False)
    rows = range(len(players))
    axes.set_yticks(rows, labels(list(map(_shown_name, players)), width=36))
    axes.set(xlim=(0, 1), ylim=(len(players) - 0.5, -0.5), axisbelow=True)
    axes.set_title(label(players[0].scenario, width=44), size="medium")
    axes.grid(color="0.92")
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0, pad=7)
    # The figures stand in a column on the right, so that the picture is the table too.
    figures = axes.secondary_yaxis("right")
    figures.set_yticks(rows, list(map(_score_text, players)))
    figures.spines["right"].set_visible(False)
    figures.tick_params(length=0, pad=8, labelsize="small")


def _score_text(player: Player) -> str:
    if player.ci95 is None:
        return f"{player.score:.3f}"
    return f"{player.score:.3f} ({span(player.ci95, digits=3)})"
