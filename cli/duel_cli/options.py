"""The options that several commands take, and the functions that read their text.

Each option is an `Annotated` type, which a command uses for a parameter, as in
`seed: options.Seed = 0`. Unless the option names its flag, the parameter's name gives it.
"""

import itertools
import json
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from duel_cli.language import tr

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
_CUT_OFF = "A simulated fight is a draw after this many turns."

# The flag for each field of `Budget` that a user may set.
LIMITS = {
    name: Annotated[kind | None, Option(metavar=unit, help=about)]
    for name, kind, unit, about in (
        ("fights", int, "N", f"Fights to simulate. Default: up to {FIGHTS}, as time allows."),
        ("max_turns", int, "N", f"{_CUT_OFF} Default: only a stalemate is."),
        ("memory_mb", float, "MB", f"The solver's memory limit. Default: {MEMORY_MB}."),
        ("grid_states", int, "N", f"More make a grid finer. Default: {GRID_STATES}."),
        ("search_turns", int, "N", f"The turns that a search may play. Default: {SEARCH_TURNS}."),
        ("workers", int, "N", "Default: one for each core."),
    )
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
# run or a sweep that it writes in. `runner.py` checks such paths before the command starts.
OUTPUT = "output"
FOLDER = "folder"

_MOST_VARIANTS = 1_000  # The most combinations of hyperparameters that --set may make.
_PYTHON_TO_JSON = {"True": "true", "False": "false", "None": "null"}  # --set takes both spellings.

Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same result.")]
RunSeed = Annotated[int | None, Option(metavar="N", help="Default: 0, or the run's own.")]
Json = Annotated[bool, Option("--json", help="Print one JSON value, and nothing else, on stdout.")]
Method = Annotated[
    str, Option(metavar="auto|exact|simulate", help="auto is exact where that is quick.")
]
SolverMethod = Annotated[
    str,
    Option(metavar="auto|exact|grid", help="auto is exact, or on a grid if that needs too much."),
]
HeroesFile = Annotated[
    Path | None,
    Option("--heroes", metavar="FILE", help="Your own heroes: xlsx, ods, CSV, YAML or JSON."),
]
Rule = Annotated[
    list[str] | None,
    Option("--rule", metavar="NAME=VALUE", help="A house rule, of `duel rules`. Repeatable."),
]
RulesFile = Annotated[
    Path | None, Option("--rules", metavar="FILE", help="House rules, in YAML or JSON.")
]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Save a chart: PNG, SVG or PDF."), OUTPUT]
OBSERVATIONS = "basic|full|relative|hidden"
Level = Annotated[int | None, Option(metavar="N", help="A generated matchup, instead of heroes.")]
Difficulty = Annotated[
    str | None, Option(metavar="easy|hard|FILE", help="Of --level. Default: hard.")
]
Difficulties = Annotated[
    str | None,
    Option(
        metavar="easy|hard|FILE", help="Many generated matchups, instead of one. A file has ranges."
    ),
]
Split = Annotated[
    str | None, Option(metavar="test|validation", help="The levels to score on. Default: test.")
]
StartLevel = Annotated[
    int | None, Option(metavar="N", help="With --levels: the first training level. Default: 0.")
]
ChainText = Annotated[
    str | None, Option("--chain", metavar="TEXT", help="A chain to write on the hero's sheet.")
]
ChainsFile = Annotated[
    Path | None,
    Option("--chains", metavar="FILE", help="Chains to compare: one a line, `label:` optional."),
]
Compare = Annotated[
    list[str] | None, Option(metavar="TEXT", help="A chain to add to the table. Repeatable.")
]
OWN_AGENTS = "module:function or an SB3 .zip. The last two run code: load only what you trust."
AGENTS = (
    "a run, a run's checkpoint, a saved solver agent, a playbook's .txt, best-response, nash,"
    f" generalist, minimax, {OWN_AGENTS}"
)
VecNormalize = Annotated[
    Path | None, Option(metavar="FILE", help="What VecNormalize.save wrote for the agent's model.")
]
Greedy = Annotated[
    bool | None,
    Option(
        "--greedy/--sampled",
        show_default=False,
        help="How a model plays. Default: greedy, unless it learned to mix or faces an exploiter.",
    ),
]
Run = Annotated[Path, Argument(metavar="RUN", help="A run's folder.", show_default=False)]
Steps = Annotated[
    int | None, Option(metavar="N", help="Environment steps. Default: the recipe's, at most.")
]
Out = Annotated[
    Path | None, Option(metavar="RUN", help="Default: a fresh folder under runs/."), FOLDER
]
Lines = Annotated[int, Option(metavar="N", help="The most lines of the playbook, counting else.")]
SavedPlaybook = Annotated[
    Path | None,
    Option("--save", metavar="FILE", help="Save the playbook, for --playbook."),
    OUTPUT,
]
Counters = Annotated[
    bool, Option("--counters/--no-counters", help="Search for each opponent's best answer too.")
]
Export = Annotated[
    bool, Option("--export/--no-export", help="--no-export stops as soon as the learning ends.")
]
Details = Annotated[bool, Option("--details", help="Print the tables too, as the report has them.")]
Device = Annotated[
    str, Option(metavar="NAME", help="Where PyTorch learns, such as cpu, cuda, cuda:1 or mps.")
]
SelfPlay = Annotated[
    bool, Option("--self-play", help="Learn both seats at once, to be hard to exploit.")
]
Resume = Annotated[bool, Option("--resume", help="Go on with the stopped run in --out.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="A hyperparameter, as in gamma=0.99. Repeatable."),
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
