"""One play of a task: turns, steps and scores. It knows nothing of text formats or of Gymnasium."""

from collections.abc import Sequence

from envtune_gym.core.checks import Evidence
from envtune_gym.core.replies import Reply
from envtune_gym.core.task import Task, Turn
from envtune_gym.core.world import Call, Outcome, World

_ALWAYS_KEPT_CHARS = 4096


class Episode:
    """The state that changes as a task is played.

    Attributes:
        index: The current turn, or the last one played once the episode is over.
        scores: One for each closed turn.
        tools: The tools shown so far, by name.
    """

    def __init__(self, task: Task, max_steps_per_turn: int) -> None:
        self.task = task
        self.world = task.world.copy()
        self.tools = {doc.name: doc for doc in task.tools}
        self.scores: list[float] = []
        self.over = False
        self._max_steps = max_steps_per_turn
        self._earlier: list[Outcome] = []
        self._outcomes: list[Outcome] = []
        self._open_turn(0)

    @property
    def turn(self) -> Turn:
        return self.task.turns[self.index]

    @property
    def success(self) -> bool:
        return self.over and sum(self.scores) == len(self.task.turns)

    def play(self, reply: Reply | None) -> list[Outcome]:
        """Take one step, and return what its calls did. None stands for a malformed reply."""
        rules = self.task.rules
        if isinstance(reply, str) or (reply is None and rules.malformed_closes_turn):
            self._close_turn(reply)
            return []
        only_shown = not rules.withheld_tools_work
        outcomes = [self.world.run(call, self.tools, only_shown=only_shown) for call in reply or ()]
        self._keep(outcomes)
        self._steps += 1
        if not rules.overrun_fails_episode and self._steps == self._max_steps:
            self._close_turn(None)
        elif self._steps > self._max_steps:
            self.scores.append(0.0)
            self.over = True
        return outcomes

    def reference_reply(self) -> Sequence[Call] | str:
        """The turn's next reference call, or all that are left if this is its last step, or else its answer."""
        expected = self.task.expected[self.index].outcomes
        done = 0
        for outcome in self._outcomes:
            if done < len(expected) and _same_call(outcome, expected[done]):
                done += 1
        left = self.turn.calls[done:]
        return (left if self._steps + 1 >= self._max_steps else left[:1]) or self.turn.answer

    def _keep(self, outcomes: list[Outcome]) -> None:
        self._outcomes += [o if len(o.text) <= _ALWAYS_KEPT_CHARS else self._lighten(o) for o in outcomes]

    def _lighten(self, outcome: Outcome) -> Outcome:
        """Drop a result far longer than any that a check asks for. Kept, such results could fill memory."""
        longest = max((len(o.text) for turn in self.task.expected for o in turn.outcomes), default=0)
        if len(outcome.text) <= 4 * longest:
            return outcome
        shown = set(self.world.shows(outcome))
        wanted = (self.world.gist(r.outcome) for turn in self.task.expected for r in turn.required)
        return outcome._replace(text="", facts={"shows": shown.intersection(wanted) if shown else ()})

    def _open_turn(self, index: int) -> None:
        self.index = index
        self.tools.update((doc.name, doc) for doc in self.turn.reveals)
        self._steps = 0
        expected = self.task.expected[index]
        self._head_start = self._outcomes if expected.last_change and self.world == expected.world else None
        self._outcomes = []
        self._world_before: World | None = None if self.turn.calls else self.world.copy()

    def _evidence(self, answer: str | None) -> Evidence:
        return Evidence(
            expected=self.task.expected[self.index],
            solution=self.task.expected,
            world=self.world,
            world_before=self._world_before,
            outcomes=self._outcomes,
            earlier=self._earlier,
            head_start=self._head_start,
            answer=answer,
            shown=self.tools,
        )

    def _close_turn(self, answer: str | None) -> None:
        evidence = self._evidence(answer)
        self.scores.append(float(all(check.passes(evidence) for check in self.turn.checks)))
        self._earlier += self._outcomes
        if self.index + 1 < len(self.task.turns):
            self._open_turn(self.index + 1)
        else:
            self.over = True


def _same_call(made: Outcome, reference: Outcome) -> bool:
    """The reference call was made, and did not fail for coming too early."""
    return (made.call.name, made.bound, made.error) == (reference.call.name, reference.bound, reference.error)
