"""Compares a model's results before and after training, on the same tasks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.evaluation import summarize
from envtune_gym.agents.intervals import mean_change, paired_change
from envtune_gym.errors import EnvTuneError

# The transcripts of a test, by decoding: "greedy" or "sampled".
Results = Mapping[str, Sequence[Transcript]]


def compare(before: Results, after: Results, oracle: Sequence[Transcript]) -> dict[str, Any]:
    """Figures over all tasks, and for each tool if every task's reference solution is a single call."""
    calls = {t.task_id: [call["name"] for step in t.steps for call in step["calls"]] for t in oracle}
    for transcript in (t for results in (before, after) for plays in results.values() for t in plays):
        if transcript.user_error:  # the task has no pair of results
            calls.pop(transcript.task_id, None)
    by_tool = defaultdict(set)
    if all(len(names) == 1 for names in calls.values()):
        for task_id, (name,) in calls.items():
            by_tool[name].add(task_id)
    if not calls:
        raise EnvTuneError("The user's model failed on every test task, so there is nothing to compare.")
    return {
        "all": _compare_on(set(calls), before, after),
        "by_tool": {name: _compare_on(by_tool[name], before, after) for name in sorted(by_tool)},
    }


def _compare_on(task_ids: set[str], before: Results, after: Results) -> dict[str, Any]:
    figures = {}
    for decoding in after:
        old, new = (
            sorted((t for t in results[decoding] if t.task_id in task_ids), key=lambda t: t.task_id)
            for results in (before, after)
        )
        change = paired_change([t.success for t in old], [t.success for t in new])
        figures[decoding] = {"before": summarize(old), "after": summarize(new), "change": change._asdict()}
        gain = mean_change([t.progress for t in old], [t.progress for t in new])
        figures[decoding]["progress_change"] = gain._asdict()
    return figures
