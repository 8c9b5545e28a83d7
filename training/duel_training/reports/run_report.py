"""A run's report, built from its results alone.

A run is one training, with the folder that holds its files. A report is made of blocks (text,
tables and pictures), which can be printed or saved as a page. `Details` holds what follows the main
answer, and `PageOnly` what only the page shows.

Each kind of run has an `_on_` function: one matchup (a hero and its opponents), a skirmish (a fight
between teams), levels (generated duels), and self-play on levels. A chain is a policy of fixed move
probabilities, and a playbook is a short list of if-then lines. A hero's sheet is its stats, its
powers and its own chain.
"""

from functools import partial
from itertools import groupby
from typing import Any, TypeVar

from duel_agents.reports.blocks import (
    WHAT_A_SCORE_IS,
    Block,
    Card,
    Cell,
    Details,
    Heading,
    Log,
    PageOnly,
    Panels,
    Picture,
    Script,
    Table,
    Text,
    aside,
    score_cells,
    score_header,
    texts,
)
from duel_agents.reports.report import Report
from duel_agents.reports.sheets import sheet_blocks
from duel_agents.reports.subjects.exploitability import breakdown
from duel_agents.reports.subjects.playbook import line_table
from duel_agents.scores import VISIBLE_SHARE, Score, percent
from duel_agents.search.chains.best_chain import CounterChain
from duel_env import Hero
from duel_env.common.text import quote
from duel_env.common.writing import write_file
from duel_training.reports.answer import (
    AGENT,
    CHAINS,
    PERFECT,
    SHEETS,
    answer,
    main_scores,
    safety,
    scored,
)
from duel_training.reports.level_charts import (
    exploitability_chart,
    exploitability_curve,
    regret_chart,
    spread_chart,
)
from duel_training.reports.run_charts import curve_chart, landscape_chart, move_chart, scores_chart
from duel_training.runs.description import Opponent
from duel_training.runs.folder import RunFolder
from duel_training.runs.plain_names import UNIFORM_RANDOM, plain_name, row_name
from duel_training.runs.results import (
    DuelResults,
    Finished,
    LevelResults,
    Results,
    SelfPlayResults,
    SkirmishResults,
)
from duel_training.runs.rows import Label, given_rows, score_of
from duel_training.runs.storage import write_model

R = TypeVar("R", bound=Finished)

_INTERVAL = "95% confidence interval"
_UNSEEN = "The agent never trained on these test levels."
_HOW_TO_READ = aside(f"{WHAT_A_SCORE_IS}. It is exact, or has its {_INTERVAL} in brackets.")


def publish(folder: RunFolder, results: R) -> R:
    """Save a run's report and its results, which go last: they mark the run as finished."""
    write_file(folder.report, report_of_run(results).html())
    write_model(folder.results, results)
    return results


def report_of_run(results: Any) -> Report:
    """The report of any kind of finished run, from its results alone."""
    if isinstance(results, LevelResults):
        blocks = _on_levels(results)
    elif isinstance(results, SelfPlayResults):
        blocks = _on_self_play(results)
    elif isinstance(results, DuelResults):
        blocks = _on_a_matchup(results)
    else:
        blocks = _on_a_skirmish(results)
    if results.wrapper is not None:
        told = f"The agent learned through the wrapper {quote(results.wrapper)}."
        blocks.insert(1, Text(f"{told} Every score is that of the true game, without it."))
    subtitle = f"{results.algo}, {results.steps:,} steps"
    if results.stopped_early:
        subtitle += " (stopped early, as the score had levelled off)"
    return Report(results.title, blocks, results.warnings, subtitle)


def _on_a_matchup(results: DuelResults) -> list[Block]:
    details = [
        aside("The original game accepts only chains, not playbooks."),
        *line_table(results.playbook_lines),
        *_sheets(results),
        *_comparison(results),
        *_other_chains(results),
        _stages(results),
        PageOnly([*_curve(results), *_moves(results), *_landscape(results), *_sample(results)]),
    ]
    return [
        scores_picture(results),
        *answer(results),
        *_asked_for(results),
        *safety(results),
        _HOW_TO_READ,
        Details(details),
    ]


def _asked_for(results: DuelResults) -> list[Block]:
    """The scores of the user's own chains, and those against the opponents that were held out."""
    compared = [
        f"Your chain {quote(row.label)} scores {scored(row.result)}."
        for row in given_rows(results.rows)
    ]
    held_out = [
        f"Against {each.opponent}, which it never trained on, the agent scores"
        f" {scored(each.agent)}, and the chain {scored(each.chain)}."
        for each in results.held_out
    ]
    return texts(*compared, *held_out)


def _other_chains(results: DuelResults) -> list[Block]:
    """The solver's chain, which only older results have, and the counters of a pool."""
    told = []
    solvers = results.row(Label.BEST_CHAIN)
    if solvers is not None:
        told.append(f"The solver's best chain found is {solvers.chain}.")
    if len(results.counters) > 1:
        told += [str(CounterChain(**dict(counter))) for counter in results.counters]
    return texts(*told)


def _stages(results: DuelResults) -> Table:
    """A table of the candidate chains, by how each was found."""
    rows = [
        [plain_name(stage.label), stage.chain, f"{stage.result.score:.3f}", stage.result.interval]
        for stage in results.stages
    ]
    return Table(["how it was found", "chain", "score", _INTERVAL], rows, words=(0, 1))


def _on_a_skirmish(results: SkirmishResults) -> list[Block]:
    chains = "\n".join(f"{unit}: {chain}" for unit, chain in results.chains_by_unit)
    scores = _main_scores(results)
    return [
        scores_picture(results),
        Text(f"With their own chains, the allies score {scored(scores[SHEETS])}."),
        Text(f"These chains, found by a search, score {scored(scores[CHAINS])}:"),
        Script(chains),
        Text(f"The trained agent scores {scored(scores[AGENT])}."),
        aside(f"{WHAT_A_SCORE_IS}. Its {_INTERVAL} is in brackets."),
        Details([*_comparison(results), PageOnly([*_curve(results), *_sample(results)])]),
    ]


def _main_scores(results: Any) -> dict[str, Score]:
    """The bars of the picture that opens the report, by name."""
    if isinstance(results, DuelResults):
        # The quotes set a user's label apart from our own names.
        compared = {f"“{row.label}”": row.result for row in given_rows(results.rows)}
        return compared | main_scores(results)
    if isinstance(results, LevelResults):
        perfect = Score.exact(results.test.optimum, 1 - results.test.optimum)
        return _level_baselines(results) | {AGENT: results.test.result, PERFECT: perfect}
    return {
        SHEETS: score_of(results.rows, Label.SHEETS),
        CHAINS: score_of(results.rows, Label.EXPORTED_CHAINS),
        AGENT: score_of(results.rows, Label.AGENT),
    }


def _level_baselines(results: LevelResults) -> dict[str, Score]:
    return {plain_name(label): score for label, score in results.baselines.items()}


def scores_picture(results: Any) -> Picture:
    """The picture that opens the report of any kind of run."""
    if isinstance(results, SelfPlayResults):
        description = "The discounted exploitability on each level"
        return Picture(partial(exploitability_chart, results), description)
    return Picture(partial(scores_chart, _main_scores(results), results.title), "The main scores")


def _on_levels(results: LevelResults) -> list[Block]:
    best = results.test.optimum
    rows = [
        [name, f"{each.score:.3f}", each.interval, f"{best - each.score:z.3f}"]
        for name, each in (_level_baselines(results) | {"agent": results.test.result}).items()
    ]
    rows.append(["perfect play", f"{best:.3f}", "exact", "0.000"])
    curve = Picture(partial(regret_chart, results), "The mean regret, as training goes on")
    return [
        scores_picture(results),
        *results.test.answer(),
        Text(_UNSEEN),
        aside(f"{WHAT_A_SCORE_IS}. Regret is the score of perfect play minus the agent's."),
        Details([Table(["policy", "score", _INTERVAL, "regret"], rows)]),
        *([curve] if results.curve else []),
        Picture(
            partial(spread_chart, results.test), "The score on each level, beside perfect play's"
        ),
        Details(results.test.report().pick("breakdown")),
    ]


def _on_self_play(results: SelfPlayResults) -> list[Block]:
    test = results.test.report()
    uniform = results.even_odds.mean_exploitability
    baseline = f"On them, the {UNIFORM_RANDOM} has a discounted exploitability of {uniform:.4f}."
    curve = Picture(
        partial(exploitability_curve, results), "Discounted exploitability as training goes on"
    )
    return [
        scores_picture(results),
        *test.pick("answer"),
        Text(f"{_UNSEEN} {baseline}"),
        *test.pick("meaning"),
        *([PageOnly([Heading("Learning curve"), curve])] if results.curve else []),
        Details([PageOnly([Heading("Each level")]), *breakdown(results.test)]),
    ]


def _comparison(results: Results) -> list[Block]:
    """The table of all the policies, grouped by kind, with its notes."""
    has_regret = any(row.regret is not None for row in results.rows)
    lines: list[list[object]] = []
    for kind, rows in groupby(results.rows, lambda row: row.kind):
        lines.append([kind])
        for row in rows:
            regret = [f"{row.regret:z.3f}"] if has_regret else []
            name = Cell(row_name(row, results.rows), row.chain or "")
            lines.append([name, *score_cells(row.result), *regret])
    header = ["policy", *score_header()]
    method = "Each score is exact."
    if any(row.result.method == "simulate" for row in results.rows):
        method = f"Each score comes from {results.fights} simulated fights."
    if has_regret:
        header.append("regret")
        method += " Regret is the best response's exact score minus the row's exact score"
        method += "." if results.max_turns is None else ", both with no turn limit."
    heading = PageOnly([Heading("Comparison")])
    return [heading, Table(header, lines), aside(method), *texts(*results.notes)]


def _curve(results: Results) -> list[Block]:
    if not results.curve:
        return []
    picture = Picture(partial(curve_chart, results), "The agent's score against the steps")
    cut = max(point.cut_off for point in results.curve)
    notes = _cut_off_note("At a point of this curve", cut)
    if isinstance(results, DuelResults) and results.help is not None:
        notes.append(aside("The curve ends before the agent had help."))
    return [Heading("Learning curve"), picture, *notes]


def _moves(results: DuelResults) -> list[Block]:
    """The pictures of the agent's likeliest move by both manas."""
    told = (
        "The colour is the agent's likeliest move at each amount of its own and its opponent's"
        " mana. This is against the first opponent, with no one stunned."
    )
    if results.move_maps and results.move_maps[0].met:
        told += (
            f" A faded cell never came up in {results.move_maps[0].fights:,} of the agent's fights"
            " (with about this much life on each side), so its move there means little."
        )
    maps = [Picture(partial(move_chart, each), "The agent's moves") for each in results.move_maps]
    return [Heading("The agent's moves"), aside(told), Panels(maps)]


def _landscape(results: DuelResults) -> list[Block]:
    """The heat map of the scores of the chains around the exported one."""
    landscape = results.landscape
    widest_margin = 1.96 * 0.5 / landscape.fights**0.5  # A score's deviation is at most 0.5.
    told = (
        f"Each cell is a chain, simulated for {landscape.fights:,} fights or more. Its score is"
        f" accurate to ±{widest_margin:.2f} ({_INTERVAL}). The star is the exported chain."
    )
    picture = Picture(partial(landscape_chart, landscape, results.chain), "The chains around it")
    notes = _cut_off_note("In a cell", landscape.cut_off)
    return [Heading("Scores around the chain"), aside(told), *notes, picture]


def _sample(results: Results) -> list[Block]:
    return [Heading("A sample fight of the agent"), Log("\n\n".join(results.sample_fight))]


def _cut_off_note(where: str, share: float) -> list[Block]:
    """A note that some fights were truncated, if they were enough to show in a score."""
    if share < VISIBLE_SHARE:
        return []
    told = f"{where}, up to {percent(share)} of the fights were truncated and count as draws."
    return [aside(told)]


def _sheets(results: DuelResults) -> list[Block]:
    """A card for the hero and for each opponent. Results made without their run have none."""
    if results.description is None:
        return []
    plan = results.description.plan
    cards = [Card(plan.hero.name, _sheet(plan.hero, role="hero"))]
    for opponent in plan.opponents:
        blocks = _sheet(opponent.hero, role="opponent") + _player_of(opponent)
        cards.append(Card(opponent.hero.name, blocks))
    return [PageOnly([Heading("The heroes"), Panels(cards)])]


def _sheet(hero: Hero, *, role: str) -> list[Block]:
    return [aside(role), *sheet_blocks(hero), *texts(f"Chain: {hero.behaviour}")]


def _player_of(opponent: Opponent) -> list[Block]:
    """Nothing, if the opponent played its own chain."""
    if opponent.playbook:
        return [Text("Played by:"), Script(str(opponent.playbook))]
    return texts(f"Played by a {opponent.played_by}") if opponent.played_by else []
