"""The GPU recipes, with no GPU: their dry runs, their launch, and their steps on a tiny model.

None of Qwen's files is used. A dry run gets a config with the real sizes, Qwen's chat template as TRL ships
it, and a small tokenizer. So its counts of tokens are not Qwen's, and its counts of parameters are.
"""

import json
import os
import re
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from tests.cli import envtune
from tests.cli import run as run_command
from tests.tiny_models import make_model, need_train_extra

need_train_extra()

import torch
from accelerate.commands import launch
from accelerate.utils import prepare_multi_gpu_env
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoConfig, PreTrainedTokenizerFast

from envtune_gym.agents.settings import EnvSettings
from envtune_gym.baselines.dry_run import episodes, versions
from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.baselines.run_folder import RunFolder
from tests.training.real_sizes import SIZES

RELEASED = Path(__file__).with_name("paper-float32.toml")
TEMPLATES = {"Qwen/Qwen2.5-7B-Instruct": "qwen2_5", "Qwen/Qwen3-4B": "qwen3"}
SEVEN_B, FOUR_B = TEMPLATES


@pytest.fixture(scope="module")
def vocabulary():
    """It has learnt a few prompts, which makes others about twice as long as a real tokenizer would."""
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    texts = [EnvSettings(id=name).make(None).reset(seed=0)[0] for name in ("Travel", "Trading", "Vehicle")]
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    backend.train_from_iterator(texts, trainers.BpeTrainer(initial_alphabet=alphabet, show_progress=False))
    return backend


def qwen_tokenizer(vocabulary, name):
    return PreTrainedTokenizerFast(
        tokenizer_object=vocabulary,
        eos_token="<|im_end|>",
        additional_special_tokens=["<|im_start|>"],
        chat_template=files("trl").joinpath(f"chat_templates/{TEMPLATES[name]}.jinja").read_text("utf-8"),
    )


@pytest.fixture(scope="module")
def weightless(tmp_path_factory, vocabulary):
    """By model, a folder with no weights."""
    folders = {name: tmp_path_factory.mktemp("weightless") for name in SIZES}
    for name, folder in folders.items():
        AutoConfig.for_model(**SIZES[name]).save_pretrained(folder)
        qwen_tokenizer(vocabulary, name).save_pretrained(folder)
    return folders


@pytest.fixture(autouse=True)
def on_a_laptop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


@pytest.fixture
def few_tasks(monkeypatch, sweep):
    """The quick run looks at one task of each env."""
    if sweep(10) < 10:
        monkeypatch.setattr(episodes, "choose_tasks", lambda env, *_: [env.reset(seed=0)[1]["task_id"]])
        held_out = episodes.held_out_tasks
        monkeypatch.setattr(
            episodes, "held_out_tasks", lambda r, split, _, test: held_out(r, split, 1, test=test)
        )


def settings(**values):
    return [f"--set={key.replace('__', '.')}={value}" for key, value in values.items()]


def peak(output):
    return float(re.search(r"peak is at most ([\d.]+) GB", output)[1])


@pytest.mark.parametrize(
    ("name", "parameters", "memory"),
    [("paper", "7,615,616,512 parameters.", 80), ("one-gpu", "4,022,468,096 parameters, and 66,060,288", 48)],
)
def test_a_gpu_recipe_fits_its_hardware(weightless, bfcl_wheel, few_tasks, tmp_path, name, parameters, memory):
    output = envtune("train", name, "--dry-run", "--model", weightless[load_recipe(name).model.name])
    assert parameters in output
    assert memory / 2 < peak(output) < memory
    assert re.findall(r"(?m)^ok +(\w+)", output) == [
        "Versions",
        "Template",
        "Parser",
        "Prompts",
        "Model",
        "Memory",
    ]
    assert not any(tmp_path.iterdir())


def test_the_released_float32_recipe_is_refused_with_its_figures(weightless, bfcl_wheel, few_tasks):
    done = run_command(
        "train", RELEASED, "--dry-run", "--model", weightless[SEVEN_B], "--gpus=8", "--gpu-memory=80"
    )
    assert done.returncode == 1
    assert "Each of 8 GPUs, under DDP, has 80 GB" in done.stderr
    # 4 bytes for each of 7.6 billion weights: once, with DDP's copy of the gradients, for Adam, and once more.
    for part, size in (("weights", 30.5), ("gradients", 60.9), ("optimizer", 60.9), ("reference model", 30.5)):
        assert re.search(rf"(?m)^ *{part} .*\b{size}\b", done.stdout)
    assert peak(done.stderr) > 6 * 30.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("recipe", "changes", "problem"),
    [
        (RELEASED, {"hardware__fsdp": True}, "Lower evaluation.batch_size"),
        ("paper", {"training__vllm_sleep": False}, "set training.vllm_sleep"),
        ("paper", {"training__vllm_memory": 0.2}, "Its share is 16.0 GB, and it needs 19.1"),
        ("paper", {"training__vllm_memory": 0}, "Lower training.rollout_batch"),
        ("paper", {"training__micro_batch": 4}, "Lower training.micro_batch"),
        ("paper-sft", {}, None),
    ],
)
def test_other_settings_on_eight_gpus(weightless, bfcl_wheel, recipe, changes, problem):
    arguments = "--dry-run", "--model", weightless[SEVEN_B], "--gpus=8", "--gpu-memory=80", *settings(**changes)
    assert (problem or "no problem") in envtune("train", recipe, *arguments, status=1 if problem else 0)


SMALL = 'format = 1\nmodel.name = "m"\nenv = {id = "math", protocol = "messages"}\ntraining.steps = 1\n'


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"sampling__parser": "llama"}, r"Parser: In (\d+) of \1 episodes, such as Math/"),
        ({"sampling__max_context": 200}, r"Prompts: The longest of \d+ has .* holds 200\. Raise"),
        ({"hardware__gpus": 2}, "as in --gpu-memory 80"),
        ({"hardware__gpus": 7}, "can't be shared evenly by 7"),
    ],
)
def test_a_dry_run_names_the_problem(weightless, tmp_path, monkeypatch, changes, problem):
    monkeypatch.setattr(episodes, "GENERATED_TASKS", 2)
    (tmp_path / "r.toml").write_text(SMALL)
    arguments = "--model", weightless[FOUR_B], *settings(evaluation__tasks=0, **changes)
    assert re.search(problem, envtune("train", "r.toml", "--dry-run", *arguments, status=1))


def test_a_dry_run_reports_every_problem(tiny_model, tmp_path, monkeypatch):
    installed = versions.installed()
    monkeypatch.setattr(versions, "installed", lambda: installed | {"transformers": "5.25.1"})
    (tmp_path / "r.toml").write_text(SMALL)
    message = envtune("train", "r.toml", "--dry-run", "--model", tiny_model, status=1)
    assert re.search(r"Versions: envtune-gym needs transformers.*, and 5.25.1 is installed", message)
    assert re.search(r"Template: .* takes no tools", message)


class Launched(Exception):
    pass


def launched(monkeypatch, *arguments):
    def execv(program, command):
        raise Launched(command)

    monkeypatch.setattr(os, "execv", execv)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 8)
    with pytest.raises(Launched) as stop:
        envtune("train", *arguments, "--launch")
    return stop.value.args[0]


@pytest.mark.parametrize("fsdp", [True, False])
def test_a_launch_gives_accelerate_our_config_and_each_process_the_same_run(tmp_path, monkeypatch, fsdp):
    given = "--gpus=2", "--model", 'a "b" 1.5', "--steps=3", *settings(hardware__fsdp=fsdp)
    command = launched(monkeypatch, "quick", *given)
    options = launch._validate_launch_command(launch.launch_command_parser().parse_args(command[3:]))[0]
    environment = prepare_multi_gpu_env(options)
    assert (options.num_processes, options.multi_gpu, options.use_fsdp) == (2, not fsdp, fsdp)
    if fsdp:
        assert (environment["FSDP_VERSION"], environment["FSDP_CPU_RAM_EFFICIENT_LOADING"]) == ("2", "false")

    runs = []
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setattr("envtune_gym.cli.train._run", lambda recipe, folder, **_: runs.append((recipe, folder)))
    envtune(*options.training_script_args)
    ((recipe, folder),) = runs
    assert (recipe.model.name, recipe.training.steps, recipe.hardware.fsdp) == ('a "b" 1.5', 3, fsdp)
    assert folder.path.name.startswith("quick-")


def test_a_launch_needs_its_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert "this machine shows 1" in envtune("train", "quick", "--launch", "--gpus=2", status=1)
    assert "with --gpus" in envtune("train", "quick", "--launch", status=1)


def test_the_test_env_takes_only_the_prompting_from_the_recipes(bfcl_wheel):
    recipe = load_recipe("one-gpu", {"env.tool_docs": "compact", "env.level": 1})
    (test,) = recipe.test_envs
    assert test == EnvSettings(id="EnvTune/BFCL-v0", variant="all", protocol="messages", tool_docs="compact")
    assert "evaluation.env: " in envtune("train", "one-gpu", *settings(evaluation__env__level=1), status=1)


def tiny_qwen(folder, vocabulary):
    tokenizer = qwen_tokenizer(vocabulary, FOUR_B)
    model = make_model("qwen3", tokenizer)
    model.config.max_position_embeddings = 40_960
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


TINY = settings(
    training__group_size=2, sampling__max_reply_tokens=3, env__max_steps_per_turn=1, env__tool_docs="compact"
)


@pytest.mark.slow
def test_the_one_gpu_recipe_from_end_to_end(vocabulary, bfcl_wheel, tmp_path):
    small = settings(evaluation__tasks=2, validation__tasks=6, training__tasks_per_step=4, env__level=1)
    model = tiny_qwen(tmp_path / "model", vocabulary)
    done = run_command("train", "one-gpu", "--model", model, "--steps=1", "--output=run", *TINY, *small)
    assert done.returncode == 0, done.stderr
    assert "samples without vLLM" in done.stderr
    run = RunFolder(tmp_path / "run")
    assert run.read_recipe().training.vllm_memory == load_recipe("one-gpu").training.vllm_memory
    assert [line["stage"] for line in run.read_metrics()] == ["basics", "hard cases", "as evaluated"]
    assert all(line["grad_norm"] > 0 for line in run.read_metrics())

    def envs(log):
        return [json.loads(line)["env"] for line in run.log(log).read_text().splitlines()]

    for log in ("train", "validation"):
        assert {env["id"] for env in envs(log)} == {"EnvTune/Services-v0", "EnvTune/Mixed-v0"}
        assert {env["scoring"] for env in envs(log)} == {"complete"}
        assert len({name for env in envs(log) for name in env.get("perturb", ())}) == 4
    assert [env["id"] for env in envs("before") + envs("after")] == ["EnvTune/BFCL-v0"] * 4
    assert "in the adapter" in envtune("train", "quick", "--dry-run", "--model", run.weights)


@pytest.mark.slow
def test_the_paper_recipe_under_our_launch_config_with_a_sleeping_engine(
    vocabulary, bfcl_wheel, tmp_path, monkeypatch
):
    """Two processes on the CPU, with the stand-in for vLLM. Their episodes end after different replies."""
    from tests.cli.test_stages import FSDP_ON_CPU

    small = settings(evaluation__tasks=2, validation__tasks=2, training__tasks_per_step=2)
    small += settings(stages='[{name = "one"}, {name = "two"}]', training__entropy_bonus=0.1)
    model = tiny_qwen(tmp_path / "model", vocabulary)
    command = launched(
        monkeypatch, "paper", "--gpus=2", "--model", model, "--steps=2", "--output=run", *TINY, *small
    )
    (tmp_path / "on_cpu.py").write_text(f"""
import os, pytest
from envtune_gym.baselines import run
from envtune_gym.cli.main import main
from tests.training.test_vllm import Engine, use_stand_in
{FSDP_ON_CPU}
use_stand_in(pytest.MonkeyPatch())
run.for_this_machine = lambda recipe: recipe
try:
    main()
finally:
    open("sleeps" + os.environ["RANK"], "w").write(str([engine.sleeps for engine in Engine.made]))
""")
    command[command.index("envtune_gym")] = "on_cpu"
    command[3:3] = "--main_process_port", "0"
    environment = {
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "GLOO_SOCKET_IFNAME": "lo" + "0" * (sys.platform == "darwin"),
    }
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, timeout=900)
    assert done.returncode == 0, done.stderr
    run = RunFolder(tmp_path / "run")
    steps = [len(transcript.steps) for transcript in run.read_transcripts("train")]
    assert steps[0::4] != steps[2::4]
    assert [line["kl"] > 0 for line in run.read_metrics()][1::2] == [True, True]
    assert [(tmp_path / f"sleeps{rank}").read_text() for rank in (0, 1)] == ["[5]", "[5]"]
