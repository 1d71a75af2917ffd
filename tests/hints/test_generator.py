"""Mining, and the loop of generator and judge against a mock server."""

import json
import signal
import subprocess
import time
import tomllib

import pytest
from typer.testing import CliRunner

from envtune_gym import EnvTuneError
from envtune_gym.agents.driver import play
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.cli.main import app
from envtune_gym.files import append_jsonl
from envtune_gym.hints.builtin import builtin_pack
from envtune_gym.wrappers import ActionableFeedback
from tests.cli import COMMAND, envtune
from tests.helpers import ANSWER, RepliesThenOracle, call, env_with, task_of
from tests.mock_server import HANG

ENV = EnvSettings(id="EnvTune/FileSystem-v0", level=1)
# Its reference solution is cd(folder="meetings") and rm(file_name="feedback.txt"), and then a second turn.
TASK = "FileSystem/train/L1/base/9258"
BY_PATH = call("rm", file_name="meetings/feedback.txt")
AT_TOP = call("cd", folder="..")
GOOD = "'{name}' is a path, and only a name in the current directory will do."


@pytest.fixture
def log(tmp_path):
    plays = [
        (BY_PATH, BY_PATH, ANSWER, ANSWER),
        (BY_PATH, ANSWER, ANSWER),
        (AT_TOP, "?", ANSWER, ANSWER),
        *[(AT_TOP,)] * 3,
        (call("x"),),
        (ANSWER, call("x"), ANSWER),
    ]
    episodes = [
        play([ENV.make("train", hints=True)], [TASK], RepliesThenOracle(*replies))[0] for replies in plays
    ]
    append_jsonl(tmp_path / "log.jsonl", [e.as_json(env=ENV.model_dump(exclude_none=True)) for e in episodes])
    return tmp_path / "log.jsonl"


def draft(hint=GOOD, category="parameter_constraint"):
    return json.dumps({"category": category, "hint": hint})


def verdict(**changes):
    fine = {"leaks_solution": False, "over_constrains": False, "actionable": True, "clear": True}
    return json.dumps({"reason": "Because.", **fine, **changes})


def arguments(server, log, top=1):
    models = "--generator", f"writer@{server.url}", "--judge", f"reader@{server.url}"
    return [
        "hints",
        "generate",
        str(log),
        *models,
        "--output",
        str(log.with_name("pack.toml")),
        "--top",
        str(top),
    ]


@pytest.fixture
def generate(server, log):
    """Run the command in this process, where the server's waits take no time, and return the pack."""

    def run(*script, top=1, flags=()):
        server.script += script
        CliRunner().invoke(app, [*arguments(server, log, top), *flags], catch_exceptions=False)
        assert server.script == []
        return tomllib.loads(log.with_name("pack.toml").read_text(encoding="utf-8"))

    return run


def prompts(server, model):
    bodies = (body for _, _, body in server.requests if body["model"] == model)
    return ["\n".join(message["content"] for message in body["messages"]) for body in bodies]


def test_failures_are_ranked_by_the_turns_that_were_not_recovered(log):
    assert [tuple(row.values()) for row in json.loads(envtune("hints", "mine", log, "--json"))] == [
        ("filesystem", "rm", "path_not_allowed", 2, 2, 2),
        ("", "", "missing_think", 1, 1, 1),
        ("filesystem", "cd", "already_at_top", 4, 4, 1),
        ("", "", "unknown_tool", 2, 1, 0),
    ]
    table = envtune("hints", "mine", log, "--domain", "FileSystem")
    assert "already_at_top" in table
    assert "unknown_tool" not in table


def test_an_approved_hint_goes_into_a_pack_that_the_wrapper_loads(generate, server, log):
    pack = generate(f"Sure!\n```json\n{draft()}\n```", f"<think>{verdict(clear=False)}</think>{verdict()}")
    assert pack["models"] == {"generator": "writer", "judge": "reader"}
    assert [(d["approved"], d["by"], d["reason"]) for d in pack["drafts"]] == [(True, "judge", "Because.")]
    env = ActionableFeedback(env_with(), [log.with_name("pack.toml")])
    env.reset()
    assert env.step(call("rm", file_name="a/b"))[0].endswith("Hint: " + GOOD.format(name="a/b"))
    assert "paths are not allowed" in env.step(call("cat", file_name="a/b"))[0]


def test_a_quoted_fact_becomes_its_placeholder(generate):
    pack = generate(draft(GOOD.format(name="meetings/feedback.txt")), verdict())
    assert [(json.loads(d["reply"])["hint"], d["approved"]) for d in pack["drafts"]] == [(GOOD, True)]


@pytest.mark.parametrize(("flags", "own", "shared"), [((), 5, 0), (("--from-scratch",), 0, 3)])
def test_what_each_model_is_shown(generate, server, flags, own, shared):
    generate(draft(), verdict(), flags=flags)
    (writer,), (reader,) = prompts(server, "writer"), prompts(server, "reader")
    for prompt in (writer, reader):
        assert "delete 'feedback.txt'" in prompt
        assert BY_PATH in prompt
        assert '{"name": "rm", "description"' in prompt
        assert "paths are not allowed" not in prompt  # neither from the log nor as an example
    assert '{"folder": "meetings"}' in reader
    assert '{"folder": "meetings"}' not in writer
    counts = [sum(f"For {code}: " in writer for code in builtin_pack(name)) for name in ("filesystem", "")]
    assert counts == [own, shared]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (verdict(leaks_solution=True), "It leaks the solution. Because."),
        (verdict(over_constrains=True), "It over-constrains"),
        (verdict(actionable=False), "It is not actionable"),
        (verdict(clear=False), "It is not clear"),
        *[
            (rubbish, "could not be read")
            for rubbish in ["", None, "APPROVED", verdict(clear="yes"), '{"clear": true}', verdict()[:-1]]
        ],
        (verdict() + verdict(clear=False), "could not be read"),
        (f"<think>{verdict()}", "could not be read"),
    ],
)
def test_the_judges_rejection_goes_back_with_its_reason(generate, server, reply, reason):
    pack = generate(draft("Be careful."), reply, draft(), verdict())
    assert [entry["approved"] for entry in pack["drafts"]] == [False, True]
    assert [entry["hint"] for entry in pack["path_not_allowed"]] == [GOOD]
    assert reason in prompts(server, "writer")[1].partition("Be careful.")[2]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (draft("No {file}."), "no placeholder {file}"),
        (draft("No {name.__class__}."), "Braces"),
        (draft("Call change_dir first."), "'change_dir'"),
        (draft("Call GetFileList first."), "'GetFileList'"),
        (draft("Call `chdir` first."), "'chdir'"),
        (draft("Call chdir() first."), "'chdir'"),
        (draft("Go into Meetings first."), "'meetings' is a value"),
        (draft("Delete feedback.txt."), "'feedback.txt' is a value"),
        (draft(category="other"), "category has to be"),
        (draft("\x1b[2J"), "plain text"),
        (draft("word " * 200), "400 characters"),
        *[(rubbish, "not one JSON object") for rubbish in ["", None, "\ud800 A hint.", '{"a": ' * 5000]],
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_the_mechanical_check_rejects_without_asking_the_judge(generate, server, reply, reason):
    first = generate(reply, draft(), verdict())["drafts"][0]
    assert (first["approved"], first["by"]) == (False, "check")
    assert reason in first["reason"]
    assert first["reason"] in prompts(server, "writer")[1]


def test_a_domain_with_its_hints_removed(generate, monkeypatch):
    for module in ("pack", "pipeline.generator"):
        shared_only = lambda domain: {} if domain else builtin_pack("")  # noqa: E731
        monkeypatch.setattr(f"envtune_gym.hints.{module}.builtin_pack", shared_only)
    assert generate(draft(), verdict())["path_not_allowed"][0]["hint"] == GOOD


def test_real_tools_and_parameters_may_be_named(generate):
    (hint,) = generate(draft("The file_name can't be a path, so `cd` first."), verdict())["path_not_allowed"]
    assert hint["tools"] == ["cd"]


def test_it_gives_up_after_three_returns_and_goes_on(generate):
    refused = [text for hint in ("One.", "Two.", "Three.") for text in (draft(hint), verdict(clear=False))]
    pack = generate(*refused, draft("One."), draft("Think first."), verdict(), top=2)
    assert "the same as" in pack["drafts"][3]["reason"]
    assert [entry["approved"] for entry in pack["drafts"]] == [False] * 4 + [True]
    assert pack.keys() == {"format", "models", "drafts", "missing_think"}
    assert generate(top=2) == pack  # and asks nothing again


def test_rate_limits_and_broken_responses_are_waited_out(generate, server):
    pack = generate(429, b"<html>", draft(), 503, verdict())
    assert (len(pack["drafts"]), server.waits) == (1, [7, 1, 0.001])  # the first and last as the server asks


def test_a_dead_server_is_no_rejection_and_a_resumed_run_keeps_a_persons_edits(generate, server, log):
    with pytest.raises(EnvTuneError, match=r"HTTP 500.*again to resume") as caught:
        generate(draft(), verdict(), "rubbish", top=2)
    path = log.with_name("pack.toml")
    assert "sk-secret" not in str(caught.value) + path.read_text()
    path.write_text("# Read by me.\n" + path.read_text().replace('will do."\ndomain', 'works."\ndomain'))
    pack = generate(draft("Think first."), verdict(), top=2)
    assert [entry["approved"] for entry in pack["drafts"]] == [True, False, True]
    assert "rubbish\nThat was rejected" in prompts(server, "writer")[-1]
    assert pack["path_not_allowed"][0]["hint"].endswith("works.")
    assert path.read_text().startswith("# Read by me.")


def test_a_killed_run_resumes(generate, server, log):
    server.script += [draft(), verdict(), HANG]
    with subprocess.Popen([*COMMAND, *arguments(server, log, 2)], stdout=subprocess.DEVNULL) as process:
        while server.script and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
    assert len(generate(draft("Think first."), verdict(), top=2)["drafts"]) == 2


@pytest.mark.parametrize(
    "text", ["format = 1\n", 'format = 1\n[models]\ngenerator = "a"\njudge = "b"\n', "notes"]
)
def test_another_file_is_never_overwritten(server, log, text):
    log.with_name("pack.toml").write_text(text)
    assert "pack.toml" in envtune(*arguments(server, log), status=1)
    assert (log.with_name("pack.toml").read_text(), server.requests) == (text, [])


def test_a_log_of_other_tasks_is_refused(server, log):
    env = ENV.make("train")
    env.reset(options={"task_id": TASK})
    log.write_text(log.read_text().replace(task_of(env).turns[0].request, "Something else."))
    assert "not the one in the log" in envtune(*arguments(server, log), status=1)


def test_a_log_reads_however_it_was_saved_and_even_if_cut_short(log):
    clean, text = envtune("hints", "mine", log, "--json"), log.read_text()
    log.write_bytes((text.replace("\n", "\r\n\r\n") + text[:50]).encode("utf-8-sig"))
    assert envtune("hints", "mine", log, "--json") == clean


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "line 9: this is not JSON"),
        ('{"format": 3}', "line 9: this is no"),
        ('{"format": 1}', "line 9, env"),
    ],
)
def test_a_bad_line_of_a_log_is_named(log, line, message):
    log.write_text(f"{log.read_text()}{line}\n")
    assert message in envtune("hints", "mine", log, status=1)
