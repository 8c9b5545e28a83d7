"""A decorator that spells out the keywords of a matchup in a function's signature.

Many public functions take `hero=`, `opponent=`, `scenario=` and the rest as `**where`, which would
hide those names from `help` and let a mistyped one through.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from duel_env.duel.matchup import MatchupArguments

P = ParamSpec("P")
R = TypeVar("R")


def takes_matchup(function: Callable[P, R]) -> Callable[P, R]:
    """Decorate a function whose last parameter is `**where: Unpack[MatchupArguments]`.

    A type checker reads those keywords from the annotation. This shows them to `help` too, and
    refuses any other in the function's own name, as Python would.
    """
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    of_matchup = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in MatchupArguments.__annotations__.items()
    ]
    spelled_out = signature.replace(parameters=[*own, *of_matchup])

    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
        for name in keywords:
            if name not in spelled_out.parameters:
                raise TypeError(
                    f"{function.__name__}() got an unexpected keyword argument {name!r}"
                )
        return function(*arguments, **keywords)

    vars(checked)["__signature__"] = spelled_out
    return checked
