"""Plays an episode under the `messages` protocol, and keeps a fork of its env from before each reply."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import NamedTuple

from envtune_gym.agents.driver import PolicyInput, TextEnv, Transcript, play
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import Message
from envtune_gym.env import episode_of
from envtune_gym.errors import UsageError
from envtune_gym.protocols.messages import Messages

# Gives the reply for a step, which is counted from 0. None ends the episode where it stands.
Script = Callable[[int, Episode], Reply | None]


class Recording(NamedTuple):
    """An episode. For each of its steps, `forks` has the env as it was before the reply in `replies`."""

    transcript: Transcript
    forks: list[TextEnv]
    replies: list[Reply]


def reference(step: int, episode: Episode) -> Reply:
    return episode.reference_reply()


def record(env: TextEnv, task_id: str, script: Script = reference) -> Recording:
    policy = _Recorder(script)
    (transcript,) = play([env], [task_id], policy)
    return Recording(transcript, policy.forks, policy.replies)


def as_action(reply: Reply, episode: Episode) -> Message:
    """The reply as the episode's next assistant message."""
    return Messages().write(reply, episode.replies)


class _Recorder:
    def __init__(self, script: Script) -> None:
        self._script = script
        self.forks: list[TextEnv] = []
        self.replies: list[Reply] = []

    def start(self, envs: Sequence[TextEnv]) -> None:
        (self._env,) = envs
        if episode_of(self._env).task.recall:
            raise UsageError("This env clears the context in mid-episode, so its episodes are no chat rows.")

    def reply(self, inputs: Mapping[int, PolicyInput]) -> dict[int, Message]:
        episode = episode_of(self._env)
        if (reply := self._script(len(self.replies), episode)) is None:
            return {}
        self.forks.append(deepcopy(self._env))
        self.replies.append(reply)
        return {0: as_action(reply, episode)}

    def finish(self) -> None:
        del self._env
