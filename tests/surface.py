"""The public surface as plain data: names, parameters, environment ids, and documented members.

`python tests/surface.py > tests/fixtures/surface.json` records it, once for each release. Run it
in a checkout of that release.
"""

import dataclasses
import enum
import importlib
import inspect
import json
import re
from pathlib import Path

import gymnasium
from gymnasium.envs.registration import load_env_creator
from typer.main import get_command

from duel_cli.app import app

LIBRARIES = ("duel_env", "duel_agents", "duel_training")
PACKAGES = (*LIBRARIES, *(f"{name}.skirmish" for name in LIBRARIES), "duel_cli")


def parameters(function):
    """Those that can be given by position, in order; all by name; and those that must be given."""
    listed = []
    for each in inspect.signature(function).parameters.values():
        if each.name == "where":
            keys = each.annotation.__args__[0].__annotations__
            listed += [inspect.Parameter(key, each.KEYWORD_ONLY, default=None) for key in keys]
        else:
            listed.append(each)
    named = [p for p in listed if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    return {
        "positional": [p.name for p in named if p.kind != p.KEYWORD_ONLY],
        "names": [p.name for p in named],
        "required": [p.name for p in named if p.default is p.empty],
    }


def members(kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith(LIBRARIES)]
    names = {name for base in own for name in vars(base)} | set(getattr(kind, "model_fields", ()))
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    return sorted(name for name in names if not name.startswith(("_", "model_")))


def describe(name, thing):
    yield name, {}
    if inspect.isfunction(thing):
        yield name, parameters(thing)
    elif inspect.isclass(thing):
        if not issubclass(thing, enum.Enum | Exception):
            yield name, parameters(thing)
        for member in members(thing):
            value = getattr(thing, member, None)
            is_method = inspect.isfunction(value) or inspect.ismethod(value)
            yield f"{name}.{member}", parameters(value) if is_method else {}


def flags(name, command):
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    options = [p for p in command.params if p not in arguments]
    yield (
        name,
        {
            "positional": [p.name for p in arguments],
            "names": [flag for p in options for flag in (*p.opts, *p.secondary_opts)],
            "required": [p.name for p in command.params if p.required],
        },
    )
    for word, inner in getattr(command, "commands", {}).items():
        yield from flags(f"{name} {word}", inner)


def surface():
    found = dict(flags("duel", get_command(app)))
    for package in map(importlib.import_module, PACKAGES):
        for name in package.__all__:
            found.update(describe(f"{package.__name__}.{name}", getattr(package, name)))
    for spec in gymnasium.registry.values():
        if str(spec.entry_point).startswith("duel_env"):
            for path in filter(None, (spec.entry_point, spec.vector_entry_point)):
                found.update(describe(f"{spec.id} {path}", load_env_creator(path)))
    return found


def documented(found, root):
    """Without the members and the flags that no page under `root` shows.

    A result, which only the library makes, is recorded without the arguments that make it.
    """
    pages = [root / "README.md", *root.glob("docs/**/*.md")]
    text = "".join(page.read_text() for page in pages)
    shown = set(re.findall(r"--[\w-]+|\w+", text))
    for name, entry in found.items():
        owner, _, member = name.rpartition(".")
        if name.split()[0] == "duel":
            yield name, entry | {"names": [flag for flag in entry["names"] if flag in shown]}
        elif f"{name}.to_json" in found and f"{member}(" not in text:
            yield name, {}
        elif owner not in found or member in shown:
            yield name, entry


if __name__ == "__main__":
    recorded = documented(surface(), Path(__file__).parents[1])
    lines = (f" {json.dumps(name)}: {json.dumps(entry)}" for name, entry in recorded)
    print("{\n" + ",\n".join(lines) + "\n}")
