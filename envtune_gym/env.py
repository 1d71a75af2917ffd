"""The one Gymnasium class behind every id."""

import inspect
from copy import copy
from dataclasses import fields
from typing import Any, Self

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator
from msgspec.structs import asdict

from envtune_gym.core.cloning import fork
from envtune_gym.core.compat import MOVED_SOURCES
from envtune_gym.core.episodes import start_episode
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.limits import MAX_REPLY_CHARS, MAX_RESULT_CHARS
from envtune_gym.core.ramp import NO_HELP, Ramp
from envtune_gym.core.seeding import LazilySeeded
from envtune_gym.core.task import TaskSource
from envtune_gym.core.text import Message, assistant_message, clip, message_text, printable
from envtune_gym.core.tool_doc import STYLES
from envtune_gym.errors import UsageError, check_choice
from envtune_gym.protocols import PROTOCOLS
from envtune_gym.protocols.calls import MalformedReply
from envtune_gym.protocols.messages import as_message
from envtune_gym.registry import find_entry

_RAMP = fields(Ramp)


class ToolEnv(LazilySeeded):
    """A conversation in which the agent meets a user's requests by calling tools.

    Observations:
        Text, or a list of chat messages. The first is a whole prompt, and later ones hold only what is new.
    Actions:
        The agent's reply: tool calls, or an answer that closes the turn. It is any string, or with
        the `messages` protocol an assistant message.
    Rewards:
        1.0 at the end of an episode in which every turn passed, else 0.0.
    Ending:
        The episode terminates when its last turn closes. It is truncated, with no score, only if a
        model that plays the user or the judge fails.

    Args:
        source: `module:name` of the callable that makes this id's source of tasks.
        protocol: The format of actions and observations: `tags`, `native` or `messages`.
        tool_docs: `full` for JSON schemas, or `compact` for one short line a tool.
        max_steps_per_turn: After this many replies a turn is judged as it stands.
        render_mode: With `ansi`, `render` returns the conversation so far.
        selection: The source's own arguments, such as `split`, `level` and `perturb`, and those of `Ramp`.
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
        self._protocol = PROTOCOLS[protocol]
        # The copies share the tables of characters.
        self.observation_space = copy(self._protocol.observation_space)
        self.action_space = copy(self._protocol.action_space)
        self.render_mode = render_mode
        help_given = {field.name: selection.pop(field.name) for field in _RAMP if field.name in selection}
        self._ramp = Ramp(**help_given) if help_given and Ramp(**help_given) != NO_HELP else None
        self._source = _make_source(source, selection)
        self._style = tool_docs
        self._max_steps = max_steps_per_turn
        self._episode: Episode | None = None
        self._transcript: list[Message] = []

    @property
    def task_ids(self) -> list[str] | None:
        """The tasks of a finite suite, in the chosen split and variant; None if tasks are unlimited."""
        ids = self._source.task_ids
        return None if ids is None else [i for i in ids if not self._ramp or self._ramp.admits(self._source, i)]

    @property
    def verdicts(self) -> list[list[dict[str, Any]]]:
        """For each closed turn, each check's `check`, `passed`, `code` and `detail`.

        A detail may show the reference solution, so keep it from the agent.
        """
        return [list(map(asdict, turn)) for turn in self._episode.verdicts] if self._episode else []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start the task that `options["task_id"]` names, or else `seed` fixes, or else a random one."""
        if seed is not None:
            self._reseed(seed)
        task_id = options.get("task_id") if options else None
        for key in options or ():
            if key != "task_id":
                check_choice("A reset option", key, ("task_id",))
        if task_id is None:
            number = int(self.np_random.integers(2**48)) if seed is None else seed
            task_id = self._ramp.draw(self._source, number) if self._ramp else self._source.task_id(number)
        elif not isinstance(task_id, str):
            raise UsageError(f"task_id={task_id!r} is not valid. Pass a str, as info['task_id'] gives it.")
        task = self._source.load(task_id)
        if self._ramp:
            task = self._ramp.ease(task)
        episode = self._episode = start_episode(task, self._max_steps)
        self._transcript = []
        messages = self._protocol.show(episode.opening(), episode, self._style)
        calls = self._give_help(self._ramp, episode, messages) if self._ramp else []
        info = self._info(episode, messages, "", calls)
        info["tools"] = self._protocol.schemas(episode.shown, self._style)
        return self._protocol.observe(messages), info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        episode, protocol = self._episode, self._protocol
        if episode is None or episode.over:
            episode = self._running()
        problem = None
        try:
            reply = protocol.read(action)
            kind = "tool_call" if reply.answer is None else "answer"
        except MalformedReply as error:
            reply, kind, problem = None, "malformed", error
        if self.render_mode:
            text = action if isinstance(action, str) else message_text(as_message(action))
            self._transcript.append({"role": "assistant", "content": clip(text, MAX_REPLY_CHARS)})

        tools = episode.shown
        outcomes, messages = episode.step(reply)
        if problem:
            messages[:0] = protocol.refuse(action, str(problem), episode.replies - 1)
        messages = protocol.show(messages, episode, self._style, action)
        info = self._info(episode, messages, kind, [outcome.record() for outcome in outcomes])
        if problem:
            info["reply_errors"].append(self._reply_error(problem))
        if episode.shown is not tools:
            info["tools"] = protocol.schemas(episode.shown, self._style)
        if episode.user_error:
            return protocol.observe(messages), 0.0, False, True, info
        return protocol.observe(messages), 1.0 if episode.success else 0.0, episode.over, False, info

    def oracle_action(self) -> Any:
        """The next reply of the reference solution. It does not undo what other replies have done."""
        episode = self._running()
        return self._protocol.write(episode.reference_reply(), episode.replies)

    def render(self) -> Any:
        """The conversation so far as a str, with control characters spelt out."""
        if self.render_mode is None:
            gym.logger.warn("render() gives nothing unless the env is made with render_mode='ansi'.")
            return None
        return "".join(f"[{m['role']}]\n{printable(message_text(m))}\n\n" for m in self._transcript)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A fork. It shares the spec, the task and all else that play leaves as it is."""
        return fork(self, memo, ("spec", "_source", "_protocol", "_ramp"))

    def _give_help(self, ramp: Ramp, episode: Episode, messages: list[Message]) -> list[dict[str, Any]]:
        """Play the episode's start into its first messages, and return the records of those calls."""
        calls = []
        for reply in ramp.opening_replies(episode):
            action = self._protocol.write(reply, episode.replies)
            (outcome,) = episode.play_for_agent(reply)
            result = Message(
                role="tool", content=clip(outcome.text, MAX_RESULT_CHARS // len(episode.turn.calls))
            )
            messages += [
                assistant_message(action),
                *self._protocol.show([result], episode, self._style, action),
            ]
            calls.append(outcome.record())
        return calls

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
        return {
            "task_id": task.id,
            "turn": episode.index,
            "num_turns": len(task.turns),
            "messages": messages,
            "reply": reply,
            "reply_errors": [],
            "calls": calls,
            "turn_scores": episode.scores.copy(),
            "success": episode.success,
            **episode.extra_info(),
        }


def episode_of(env: gym.Env[Any, Any]) -> Episode:
    """The running episode, reference solution included. It is for this package's own tools."""
    assert isinstance(env.unwrapped, ToolEnv)
    return env.unwrapped._running()


def caveat(env: gym.Env[Any, Any]) -> str:
    """What has to be said beside any result on this env; mostly nothing."""
    return getattr(env.unwrapped._source, "caveat", "") if isinstance(env.unwrapped, ToolEnv) else ""


def turn_failures(env: gym.Env[Any, Any]) -> list[str]:
    """For each closed turn of one of our envs, a code for why it failed; empty if it passed."""
    episode = env.unwrapped._episode if isinstance(env.unwrapped, ToolEnv) else None
    return [dict(episode.failures).get(index, "") for index in range(len(episode.scores))] if episode else []


def _make_source(path: str, selection: dict[str, Any]) -> TaskSource:
    if path in MOVED_SOURCES and (entry := find_entry(MOVED_SOURCES[path])):
        path, selection = entry.source, entry.source_arguments | selection
    factory: Any = load_env_creator(path)
    own = inspect.signature(factory).parameters
    if "perturb" not in own and selection.pop("perturb", None):
        raise UsageError(
            "This env can't be perturbed. `perturb` is for the generated tool domains, Mixed, Services and "
            "your own domains, and not for Telecom, WebSearch or a benchmark."
        )
    for name in selection:
        if name not in own:
            known = ", ".join(
                [
                    *(name for name in own if name != "domain"),
                    "protocol",
                    "tool_docs",
                    "max_steps_per_turn",
                    "render_mode",
                    *(f.name for f in _RAMP),
                ]
            )
            raise UsageError(f"This env has no argument {name!r}. Its arguments are: {known}.")
    source: TaskSource = factory(**selection)
    return source
