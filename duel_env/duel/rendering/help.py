"""The moves and the powers in words, for a player who asks for help and for a language model.

The sentences state the default rules. Any house rules are listed after them.
"""

from duel_env.common.language import N_, placed, tr
from duel_env.duel.powers import Power
from duel_env.duel.rendering.narration import Scene, power_name

MOVE_RULES = {
    "attack": N_(
        "Deals your damage, but nothing against a fireball. If both attack, each rolls from 1"
        " to its attack stat, and only the higher roll deals damage."
    ),
    "defend": N_("Divides the damage that you take by your armour."),
    "charge": N_(
        "Gains from 1 up to your mana speed in mana, at random. With full mana it is a fireball."
    ),
    "fireball": N_(
        "Spends all your mana, and deals that much. Of two fireballs only the stronger"
        " hurts, by the difference. With no mana it is a charge."
    ),
}
# Each is said of its holder.
POWER_RULES = {
    Power.BERSERK: N_(
        "attack, damage, armour and mana speed double below a third of its full life,"
        " and triple below a quarter"
    ),
    Power.EQUILIBRIUM: N_("gains half the life that it loses as mana"),
    Power.HEALING: N_("if it defends and takes no damage, regains 1 life for every 10 mana held"),
    Power.JUJITSU: N_("defending cancels an attack, and deals its own damage to the attacker"),
    Power.WING_TSUN: N_("defending cancels an attack, and deals the attacker's damage back to it"),
    Power.PESTILENCE: N_(
        "its charge deals the mana gained as damage, and costs it two thirds of that in life"
    ),
    Power.LAW_OF_THE_WEAKEST: N_(
        "swaps attack, damage and armour at the start, unless both have it"
    ),
    Power.BORN_MAGE: N_("keeps a quarter of its mana after a fireball"),
    Power.FATALITY: N_("the other hero cannot rise again with die hard"),
    Power.PISTOL: N_(
        "its fireball against a charge is a shot instead, which cancels the charge, costs"
        " 1 mana and deals its mana speed"
    ),
    Power.CRITICAL_HITS: N_(
        "one time in seven its damage is doubled, after armour, unless it is pestilence"
    ),
    Power.STRATEGIST: N_(
        "once, below 30% of its life while the other has 80% or more, regains two thirds of its"
        " missing life; if a chain plays it, it changes to one that answers the other's"
    ),
    Power.TAUNT: N_(
        "its attack on a defender deals nothing, and taunts. Next turn the taunted hero"
        " must attack with half its attack stat, and the taunter must attack, or defend if it has"
        " jujitsu or wing tsun"
    ),
    Power.JUSTICE: N_("an opponent with more full life starts with a third of it lost"),
    Power.DIE_HARD: N_(
        "at 0 life, rises with 1 with a chance of 100 / (100 + full life), halved for"
        " each earlier rise, and at most 4 times"
    ),
    Power.ALWAYS_READY: N_("starts with a third of its mana"),
    Power.HYPNOTIST: N_(
        "once, below half its life, makes the other forget a power at random, but not"
        " hypnotist or one that acts at the start"
    ),
    Power.STUNNER: N_(
        "its damage gives 2 stun points, or 1 to a defender or by pestilence. At 3 the"
        " victim loses its next turn and the points. A turn without losing life takes 1 off"
    ),
    Power.PADAWAN: N_("once, learns a power that the other has just used"),
}


def help_lines(scene: Scene) -> list[str]:
    """The help of an interactive fight: the moves with their keys, and both heroes as they are."""
    lines = [tr("Both heroes choose a move at the same time."), ""]
    moves = {tr(move): tr(rule) for move, rule in MOVE_RULES.items()}
    width = max(map(len, moves))
    for move, rule in moves.items():
        key = move[0]
        lines.append(f"{key}  {move:<{width}}  {rule}")
    lines.append(tr("q  quit"))
    for side in scene.sides:
        held = (power for power in side.powers if side.state.powers & power.bit)
        lines += ["", placed(side.name, f"{side.stats}.")]
        lines += ["  " + placed(power_name(power), tr(POWER_RULES[power])) for power in held]
    overriding = house_rules(scene)
    if overriding:
        lines += ["", *overriding]
    return lines


def house_rules(scene: Scene) -> list[str]:
    """The fight's house rules under a heading, or no lines if it has none."""
    told = [f"- {sentence}" for sentence in scene.rules.sentences]
    return [tr("House rules, which override the above:"), *told] if told else []
