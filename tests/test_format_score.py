"""The format score, where steps repeat."""

from random import Random
from statistics import fmean

import gymnasium as gym
import pytest

from envtune_gym.agents.driver import play
from envtune_gym.wrappers import FormatReward
from tests.helpers import ANSWER, Replies, act, call, env_with, reply

LS, PWD, INVALID = call("ls"), call("pwd"), call("nope")


def totals(*replies, env=None):
    """The score after each reply."""
    env = FormatReward(env or env_with(*[act(("ls", {}))] * 30, max_steps_per_turn=99))
    paid = [env.step(text)[1] for text in replies]
    return [sum(paid[: count + 1]) for count in range(len(paid))]


@pytest.mark.parametrize(
    "again",
    [LS, LS.replace("Go.", "Once more."), call("ls", a=None), reply(("pwd", {}), ("ls", {}), ("ls", {}))],
    ids=["the same", "another thought", "a null", "regrouped"],
)
def test_a_repeat_earns_nothing(again):
    scores = totals("?", INVALID, LS, PWD, *[again] * 20)
    assert scores[3:] == pytest.approx([3 / 4 + 2 / 3] * 21)


def test_arguments_in_another_order_are_a_repeat():
    scores = totals("?", call("tail", file_name="a.txt", lines=1), call("tail", lines=1, file_name="a.txt"))
    assert scores[1:] == [1.5, 1.5]


def test_repeating_a_bad_step_costs():
    assert totals(LS, "?", "?") == pytest.approx([2, 1 + 1 / 2, 1 + 1 / 3])
    assert totals(LS, INVALID, INVALID) == pytest.approx([2, 1 + 1 / 2, 1 + 1 / 3])


def test_repeating_an_invalid_call_does_not_wash_out_malformed_replies():
    assert totals("?", "?", INVALID, INVALID, INVALID)[2:] == pytest.approx([1 / 3] * 3)


def test_dropping_the_invalid_call_of_a_step_is_no_repeat():
    assert totals(reply(("ls", {}), ("nope", {})), LS) == [1, 1.5]


def test_an_answer_is_a_repeat_only_within_its_turn():
    assert totals("?", LS, ANSWER, ANSWER)[2:] == pytest.approx([1 + 2 / 3, 1 + 3 / 4])
    hello = "<think>{}</think><answer>Is Airplane Mode on?</answer>"
    replies = ["?", INVALID, hello.format("a"), hello.format("b")]
    env = FormatReward(gym.make("EnvTune/Telecom-v0"))
    task_id = env.reset(seed=0)[1]["task_id"]
    assert totals(*replies, env=env.env)[2:] == pytest.approx([2 / 3] * 2)
    (transcript,) = play([env], [task_id], Replies(*replies))
    assert transcript.format_score == pytest.approx(transcript.reward) == pytest.approx(2 / 3)


def test_without_repeats_it_is_the_papers_and_no_repeat_raises_it():
    random = Random(0)
    for _ in range(100):
        kinds = ["valid", *random.choices(["valid", "invalid", "malformed", "answer"], k=8)]
        random.shuffle(kinds)
        texts = [
            {"valid": call("cat", file_name=f"{n}"), "invalid": call(f"no{n}"), "answer": ANSWER}.get(kind, "?")
            for n, kind in enumerate(kinds)
        ]
        repeats = random.choices([text for text in texts if text != ANSWER], k=4)
        scores = totals(*texts, *repeats)[len(texts) - 1 :]
        valid = fmean(kind == "valid" for kind in kinds if kind.endswith("valid"))
        assert scores[0] == pytest.approx(fmean(kind != "malformed" for kind in kinds) + valid)
        assert scores == sorted(scores, reverse=True)
