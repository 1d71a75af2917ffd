"""Each row is played on a new env, which must say and score what the row does."""

import json
from collections import Counter
from pathlib import Path

import gymnasium as gym
import pytest

from envtune_gym.agents.driver import play
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.datasets.mistakes import FAILING, RECOVERABLE
from envtune_gym.wrappers import ActionableFeedback
from tests.cli import envtune, run
from tests.datasets.rows import PERTURBED, called, export, replies
from tests.helpers import RepliesThenOracle, call

ROOT = Path(__file__).parents[2]
ENVS = [("Mixed", ()), ("Services", PERTURBED), ("FileSystem", PERTURBED)]


def played(name, row, messages):
    """The env after these messages' replies, and its last `info`."""
    env = ActionableFeedback(gym.make(f"EnvTune/{name}-v0", protocol="messages", scoring="complete"))
    _, info = env.reset(options={"task_id": row["task_id"]})
    assert info["tools"] == row["tools"]
    for message in replies(messages):
        info = env.step(message)[4]
    return env, info


@pytest.mark.parametrize(("name", "more"), [*ENVS, ("Telecom", ()), ("WebSearch", ())])
def test_a_solved_episode_passes(name, more):
    rows = export(name, "--as", "SFT", "--tasks", 4, *more)
    assert len(rows) == 4
    for row in rows:
        assert (row["format"], row["messages"][-1]["role"]) == (1, "assistant")
        assert played(name, row, row["messages"])[1]["success"]


@pytest.mark.parametrize("more", [(), PERTURBED])
def test_a_revealed_tool_is_not_seen_before_its_time(more):
    for row in export("ticketing", "--as", "sft", "--variant", "miss_func", "--tasks", 5, *more):
        messages = row["messages"]
        (at,) = (at for at, message in enumerate(messages) if message["content"].startswith("New tools:\n"))
        listed = messages[at]["content"].partition("\n\n")[0].split("\n")[1:]
        new = {json.loads(line)["name"] for line in listed}
        assert messages[at]["role"] == "user"
        assert new.isdisjoint([tool["function"]["name"] for tool in row["tools"]] + called(messages[:at]))
        assert new.intersection(called(messages[at:]))


@pytest.mark.parametrize(("name", "more"), ENVS)
def test_a_recovery_has_its_mistake_in_the_prompt_and_passes(name, more):
    rows = export(name, "--as", "sft", "--recovery", "--tasks", 8, "--variant", "all", *more)
    assert len({row["mistake"] for row in rows}) >= 5
    for row in rows:
        (failed,) = played(name, row, row["prompt"])[1]["calls"]
        assert failed["error"]
        assert row["prompt"][-1]["content"].endswith(f"\nHint: {failed['hint']}")
        assert played(name, row, row["prompt"] + row["completion"])[1]["success"]


def test_each_reply_but_the_mistake_has_a_row():
    arguments = "travel", "--as", "sft", "--recovery", "--tasks", 1
    (whole,), rows = export(*arguments), export(*arguments, "--per-reply")
    before, after = replies(whole["prompt"])[:-1], replies(whole["completion"])
    assert [row["completion"] for row in rows] == [[reply] for reply in before + after]
    assert [row["mistake"] for row in rows] == [""] * len(before) + [whole["mistake"]] * len(after)
    assert rows[-1]["prompt"] + rows[-1]["completion"] == whole["prompt"] + whole["completion"]


def test_the_chosen_reply_passes_and_the_rejected_one_fails(sweep):
    kinds = Counter()
    for name, more in ENVS:
        for row in export(
            name, "--as", "preference", "--tasks", sweep(120, quick=6), "--variant", "all", *more
        ):
            kinds[row["mistake"]] += 1
            for side, score in (("chosen", 1.0), ("rejected", 0.0)):
                env, info = played(name, row, row["prompt"])
                turn, info = info["turn"], env.step(*row[side])[4]
                assert not info["reply_errors"]
                while len(info["turn_scores"]) == turn:
                    info = env.step(env.unwrapped.oracle_action())[4]
                assert info["turn_scores"] == [1.0] * turn + [score], row["task_id"]
    assert len(kinds) >= 10
    assert max(kinds.values()) < kinds.total() / 4


def test_a_call_that_only_derails_the_reference_is_not_rejected(tmp_path):
    """The reference fails after a wrong `cd`, or repeats a call that was made early. Neither is a loss."""
    (task,) = export("vehicle", "--tasks", 1, "--level", 0)
    calls = [("activateParkingBrake", {"mode": "engage"}), ("fillFuelTank", {"fuelAmount": 0.1})]
    task["tools"] = [name for name, _ in calls]
    turns = [
        {"request": "Park, and top up.", "calls": [{"name": name, "arguments": own} for name, own in calls]}
    ]
    lines = (json.dumps(task | {"id": str(number), "turns": turns}) for number in range(20))
    (path := tmp_path / "tasks.jsonl").write_text("\n".join(lines))
    kinds = {row["mistake"] for row in export("vehicle", "--as", "preference", "--task-file", path)}
    assert "repeated_call" in kinds
    assert "skipped_step" not in kinds

    rows = export("filesystem", "--as", "preference", "--tasks", 30, "--level", 1)
    assert not [row for row in rows if called(row["rejected"]) == ["cd"] and row["mistake"] == "wrong_value"]


def test_the_manual_lists_every_kind_of_mistake():
    page = (ROOT / "docs/how-to/datasets.md").read_text(encoding="utf-8")
    assert [kind for kind in {*FAILING, *RECOVERABLE} if f"`{kind}`" not in page] == []


def test_a_users_domain(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    assert all(
        row["task_id"].startswith("MyCal/") for row in export("mycal", "--as", "preference", "--tasks", 3)
    )


def write_log(path, name, protocol, *more):
    envtune("eval", name, "--protocol", protocol, "--tasks", 3, "--split", "train", "--output", path, *more)
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("protocol", ["tags", "native", "messages"])
def test_a_log_of_any_protocol_gives_the_same_rows(protocol, tmp_path):
    env = "--variant", "miss_func", "--scoring", "complete"
    write_log(log := tmp_path / "log.jsonl", "trading", protocol, *env, "--repeats", 2)
    rows = sorted(export("--as", "sft", "--from", log), key=lambda row: row["task_id"])
    thoughts = [reply.pop("reasoning_content", "") for row in rows for reply in replies(row["messages"])]
    assert all(thoughts) if protocol == "tags" else not any(thoughts)
    assert rows == export("trading", "--as", "sft", "--tasks", 3, *env)


def test_only_episodes_that_pass_again_are_kept(tmp_path):
    lines = write_log(log := tmp_path / "log.jsonl", "filesystem", "tags")
    lines[0]["success"] = False
    lines[1]["messages"][1]["content"] = "A request that an earlier release made."
    log.write_text("\n".join(map(json.dumps, [*lines, lines[2]])))
    said = envtune("export", "--as", "sft", "--from", log, "--output", out := tmp_path / "rows.jsonl")
    assert [json.loads(line)["task_id"] for line in out.read_text().splitlines()] == [lines[2]["task_id"]]
    assert all(f"Left out 1: {why}" in said for why in ("the model did not", "played again", "it is the same"))

    for message in replies(lines[2]["messages"]):
        if "<answer>" in message["content"]:
            message["content"] = "<think></think><answer>I can't do that.</answer>"
    log.write_text(json.dumps(lines[2]))
    assert export("--as", "sft", "--from", log)
    stricter = "export", "--as", "sft", "--from", log, "--scoring", "complete", "--output", tmp_path / "none"
    assert "no rows" in envtune(*stricter, status=1)
    assert not (tmp_path / "none").exists()


def test_a_models_own_mistakes(tmp_path):
    settings = EnvSettings(id="EnvTune/FileSystem-v0")
    policy = RepliesThenOracle("no tags", call("cat", file_name="no such file"))
    (transcript,) = play([settings.make("train", hints=True)], ["FileSystem/train/L1/base/0"], policy)
    (log := tmp_path / "log.jsonl").write_text(json.dumps(transcript.as_json(env={"id": settings.id})))
    (row,) = export("--as", "sft", "--from", log)
    assert (row["mistake"], called(row["messages"][2:3])) == ("failed_call", ["cat"])
    assert "\nHint: " in row["messages"][3]["content"]
    completions = [own["completion"][0] for own in export("--as", "sft", "--from", log, "--per-reply")]
    assert completions == replies(row["messages"])[1:]


def test_held_out_tasks_are_not_exported_by_accident(tmp_path, bfcl_wheel):
    envtune("eval", "math", "--tasks", 1, "--output", log := tmp_path / "log.jsonl")
    envtune("export", "math", "--tasks", 1, "--split", "test", "--output", tasks := tmp_path / "tasks.jsonl")
    tasks.write_text(json.dumps(json.loads(tasks.read_text()) | {"id": "mine"}))
    for source, reason in [
        (("math", "--split", "validation"), "a validation task"),
        (("--from", log), "a test task"),
        (("math", "--task-file", tasks), "mine is a test task"),
        (("bfcl",), "a benchmark's task"),
    ]:
        arguments = *source, "--as", "sft", "--tasks", 1
        assert reason in envtune("export", *arguments, "--output", tmp_path / "rows.jsonl", status=1)
        assert not (tmp_path / "rows.jsonl").exists()
        assert len(export(*arguments, "--allow-held-out")) == 1


def test_numbers_that_would_be_rounded_get_a_warning():
    arguments = "export", "math", "--as", "sft", "--tasks", 10
    assert "--text-arguments" in run(*arguments).stderr
    assert "--text-arguments" not in run(*arguments, "--text-arguments").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["math", "--as", "dpo"], "'sft', 'preference'"),
        (["math", "--recovery"], "Add --as"),
        (["math", "--scoring", "complete"], "Add --as"),
        (["--as", "sft"], "or a log with --from"),
        (["math", "--as", "sft", "--from", "log"], "Leave out the id"),
        (["--as", "sft", "--from", "no-such-log"], "Can't read"),
        (["--as", "sft", "--from", "log", "--recovery"], "own mistakes"),
        (["math", "--as", "preference", "--per-reply"], "for --as sft"),
        (["telecom", "--as", "preference"], "has no pairs"),
    ],
)
def test_mistakes(arguments, message):
    assert message in envtune("export", *arguments, status=1)
