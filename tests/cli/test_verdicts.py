"""Why a turn failed, in `envtune play`, in logs, in an evaluation's summary and in the report."""

import ast
import json
from pathlib import Path

import pytest

import envtune_gym
from envtune_gym.agents.causes import CAUSES
from envtune_gym.agents.driver import play
from envtune_gym.agents.scorecard import scorecard
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.report.episodes import latest_episodes
from tests.cli import envtune
from tests.helpers import ANSWER, FILE_SYSTEM, Replies, call

MARKUP = "<b>x</b>[bold]"
TASK = {
    "format": 2,
    "id": "t",
    "world": {"filesystem": {"root_name": "home", "root": {"a.txt": "x"}}},
    "turns": [
        {"request": "Make a folder new.", "calls": [{"name": "mkdir", "arguments": {"dir_name": "new"}}]},
        {
            "request": "Go there and make b.txt.",
            "calls": [
                {"name": "cd", "arguments": {"folder": "new"}, "incidental": True},
                {"name": "touch", "arguments": {"file_name": "b.txt"}},
            ],
        },
    ],
}
REFUSAL = "<think></think><answer>Sorry, I can't do that.</answer>"
SLIP = call("mkdir", dir_name="old"), f"<think></think><answer>Done. {MARKUP}</answer>", call("ls"), REFUSAL


@pytest.fixture
def file(tmp_path):
    (tmp_path / "tasks.jsonl").write_text(json.dumps(TASK))
    return str(tmp_path / "tasks.jsonl")


def played(file, scoring, *replies):
    settings = EnvSettings(id=FILE_SYSTEM, task_file=file, scoring=scoring)
    return settings, play([settings.make(None)], ["t"], Replies(*replies))[0]


def test_play_shows_expected_against_got(file):
    typed = f'mkdir(dir_name="old")\n/answer Done. {MARKUP}\x1b[2J\nls()\n/answer I could not.'
    output = envtune("play", "--task-file", file, "--scoring", "complete", typed=typed)
    first, second = output.split("turn 1 of 2 failed: the state was wrong\n")[1].split("turn 2 of 2 failed: ")
    assert 'state: Expected filesystem.root["new"] to be {}, found none.' in first
    assert f"the answer says so: 'Done. {MARKUP}\\x1b[2J'" in first
    assert second.startswith("an earlier turn caused it")
    assert "wrong since turn 1" in second
    assert "\x1b" not in output


@pytest.mark.parametrize("scoring", ["strict", "complete"])
def test_a_log_keeps_the_verdicts_and_the_report_shows_them(file, tmp_path, scoring):
    (tmp_path / "transcripts").mkdir()
    folder = RunFolder(tmp_path)
    folder.add_transcripts("train", [played(file, scoring, *SLIP)], step=1)
    (transcript,) = folder.read_transcripts("train")
    assert [turn[0]["code"] for turn in transcript.verdicts] == transcript.turn_failures
    assert transcript.turn_failures[1] == {"strict": "wrong_state", "complete": "earlier_turn"}[scoring]
    page = latest_episodes(folder.log("train"), 1)[0].source
    for part in ("[&quot;new&quot;] to be {}, found none.", "wrong since turn 1", "touch {"):
        assert part in page
    assert page.count("&lt;b&gt;x") == {"strict": 1, "complete": 2}[scoring]
    assert MARKUP not in page

    Path(file).unlink()  # the log is enough
    assert "wrong since turn 1" in latest_episodes(folder.log("train"), 1)[0].source


def test_a_log_without_verdicts_is_played_again_for_them(file, tmp_path):
    settings, transcript = played(file, None, *SLIP)
    line, log = transcript.as_json(env=settings.model_dump()), tmp_path / "log.jsonl"
    log.write_text(json.dumps(line))
    page = latest_episodes(log, 1)
    del line["verdicts"]
    log.write_text(json.dumps(line))
    assert latest_episodes(log, 1) == page


def test_false_claims_and_needless_refusals_are_counted_beside_first_causes(file, server):
    figures = scorecard([played(file, "complete", *r)[1] for r in (SLIP, (ANSWER, ANSWER), (REFUSAL,))], 1)
    assert figures["failed_turns"] == {"no_call": 3, "wrong_state": 1, "earlier_turn": 1}
    assert (figures["false_claims"], figures["needless_refusals"]) == (3, 1)
    assert "false_claims" not in scorecard([played(file, "strict", *SLIP)[1]], 1)  # nothing looked for them

    server.script += [ANSWER, ANSWER]
    output = envtune("eval", "math", "--task-file", file, "--scoring", "complete", "--model", f"m@{server.url}")
    assert "False claims of success, in all 2 Needless refusals, in all 0" in " ".join(output.split())


def test_every_code_is_explained():
    package, codes = Path(envtune_gym.__file__).parent, set()
    places = {"failed": 1, "_failed": 0, "Problem": 0, "_forfeit": 0, "Mistake": 1}
    for source in package.rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
            name = isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2]
            if name in places:
                code = node.args[places[name]]
                choices = (code.body, code.orelse) if isinstance(code, ast.IfExp) else (code,)
                codes.update(choice.value for choice in choices if isinstance(choice, ast.Constant))
    assert {"harm", "false_claim", "hedged", "too_many_errors"} <= codes
    assert codes - set(CAUSES) == set()
    manual = (package.parent / "docs/reference/scoring.md").read_text(encoding="utf-8")
    assert [code for code in CAUSES if f"`{code}`" not in manual] == []
