import warnings

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from duel_env import Chain, InputError, InputWarning, load_chains
from duel_env.skirmish import SkirmishChain
from support import whole_chains

CLEAN = "boule(40%) charge(36%) def(5.5%) att(30%)"


def test_the_distribution_of_the_games_own_example():
    weights = np.array([0.6 * 0.64 * 0.95 * 0.3, 0.6 * 0.64 * 0.05, 0.6 * 0.36, 0.4])
    chain = Chain.parse("boule(40%) charge(36%) def(5%) att(30%)")
    assert chain.distribution == pytest.approx(weights / weights.sum())
    assert Chain.parse("att(50%) def(50%) att(100%)").distribution == (0.75, 0.25, 0, 0)


@pytest.mark.parametrize(
    "typed",
    [
        "Boule (40 %), charge(36%) > déf(5,5%) ; ATT(30%)",
        "boule\u00a0(40\u202f%)\u00a0charge(36%)\r\ndef(5.5%)\n\tatt(30%)\n",
        "Boule de feu (40%) -> Charge (36%) → Défense (5,5%) / Attaque (30%).",
        "fireball(40) charge(36) defend(5.5) attack(30)",
        "boule(40%)charge(36%)def(5.50%)att(030%)",
        "boule 40%, charge: 36 %, def 5,5%, att=30",
        "« boule（40％） \u200bcharge(36%) de\u0301f(5.5%) att(30)% »",
    ],
)
def test_chains_as_typed(typed):
    assert str(Chain.parse(typed)) == CLEAN


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("att(150%)", "from 0 to 100, not 150"),
        ("att(-5%)", "from 0 to 100, not -5"),
        ("att(0%) def(0%)", "every link is at 0%"),
        ("att(1,000%)", "ambiguous"),
        ("  ", "empty"),
        ("bole(40%)", "did you mean 'boule'"),
        ("att(nan%)", "not a percentage"),
        ("att(30%) def", "cannot read 'def'"),
        ("att(1%) " * 1001, "limit of 1,000 links"),
        ("x" * 60_000, "limit of 50,000 characters"),
        (None, "a chain is text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_chains(text, told):
    with pytest.raises(InputError, match=told):
        Chain.parse(text)


def test_all_faults_come_at_once():
    with pytest.raises(InputError) as caught:
        Chain.parse("atack(200%) def(5%) chrge(x)")
    assert len(caught.value.faults) == 4


@pytest.mark.parametrize("text", ["att(100%) def(20%)", "def(0%) att(50%)"])
def test_a_link_that_never_fires_is_warned_about(text):
    with pytest.warns(InputWarning, match=r"'def\(\d+%\)' can never fire"):
        assert Chain.parse(text).distribution.attack == 1


@pytest.mark.filterwarnings("ignore::duel_env.InputWarning")
@settings(max_examples=200)
@given(whole_chains)
def test_round_trips(chain):
    assert Chain.parse(str(chain)) == chain
    rebuilt = Chain.from_distribution(chain.distribution)
    assert rebuilt.distribution == pytest.approx(chain.distribution, abs=1e-9)


@given(st.lists(st.floats(0, 1), min_size=4, max_size=4).filter(lambda w: sum(w) > 1e-6))
def test_any_distribution_gets_a_close_whole_chain(weights):
    chain = Chain.from_distribution(weights)
    assert all(percent.is_integer() for _, percent in chain.links) and not chain.dead_links
    assert chain.distribution == pytest.approx(np.array(weights) / sum(weights), abs=0.002)


def test_distributions_by_name_and_bad_ones():
    assert str(Chain.from_distribution({"attack": 3, "boule": 1})) == "att(75%) boule(100%)"
    for bad in ([1, 1, 1], [0, 0, 0, 0], [1, -1, 1, 1], [np.nan, 1, 1, 1], "att"):
        with pytest.raises(InputError):
            Chain.from_distribution(bad)


PIECES = [
    "att",
    "déf",
    "att_2",
    "(",
    ")",
    "%",
    ",",
    ".",
    " ",
    "\n",
    "5",
    "100",
    "-",
    "٣",
    "²",
    "\0",
]


@settings(max_examples=500)
@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_a_chain_or_our_error(text):
    for kind in (Chain, SkirmishChain):
        with warnings.catch_warnings(action="ignore"):
            try:
                chain = kind.parse(text)
            except InputError as error:
                assert all(fault.isprintable() for fault in error.faults if fault.isascii())
            else:
                assert kind.parse(str(chain)) == chain


def test_a_list_of_chains(tmp_path):
    path = tmp_path / "forum.txt"
    text = "# From the forum\r\n\r\nZoé: v2 : Boule (40 %) déf(5%)  # mine\r\natt: 30%\r\n"
    path.write_bytes(text.encode("cp1252"))
    found = {label: str(chain) for label, chain in load_chains(path).items()}
    assert found == {"Zoé: v2": "boule(40%) def(5%)", "att(30%)": "att(30%)"}
    path.write_text("a: att(5%)\na: def(5%)\nb: att(500%)")
    with pytest.raises(InputError, match=r"(?s)forum.txt: line 2: duplicate.*line 3: link 1"):
        load_chains(path)
