"""Asks the judge again about a logged conversation. Neither the agent's model nor the user's takes part."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from envtune_gym.agents.driver import PolicyInput, TextEnv, Transcript, play
from envtune_gym.core.episodes.dialogue import DialogueEpisode
from envtune_gym.core.text import Action
from envtune_gym.core.users import THE_JUDGE, RecordedUser
from envtune_gym.env import episode_of


def awaits_judge(transcript: Transcript) -> bool:
    """The conversation came to its end, and only its judge failed."""
    return transcript.user_error.startswith(THE_JUDGE)


def rejudged(env: TextEnv, transcript: Transcript) -> Transcript:
    """The same conversation with its verdict, or with the judge's new failure."""
    (again,) = play([env], [transcript.task_id], _Replay(transcript))
    return replace(again, messages=transcript.messages, steps=transcript.steps)


class _Replay:
    """A policy that replays a transcript's replies, and makes the user repeat its own."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self.notes: dict[int, Mapping[str, object]] = {}

    def start(self, envs: Sequence[TextEnv]) -> None:
        transcript, episode = self._transcript, episode_of(envs[0])
        assert isinstance(episode, DialogueEpisode)
        self._left = list(zip(transcript.reply_positions, transcript.steps, strict=True))
        heard = (transcript.messages[at + 1 : at + 2] for at, step in self._left if step["reply"] == "answer")
        episode.replace_user(RecordedUser([own[0]["content"] if own else "" for own in heard]))

    def reply(self, inputs: Mapping[int, PolicyInput]) -> Mapping[int, Action]:
        if not self._left:
            return {}
        at, step = self._left.pop(0)
        message = self._transcript.messages[at]
        self.notes[0] = {key: step[key] for key in step.keys() & {"finish_reason"}}
        return {0: message["content"] if self._transcript.tools is None else message}

    def finish(self) -> None:
        del self._left
