import json
import signal
import subprocess

import pytest

from envtune_gym.baselines.recipe_files import load_recipe
from tests.cli import COMMAND, envtune
from tests.cli import run as run_command
from tests.helpers import unavailable
from tests.tiny_models import need_train_extra

need_train_extra()

from huggingface_hub import snapshot_download
from safetensors.torch import load_file

from envtune_gym.baselines.stage import StageRun


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def settings(**values):
    return [word for key, value in values.items() for word in ("--set", f"{key.replace('__', '.')}={value}")]


TINY = settings(training__tasks_per_step=1, training__group_size=2, sampling__max_reply_tokens=4)


@pytest.fixture
def pretrained_model():
    name = load_recipe("quick").model.name
    try:
        snapshot_download(name, allow_patterns=["*.json", "*.safetensors", "*.txt"])
    except OSError as error:
        unavailable(f"Can't get {name}: {error}")


@pytest.mark.parametrize("real", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["tiny", "real"])
def test_a_few_steps_of_the_quick_recipe(request, tmp_path, real):
    run, changes = tmp_path / "run", {"training.steps": 2, "evaluation.tasks": 4}
    if real:
        request.getfixturevalue("pretrained_model")
    else:  # it earns nothing, so it is the entropy bonus that moves its weights
        changes |= {"model.name": request.getfixturevalue("tiny_model"), "training.entropy_bonus": 0.1}
        changes |= {"training.tasks_per_step": 1, "training.group_size": 2, "sampling.max_reply_tokens": 4}
    output = envtune("train", "quick", "--output", run, *settings(**changes))
    assert (
        output.index("Hint: ") < output.index("Loading") < output.index("by tool") < output.index("on 4 tasks")
    )

    recipe = load_recipe(str(run / "recipe.toml"))
    assert recipe == load_recipe("quick", changes)
    metrics, episodes = lines(run / "metrics.jsonl"), lines(run / "transcripts/train.jsonl")
    assert len(episodes) == 2 * recipe.training.episodes_per_step
    for step, logged in enumerate(metrics, 1):
        rewards = [episode["reward"] for episode in episodes if episode["step"] == step]
        assert logged["reward"] == pytest.approx(sum(rewards) / len(rewards))
    assert max(logged["grad_norm"] for logged in metrics) > 1e-3
    adapter = load_file(run / "weights/adapter_model.safetensors")
    assert all(weight.any() for name, weight in adapter.items() if "lora_B" in name)  # they start at zero

    # The saved weights are the ones that were tested.
    log = tmp_path / "again.jsonl"
    tasks = "filesystem", "--level", 0, "--max-steps-per-turn", 1, "--tasks", 4
    envtune("eval", *tasks, "--model", run, "--output", log)
    greedy = [episode for episode in lines(run / "transcripts/after.jsonl") if episode["temperature"] == 0]
    assert [episode["messages"] for episode in lines(log)] == [episode["messages"] for episode in greedy]
    results = json.loads((run / "results.json").read_text())
    assert results["all"]["greedy"]["after"]["success"]["value"] == sum(e["success"] for e in greedy) / 4


def interrupt_here(arguments, monkeypatch):
    def interrupt(self, args, state, control, **kwargs):
        if state.global_step == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(StageRun, "on_step_begin", interrupt)
    done = run_command(*arguments)
    return done.returncode, done.stdout, done.stderr


def interrupt_a_process(arguments, monkeypatch):
    with subprocess.Popen(
        COMMAND + arguments,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        assert any(line.startswith("Training 2/") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    return process.returncode, output, errors


@pytest.mark.parametrize(
    "interrupt", [interrupt_here, pytest.param(interrupt_a_process, marks=pytest.mark.slow)]
)
def test_an_interrupted_run_keeps_its_weights(tiny_model, tmp_path, monkeypatch, interrupt):
    arguments = ["train", "--model", tiny_model, "--output", str(tmp_path), "--steps", "5000", "--no-demo"]
    arguments += TINY + settings(evaluation__tasks=0, model__lora_rank=0)
    status, output, errors = interrupt(arguments, monkeypatch)
    assert (status, "Traceback" in errors) == (130, False)
    assert "The weights so far" in output
    task = "filesystem", "--level", 0, "--tasks", 1, "--max-steps-per-turn", 1
    summary = envtune("eval", *task, "--model", tmp_path, "--json")
    assert json.loads(summary)["episodes"] == 1


def test_a_model_that_does_not_load_leaves_no_run_folder(tmp_path):
    (tmp_path / "empty").mkdir()
    message = envtune("train", "--model", tmp_path / "empty", "--output", tmp_path / "run", status=1)
    assert "Can't load the model" in message
    assert not (tmp_path / "run").exists()
