"""The options that several commands take, and the functions that read their text.

Each option is an `Annotated` type, which a command uses for a parameter, as in
`seed: options.Seed = 0`. A flag means the same in every command, so the first sentence of its help
is always the same. Where commands differ in what follows, that sentence is a constant here.
"""

import itertools
import json
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from duel_cli.language import tr
from duel_cli.sections import Section

if TYPE_CHECKING:
    from duel_agents import Budget
    from duel_env import Chain
    from duel_env.duel.difficulty import Ranges
    from duel_env.duel.rules import Value

# The library's defaults, repeated so that showing help need not load it. A test keeps them equal.
FIGHTS = 200_000
MEMORY_MB = 2_000
TOLERANCE = 1e-3
TIME_LIMIT = 120
LINES = 5
DISCOUNT = 0.99
SEARCH_TURNS = 100_000_000
GRID_STATES = 400_000

# What each flag means, for the flags whose help goes on differently from one command to another.
AGENT_MEANS = "An agent that plays your side."
ALGO_MEANS = "The learning algorithm."
CHAIN_MEANS = "A chain that plays your side."
FIGHTS_MEANS = "How many fights to simulate for each score."
GREEDY_MEANS = "Whether a model plays its most likely move, or draws one from its probabilities."
HERO_MEANS = "The hero that plays on your side."
METHOD_MEANS = "Whether to compute exactly, or to estimate."
NUM_LEVELS_MEANS = "How many training levels to use."
OBSERVATION_MEANS = "What the agent sees."
PLAYBOOK_MEANS = "A playbook, which is a file of if-then rules, that plays your side."
PLOT_MEANS = "Also save the chart, as PNG, SVG or PDF."
RESUME_MEANS = "Continue work that was stopped, instead of starting again."
SAVE_MEANS = "Save the result, so that other commands can play it."
SCENARIO_MEANS = "A built-in scenario, which names both sides."
SEED_MEANS = "The random seed: the same seed gives the same result."
VEC_NORMALIZE_MEANS = "The statistics that SB3's VecNormalize saved for the model in --agent."

# Pieces of help that several options share.
HERO_NAMES = (
    "It is a built-in hero, one from --heroes, or @NAME for a hero generated from that name."
)
DUEL_SCENARIOS = (
    "first-duel, berserkers, quick-draw, counters, plague, stun-lock, mind-games or gauntlet"
)
SKIRMISH_SCENARIOS = "patrol, battle, boss or ambush"
OBSERVATIONS = (
    "basic (both heroes' life, mana and stun), full (also their stats, powers and chains), relative"
    " (with the stats as ratios, to suit any hero) or hidden (as relative, with the last moves in"
    " place of the opponent's chain)"
)
OWN_AGENTS = "an SB3 .zip or module:function. The last two run code, so load only what you trust."
AGENTS = (
    "a built-in agent (generalist, minimax, best-response or nash), a run's folder or checkpoint, a"
    f" saved solver agent, a playbook's .txt, {OWN_AGENTS}"
)

# The flag for each field of `Budget` that a user may set.
LIMITS = {
    "fights": Annotated[
        int | None,
        Section.LIMITS.option(
            "--fights N",
            f"{FIGHTS_MEANS} The default is at most {FIGHTS}, and depends on the command and"
            " on how slow the fights are.",
        ),
    ],
    "max_turns": Annotated[
        int | None,
        Section.LIMITS.option(
            "--max-turns N",
            "Truncate a simulated fight after this many turns, and count it as a draw. By"
            " default, only a fight that has stalled is truncated.",
        ),
    ],
    "memory_mb": Annotated[
        float | None,
        Section.LIMITS.option(
            "--memory-mb MB",
            f"The most memory that the solver may use, in megabytes. Default: {MEMORY_MB}.",
        ),
    ],
    "grid_states": Annotated[
        int | None,
        Section.LIMITS.option(
            "--grid-states N",
            f"The most states in a grid. More make it finer and slower. Default: {GRID_STATES}.",
        ),
    ],
    "search_turns": Annotated[
        int | None,
        Section.LIMITS.option(
            "--search-turns N", f"How many turns a search may simulate. Default: {SEARCH_TURNS}."
        ),
    ],
    "workers": Annotated[
        int | None,
        Section.LIMITS.option(
            "--workers N",
            "How many processor cores to use. Default: all of them, unless the environment"
            " variable DUEL_THREADS is set.",
        ),
    ],
}
# Types for a command's `budget` parameter, which becomes those flags that its annotation names.
SolverLimits = Annotated["Budget", "memory_mb", "workers"]
GridLimits = Annotated["Budget", "fights", "grid_states", "memory_mb", "workers"]
DuelLimits = Annotated["Budget", "max_turns", "memory_mb", "workers"]
SearchLimits = Annotated["Budget", "max_turns", "memory_mb", "search_turns", "workers"]
AllLimits = Annotated["Budget", "fights", "max_turns", "memory_mb", "workers"]
TournamentLimits = Annotated["Budget", "max_turns", "workers"]
LeagueLimits = Annotated["Budget", "fights", "max_turns", "workers"]
SkirmishLimits = Annotated["Budget", "fights", "workers"]
Workers = Annotated["Budget", "workers"]

# As the last item of an `Annotated`, these mark a file that the command writes, and the folder of a
# run or a benchmark that it writes in. `runner.py` checks such paths before the command starts.
OUTPUT = "output"
FOLDER = "folder"

_MOST_VARIANTS = 1_000  # The most combinations of hyperparameters that --set may make.
_PYTHON_TO_JSON = {"True": "true", "False": "false", "None": "null"}  # --set takes both spellings.

Seed = Annotated[int, Section.LIMITS.option("--seed N", SEED_MEANS)]
RunSeed = Annotated[
    int | None,
    Section.LIMITS.option("--seed N", f"{SEED_MEANS} Default: 0, or an existing run's own."),
]
Json = Annotated[
    bool,
    Section.OUTPUT.option("--json", "Print the answer as one JSON value, for programs to read."),
]
Method = Annotated[
    str,
    Section.MAIN.option(
        "--method METHOD",
        f"{METHOD_MEANS} For scores, choose exact, simulate or auto, which is exact if that"
        " takes only a few seconds.",
    ),
]
SolverMethod = Annotated[
    str,
    Section.MAIN.option(
        "--method METHOD",
        f"{METHOD_MEANS} Choose exact, grid (an approximation for large heroes) or auto, which"
        " uses the grid only if the heroes are too large to solve exactly.",
    ),
]
HeroesFile = Annotated[
    Path | None,
    Section.HEROES.option(
        "--heroes FILE", "A file of your own heroes: xlsx, ods, CSV, YAML or JSON."
    ),
]
# For the commands that use every hero of the file, and so often need nothing else.
HeroesArgument = Annotated[
    Path | None,
    Argument(metavar="FILE", help="A file of your own heroes. It is short for --heroes FILE."),
]
Hero = Annotated[str | None, Section.HEROES.option("--hero NAME", f"{HERO_MEANS} {HERO_NAMES}")]
Opponents = Annotated[
    list[str] | None,
    Section.HEROES.option(
        "--opponent NAME",
        "The hero on the other side. If you repeat it, each fight is against one of them.",
    ),
]
Field = Annotated[
    bool | None,
    Section.HEROES.option("--field", "Take all the other heroes of your file as the opponents."),
]
TeamsFile = Annotated[
    Path | None,
    Section.TEAMS.option("--teams FILE", "A file with the two teams of a skirmish of your own."),
]
Rule = Annotated[
    list[str] | None,
    Section.RULES.option(
        "--rule NAME=VALUE",
        "Change one rule of the game; `duel rules` lists them. Can be repeated.",
    ),
]
RulesFile = Annotated[
    Path | None, Section.RULES.option("--rules FILE", "Read house rules from a YAML or JSON file.")
]
Plot = Annotated[Path | None, Section.OUTPUT.option("--plot FILE", PLOT_MEANS), OUTPUT]
Level = Annotated[
    int | None,
    Section.HEROES.option(
        "--level N",
        "Take both heroes from level N. A level is a matchup generated from its number.",
    ),
]
Difficulty = Annotated[
    str | None,
    Section.HEROES.option(
        "--difficulty NAME",
        "The difficulty of --level: easy, hard, or a file of ranges for the stats. Default: hard.",
    ),
]
Difficulties = Annotated[
    str | None,
    Section.LEVELS.option(
        "--levels DIFFICULTY",
        "Use many generated matchups, called levels, of this difficulty: easy, hard, or a"
        " file of ranges for the stats.",
    ),
]
Split = Annotated[
    str | None,
    Section.LEVELS.option(
        "--split NAME", "Which held-out levels to score on: test or validation. Default: test."
    ),
]
StartLevel = Annotated[
    int | None,
    Section.LEVELS.option("--start-level N", "The number of the first training level. Default: 0."),
]
ChainsFile = Annotated[
    Path | None,
    Section.MAIN.option(
        "--chains FILE",
        "A file of chains to compare: one on each line, with an optional `label:` in front.",
    ),
]
Compare = Annotated[
    list[str] | None,
    Section.MAIN.option(
        "--compare CHAIN", "A chain of your own, to score beside the agent. Can be repeated."
    ),
]
Run = Annotated[Path, Argument(metavar="RUN", help="The folder of a training run.")]
Steps = Annotated[
    int | None,
    Section.MAIN.option(
        "--steps N",
        "How many environment steps to train for. The default depends on the algorithm and"
        " the task.",
    ),
]
Out = Annotated[
    Path | None,
    Section.MAIN.option(
        "--out FOLDER", "The folder in which to keep the run. Default: a new one under runs/."
    ),
    FOLDER,
]
Lines = Annotated[
    int,
    Section.MAIN.option(
        "--lines N", "The most lines that the playbook may have, counting its last, `else`."
    ),
]
SavedPlaybook = Annotated[
    Path | None,
    Section.MAIN.option("--save FILE", f"{SAVE_MEANS} It is a playbook, which --playbook reads."),
    OUTPUT,
]
Counters = Annotated[
    bool,
    Section.MAIN.option(
        "--counters/--no-counters",
        "Whether to search also for the chain with which each opponent would best counter"
        " yours. Default: --counters.",
    ),
]
Export = Annotated[
    bool,
    Section.MAIN.option(
        "--export/--no-export",
        "Whether to export after the training. With --no-export the command stops as soon as"
        " the learning ends. Default: --export.",
    ),
]
Details = Annotated[bool, Section.OUTPUT.option("--details", "Also print the detailed tables.")]
Device = Annotated[
    str,
    Section.MAIN.option(
        "--device NAME", "The device on which PyTorch trains, such as cpu, cuda, cuda:1 or mps."
    ),
]
SelfPlay = Annotated[
    bool,
    Section.MAIN.option(
        "--self-play", "Train one agent to play both sides, so that it is hard to exploit."
    ),
]
Resume = Annotated[
    bool, Section.MAIN.option("--resume", f"{RESUME_MEANS} Name the run with --out.")
]
Settings = Annotated[
    list[str] | None,
    Section.MAIN.option(
        "--set NAME=VALUE", "Set a hyperparameter, as in gamma=0.99. Can be repeated."
    ),
]


def find_difficulty(given: str | None) -> "Ranges | str":
    """A built-in difficulty by its name, or else the ranges of stats in a file. Default: hard."""
    from duel_env import load_difficulty
    from duel_env.duel.difficulty import DIFFICULTIES, read_difficulty

    name = "hard" if given is None else given
    is_file = name not in DIFFICULTIES and (Path(name).suffix or os.path.isfile(name))  # noqa: PTH113
    return load_difficulty(name) if is_file else read_difficulty(name)


def read_rules(pairs: list[str] | None, file: Path | None) -> "dict[str, Value]":
    """The house rules that the file names, with each `--rule` over them.

    Rules that neither names are left out, so that a run or an agent keeps its own.
    """
    from duel_env.duel.files.rules import load_named_rules
    from duel_env.duel.rules import named_rules

    in_file = {} if file is None else load_named_rules(file)
    return in_file | named_rules(read_pairs("--rule", pairs))


def read_pairs(flag: str, pairs: list[str] | None) -> dict[str, str]:
    """The values of a repeated `flag NAME=VALUE`, by name. A name may not have two values."""
    from duel_env.common.errors import InputError
    from duel_env.common.text import quote

    values: dict[str, str] = {}
    for pair in pairs or ():
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(tr("{flag} takes NAME=VALUE, not {pair}", flag=flag, pair=quote(pair)))
        if values.setdefault(name, text) != text:
            raise InputError(tr("{flag} gives {name} two values", flag=flag, name=quote(name)))
    return values


def read_number(flag: str, text: str) -> float:
    """A number as a player may type it: 0.7, 0,7 or 70%."""
    from duel_env.common.errors import InputError
    from duel_env.common.text import quote

    try:
        number = float(text.replace(",", ".").removesuffix("%"))
    except ValueError:
        raise InputError(
            tr("{flag} takes a number, not {text}", flag=flag, text=quote(text))
        ) from None
    return number / 100 if text.endswith("%") else number


def one_hero_file(file: Path | None, heroes: Path | None) -> Path | None:
    """The hero file, which a command may get as its argument or as `--heroes`."""
    from duel_env.common.errors import InputError

    if file and heroes and file.resolve() != heroes.resolve():
        raise InputError(tr("give one hero file: either FILE or --heroes"))
    return file or heroes


def read_settings(pairs: list[str] | None) -> dict[str, Any]:
    """The hyperparameters of `--set`, for a command that takes only one value of each."""
    from duel_env.common.errors import InputError

    first, *others = read_variants(pairs)
    for name, value in first.items():
        if any(other[name] != value for other in others):
            raise InputError(f"--set gives {name} several values: `duel benchmark` compares them")
    return first


def read_variants(pairs: list[str] | None) -> list[dict[str, Any]]:
    """The grid of hyperparameters that `--set` gives: a dict for each combination of values."""
    from duel_env.common.errors import InputError
    from duel_env.common.text import quote

    # Each name's distinct values. They are keyed by `repr`, since a list cannot be hashed.
    values: dict[str, dict[str, Any]] = {}
    for pair in pairs or ():
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {quote(pair)}")
        value = _read_value(text)
        distinct = values.setdefault(name.replace("-", "_"), {})
        distinct[repr(value)] = value
    axes = [list(distinct.values()) for distinct in values.values()]
    if math.prod(len(axis) for axis in axes) > _MOST_VARIANTS:
        raise InputError(f"--set makes more than the limit of {_MOST_VARIANTS:,} combinations")
    return [dict(zip(values, combination, strict=True)) for combination in itertools.product(*axes)]


def _read_value(text: str) -> Any:
    """A hyperparameter's value as JSON, or else the text itself."""
    try:
        return json.loads(_PYTHON_TO_JSON.get(text, text))
    except (ValueError, RecursionError):
        return text


def read_chains(texts: list[str] | None, file: Path | None) -> "dict[str, Chain]":
    """The user's chains by label. One from the command line goes by its own text."""
    from duel_env import Chain, load_chains
    from duel_env.common.errors import Faults
    from duel_env.common.text import quote

    chains = {}
    faults = Faults()
    for text in texts or ():
        with faults.at(tr("chain {text}", text=quote(text))):
            chain = Chain.parse(text)
            chains[str(chain)] = chain
    if file:
        with faults.at():
            chains |= load_chains(file)
    faults.raise_any()
    return chains
