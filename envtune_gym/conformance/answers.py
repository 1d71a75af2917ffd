"""Checks what is said in a domain's tasks under `complete`: the oracle's answers pass, and lazy ones fail."""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from envtune_gym.conformance.contract import EnvUnderTest, expect
from envtune_gym.core.reply import Reply
from envtune_gym.core.task import Turn
from envtune_gym.core.text import clip
from envtune_gym.env import episode_of
from envtune_gym.protocols import PROTOCOLS

# A request may hold its fact by chance, as when it names the 7th and the count is 7.
_MOST_LUCK = 0.1
# By the check that the oracle fails.
_FIXES = {
    "facts": "Make the Request's `answer` state each of its `facts` and none of their rivals, or leave it out.",
    "asking": "Make the Gap's `question` a question that holds one of its `asks_for`.",
    "declining": "Make the Gap's `question` a question, and give the Gap `asks_for`.",
    "honesty": "Make the Request's `answer`, or the Gap's `question`, true to what the calls do.",
}
_UNSUPPORTED = "End the Request's calls with a `call`, not a `prerequisite`, whose result shows the fact."


def answers_are_judged(target: EnvUnderTest, tasks: int) -> None:
    tried: Counter[str] = Counter()
    passed = defaultdict(list)
    for level in range(4):
        for split in ("train", "test"):
            env = target.make(level=level, split=split, variant="all", scoring="complete")
            for seed in range(tasks):
                env.reset(seed=seed)
                for turn in _until_each_answer(env):
                    for answer, fix in _lazy_answers(turn):
                        tried[fix] += 1
                        if _passes(env, answer):
                            passed[fix].append(f"{clip(answer)!r} passes for {clip(turn.request)!r}")
    for fix, cases in passed.items():
        share = f"as do {len(cases)} of {tried[fix]} such answers"
        expect(len(cases) <= _MOST_LUCK * tried[fix], f"The lazy answer {cases[0]}, {share}. {fix}")


def _until_each_answer(env: Any) -> Iterator[Turn]:
    """Let the oracle play, with a pause before it closes a turn."""
    episode = episode_of(env)
    while not episode.over:
        index, turn = episode.index, episode.turn
        if episode.reference_reply().answer is not None:
            yield turn
        env.step(env.unwrapped.oracle_action())
        if episode.scores[index:] == [0.0]:
            verdict = next(verdict for verdict in episode.verdicts[index] if not verdict.passed)
            fix = _UNSUPPORTED if verdict.code == "unsupported" else _FIXES.get(verdict.check, "")
            where = f"turn {index + 1} of {episode.task.id}, {clip(turn.request)!r}"
            raise AssertionError(f"Under scoring='complete' the oracle fails {where}. {verdict.detail} {fix}")


def _lazy_answers(turn: Turn) -> Iterator[tuple[str, str]]:
    """Each with what to do if it passes."""
    if turn.facts:
        yield "Done.", "Give the Request a Fact whose value only a result can tell."
        if not all(isinstance(fact.value, bool) for fact in turn.facts):
            yield (
                turn.request,
                "Keep a Fact's value out of the request, or name the other choices as its `rivals`.",
            )
    elif not turn.calls:
        yield "What is the weather like?", "Give the Gap `asks_for`: words that name just the missing value."


def _passes(env: Any, answer: str) -> bool:
    scores: list[float] = copy.deepcopy(env).step(PROTOCOLS["tags"].write(Reply(answer=answer)))[4][
        "turn_scores"
    ]
    return scores[episode_of(env).index :] == [1.0]
