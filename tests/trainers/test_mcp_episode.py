"""The parts of `envtune serve --mcp` that need no SDK. tests/isolated/test_mcp.py has the rest."""

import json

import gymnasium as gym
import pytest

from envtune_gym.agents.settings import EnvSettings
from envtune_gym.errors import UsageError
from envtune_gym.integrations.mcp_episode import ANSWER, REQUEST, VERDICTS, ToolEpisode
from tests.cli import envtune


def begin(env_id="filesystem", wrap=lambda env: env, **arguments):
    env, saved = wrap(EnvSettings(id=env_id, protocol="messages", **arguments).make("test")), []
    return ToolEpisode(env, env.reset(seed=0)[1]["task_id"], saved.append), saved


def test_verdicts_come_only_when_nothing_more_can_be_earned_and_without_the_reference():
    episode, saved = begin(level=2, scoring="complete")
    while len(saved) < 2:
        early = episode.call(VERDICTS, {})
        assert early.failed
        assert "passed" not in early.texts[0]
        episode.call(ANSWER, {"text": "Done."})
    (text,) = episode.call(VERDICTS, {}).texts
    details = [own["detail"] for turn in saved[1].verdicts for own in turn if not own["passed"]]
    assert saved[1].num_turns == len(json.loads(text)["verdicts"]) > 1
    assert details
    assert not any(json.dumps(detail) in text for detail in details)
    assert episode.call("ls", {}).failed
    assert episode.call(ANSWER, {"text": "Again."}).failed
    episode.close()
    assert len(saved) == 2


def test_the_request_can_be_read_again_and_only_the_envs_calls_take_steps():
    episode, saved = begin(level=2)
    first = list(episode.call(REQUEST, {}).texts)
    assert episode.call(ANSWER, {"answer": "Done."}).failed
    following = episode.call(ANSWER, {"text": "Done."}).texts
    assert episode.call(REQUEST, {}).texts == [*first, *following]
    episode.close()
    assert [(own.cut, len(own.steps)) for own in saved] == [(True, 0), (True, 1)]


def test_a_turn_that_runs_out_of_steps_brings_the_next_request_with_the_result():
    episode, _ = begin(level=2, max_steps_per_turn=1)
    _, request = episode.call("ls", {}).texts
    assert request.startswith("User: ")
    episode.close()


def test_a_bug_in_the_env_raises_each_time_and_never_hangs():
    class Broken(gym.Wrapper):
        def step(self, action):
            raise ZeroDivisionError

    episode, saved = begin(wrap=Broken)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            episode.call("ls", {})
    assert len(saved) == 1


def test_an_env_that_clears_the_context_is_refused(bfcl_wheel):
    pytest.importorskip("rank_bm25")
    with pytest.raises(UsageError, match="clears the agent's context"):
        begin("BFCLMemory")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--mcp"], "as in --output"),
        (["--output", "a.jsonl"], "--output has no effect without --mcp"),
        (["--mcp", "--output", "a.jsonl", "--port", 8000], "--port has no effect with --mcp"),
        (["--mcp", "--output", "a.jsonl", "--protocol", "tags"], "Leave out --protocol"),
        (["--mcp", "--output", "a.jsonl", "--level", 9], "level=9"),
        (["--mcp", "--output", "notes.txt", "--tasks", 1], "line 1: this is not JSON"),
        (["--mcp", "--output", "oracle.jsonl", "--tasks", 1], "has model='oracle'"),
    ],
)
def test_a_mistake_gets_a_message_and_changes_no_file(tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    files = {"notes.txt": "Mine.\n", "oracle.jsonl": '{"format": 2, "model": "oracle"}\n'}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert message in envtune("serve", "math", *flags, status=1)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
