"""The rules in words, for a player who asks for help and for a language model."""

from duel_env.duel.powers import Power
from duel_env.duel.rendering.narration import Scene, power_name

MOVE_RULES = {
    "attack": "Deals your damage, but nothing against a fireball. If both attack, each rolls from 1"
    " to its attack stat, and only the higher roll deals damage.",
    "defend": "Divides the damage that you take by your armour.",
    "charge": "Gains from 1 up to your mana speed in mana, at random."
    " With full mana it is a fireball.",
    "fireball": "Spends all your mana, and deals that much. Of two fireballs only the stronger"
    " hurts, by the difference. With no mana it is a charge.",
}
# Each is said of its holder.
POWER_RULES = {
    Power.BERSERK: "attack, damage, armour and mana speed double below a third of its full life,"
    " and triple below a quarter",
    Power.EQUILIBRIUM: "gains half the life that it loses as mana",
    Power.HEALING: "if it defends and takes no damage, regains 1 life for every 10 mana held",
    Power.JUJITSU: "defending cancels an attack, and deals its own damage to the attacker",
    Power.WING_TSUN: "defending cancels an attack, and deals the attacker's damage back to it",
    Power.PESTILENCE: "its charge deals the mana gained as damage, and costs it two thirds of that"
    " in life",
    Power.LAW_OF_THE_WEAKEST: "swaps attack, damage and armour at the start, unless both have it",
    Power.BORN_MAGE: "keeps a quarter of its mana after a fireball",
    Power.FATALITY: "the other hero cannot rise again with die hard",
    Power.PISTOL: "its fireball against a charge is a shot instead, which cancels the charge, costs"
    " 1 mana and deals its mana speed",
    Power.CRITICAL_HITS: "one time in seven its damage is doubled, after armour, unless it is"
    " pestilence",
    Power.STRATEGIST: "once, below 30% of its life while the other has 80% or more, regains two"
    " thirds of its missing life; if a chain plays it, it changes to one that answers the other's",
    Power.TAUNT: "its attack on a defender deals nothing, and taunts. Next turn the taunted hero"
    " must attack with half its attack stat, and the taunter must attack, or defend if it has"
    " jujitsu or wing tsun",
    Power.JUSTICE: "an opponent with more full life starts with a third of it lost",
    Power.DIE_HARD: "at 0 life, rises with 1 with a chance of 100 / (100 + full life), halved for"
    " each earlier rise, and at most 4 times",
    Power.ALWAYS_READY: "starts with a third of its mana",
    Power.HYPNOTIST: "once, below half its life, makes the other forget a power at random, but not"
    " hypnotist or one that acts at the start",
    Power.STUNNER: "its damage gives 2 stun points, or 1 to a defender or by pestilence. At 3 the"
    " victim loses its next turn and the points. A turn without losing life takes 1 off",
    Power.PADAWAN: "once, learns a power that the other has just used",
}


def help_lines(scene: Scene) -> list[str]:
    """The moves, and both heroes as they now stand."""
    lines = ["Both heroes choose a move at the same time.", ""]
    lines += [*(f"{move[0]}  {move:<8}  {rule}" for move, rule in MOVE_RULES.items()), "q  quit"]
    for side in scene.sides:
        held = (power for power in side.powers if side.state.powers & power.bit)
        lines += ["", f"{side.name}: {side.stats}."]
        lines += [f"  {power_name(power)}: {POWER_RULES[power]}" for power in held]
    return [*lines, "", *overriding] if (overriding := house_rules(scene)) else lines


def house_rules(scene: Scene) -> list[str]:
    told = [f"- {sentence}" for sentence in scene.rules.sentences]
    return ["House rules, which override the above:", *told] if told else []
