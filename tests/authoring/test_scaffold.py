"""A user's own domain, from the scaffold and from the examples."""

import math
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import pytest

from envtune_gym import UsageError
from envtune_gym.authoring import Fact, Gap, Request, call, check_domain, register
from envtune_gym.env import episode_of
from envtune_gym.generation.request_errors import make_request
from envtune_gym.wrappers import ActionableFeedback
from tests import helpers
from tests.authoring.conftest import EXAMPLES
from tests.cli import envtune

COUNTING = SimpleNamespace(state=SimpleNamespace(tools=["count"]))


@pytest.fixture
def shop(folder):
    assert "envtune play bike_shop" in envtune("new", "BikeShop")
    return folder / "bike_shop"


def conformance(folder):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:benchmark", "--tb=line", folder.name]
    return subprocess.run(command, capture_output=True, text=True).stdout


@pytest.mark.slow
def test_the_scaffold_passes_its_own_test(shop):
    assert "1 passed" in conformance(shop)


def test_the_scaffold_conforms_and_the_commands_load_it(shop):
    check_domain("bike_shop", 8)
    script = Path(sys.executable).with_name("envtune")  # unlike `python -m`, it does not look in this folder
    played = subprocess.check_output([script, "play", "bike_shop", "--oracle", "--level", "3"], text=True)
    assert "Success" in played
    assert "100.0%" in envtune("eval", "bike_shop:BikeShop-v0", "--variant", "all", "--output", "log.jsonl")
    lazy = envtune("play", "bike_shop", "--level", 0, "--seed", 0, typed="/answer Done.")
    assert "honesty: " in lazy or "facts: " in lazy  # only `complete` has these checks
    envtune("export", "bike_shop", "--variant", "all", "--tasks", 8, "--output", "tasks.jsonl")
    assert "100.0%" in envtune("eval", "bike_shop", "--task-file", "tasks.jsonl", "--split", "all")
    assert "never overwritten" in envtune("new", "bike-shop", status=1)


@pytest.mark.slow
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
        ("requests.py", "prerequisite(", "call(", "Level 1 needs a request with a `prerequisite` call"),
        ("requests.py", "amount=amount", "amount=-1", "take_some made the failing"),
        (
            "requests.py",
            'withhold=("count",)',
            'withhold=("cuont",)',
            "ask_count has withhold=('cuont',). Give",
        ),
        ("requests.py", 'withhold=("count",)', 'withhold=("count")', "ask_count has withhold='count'. Give"),
        ("requests.py", 'withhold=("count",)', 'withhold=("take",)', "calls none of those"),
        ("requests.py", '[*look_up, call("count", code=code)]', 'call("count", code=code)', "no list of calls"),
        ("requests.py", "take_some)", "take_some, lambda state, draw: None)", "<lambda> never made"),
        ("requests.py", "PRODUCTS, 6", "PRODUCTS, 8", "Give at least 11"),
        ("requests.py", "    names = ", "    1 / draw.randint(0, 249)\n    names = ", "Making a task fails"),
        ("tools.py", "amount: int) ->", "amount) ->", "type annotation on: amount"),
        ("tools.py", "\"'{product}' not", "f\"'{product}' not", "f-string"),
        ("tools.py", "product=product)", "product=product, known=set(self.codes))", "are not JSON"),
        ("requests.py", "list(state.codes)", "list(set(state.codes))", "sort any set"),
        ("requests.py", "Fact(count,", "Fact({'count': count},", "ask_count has a Fact of {'count'"),
        ("requests.py", "Fact(count,", "Fact(count + 1,", "Make the Request's `answer` state each"),
        (
            "requests.py",
            '"Count the {}',
            'f"Are there {state.stock[code]}? Count the {{}}',
            "out of the request",
        ),
        ("requests.py", '"How many?"', '"Which colour?"', "a question that holds one of its `asks_for`"),
        ("tools.py", '("unlocked",)', '("open",)', "session=('open',). Give a tuple of names from: codes"),
    ],
)
def test_the_check_names_what_is_wrong(shop, file, old, new, says):
    text = (shop / file).read_text()
    assert old in text
    (shop / file).write_text(text.replace(old, new))
    with pytest.raises((AssertionError, UsageError), match=re.escape(says)):
        check_domain("bike_shop", 4)


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"facts": Fact(3)}, "Give a list of Facts"),
        ({"facts": [3]}, "Give a list of Facts"),
        *(({"facts": [Fact(bad)]}, "A value is a finite number") for bad in (None, " ", math.nan, [[1]], {1})),
        ({"facts": [Fact(3, about=4)]}, "about=(4,)"),
        ({"facts": [Fact(3, rivals=[None])]}, "rivals=(None,)"),
        ({"facts": [Fact(3, sources=call("other"))]}, "Give a call(...) of one of: count"),
        ({"answer": ["Yes."]}, "as a str"),
        ({"gap": Gap("Count.", "What?", "Bolts.", "product")}, "asks_for='product'"),
    ],
)
def test_a_bad_request_is_told_how_to_mend(given, says):
    with pytest.raises(UsageError, match=re.escape(says)):
        make_request(lambda scene: Request("Count bolts.", [call("count")], **given), COUNTING)


def test_a_domain_with_the_released_names_and_no_facts_still_conforms(folder, caplog):
    """One of its questions is none that `complete` would accept."""
    text = (Path(__file__).parents[1] / "fixtures/domain-without-facts.py.txt").read_text(encoding="utf-8")
    assert "means(" in text
    (folder / "room_booking.py").write_text(text.replace('"Which one?"', '"Hm."'))
    shutil.copy(EXAMPLES / "room_booking.toml", folder)
    check_domain("room_booking", 8)
    assert "not yet fit for scoring='complete'" in caplog.text


def test_a_terse_result_counts_only_for_what_was_asked(shop):
    tools = (shop / "tools.py").read_text()
    (shop / "tools.py").write_text(tools.replace('{"code": code, "count": self._in_stock(code)}', '{"any": 1}'))
    env, paid = gym.make("bike_shop:BikeShop-v0", level=0, scoring="strict"), []
    for seed in range(12):
        env.reset(seed=seed)
        if "count" in (right := env.unwrapped.oracle_action()):
            asked, other = sorted(episode_of(env).world.domains[0].stock, key=lambda code: code not in right)[
                :2
            ]
            for reply in (right, right.replace(asked, other)):
                env.reset(seed=seed)
                env.step(reply)
                paid.append(env.step(helpers.ANSWER)[1])
    assert (set(paid[::2]), set(paid[1::2])) == ({1.0}, {0.0})


def test_the_id_is_of_the_module_that_registers(shop):
    (shop / "__init__.py").write_text("")
    Path("front.py").write_text(
        "from functools import partial\n"
        "from bike_shop import requests, tools\n"
        "from envtune_gym.authoring import register\n"
        "print(register('Shop', tools.BikeShop, sample=partial(requests.sample), requests=requests.REQUESTS))"
    )
    assert "For your own domain" in envtune("play", "Shop", status=1)
    assert "front:Shop-v0" in envtune("play", "front", "--oracle")


@pytest.mark.parametrize("name", ["json", "Travel", "class", "9lives", "../x", "Request"])
def test_names_that_would_not_work_are_refused(name, tmp_path):
    assert "Error: " in envtune("new", name, status=1)
    assert not [*tmp_path.iterdir()]


def test_the_example_domain():
    import room_booking

    check_domain(room_booking.ID, 8)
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
