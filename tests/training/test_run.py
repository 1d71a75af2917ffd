"""A run in this process, on a tiny model."""

import pytest

from tests.tiny_models import need_train_extra

need_train_extra()

from safetensors.torch import load_file

from envtune_gym import UsageError
from envtune_gym.baselines import rollout
from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.baselines.run import Run
from envtune_gym.baselines.run_folder import RunFolder

SMALL = {"training.tasks_per_step": 1, "training.group_size": 2, "sampling.max_reply_tokens": 3}


def recipe(model, **overrides):
    return load_recipe("quick", {"model.name": model, "evaluation.tasks": 0, **SMALL, **overrides})


def quiet(*args):
    pass


def test_several_updates_on_a_batch_can_be_resumed(tiny_model, tmp_path):
    settings = {"training.steps": 6, "training.updates_per_batch": 2, "training.checkpoint_every": 3}
    chosen = recipe(tiny_model, **settings, **{"training.entropy_bonus": 0.1})

    def stop(phase, done, *rest):
        if done == 5:
            raise KeyboardInterrupt

    whole, broken = RunFolder(tmp_path / "whole"), RunFolder(tmp_path / "broken")
    Run(chosen, whole, quiet).train()
    with pytest.raises(KeyboardInterrupt):
        Run(chosen, broken, stop).train()
    resumed = Run(chosen, broken, quiet, resume=True)
    assert resumed.state.step == 4
    resumed.train()
    metrics = [[line | {"seconds": 0} for line in folder.read_metrics()] for folder in (whole, broken)]
    assert metrics[0] == metrics[1]
    assert [line["reward"] for line in metrics[0]] == [0.0] * 6
    assert len({transcript.task_id for transcript in broken.read_transcripts("train")}) == 3


def test_the_granite_recipe_trains_with_help_and_tests_without(tool_model, tmp_path, monkeypatch):
    # A random model solves nothing, and without a difference in rewards nothing is trained.
    for_trl = rollout.for_trl
    monkeypatch.setattr(rollout, "for_trl", lambda *args: for_trl(*args) | {"env_reward": [0.0, 1.0, 0.5]})
    small = {"training.steps": 2, "training.tasks_per_step": 1, "training.checkpoint_every": 1}
    small |= {"sampling.max_reply_tokens": 3, "evaluation.tasks": 6, "env.tool_docs": "compact"}
    small |= {"stages.1.max_steps_per_turn": 1, "stages.2.max_steps_per_turn": 1}
    chosen = load_recipe("granite", {"model.name": tool_model, **small})

    def stop(phase, done, *rest):
        if (phase, done) == ("Stage 2", 2):
            raise KeyboardInterrupt

    whole, broken = RunFolder(tmp_path / "whole"), RunFolder(tmp_path / "broken")
    Run(chosen, whole, quiet).train()
    with pytest.raises(KeyboardInterrupt):
        Run(chosen, broken, stop).train()
    Run(chosen, broken, quiet, resume=True).train()
    ours, resumed = (load_file(run.weights / "adapter_model.safetensors") for run in (whole, broken))
    assert all(weight.any() and weight.equal(resumed[name]) for name, weight in ours.items())

    def named(log):
        return ["First call" in played.messages[1]["content"] for played in whole.read_transcripts(log)]

    assert named("train") == [True] * 6 + [False] * 6
    assert named("before") == named("after") == [False] * 6
    assert (
        max(played.num_turns for played in whole.read_transcripts("after")) == 2
    )  # more than max_calls allows


def test_a_run_that_is_going_or_has_finished_is_not_resumed(tiny_model, tmp_path):
    chosen = recipe(tiny_model, **{"training.steps": 1})
    run = Run(chosen, RunFolder(tmp_path), quiet)
    with pytest.raises(UsageError, match="still going"):
        Run(chosen, RunFolder(tmp_path), quiet, resume=True)
    run.train()
    with pytest.raises(UsageError, match="has finished"):
        Run(chosen, RunFolder(tmp_path), quiet, resume=True)


def test_an_unknown_tracker_leaves_no_run_folder(tiny_model, tmp_path):
    with pytest.raises(UsageError, match="'tensorbord' is unknown"):
        Run(recipe(tiny_model, **{"training.trackers": ["tensorbord"]}), RunFolder(tmp_path / "run"), quiet)
    assert not (tmp_path / "run").exists()


def test_trackers_get_the_envs_metrics(tiny_model, tmp_path, monkeypatch):
    from transformers import TrainerCallback
    from transformers.integrations import integration_utils

    seen = []

    class Tracker(TrainerCallback):
        def on_log(self, args, state, control, logs, **kwargs):
            seen.append(dict(logs))

    monkeypatch.setitem(integration_utils.INTEGRATION_TO_CALLBACK, "mine", Tracker)
    monkeypatch.setattr("envtune_gym.baselines.run.check_trackers", quiet)
    settings = {
        "training.steps": 1,
        "training.trackers": ["mine"],
        "validation.every": 1,
        "validation.tasks": 1,
    }
    Run(recipe(tiny_model, **settings), RunFolder(tmp_path), quiet).train()
    assert {"env/progress", "env/any_call", "env/rounds", "validation/progress", "kl"} <= seen[0].keys()
