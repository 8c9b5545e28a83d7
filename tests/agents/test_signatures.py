"""`help` shows every keyword of a public function, and a mistyped one is reported for it."""

import inspect
import pydoc

import pytest

import duel_agents

FUNCTIONS = [
    each
    for each in (getattr(duel_agents, name) for name in duel_agents.__all__)
    if inspect.isfunction(each)
]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda each: each.__name__)
def test_a_mistyped_keyword_names_the_function_that_was_called(function):
    kinds = {each.kind for each in inspect.signature(function).parameters.values()}
    assert not kinds & {inspect.Parameter.VAR_KEYWORD, inspect.Parameter.VAR_POSITIONAL}
    with pytest.raises(
        TypeError, match=rf"^{function.__name__}\(\) got an unexpected .* 'oponent'"
    ):
        function(oponent="Monk")


def test_help_shows_the_keywords_of_a_matchup():
    assert "opponent_policy:" in pydoc.render_doc(duel_agents.evaluate, renderer=pydoc.plaintext)
