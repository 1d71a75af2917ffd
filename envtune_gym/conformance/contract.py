"""What holds for every id. The tests run these rules on ours, and `check_domain` on a user's."""

import copy
import json
import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import gymnasium as gym
import jsonschema
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env

from envtune_gym.core.call import Call
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import assistant_message
from envtune_gym.env import episode_of
from envtune_gym.protocols import PROTOCOLS
from envtune_gym.wrappers import ActionableFeedback, FormatReward, ProgressReward

_ANSWER = PROTOCOLS["tags"].write(Reply(answer="Done."))
_INFO_TYPES = {
    **dict.fromkeys(("task_id", "reply"), str),
    **dict.fromkeys(("turn", "num_turns"), int),
    **dict.fromkeys(("messages", "tools", "reply_errors", "calls", "turn_scores"), list),
    "success": bool,
}
_REPLAY = """
import json, sys, gymnasium as gym, envtune_gym
env = gym.make(sys.argv[1], **json.loads(sys.argv[2]))
for seed in range(24):
    print(ascii(env.reset(seed=seed)))
    while not (step := env.step(env.unwrapped.oracle_action()))[2]:
        print(ascii(step))
    print(ascii(step))
"""


@dataclass(frozen=True)
class EnvUnderTest:
    """An id under test.

    Attributes:
        arguments: Those with which its oracle can pass.
        more_info: The types of the keys of `info` that only some ids have.
        seeds: Of the episodes that are forked at every step.
    """

    id: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    has_variants: bool = True
    more_info: Mapping[str, type] = field(default_factory=dict)
    seeds: range = range(0, 28, 3)

    def given(self, variant: str = "base", *, as_json: bool = False) -> dict[str, Any]:
        chosen = {key: value for key, value in self.arguments.items() if not (as_json and callable(value))}
        return chosen | ({"variant": variant} if self.has_variants else {})

    def make(self, variant: str = "base", **arguments: Any) -> Any:
        return gym.make(self.id, **self.given(variant) | arguments)


def expect(condition: object, problem: str) -> None:
    if not condition:
        raise AssertionError(problem)


def finish(env: Any) -> list[Any]:
    """Let the oracle play to the end, and return each step's results."""
    steps: list[Any] = []
    while not steps or not any(steps[-1][2:4]):
        steps.append(env.step(env.unwrapped.oracle_action()))
    return steps


def passes_gymnasiums_checker(target: EnvUnderTest) -> None:
    with warnings.catch_warnings(action="error"):
        for protocol, render_mode in (("tags", None), ("tags", "ansi"), ("messages", "ansi")):
            check_env(target.make(protocol=protocol, render_mode=render_mode).unwrapped)


def vector_envs_match_single_ones(target: EnvUnderTest) -> None:
    for mode, protocol in product(("sync", "async"), ("tags", "messages")):
        write = PROTOCOLS[protocol].write
        unknown = [write(Reply([Call(name, {})])) for name in ("naïve_語_🙂", "é")]
        garbled = "\ud800 no tags" if protocol == "tags" else assistant_message("\ud800 <tool_call>")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*fork.*", DeprecationWarning)
            vector: Any = gym.make_vec(target.id, 2, mode, protocol=protocol, **target.given())
        singles = [target.make(protocol=protocol) for _ in range(2)]
        try:
            first, _ = vector.reset(seed=5)
            expected = tuple(env.reset(seed=5 + index)[0] for index, env in enumerate(singles))
            for actions in [(unknown[0], garbled), (write(Reply(answer="Done.")), unknown[1])]:
                observations, *_, infos = vector.step(actions)
                steps = [env.step(action) for env, action in zip(singles, actions, strict=True)]
                same = observations == tuple(step[0] for step in steps) and first == expected
                expect(
                    same and [*infos["calls"]] == [s[4]["calls"] for s in steps],
                    f"A {mode} vector env differs.",
                )
            expect("é" in str(observations[1]), f"A {mode} vector env loses text.")
        finally:
            vector.close()


def a_seed_fixes_the_episode_under_any_hash_seed(target: EnvUnderTest) -> None:
    if target.make().spec.kwargs.get("domain", "").startswith("__main__:"):
        return  # another process can't import it
    command = [sys.executable, "-c", _REPLAY, target.id, json.dumps(target.given("all", as_json=True))]
    usual = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    outputs = {subprocess.check_output(command, env={**usual, "PYTHONHASHSEED": seed}) for seed in "12"}
    expect(len(outputs) == 1, "A seed gives different episodes. Use only `draw` for chance, and sort any set.")


def a_task_id_plays_on_an_env_with_other_arguments(target: EnvUnderTest) -> None:
    first = target.make("miss_func", split="test").reset(seed=3)
    expect(target.make().reset(options={"task_id": first[1]["task_id"]}) == first, "An id gives another task.")


def a_fork_at_any_step_is_independent(target: EnvUnderTest) -> None:
    env: Any = ProgressReward(ActionableFeedback(target.make("all")))
    for fork, seed in product((copy.deepcopy, _repickled), target.seeds):
        env.reset(seed=seed)
        whole = finish(env)
        env.reset(seed=seed)
        for done in range(len(whole)):
            cleared = fork(env)
            episode = episode_of(cleared)
            cleared.step(_ANSWER)
            for domain in episode.world.domains:
                _clear_deeply(vars(domain))
            same = finish(fork(env)) == whole[done:] and env.step(env.unwrapped.oracle_action()) == whole[done]
            expect(
                same, f"Forks share state at seed {seed}, step {done}. Keep all state in the domain's fields."
            )


def the_spec_survives_json(target: EnvUnderTest) -> None:
    for reward in (ProgressReward, FormatReward):
        bare = gym.make(target.id, protocol="native", **target.given("miss_param", as_json=True))
        env: Any = reward(ActionableFeedback(bare))
        again = gym.make(EnvSpec.from_json(env.spec.to_json()))
        plays = [(each.reset(seed=1), each.step("<tool_call>{"), finish(each)) for each in (env, again)]
        expect(plays[0] == plays[1], "An env that is made from its spec plays differently.")


def the_oracle_earns_one(target: EnvUnderTest) -> None:
    for protocol, tool_docs in product(PROTOCOLS, ("full", "compact")):
        env = target.make("all", protocol=protocol, tool_docs=tool_docs)
        for seed in range(28):
            env.reset(seed=seed)
            *steps, last = [(reward, info["success"]) for _, reward, _, _, info in finish(env)]
            expect(
                {*steps} <= {(0.0, False)} and last == (1.0, True),
                f"The oracle does not earn 1 at seed {seed}.",
            )


def messages_make_a_history_that_an_api_accepts(target: EnvUnderTest) -> None:
    env: Any = ProgressReward(ActionableFeedback(target.make("miss_func", protocol="messages")))
    history, info = env.reset(seed=0)
    expect(history == info["messages"] and "<tool_call>" not in history[0]["content"], "The prompt has tags.")
    calls = [{"id": "a", "function": {"name": "no_such_tool"}}, {"id": "b", "function": {"arguments": "{"}}]
    actions, over = [{"tool_calls": calls}, {"tool_calls": calls[:1]}], False
    while not over:
        action = actions.pop() if actions else env.unwrapped.oracle_action()
        twin = copy.deepcopy(env)
        step = env.step(action)
        expect(twin.step(action) == step and step[0] == step[4]["messages"], "A fork gives other messages.")
        asked = [call["id"] for call in action.get("tool_calls", ())]
        answered = [message.get("tool_call_id") for message in step[0] if message["role"] == "tool"]
        expect(asked == answered, f"The calls {asked} got results for {answered}.")
        over = any(step[2:4])


def info_is_plain_json_with_one_type_a_key(target: EnvUnderTest) -> None:
    env, types = target.make("miss_func"), {**_INFO_TYPES, **target.more_info}
    seen = [env.reset(seed=0)]
    expect(
        [seen[0][1][key] for key in ("reply", "turn", "calls")] == ["", 0, []], "A reset's info is not fresh."
    )
    unknown = PROTOCOLS["tags"].write(Reply([Call("no_such_tool", {})]))
    seen += [(step[0], step[4]) for step in (env.step("?"), env.step(unknown), *finish(env))]
    for observation, info in seen:
        expect(json.loads(json.dumps(info, allow_nan=False)) == info, f"This is not plain JSON: {info}")
        found = {"tools": list} | {key: type(value) for key, value in info.items()}
        expect(
            found == types and {*map(type, info["turn_scores"])} <= {float}, f"The types of info are {found}."
        )
        expect(
            observation == "\n\n".join(m["content"] for m in info["messages"]), "The messages are not the text."
        )
    tools = [info["tools"] for _, info in seen if "tools" in info]
    expect(
        len({*map(len, tools)}) == len(tools) == 1 + target.has_variants, "Tools come other than on a change."
    )
    for schema in tools[-1]:
        expect(schema["type"] == "function", f"This is no function's schema: {schema}")
        jsonschema.Draft202012Validator.check_schema(schema["function"]["parameters"])


def changing_info_does_not_change_later_episodes(target: EnvUnderTest) -> None:
    env = target.make()
    original = copy.deepcopy([env.reset(seed=2), *finish(env)])
    _clear_deeply(env.reset(seed=2)[1])
    for expected in original[1:]:
        step = env.step(env.unwrapped.oracle_action())
        expect(step == expected, "Changing an info changes the episode. Do not put the state itself in facts.")
        _clear_deeply(step[4])
    expect([env.reset(seed=2), *finish(env)] == original, "An episode changes the next one.")


def _repickled(env: Any) -> Any:
    return pickle.loads(pickle.dumps(env))


def _clear_deeply(value: object) -> None:
    if isinstance(value, dict | list | set):
        for item in list(value.values() if isinstance(value, dict) else value):
            _clear_deeply(item)
        value.clear()


CONTRACT = (
    passes_gymnasiums_checker,
    vector_envs_match_single_ones,
    a_seed_fixes_the_episode_under_any_hash_seed,
    a_task_id_plays_on_an_env_with_other_arguments,
    a_fork_at_any_step_is_independent,
    the_spec_survives_json,
    the_oracle_earns_one,
    messages_make_a_history_that_an_api_accepts,
    info_is_plain_json_with_one_type_a_key,
    changing_info_does_not_change_later_episodes,
)
