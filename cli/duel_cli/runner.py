"""What every command shares: common options, progress, warnings and exit codes."""

import functools
import inspect
import io
import sys
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import typer

import duel_agents
from duel_cli.matchup_options import MatchupOptions
from duel_cli.options import LIMITS
from duel_cli.output import warn

_BAD_INPUT, _FAILED, _INTERRUPTED = 2, 1, 130


def as_command(function: Callable[..., None]) -> Callable[..., None]:
    """A parameter named `where` or `budget` becomes the options that it stands for.

    The flags change the default budget, or the one in the context's `obj`.
    """
    own = dict(inspect.signature(function).parameters)
    shared = dict(inspect.signature(MatchupOptions).parameters) if own.pop("where", None) else {}
    limits = own.pop("budget").annotation.__metadata__ if "budget" in own else ()

    def run(context: typer.Context, **arguments: Any) -> None:
        if shared:
            arguments["where"] = MatchupOptions(**{name: arguments.pop(name) for name in shared})
        if limits:
            given = {name: arguments.pop(name) for name in limits}
            arguments["budget"] = (context.obj or duel_agents.Budget()).but(**given)
        function(**arguments)

    @functools.wraps(function)
    def command(**arguments: Any) -> None:
        _run_guarded(functools.partial(run, **arguments))

    added = {"context": typer.Context} | {name: LIMITS[name] for name in limits}
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (shared | own).values()]
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in added.items()
    ]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _run_guarded(run: Callable[[], None]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    from duel_env.common.errors import InputError
    from duel_env.common.progress import show_progress
    from duel_env.common.text import printable

    try:
        with warnings.catch_warnings(), show_progress():
            warnings.showwarning = lambda message, *_, **__: warn(str(message))
            run()
    except InputError as error:
        _stop(_BAD_INPUT, *(f"error: {printable(line)}" for line in str(error).split("\n")))
    except BrokenPipeError:
        raise
    except OSError as error:
        place = f"{printable(str(error.filename))}: " if error.filename else ""
        _stop(_FAILED, f"error: {place}{error.strerror or error}", *getattr(error, "__notes__", ()))
    except KeyboardInterrupt as error:
        _stop(_INTERRUPTED, "Stopped.", *getattr(error, "__notes__", ()))
    except MemoryError:
        _stop(_FAILED, "error: out of memory")


def _stop(code: int, *lines: str) -> NoReturn:
    print(*lines, sep="\n", file=sys.stderr)
    raise typer.Exit(code)
