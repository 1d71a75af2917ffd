"""Task files: exported, written by hand, and written wrong."""

import json
import pickle
from pathlib import Path

import gymnasium as gym
import pytest
from msgspec.structs import replace

from envtune_gym import UsageError
from envtune_gym.core.fact import Fact
from envtune_gym.registry import BUILTIN_DOMAINS, ENTRIES
from envtune_gym.task_files.writing import write_task
from tests.cli import envtune
from tests.helpers import ANSWER, FILE_SYSTEM, call, finish, scores, task_of, world_of

GENERATED = [entry.id for entry in ENTRIES if entry.domain or entry.name == "Mixed"]
FIXTURE = Path(__file__).parent / "fixtures/tasks-format-1.jsonl"
FIXTURE_2 = FIXTURE.with_name("tasks-format-2.jsonl")
WITH_FACTS = FIXTURE_2.read_text(encoding="utf-8").splitlines()[0]
BY_HAND = {
    "format": 1,
    "id": "tidy",
    "world": {"filesystem": {"root_name": "home", "root": {"a.txt": "é", "old": {}}}},
    "turns": [
        {"request": "Put a.txt away.", "calls": [], "answer": "Where?"},
        {
            "request": "In old.",
            "calls": [{"name": "mv", "arguments": {"source": "a.txt", "destination": "old"}}],
        },
    ],
}
LINE = json.dumps(BY_HAND, ensure_ascii=False)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "tasks.jsonl"


def opened(file, text, encoding="utf-8", **arguments):
    file.write_bytes(text.encode(encoding))
    return gym.make(FILE_SYSTEM, task_file=file, **arguments)


def as_stored(turns):
    """`incidental` means nothing on a fact's source, so a file leaves it out."""

    def plain(fact):
        return replace(fact, sources=tuple(replace(source, prerequisite=False) for source in fact.sources))

    return tuple(replace(turn, facts=tuple(map(plain, turn.facts))) for turn in turns)


def say(answer):
    return f"<think></think><answer>{answer}</answer>"


@pytest.mark.parametrize("name", GENERATED)
def test_an_exported_task_is_the_same_task(name, file):
    originals = []
    for level in range(4):
        env = gym.make(name, level=level, variant="all", scoring="complete")
        originals += [(env.reset(seed=seed), task_of(env), finish(env)) for seed in range(16)]
    env = opened(file, "".join(write_task(task, "train") for _, task, _ in originals), scoring="complete")
    assert env.unwrapped.task_ids == [task.id for _, task, _ in originals]
    for seed, (first, task, steps) in enumerate(originals):
        assert env.reset(seed=seed) == first
        assert (task_of(env).turns, task_of(env).world.domains) == (as_stored(task.turns), task.world.domains)
        assert [step[0] for step in finish(env)] == [step[0] for step in steps]


@pytest.mark.parametrize("scoring", ["strict", "complete"])
@pytest.mark.parametrize("fixture", [FIXTURE, FIXTURE_2], ids=["format 1", "format 2"])
def test_a_file_of_every_format_still_plays(fixture, scoring):
    """Each holds a task of every domain. Never write one anew: users have files like it."""
    env, domains = gym.make(FILE_SYSTEM, task_file=fixture, scoring=scoring), set()
    for task_id in env.unwrapped.task_ids:
        env.reset(options={"task_id": task_id})
        domains.update(domain.name for domain in world_of(env).domains)
        assert finish(env)[-1][1] == 1.0
    assert domains == set(BUILTIN_DOMAINS)


def test_a_task_written_by_hand_is_scored_strictly(file):
    env = opened(file, LINE)
    move = call("mv", source="a.txt", destination="old")
    for replies, expected in (
        ([ANSWER, move, ANSWER], [1, 1]),
        ([move, ANSWER, ANSWER], [0, 1]),
        ([ANSWER] * 2, [1, 0]),
    ):
        env.reset()
        assert scores(env, *replies) == expected


@pytest.mark.parametrize(
    ("turn", "replies", "passes"),
    [
        (0, [call("ls"), say("There are `new`, `old` and `plan.txt`.")], True),
        (0, [call("ls"), say("There is plan.txt.")], False),
        (1, [call("cat", file_name="plan.txt"), say("Three lines.")], True),
        (1, [call("wc", file_name="plan.txt", mode="l"), say("It has 4 lines.")], False),
        (1, [say("It has 3 lines.")], False),
        (2, [say("Where should it go?")], True),
        (2, [say("What is your name?")], False),
        (2, [ANSWER], False),
    ],
)
def test_facts_and_questions_written_by_hand_are_judged(file, turn, replies, passes):
    env = opened(file, WITH_FACTS, scoring="complete")
    info = env.reset()[1]
    while info["turn"] < turn:
        info = env.step(env.unwrapped.oracle_action())[4]
    assert scores(env, *replies) == [1] * turn + [passes]


@pytest.mark.parametrize("facts", ["3", "[3]", '{"value": 3}'])
def test_a_fact_may_be_written_as_its_value(file, facts):
    task = json.loads(WITH_FACTS)
    task["turns"][1]["facts"] = json.loads(facts)
    env = opened(file, json.dumps(task))
    env.reset()
    assert task_of(env).turns[1].facts == (Fact(3),)


@pytest.mark.parametrize("reveals", [[], ["mv"]], ids=["lacks a value", "lacks a tool"])
@pytest.mark.parametrize(("version", "answer"), [(1, {}), (1, {"answer": "Done."}), (2, {})])
def test_the_default_answer_does_not_fail_a_turn_that_lacks_something(file, reveals, version, answer):
    turns = [{"request": "Put a.txt away.", "calls": [], **answer}, BY_HAND["turns"][1] | {"reveals": reveals}]
    text = json.dumps(BY_HAND | {"format": version, "turns": turns})
    env = opened(file, text, scoring="complete")
    env.reset()
    assert finish(env)[-1][1] == 1.0
    env.reset()
    assert scores(env, ANSWER) == [0]
    strict = opened(file, text)
    strict.reset()
    assert ("Done." in strict.unwrapped.oracle_action()) == (version == 1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("has 3 lines", "has 4 lines", 'turns[1].answer: it fails under scoring="complete". Expected'),
        ("In which folder?", "Done.", "turns[2].answer: it fails under"),
        ("In which folder?", "At what time?", "turns[2].answer: it fails under"),
        ('"In old."', '"In old.", "answer": "I can\'t do that."', "turns[3].answer: it fails under"),
        (', "answer": "It has 3 lines."', "", "turns[1].answer: it is missing"),
        ('"value": 3', '"value": null', "turns[1].facts[0].value: it should be a number"),
        ('"value": 3', '"lines": 3', "turns[1].facts[0].lines: there is no such field"),
        ('[["plan.txt"', '[[""', "turns[0].facts[0]: it should be a number"),
        ('"about": "lines"', '"about": 3', "turns[1].facts[0].about: it should be a valid string"),
        ('"cat"', '"read"', "turns[1].facts[0].sources[0].name: 'read' is not a tool"),
        ('"cat"', '"pwd"', "turns[1].facts[0].sources[0].arguments: Unexpected argument"),
        ('"Put it away."', '"Put it away.", "facts": [1]', "turns[2].facts: a turn without calls"),
        (
            '"In old."',
            '"In old.", "asks_for": "where"',
            "turns[3].asks_for: it is for a turn that lacks a value",
        ),
        ('"In old."', '"In old.", "reveals": ["mv"]', "turns[2].asks_for: it is for a turn that lacks a value"),
    ],
)
def test_a_bad_fact_or_answer_is_reported_with_file_line_and_field(file, old, new, message):
    assert old in WITH_FACTS
    with pytest.raises(UsageError) as caught:
        opened(file, f"{LINE}\n{WITH_FACTS.replace(old, new)}", scoring="complete")
    assert str(caught.value).startswith(f"{file}, line 2, {message}")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(f"\r\n{LINE}\r\n \r\n", "utf-8-sig"), (LINE, "utf-16"), (f"\n\ufeff{LINE}\r", "utf-8")],
    ids=["BOM and CRLF", "UTF-16", "joined"],
)
def test_a_file_reads_the_same_however_it_was_saved(file, text, encoding):
    clean = opened(file, LINE)
    env = opened(file, text, encoding)
    assert (env.reset(), task_of(env).world) == (clean.reset(), task_of(clean).world)


def test_the_audit_copes_with_a_turn_that_shows_no_tool(file):
    ask, act = BY_HAND["turns"]
    file.write_text(json.dumps(BY_HAND | {"tools": ["mv"], "turns": [ask, act | {"reveals": ["mv"]}]}))
    assert "100.0%" in envtune("audit", "filesystem", "--task-file", file)


def test_a_fork_outlives_its_file(file):
    env = opened(file, LINE)
    env.reset()
    pickled = pickle.dumps(env)
    file.unlink()
    assert finish(pickle.loads(pickled))[-1][1] == 1.0
    assert env.reset()[1]["task_id"] == "tidy"


def test_a_split_chooses_the_tasks_that_are_marked_with_it(file):
    text = "\n".join(json.dumps(BY_HAND | {"id": str(s), "split": s}) for s in ("train", "test", None))
    ids = {s: opened(file, text, split=s).unwrapped.task_ids for s in ("test", "all", None)}
    assert ids == {"test": ["test"], "all": ["train", "test", "None"], None: ["train", "test", "None"]}
    with pytest.raises(UsageError, match="no tasks of the split 'validation'"):
        opened(file, text, split="validation")
    with pytest.raises(UsageError, match="no level or variant"):
        opened(file, text, level=2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 3', ", format: it needs a newer"),
        ('"format": 1, ', "", ', format: write "format": 2'),
        ('"Where?"', '"Where?", "asks_for": "where"', ", turns[0].asks_for: format 1 has no such field"),
        ('"id": "tidy"', '"id": "first"', ", id: line 1 has it too"),
        ('"id"', '"ID"', ", ID: there is no such field"),
        (
            '"filesystem"',
            '"FileSystem"',
            ", world: 'FileSystem' is not a domain. Use one of: filesystem, travel",
        ),
        ('"root_name": "home", ', "", ", world.filesystem.root_name: it is missing"),
        ('"root_name"', '"top"', ", world.filesystem.top: there is no such field"),
        ('"old": {}', '"old": {"b": 7}', ", world.filesystem.root.old.b: it should be"),
        ('"root_name"', '"cwd": ["new"], "root_name"', ", world.filesystem.cwd: "),
        ('"calls": [], ', "", ", turns[0].calls: it is missing"),
        ('"In old."', '""', ", turns[1].request: "),
        ('"mv"', '"move"', ", turns[1].calls[0].name: 'move' is not a tool"),
        (
            '"destination"',
            '"to"',
            ', turns[1].calls[0]: the call fails with {"error": "Unexpected argument \'to\'',
        ),
        (
            '"source": "a.txt"',
            '"source": "b.txt"',
            ', turns[1].calls[0]: the call fails with {"error": "\'b.txt\'',
        ),
        ('"name"', '"error": "not_found", "name"', ", turns[1].calls[0].error: the call succeeds"),
        ('"turns"', '"tools": ["ls"], "turns"', ", turns[1].calls[0].name: 'mv' is not a tool that is shown"),
        ('"turns"', '"tools": ["fly"], "turns"', ", tools: 'fly' is not a tool of this world"),
        (
            '"In old."',
            '"In old.", "reveals": ["mv", "mv"]',
            ", turns[1].reveals: 'mv' is not a tool that is still",
        ),
        ('"Where?"', '"Where?", "reveals": ["mv"]', ", turns[0].reveals: "),
        ('"Where?"', '"<tool_call>"', ", turns[0].answer: "),
        (
            '"In old."',
            '"In old.", "leaves": {"filesystem": {"cwd": ["old"]}}',
            ", turns[1].leaves: the turn's own",
        ),
        ('"In old."', '"In old.", "leaves": {"filesystem": {"pwd": 1}}', ", turns[1].leaves.filesystem: 'pwd'"),
        ('"é"', "NaN", ": this is not JSON that can be read"),
        (', "turns"', ',\n"turns"', ": this is not JSON that can be read"),
        (LINE, f"[{LINE}]", ": this is not a JSON object"),
    ],
)
def test_a_bad_line_is_reported_with_file_line_and_field(file, old, new, message):
    assert old in LINE
    with pytest.raises(UsageError) as caught:
        opened(file, f"{LINE.replace('tidy', 'first')}\n\n{LINE.replace(old, new)}\n")
    assert str(caught.value).startswith(f"{file}, line 3{message}")


def test_export_and_play_on_the_command_line(file):
    arguments = ["export", "messaging", "--tasks", 8, "--variant", "ALL", "--split", "Test", "--seed", 5]
    assert "Wrote 8 tasks" in envtune(*arguments, "--output", file)
    written = file.read_text()
    assert envtune(*arguments) == written
    assert json.loads(written.splitlines()[0])["id"] == "Messaging/test/L2/miss_param/5"
    summary = json.loads(envtune("eval", "filesystem", "--task-file", file, "--json"))
    assert (summary["episodes"], summary["success"]["value"]) == (8, 1.0)
    assert "never overwritten" in envtune(*arguments, "--output", file, status=1)
    assert [path.read_text() for path in file.parent.iterdir()] == [written]

    file.write_text("\n")
    assert "holds no tasks" in envtune("audit", "filesystem", "--task-file", file, status=1)
    assert "Can't read" in envtune("play", "filesystem", "--task-file", file.parent / "none", status=1)


def test_a_benchmark_is_not_exported(bfcl_wheel):
    assert "is a benchmark" in envtune("export", "bfcl", status=1)
