"""The titled sections in which a help page lists a command's options."""

from enum import StrEnum
from typing import Any

from typer import Option


class Section(StrEnum):
    """A section, whose value is its title. A help page has them in this order."""

    MAIN = "Main options"
    HERO_POLICY = "Who plays the hero"
    ALLY_POLICY = "Who plays the allies"
    HEROES = "The heroes"
    TEAMS = "The teams"
    OPPONENT_POLICY = "Who plays the opponent"
    LEVELS = "Many levels in place of one matchup"
    TEXT = "Text agents, such as language models"
    RULES = "House rules"
    OUTPUT = "Output"
    LIMITS = "Seed and limits"
    GENERAL = "General"

    def option(self, usage: str, about: str, **settings: Any) -> Any:
        """Declare an option of this section.

        Args:
            usage: Its flags, and the name of its value if it takes one, as in "--lines N" or
                "--greedy/--sampled".
            about: Its help. The first sentence says what the flag means, and is the same in every
                command that has the flag. Any more sentences may be the command's own.
            **settings: More arguments for `typer.Option`.

        Returns:
            The option, to put in a parameter's `Annotated` type.
        """
        flags = [word for word in usage.split() if word.startswith("--")]
        value_name = None if usage.endswith(flags[-1]) else usage.split()[-1]
        return Option(
            *flags, metavar=value_name, help=about, rich_help_panel=self.value, **settings
        )
