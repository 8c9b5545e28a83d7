"""Playbooks as the kernels read them: a clause for each test, and one for each line's play."""

from typing import Annotated, Any

import numpy as np

from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.engine.choices import chain_in_force, draw_move
from duel_env.duel.engine.fighter import Fighter
from duel_env.jit.compiling import inlined, kernel
from duel_env.jit.dice import RandomDice
from duel_env.jit.records import Int8, Int32, record_dtype

NO_PLAYBOOK = -1  # In place of a playbook's first clause.


class Clause:
    """The test `low <= terms[left] - terms[right] <= high`, or a play if it has a `line`."""

    probabilities: Annotated[Floats, (np.float64, (4,))]
    low: Int32
    high: Int32
    left: Int8
    right: Int8
    skip: Int8  # From a test that fails to the next line.
    line: Int8  # Counted from 1.


CLAUSE = record_dtype(Clause)


@inlined
def terms_of(me: Fighter, foe: Fighter) -> Any:
    """The values of `conditions.TERMS`, and then 0, from which a plain number is measured."""
    own = me.life, me.mana, np.int32(me.stun_points), np.int32(me.stunned)
    theirs = foe.life, foe.mana, np.int32(foe.stun_points), np.int32(foe.stunned)
    return own + theirs + (np.int32(0),)


@inlined
def passes(terms: Any, test: Clause) -> bool:
    gap: int = terms[test.left] - terms[test.right]
    return (test.low <= gap) & (gap <= test.high)


@inlined
def find_play(me: Fighter, foe: Fighter, clauses: Records, first: int) -> int:
    """The clause that holds the play of the first line whose tests all pass."""
    terms, at = terms_of(me, foe), first
    while not clauses[at].line:
        at += 1 if passes(terms, clauses[at]) else clauses[at].skip
    return at


@inlined
def choose(
    me: Fighter, foe: Fighter, chains: Floats, clauses: Records, first: int, dice: RandomDice
) -> int:
    """A seat's choice. It takes one roll either way, so `else: CHAIN` plays as that chain."""
    if first == NO_PLAYBOOK:
        return draw_move(chains[chain_in_force(me)], dice)
    return draw_move(clauses[find_play(me, foe, clauses, first)].probabilities, dice)


@kernel
def find_lines(fighters: Records, seat: int, clauses: Records, lines: Ints) -> None:
    """The line, counted from 0, that one playbook plays in each fight."""
    for i in range(len(fighters)):
        play = find_play(fighters[i, seat], fighters[i, 1 - seat], clauses, 0)
        lines[i] = clauses[play].line - 1
