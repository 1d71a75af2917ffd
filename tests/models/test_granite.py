"""A real tool-trained model: a training step, and play in its own format, loaded here and behind a server."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.tiny_models import need_train_extra

need_train_extra()

from huggingface_hub import snapshot_download
from safetensors.torch import load_file

from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.models.loading import load_tokenizer
from envtune_gym.models.parsers import FORMATS
from tests.cli import envtune
from tests.helpers import unavailable

TASKS = "messaging", "--level", 0, "--tasks", 1, "--max-reply-tokens", 64


@pytest.fixture(scope="module")
def granite():
    name = load_recipe("granite").model.name
    try:
        return Path(snapshot_download(name))
    except OSError as error:
        unavailable(f"{name} can't be downloaded: {error}")


@pytest.fixture
def served(granite, tmp_path, monkeypatch):
    """`transformers serve` parses calls only by a tokenizer's response template, which Granite lacks."""
    folder, tokenizer = tmp_path / "granite", load_tokenizer(str(granite))
    anchor = "<|start_of_role|>assistant<|end_of_role|>"
    fields = FORMATS["hermes"]["fields"] | {"content": {"close": tokenizer.eos_token, "content": "text"}}
    tokenizer.response_template = {"defaults": {"role": "assistant"}, "start_anchor": anchor, "fields": fields}
    tokenizer.save_pretrained(folder)
    for name in ("config.json", "generation_config.json", "model.safetensors"):
        (folder / name).symlink_to(granite / name)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    command = [Path(sys.executable).with_name("transformers"), "serve", folder, "--dtype", "float32"]
    command += ["--host", address[0], "--port", str(address[1])]
    monkeypatch.setenv("no_proxy", address[0])
    with subprocess.Popen(command, env=os.environ | {"HF_HUB_OFFLINE": "1"}) as process:
        try:
            while process.poll() is None and not listens(address):
                time.sleep(0.2)
            yield f"{folder}@http://{address[0]}:{address[1]}/v1"
        finally:
            process.kill()


def listens(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


def solve(log, *flags):
    """The call that the model makes, on a task that it solves."""
    envtune("eval", *TASKS, *flags, "--output", log)
    episode = json.loads(log.read_text(encoding="utf-8"))
    assert (episode["env"]["protocol"], episode["success"]) == ("messages", True)
    *_, called, result, answer = episode["messages"]
    (call,) = called["tool_calls"]
    assert result["tool_call_id"] == call["id"]
    assert answer["content"]
    return call["function"]["name"], json.loads(call["function"]["arguments"])


def test_a_real_training_step(granite, tmp_path, monkeypatch):
    """One guided step of the `granite` recipe, on a task with one tool, with an adapter on two layers."""
    # Packing the weights takes longer than it saves on one reply.
    monkeypatch.setattr("envtune_gym.models.cpu_linear._MAX_PACKED_PARAMETERS", 0)
    tasks, run = tmp_path / "tasks.jsonl", tmp_path / "run"
    envtune("export", "messaging", "--level", 0, "--tasks", 1, "--output", tasks)
    task = json.loads(tasks.read_text(encoding="utf-8"))
    task["tools"] = [task["turns"][0]["calls"][0]["name"]]  # the prompt's length sets the test's cost
    tasks.write_text(json.dumps(task), encoding="utf-8")
    settings = {
        "stages": '[{name = "guided", guided = true}]',
        "env": f"{{id = 'messaging', task_file = '{tasks}', protocol = 'messages'}}",
        "sampling.temperature": 0.5,
        "evaluation.split": "train",
        "env.max_steps_per_turn": 1,
        "model.lora_layers": 2,
        "training.tasks_per_step": 1,
        "training.group_size": 2,
        "evaluation.tasks": 0,
    }
    flags = [f"--set={key}={value}" for key, value in settings.items()]
    envtune("train", "granite", "--output", run, "--steps", 1, "--no-demo", *flags)
    (step,) = RunFolder(run).read_metrics()
    assert step["success"] > 0
    assert step["reward"] == pytest.approx(0.6 * step["success"])  # one call, at the recipe's discount
    assert step["grad_norm"] > 0
    adapter = load_file(run / "weights/adapter_model.safetensors")
    assert all(weight.any() for name, weight in adapter.items() if "lora_B" in name)  # they start at zero


@pytest.mark.slow
def test_it_makes_the_same_call_here_and_behind_a_server(granite, served, tmp_path):
    remote = solve(tmp_path / "remote.jsonl", "--model", served, "--protocol", "messages")
    assert solve(tmp_path / "local.jsonl", "--model", granite) == remote
