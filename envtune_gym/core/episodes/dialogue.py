"""An episode that is one long turn, in which an answer goes to a user and gets a reply."""

import logging
import math
from collections.abc import Collection, Sequence
from typing import Any, Self

from msgspec.structs import replace

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.checks import UNJUDGED, Evidence, Verdict
from envtune_gym.core.cloning import clone
from envtune_gym.core.episodes.budget import NOT_RUN, run_within_budget
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.core.task import Task
from envtune_gym.core.text import Message, clip
from envtune_gym.core.users import User, UserActions, UserFailed

_log = logging.getLogger(__name__)
_ANSWER_GETS_REPLY = (
    "An answer goes to the user, who replies. Answer to ask them for a detail or to do something, "
    "and to tell them when the request is done or can't be."
)


class DialogueEpisode(Episode):
    """It ends when the user leaves, or with the first answer if there is no user.

    If the user leaves with words to act on, it goes on until the agent's next answer.

    Attributes:
        user_calls: The calls that the user made in the last step.
    """

    def __init__(self, task: Task, max_steps_per_turn: int) -> None:
        super().__init__(task, max_steps_per_turn)
        assert task.dialogue is not None
        self._dialogue = task.dialogue
        self._user = task.dialogue.user() if task.dialogue.user else None
        if self._user:
            self._when_to_answer = _ANSWER_GETS_REPLY
        self._moves_made = self._messages = self._errors = 0
        self._tried: dict[str, bool] = {}
        self._talk = [Message(role="user", content=self.turn.request)]
        self._forfeited = self._user_left = False
        self._progress: float | None = None
        self.user_calls: list[Outcome] = []

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        fork = super().__deepcopy__(memo)
        fork._user, fork._tried = clone(self._user, memo), self._tried.copy()
        fork._talk = self._talk.copy()
        return fork

    @property
    def briefing(self) -> str:
        return self._dialogue.policy

    @property
    def progress(self) -> float:
        if self._forfeited or self.success:
            return float(self.success)
        if self._progress is None or self._dialogue.progress_tools is None:
            self._progress = self._dialogue.progress(self._evidence(None))
        return self._progress

    def extra_info(self) -> dict[str, Any]:
        return {
            "progress": self.progress,
            "user_calls": [outcome.record() for outcome in self.user_calls],
            "user_error": self.user_error,
            "unjudged": (0, UNJUDGED) in self.failures,
        }

    def replace_user(self, user: User) -> None:
        """Have another play the user, if the task has one."""
        self._user = self._user and user

    def play(self, reply: Reply | None) -> list[Outcome]:
        self.said, self.user_calls = None, []
        outcomes: list[Outcome] = []
        try:
            ends = False
            if reply and reply.answer is not None:
                self.said, ends = self._tell_user(reply.answer)
                self._talk.append(Message(role="assistant", content=reply.answer))
                self._talk += [Message(role="user", content=self.said)] if self.said else []
            elif reply:
                outcomes = run_within_budget(reply.calls, self._agents_call, self.world)
                self._talk += [Message(role="tool", content=clip(f"{o.call.name}: {o.text}")) for o in outcomes]
                reply = Reply([outcome.call for outcome in outcomes if outcome.error != NOT_RUN.code])
            self._end_step(reply, ends)
        except UserFailed as error:
            _log.warning("A model other than the agent failed, so %s is cut short: %s", self.task.id, error)
            self.user_error, self.over = str(error), True
        return outcomes

    def _end_step(self, reply: Reply | None, ends: bool) -> None:
        self._steps += 1
        self._messages += 2  # the reply, and what comes back
        if reply:
            self._follow_script(reply.calls if reply.answer is None else [reply.answer])
        rules = self.task.rules
        if self._messages >= rules.max_messages or self._errors >= rules.max_errors:
            if self._errors >= rules.max_errors:
                self._forfeit("too_many_errors", f"Expected fewer than {rules.max_errors} failed calls.")
            else:
                self._forfeit("out_of_steps", f"Expected an end within {rules.max_messages} messages.")
            self.over = self._forfeited = True
        elif ends or self._steps >= self._max_steps:
            self._close_turn(reply.answer if reply else None)

    def _reference_move(self) -> Sequence[Call] | str:
        left = self._dialogue.script[self._moves_made :]
        if not left:
            return self.turn.answer
        if isinstance(left[0], str):
            return left[0]
        calls = [move for move in left if isinstance(move, Call)]
        return calls if self._must_hurry else calls[:1]

    def _evidence(self, answer: str | None, verdicts: Sequence[Verdict] = ()) -> Evidence:
        return replace(super()._evidence(answer, verdicts), tried=self._tried, talk=self._talk)

    def _tell_user(self, message: str) -> tuple[str | None, bool]:
        """The user's reply, and whether the conversation ends with it."""
        if self._user is None or self._user_left:
            return None, True
        if self._tried.get(self._dialogue.hand_over):
            return "Thank you, I'll hold.", True
        said = self._user.reply(message, UserActions(self._run_for_user, self.world))
        self._user_left = said.leaves
        # Only τ²-bench's own rules count messages, and they stop at once, whatever was said.
        goes_on = said.awaits and self.task.rules.max_messages == math.inf
        return said.text, said.leaves and not goes_on

    def _agents_call(self, call: Call) -> Outcome:
        return self._run(call, self.toolbox.by_name)

    def _run_for_user(self, call: Call) -> Outcome:
        outcome = self._run(call, self._dialogue.user_tools)
        self.user_calls.append(outcome)
        self._messages += 2
        return outcome

    def _run(self, call: Call, tools: Collection[str]) -> Outcome:
        outcome = self._call(call, tools, only_shown=True)
        if call.name in (self._dialogue.progress_tools or ()):
            self._progress = None
        if outcome.domain:
            self._tried[call.name] = self._tried.get(call.name) or not outcome.error
        self._errors += bool(outcome.error) and outcome.error not in self.task.rules.uncounted_errors
        return outcome

    def _follow_script(self, moves: Sequence[Call | str]) -> None:
        """Keep the oracle's place, so that it can go on from the agent's own correct moves."""
        script = self._dialogue.script
        for move in moves:
            if self._moves_made < len(script) and _same_move(move, script[self._moves_made]):
                self._moves_made += 1


def _same_move(made: Call | str, scripted: Call | str) -> bool:
    if isinstance(made, Call) and isinstance(scripted, Call):
        return (made.name, made.arguments) == (scripted.name, scripted.arguments)
    return made == scripted
