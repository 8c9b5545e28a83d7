"""The settings of how far long fights are followed, in either game."""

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
    """At this horizon, fights go to the side that is losing life more slowly."""

    replay_turns: int = 0
    """Scoring afresh may take this many turns, or as many as the first try did, if that is more."""

    may_extend: bool = True
    """Whether fewer fights may be followed past `longest_horizon`, for the same turns."""

    def shared(self, matchups: float, floor: "Limits") -> "Limits":
        """The limits of one of many matchups that stall in one job, but no less than `floor`."""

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
