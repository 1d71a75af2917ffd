"""The one Gymnasium class behind every id."""

import inspect
from typing import Any, Self

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

from envtune_gym.core.checks import UNJUDGED
from envtune_gym.core.cloning import fork, shallow
from envtune_gym.core.dialogue import DialogueEpisode
from envtune_gym.core.episode import Episode
from envtune_gym.core.limits import MAX_OBSERVATION_CHARS, MAX_REPLY_CHARS, MAX_RESULT_CHARS
from envtune_gym.core.protocol import PROTOCOLS
from envtune_gym.core.recall import RecallEpisode
from envtune_gym.core.replies import MalformedReply
from envtune_gym.core.seeding import LazilySeeded
from envtune_gym.core.spaces import UnicodeText
from envtune_gym.core.task import TaskSource
from envtune_gym.core.text import Message, clip, join_messages, printable
from envtune_gym.core.tool_doc import STYLES
from envtune_gym.core.toolbox import toolbox
from envtune_gym.errors import UsageError, check_choice

# Each env gets copies, which share the tables of characters.
_OBSERVATIONS, _ACTIONS = UnicodeText(MAX_OBSERVATION_CHARS), UnicodeText(MAX_REPLY_CHARS)


class ToolEnv(LazilySeeded):
    """A conversation in which the agent meets a user's requests by calling tools.

    Observations:
        Text. The first is a whole prompt, and later ones hold only what is new.
    Actions:
        The agent's reply: tool calls, or an answer that closes the turn. Any string is accepted.
    Rewards:
        1.0 at the end of an episode in which every turn passed, else 0.0.
    Ending:
        The episode terminates when its last turn closes. It is truncated, with no score, only if a
        model that plays the user or the judge fails.

    Args:
        source: `module:name` of the callable that makes this id's source of tasks.
        protocol: The reply format, `tags` or `native`.
        tool_docs: `full` for JSON schemas, or `compact` for one short line a tool.
        max_steps_per_turn: After this many replies a turn is judged as it stands.
        render_mode: With `ansi`, `render` returns the conversation so far.
        selection: The source's own arguments, such as `split`, `variant` and `level`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        source: str,
        *,
        protocol: str = "tags",
        tool_docs: str = "full",
        max_steps_per_turn: int = 20,
        render_mode: str | None = None,
        **selection: Any,
    ) -> None:
        check_choice("protocol", protocol, PROTOCOLS)
        check_choice("tool_docs", tool_docs, STYLES)
        check_choice("render_mode", render_mode, (None, "ansi"))
        if type(max_steps_per_turn) is not int or max_steps_per_turn < 1:
            raise UsageError(f"max_steps_per_turn={max_steps_per_turn!r} is not valid. Use an int from 1 up.")
        self.observation_space, self.action_space = shallow(_OBSERVATIONS), shallow(_ACTIONS)
        self.render_mode = render_mode
        self._source = _make_source(source, selection)
        self._protocol = PROTOCOLS[protocol]
        self._style = tool_docs
        self._max_steps = max_steps_per_turn
        self._episode: Episode | None = None
        self._transcript: list[Message] = []

    @property
    def task_ids(self) -> list[str] | None:
        """The tasks of a finite suite, in the chosen split and variant; None if tasks are unlimited."""
        ids = self._source.task_ids
        return None if ids is None else list(ids)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Start the task that `options["task_id"]` names, or else `seed` fixes, or else a random one."""
        if seed is not None:
            self._reseed(seed)
        task_id = options.get("task_id") if options else None
        for key in options or ():
            if key != "task_id":
                check_choice("A reset option", key, ("task_id",))
        if task_id is None:
            task_id = self._source.task_id(int(self.np_random.integers(2**48)) if seed is None else seed)
        elif not isinstance(task_id, str):
            raise UsageError(f"task_id={task_id!r} is not valid. Pass a str, as info['task_id'] gives it.")
        task = self._source.load(task_id)
        kind = DialogueEpisode if task.dialogue else RecallEpisode if task.recall else Episode
        episode = self._episode = kind(task, self._max_steps)
        self._transcript = []
        messages = self._prompt(episode)
        info = self._info(episode, messages, "", [])
        info["tools"] = episode.toolbox.openai_schemas()
        return join_messages(messages), info

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        if episode is None or episode.over:
            episode = self._running()
        if not isinstance(action, str):
            raise TypeError(f"An action is the agent's reply as a str, not {type(action).__name__}.")
        if self.render_mode:
            self._transcript.append({"role": "assistant", "content": clip(action, MAX_REPLY_CHARS)})

        messages: list[Message] = []
        problem = None
        try:
            reply = self._protocol.read(action)
            kind = "answer" if isinstance(reply, str) else "tool_call"
        except MalformedReply as error:
            reply, kind, problem = None, "malformed", self._reply_error(error)
            messages.append({"role": "user", "content": str(error)})

        turn, tools, calls, size = episode.index, episode.toolbox, [], 0
        for outcome in episode.play(reply):
            messages.append({"role": "tool", "content": outcome.text})
            calls.append(outcome.record())
            size += len(outcome.text)
        if size > MAX_RESULT_CHARS:  # together they would not fit an observation
            for message in messages:
                message["content"] = clip(message["content"], MAX_RESULT_CHARS // len(messages))
        if episode.said is not None:
            messages.append({"role": "user", "content": episode.said})
        if episode.cleared:
            messages += self._prompt(episode)
        elif episode.index != turn:
            request = episode.turn.request
            if episode.turn.reveals:
                request = f"New tools:\n{toolbox(episode.turn.reveals).text(self._style)}\n\n{request}"
            messages.append({"role": "user", "content": request})

        info = self._info(episode, messages, kind, calls)
        if problem:
            info["reply_errors"].append(problem)
        if episode.toolbox is not tools:
            info["tools"] = episode.toolbox.openai_schemas()
        if episode.user_error:
            return join_messages(messages), 0.0, False, True, info
        return join_messages(messages), 1.0 if episode.success else 0.0, episode.over, False, info

    def oracle_action(self) -> str:
        """The next reply of the reference solution. It does not undo what other replies have done."""
        episode = self._running()
        reply = episode.reference_reply()
        if not isinstance(reply, str):
            return self._protocol.write_calls(reply, f"Next I call {reply[0].name}.")
        thought = (
            "The request is done." if episode.turn.calls or episode.turn.must_answer else "I can't do this yet."
        )
        return self._protocol.write_answer(
            reply, thought if reply == episode.turn.answer else "I need the user."
        )

    def render(self) -> Any:
        """The conversation so far as a str, with control characters spelt out."""
        if self.render_mode is None:
            gym.logger.warn("render() gives nothing unless the env is made with render_mode='ansi'.")
            return None
        return "".join(f"[{m['role']}]\n{printable(m['content'])}\n\n" for m in self._transcript)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A fork. It shares the spec, the task and all else that play leaves as it is."""
        return fork(self, memo, ("spec", "_source", "_protocol"))

    def _prompt(self, episode: Episode) -> list[Message]:
        dialogue = episode.task.dialogue
        system = self._protocol.instructions(bool(dialogue and dialogue.user))
        if briefing := episode.briefing:
            system += f"\n\n{briefing}"
        return [
            {"role": "system", "content": f"{system}\n\nTools:\n{episode.toolbox.text(self._style)}"},
            {"role": "user", "content": episode.request},
        ]

    def _running(self) -> Episode:
        if self._episode is None:
            raise gym.error.ResetNeeded("No episode has started. Call reset() first.")
        if self._episode.over:
            raise gym.error.ResetNeeded("The episode is over. Call reset() to start another.")
        return self._episode

    def _reply_error(self, error: MalformedReply) -> dict[str, Any]:
        formats = {"call_format": self._protocol.call_format, "answer_format": self._protocol.answer_format}
        return {"error": error.code, "facts": {"detail": error.detail, **formats}}

    def _info(
        self, episode: Episode, messages: list[Message], reply: str, calls: list[dict[str, Any]]
    ) -> dict[str, Any]:
        if self.render_mode:
            self._transcript += [message.copy() for message in messages]
        task = episode.task
        info = {
            "task_id": task.id,
            "turn": episode.index,
            "num_turns": len(task.turns),
            "messages": messages,
            "reply": reply,
            "reply_errors": [],
            "calls": calls,
            "turn_scores": episode.scores.copy(),
            "success": episode.success,
        }
        if task.dialogue and isinstance(episode, DialogueEpisode):
            info["progress"] = episode.progress
            info["user_calls"] = [outcome.record() for outcome in episode.user_calls]
            info["user_error"] = episode.user_error
            info["unjudged"] = (0, UNJUDGED) in episode.failures
        elif task.recall:
            info["context_cleared"] = episode.cleared
        return info


def episode_of(env: gym.Env[str, str]) -> Episode:
    """The running episode, reference solution included. It is for this package's own tools."""
    assert isinstance(env.unwrapped, ToolEnv)
    return env.unwrapped._running()


def caveat(env: gym.Env[str, str]) -> str:
    """What has to be said beside any result on this env; mostly nothing."""
    return getattr(env.unwrapped._source, "caveat", "") if isinstance(env.unwrapped, ToolEnv) else ""


def turn_failures(env: gym.Env[str, str]) -> list[str]:
    """For each closed turn of one of our envs, a code for why it failed; empty if it passed."""
    episode = env.unwrapped._episode if isinstance(env.unwrapped, ToolEnv) else None
    return [dict(episode.failures).get(index, "") for index in range(len(episode.scores))] if episode else []


def _make_source(path: str, selection: dict[str, Any]) -> TaskSource:
    factory: Any = load_env_creator(path)
    own = inspect.signature(factory).parameters
    for name in selection:
        if name not in own:
            known = ", ".join([*own, "protocol", "tool_docs", "max_steps_per_turn", "render_mode"])
            raise UsageError(f"This env has no argument {name!r}. Its arguments are: {known}.")
    source: TaskSource = factory(**selection)
    return source
