"""Turns a plain function into a Typer command, and adds what every command shares.

Typer makes one option for each parameter of a function. Our commands share many options, so they
declare them in short, and `as_command` expands them:

- A parameter whose type is a dataclass is an *option group*. Each field becomes an option, and the
  function receives the filled dataclass. With `Annotated[Group, names]`, the help leaves out the
  options of those names.
- A parameter named `budget` becomes the flags that its annotation names, such as `--fights`. The
  function receives a `Budget`.
- A parameter named `context` receives Typer's context.

Every command also gets `--lang`, an early check of the paths that it writes, a display of its
progress and warnings, and an exit code in place of a traceback for errors that a user can cause.
"""

import copy
import functools
import inspect
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any, NoReturn, get_args, get_origin

import typer
from typer.core import TyperCommand

import duel_agents
from duel_cli.help_page import HelpPageMixin
from duel_cli.language import Lang, chosen_language, tr
from duel_cli.options import FOLDER, LIMITS, OUTPUT
from duel_cli.output import UNSAVED, complain, warn

# Exit codes.
_FAILED = 1
_BAD_INPUT = 2
_INTERRUPTED = 130  # As a shell reports Ctrl-C: 128 + SIGINT.

_ONLY_FOR_TRAINING = ("torch", "stable_baselines3", "sb3_contrib")  # `make serve` leaves them out.


class Command(HelpPageMixin, TyperCommand):
    """A command that notes each single-valued flag that is given more than once.

    Typer keeps the last value and says nothing. The flags go in `ctx.meta["repeated"]`, so that the
    command can warn of them.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # Parsing consumes its list, so each pass gets a copy.
        rest = super().parse_args(ctx, list(args))
        _, _, in_order = self.make_parser(ctx).parse_args(list(args))
        ctx.meta["repeated"] = [
            "/".join([*option.opts, *option.secondary_opts])
            for option, count in Counter(in_order).items()
            if count > 1 and not option.multiple
        ]
        return rest


@dataclass(frozen=True)
class _Declaration:
    """What a command's function declares in its signature.

    Attributes:
        parameters: Its options and arguments, with each option group replaced by its fields.
        groups: The dataclass of each option group, by the name of its parameter.
        limits: The fields of `Budget` that it takes as flags.
        takes_context: Whether it wants Typer's context.
    """

    parameters: list[inspect.Parameter]
    groups: dict[str, Any]
    limits: tuple[str, ...]
    takes_context: bool


def as_command(function: Callable[..., None], is_for_players: bool) -> Callable[..., None]:
    """Wrap a function for Typer, as the module's docstring describes.

    Args:
        function: The command. Its docstring is the command's help.
        is_for_players: Whether it answers in the user's language. The others speak English.

    Returns:
        A function whose signature has one parameter for each option and argument.
    """
    declaration = _read_signature(function)

    @functools.wraps(function)
    def command(context: typer.Context, lang: str | None, **arguments: Any) -> None:
        from duel_env.common.language import ENGLISH, in_language

        # JSON is for programs, and is the same in every language.
        is_translated = is_for_players and not arguments.get("as_json")
        # `lang` is not used here: its callback has put the choice in the context.
        with in_language(chosen_language(context) if is_translated else ENGLISH):
            _run_guarded(lambda: _call(function, declaration, context, arguments))

    parameters = declaration.parameters + _added_parameters(declaration.limits)
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _read_signature(function: Callable[..., None]) -> _Declaration:
    declared = dict(inspect.signature(function).parameters)
    context = declared.pop("context", None)
    budget = declared.pop("budget", None)
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in declared.items():
        kind, metadata = _split_annotation(parameter)
        if is_dataclass(kind):
            groups[name] = kind
            hidden_names = metadata[0] if metadata else ()
            for member in inspect.signature(groups[name]).parameters.values():
                parameters.append(_hidden(member) if member.name in hidden_names else member)
        else:
            parameters.append(parameter)
    return _Declaration(
        # Only among keywords may a parameter with no default follow one that has a default.
        parameters=[parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters],
        groups=groups,
        limits=() if budget is None else budget.annotation.__metadata__,
        takes_context=context is not None,
    )


def _split_annotation(parameter: inspect.Parameter) -> tuple[Any, list[Any]]:
    """The parameter's type, and whatever `Annotated` adds to it."""
    if get_origin(parameter.annotation) is not Annotated:
        return parameter.annotation, []
    kind, *metadata = get_args(parameter.annotation)
    return kind, metadata


def _added_parameters(limits: Iterable[str]) -> list[inspect.Parameter]:
    """The parameters that follow a command's own: the context, the budget's flags and `--lang`."""
    annotations: dict[str, Any] = {"context": typer.Context}
    for name in limits:
        annotations[name] = LIMITS[name]
    annotations["lang"] = Lang
    return [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in annotations.items()
    ]


def _hidden(parameter: inspect.Parameter) -> inspect.Parameter:
    """An option left out of the help. It is still parsed, so that the command can say why."""
    kind, option = get_args(parameter.annotation)
    option = copy.copy(option)  # Other commands show the same option.
    option.hidden = True
    return parameter.replace(annotation=Annotated[kind, option])


def _call(
    function: Callable[..., None],
    declaration: _Declaration,
    context: typer.Context,
    arguments: dict[str, Any],
) -> None:
    """Gather the parsed `arguments` into option groups and a budget, and call the function."""
    for flag in context.meta["repeated"]:
        warn(tr("{flag} is given more than once: only the last counts", flag=flag))
    _prepare_paths(declaration.parameters, arguments)
    for name, group in declaration.groups.items():
        members = {field.name: arguments.pop(field.name) for field in fields(group)}
        arguments[name] = group(**members)
    if declaration.limits:
        limits = {name: arguments.pop(name) for name in declaration.limits}
        default_budget = context.obj or duel_agents.Budget()  # Tests pass a small one as `obj`.
        arguments["budget"] = default_budget.but(**limits)
    if declaration.takes_context:
        arguments["context"] = context
    function(**arguments)


def _prepare_paths(parameters: list[inspect.Parameter], arguments: dict[str, Any]) -> None:
    """Refuse bad outputs before the work that fills them, and let the user's modules be imported.

    An output must not overwrite an input. Any word of another argument may name an input.
    """
    from duel_env.common.outputs import check_outputs

    file_options = _marked_as(OUTPUT, parameters)
    folder_options = _marked_as(FOLDER, parameters)
    words: list[Any] = []
    for name, value in arguments.items():
        if name not in file_options and name not in folder_options:
            words.extend(value if isinstance(value, list | tuple) else [value])

    # An agent may be named as `module:function`, whose module may be in the current folder.
    modules = [word.partition(":")[0] for word in words if isinstance(word, str) and ":" in word]
    if modules:
        sys.path.append(str(Path.cwd()))  # Last, so that it hides no installed module.

    inputs = [word for word in words if isinstance(word, str | Path)]
    inputs += [f"{module.replace('.', '/')}.py" for module in modules]
    files = [arguments[name] for name in file_options if arguments[name]]
    folders = [arguments[name] for name in folder_options if arguments[name]]
    check_outputs(files, folders, inputs)


def _marked_as(mark: str, parameters: list[inspect.Parameter]) -> list[str]:
    """The names of the parameters whose annotation ends with `mark`: `OUTPUT` or `FOLDER`."""
    names = []
    for parameter in parameters:
        _, metadata = _split_annotation(parameter)
        if metadata and metadata[-1] == mark:
            names.append(parameter.name)
    return names


def _run_guarded(run: Callable[[], None]) -> None:
    """Run a command with its progress and warnings shown, and turn its errors into exit codes."""
    from duel_env.common.errors import InputError
    from duel_env.common.progress import show_progress

    UNSAVED.clear()
    try:
        with warnings.catch_warnings(), show_progress():
            warnings.showwarning = lambda message, *_, **__: warn(str(message))
            run()
    except InputError as error:
        _stop(_BAD_INPUT, [_error(fault) for fault in str(error).split("\n")])
    except BrokenPipeError:
        raise  # The reader has left, as `head` does. Typer ends quietly on that.
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _stop(_FAILED, [_error(f"{place}{error.strerror or error}"), *_notes(error)])
    except KeyboardInterrupt as error:
        _stop(_INTERRUPTED, [tr("Stopped."), *_notes(error)])
    except ModuleNotFoundError as error:
        if error.name not in _ONLY_FOR_TRAINING:
            raise
        told = tr("{name} is not installed: run `make train` or `pip install .`", name=error.name)
        _stop(_FAILED, [_error(told)])
    except MemoryError:
        _stop(_FAILED, [_error(tr("out of memory"))])
    if UNSAVED:
        _stop(_FAILED, [_error(reason) for reason in UNSAVED])


def _notes(error: BaseException) -> list[str]:
    """What the library attached with `add_note`, such as how to resume a run."""
    return list(getattr(error, "__notes__", ()))


def _error(message: str) -> str:
    return tr("error: {message}", message=message)


def _stop(code: int, lines: list[str]) -> NoReturn:
    for line in lines:
        complain(line)
    raise typer.Exit(code)
