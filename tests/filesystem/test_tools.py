import re
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from envtune_gym.core.call import Call
from envtune_gym.core.world import World
from envtune_gym.domains.filesystem import tree
from envtune_gym.domains.filesystem.tools import MAX_BYTES, MAX_DEPTH, MAX_ENTRIES, FileSystem
from envtune_gym.hints.builtin import builtin_pack
from tests.helpers import hint_for, small_files


def run(files, name, *values):
    arguments = dict(zip(FileSystem.tools[name].parameter_names, values, strict=False))
    return World((files,)).run(Call(name, arguments)).record()


@pytest.mark.parametrize(
    ("call", "result"),
    [
        (["pwd"], {"current_working_directory": "/home"}),
        (["ls"], {"current_directory_content": ["a.txt", "b.txt", "docs", "empty"]}),
        (["ls", True], {"current_directory_content": ["a.txt", "b.txt", ".hidden", "docs", "empty"]}),
        (["cd", "docs/"], {"current_working_directory": "docs"}),
        (["find", ".", "o"], {"matches": ["./docs", "./docs/notes.md", "./docs/old"]}),
        (["find", "/docs/"], {"matches": ["/docs/notes.md", "/docs/old"]}),
        (["du"], {"disk_usage": "28 bytes"}),
        (["du", True], {"disk_usage": "28.00 B"}),
        (["cat", "a.txt"], {"file_content": "one\ntwo\nthree"}),
        (["tail", "a.txt", 2], {"last_lines": "two\nthree"}),
        (["grep", "a.txt", "t"], {"matching_lines": ["two", "three"]}),
        (["grep", "a.txt", "t.*"], {"matching_lines": []}),
        (["sort", "a.txt"], {"sorted_content": "one\nthree\ntwo"}),
        (["wc", "a.txt"], {"count": 3, "type": "lines"}),
        (["wc", "a.txt", "c"], {"count": 13, "type": "characters"}),
        (["diff", "a.txt", ".hidden"], {"diff_lines": "- one\n- two\n- three"}),
        (["diff", ".hidden", "a.txt"], {"diff_lines": "+ one\n+ two\n+ three"}),
        (["echo", "my cat (Tom)"], {"terminal_output": "my cat (Tom)"}),
    ],
)
def test_look_ups(call, result):
    files = small_files()
    assert run(files, *call)["result"] == result
    assert files == small_files()


def test_changes():
    files = FileSystem("home", {})
    calls = [
        ["mkdir", "d"],
        ["touch", "f"],
        ["echo", "é" * 1024, "f"],
        ["cp", "f", "d"],
        ["mv", "f", "g"],
        ["cp", "d", "copy"],
        ["cd", "copy"],
        ["echo", "changed", "f"],
        ["cd", ".."],
        ["mv", "g", "copy"],
        ["mkdir", "gone"],
        ["rmdir", "gone"],
    ]
    assert [run(files, *call)["error"] for call in calls] == [""] * len(calls)
    assert files.root == {"d": {"f": "é" * 1024}, "copy": {"f": "changed", "g": "é" * 1024}}
    run(files, "rm", "copy")
    assert run(files, "du", True)["result"] == {"disk_usage": "2.00 KB"}


def deep():
    root = {}
    for _ in range(MAX_DEPTH):
        root = {"d": root}
    return FileSystem("home", {**root, "other": {}})


FAILURES = [
    ("path_not_allowed", small_files, ["rm", "docs/notes.md"]),
    ("path_not_allowed", small_files, ["touch", "docs/new"]),
    ("path_not_allowed", small_files, ["echo", "x", "docs/notes.md"]),
    ("one_level_only", small_files, ["cd", "docs/old"]),
    ("destination_is_path", small_files, ["cp", "a.txt", "docs/old"]),
    ("destination_is_path", small_files, ["mv", "a.txt", ".."]),
    ("not_found", small_files, ["cat", "notes.md"]),
    ("search_path_not_found", small_files, ["find", "/home"]),
    ("nothing_to_write_to", small_files, ["echo", "x", "new.txt"]),
    ("already_at_top", small_files, ["cd", ".."]),
    ("not_a_file", small_files, ["echo", "x", "docs"]),
    ("not_a_directory", small_files, ["rmdir", "a.txt"]),
    ("destination_is_file", small_files, ["mv", "a.txt", "b.txt"]),
    ("into_itself", small_files, ["mv", "docs", "docs"]),
    ("into_itself", small_files, ["cp", "docs", "docs"]),
    ("already_exists", small_files, ["touch", "a.txt"]),
    ("already_exists", lambda: FileSystem("home", {"f": "1", "d": {"f": "2"}}), ["cp", "f", "d"]),
    ("directory_not_empty", small_files, ["rmdir", "docs"]),
    ("invalid_name", small_files, ["mkdir", "what?"]),
    ("invalid_name", small_files, ["mv", "a.txt", ""]),
    ("name_too_long", small_files, ["touch", "x" * 256]),
    ("too_many_matches", small_files, ["find", "./" * 100_000]),
    ("nested_too_deep", deep, ["mv", "d", "other"]),
    ("disk_full", lambda: FileSystem("home", {"f": "x" * MAX_BYTES}), ["cp", "f", "g"]),
    ("disk_full", lambda: FileSystem("home", {"f": "x" * MAX_BYTES, "g": ""}), ["echo", "x", "g"]),
]


@pytest.mark.parametrize(("code", "make", "call"), FAILURES, ids=[case[0] for case in FAILURES])
def test_a_failure_has_its_code_and_hint_and_changes_nothing(code, make, call):
    files = make()
    record = run(files, *call)
    assert (record["error"], list(record["result"])) == (code, ["error"])
    assert asdict(files) == asdict(make())
    assert re.fullmatch(r"[^{}]+", hint_for(record))


def test_every_hint_can_be_reached():
    assert {code for code, _, _ in FAILURES} == set(builtin_pack("filesystem"))


def test_doubling_a_directory_runs_into_the_bound():
    files = FileSystem("home", {"a": {}})
    for round_ in range(40):
        last = run(files, "cp", "a", f"copy{round_}")
        run(files, "mv", f"copy{round_}", "a")
    assert last["error"] == "disk_full"
    assert tree.count(files.root) <= MAX_ENTRIES


NAMES = st.sampled_from(["a.txt", "b.txt", "docs", "old", "empty", "x", "..", ".", "/", "", "docs/old", "a:b"])
VALUES = {"string": NAMES, "integer": st.integers(), "boolean": st.booleans()}


def valid_calls(tool):
    properties = tool.doc.parameters["properties"].values()
    values = (st.sampled_from(p["enum"]) if "enum" in p else VALUES[p["type"]] for p in properties)
    return st.tuples(st.just(tool.name), *values)


@given(st.lists(st.one_of(*map(valid_calls, FileSystem.tools.values())), min_size=10, max_size=30))
def test_no_valid_call_crashes_and_no_failed_one_changes_anything(calls):
    files = small_files()
    for call in calls:
        before = asdict(files)
        record = run(files, *call)
        assert record["valid"]
        assert record["error"] != "tool_crashed"
        assert not record["error"] or asdict(files) == before
