"""What a player is told on asking for help."""

from duel_env.duel.powers import Power
from duel_env.duel.rendering.narration import Scene, power_name

_MOVES = (
    "a  attack    Deals your damage. If both attack, the higher roll strikes. A fireball stops it.",
    "d  defend    Divides the damage that you take by your armour.",
    "c  charge    Gains mana, from 1 up to your mana speed. With full mana it is a fireball.",
    "f  fireball  Spends all your mana as damage. Of two fireballs, only the difference hurts.",
    "             With no mana it is a charge.",
    "q  quit",
)
_POWERS = {
    Power.BERSERK: "twice as strong under a third of its life, and three times under a quarter",
    Power.EQUILIBRIUM: "gains half the life that it loses as mana",
    Power.HEALING: "defending unhurt regains a life for every 10 mana held",
    Power.JUJITSU: "defending dodges an attack, and strikes back with its own damage",
    Power.WING_TSUN: "defending turns an attack's damage back on the attacker",
    Power.PESTILENCE: "a charge hurts the opponent by the mana gained, and itself by two thirds",
    Power.LAW_OF_THE_WEAKEST: "swaps attack, damage and armour at the start, unless both have it",
    Power.BORN_MAGE: "keeps a quarter of its mana after a fireball",
    Power.FATALITY: "the opponent cannot rise again",
    Power.PISTOL: "a fireball against a charge stops it, and deals the mana speed for 1 mana",
    Power.CRITICAL_HITS: "one blow or fireball in seven deals double",
    Power.STRATEGIST: "once, when far behind, regains life and answers the opponent's chain",
    Power.TAUNT: "attacking a defender forces it to attack next turn, with half its die",
    Power.JUSTICE: "an opponent with more hp starts with a third of it lost",
    Power.DIE_HARD: "may rise again with 1 life",
    Power.ALWAYS_READY: "starts with a third of its mana",
    Power.HYPNOTIST: "once, under half its life, makes the opponent forget a power",
    Power.STUNNER: "its damage gives stun points, and at 3 the opponent loses a turn",
    Power.PADAWAN: "once, learns a power that the opponent has just used",
}


def help_lines(scene: Scene) -> list[str]:
    """The moves, and both heroes as they now stand."""
    lines = ["Both heroes choose a move at the same time.", "", *_MOVES]
    for side in scene.sides:
        held = (power for power in side.powers if side.state.powers & power.bit)
        lines += ["", f"{side.name}: {side.stats}."]
        lines += [f"  {power_name(power)}: {_POWERS[power]}" for power in held]
    return lines
