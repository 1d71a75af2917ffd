"""A user's own domain, from the scaffold and from the examples."""

import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pytest

from envtune_gym import UsageError
from envtune_gym.authoring import Request, call, check_domain, register
from envtune_gym.wrappers import ActionableFeedback
from tests import helpers
from tests.cli import envtune

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "envtune play bike_shop" in envtune("new", "BikeShop")
    return tmp_path / "bike_shop"


def conformance(folder):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:benchmark", "--tb=line", folder.name]
    return subprocess.run(command, capture_output=True, text=True).stdout


def test_the_scaffold_conforms_and_the_commands_load_it(shop):
    assert "1 passed" in conformance(shop)
    script = Path(sys.executable).with_name("envtune")  # unlike `python -m`, it does not look in this folder
    played = subprocess.check_output([script, "play", "bike_shop", "--oracle", "--level", "3"], text=True)
    assert "Success" in played
    assert "100.0%" in envtune("eval", "bike_shop:BikeShop-v0", "--variant", "all", "--output", "log.jsonl")
    assert "can't hold" in envtune("export", "bike_shop", status=1)
    assert "never overwritten" in envtune("new", "bike-shop", status=1)


def test_a_recipe_trains_on_it(shop, tiny_model):
    settings = [
        "env.id=bike_shop",
        "evaluation.tasks=1",
        "sampling.max_reply_tokens=2",
        "training.group_size=2",
    ]
    arguments = [
        "--model",
        tiny_model,
        "--steps",
        1,
        "--output",
        "run",
        *(f"--set={each}" for each in settings),
    ]
    envtune("train", "--no-demo", *arguments)
    envtune("report", "run")
    assert "BikeShop/train/L0" in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "says"),
    [
        ("hints.toml", "[unknown_code]", "[other]", "'unknown_code' has no hint"),
        ("hints.toml", "{product}", "{name}", "needs the facts ['name']"),
        ("hints.toml", '"missing_dependency"', '"x"', "hints.toml, line 8, [unknown_code]: category"),
        ("tools.py", "if product not in self.codes:", "if False:", "other than a ToolError"),
        (
            "tools.py",
            "if code not in self.stock:",
            "if not self.stock.setdefault(code, 0):",
            "changed the state",
        ),
        ("requests.py", 'means("find_code"', 'call("find_code"', "level 1 one with a `means`"),
        ("requests.py", "amount=amount", "amount=-1", "take_some made the failing"),
        ("requests.py", "list(state.codes)", "list(set(state.codes))", "sort any set"),
    ],
)
def test_the_check_names_what_is_wrong(shop, file, old, new, says):
    text = (shop / file).read_text()
    assert old in text
    (shop / file).write_text(text.replace(old, new))
    done = subprocess.run(
        [sys.executable, "-c", "from envtune_gym.authoring import *; check_domain('bike_shop', 4)"],
        capture_output=True,
        text=True,
    )
    assert says in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("name", ["json", "Travel", "class", "9lives", "../x", "Request"])
def test_names_that_would_not_work_are_refused(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "Error: " in envtune("new", name, status=1)
    assert not [*tmp_path.iterdir()]


def test_the_example_domain(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    import room_booking

    assert len((EXAMPLES / "room_booking.py").read_text().splitlines()) < 120
    check_domain(room_booking.ID)
    env = ActionableFeedback(gym.make(room_booking.ID))
    env.reset(seed=0)
    assert "Hint: Hours are from 9 to 16" in env.step(helpers.call("free_rooms", hour=3))[0]

    def free(state, draw):
        return Request("Do anything.", [call("free_rooms", hour=9)])

    for name, domain, requests in (
        ("Math", room_booking.Rooms, [free]),
        ("A", dict, [free]),
        ("A", room_booking.Rooms, []),
    ):
        with pytest.raises(UsageError):
            register(name, domain, sample=room_booking.sample, requests=requests)


def test_the_example_loop_finds_groups_to_learn_from():
    lines = subprocess.check_output([sys.executable, EXAMPLES / "rollout_loop.py"], text=True).splitlines()
    assert len(lines) == 12
    assert any("-" in line for line in lines)
