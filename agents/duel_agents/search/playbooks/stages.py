"""The schedule of the search for the strongest playbook: a multi-start local search, in stages.

Starts of several kinds climb a little. In each stage the playbooks of each length then race, and
the best climb on. A last race picks each length's winner, which is pruned.

A playbook is a decision list: the first of its lines whose tests on the state all hold chooses the
move. Its length is its number of lines. A climb is a run of the local search, a race ranks
playbooks by successive halving, and pruning removes the parts that earn nothing. The teacher is the
solver's best response, which some starts imitate first.
"""

from collections.abc import Sequence

import numpy as np

from duel_agents.search.chains.geometry import SINGLE_MOVES
from duel_agents.search.playbooks.edits import complexity, shorter_edits
from duel_agents.search.playbooks.imitation import Imitation
from duel_agents.search.playbooks.local_search import Climb, LocalSearch
from duel_agents.search.playbooks.pruning import prune
from duel_agents.search.playbooks.settings import IMITATION, STRENGTH, Stage
from duel_env import Playbook
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.duel.playbooks.playbook import always


def search_each_length(
    search: LocalSearch, one_line: Playbook, teacher: Imitation | None, lines: int
) -> list[Playbook]:
    """Run the whole schedule.

    Args:
        search: The local search, whose goal is strength.
        one_line: The best chain found, as a playbook.
        teacher: The goal of imitating the best response, if that is known.
        lines: The greatest length.

    Returns:
        The best playbook found of at most 1 line, of at most 2, and so on.
    """
    with progress(tr("Searching playbooks"), len(STRENGTH.stages) + 2) as advance:
        search.watch_opponents([one_line, *map(always, SINGLE_MOVES)])
        known = [*_first_climbs(search, one_line, teacher, lines), one_line]
        advance(1)
        for stage in STRENGTH.stages:
            search.watch_opponents(known[:lines])
            known = [*_run_stage(search, stage, known, lines), one_line]
            advance(1)
        return _finals(search, known, lines)


def _first_climbs(
    search: LocalSearch, one_line: Playbook, teacher: Imitation | None, lines: int
) -> list[Playbook]:
    """Short climbs for each length: from the teacher, from `one_line`, and from single moves."""

    def climb(job: tuple[int, int], generator: np.random.Generator) -> Playbook:
        length, number = job
        if teacher is not None and number % STRENGTH.taught_every == 0:
            return _climb_from_teacher(search, teacher, length, generator)
        single_move = SINGLE_MOVES[(length + number) % len(SINGLE_MOVES)]
        plan = Climb(
            start=one_line if number == 1 else always(single_move),
            most_lines=length,
            steps=STRENGTH.start_steps + length,
            step_share=STRENGTH.start_share,
            shaping=STRENGTH.start_shaping,
        )
        return search.climb(plan, generator)

    jobs = []
    for length in range(lines, 1, -1):
        starts = STRENGTH.longest_starts if length == lines else STRENGTH.shorter_starts
        jobs += [(length, number) for number in range(search.scaled(starts))]
    return search.in_parallel(climb, jobs)


def _climb_from_teacher(
    search: LocalSearch, teacher: Imitation, length: int, generator: np.random.Generator
) -> Playbook:
    """Climb towards the best response's moves, and from there towards a higher score."""
    imitating = Climb(
        start=teacher.first_fit(length, generator),
        most_lines=length,
        steps=IMITATION.start_steps,
        step_share=STRENGTH.start_share,
    )
    improving = Climb(
        start=search.with_goal(teacher).climb(imitating, generator),
        most_lines=length,
        steps=length,
        step_share=STRENGTH.start_share,
        shaping=STRENGTH.taught_shaping,
    )
    return search.climb(improving, generator)


def _run_stage(
    search: LocalSearch, stage: Stage, known: Sequence[Playbook], lines: int
) -> list[Playbook]:
    """The playbooks that the best of `known` climb to, the longest first."""

    def race(length: int, generator: np.random.Generator) -> list[Playbook]:
        return search.race(_entries(known, length), generator, share=STRENGTH.stage_race_share)

    lengths = range(lines, 0, -1)
    climbs = []
    for length, ranked in zip(lengths, search.in_parallel(race, lengths), strict=True):
        climbers = stage.longest_climbers if length == lines else 1
        climbs += [
            Climb(
                start=start,
                most_lines=length,
                steps=stage.steps,
                step_share=stage.step_share,
                shaping=stage.shaping,
            )
            for start in ranked[:climbers]
        ]
    return search.in_parallel(search.climb, climbs)


def _entries(known: Sequence[Playbook], length: int) -> list[Playbook]:
    """The playbooks of that length, some made by dropping a line, and a few shorter ones."""
    entries = [each for each in known if len(each.lines) == length]
    longer = [each for each in known if len(each.lines) == length + 1]
    for playbook in longer[: STRENGTH.longer_entries]:
        entries += map(Playbook, shorter_edits(playbook.lines))
    shorter = [each for each in known if len(each.lines) < length]
    shorter.sort(key=lambda each: -complexity(each.lines))
    return entries + shorter[: STRENGTH.shorter_entries]


def _finals(search: LocalSearch, known: Sequence[Playbook], lines: int) -> list[Playbook]:
    """The pruned winner for each length, the shortest first."""

    def final(length: int, generator: np.random.Generator) -> Playbook:
        finalists = [each for each in known if len(each.lines) <= length]
        winner = search.race(finalists, generator, share=STRENGTH.final_share)[0]
        return prune(search, winner, generator, share=STRENGTH.pruning_share)

    longest_first = search.in_parallel(final, range(lines, 0, -1))
    return longest_first[::-1]
