"""One episode as a set of tools, for an agent that can do nothing but call tools."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import gymnasium as gym

from envtune_gym.agents.driver import TextEnv, Transcript
from envtune_gym.core.text import Message, assistant_message, call_id, message_text
from envtune_gym.errors import UsageError
from envtune_gym.integrations.relay import Relay

# An env's tools have the names of Python functions, so none has a hyphen.
REQUEST, ANSWER, VERDICTS = "envtune-request", "envtune-answer", "envtune-verdicts"
INSTRUCTIONS = (
    f"Call {REQUEST} to read what the user wants, and do it with the other tools. The user hears only what you "
    f"send with {ANSWER}, which returns what they say next. Go on until it says that the episode is over."
)
_OVER = f"The episode is over. {VERDICTS} gives its score."


def _tool(name: str, description: str, **properties: object) -> dict[str, Any]:
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return {"name": name, "description": description, "parameters": parameters}


_OWN_TOOLS = (
    _tool(REQUEST, "Read your instructions and all that the user has said so far. Call this first."),
    _tool(
        ANSWER,
        "Answer the user, who hears nothing else that you write. Returns what they say next.",
        text={"type": "string", "description": "Your answer."},
    ),
    _tool(VERDICTS, "Read the score and each check's verdict, once the episode is over."),
)


class Result(NamedTuple):
    texts: Sequence[str]
    failed: bool = False


class ToolEpisode:
    """Each call of an env's tool is a step, and so is an answer.

    Args:
        save: Gets the transcript before the agent has seen anything but the tools, and again at the end. So a
            task that was begun is on record, however the process ends.
    """

    def __init__(self, env: TextEnv, task_id: str, save: Callable[[Transcript], None]) -> None:
        _, info = env.reset(options={"task_id": task_id})
        if "context_cleared" in info:
            raise UsageError("This env clears the agent's context, which an MCP server can't do. Use `eval`.")
        self._unplayed = Transcript(task_id, info["num_turns"], info["messages"], cut=True, tools=info["tools"])
        self._env, self._save = _LastInfo(env), save
        self._heard, self._tools = list(map(_as_text, info["messages"])), info["tools"]
        self._relay: Relay | None = None
        self._ended: Transcript | None = None
        self._steps = 0

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The `name`, `description` and `parameters` of each tool that the agent has now."""
        return [*_OWN_TOOLS, *(tool["function"] for tool in self._tools)]

    def call(self, name: str, arguments: Mapping[str, Any]) -> Result:
        if name == VERDICTS:
            return self._verdicts()
        if self._ended:
            return Result([_OVER], failed=name != REQUEST)
        if not self._relay:
            self._save(self._unplayed)
            self._relay = Relay(lambda: self._env, self._unplayed.task_id)
        if name == REQUEST:
            return Result(self._heard)
        if name != ANSWER:
            function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
            # The replies of a head start have taken the first numbers.
            number = self._steps + len(self._unplayed.messages)
            call = {"id": call_id(number, 0), "type": "function", "function": function}
            return self._step(self._relay, Message(role="assistant", content="", tool_calls=[call]))
        if not isinstance(arguments.get("text"), str):
            return Result([f'{ANSWER} takes a string, as in {{"text": "Done."}}. Nothing was sent.'], True)
        return self._step(self._relay, assistant_message(arguments["text"]))

    def close(self) -> None:
        """Score and save a begun episode as it stands."""
        if self._relay and not self._ended:
            self._relay.stop()
            self._ended = self._relay.transcript.result()
            self._save(self._ended)

    def _step(self, relay: Relay, reply: Message) -> Result:
        self._steps += 1
        relay.send(reply)
        if relay.asked.result() is None:
            self.close()
        info = self._env.info
        self._tools = info.get("tools", self._tools)
        self._heard += [_as_text(message) for message in info["messages"] if message["role"] == "user"]
        failed = any(record["error"] for record in (*info["calls"], *info["reply_errors"]))
        return Result([*map(_as_text, info["messages"]), *([_OVER] if self._ended else [])], failed)

    def _verdicts(self) -> Result:
        if not (ended := self._ended):
            return Result([f"The verdicts come when the episode is over. Go on, with {ANSWER}."], failed=True)
        if ended.excluded:
            return Result(["The user's model or the judge failed, so this episode has no score."], failed=True)
        # A detail may show the reference solution, which this task's other variants share.
        turns = [[{key: own[key] for key in ("check", "passed", "code")} for own in t] for t in ended.verdicts]
        scores = {"success": ended.success, "reward": ended.reward, "turn_scores": ended.turn_scores}
        return Result([json.dumps({**scores, "verdicts": turns})])


class _LastInfo(gym.Wrapper[Any, Any, Any, Any]):
    """Keeps the last step's `info`. The driver tells a policy of no errors, and nothing of the final step."""

    info: dict[str, Any]

    def step(self, action: Any) -> Any:
        *outcome, self.info = self.env.step(action)
        return *outcome, self.info


def _as_text(message: Message) -> str:
    speaker = {"user": "User: ", "assistant": "Called for you: "}.get(message["role"], "")
    return speaker + message_text(message)
