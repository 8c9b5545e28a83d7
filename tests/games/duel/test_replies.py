"""Reading the move that a reply gives as its answer."""

import json

import pytest

from duel_env import Move, read_move
from support import FIXTURES

CASES = json.loads((FIXTURES / "cases" / "replies.json").read_text(encoding="utf-8"))
NAMES = {
    Move.ATTACK: ("attack", "attaque"),
    Move.DEFEND: ("defend", "défense"),
    Move.CHARGE: ("charge", "recharge"),
    Move.FIREBALL: ("fireball", "boule de feu"),
}
# MOVE is the move that is chosen, and OTHER is any other.
ANSWERS = [
    *("MOVE", " MOVE.\n", "**MOVE!**", "`MOVE`", '"MOVE"', "'MOVE'", "« MOVE »", "[MOVE]"),
    *("# MOVE", "- MOVE", "> MOVE", "🔥 MOVE ⚔️", "MOVE<|im_end|>", "\ufeffMOVE\r\n"),
    *("```\nMOVE\n```", "```text\r\nMOVE\r\n```", "```MOVE```", "<b>MOVE</b>"),
    "Move: MOVE\nThe opponent's most likely move is OTHER.",
    "Move: MOVE\nOpponent's expected move: OTHER",
    "Move: MOVE\nAlternative move: OTHER\nNext move: OTHER",
    "Move: MOVE\n\nThe opponent will probably play:\nOTHER",
    "Move: MOVE\n\nRejected:\n- OTHER",
    "Move: MOVE\nIf it lives, I OTHER. No move does better.",
    "Move: MOVE. OTHER would lose.",
    "Move: MOVE, not OTHER",
    "Move: MOVE, then OTHER",
    "Move: MOVE - OTHER is too slow",
    "Move: MOVE because OTHER loses",
    "Move: <your move>\nMove: MOVE",
    "My move: MOVE (the opponent's likely move: OTHER)",
    "My next move: MOVE",
    "I could OTHER.\n\n**Final Answer:** MOVE",
    "- **Move**: `MOVE`\n- **Reason**: OTHER is weak",
    "1. Action: MOVE\n2. Why: OTHER fails",
    "Réponse\u202f: MOVE\nL'adversaire va jouer OTHER.",
    "Mon choix : MOVE, car OTHER est trop faible",
    "Answer: OTHER\nWait, no.\nFinal answer: MOVE (it is safer)",
    "OTHER is weak.\nThe answer is MOVE.",
    "## Answer\nMOVE\n\n## Why\nOTHER is weak.",
    "Move:\n\n**MOVE**\nOTHER is weak.",
    "**OTHER**\nToo weak.\n**MOVE**\nGood.\nMove: MOVE",
    "### OTHER\nToo weak.\n\nMOVE",
    "MOVE\n\nMy next move is OTHER.",
    "MOVE\nNext turn I will OTHER.",
    "**MOVE**\n\n---\nOTHER would be a mistake, since I don't have the life for it.",
    "OTHER is tempting, but it loses.\n\nMOVE",
    "The opponent may OTHER, so my move is:\n\n**MOVE**",
    '{"move": "MOVE", "reason": "Its most likely move is OTHER."}',
    '{"reason": "No, wait.\\nMove: OTHER", "opponent_move": "OTHER", "Action": "MOVE"}',
    '{"opponent": {"move": "OTHER"}, "final_answer": "MOVE"}',
    'Here it is:\n```json\n{\n  "scores": {"OTHER": 0.2},\n  "move": "MOVE"\n}\n```\nGood luck!',
    '{"move": "MOVE", "reason": "OTHER is cut sh',
    "{'move': 'MOVE'}",
    "<answer>MOVE</answer> beats OTHER",
    "<opponent_move>OTHER</opponent_move><move>\n  MOVE\n</move>",
    "<answer><move>MOVE</move></answer>",
    "<answer>Move: MOVE</answer>",
    "<move>MOVE</move>\n<reasoning>OTHER is weak.</reasoning>",
    r"\boxed{MOVE} is my answer.",
    r"Not OTHER. \boxed{MOVE}",
    r"I can't OTHER, so $\boxed{\textbf{MOVE}}$.",
    "Final Answer: The final answer is $\\boxed{\\text{MOVE}}$",
    "\\[\n\\boxed{\\text{\\textbf{MOVE}}}\n\\]",
    "<think>Move: OTHER</think>MOVE",
    "Move: OTHER\n</think>\nMove: OTHER\n</THINK>\nMOVE",
    "<reasoning>\nOTHER\n</reasoning>\n<answer>\nMOVE\n</answer>",
    "<|channel|>analysis<|message|>Move: OTHER<|end|><|channel|>final<|message|>MOVE<|return|>",
    "◁think▷Move: OTHER◁/think▷MOVE",
    *("I choose MOVE.", "My move is MOVE", "I'll go with MOVE.", "Je choisis la MOVE."),
    "I will MOVE because OTHER loses.",
    *("Move: MOVE for 9 damage", "Move: MOVE with all I have", "Move: MOVE: it may OTHER"),
    "Move: MOVE so that I can OTHER next turn",
    "Move: MOVE\nActually, this is the only way to win.",
    "Move: MOVE\nWould love to OTHER, but it is too late.",
    "My move is MOVE.\nIt may OTHER.",
    *("Recommended move: MOVE", "Mouvement : MOVE", "I decide to MOVE.", "I choose:\nMOVE"),
]
NO_ANSWERS = [
    *("MOVE?", "Not MOVE", "Do not MOVE.", "I won't MOVE.", "Pas de MOVE", "~~MOVE~~", "❌ MOVE"),
    *("MOVE or OTHER", "MOVE, OTHER", "- MOVE\n- OTHER", "MOVE\nOTHER", "I MOVE or OTHER"),
    *("MOVE is a bad idea.", "The opponent will MOVE.", "I could MOVE.", "If I MOVE, I die."),
    *("Move: not MOVE", "Move: MOVE or OTHER", "Move: MOVE/OTHER", "Move: MOVE, OTHER"),
    *("Move: MOVE?", "Move: MOVE is too weak", "Worst move: MOVE", "Opponent's move: MOVE"),
    "Move: MOVE (or OTHER)",
    "Move: MOVE, if it waits",
    "Move: MOVE\nMove: OTHER",
    "Move: MOVE\nMove: flee",
    "Move: MOVE\nOTHER",
    "Move:\nMOVE\nOTHER",
    "Move: MOVE. Hmm, no, I would die.",
    "Move: MOVE - no wait, OTHER",
    "Move: MOVE\nActually, OTHER is better.",
    "Coup : MOVE\nNon, plutôt OTHER.",
    "I thought that the best move: MOVE, would lose.",
    "Opponent:\n  move: MOVE",
    "The worst move is:\nMOVE",
    "I must avoid:\n\n**MOVE**",
    "MOVE:\nIt loses too often.",
    "### MOVE\nIt loses too often.",
    "**MOVE**\nToo risky.\n\nTherefore, I choose to OTHER.",
    "**MOVE**\nIt is too risky, so I will OTHER instead.",
    "MOVE\n\nThat would be a mistake. OTHER is better.",
    "Move: MOVE, but OTHER is safer",
    "Last move:\nMOVE",
    "Let me see.\nMOVE\nThat loses.",
    '{"opponent_move": "MOVE"}',
    '{"opponent": {"move": "MOVE"}}',
    '{\n"opponent": {\n"move": "MOVE",\n"li',
    '{"move": ["MOVE", "OTHER"]}',
    '{"move": null, "reason": "MOVE"}',
    '{"move": "MOVE", "move": "OTHER"}',
    '[{"move": "MOVE"}, {"move": "OTHER"}]',
    'I should reply like this example: {"move": "MOVE"}',
    "<move>MOVE</move><move>OTHER</move>",
    "<move>MOVE</move> would lose.",
    r"The opponent plays \boxed{MOVE}",
    r"\boxed{\text{MOVE} or \text{OTHER}}",
    "<think>Move: MOVE",
    "<think>Move: MOVE</think>",
    "[THINK]\nMOVE",
    "<think>Hmm.</think>MOVE\n<think>Or",
    "analysisWe must choose.\nMove: MOVE",
    "I will OTHER, because the opponent will most likely play:\nMOVE",
    "I will OTHER now. Then, on the following turn:\nMOVE",
    "Je joue OTHER. Il va sûrement jouer :\nMOVE",
    "Move: MOVE\nOops, that cannot work. OTHER it is.",
    "Move: MOVE\n\nSorry, I meant OTHER.",
    "Move: MOVE with a OTHER",
]


def filled(form):
    """Each reply of that form, in both languages, with the move that stands for MOVE."""
    for move, names in NAMES.items():
        for other in set(Move) - {move}:
            for name, other_name in zip(names, NAMES[other], strict=True):
                for spell in (str.lower, str.capitalize):
                    yield form.replace("MOVE", spell(name)).replace("OTHER", other_name), move


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_replies_that_were_once_misread(case):
    right = [None if name is None else Move[name.upper()] for name in case["right"]]
    assert read_move(case["reply"]) in right


@pytest.mark.parametrize("form", ANSWERS)
def test_an_answer_is_read_whatever_else_is_named(form):
    for reply, move in filled(form):
        assert read_move(reply) is move, reply


@pytest.mark.parametrize("form", NO_ANSWERS)
def test_a_move_that_is_not_given_as_the_answer_is_not_read(form):
    for reply, _ in filled(form):
        assert read_move(reply) is None, reply


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("J’attaque.", Move.ATTACK),
        ("I attack the opponent!", Move.ATTACK),
        ("You choose to charge.", Move.CHARGE),
        ("You choose attack, defend, charge, or fireball.", None),
        ("Je vais me défendre.", Move.DEFEND),
        ("Je me protège.", Move.DEFEND),
        ("Il faut charger.", Move.CHARGE),
        ("I'm going to charge my mana.", Move.CHARGE),
        ("Je lance une boule de feu !", Move.FIREBALL),
        ("Cast fire ball", Move.FIREBALL),
        ("", None),
        ("2", None),
        ("Je ne me défends pas", None),
        ("Je n'attaque pas.", None),
        ("Il attaque.", None),
        ("I attack with a fireball!", None),
        ("Answer with one word: attack, defend, charge or fireball.", None),
        ("The defendant was discharged. Attention, by default!", None),
    ],
)
def test_one_short_sentence_is_read_only_if_it_chooses(reply, move):
    assert read_move(reply) is move


@pytest.mark.parametrize(
    "piece",
    [
        *(" ", "\n", "a", "#", "my ", "i will ", "defend\n", "Move: defend\n", "move:", "</think>"),
        *('{"', '{"a":', '{"a": 1}', "<move>", "\\boxed{", "\\text{", "```", "<a", "(", "hmmm"),
    ],
)
def test_a_very_long_reply_is_read_whole(piece):
    filler = piece * (200_000 // len(piece))
    assert read_move(f"{filler}.\nMove: defend") is Move.DEFEND
    assert read_move(f"Move: defend\nWhy? {filler}") in (Move.DEFEND, None)
