"""Plays a policy on several envs at once."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Protocol, TypeAlias

import gymnasium as gym

from envtune_gym.core.text import Message
from envtune_gym.env import turn_failures

TextEnv: TypeAlias = gym.Env[str, str]
LOG_FORMAT = 1
# Either protocol reads it as an answer.
_NO_ANSWER = "<think></think><answer></answer>"
_STEP_KEYS = ("reply", "reply_errors", "calls", "user_calls")


@dataclass
class Transcript:
    """The record of one episode; as JSON, a line of an episode log.

    Attributes:
        reward: The sum of the env's rewards, whichever wrappers paid them.
        cut: The policy ran out of context, so the episode was scored as it stood. Where contexts are cleared,
            only the rest of that one was lost.
        steps: For each reply, its `turn`, and its `info`'s `reply`, `reply_errors`, `calls` and `user_calls`.
        partial_credit: A dialogue's own measure of progress; None for a task of turns.
        user_error: The user's model failed, so the episode says nothing of the agent.
        server_error: The agent's server failed, so it says nothing either.
        turn_failures: For each closed turn, a code for why it failed; empty if it passed.
    """

    task_id: str
    num_turns: int
    messages: list[Message]
    reward: float = 0.0
    success: bool = False
    cut: bool = False
    turn_scores: list[float] = field(default_factory=list)
    steps: list[dict[str, Any]] = field(default_factory=list)
    partial_credit: float | None = None
    user_error: str = ""
    server_error: str = ""
    turn_failures: list[str] = field(default_factory=list)

    @property
    def progress(self) -> float:
        return sum(self.turn_scores) / self.num_turns

    @property
    def spoiled(self) -> bool:
        return bool(self.user_error or self.server_error)

    @classmethod
    def from_json(cls, line: Mapping[str, Any]) -> "Transcript":
        return cls(**{own.name: line[own.name] for own in fields(cls)})

    def as_json(self, **context: Any) -> dict[str, Any]:
        return {"format": LOG_FORMAT, **context, **asdict(self)}


class Policy(Protocol):
    """Writes the agent's replies for a batch of episodes, which it knows by their row numbers."""

    def start(self, envs: Sequence[TextEnv]) -> None:
        """Begin a batch: these envs have just been reset."""

    def reply(self, news: Mapping[int, Sequence[Message]]) -> Mapping[int, str]:
        """Reply to each running episode's new messages. Leaving a row out cuts its episode short."""

    def finish(self) -> None:
        """The batch is over."""


class Oracle:
    """Plays the reference solution."""

    def start(self, envs: Sequence[TextEnv]) -> None:
        self._actions = [env.get_wrapper_attr("oracle_action") for env in envs]

    def reply(self, news: Mapping[int, Sequence[Message]]) -> Mapping[int, str]:
        return {row: self._actions[row]() for row in news}

    def finish(self) -> None:
        del self._actions


def server_errors(policy: Policy) -> Mapping[int, str]:
    """Why rows of this batch got no reply, if the policy has a server that can fail."""
    errors: Mapping[int, str] = getattr(policy, "errors", {})
    return errors


def play(envs: Sequence[TextEnv], task_ids: Sequence[str], policy: Policy) -> list[Transcript]:
    """Play each task to its end, on an env of its own.

    A vector env would not do, since it can't leave a finished episode idle while the others go on.
    """
    envs = envs[: len(task_ids)]
    transcripts, news = [], {}
    # Rows whose env will give them a new context, and those of them that have outgrown the present one.
    renewed, skipping = set(), set[int]()
    for row, (env, task_id) in enumerate(zip(envs, task_ids, strict=True)):
        _, info = env.reset(options={"task_id": task_id})
        transcripts.append(Transcript(task_id, info["num_turns"], list(info["messages"])))
        news[row] = info["messages"]
        if "context_cleared" in info:
            renewed.add(row)
    policy.start(envs)
    while news:
        asked = {row: messages for row, messages in news.items() if row not in skipping}
        replies = dict(policy.reply(asked)) if asked else {}
        for row in asked.keys() - replies.keys():
            transcripts[row].server_error = server_errors(policy).get(row, "")
            transcripts[row].cut = not transcripts[row].server_error
            if transcripts[row].cut and row in renewed:
                skipping.add(row)
        replies |= dict.fromkeys(sorted(skipping), _NO_ANSWER)
        news = {}
        for row, reply in replies.items():
            _, reward, terminated, truncated, info = envs[row].step(reply)
            transcript = transcripts[row]
            transcript.messages += [Message(role="assistant", content=reply), *info["messages"]]
            step = {key: info[key] for key in _STEP_KEYS if key in info}
            transcript.steps.append({"turn": len(transcript.turn_scores), **step})
            transcript.reward += float(reward)
            transcript.turn_scores, transcript.success = info["turn_scores"], info["success"]
            transcript.partial_credit, transcript.user_error = info.get("progress"), info.get("user_error", "")
            if terminated or info.get("context_cleared"):
                skipping.discard(row)
            if not (terminated or truncated):
                news[row] = info["messages"]
    policy.finish()
    for env, transcript in zip(envs, transcripts, strict=True):
        transcript.turn_failures = turn_failures(env)
    return transcripts
