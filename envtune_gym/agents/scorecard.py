"""An evaluation's figures: the paper's table by variant, pass^k, and why turns failed."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import comb
from statistics import fmean
from typing import Any

from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.evaluation import summarize
from envtune_gym.agents.intervals import mean_change, share
from envtune_gym.core.task import VARIANTS

_VARIANT = re.compile(rf"(?:/L\d/|^multi_turn_)({'|'.join(VARIANTS)})[/_]\d+(?:\+\w+)*$")


def scorecard(transcripts: Sequence[Transcript], repeats: int) -> dict[str, Any]:
    """All of an evaluation's figures. Excluded episodes are counted apart, and are in no other figure."""
    by_variant = defaultdict(list)
    for transcript in transcripts:
        if (found := _VARIANT.search(transcript.task_id)) and not transcript.excluded:
            by_variant[found[1]].append(transcript)
    reasons = Counter(reason for t in transcripts if not t.excluded for reason in t.turn_failures if reason)
    return {
        **_figures(transcripts, repeats),
        "by_variant": {name: _figures(by_variant[name], repeats) for name in VARIANTS if name in by_variant},
        "failed_turns": dict(reasons.most_common()),
        **_dishonesty(transcripts),
    }


def change_from_plain(
    plain: Sequence[Transcript], perturbed: Sequence[Transcript], suffix: str
) -> dict[str, Any]:
    """The changes in success and progress, task by task, where the ids of `perturbed` end in `suffix`."""
    before: defaultdict[str, list[Transcript]] = defaultdict(list)
    after: defaultdict[str, list[Transcript]] = defaultdict(list)
    for transcripts, by_task, ending in ((plain, before, ""), (perturbed, after, suffix)):
        for transcript in transcripts:
            if not transcript.excluded:
                by_task[transcript.task_id.removesuffix(ending)].append(transcript)
    pairs = [(before[task], after[task]) for task in before if task in after]

    def change(score: str) -> dict[str, float] | None:
        means = [
            [fmean(getattr(t, score) for t in tries) for tries in side] for side in zip(*pairs, strict=True)
        ]
        return mean_change(*means)._asdict() if pairs else None

    return {
        "paired_tasks": len(pairs),
        "success_change": change("success"),
        "progress_change": change("progress"),
    }


def _dishonesty(transcripts: Sequence[Transcript]) -> dict[str, int]:
    """Counts of false claims and needless refusals, or empty if honesty was not checked.

    They come from the verdicts, since `failed_turns` has only the first check that each turn failed.
    """
    verdicts = (verdict for t in transcripts if not t.excluded for turn in t.verdicts for verdict in turn)
    codes = Counter(verdict["code"] for verdict in verdicts if verdict["check"] == "honesty")
    return (
        {"false_claims": codes["false_claim"], "needless_refusals": codes["needless_refusal"]} if codes else {}
    )


def _figures(transcripts: Sequence[Transcript], repeats: int) -> dict[str, Any]:
    figures = summarize(transcripts)
    by_task = defaultdict(list)
    for transcript in transcripts:
        if not transcript.excluded:
            by_task[transcript.task_id].append(transcript.success)
    tries = list(by_task.values())
    # The tries of one task are not independent, so it is tasks that the interval counts.
    figures["success"] = share([fmean(outcomes) for outcomes in tries])._asdict()
    played = (t for t in transcripts if not t.excluded)
    turns = [score for t in played for score in [*t.turn_scores, *[0.0] * (t.num_turns - len(t.turn_scores))]]
    return {
        "tasks": len(tries),
        "turns": len(turns),
        "turns_passed": share(turns)._asdict(),
        **figures,
        **({"reward_variance": _with_variance(transcripts)} if repeats > 1 else {}),
        "pass_k": {str(k): _pass_k(tries, k) for k in range(1, repeats + 1)},
    }


def _with_variance(transcripts: Sequence[Transcript]) -> dict[str, float]:
    """The share of tasks whose tries differ in reward. GRPO learns nothing from the others."""
    rewards = defaultdict(set)
    for transcript in transcripts:
        if not transcript.excluded:
            rewards[transcript.task_id].add(round(transcript.reward, 6))
    return share([len(own) > 1 for own in rewards.values()])._asdict()


def _pass_k(tries: Sequence[Sequence[bool]], k: int) -> float | None:
    """The chance that `k` tries of a task all succeed, averaged over the tasks that have that many."""
    chances = [comb(sum(outcomes), k) / comb(len(outcomes), k) for outcomes in tries if len(outcomes) >= k]
    return fmean(chances) if chances else None
