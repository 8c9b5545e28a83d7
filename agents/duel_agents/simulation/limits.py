"""The settings of how far long fights are followed, in either game.

Simulated fights are truncated, or "cut off", at a limit on their length called the horizon. If a
visible share of them reach it, `long_fights.py` finds out how those would end:

1. It plays a small sample, sized to hold about `fights` of the long ones.
2. It plays the sample again and again, each time at a horizon at least four times as long, up to
   `longest_horizon`. It watches the last stretch: from a quarter of the horizon to its end.
3. If the fights end, the matchup is scored again at a horizon that suffices, in about
   `replay_turns` turns. If from `stalemate_horizon` on a stretch shows no loss of life, they are
   stalemates, and stay draws. If life is still falling at `longest_horizon`, each fight is awarded
   to the side whose life would last longer.
"""

from dataclasses import dataclass, replace

_FEWEST_FIGHTS = 4  # In the sample of a slow player.


@dataclass(frozen=True, kw_only=True)
class Limits:
    """How far long fights are followed. Horizons are in the game's own unit, turns or rounds."""

    fights: int
    """The cut-off fights that a sample should hold."""

    stalemate_horizon: int
    """From this horizon on, a stretch in which no life is lost is a stalemate."""

    longest_horizon: int
    """At this horizon, a fight goes to the side whose life would last longer at its rate."""

    replay_turns: int = 0
    """Scoring afresh may take this many turns, or as many as the first try did, if that is more."""

    may_extend: bool = True
    """Whether fewer fights may be followed past `longest_horizon`, for the same turns."""

    def shared(self, matchups: float, floor: "Limits") -> "Limits":
        """Divide the horizons and `replay_turns` among that many matchups, down to `floor`."""

        def part(whole: int, least: int) -> int:
            return max(least, int(whole / matchups))

        return replace(
            self,
            stalemate_horizon=part(self.stalemate_horizon, floor.stalemate_horizon),
            longest_horizon=part(self.longest_horizon, floor.longest_horizon),
            replay_turns=part(self.replay_turns, floor.replay_turns),
        )

    def for_slowness(self, slowness: int) -> "Limits":
        """The limits for a player who takes that many times a network's time for a move.

        Its few long fights make small batches, in which it is slower still.
        """
        if slowness == 1:
            return self
        return replace(
            self,
            fights=max(min(self.fights, _FEWEST_FIGHTS), self.fights // slowness),
            longest_horizon=max(self.stalemate_horizon, self.longest_horizon // (2 * slowness)),
            may_extend=False,
        )
