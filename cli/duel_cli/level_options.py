"""The options that put levels in place of a matchup, and refusals of flags that do not go together.

A *level* is a matchup that is generated from its number and a difficulty. A *split* is a fixed set
of levels that is held out from training: "test" or "validation".
"""

from dataclasses import dataclass
from typing import Annotated, Any

from duel_cli.language import tr
from duel_cli.options import NUM_LEVELS_MEANS, Difficulties, StartLevel, find_difficulty
from duel_cli.sections import Section


@dataclass
class LevelOptions:
    """The option group of `--levels`, which names a difficulty, and of the training levels."""

    levels: Difficulties = None
    start_level: StartLevel = None
    num_levels: Annotated[
        int | None,
        Section.LEVELS.option(
            "--num-levels N",
            f"{NUM_LEVELS_MEANS} By default, training draws from all of them, and scoring uses"
            " held-out levels instead.",
        ),
    ] = None

    def chosen(self, split: str | None) -> dict[str, Any]:
        """The arguments that say which levels to score: a split, or else training levels."""
        from duel_env.common.errors import InputError

        if self.num_levels == 0 or (self.start_level is not None and self.num_levels is None):
            raise InputError(
                tr("each level must be solved: say how many, with --num-levels 1 or more")
            )
        first = self.start_level or 0
        numbers = None if self.num_levels is None else range(first, first + self.num_levels)
        if numbers is not None:
            refuse_given(
                tr("does not go with --num-levels, which are training levels"), split=split
            )
        difficulty = find_difficulty(self.levels)
        return {"difficulty": difficulty, "levels": numbers, "split": split or "test"}

    def refuse_without_levels(self, **more: Any) -> None:
        """For a command without `--levels`: refuse the other flags of this group, and `more`."""
        refuse_given(
            tr("is only for --levels"),
            start_level=self.start_level,
            num_levels=self.num_levels,
            **more,
        )


def refuse_on_levels(**flags: Any) -> None:
    """For a command with `--levels`: refuse those of these flags that are given."""
    refuse_given(tr("is for one matchup, and does not go with --levels"), **flags)


def refuse_details_without_export(details: bool, export: bool) -> None:
    if not export:
        refuse_given("shows the export's tables: leave out --no-export", details=details or None)


def refuse_given(why: str, **flags: Any) -> None:
    """Raise an `InputError` that says "--flag {why}" for each flag that is given.

    A flag is given unless it is None or an empty list. False counts as given, so pass a switch as
    `switch or None`.
    """
    from duel_env.common.errors import InputError

    given = [name for name, value in flags.items() if value not in (None, [], ())]
    if given:
        raise InputError(*(f"--{name.replace('_', '-')} {why}" for name in given))
