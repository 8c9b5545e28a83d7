"""`help` and editors show every keyword, and a mistyped one names the function that was called."""

import inspect
import re
from typing import get_args, get_overloads

import pytest

import duel_training
from duel_training import skirmish

TRAINERS = [duel_training.train, duel_training.train_levels, skirmish.train]
OTHERS = [
    duel_training.export_run,
    duel_training.export_chain,
    duel_training.benchmark,
    duel_training.benchmark_levels,
    skirmish.export_run,
    skirmish.literal_chains,
]


@pytest.mark.parametrize("function", TRAINERS + OTHERS)
def test_the_docstring_explains_each_argument_and_the_result(function):
    arguments, _result = inspect.getdoc(function).split("Args:")[1].split("Returns:")
    explained = re.findall(r"^ {4}(\w+):", arguments, re.MULTILINE)
    assert explained == list(inspect.signature(function).parameters)


@pytest.mark.parametrize("function", TRAINERS + OTHERS)
def test_a_mistyped_keyword_names_the_function(function):
    with pytest.raises(TypeError, match=rf"^{function.__name__}\(\) got an unexpected .*'oponent'"):
        function(oponent="Brawler")


@pytest.mark.parametrize("function", TRAINERS)
def test_each_overload_has_the_keywords_of_the_function(function):
    overloads = get_overloads(function)
    assert overloads
    for overload in overloads:
        named = dict(inspect.signature(overload).parameters)
        [keywords] = get_args(named.pop("keywords").annotation)
        assert {*named, *keywords.__annotations__} == set(inspect.signature(function).parameters)
