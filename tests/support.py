"""Heroes and helpers that the tests share."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from duel_agents import Budget
from duel_env import Chain, Hero, Playbook, Power, Rules
from duel_env.duel.playbooks.conditions import TERMS, Condition
from duel_env.duel.rules import HOUSE_RULES, Number
from duel_env.jit.dice import SCRIPTED_DICE

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
CASES = FIXTURES / "cases"
DUEL = [sys.executable, "-m", "duel_cli"]
# For the tests that are about something other than a search's quality.
QUICK = Budget(fights=10_000, search_turns=2_000_000, export_steps=64)
THREE_LINES = "if mana <= 7 and opponent_mana >= 4: def\nif opponent_mana = 0: att\nelse: boule"
SMALLEST_LEVELS = [1000000000046, 1000000000064]  # Of the easy test set for exploitability.
NASTY_NAMES = ["<script>alert(1)</script>", "[bold]x", "=1+1", "$x^$", "../x", "a\x1b[2J\x07\rb"]


def reference(name):
    """Values from a separate implementation of the rules."""
    return json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_text())


def level_numbers(difficulty, split="test", small=False):
    from duel_agents.evaluation.levels.sets import choose_levels

    return list(choose_levels(difficulty, split=split, small=small).games)


def hero(*powers, **changes):
    sheet = {"name": "A", "hp": 30, "attack": 6, "damage": 4, "armour": 2, "max_mana": 20}
    sheet |= {"mana_speed": 5, "behaviour": "att(25%) def(33%) charge(50%) boule(100%)"}
    return Hero(**sheet | changes, powers=powers)


def small(*powers, **changes):
    sheet = {"hp": 7, "attack": 3, "damage": 2, "max_mana": 3, "mana_speed": 2}
    return hero(*powers, **sheet | changes)


SMALL = {
    "hero": small(name="Imp", behaviour="def(40%) att(30%) charge(50%)"),
    "opponent": small("stunner", name="Elf", behaviour="boule(40%) charge(60%) att(20%)"),
}

_TINY = {"hp": [5, 8], "damage": [1, 3], "max_mana": [2, 3], "mana_speed": [1, 3], "powers": [0, 3]}
TINY = {"hero": _TINY, "opponent": _TINY}  # Levels that solve in an instant.

_GIANT = {"hp": 1_500, "damage": 3, "max_mana": 10, "behaviour": "att(100%)"}
LONG_FIGHT = {
    "hero": hero(name="Ogre", attack=9, **_GIANT),
    "opponent": hero(name="Troll", attack=3, **_GIANT),
}


def sampling_error(chance, fights):
    """Four and a half standard errors, and a little for chances near 0."""
    return 4.5 * (chance * (1 - chance) / fights) ** 0.5 + 3 / fights


def run_duel(*arguments, **options):
    command = [*DUEL, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=240, **options)


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


class Fixed:
    """A Policy with the same chances in every state, which notes the size of each batch."""

    observation = "basic"

    def __init__(self, *chances):
        self.chances = chances
        self.batches = []

    def probabilities(self, observations):
        self.batches.append(len(observations))
        return np.tile(self.chances, (len(observations), 1))


whole_chains = st.builds(
    lambda moves, percents: Chain(tuple(zip(moves, percents, strict=False))),
    st.permutations(range(4)),
    st.lists(st.integers(0, 100), min_size=1, max_size=4).filter(any),
)


def playbooks(most):
    term, number = st.sampled_from(TERMS), st.integers(-most // 2, most)
    operator = st.sampled_from(["<=", ">=", "=", "<", ">"])
    tests = st.lists(
        st.builds(Condition, term, operator, number, st.none() | term), min_size=1, max_size=3
    )
    lines = st.lists(st.tuples(tests, whole_chains), max_size=5)
    return st.builds(lambda above, last: Playbook((*above, ((), last))), lines, whole_chains)


def any_hero(most):
    stat = st.integers(1, most)
    powers = st.frozensets(st.sampled_from(Power), max_size=5)
    return st.builds(
        Hero,
        st.just("H"),
        stat,
        stat,
        st.integers(0, most),
        st.integers(1, 3),
        stat,
        stat,
        whole_chains,
        powers,
    )


def _any_value(rule):
    if not isinstance(rule, Number):
        return st.sampled_from(rule.readings)
    return st.integers(rule.low, 10) | st.integers(rule.low, rule.high)


any_rules = st.builds(Rules, **{name: _any_value(rule) for name, rule in HOUSE_RULES.items()})


def scripted_dice(rolls):
    """Dice that show `rolls` in order. For a `chance`, 1 is yes and 0 is no."""
    dice = np.zeros(1, SCRIPTED_DICE)
    dice["script"][0, : len(rolls)] = rolls
    dice["length"] = len(rolls)
    return dice
