"""The options that put levels in place of a matchup."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from duel_cli.options import Difficulties, StartLevel


@dataclass
class LevelOptions:
    levels: Difficulties = None
    start_level: StartLevel = None
    num_levels: Annotated[
        int | None, Option(metavar="N", help="With --levels: how many training levels.")
    ] = None

    def numbers(self) -> range | None:
        """The training levels to score in place of the test set, if any."""
        from duel_env.common.errors import InputError

        if self.num_levels == 0 or (self.start_level is not None and self.num_levels is None):
            raise InputError("each level must be solved: say how many, with --num-levels 1 or more")
        first = self.start_level or 0
        return None if self.num_levels is None else range(first, first + self.num_levels)

    def refuse_without_levels(self) -> None:
        refuse_given(
            "is only for --levels", start_level=self.start_level, num_levels=self.num_levels
        )


def refuse_on_levels(**flags: Any) -> None:
    refuse_given("is for one matchup, and does not go with --levels", **flags)


def refuse_given(why: str, **flags: Any) -> None:
    from duel_env.common.errors import InputError

    given = [name for name, value in flags.items() if value not in (None, [], ())]
    if given:
        raise InputError(*(f"--{name.replace('_', '-')} {why}" for name in given))
