"""`envtune report`, on evaluation logs whose episodes are scripted."""

import json
from pathlib import Path

import pytest

from envtune_gym.agents.driver import Oracle, play
from envtune_gym.agents.intervals import paired_change
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.files import append_jsonl
from tests.cli import envtune
from tests.cli.test_report import MARKUP, Page
from tests.helpers import RepliesThenOracle

FIXTURES = Path(__file__).parents[1] / "fixtures"


def task(number):
    return f"Messaging/test/L0/base/{number}"


def write_log(path, tries, model="m", **arguments):
    """`tries` has a letter for each try of tasks 0, 1 and so on: p passes, f answers at once, and s is lost."""
    settings = EnvSettings(id="EnvTune/Messaging-v0", **arguments)
    env = settings.make("test")
    for number, letters in enumerate(tries.split()):
        for letter in letters:
            policy = (
                Oracle() if letter == "p" else RepliesThenOracle(f"<think></think><answer>{MARKUP}</answer>")
            )
            (transcript,) = play([env], [task(number)], policy)
            transcript.server_error = "down" * (letter == "s")
            append_jsonl(path, [transcript.as_json(model=model, env=settings.model_dump(exclude_none=True))])
    return path


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Gives what the command printed, and the page's texts."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        said = envtune("report", *arguments)
        return said, "|".join(Page(tmp_path / "report.html").texts)

    return run


def test_the_change_the_causes_and_the_flipped_tasks(report):
    said, text = report(write_log(Path("a"), "p f f f p f"), write_log(Path("b"), "f p p p p f", MARKUP))
    change = paired_change([1, 0, 0, 0, 1, 0], [0, 1, 1, 1, 1, 0])
    assert f"33.3% to 66.7%, a change of +33.3 ({change.low * 100:+.1f} to {change.high * 100:+.1f})" in said
    assert "it answered without a call|66.7% (4)|33.3% (2)" in text
    worse, _, better = text.partition("Worse in B: 1 of 6")[2].partition("Better in B: 3 of 6")
    assert [[n for n in range(6) if task(n) in part] for part in (worse, better)] == [[0], [1, 2, 3]]
    first, _, second = worse.partition("B, turn 1")
    assert "Turn 1 passed" in first
    assert all(part in second for part in (MARKUP, "Turn 1 failed", "|reference|"))

    page = Page(Path("report.html"))
    assert f"model|m|{MARKUP}" in text
    assert not {name for name, _ in page.elements} & {"script", "img"}
    assert not [own for _, own in page.elements if own.get("class") == "warning"]


def test_repeats_count_as_one_task_and_show_tries_that_differ(report):
    said, text = report(write_log(Path("a"), "pfff pf pp"), write_log(Path("b"), "fp fp p"), "--episodes", 1)
    assert "3 tasks: success 58.3% to 66.7%" in said
    assert "(A: 1 of 4 tries passed; B: 1 of 2 tries passed)" in text
    assert text.index("Turn 1 failed") < text.index("B, turn 1") < text.index("Turn 1 passed")


def test_all_that_is_not_alike_is_said_in_both_places(report):
    first, second = write_log(Path("a"), "p p p s"), write_log(Path("b"), "p p f p p", scoring="complete")
    lines = [json.loads(line) for line in second.read_text().splitlines()]
    lines[0]["messages"][1]["content"] = "What another release asked."
    lines[1]["model"] = "another"
    second.write_text("\n".join(map(json.dumps, lines)))
    for told in report(first, second):
        assert "differ in scoring: strict against complete" in told
        assert "a lacks since a server, user model or judge failed: 1." in told
        assert "only b has, which are left out: 2." in told
        assert "requests differ, as between releases, which are left out: 1." in told
        assert "b mixes episodes that differ in model" in told
        assert "-50.0 (" in told


def test_folders_of_several_ids_and_perturbed_tasks(report):
    envtune("eval", "math", "travel", "--tasks", 2, "--perturb", "rename", "--output", "a")
    envtune(
        "eval",
        "math",
        "vehicle",
        "--tasks",
        2,
        "--perturb",
        "rename",
        "--protocol",
        "messages",
        "--output",
        "b",
    )
    said, text = report("a", "b")
    assert "Math, 2 tasks" in said
    assert "Math + rename, 2 tasks" in said
    assert "Travel: Only a has it" in said
    assert "Vehicle: Only b has it" in said
    assert "protocol|tags|messages" in text


def test_one_log(report):
    said, text = report(write_log(Path("a"), "f p f f"), "--episodes", 2)
    assert "4 tasks: success 25.0% (" in said
    assert all(part in text for part in ("Failed: 3 of 4", "1 more", "Passed: 1 of 4", "Turn 1 failed"))


@pytest.mark.parametrize("number", [1, 2])
def test_released_logs(report, number):
    log = FIXTURES / f"episodes-format-{number}.jsonl"
    assert "Turn 1 " in report(log)[1]
    assert "a change of +0.0" in envtune("report", log, log, "--output", "both.html")


def test_mistakes_get_a_message_and_no_file(report):
    log = write_log(Path("a"), "p")
    envtune("eval", "math", "--tasks", 1, "--output", "math")
    Path("empty").touch()
    for arguments, message in [
        ((log, "math"), "no task to compare"),
        ((log, log, log), "two at a time"),
        ((log, "empty"), "holds no episodes"),
        ((log, "nothing"), "Can't read nothing"),
        ((FIXTURES / "tasks-format-2.jsonl",), "line 1"),
        ((log, FIXTURES / "run-format-1"), "not both"),
        ((log, "--output", "report.svg"), "Only training runs"),
    ]:
        assert message in envtune("report", *arguments, status=1)
    assert not [*Path().glob("report.*")]
