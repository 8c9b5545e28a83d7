"""What every command shares: common options, progress, warnings and exit codes."""

import copy
import functools
import inspect
import sys
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any, NoReturn, get_args, get_origin

import typer
from typer.core import TyperCommand

import duel_agents
from duel_cli.language import Lang, chosen_language, tr
from duel_cli.options import FOLDER, LIMITS, OUTPUT
from duel_cli.output import UNSAVED, complain, warn

_BAD_INPUT = 2
_FAILED = 1
_INTERRUPTED = 130


class Command(TyperCommand):
    """Notes the flags that take one value and were given several, of which Typer keeps the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        rest = super().parse_args(ctx, list(args))
        _, _, in_order = self.make_parser(ctx).parse_args(list(args))
        ctx.meta["repeated"] = [
            "/".join([*option.opts, *option.secondary_opts])
            for option, count in Counter(in_order).items()
            if count > 1 and not option.multiple
        ]
        return rest


def as_command(function: Callable[..., None], is_for_players: bool) -> Callable[..., None]:
    """A parameter that is a dataclass, or is named `budget`, becomes the options it stands for.

    The flags change the default budget, or the one in the context's `obj`.
    """
    declared = dict(inspect.signature(function).parameters)
    takes_context = declared.pop("context", None) is not None
    limits = declared.pop("budget").annotation.__metadata__ if "budget" in declared else ()
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for name, own in declared.items():
        is_annotated = get_origin(own.annotation) is Annotated
        kind, unlisted = get_args(own.annotation)[:2] if is_annotated else (own.annotation, ())
        if is_dataclass(kind):
            groups[name] = kind
            members = inspect.signature(groups[name]).parameters.values()
            parameters += [_hidden(each) if each.name in unlisted else each for each in members]
        else:
            parameters.append(own)
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    marks = {p.name: getattr(p.annotation, "__metadata__", ())[-1:] for p in parameters}
    written = {name: mark[0] for name, mark in marks.items() if mark in ((OUTPUT,), (FOLDER,))}

    def run(context: typer.Context, **arguments: Any) -> None:
        for flag in context.meta["repeated"]:
            warn(tr("{flag} is given more than once: only the last counts", flag=flag))
        _prepare_paths(arguments, written)
        for name, group in groups.items():
            arguments[name] = group(**{f.name: arguments.pop(f.name) for f in fields(group)})
        if limits:
            given = {name: arguments.pop(name) for name in limits}
            arguments["budget"] = (context.obj or duel_agents.Budget()).but(**given)
        function(**arguments, **({"context": context} if takes_context else {}))

    @functools.wraps(function)
    def command(context: typer.Context, lang: str | None, **arguments: Any) -> None:
        from duel_env.common.language import ENGLISH, in_language

        # JSON is for programs, and is the same in every language.
        is_translated = is_for_players and not arguments.get("as_json")
        with in_language(chosen_language(context) if is_translated else ENGLISH):
            _run_guarded(functools.partial(run, context, **arguments))

    added = {"context": typer.Context} | {name: LIMITS[name] for name in limits} | {"lang": Lang}
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in added.items()
    ]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _hidden(parameter: inspect.Parameter) -> inspect.Parameter:
    """An option left out of the help. It is still parsed, so that the command can say why."""
    kind, option = get_args(parameter.annotation)
    (option := copy.copy(option)).hidden = True
    return parameter.replace(annotation=Annotated[kind, option])


def _prepare_paths(arguments: dict[str, Any], written: dict[str, str]) -> None:
    """Refuse outputs now, rather than after the work that fills them."""
    from duel_env.common.outputs import check_outputs

    given = (value for name, value in arguments.items() if name not in written)
    words = [w for each in given for w in (each if isinstance(each, list | tuple) else [each])]
    modules = [w.partition(":")[0] for w in words if isinstance(w, str) and ":" in w]
    if modules:  # For `module:function`. Last, so that it hides no installed module.
        sys.path.append(str(Path.cwd()))
    inputs = [w for w in words if isinstance(w, str | Path)]
    inputs += [f"{module.replace('.', '/')}.py" for module in modules]
    files, folders = (
        [arguments[name] for name, mark in written.items() if mark == kind and arguments[name]]
        for kind in (OUTPUT, FOLDER)
    )
    check_outputs(files, folders, inputs)


def _run_guarded(run: Callable[[], None]) -> None:
    from duel_env.common.errors import InputError
    from duel_env.common.progress import show_progress

    UNSAVED.clear()
    try:
        with warnings.catch_warnings(), show_progress():
            warnings.showwarning = lambda message, *_, **__: warn(str(message))
            run()
    except InputError as error:
        _stop(_BAD_INPUT, *map(_error, str(error).split("\n")))
    except BrokenPipeError:
        raise
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _stop(
            _FAILED, _error(f"{place}{error.strerror or error}"), *getattr(error, "__notes__", ())
        )
    except KeyboardInterrupt as error:
        _stop(_INTERRUPTED, tr("Stopped."), *getattr(error, "__notes__", ()))
    except MemoryError:
        _stop(_FAILED, _error(tr("out of memory")))
    if UNSAVED:
        _stop(_FAILED, *map(_error, UNSAVED))


def _error(message: str) -> str:
    return tr("error: {message}", message=message)


def _stop(code: int, *lines: str) -> NoReturn:
    for line in lines:
        complain(line)
    raise typer.Exit(code)
