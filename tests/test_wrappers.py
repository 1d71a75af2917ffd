import ast
import re
from pathlib import Path

import gymnasium as gym
import pytest

import envtune_gym
from envtune_gym.core.view import FAULTS
from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.generation.perturbations import distract
from envtune_gym.hints.builtin import builtin_pack
from envtune_gym.hints.template import Hint
from envtune_gym.protocols.calls import MALFORMED
from envtune_gym.wrappers import ActionableFeedback, FormatReward, ProgressReward
from tests.domains.samples import SAMPLES
from tests.env.test_replies import MALFORMED as MALFORMED_CASES
from tests.helpers import ANSWER, FILE_SYSTEM, act, ask, call, env_with, finish, reply

THREE_TURNS = [act(("mkdir", {"dir_name": name})) for name in "xyz"]


def rewards(env, *replies):
    return [env.step(text)[1] for text in replies]


def test_the_papers_case():
    turn = act(("cd", {"folder": "docs"}), ("rm", {"file_name": "notes.md"}))
    mistake = call("rm", file_name="docs/notes.md")
    bare = env_with(turn).step(mistake)[0]
    assert "not found" in bare
    assert bare == env_with(turn).step(call("rm", file_name="other"))[0].replace("other", "docs/notes.md")

    env = ActionableFeedback(env_with(turn))
    hinted, _, _, _, info = env.step(mistake)
    assert hinted == f"{bare}\nHint: {info['calls'][0]['hint']}" == info["messages"][0]["content"]
    assert "paths are not allowed" in hinted
    assert rewards(env, call("cd", folder="docs"), call("rm", file_name="notes.md"), ANSWER) == [0, 0, 1]


def test_each_hint_follows_its_own_call():
    env = ActionableFeedback(ActionableFeedback(env_with(*THREE_TURNS, max_steps_per_turn=1)))
    info = env.step(reply(("pwd", {}), ("cat", {"file_name": "docs"}), ("ls", {"a": 1})))[4]
    assert [message["content"].count("Hint:") for message in info["messages"]] == [0, 1, 1, 0]
    assert [made["hint"] for made in info["calls"]][::2] == ["", "'a' takes boolean, and you gave 1."]


@pytest.mark.parametrize("folder", ["core", "domains/telecom", *(f"domains/{name}" for name in SAMPLES)])
def test_every_code_has_a_hint_and_every_hint_a_code(folder):
    twins = {kind.error for kind in distract._KINDS if kind.error}
    codes = {*MALFORMED, *FAULTS, *twins} if folder == "core" else set()
    for file in (Path(envtune_gym.__file__).parent / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            raises = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "ToolError"
            if raises and ast.unparse(node.args[0]) != "code":  # a fault, or a user's own error
                codes.add(node.args[0].value)
    assert codes == set(builtin_pack(folder.partition("/")[2]))


def test_every_malformed_reply_gets_a_complete_hint():
    assert {code for _, _, code, _ in MALFORMED_CASES} == set(MALFORMED)
    for protocol, text, _, _ in MALFORMED_CASES:
        observation, _, _, _, info = ActionableFeedback(env_with(protocol=protocol)).step(text)
        hint = info["reply_errors"][0]["hint"]
        assert observation.endswith(f"\nHint: {hint}")
        assert not re.search(r"\{\w+\}", hint)
        assert protocol == "tags" or "<answer>" not in hint


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        (call("delete"), "pwd, ls, cd"),
        (call("cd"), "'folder' is required, and takes string"),
        (call("cd", path="docs"), "cd(folder: string)"),
        (call("wc", file_name="a.txt", mode="lines"), '"l"|"w"|"c"'),
    ],
)
def test_hints_on_bad_calls_give_the_facts(text, fact):
    assert fact not in env_with().step(text)[0]
    assert fact in ActionableFeedback(env_with()).step(text)[0]


def test_no_hint_names_a_withheld_tool():
    for hint in builtin_pack("filesystem").values():
        assert set(re.findall(r"\w+", hint.template.lower())).isdisjoint(FileSystem.tools)
    env = ActionableFeedback(env_with(ask("mv"), act(("ls", {}), reveals=["mv"])))
    assert "mv" not in env.step(call("mv"))[4]["calls"][0]["hint"]


def test_facts_stay_text_in_a_template():
    hint = Hint(category="format_mismatch", hint="{a} {a.__class__} {b}")
    assert hint.fill({"a": "{b}", "b": [1, 2]}) == "{b} {a.__class__} 1, 2"


def test_progress_is_paid_as_turns_close():
    env = ProgressReward(env_with(*THREE_TURNS))
    x, y, z = (call("mkdir", dir_name=name) for name in "xyz")
    assert rewards(env, x, ANSWER, ANSWER, y, z, ANSWER) == pytest.approx([0, 1 / 3, 0, 0, 0, 1 / 3])
    env.reset()
    assert rewards(env, x, ANSWER) == pytest.approx([0, 1 / 3])  # cut short here, it has a third


def test_the_oracles_progress_sums_to_exactly_one():
    env = ProgressReward(gym.make(FILE_SYSTEM, level=3, variant="all"))
    for seed in range(16):
        env.reset(seed=seed)
        assert sum(step[1] for step in finish(env)) == 1.0


def test_the_format_rewards_so_far_sum_to_the_score_so_far():
    env = FormatReward(env_with(*THREE_TURNS))
    script = [
        (ANSWER, 0.0),  # no call yet
        ("unreadable", 0.0),
        (call("cat", file_name="missing"), 2 / 3 + 1),  # it fails, yet it is a valid call
        (reply(("ls", {}), ("nope", {})), 3 / 4 + 1 / 2),
        (call("ls", a="yes"), 4 / 5 + 1 / 3),
        (ANSWER, 5 / 6 + 1 / 3),
    ]
    for _ in range(2):
        total = 0.0
        for text, score in script:
            total += env.step(text)[1]
            assert total == pytest.approx(score)
        env.reset()


@pytest.mark.parametrize("reward", [ProgressReward, FormatReward])
def test_hints_change_text_only_and_stack_in_either_order(reward):
    def play(wrap):
        env = wrap(env_with(*THREE_TURNS))
        return [env.step("?"), env.step(call("rm", file_name="a/b")), *finish(env)]

    inner = play(lambda env: reward(ActionableFeedback(env)))
    assert inner == play(lambda env: ActionableFeedback(reward(env)))
    assert [step[1:4] for step in inner] == [step[1:4] for step in play(reward)]
