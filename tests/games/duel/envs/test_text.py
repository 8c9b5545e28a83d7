"""`DuelText-v0`: its text, and the reading of replies."""

import gymnasium as gym
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env

from duel_env import InputError, Move
from duel_env.duel.replies import read_move
from support import NASTY_NAMES, SMALL, THREE_LINES, Fixed, small

TEXT = "duel_env:DuelText-v0"
REPLIES = {
    Move.ATTACK: [
        "attack",
        "**ATTACK!**",
        "J’attaque.",
        "I attack the opponent before his fireball.",
        "I could defend or charge.\nMove: attack",
        '{"reasoning": "A fireball is too weak", "move": "attack"}',
        "<think>defend? charge?</think> Attack",
        "The best move is to attack, since a charge is slow.",
    ],
    Move.DEFEND: [
        "Je me défends",
        "Défense",
        "Don't attack: defend.",
        "The opponent will probably attack, so I defend.",
        "Je n'attaque pas, je défends.",
        "Answer: attack\nWait, no.\nFinal answer: defend (a fireball is coming)",
        "I defend instead of attacking",
    ],
    Move.CHARGE: [
        "Il faut charger.",
        "I have no mana, so I charge to cast a fireball later.",
        "Charge\n\nIt lets me throw a fireball next turn.",
        "Coup : recharge",
        r"Not attack or defend. \boxed{charge}",
    ],
    Move.FIREBALL: [
        "Boule de feu !",
        "fire ball",
        "Je vais lancer une boule de feu plutôt que d'attaquer.",
        "I hit the opponent with a fireball",
        "<answer>fireball</answer> beats an attack",
    ],
    None: [
        "",
        "I don't know",
        "2",
        "attack or defend",
        "I attack or defend",
        "Do not attack.",
        "Je ne me défends pas",
        "The opponent will attack.",
        "Answer with one word: attack, defend, charge or fireball.",
        "- attack\n- defend",
        "<think>I attack",
        "The defendant was discharged. Attention, by default!",
    ],
}


@pytest.mark.parametrize(("move", "reply"), [(m, r) for m in REPLIES for r in REPLIES[m]])
def test_a_move_is_read_only_where_it_is_clear(move, reply):
    assert read_move(reply) is move


@pytest.mark.parametrize("where", [{}, SMALL, {"difficulty": "hard"}])
def test_it_keeps_gymnasiums_contract_and_its_spec(where):
    env = gym.make(TEXT, **where)
    check_env(env, skip_render_check=True)
    assert gym.make(EnvSpec.from_json(env.spec.to_json())).reset(seed=3) == env.reset(seed=3)


def test_it_plays_as_the_numbered_environment_and_reads_no_forced_reply():
    text, plain, forced = gym.make(TEXT, **SMALL), gym.make("duel_env:Duel-v0", **SMALL), 0
    for seed in range(30):
        (_, told), _, is_over = text.reset(seed=seed), plain.reset(seed=seed), False
        while not is_over:
            forced += told["forced"]
            _, *ending, told = text.step("?" if told["forced"] else "Je charge")
            _, *expected, info = plain.step(Move.CHARGE)
            assert ending == expected and info.items() <= told.items() and not told["invalid"]
            is_over = any(ending[1:])
    assert forced


def test_a_reply_without_a_move_is_played_at_random():
    env, moves = gym.make(TEXT, hero=small("always_ready")), []
    for seed in range(200):
        env.reset(seed=seed)
        info = env.step("pass")[4]
        assert info["invalid"]
        moves.append(info["move"])
    assert all(30 < moves.count(move) < 70 for move in Move)


def test_the_text_has_the_opponents_play_and_only_the_powers_in_the_fight():
    named = small("taunt", name=NASTY_NAMES[0], behaviour="def(50%) att(100%)")
    text, _ = gym.make(TEXT, hero=small(), opponent=named).reset(seed=0)
    assert "def(50%) att(100%)" in text and "attack 50%, defend 50%, charge 0%" in text
    assert "- taunt:" in text and "- pistol:" not in text and "script" not in text
    assert THREE_LINES in gym.make(TEXT, opponent_policy=THREE_LINES).reset(seed=0)[0]


def test_what_no_text_could_tell_is_refused():
    with pytest.raises(InputError, match="a chain or a playbook"):
        gym.make(TEXT, opponent_policy=Fixed(1, 0, 0, 0))
    with pytest.raises(InputError, match="a reply is a text"):
        gym.make(TEXT).step(0)


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("If I attack, I risk losing the roll. Fireball is the safest.", Move.FIREBALL),
        ("Si j'attaque, je risque de mourir. La défense est préférable.", Move.DEFEND),
        ("I attack with a fireball!", Move.FIREBALL),
        ("J'attaque avec une boule de feu.", Move.FIREBALL),
        ("Move: defend\nOpponent's expected move: attack", Move.DEFEND),
        ("My move: defend (the opponent's likely move: attack)", Move.DEFEND),
        ("Move: attack\nAlternative move: charge", Move.ATTACK),
        ("Move: defend\nNext move: fireball", Move.DEFEND),
        ("My next move: fireball", Move.FIREBALL),
        ("**Attack**\nToo risky.\n\nTherefore, I choose to charge.", Move.CHARGE),
        ('{"move": "fireball", "reasoning": "An attack deals less damage."}', Move.FIREBALL),
        ("Charge. I need mana for a fireball.", Move.CHARGE),
        ("Attack is not a good idea. Defend.", Move.DEFEND),
        ("I expect an attack, so defend.", Move.DEFEND),
        ("I could attack, but fireball is better.", Move.FIREBALL),
        ("Defend against the incoming fireball", Move.DEFEND),
        ("Let's attack before they can charge.", Move.ATTACK),
        ("Pas assez de mana pour une boule de feu. Il vaut mieux charger.", Move.CHARGE),
        ("Je me protège.", Move.DEFEND),
        ("Attack is not a good idea.", None),
        ("I'm sorry, but I can't help with planning an attack.", None),
    ],
)
def test_a_move_that_is_only_thought_of_is_not_played(reply, move):
    assert read_move(reply) is move
