import json

import gymnasium as gym
import pytest

from envtune_gym import UsageError
from tests.cli import envtune
from tests.suites.common import make


def test_the_suite_scores_what_it_can_and_says_why_not(tmp_path, monkeypatch):
    for name in ("BFCLMemory", "Tau2Retail", "Tau2Airline", "ACEBench"):
        make(name)
    monkeypatch.delenv("SERPAPI_API_KEY", raising=False)
    arguments = "eval", "--suite", "paper", "--tasks", 3, "--output", tmp_path / "logs"
    tracks = json.loads(envtune(*arguments, "--json"))["tracks"]
    skipped = {name: track["skipped"] for name, track in tracks.items() if "skipped" in track}
    assert (len(tracks), len(skipped)) == (12, 5)
    assert "SERPAPI_API_KEY" in skipped["Live search"]
    assert "--user" in skipped["Tau2 retail"]
    assert all(track["turns_passed"]["value"] == 1 for name, track in tracks.items() if name not in skipped)

    logs = {path: path.read_text() for path in (tmp_path / "logs").glob("*.jsonl")}
    assert "already exists" in envtune(*arguments, status=1)
    assert envtune(*arguments, "--resume").count("100.0% (") == len(logs) == 7
    assert {path: path.read_text() for path in logs} == logs

    table = " ".join(
        envtune("eval", "--suite", "paper", "--tasks", 8, "--user", "none", "--scoring", "official").split()
    )
    assert all(word in table for word in ("unjudged", "Process accuracy"))


def test_missing_data_skips_a_track(tmp_path, monkeypatch):
    (tmp_path / "acebench").mkdir()
    (tmp_path / "acebench/data_agent_multi_step.json").write_text("damaged")
    monkeypatch.setenv("ENVTUNE_DATA", str(tmp_path))
    from envtune_gym.cli import suite
    from envtune_gym.suites.acebench.data import load_data

    load_data.cache_clear()
    monkeypatch.setattr(suite, "TRACKS", {"ACE": suite.TRACKS["ACEBench multi-step"]})
    assert (
        "pinned hash" in json.loads(envtune("eval", "--suite", "paper", "--json"))["tracks"]["ACE"]["skipped"]
    )


@pytest.mark.parametrize("name", ["Tau2Retail", "Tau2Airline", "ACEBench", "BFCLMemory", "BFCLWebSearch"])
def test_other_benchmarks_refuse_complete_scoring(name):
    with pytest.raises(UsageError, match="Use 'strict' or 'official'"):
        gym.make(f"EnvTune/{name}-v0", scoring="complete")


def test_mistakes():
    assert "Name either" in envtune("eval", status=1)
    assert "sets each track's level" in envtune("eval", "--suite", "paper", "--level", 1, status=1)
    assert "scoring='kind'" in envtune("eval", "--suite", "paper", "--scoring", "kind", status=1)
    assert "only BFCL has complete" in envtune("eval", "--suite", "paper", "--scoring", "complete", status=1)
    assert "--set stor:" in envtune("eval", "bfclmemory", "--set", "stor=kv", status=1)
    assert "can't hold" in envtune("export", "websearch", status=1)
