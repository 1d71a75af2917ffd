"""Runs of several stages on a tiny model: killed and resumed, and in two processes."""

import json
import os
import signal
import socket
import subprocess
import sys
from unittest.mock import patch

import pytest

from tests.cli import envtune
from tests.cli import run as run_command
from tests.cli.test_train import lines
from tests.tiny_models import need_train_extra

need_train_extra()

import torch
from safetensors.torch import load_file

from envtune_gym.baselines.run_folder import RunFolder

# A random model earns nothing, so it is the entropy bonus that moves its weights.
RECIPE = """
format = 1
model = {{ name = "{model}", lora_rank = {rank} }}
env = {{ id = "filesystem", level = 0, tool_docs = "compact", max_steps_per_turn = 1 }}
mix = [{{}}, {{ id = "math", variant = "miss_param" }}]
sampling = {{ max_reply_tokens = 4 }}
evaluation = {{ tasks = 2 }}
validation = {{ every = 1, tasks = 2, patience = 1, window = 1, tolerance = 9.0 }}
stages = [
    {{ name = "syntax", reward = "format", min_steps = 3 }},
    {{ name = "bare", hints = false, tasks_per_step = 1, min_steps = 4 }},
]
[training]
steps = 4
tasks_per_step = 2
group_size = 2
learning_rate = 0.01
entropy_bonus = 0.1
checkpoint_every = 2
task_choice = "edge"
"""
# The command, but it is killed once a file that ends in argv[1] has been written for the argv[2]th time.
KILLED = """
import os, signal, sys, torch
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.cli.main import main

name, left = sys.argv.pop(1), [int(sys.argv.pop(1))]

def fatal(write, place):
    def wrapper(*args, **kwargs):
        write(*args, **kwargs)
        left[0] -= str(args[place]).endswith(name)
        if not left[0]:
            os.kill(os.getpid(), signal.SIGKILL)
    return wrapper

torch.save = fatal(torch.save, 1)
RunFolder.save_weights = fatal(RunFolder.save_weights, 1)
RunFolder.add_transcripts = fatal(RunFolder.add_transcripts, 1)
main()
"""


def recipe(tmp_path, model, rank=0):
    (tmp_path / "recipe.toml").write_text(RECIPE.format(model=model, rank=rank))
    return tmp_path / "recipe.toml"


def interrupt_at(name, times, *arguments):
    """The same in this process, with Ctrl-C in place of the kill."""
    left = [times]

    def fatal(write):
        def wrapper(*args, **kwargs):
            write(*args, **kwargs)
            left[0] -= str(args[1]).endswith(name)
            if not left[0]:
                left[0] = -1
                raise KeyboardInterrupt

        return wrapper

    writers = {method: fatal(getattr(RunFolder, method)) for method in ("save_weights", "add_transcripts")}
    with patch.multiple(RunFolder, **writers), patch("torch.save", fatal(torch.save)):
        done = run_command("train", "--no-demo", *arguments)
    assert done.returncode == 130, done.stderr
    return done.stdout


def kill_at(name, times, *arguments):
    command = [sys.executable, "-c", KILLED, name, str(times), "train", "--no-demo", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == -signal.SIGKILL, done.stderr
    return done.stdout


def contents(run):
    metrics = [{**line, "seconds": 0} for line in lines(run / "metrics.jsonl")]
    logs = {path.name: lines(path) for path in run.glob("transcripts/*")}
    return metrics, logs, sorted(str(path.relative_to(run)) for path in run.rglob("*") if path.name != ".lock")


def weights(folder):
    (file,) = folder.glob("*.safetensors")
    return torch.cat([part.flatten() for _, part in sorted(load_file(file).items())])


@pytest.mark.parametrize(
    ("rank", "stop_at"),
    [(0, interrupt_at), *(pytest.param(rank, kill_at, marks=pytest.mark.slow) for rank in (0, 2))],
    ids=["interrupted", "killed", "killed, LoRA"],
)
def test_a_run_that_is_stopped_again_and_again_ends_as_an_unbroken_one(tiny_model, tmp_path, rank, stop_at):
    whole, broken, path = tmp_path / "whole", tmp_path / "broken", recipe(tmp_path, tiny_model, rank)
    output = envtune("train", path, "--output", whole, "--no-demo")
    assert "syntax: steps 1 to 3, until it levelled off\nbare: steps 4 to 7" in output
    metrics, logs, _ = contents(whole)
    assert [line["stage"] for line in metrics] == ["syntax"] * 3 + ["bare"] * 4
    assert [line["kl"] > 1e-7 for line in metrics] == [False, True, True, False, True, True, True]
    hinted = {line["step"] for line in logs["train.jsonl"] if "Hint: " in json.dumps(line["messages"])}
    assert hinted == {1, 2, 3}
    assert len({line["task_id"] for line in logs["train.jsonl"]}) == 3 * 2 + 4
    assert {line["env"]["id"] for line in logs["train.jsonl"]} == {"filesystem", "math"}
    assert all("/validation/" in line["task_id"] for line in logs["validation.jsonl"])
    assert not weights(whole / "best").equal(weights(whole / "weights"))

    stop_at("stages/1", 1, path, "--output", broken)  # between a stage's weights and the state that names them
    assert "from step 2." in stop_at("optimizer.pt", 1, "--resume", broken)  # in the middle of a checkpoint
    assert "from step 3." in stop_at("train", 4, "--resume", broken)
    if rank == 0:
        assert "from step 5." in stop_at("after", 1, "--resume", broken)
    envtune("train", "--resume", broken)
    assert contents(broken) == contents(whole)
    for name in ("weights", "best", "stages/1"):
        assert weights(broken / name).equal(weights(whole / name))
    assert "has finished" in envtune("train", "--resume", broken)


# accelerate offers FSDP only on accelerators, though torch has it for CPUs too. So it is told that it may.
FSDP_ON_CPU = """
from accelerate import DistributedType, state
os.environ.update(ACCELERATE_USE_FSDP="true", FSDP_VERSION="2", FSDP_AUTO_WRAP_POLICY="TRANSFORMER_BASED_WRAP")
start = state.AcceleratorState.__init__

def start_sharded(self, *args, fsdp_plugin=None, **kwargs):
    start(self, *args, fsdp_plugin=fsdp_plugin, **kwargs)
    if fsdp_plugin := fsdp_plugin or vars(self).get("fsdp_plugin"):
        self.distributed_type, self.fsdp_plugin = DistributedType.FSDP, fsdp_plugin

state.AcceleratorState.__init__ = start_sharded
whole = lambda part: part.full_tensor()
"""


@pytest.mark.slow
@pytest.mark.parametrize("set_up", ["whole = lambda part: part", FSDP_ON_CPU], ids=["DDP", "FSDP"])
def test_two_processes_with_episodes_of_different_lengths(tiny_model, tmp_path, set_up):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    # Each process also saves its own weights at the end, to show that they agree.
    script = f"""
import os, torch
from envtune_gym.baselines.stage import StageRun
from envtune_gym.cli.main import main
{set_up}
StageRun.on_train_end = lambda self, *args, model, **kwargs: torch.save(
    torch.cat([whole(p).flatten() for p in model.parameters()]), r"{tmp_path}/rank" + os.environ["RANK"]
)
main()
"""
    (tmp_path / "script.py").write_text(script)
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    launch += ["--master-addr", "127.0.0.1", "--master-port", port, tmp_path / "script.py"]
    arguments = ["train", recipe(tmp_path, tiny_model), "--output", tmp_path / "run", "--steps", "3"]
    arguments += ["--seed", "1"]  # whose first step has a task of each env
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    done = subprocess.run([*launch, *arguments], capture_output=True, text=True, env=environment, timeout=600)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Training on") == 1

    metrics, logs, _ = contents(tmp_path / "run")
    assert [line["episodes"] for line in metrics] == [4, 4, 4, 2, 2, 2]
    lengths = [
        [len(line["steps"]) for line in logs["train.jsonl"] if line["step"] == step] for step in (1, 2, 3)
    ]
    assert any(step[:2] != step[2:] for step in lengths)
    first, second = logs["train.jsonl"][-2:]  # a group that spans both processes
    assert first["task_id"] == second["task_id"]
    assert first["messages"] != second["messages"]
    assert len({line["task_id"] for line in logs["after.jsonl"]}) == 2
    assert torch.load(tmp_path / "rank0").equal(torch.load(tmp_path / "rank1"))
    assert weights(tmp_path / "run/weights").sort().values.equal(torch.load(tmp_path / "rank0").sort().values)
    assert not weights(tmp_path / "run/weights").equal(weights(tmp_path / "run/stages/1"))


def test_a_loss_that_is_not_finite_stops_the_run(tiny_model, tmp_path):
    run = tmp_path / "run"
    arguments = recipe(tmp_path, tiny_model), "--output", run, "--set", "training.entropy_bonus=1e300"
    assert "not finite at step 1" in envtune("train", *arguments, status=1)
    assert not (run / "weights").exists()
    assert f"--resume {run}" in envtune("train", *arguments, status=1)
    assert "Give --resume alone" in envtune("train", "--resume", run, "--steps", 9, status=1)
    assert "no run folder" in envtune("train", "--resume", tmp_path / "none", status=1)
