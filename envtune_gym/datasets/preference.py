"""Preference pairs: the reference's reply at a step, against a mistake that the scoring fails."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import groupby

from envtune_gym.agents.driver import TextEnv
from envtune_gym.core.call import Call
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.core.view import FAULTS
from envtune_gym.datasets.mistakes import FAILING, candidates
from envtune_gym.datasets.recording import Recording, as_action
from envtune_gym.datasets.rows import Row, chat_of, make_row
from envtune_gym.env import episode_of
from envtune_gym.errors import UsageError


def preference_rows(solved: Recording, used: Counter[str]) -> Iterator[Row]:
    """A pair for each turn of a task. `used` counts the kinds of mistakes so far."""
    transcript = solved.transcript
    if episode_of(solved.forks[0]).task.dialogue:
        raise UsageError("In a dialogue, a later reply can make up for a mistake, so it has no pairs. Use sft.")
    chat = chat_of(transcript)
    for _, steps in groupby(range(len(transcript.steps)), lambda step: transcript.steps[step]["turn"]):
        for kind, step, reply in candidates(solved, [*steps], FAILING, used):
            fork, at = solved.forks[step], transcript.reply_positions[step]
            if failure := _failure(fork, reply):
                used[kind] += 1
                sides = {"prompt": chat[:at], "chosen": [chat[at]]}
                rejected = [as_action(reply, episode_of(fork))]
                yield make_row(transcript, mistake=kind, failure=failure, **sides, rejected=rejected)
                break


def _failure(fork: TextEnv, reply: Reply) -> str:
    """The code with which the turn fails after this reply; empty if it might yet pass."""
    env, before = deepcopy(fork), episode_of(fork)
    episode, turn = episode_of(env), before.index
    info = env.step(as_action(reply, before))[4]
    if info["reply_errors"] or any(call["error"] in FAULTS for call in info["calls"]):
        return ""
    if reply.calls:
        # A call that leaves the compared state alone, as a wrong `cd` does, only derails the reference.
        if len(episode.scores) > turn or (before.turn.calls and episode.world == before.world):
            return ""
        if any(_passes(episode, calls) for calls in _shortcuts(before.turn.calls)):
            return ""
        while len(episode.scores) == turn:
            env.step(as_action(episode.reference_reply(), episode))
    return dict(episode.failures).get(turn, "")


def _shortcuts(solution: Sequence[Call]) -> Iterator[Sequence[Call]]:
    """Each tail of the solution, whole and less one call. The mistake may have done that call's work."""
    for start in range(len(solution) + 1):
        yield solution[start:]
        for left_out in range(start + 1, len(solution)):
            yield [*solution[start:left_out], *solution[left_out + 1 :]]


def _passes(episode: Episode, calls: Sequence[Call]) -> bool:
    trial = deepcopy(episode)
    trial.play_for_agent(Reply(list(map(trial.as_shown, calls))))
    trial.step(Reply(answer=trial.turn.answer))
    return bool(trial.scores[episode.index])
