"""What `envtune verl` writes. tests/isolated/test_verl.py gives it to verl."""

import json

import pytest

from envtune_gym.baselines.mix import TaskMix
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.integrations import verl_export
from envtune_gym.integrations.jobs import read_job
from tests.cli import envtune


def jobs(path):
    return [read_job(json.loads(line)["extra_info"]["job"], "") for line in path.read_text().splitlines()]


def test_the_papers_stages(bfcl_wheel, tmp_path):
    folder = tmp_path / "a b" / "paper"
    printed = envtune("verl", "--output", folder, "--set", "training.steps=13")
    assert f"--config-path '{folder}' --config-name stage-4" in printed
    stages = [jobs(folder / f"stage-{number}.jsonl") for number in (1, 2, 3, 4)]
    assert [len(stage) for stage in stages] == [13 * 16, 13 * 32, 13 * 32, 13 * 32]
    assert [{(job.reward, job.hints, job.env.variant) for job in stage} for stage in stages] == [
        {("format", True, "base")},
        {("progress", True, "base")},
        {("progress", True, "all")},
        {("progress", False, "all")},
    ]
    trained = {job.task_id for stage in stages for job in stage}
    validation = jobs(folder / "validation.jsonl")
    assert trained <= set(stages[3][0].make().unwrapped.task_ids)
    assert (len(validation), {job.hints for job in validation}) == (100, {False})
    assert not trained & {job.task_id for job in validation}
    assert "never overwritten" in envtune("verl", "--output", folder, status=1)


def test_a_mix_has_the_baselines_tasks_in_its_order(tmp_path):
    mix = [{"id": "math", "weight": 2.0}, {"id": "filesystem"}]
    settings = {"mix": mix, "model.lora_rank": 0, "training.steps": 3, "training.schedule": "constant"}
    recipe = load_recipe("quick", settings)
    verl_export.export_recipe(recipe, tmp_path / "out")
    rows, own = jobs(tmp_path / "out" / "stage-1.jsonl"), TaskMix(recipe)
    assert {job.env.id for job in rows} == {"math", "filesystem"}
    for number, job in enumerate(rows):
        source = own.source(number)
        assert (job.env, job.task_id) == (own.settings[source], own.task_id(source, number))


def test_settings_without_effect_are_named():
    def unused(**changes):
        plain = {"format": 1, "model": {"name": "m"}, "env": {"id": "math"}, "training": {"steps": 1}}
        return verl_export.unused_settings(Recipe.model_validate(plain | changes))

    assert unused() == []
    assert unused(hardware={"gpus": 2, "fsdp": True}, stages=[{"name": "a", "level": 1}]) == []
    assert unused(training={"steps": 1, "vllm_memory": 0.3, "vllm_sleep": True, "kl_weight": 0.0}) == []
    assert unused(hardware={"gpus": 2, "gpu_memory": 48.0}) == ["hardware.fsdp", "hardware.gpu_memory"]
    assert unused(training={"steps": 1, "vllm_memory": 0.3}) == ["training.vllm_sleep"]
    assert unused(stages=[{"name": "a", "min_steps": 1}]) == ["stages.min_steps"]
    assert unused(evaluation={"env": {"id": "bfcl"}}) == ["evaluation.env"]


@pytest.mark.parametrize(
    ("model", "fused"), [("Qwen/Qwen2.5-7B-Instruct", True), ("ibm-granite/granite-4.0-350m", False)]
)
def test_a_model_that_keeps_whole_logits_is_pointed_out(tmp_path, model, fused):
    settings = ["model.lora_rank=0", "training.steps=1", "training.schedule=constant", "training.micro_batch=7"]
    flags = [word for setting in settings for word in ("--set", setting)]
    printed = envtune("verl", "quick", "--model", model, *flags, "--output", tmp_path / "out")
    assert f"use_fused_kernels: {json.dumps(fused)}" in (tmp_path / "out" / "stage-1.yaml").read_text()
    assert ("keeps whole logits" in printed) != fused
    assert "training.micro_batch" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cpu"], "Give --model"),
        (["quick"], "model.lora_rank=0"),
        (["cpu", "--model", "m", "--set", "training.method=sft"], "training.method"),
        (["cpu", "--model", "m", "--set", "training.task_choice=edge"], "task_choice=weights"),
        (["cpu", "--model", "m", "--set", "training.call_discount=0.9"], "call_discount=1.0"),
        (["cpu", "--model", "m", "--set", "training.answer_loss=false"], "answer_loss=true"),
        (
            ["paper", "--set", "training.distil_hints=true", "--set", "training.vllm_memory=0"],
            "distil_hints=false",
        ),
        (["paper", "--set", "stages.2.answer_loss=false"], "stages.2.answer_loss=true"),
        (["one-gpu"], "--set model.lora_rank=0 --set model.bf16=false"),
        (["granite"], "call_discount=1.0"),
        (["paper", "--model", "./no/such"], "neither a folder nor a hub id"),
        (["paper", "--model", "."], "no readable config.json"),
        (["paper", "--set", 'training.trackers=["comet_ml"]'], "some of verl's"),
    ],
)
def test_what_verl_cannot_run_is_refused(bfcl_wheel, tmp_path, arguments, message):
    assert message in envtune("verl", *arguments, "--output", tmp_path / "out", status=1)
    assert not list(tmp_path.iterdir())


def test_serving_checks_its_arguments_first():
    assert "level=9" in envtune("serve", "math", "--level", 9, status=1)
    assert "'progress', 'format', 'success'" in envtune("serve", "math", "--reward", "binary", status=1)
    assert "above 0" in envtune("serve", "math", "--idle-timeout", "nan", status=1)
