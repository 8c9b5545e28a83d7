import copy
import itertools
import operator
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from hypothesis import given, settings, strategies as st

import duel_env
from duel_env import InputError, InputWarning, Matchup, Playbook, load_playbook
from duel_env.common.text import printable
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.duel.playbooks.conditions import TERMS, dead_lines
from duel_env.duel.playbooks.playbook import lines_in
from support import NASTY_NAMES, THREE_LINES, hero, playbooks, small

OPERATORS = {
    "<=": operator.le,
    ">=": operator.ge,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}


def line_in(playbook, state):
    """The format's meaning, in plain Python."""

    def passes(test):
        return OPERATORS[test.operator](state[test.term], state.get(test.other, 0) + test.number)

    return next(n for n, line in enumerate(playbook.lines) if all(map(passes, line.tests)))


def quietly(text):
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        return Playbook.parse(text)


@pytest.mark.parametrize(
    "text",
    [
        THREE_LINES,
        THREE_LINES.upper().replace("\n", "\r\n\r\n"),
        "si mana ≤ 7 et mana adverse ≥ 4 : déf\nsinon si mana de l’adversaire = 0 alors attaque\nsinon : boule de feu",  # noqa: E501
        "if mana<=7&&opponent-mana>=4:def; elif opponent mana == 0: attack; else fireball",
        "# Mine\n1. If my mana =< 7 and 4 <= opponent's mana then defend.\n2) if enemy mana = 0 -> att  # Safe\n3. Otherwise, boule",  # noqa: E501
        "if (mana <= 7)\n  and (opponent_mana => 4):\n    def\nelse if opp mana = 0 => att\nelse:\n    boule(100%)",  # noqa: E501
        "\ufeff- `if mana\u00a0<=\u202f7.0 and opponent_mana - 1 >= 3： def`\n- `if 0 = opponent_mana: att`\n- `else: boule`",  # noqa: E501
    ],
)
def test_it_is_read_as_people_type_it(text):
    with warnings.catch_warnings(action="error"):
        assert str(Playbook.parse(text)) == THREE_LINES


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("mana >= opponent_life", "mana >= opponent_life"),
        ("life-opponent_life > 3", "life > opponent_life + 3"),
        ("opponent-life-mana<0", "opponent_life < mana"),
        ("mana + 2 < vie adverse", "mana < opponent_life - 2"),
        ("7 > PV", "life < 7"),
        ("3 <= mana < 8", "mana >= 3 and mana < 8"),
        ("life > 12 000", "life > 12000"),
        ("opponent stunned", "opponent_stunned = 1"),
        ("not opponent_stunned", "opponent_stunned = 0"),
        ("l'adversaire est étourdi", "opponent_stunned = 1"),
        ("opponent_stunned = False", "opponent_stunned = 0"),
        ("l'adversaire n'est pas étourdi", "opponent_stunned = 0"),
        ("stun-points = 2", "stun_points = 2"),
    ],
)
def test_each_form_of_a_test(typed, printed):
    assert str(Playbook.parse(f"if {typed}: att\nelse: def")) == f"if {printed}: att\nelse: def"


def test_a_line_holds_any_chain():
    with pytest.warns(InputWarning, match=r"line 2: 'charge\(50%\)' plays every time") as caught:
        playbook = Playbook.parse("if mana > 2: Boule (40 %); att: 100%\nelse: charge(50%)")
    assert len(caught) == 1
    assert str(playbook) == "if mana > 2: boule(40%) att(100%)\nelse: charge(50%)"


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("if manna > 3: att", "unknown term 'manna'; did you mean 'mana'"),
        ("if mana > 3: dance", "unknown move 'dance'"),
        ("if mana > 3: att(120%)", "from 0 to 100"),
        ("if mana > 3 att", "lacks a colon"),
        ("if mana > 3:", "move is missing"),
        ("if mana != 3: att", "'!=' is none of"),
        ("if mana > 3 or life < 2: att", "no 'or'"),
        ("if life < 50%: att", "in points, not in percent"),
        ("if mana > 2.5: att", "not a whole number"),
        ("if mana > 1,000: att", "ambiguous"),
        ("if mana > 2000000: att", "to 1,000,000"),
        ("if mana > 2 * life: att", "only add or subtract"),
        ("if mana > life/2: att", "only add or subtract"),
        ("if mana + life > 3: att", "one other term"),
        ("if 3 > 2: att", "one other term"),
        ("if not mana > 3: att", "'not' cannot turn a comparison round"),
        ("if life = 10-5: att", "a range looks like"),
        ("if mana > 3: ne pas attaquer", "neither one move nor a chain"),
        ("if not (opponent_stunned and stunned): att", "'not' over several tests"),
        ("if mana = true: att", "a test looks like"),
        ("if opponent_stunned != false: att", "'!=' is none of"),
        ("if mana > 2²: att", "only add or subtract"),
        ("if mana = max_mana: att", "maximum as a number"),
        ("if mana: att", "a test looks like"),
        ("if mana >: att", "missing"),
        ("fi mana > 3: att", "a line looks like"),
        ("else: att", "must come last"),
        (f"if {' and '.join(['mana > 1'] * 11)}: att", "limit of 10 tests"),
    ],
)
def test_an_error_gives_the_line_and_the_cause(line, told):
    with pytest.raises(InputError, match=f"^line 4: .*{told}"):
        Playbook.parse(f"# A comment.\nif life < 3: def\n\n{line}\nelse: att")


def test_every_fault_is_listed_and_limits_hold():
    with pytest.raises(InputError) as error:
        Playbook.parse("if x > 1: att\nif mana > 1: y\nelse: att")
    assert [fault[:6] for fault in error.value.faults] == ["line 1", "line 2"]
    for text, told in (
        ("# Nothing.", "empty"),
        ("if mana > 1: att", "line 1: a last line such as 'else: att'"),
        ("if mana > 1: att\n" * 100 + "else: att", "limit of 100 lines"),
        (" " * 100_001, "limit of 100,000 characters"),
        (None, "is text"),
    ):
        with pytest.raises(InputError, match=told):
            Playbook.parse(text)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("if mana > 5 and mana < 3: att; else: def", "no state passes"),
        ("if life = 0: att; else: def", "no state passes"),
        (
            "if mana > life and life > opponent_life and opponent_life >= mana: att; else: def",
            "no state",
        ),
        ("if stunned: att; else: def", "a stunned hero has no move"),
        (
            "if mana >= 2: att; if mana >= 5 and life < 3: def; else: def",
            "'if mana >= 5 .* lines above",
        ),
        ("if mana < 4: att; if mana > 3: boule; else: def", "'else: def' can never play"),
        ("if mana > 1: att(100%) def(5%); else: def", "line 1: .* can never fire"),
    ],
)
def test_a_line_that_can_never_play_is_warned_of(text, told):
    with pytest.warns(InputWarning, match=told) as caught:
        Playbook.parse(text)
    assert len(caught) == 1


@given(playbooks(3))
def test_dead_lines_are_those_that_no_state_reaches(playbook):
    heroes = small(hp=3, max_mana=2), small(hp=2, max_mana=3)
    ranges = (1, 4), (0, 3), (0, 3), (0, 1), (1, 3), (0, 4), (0, 3), (0, 2)
    states = [
        dict(zip(TERMS, v, strict=True)) for v in itertools.product(*(range(*r) for r in ranges))
    ]
    lines = [line_in(playbook, state) for state in states]
    dead = dict(dead_lines([line.tests for line in playbook.lines], heroes))
    assert set(dead) == set(range(len(playbook.lines))) - set(lines)

    fighters = np.zeros((len(states), 2), FIGHTER)
    for term in TERMS:
        seat = int(term.startswith("opponent_"))
        fighters[term.removeprefix("opponent_")][:, seat] = [state[term] for state in states]
    assert lines_in(playbook, fighters).tolist() == lines
    assert lines_in(playbook, fighters[:, ::-1].copy(), seat=1).tolist() == lines


@given(playbooks(1_000_000))
def test_text_round_trips(playbook):
    assert quietly(str(playbook)) == playbook == pickle.loads(pickle.dumps(playbook))
    assert hash(copy.deepcopy(playbook)) == hash(playbook)


WORDS = (
    *(
        "if",
        "si",
        "else",
        "sinon",
        "and",
        "et",
        "not",
        "then",
        "mana",
        "vie",
        "opponent",
        "adverse",
    ),
    *("stunned", "att", "boule", "def(30%)", "3", "0", "1e9", "٣", "²", "9" * 30, "\n", " ", " "),
    *"<>=≥!:;+-()#%,.'*\x00\x1b\u2028\ud800",
)


@settings(max_examples=1_500)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 80), st.integers(0, 6), st.sampled_from(WORDS) | st.text(max_size=3)
        ),
        max_size=6,
    )
)
def test_mangled_text_is_read_or_refused_in_plain_words(changes):
    text = THREE_LINES
    for place, cut, word in changes:
        text = text[:place] + word + text[place + cut :]
    try:
        playbook = quietly(text)
    except InputError as error:
        assert all(printable(fault) == fault for fault in error.faults)
    else:
        assert quietly(str(playbook)) == playbook


def test_files(tmp_path):
    playbook, path = Playbook.parse(THREE_LINES), tmp_path / "mine.txt"
    playbook.save(path)
    assert load_playbook(path) == playbook and path.read_text().endswith("# format 1\n")
    for encoding in ("utf-16", "cp1252", "utf-8-sig"):
        path.write_bytes(THREE_LINES.replace("def", "déf").replace("\n", "\r\n").encode(encoding))
        assert load_playbook(path) == playbook
    for text, told in (
        ("else: att\n# format 2", "newer"),
        (f"\n{NASTY_NAMES[-1]}", r"line 2: .*\\x1b"),
    ):
        path.write_text(text)
        with pytest.raises(InputError, match=f"mine.txt: .*{told}"):
            load_playbook(path)


def playthrough(env):
    env.reset(seed=4)
    return [np.asarray(env.step(np.arange(8) * turn % 4)[0]).tolist() for turn in range(60)]


def test_one_line_plays_an_environments_very_fights_as_its_chain():
    chain = "boule(40%) charge(36%) def(5%) att(30%)"
    envs = [
        gym.make_vec("duel_env:Duel-v0", 8, opponent_policy=p) for p in (chain, f"else: {chain}")
    ]
    assert playthrough(envs[0]) == playthrough(envs[1])


@pytest.mark.parametrize("hp", [30, 1_000_000])
def test_the_opponent_follows_its_playbook_to_the_point(hp):
    playbook = Playbook.parse(
        f"if life <= {hp - 9}: def\nif mana > opponent_mana + 2: boule\nelse: charge"
    )
    env = gym.make("duel_env:Duel-v0", hero=hero(), opponent=hero(hp=hp), opponent_policy=playbook)
    moves = set()
    for seed in range(5):
        env.reset(seed=seed)
        for _ in range(5):
            me, foe = env.unwrapped.arena.fighters[0]
            expected = 1 if foe["life"] <= hp - 9 else 3 if foe["mana"] > me["mana"] + 2 else 2
            assert env.step(0)[-1]["opponent_move"] == expected
            moves.add(expected)
    assert moves == {1, 2, 3}


def test_a_pool_mixes_chains_and_playbooks_and_is_kept_in_a_spec():
    pool = ["att(100%)", (Playbook.parse("if mana = 0: charge; else: boule"), 2), "else: def"]
    for arguments in ({"opponent_policy": pool}, {"scenario": Matchup.of(opponent_policy=pool)}):
        env = gym.make_vec("duel_env:Duel-v0", 64, **arguments)
        again = gym.make_vec(EnvSpec.from_json(env.spec.to_json()))
        assert again.unwrapped.matchup == env.unwrapped.matchup
        again.reset(seed=0)
        info = again.step(np.ones(64, int))[-1]
        assert set(zip(info["opponent"], info["opponent_move"], strict=True)) == {
            (0, 0),
            (1, 2),
            (2, 1),
        }


@pytest.mark.parametrize("scale", [1, 10_000])
def test_it_plays_either_seat_of_pettingzoo(scale):
    playbook = Playbook.parse(
        f"if opponent_life < life - {scale}: def\nif mana >= {3 * scale}: boule\nelse: charge"
    )
    sheet = hero(hp=30 * scale, max_mana=8 * scale, mana_speed=5 * scale)
    env = duel_env.parallel_env(hero=sheet, opponent=sheet, observation="full", max_turns=40)
    seen, moves = env.reset(seed=1)[0], set()
    while env.agents:
        chances = {agent: env.probabilities(agent, playbook) for agent in env.agents}
        assert np.array_equal(
            playbook.probabilities(np.stack([*seen.values()])), [*chances.values()]
        )
        actions = {agent: int(each.argmax()) for agent, each in chances.items()}
        seen, moves = env.step(actions)[0], moves | {*actions.values()}
    assert moves == {1, 2, 3}
    with pytest.raises(InputError, match='observation="full"'):
        playbook.probabilities(np.zeros((1, 8)))
