"""The prompt that a language model reads on each turn of `DuelText-v0`.

It has everything that the optimal action values depend on. The *briefing* comes first: it never
changes in a fight, so a model can keep it in its prefix cache. The *situation* follows, with the
state and the question. No hero's name is in either, since a name could be read as an instruction.
"""

from collections.abc import Iterator

from duel_env.common.arrays import Floats
from duel_env.duel.engine.fighter import STUN_LIMIT, TAUNTED, TAUNTER
from duel_env.duel.matchup import Pairing
from duel_env.duel.moves import MOVE_NAMES
from duel_env.duel.powers import Power
from duel_env.duel.rendering.help import MOVE_RULES, POWER_RULES, house_rules
from duel_env.duel.rendering.narration import Scene, Side, power_name, power_names
from duel_env.jit.tally import CUT_OFF, DRAW, LOSS, ONGOING, WIN

_SEATS = ("You", "Opponent")
_GAME = (
    "You fight a duel. Each turn, you and your opponent choose a move at the same time. A hero at 0"
    " life loses. If both fall, or after {max_turns} turns, it is a draw. Divisions round down."
)
_ENDINGS = {
    ONGOING: "Choose your move. Answer with one word: attack, defend, charge or fireball.",
    WIN: "The fight is over: you won.",
    LOSS: "The fight is over: you lost.",
    DRAW: "The fight is over: it is a draw.",
    CUT_OFF: "The fight is over: it is a draw, by the limit on turns.",
}
_FORCED = "You have no choice this turn: any reply will do."


def briefing(pairing: Pairing, scene: Scene, answering: Floats, max_turns: int) -> str:
    """The fixed part of the prompt: the rules that matter, both heroes and the opponent's play.

    Args:
        pairing: The two heroes, and the opponent's playbook if it has one.
        scene: The fight, at any turn.
        answering: The move probabilities that the opponent changes to if it uses Strategist.
        max_turns: The turns after which the fight is a draw.
    """
    held = [p for p in Power if p in pairing.hero.powers | pairing.opponent.powers]
    powers = [f"- {power_name(power)}: {POWER_RULES[power]}." for power in held]
    sheets = [f"{seat}: {side.stats}." for seat, side in zip(_SEATS, scene.sides, strict=True)]
    parts = [
        [_GAME.format(max_turns=max_turns)],
        ["Moves:", *(f"- {move}: {rule}" for move, rule in MOVE_RULES.items())],
        ["What each power does for its holder:", *powers] if powers else [],
        house_rules(scene),
        ["Stats, after any power that acts at the start:" if powers else "Stats:", *sheets],
        list(_opponents_play(pairing, answering)),
    ]
    return "\n\n".join("\n".join(part) for part in parts if part)


def situation(scene: Scene, is_forced: bool) -> str:
    """The part of the prompt that changes: both heroes' states, then the question or the result."""
    is_on = scene.result == ONGOING
    states = [
        f"{seat}: {'; '.join(_state(side))}."
        for seat, side in zip(_SEATS, scene.sides, strict=True)
    ]
    ending = _FORCED if is_forced and is_on else _ENDINGS[scene.result]
    title = f"Turn {scene.turn + 1}." if is_on else f"After turn {scene.turn}."
    return "\n".join([title, *states, ending])


def without_cut_off(text: str) -> str:
    """The text from its second paragraph on: the same for a state, whatever `max_turns` is."""
    return text.partition("\n\n")[2]


def _opponents_play(pairing: Pairing, answering: Floats) -> Iterator[str]:
    """The lines that say how the opponent chooses: its playbook, or its chain's probabilities."""
    if pairing.opponent_policy is not None:
        yield "The opponent follows the first line of this playbook that holds, from its own view:"
        yield str(pairing.opponent_policy).strip()
        return
    chain = pairing.opponent.behaviour
    own = pairing.hero
    yield f"The opponent plays the chain {chain}, so each turn it picks at random:"
    yield _odds(chain.distribution)
    may_learn = Power.PADAWAN in pairing.opponent.powers and Power.STRATEGIST in own.powers
    if may_learn or Power.STRATEGIST in pairing.opponent.powers:
        yield f"Once it has spent strategist it answers your sheet's chain, {own.behaviour}, with:"
        yield _odds(answering)


def _odds(chances: Floats | tuple[float, ...]) -> str:
    """Move probabilities as percentages, as in "attack 50%, defend 25%, ..."."""
    listed = zip(MOVE_NAMES, chances, strict=False)
    return ", ".join(f"{move} {100 * chance:.3g}%" for move, chance in listed) + "."


def _state(side: Side) -> Iterator[str]:
    """The phrases that give one hero's state."""
    state = side.state
    yield f"life {state.life} of {state.hp}"
    yield f"mana {state.mana} of {state.max_mana}"
    yield f"powers: {power_names(state.powers, 'none')}"
    conditions = {
        f"spent: {power_names(state.spent)}": state.spent,
        f"stun points {state.stun_points} of {STUN_LIMIT}": state.stun_points,
        "stunned": state.stunned,
        "taunted": state.taunt_role == TAUNTED,
        "has just taunted": state.taunt_role == TAUNTER,
        f"rises so far: {state.rises}": state.rises,
    }
    yield from (told for told, holds in conditions.items() if holds)
