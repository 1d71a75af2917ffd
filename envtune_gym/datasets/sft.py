"""Rows for supervised fine-tuning, from the reference solutions."""

from collections import Counter
from collections.abc import Iterator
from copy import deepcopy

from envtune_gym.agents.driver import TextEnv, Transcript
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.core.view import FAULTS
from envtune_gym.datasets.mistakes import RECOVERABLE, candidates
from envtune_gym.datasets.recording import Recording, Script, as_action, record
from envtune_gym.datasets.rows import Row, chat_of, make_row, reply_rows
from envtune_gym.env import episode_of


def solved_rows(transcript: Transcript, per_reply: bool) -> Iterator[Row]:
    if per_reply:
        yield from reply_rows(transcript, chat_of(transcript), (), "")
    else:
        yield make_row(transcript, mistake="", messages=chat_of(transcript))


def recovery_rows(env: TextEnv, solved: Recording, per_reply: bool, used: Counter[str]) -> Iterator[Row]:
    """The episode with one call that fails and gets a hint. `used` counts the kinds of mistakes so far.

    The mistake is only ever in a row's `prompt`, on which trainers compute no loss.
    """
    for kind, step, reply in candidates(solved, [*range(len(solved.replies))], RECOVERABLE, used):
        if not _gets_a_hint(solved.forks[step], reply):
            continue
        transcript = record(env, solved.transcript.task_id, _erring(step, reply)).transcript
        if transcript.success:
            used[kind] += 1
            chat, at = chat_of(transcript), transcript.reply_positions[step + 1]
            if per_reply:
                yield from reply_rows(transcript, chat, [step], kind)
            else:
                yield make_row(transcript, mistake=kind, prompt=chat[:at], completion=chat[at:])
            return


def _gets_a_hint(fork: TextEnv, reply: Reply) -> bool:
    _, _, over, _, info = deepcopy(fork).step(as_action(reply, episode_of(fork)))
    goes_on = not over and info["turn"] == episode_of(fork).index
    return goes_on and any(call["hint"] and call["error"] not in FAULTS for call in info["calls"])


def _erring(when: int, mistake: Reply) -> Script:
    def script(step: int, episode: Episode) -> Reply:
        return mistake if step == when else episode.reference_reply()

    return script
