"""Adjusts what Griffe reads from the source, before mkdocstrings renders the API reference."""

import re
from contextlib import suppress
from typing import Any

import griffe

# Members that the packages share among themselves, and that a user has no need of.
INTERNAL = {
    "ArenaVectorEnv": ("play",),
    "Assessment": ("of",),
    "Benchmark": ("after", "outdated_in"),
    "BestChains": ("script",),
    "Budget": ("method", "scaled"),
    "Character": ("with_found_chains",),
    "FunctionAgent": ("probabilities_of",),
    "LevelSettings": ("draw_from",),
    "Matchup": ("briefly",),
    "ModelPlayer": ("of",),
    "Power": ("bit",),
    "Report": ("adding", "of_sections", "pick"),
    "Rules": ("entry", "notice", "record", "suffix"),
    "Score": ("exact", "from_tallies", "of_strata"),
    "Task": ("problem",),
    "TextEnv": ("arena",),
    "_Direct": ("evaluate_actions", "forward", "get_distribution", "move_logits"),
}
_PAGE = re.compile(r"docs/([\w/-]+\.md)")


class PlainReference(griffe.Extension):
    """Shows defaults by their values, and each class with all that a user needs of it."""

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        """Turn each page of the manual that a docstring cites into a link."""
        if obj.docstring:
            obj.docstring.value = _PAGE.sub(r"[docs/\1](../../\1)", obj.docstring.value)

    def on_function(self, *, func: griffe.Function, **_: Any) -> None:
        """Replace the name of a constant, as a default, by its value."""
        for parameter in func.parameters:
            parameter.default = _value_of(parameter.default, func)
        _shorten_arguments(func)

    def on_class(self, *, cls: griffe.Class, **_: Any) -> None:
        """Hide the internal members, and list the inherited attributes with the class's own."""
        for name in INTERNAL.get(cls.name, ()):
            cls.del_member(name)
        is_result = "to_json" in cls.members  # Only the library builds one.
        if is_result and "__init__" in cls.members:
            cls.del_member("__init__")
        _shorten_arguments(cls)
        _inherit_attributes(cls)
        _uncover_properties(cls)


def _value_of(default: str | griffe.Expr | None, func: griffe.Function) -> str | griffe.Expr | None:
    if default == "...":  # A keyword of `**where`.
        return "None"
    if isinstance(default, griffe.ExprName) and default.name.isupper():
        with suppress(KeyError, griffe.AliasResolutionError):  # Another library's keeps its name.
            return _value_of(func.modules_collection[default.canonical_path].value, func)
    return default


def _listed(obj: griffe.Object, kind: type[griffe.DocstringSection]) -> list[Any]:
    """The entries of one section of a docstring, or a new empty list if it has no such section."""
    sections = obj.docstring.parsed if obj.docstring else []
    return next((section.value for section in sections if isinstance(section, kind)), [])


def _shorten_arguments(obj: griffe.Object) -> None:
    """The signature above them already has each argument's type and default."""
    for argument in _listed(obj, griffe.DocstringSectionParameters):
        argument.annotation = None
        argument.value = None


def _inherit_attributes(cls: griffe.Class) -> None:
    listed = _listed(cls, griffe.DocstringSectionAttributes)
    for base in cls.mro():
        known = {attribute.name for attribute in listed}
        inherited = _listed(base, griffe.DocstringSectionAttributes)
        listed[:0] = [each for each in inherited if each.name not in known]


def _uncover_properties(cls: griffe.Class) -> None:
    """Griffe takes `self.weights = ...` for a new attribute, which hides the inherited property."""
    family = [cls, *cls.mro()]
    members = [member for each in family for member in each.members.values()]
    properties = {member.name for member in members if "property" in member.labels}
    for each in family:
        for name in properties & each.members.keys():
            if each.members[name].docstring is None:
                each.del_member(name)
