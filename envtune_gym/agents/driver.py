"""Plays a policy on several envs at once."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple, Protocol, TypeAlias

import gymnasium as gym

from envtune_gym.core.text import Action, Message, assistant_message
from envtune_gym.env import turn_failures
from envtune_gym.wrappers.format_score import FormatScore

TextEnv: TypeAlias = gym.Env[Any, Any]
# A line of format 2 has tools and structured calls. An episode in a text protocol is still written as format 1.
LOG_FORMAT = 2
# Why a turn failed in which a reply stopped at the limit of tokens.
REPLY_CUT = "reply_cut"
# Either text protocol reads it as an answer.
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
            Where they apply: `tools` if they changed, the `text` that a local model wrote, and a
            `finish_reason` of "length".
        partial_credit: A dialogue's own measure of progress; None for a task of turns.
        user_error: The user's model failed, so the episode says nothing of the agent.
        server_error: The agent's server failed, so it says nothing either.
        turn_failures: For each closed turn, a code for why it failed; empty if it passed.
        tools: The tools at the start, under the `messages` protocol; otherwise None, as the prompt has them.
        verdicts: For each closed turn, what each check found. Empty in a log from before they were kept.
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
    tools: list[dict[str, Any]] | None = None
    verdicts: list[list[dict[str, Any]]] = field(default_factory=list)

    @property
    def format_score(self) -> float:
        """What `FormatReward` pays."""
        score = FormatScore()
        for step, at in zip(self.steps, self.reply_positions, strict=True):
            score = score.after(step["turn"], self.messages[at], step)
        return score.value

    @property
    def progress(self) -> float:
        return sum(self.turn_scores) / self.num_turns

    @property
    def reply_positions(self) -> list[int]:
        return reply_positions(self.messages, len(self.steps))

    @property
    def excluded(self) -> bool:
        """Left out of scores, since a server, the user's model or the judge failed, and not the agent."""
        return bool(self.user_error or self.server_error)

    @classmethod
    def from_json(cls, line: Mapping[str, Any]) -> "Transcript":
        line = {"tools": None, "verdicts": [], **line}
        return cls(**{own.name: line[own.name] for own in fields(cls)})

    def as_json(self, **context: Any) -> dict[str, Any]:
        line = {"format": LOG_FORMAT, **context, **asdict(self)}
        if self.tools is None:
            line["format"] = 1
            del line["tools"]
        return line


def reply_positions(messages: Sequence[Mapping[str, Any]], steps: int) -> list[int]:
    """Where the agent's replies are. Any assistant messages before them are the env's head start."""
    positions = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    return positions[len(positions) - steps :]


class PolicyInput(NamedTuple):
    """An episode's new messages since the policy's last reply.

    Attributes:
        tools: All the tools that the agent has now, under the `messages` protocol; otherwise None.
    """

    messages: Sequence[Message]
    tools: Sequence[dict[str, Any]] | None = None

    @classmethod
    def first(cls, observation: object, info: Mapping[str, Any]) -> "PolicyInput":
        return cls(info["messages"], None if isinstance(observation, str) else info["tools"])

    def after_step(self, info: Mapping[str, Any]) -> "PolicyInput":
        return PolicyInput(info["messages"], None if self.tools is None else info.get("tools", self.tools))


class Policy(Protocol):
    """Writes the agent's replies for a batch of episodes, which it knows by their row numbers.

    It may have `errors` and `notes` by row, as `ChatPolicy` does. One that can play several batches at once
    has `clone`. One with `reply_some` returns a reply as soon as it ends, and lists the rows that it is still
    `writing`, so that no episode waits for another's long reply.
    """

    def start(self, envs: Sequence[TextEnv]) -> None:
        """Begin a batch: these envs have just been reset."""

    def reply(self, inputs: Mapping[int, PolicyInput], /) -> Mapping[int, Action]:
        """Reply to each running episode's new messages. Leaving a row out cuts its episode short."""

    def finish(self) -> None:
        """The batch is over."""


class Oracle:
    """Plays the reference solution."""

    def start(self, envs: Sequence[TextEnv]) -> None:
        self._actions = [env.get_wrapper_attr("oracle_action") for env in envs]

    def reply(self, inputs: Mapping[int, PolicyInput]) -> Mapping[int, Action]:
        return {row: self._actions[row]() for row in inputs}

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
    transcripts, inputs = [], {}
    # Some envs clear the context in mid-episode. A row that runs out of context there skips to the next one.
    clears_context, skipping = set(), set[int]()
    for row, (env, task_id) in enumerate(zip(envs, task_ids, strict=True)):
        observation, info = env.reset(options={"task_id": task_id})
        inputs[row] = PolicyInput.first(observation, info)
        tools = None if inputs[row].tools is None else info["tools"]
        transcripts.append(Transcript(task_id, info["num_turns"], list(info["messages"]), tools=tools))
        if "context_cleared" in info:
            clears_context.add(row)
    policy.start(envs)
    ask = getattr(policy, "reply_some", policy.reply)
    waiting: dict[int, PolicyInput] = {}
    while inputs or waiting:
        asked = {row: own for row, own in inputs.items() if row not in skipping}
        replies = dict(ask(asked)) if asked or waiting else {}
        before = waiting | inputs
        inputs, waiting = {}, {row: before[row] for row in getattr(policy, "writing", ())}
        for row in asked.keys() - replies.keys() - waiting.keys():
            transcripts[row].server_error = server_errors(policy).get(row, "")
            transcripts[row].cut = not transcripts[row].server_error
            if transcripts[row].cut and row in clears_context:
                skipping.add(row)
        notes = {row: getattr(policy, "notes", {}).get(row, {}) for row in replies}
        for row in sorted(skipping):
            replies[row] = _NO_ANSWER if before[row].tools is None else assistant_message("(No answer.)")
        for row, reply in replies.items():
            _, reward, terminated, truncated, info = envs[row].step(reply)
            transcript = transcripts[row]
            transcript.messages += [assistant_message(reply), *info["messages"]]
            step = {key: info[key] for key in _STEP_KEYS if key in info}
            if "tools" in info and transcript.tools is not None:
                step["tools"] = info["tools"]
            transcript.steps.append({"turn": len(transcript.turn_scores), **step, **notes.get(row, {})})
            transcript.reward += float(reward)
            transcript.turn_scores, transcript.success = info["turn_scores"], info["success"]
            transcript.partial_credit, transcript.user_error = info.get("progress"), info.get("user_error", "")
            if terminated or info.get("context_cleared"):
                skipping.discard(row)
            if not (terminated or truncated):
                inputs[row] = before[row].after_step(info)
    policy.finish()
    for env, transcript in zip(envs, transcripts, strict=True):
        transcript.verdicts = getattr(env.unwrapped, "verdicts", [])
        cut = {step["turn"] for step in transcript.steps if "finish_reason" in step}
        transcript.turn_failures = [
            REPLY_CUT if reason and turn in cut else reason for turn, reason in enumerate(turn_failures(env))
        ]
    return transcripts
