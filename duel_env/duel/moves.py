"""The four moves of the duel, with their names, their colours and their spellings."""

from enum import IntEnum

from duel_env.common.language import N_


class Move(IntEnum):
    """A move, numbered as the environments number their actions.

    Attributes:
        ATTACK: Deals the hero's `damage`, but nothing against a fireball. Of two attackers, only
            the one with the higher roll deals damage.
        DEFEND: Divides the damage taken by the hero's `armour`.
        CHARGE: Gains from 1 to `mana_speed` mana. At full mana it becomes a fireball.
        FIREBALL: Spends all the mana, and deals that much. Two fireballs cancel: only the stronger
            hurts, by the difference. With no mana it becomes a charge.
    """

    ATTACK = 0
    DEFEND = 1
    CHARGE = 2
    FIREBALL = 3

    @property
    def token(self) -> str:
        """The move's word in a chain, the text of a hero's scripted policy, such as `att(100%)`."""
        return ("att", "def", "charge", "boule")[self]


# What a stunned hero plays. No one can choose it, so it is not a Move.
IDLE = 4
MOVE_NAMES = (N_("attack"), N_("defend"), N_("charge"), N_("fireball"), N_("idle"))
CONVERSIONS = N_(
    "A fireball with no mana becomes a charge, and a charge with full mana becomes a fireball."
)
# Okabe and Ito's colours, which colour-blind readers can tell apart.
MOVE_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#e69f00", "#777777")

MOVE_SPELLINGS = {
    spelling: move
    for move, spellings in {
        Move.ATTACK: ("att", "attack", "attaque", "attaquer", "atk"),
        Move.DEFEND: ("def", "defend", "defence", "defense", "défendre"),
        Move.CHARGE: ("charge", "charger", "recharge"),
        Move.FIREBALL: ("boule", "fireball", "boule de feu"),
    }.items()
    for spelling in spellings
}
