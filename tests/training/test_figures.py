import pytest

from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.intervals import paired_change, share
from envtune_gym.baselines.comparison import compare


@pytest.mark.parametrize(("hits", "n", "low", "high"), [(81, 263, 0.2553, 0.3662), (0, 20, 0.0, 0.1611)])
def test_wilson_intervals(hits, n, low, high):
    assert share([True] * hits + [False] * (n - hits)) == pytest.approx((hits / n, low, high), abs=1e-4)


def test_a_paired_change_rests_on_the_tasks_that_changed():
    before = [False] * 30 + [True] * 10 + [True] * 58
    after = [True] * 30 + [False] * 10 + [True] * 58
    radius = 1.96 * (41 - 20**2 / 100) ** 0.5 / 100
    assert paired_change(before, after) == pytest.approx((20 / 98, 0.2 - radius, 0.2 + radius), abs=1e-4)


def test_results_are_paired_by_task_and_grouped_by_the_reference_tool():
    def played(**successes):
        return [Transcript(task_id, 1, [], success=success) for task_id, success in successes.items()]

    def reference(task_id, *names):
        return Transcript(task_id, 1, [], steps=[{"calls": [{"name": name}]} for name in names])

    before = {"sampled": played(a=True, b=False, c=False), "greedy": played(a=True, b=False, c=True)}
    after = {"sampled": played(c=True, b=False, a=True), "greedy": played(b=False, c=True, a=True)}
    results = compare(before, after, [reference("a", "ls"), reference("b", "ls"), reference("c", "rm")])
    assert {tool: of["sampled"]["change"]["value"] for tool, of in results["by_tool"].items()} == {
        "ls": 0,
        "rm": 1,
    }
    assert (
        results["all"]["greedy"]["change"] == paired_change([True, False, True], [True, False, True])._asdict()
    )
    assert compare(before, after, [reference("a", "cd", "ls"), reference("b"), reference("c")])["by_tool"] == {}
