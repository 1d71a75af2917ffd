"""A domain made of plain functions does all that a built-in one does."""

import json
import pickle
import re
from dataclasses import dataclass
from datetime import date
from enum import Enum
from itertools import combinations

import gymnasium as gym
import pytest
from gymnasium.envs.registration import EnvSpec
from pydantic import BaseModel

from envtune_gym import UsageError
from envtune_gym.authoring import Call, Domain, Postcondition, Request, call, check_domain, register, tool
from envtune_gym.conformance.contract import finish
from envtune_gym.core.compat import MOVED_SOURCES
from envtune_gym.core.world import World
from envtune_gym.env import episode_of
from envtune_gym.registry import BUILTIN_DOMAINS, load_domain
from envtune_gym.task_files.writing import write_task
from envtune_gym.wrappers import ActionableFeedback
from tests import helpers
from tests.authoring.conftest import EXAMPLES

ID = "mycal:MyCal-v0"
SOURCE = (EXAMPLES / "mycal.py").read_text(encoding="utf-8")


def solved(env, **reset):
    env.reset(**reset)
    return finish(env)[-1][4]["success"]


def test_five_functions_make_a_domain_in_under_80_lines():
    assert len(SOURCE.splitlines()) < 80
    check_domain("mycal", 8)


def test_an_ordinary_error_is_an_observation_with_a_hint_and_changes_nothing(caplog):
    env = ActionableFeedback(gym.make(ID))
    env.reset(seed=0)
    world = episode_of(env).world
    before = dict(world.domains[0].state)
    assert env.step(helpers.call("get_hour", title="Nap"))[0] == (
        """{"error": "Not found: 'Nap'"}\nHint: No event is called 'Nap'."""
    )
    first, second, *_ = before
    info = env.step(helpers.call("move_event", title=first, hour=before[second]))[4]  # it deletes, then raises
    assert (info["calls"][0]["error"], world.domains[0].state, caplog.text) == ("taken", before, "")


def test_its_tasks_go_through_a_file(folder):
    env = gym.make(ID, variant="all")
    first, lines = [], []
    for seed in range(8):
        first.append(env.reset(seed=seed)[0])
        lines.append(write_task(episode_of(env).task, None))
    (folder / "tasks.jsonl").write_text("".join(lines))
    stored = gym.make(ID, task_file="tasks.jsonl")
    assert [stored.reset(seed=seed)[0] for seed in range(8)] == first
    assert all(solved(stored, seed=seed) for seed in range(8))


@pytest.mark.parametrize("level", range(4))
def test_mixed_takes_it(level):
    env = gym.make(
        "EnvTune/Mixed-v0", domains=["mycal", "filesystem"], level=level, variant="all", scoring="complete"
    )
    for seed in range(12):
        task_id = env.reset(seed=seed)[1]["task_id"]
        steps = finish(pickle.loads(pickle.dumps(env)))
        used = {made["domain"] for step in steps for made in step[4]["calls"]}
        assert steps[-1][4]["success"]
        assert level < 2 or used == {"mycal", "filesystem"}
    assert task_id.startswith("Mixed+FileSystem+MyCal/")
    other = gym.make("EnvTune/Mixed-v0", scoring="complete")
    assert other.reset(options={"task_id": task_id}) == env.reset(seed=seed)


def test_mixed_takes_any_two_of_ours():
    for pair in combinations(BUILTIN_DOMAINS, 2):
        env = gym.make("EnvTune/Mixed-v0", domains=pair, variant="all", level=1)
        assert all(solved(env, seed=seed) for seed in range(4)), pair
    everything = gym.make("EnvTune/Mixed-v0", domains=sorted(BUILTIN_DOMAINS))
    assert everything.reset(seed=1) == gym.make("EnvTune/Mixed-v0").reset(seed=1)


@pytest.mark.parametrize(
    ("domains", "says"),
    [
        ("math", "Pass a list"),
        (["math"], "two or more"),
        (["math", "Math", "travel"], "each named once"),
        (["math", "nonesuch"], "'nonesuch' names no one domain"),
        (["math", "telecom"], "'telecom' names no one domain"),
        (["mycal", "twin"], "each has a tool called 'list_events'"),
    ],
)
def test_mixed_says_what_is_wrong_with_its_domains(folder, domains, says):
    (folder / "twin.py").write_text(SOURCE.replace('"MyCal"', '"Twin"'))
    with pytest.raises(UsageError, match=re.escape(says)):
        gym.make("EnvTune/Mixed-v0", domains=domains)


def test_a_task_id_imports_no_module(folder):
    (folder / "planted.py").write_text("raise SystemExit")
    with pytest.raises(UsageError, match="not registered"):
        gym.make("EnvTune/Mixed-v0").reset(options={"task_id": "Mixed+Math+planted/train/L2/base/0"})


@pytest.mark.parametrize(
    ("old", "new", "level", "variant", "says"),
    [
        (
            "calls, gap, withhold",
            "calls, withhold",
            1,
            "miss_param",
            "has both a `prerequisite` call and a `gap`, since its task may be that request alone. Take post",
        ),
        ("[prerequisite(", "[call(", 1, "base", "Level 1 needs a request with a `prerequisite` call"),
        ("[ask_hour, postpone, cancel]", "[postpone]", 0, "base", "Level 0 needs a request with just one call"),
        (
            "[ask_hour, postpone, cancel]",
            "[cancel]",
            2,
            "miss_param",
            "miss_param needs a request with a `gap`",
        ),
        ("[ask_hour, postpone, cancel]", "[ask_hour]", 2, "miss_func", "needs a request with `withhold`"),
        (
            "[ask_hour, postpone, cancel]",
            "[cancel]",
            3,
            "base",
            "before that many, every function returns None",
        ),
        ("[ask_hour, postpone, cancel]", "[ask_hour]", 3, "base", "change the state or ask for a new result"),
        ("[ask_hour, postpone, cancel]", "[lambda *_: None]", 2, "base", "returns None for a first state"),
        ("    errors={KeyError:", "    errors={'KeyError':", 2, "base", "Give exception classes"),
        ("tools=[list_events,", "tools=[get_hour,", 2, "base", "two functions called 'get_hour'"),
        ("tools=[list_events,", "tools=[lambda state: 1,", 2, "base", "Give named functions"),
        ("title: str) -> dict", "*title: str) -> dict", 2, "base", "take each argument by name"),
        ("title: str) -> dict", "title: Gap.__class__) -> dict", 2, "base", "that JSON can't give"),
        ("    return dict(zip(", "    return object() or dict(zip(", 2, "base", "not equal to its own copy"),
    ],
)
def test_the_error_names_the_one_rule_that_is_broken(folder, old, new, level, variant, says):
    assert old in SOURCE
    (folder / "edited.py").write_text(SOURCE.replace(old, new))
    with pytest.raises(UsageError, match=re.escape(says)):
        [gym.make("edited:MyCal-v0", level=level, variant=variant).reset(seed=seed) for seed in range(12)]


class Size(Enum):
    SMALL = "small"
    LARGE = "large"


class Order(BaseModel):
    day: date
    size: Size


def order(orders: list[Order], day: date, size: Size = Size.SMALL) -> Order:
    """Order a cake.

    :param day: When it is needed.
    """
    orders.append(Order.model_validate({"day": day, "size": size}, strict=True))
    return orders[-1]


def copy(orders: list[Order]) -> None:
    orders.append(orders[-1].model_copy())


def order_one(orders, draw):
    return Request("Order a cake.", [call("order", day=f"2030-01-{draw.randint(10, 28)}")])


def test_existing_functions_keep_their_types_names_and_docstrings():
    register(
        "Cakes",
        list[Order],
        tools=[order, copy],
        errors=[IndexError],
        sample=lambda *_: [],
        requests=[order_one],
    )
    world = World((load_domain("Cakes").domain([]),))
    assert world.tools["order"].doc.parameters["properties"] == {
        "day": {"type": "string", "format": "date", "description": "When it is needed."},
        "size": {"type": "string", "enum": ["small", "large"], "default": "small"},
    }
    assert world.run(Call("copy", {})).error == "index_error"
    assert world.run(Call("order", {"day": "soon"})).error == "invalid_argument"
    assert world.run(Call("order", {"day": "2030-01-02"})).text == '{"day": "2030-01-02", "size": "small"}'
    assert (world.run(Call("copy", {})).error, len(world.copy().domains[0].state)) == ("", 2)
    assert solved(gym.make("Cakes-v0", scoring="complete"), seed=0)


def test_a_state_that_a_file_would_change_is_not_exported():
    register("Cakes", list, tools=[order], sample=lambda *_: [(1, 2)], requests=[order_one])
    env = gym.make("Cakes-v0")
    env.reset(seed=0)
    with pytest.raises(UsageError, match="exact type"):
        write_task(episode_of(env).task, None)


def test_released_method_names_still_decide_what_is_compared():
    @dataclass
    class Old(Domain):
        name = "old"
        count: int
        noise: int

        def essence(self):
            return super().essence().count

        @staticmethod
        def gist(tool, arguments, result):
            return "same"

        @tool
        def look(self) -> int:
            return self.noise

    one, other = World((Old(1, 1),)), World((Old(1, 2),))
    assert one == other != World((Old(2, 1),))
    assert one.normalize_result(one.run(Call("look", {}))) == "same"
    held = (Postcondition("old", "noise", 1),)
    assert Request("Look.", [], leaves=held).after().postconditions == held


@pytest.mark.parametrize("source", [path for path in MOVED_SOURCES if ".domains." in path])
def test_an_env_spec_that_a_release_saved_still_makes_its_env(source):
    env_id = f"EnvTune/{MOVED_SOURCES[source]}-v0"
    saved = json.loads(gym.spec(env_id).to_json())
    saved["kwargs"] = {"source": source, "max_steps_per_turn": saved["kwargs"]["max_steps_per_turn"]}
    assert gym.make(EnvSpec.from_json(json.dumps(saved))).reset(seed=0) == gym.make(env_id).reset(seed=0)
