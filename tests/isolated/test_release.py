"""The wheel with the train extra, at the pinned versions and at the oldest. Run it with: make test-release"""

import json

import pytest

from tests.isolated.installing import ROOT, build, install, oldest, run, run_tests


@pytest.mark.parametrize("versions", ["pinned", "oldest"])
def test_with_the_extra_it_trains(tmp_path, tiny_model, versions):
    pins = oldest("train", "memory") if versions == "oldest" else ["--constraint", ROOT / "constraints.txt"]
    commands = install(tmp_path, f"{build(tmp_path)['wheel']}[train,memory]", *pins, "pytest", "hypothesis")
    small = ["evaluation.tasks=2", "sampling.max_reply_tokens=4", "model.lora_layers=0"]
    flags = ["--model", tiny_model, "--steps", 2, "--output", "run", *(f"--set={x}" for x in small)]
    run(commands / "envtune", "train", *flags, cwd=tmp_path)
    lines = (tmp_path / "run" / "metrics.jsonl").read_text().splitlines()
    assert [json.loads(line)["step"] for line in lines] == [1, 2]
    assert (tmp_path / "run" / "weights" / "adapter_model.safetensors").is_file()
    if versions == "oldest":
        files = [
            "training/test_grpo.py",
            "training/test_sampling.py",
            "trainers/test_trl.py",
            "suites/bfcl/test_memory.py",
        ]
        run_tests(commands, tmp_path, *(f"tests/{name}" for name in files))
