"""An episode that opens with conversations to be remembered, and then asks about them."""

from collections.abc import Sequence
from typing import Any

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.core.task import Task


class RecallEpisode(Episode):
    """Each conversation and each turn has a context of its own. Each turn starts from the same world."""

    def __init__(self, task: Task, max_steps_per_turn: int) -> None:
        super().__init__(task, max_steps_per_turn)
        assert task.recall is not None
        self._recall = task.recall
        self._conversation = self._message = 0
        self._filled = task.world  # as the conversations left it; never changed, so forks share it

    @property
    def _asking(self) -> bool:
        return self._conversation == len(self._recall.conversations)

    @property
    def briefing(self) -> str:
        return self._recall.briefing(self.world, self._asking)

    @property
    def request(self) -> str:
        return (
            self.turn.request if self._asking else self._recall.conversations[self._conversation][self._message]
        )

    def extra_info(self) -> dict[str, Any]:
        return {"context_cleared": self.cleared}

    def play(self, reply: Reply | None) -> list[Outcome]:
        self.said, self.cleared = None, False
        return super().play(reply)

    def _reference_move(self) -> Sequence[Call] | str:
        return self.turn.answer if self._asking else "Noted."

    def _close_turn(self, answer: str | None, unanswered: str = "out_of_steps") -> None:
        if self._asking:
            super()._close_turn(answer, unanswered)
            self.world, self.cleared, self._earlier = self._filled.copy(), not self.over, []
            return
        self._open_turn(0, on_track=True)
        self._message += 1
        if self._message < len(self._recall.conversations[self._conversation]):
            self.said = self.request
            return
        self._conversation, self._message, self.cleared = self._conversation + 1, 0, True
        if self._asking:
            self._filled = self.world.copy()
