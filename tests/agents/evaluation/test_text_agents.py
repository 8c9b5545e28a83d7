"""Scoring agents that read and write text."""

import json
import re
import shutil
import zlib
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from duel_agents import OptimalValues, best_response, evaluate_text
from duel_env import InputError, InputWarning, Matchup, Power
from duel_env.duel.moves import MOVE_NAMES
from support import FIXTURES, SMALL, TINY, Fixed, playbooks, small, whole_chains

MATCHUP = Matchup.of(**SMALL)
ON_TINY = {"difficulty": TINY, "levels": range(6), "fights": 2}


def fickle(prompt):
    """The same reply to the same prompt, and sometimes no move."""
    return (*MOVE_NAMES[:4], "hmm")[zlib.crc32(prompt.encode()) % 5]


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


_POWERS = st.frozensets(st.sampled_from(Power), max_size=3)
_WITH_STATE = st.frozensets(
    st.sampled_from(["stunner", "taunt", "die_hard", "strategist", "hypnotist", "padawan"]),
    min_size=1,
    max_size=2,
)


@pytest.mark.slow
@settings(max_examples=12)
@given(_WITH_STATE, _WITH_STATE, _POWERS, whole_chains, whole_chains, playbooks(4))
def test_one_text_never_has_two_scores(own, theirs, more, chain, other_chain, playbook):
    """In a fight, and across fights that differ in one thing."""
    a, b = small(*own, hp=8), small(*{*map(Power, theirs), *more}, hp=8)
    heroes = [a, a.with_chain(chain), replace(a, attack=4), replace(a, mana_speed=1)]
    opponents, scores = [b, b.with_chain(other_chain), replace(b, armour=1)], {}
    pairs = [(each, b, None) for each in heroes] + [(a, each, None) for each in opponents[1:]]
    generator = np.random.default_rng(0)
    for hero, opponent, policy in (*pairs, (a, b, playbook)):
        where = {"hero": hero, "opponent": opponent, "opponent_policy": policy, "max_turns": 20}
        env = OptimalValues(gym.make("duel_env:DuelText-v0", **where))
        for seed in range(15):
            (text, info), ends = env.reset(seed=seed), ()
            while not any(ends):
                known = scores.setdefault(re.sub(r"Turn \d+", "", text), info["move_scores"])
                assert known == pytest.approx(info["move_scores"], abs=1e-6), text
                text, _, *ends, info = env.step(MOVE_NAMES[generator.integers(4)])


@pytest.mark.parametrize(
    ("reply", "same"), [("I attack", "else: att"), ("no idea", Fixed(0.25, 0.25, 0.25, 0.25))]
)
def test_summed_regrets_agree_with_the_exact_regret(reply, same):
    found = evaluate_text(lambda _: reply, levels=[MATCHUP], fights=600)
    best, (low, high) = best_response(**SMALL), found.ci95
    assert abs(found.mean_regret - best.regret(same)) < high - low < 0.1
    assert found.invalid == found.calls * (reply == "no idea")
    assert found.optimum == pytest.approx(best.score)


def test_waiting_for_the_cut_off_is_regret_too():
    idle = Matchup.of(small(), small(behaviour="def(100%)"))
    found = evaluate_text(lambda _: "defend", levels=[idle])
    assert (found.mean_regret, found.calls, found.ci95) == (0.5, 500, None)


def test_it_is_called_once_for_each_choice_and_each_call_is_written_down(tmp_path):
    prompts, path = [], tmp_path / "turns.jsonl"

    def agent(prompt):
        assert len(lines_of(path)) == len(prompts)
        prompts.append(prompt)
        return fickle(prompt)

    found = evaluate_text(agent, levels=[MATCHUP], fights=30, transcript=path)
    turns = lines_of(path)
    assert [turn["prompt"] for turn in turns] == prompts and found.calls == len(prompts)
    assert all("Choose your move" in prompt for prompt in prompts)
    assert found.calls < round(30 * found.result.mean_turns)  # Some turns were stunned.
    assert found.invalid == sum(turn["reply"] == "hmm" for turn in turns) > 0
    assert sum(turn["regret"] for turn in turns) / 30 == pytest.approx(found.mean_regret)
    for turn in turns:
        scores = turn["move_scores"]
        assert turn["regret"] == max(scores.values()) - scores[turn["move"]]


def test_several_fights_at_a_time_give_the_same_result():
    sizes = []

    def batched(prompts):
        sizes.append(len(prompts))
        return [fickle(prompt) for prompt in prompts]

    alone = evaluate_text(fickle, **ON_TINY)
    assert evaluate_text(fickle, at_once=5, **ON_TINY) == alone
    assert evaluate_text(batched, at_once=5, batched=True, **ON_TINY) == alone
    assert max(sizes) == 5 and sum(sizes) == alone.calls
    assert evaluate_text(fickle, seed=1, **ON_TINY) != alone


@pytest.mark.parametrize("at_once", [1, 4])
def test_a_failed_call_loses_nothing(tmp_path, at_once):
    answered, how = [], ON_TINY | {"transcript": tmp_path / "turns.jsonl", "at_once": at_once}
    failures = iter([False] * 17 + [True])

    def flaky(prompt):
        if next(failures, False):
            raise ConnectionError
        answered.append(prompt)
        return fickle(prompt)

    with pytest.raises(ConnectionError, match="resume=True"):
        evaluate_text(flaky, **how)
    assert len(lines_of(how["transcript"])) == len(answered) >= 17
    with how["transcript"].open("a") as file:
        file.write('{"format": 1, "lev')  # As if the process had been killed.
    with pytest.raises(InputError, match="never overwritten"):
        evaluate_text(flaky, **how)
    resumed = evaluate_text(flaky, resume=True, **how)
    assert resumed == evaluate_text(fickle, **ON_TINY)
    assert len(lines_of(how["transcript"])) == len(answered) == resumed.calls
    with pytest.raises(InputError, match="of other fights"):
        evaluate_text(flaky, resume=True, seed=1, **how)


@pytest.mark.parametrize("content", ["my notes", "my notes\n", '{"format": 1}\n'])
def test_another_file_is_not_taken_for_a_transcript(tmp_path, content):
    (path := tmp_path / "notes.txt").write_text(content)
    with pytest.raises(InputError, match="not a transcript"):
        evaluate_text(fickle, levels=[MATCHUP], transcript=path, resume=True)
    assert path.read_text() == content


def test_what_is_no_text_agent_is_refused():
    for agent, how, cause in (
        ("att(100%)", {}, "a function from text to text"),
        (len, {}, "returns a text"),
        (fickle, {"transcript": "no such folder/turns.jsonl"}, "no such writable folder"),
        (lambda prompts: "attack", {"batched": True}, "a reply for each prompt"),
    ):
        with pytest.raises(InputError, match=cause):
            evaluate_text(agent, levels=[MATCHUP], **how)


def test_resuming_a_transcript_that_does_not_exist_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no such transcript"):
        evaluate_text(pytest.fail, levels=[MATCHUP], transcript=tmp_path / "a.jsonl", resume=True)
    assert not list(tmp_path.iterdir())


def test_a_released_transcript_resumes_with_the_moves_that_it_played(tmp_path):
    """The release guessed its moves from prose, and cut these levels off at turn 500."""
    hero = {"hp": [6, 200], "damage": 3, "max_mana": 2, "mana_speed": 1, "powers": 0}
    own = {"hero": hero, "opponent": {"hp": 7, "max_mana": 2, "powers": 0}}
    path = tmp_path / "turns.jsonl"
    shutil.copy(FIXTURES / "transcript-format-1.jsonl", path)
    stored = lines_of(path)
    how = {"levels": [377], "transcript": path, "resume": True}
    with pytest.warns(InputWarning, match="an earlier release read"):
        found = evaluate_text(pytest.fail, own, fights=2, **how)
    assert found.mean_regret == pytest.approx(sum(turn["regret"] for turn in stored) / 2)
    assert (found.calls, found.invalid) == (len(stored), sum(turn["invalid"] for turn in stored))
    with pytest.warns(InputWarning, match="an earlier release read"):
        more = evaluate_text(lambda _: "attack", own, fights=3, **how)
    assert lines_of(path)[: len(stored)] == stored
    assert len(lines_of(path)) == more.calls > found.calls


@pytest.mark.parametrize(
    "form",
    [
        "Move: {best}\nThe opponent's most likely move is {other}.",
        '{{"move": "{best}", "reason": "The worst move is {other}."}}',
        "Best move: {other}. No, I would die.\n</think>\n\n{best}",
        "{best}\n\nMy next move is {other}.",
    ],
)
def test_a_perfect_player_that_explains_itself_plays_perfectly(form):
    env = OptimalValues(gym.make("duel_env:DuelText-v0", **SMALL))
    for seed in range(20):
        _, info = env.reset(seed=seed)
        ends = ()
        while not any(ends):
            best = info["best_move"]
            reply = form.format(best=MOVE_NAMES[best], other=MOVE_NAMES[(best + 1) % 4])
            _, _, *ends, info = env.step(reply)
            assert not info["invalid"] and info["regret"] < 1e-6
