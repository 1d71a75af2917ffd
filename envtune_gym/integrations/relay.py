"""Lets code that has a loop of its own, such as a server, play an episode through the driver."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any

from envtune_gym.agents.driver import PolicyInput, TextEnv, Transcript, play
from envtune_gym.core.text import Action


class Relay:
    """One episode, whose replies are sent in. It runs in a thread, since the driver and a user's model block.

    Attributes:
        asked: What the agent is to reply to next; None once the episode is over, or has raised.
        transcript: The episode's record, or what it raised.
    """

    def __init__(self, make: Callable[[], TextEnv], task_id: str) -> None:
        self.asked: Future[PolicyInput | None] = _running()
        self.transcript: Future[Transcript] = _running()
        self._policy = _SentReplies(self.asked)
        # A pool's thread would keep the process alive while it waits for a reply.
        Thread(target=self._play, args=(make, task_id), daemon=True).start()

    def send(self, reply: Action | None) -> None:
        """Reply to `asked`, which is then a new future. None says that the context is full."""
        if not self.transcript.done():
            self.asked = _running()
            self._policy.inbox.put((reply, self.asked))

    def stop(self) -> None:
        """No more replies will come, so the episode is scored as it stands."""
        self._policy.inbox.put(None)

    def _play(self, make: Callable[[], TextEnv], task_id: str) -> None:
        try:
            self.transcript.set_result(play([make()], [task_id], self._policy)[0])
        except Exception as error:
            self.transcript.set_exception(error)
        if self._policy.asked:
            self._policy.asked.set_result(None)


class _SentReplies:
    """The driver's side. Each reply comes with the future that is to hold what follows it."""

    def __init__(self, asked: Future[PolicyInput | None]) -> None:
        self.asked: Future[PolicyInput | None] | None = asked
        self.inbox: SimpleQueue[tuple[Action | None, Future[PolicyInput | None]] | None] = SimpleQueue()

    def start(self, envs: Sequence[TextEnv]) -> None:
        pass

    def reply(self, inputs: Mapping[int, PolicyInput]) -> Mapping[int, Action]:
        if not self.asked:  # stopped, in an env that goes on to its next context
            return {}
        self.asked.set_result(inputs[0])
        reply, self.asked = self.inbox.get() or (None, None)
        return {} if reply is None else {0: reply}

    def finish(self) -> None:
        pass


def _running() -> Future[Any]:
    """A future that is not cancelled along with a task that awaits it."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    return future
