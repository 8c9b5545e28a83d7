"""The examples of each command, which its help and the command reference show.

A test runs them all, in a folder that holds a copy of the project's `examples/`. One that reads a
run comes after the one that writes it. A line fits in 80 columns, since the help does not wrap it.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    """One use of a command.

    Attributes:
        purpose: A sentence that says what it does.
        line: What to type.
    """

    purpose: str
    line: str


EXAMPLES: dict[str, list[Example]] = {
    "duel": [
        Example("Watch one fight between two built-in heroes.", "duel fight"),
        Example("Train an agent, and compare it with perfect play.", "duel train"),
        Example("Edit heroes and see their odds in your browser.", "duel serve"),
    ],
    "duel fight": [
        Example(
            "Watch two built-in heroes, each playing its own chain.",
            "duel fight --hero Monk --opponent Brawler",
        ),
        Example(
            "Watch perfect play, and save it as an animation.",
            "duel fight --agent best-response --gif fight.gif",
        ),
    ],
    "duel play": [
        Example(
            "Play the default scenario, with each move's score as a hint.", "duel play --hints"
        ),
        Example(
            "Play the Monk against the trained agent that comes with the package.",
            "duel play --hero Monk --opponent Brawler --against generalist",
        ),
    ],
    "duel serve": [
        Example("Open the page.", "duel serve"),
        Example("Open it with the heroes of a file.", "duel serve examples/league.csv"),
    ],
    "duel train": [
        Example(
            "Train PPO on a built-in scenario, and keep the run in runs/first.",
            "duel train --scenario quick-draw --out runs/first",
        ),
        Example(
            "Train one agent for any hero, on 1,000 generated levels.",
            "duel train --levels hard --num-levels 1000",
        ),
    ],
    "duel export": [
        Example(
            "Export the run in runs/first again, with a playbook of at most 3 lines.",
            "duel export runs/first --lines 3",
        ),
    ],
    "duel distill": [
        Example(
            "Sum up how the generalist plays the Monk, and save the playbook.",
            "duel distill --agent generalist --hero Monk --lines 3 --save monk.txt",
        ),
    ],
    "duel benchmark": [
        Example(
            "Compare PPO, over 3 seeds, with a chain of your own.",
            'duel benchmark --scenario quick-draw --algo ppo --compare "att(100%)"',
        ),
    ],
    "duel report": [
        Example(
            "Write the report of the run in runs/first, and save its chart of scores.",
            "duel report runs/first --plot scores.png",
        ),
    ],
    "duel evaluate": [
        Example(
            "Score a chain of your own on a built-in scenario.",
            'duel evaluate --scenario berserkers --chain "att(40%) def(100%)"',
        ),
        Example(
            "Measure an agent's regret on the test levels.",
            "duel evaluate --levels hard --agent generalist",
        ),
    ],
    "duel exploitability": [
        Example(
            "Measure a chain on one matchup.",
            'duel exploitability --scenario quick-draw --chain "att(100%)"',
        ),
        Example(
            "Measure an agent on the small test levels.",
            "duel exploitability --levels easy --agent generalist",
        ),
    ],
    "duel tournament": [
        Example(
            "Rank the heroes of a file, and save a heat map.",
            "duel tournament examples/heros.csv --heatmap ranking.png",
        ),
        Example(
            "Rank several chains for the Monk, against the other built-in heroes.",
            "duel tournament --hero Monk --chains examples/chains.txt",
        ),
    ],
    "duel solve": [
        Example(
            "Find the best chain for the Monk against the Brawler.",
            "duel solve best-chain --hero Monk --opponent Brawler",
        ),
    ],
    "duel solve best-chain": [
        Example(
            "Find the best chain for the Monk against the Brawler.",
            "duel solve best-chain --hero Monk --opponent Brawler",
        ),
        Example(
            "Find one chain for Bioman against all the other heroes of a file.",
            "duel solve best-chain --heroes examples/heros.csv --hero Bioman --field",
        ),
    ],
    "duel solve robust-chain": [
        Example(
            "Find a chain for the Monk that the Brawler cannot easily counter.",
            "duel solve robust-chain --hero Monk --opponent Brawler",
        ),
    ],
    "duel solve playbook": [
        Example(
            "Find a playbook of at most 3 lines, and save it.",
            "duel solve playbook --scenario berserkers --lines 3 --save berserk.txt",
        ),
    ],
    "duel solve best-response": [
        Example(
            "Solve a scenario, and save the agent.",
            "duel solve best-response --scenario berserkers --save best.npz",
        ),
        Example(
            "Measure the generalist's regret on a scenario.",
            "duel solve best-response --scenario quick-draw --agent generalist",
        ),
    ],
    "duel solve nash": [
        Example(
            "Solve a scenario, and measure a chain's undiscounted exploitability.",
            'duel solve nash --scenario quick-draw --chain "att(100%)"',
        ),
    ],
    "duel explain": [
        Example(
            "See why Grunt wins or loses against Bioman.",
            "duel explain --heroes examples/heros.csv --hero Grunt --opponent Bioman",
        ),
    ],
    "duel what-if": [
        Example(
            "Give the Monk 2 more armour.",
            "duel what-if --hero Monk --opponent Brawler --change armour=+2",
        ),
        Example(
            "Try each mana speed from 2 to 6.",
            "duel what-if --hero Monk --opponent Brawler --sweep mana_speed=2..6",
        ),
    ],
    "duel upgrades": [
        Example(
            "Rank Bioman's possible upgrades, against the other heroes of a file.",
            "duel upgrades --heroes examples/heros.csv --hero Bioman",
        ),
        Example(
            "Find the best way for the Monk to spend 2 steps, against the Brawler.",
            "duel upgrades --hero Monk --opponent Brawler --points 2",
        ),
    ],
    "duel league": [
        Example(
            "Find everyone's best chain, and save the heroes with those chains.",
            "duel league examples/heros.csv --out better.csv",
        ),
        Example(
            "Write the answer as a post for a forum.", "duel league examples/heros.csv --bbcode"
        ),
    ],
    "duel balance": [
        Example(
            "Check the heroes of a file, and save the answer as a page.",
            "duel balance examples/heros.csv --page balance.html",
        ),
    ],
    "duel rules": [
        Example("List the house rules and their defaults.", "duel rules"),
        Example(
            "Check whether the Monk's best chain depends on our rulings.",
            "duel rules --check --hero Monk --opponent Brawler",
        ),
    ],
    "duel heroes": [
        Example("List the built-in heroes.", "duel heroes"),
        Example(
            "Write a starter file, to fill with your own heroes.",
            "duel heroes --template heroes.yaml",
        ),
    ],
    "duel chain": [
        Example(
            "See how often this chain attacks, defends, charges and casts a fireball.",
            'duel chain "att(40%) def(30%) charge(50%) boule(50%)"',
        ),
    ],
    "duel skirmish": [
        Example("Watch one fight of the default scenario.", "duel skirmish fight"),
    ],
    "duel skirmish fight": [
        Example("Watch the teams of a file.", "duel skirmish fight --teams examples/teams.yaml"),
    ],
    "duel skirmish evaluate": [
        Example(
            "Score the allies of a built-in scenario, on their own chains.",
            "duel skirmish evaluate --scenario boss",
        ),
        Example(
            "Score them when they all just attack.",
            'duel skirmish evaluate --scenario boss --chain "att(100%)"',
        ),
    ],
    "duel skirmish tune": [
        Example(
            "Make the allies win 60% of the time, and save the new teams.",
            "duel skirmish tune --teams examples/teams.yaml --target 60% --out tuned.yaml",
        ),
    ],
    "duel skirmish best-chains": [
        Example(
            "Find the allies' chains, and save the teams with them.",
            "duel skirmish best-chains --teams examples/teams.yaml --out better.yaml",
        ),
    ],
    "duel skirmish train": [
        Example(
            "Train the allies of a built-in scenario, and keep the run in runs/patrol.",
            "duel skirmish train --scenario patrol --out runs/patrol",
        ),
    ],
    "duel skirmish export": [
        Example("Export the run in runs/patrol again.", "duel skirmish export runs/patrol"),
    ],
}
