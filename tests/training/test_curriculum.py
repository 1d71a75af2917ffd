"""The parts of a curriculum that need no model."""

import subprocess
import sys
from collections import Counter
from dataclasses import asdict

import pytest

from envtune_gym import UsageError
from envtune_gym.agents.driver import play
from envtune_gym.agents.evaluation import summarize
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.baselines.curriculum import StageController, signs_of_collapse
from envtune_gym.baselines.mix import TaskMix
from envtune_gym.baselines.recipe_files import load_recipe
from tests.helpers import ANSWER, Replies, call, reply

FLAT, RISING = [0.5] * 20, [step / 20 for step in range(20)]


def end_of(scores, norms, min_steps=0):
    stage = StageController(min_steps, max_steps=20, patience=2, window=3)
    for step, (score, norm) in enumerate(zip(scores, norms, strict=True), 1):
        if reason := stage.step(norm, score):
            return step, reason
        stage = StageController(**asdict(stage))  # as after a restart


@pytest.mark.parametrize(
    ("scores", "norms", "end"),
    [
        (FLAT, FLAT, (6, "levelled_off")),
        (RISING, FLAT, (20, "max_steps")),
        (RISING[:10] + [0.455] * 10, FLAT, (12, "levelled_off")),
        (FLAT, [1.3**step for step in range(20)], (20, "max_steps")),
        (FLAT, [1, 1, 1, 1, 1, 9] + [1] * 14, (9, "levelled_off")),
        (FLAT, [float("nan")] * 20, (20, "max_steps")),
        ([None, None, None, 0.5] * 5, FLAT, (12, "levelled_off")),
    ],
    ids=[
        "both",
        "still learning",
        "tiny gains",
        "growing gradient",
        "a spike",
        "not finite",
        "sparse validation",
    ],
)
def test_a_stage_ends_when_validation_is_level_and_the_gradient_steady(scores, norms, end):
    assert end_of(scores, norms) == end


def test_a_stage_has_its_least_steps():
    assert end_of(FLAT, FLAT, min_steps=15) == (15, "levelled_off")
    with pytest.raises(UsageError, match="min_steps"):
        StageController(min_steps=3, max_steps=2)


def test_the_controller_needs_no_torch():
    script = "import sys, envtune_gym.baselines.curriculum; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_signs_of_collapse():
    assert signs_of_collapse(RISING, FLAT, FLAT) == signs_of_collapse([0.0], [0.0], [1.0]) == []
    assert "reward has fallen" in signs_of_collapse(FLAT + [0.2] * 5, FLAT, FLAT)[0]
    assert "gradient norm" in signs_of_collapse(FLAT, FLAT + [3.0] * 3, FLAT)[0]
    assert "reward variance" in signs_of_collapse(FLAT, FLAT, [1.0] * 5)[0]


def test_losing_the_format_is_a_sign_at_once():
    assert "well-formed" in signs_of_collapse([], [], [], [1.0, 0.98, 0.44])[0]
    for shares in ([1.0, 0.6], [0.4, 0.1], [1.0, 0.3, 0.9]):  # a dip, a format not yet learned, a recovery
        assert signs_of_collapse([], [], [], shares) == []


def mix_of(task_choice):
    mix = [{"weight": 2.0}, {"level": 1}, {"id": "math", "level": 3}]
    return TaskMix(load_recipe("quick", {"mix": mix, "training.task_choice": task_choice}))


def drawn(mix):
    counts = Counter(map(mix.source, range(400)))
    return Counter({mix.task_id(source, 0).rsplit("/", 2)[0]: count for source, count in counts.items()})


def teach(mix, rewards_by_source):
    for number in range(30):
        mix.record_rewards(
            [(number, source, r) for source, rewards in enumerate(rewards_by_source) for r in rewards]
        )


def test_a_mix_follows_its_weights():
    mix = mix_of("weights")
    teach(mix, [[1, 1], [0, 1], [0, 0]])
    expected = {"FileSystem/train/L0": 200, "FileSystem/train/L1": 100, "Math/train/L3": 100}
    assert drawn(mix) == pytest.approx(expected, abs=30)


def test_tasks_at_the_edge_follow_the_reward_variance():
    mix = mix_of("edge")
    teach(mix, [[1, 1], [0, 1], [0, 0]])
    counts = drawn(mix)
    assert counts["FileSystem/train/L1"] > 320
    assert counts["Math/train/L3"] > 0
    teach(mix, [[1, 1], [1, 1], [0, 1]])
    assert drawn(mix)["Math/train/L3"] > 320


def test_the_logged_scores_are_those_that_are_paid():
    env = EnvSettings(id="filesystem", level=3).make("train", reward="format")
    scripts = [("?", call("ls"), reply(("ls", {}), ("x", {})), ANSWER), (ANSWER, ANSWER)]
    episodes = [play([env], ["FileSystem/train/L3/base/0"], Replies(*script))[0] for script in scripts]
    figures = summarize(episodes)
    assert figures["format_score"] == pytest.approx(sum(e.reward for e in episodes) / 2) == (3 / 4 + 1 / 2) / 2
    assert [figures[name] for name in ("valid_calls", "any_call", "rounds", "cut")] == [0.5, 0.5, 3, 2]
