"""An episode of turns: the user makes a request, the agent calls tools and answers, and the turn is judged."""

from collections.abc import Collection, Sequence
from copy import copy
from typing import Any, Self

from msgspec.structs import replace

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.checks import UNJUDGED, Evidence, Verdict, failed
from envtune_gym.core.episodes.budget import run_within_budget, show_results
from envtune_gym.core.expected import from_own_state
from envtune_gym.core.reply import Reply
from envtune_gym.core.task import Task
from envtune_gym.core.text import Message
from envtune_gym.core.tool_doc import ToolDoc
from envtune_gym.core.world import World

_ALWAYS_KEPT_CHARS = 4096
# Under `complete` any result may support a fact, so this much of longer results is kept too.
_SPARE_CHARS = 1_000_000
_PURPOSE = "You carry out the user's requests by calling tools."
_ANSWER_ENDS_TURN = (
    "An answer ends your work on the request. Answer only when it is done, or when it lacks a "
    "detail or needs a tool that you don't have: then change nothing, and say what is missing."
)


class Episode:
    """The state that changes as a task is played.

    Attributes:
        index: The current turn, or the last one played once the episode is over.
        scores: One for each closed turn.
        failures: The index of each failed turn, and a code for why.
        verdicts: Those of each closed turn.
        toolbox: The real tools that the agent can use so far.
        shown: The tools as the agent sees them. They differ only in a perturbed task.
        success: It is over, and every turn passed.
        said: The user's reply to the last step, in a dialogue; None if there was none.
        user_error: Why a dialogue was cut short without a score; empty if it was not.
        cleared: The last step ended a context, so the agent gets a whole prompt anew.
        revealed: The tools that came with the last step's request.
        replies: How many the agent has given.
    """

    cleared = False
    revealed: tuple[ToolDoc, ...] = ()
    replies = 0
    _when_to_answer = _ANSWER_ENDS_TURN

    def __init__(self, task: Task, max_steps_per_turn: int) -> None:
        self.task = task
        self.world = task.world.copy()
        self.toolbox = self.shown = task.toolbox
        self.scores: list[float] = []
        self.failures: tuple[tuple[int, str], ...] = ()
        self.verdicts: tuple[Sequence[Verdict], ...] = ()
        self.over = self.success = False
        self.said: str | None = None
        self.user_error = ""
        self._expected = task.expected
        self._max_steps = max_steps_per_turn
        self._earlier: list[Outcome] = []
        self._outcomes: list[Outcome] = []
        self._world_before: World | None = None
        self._off_track: int | None = None
        self._spare_chars = _SPARE_CHARS if task.rules.judges_whole_turn else 0
        self._open_turn(0, on_track=True)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Outcomes, and the lists and worlds of a turn's start, never change, so a fork shares them."""
        fork = memo[id(self)] = copy(self)
        fork.world, fork.scores = self.world.__deepcopy__(memo), self.scores.copy()
        fork._earlier, fork._outcomes = self._earlier.copy(), self._outcomes.copy()
        return fork

    @property
    def briefing(self) -> str:
        """What the system message says after the instructions."""
        return "\n\n".join(filter(None, [domain.system_prompt() for domain in self.world.domains]))

    @property
    def request(self) -> str:
        return self.turn.request

    def extra_info(self) -> dict[str, Any]:
        """The keys of `info` that only this kind of episode has."""
        return {}

    def as_shown(self, call: Call) -> Call:
        """A call of a real tool, in the names that the agent sees."""
        return call

    def opening(self) -> list[Message]:
        """The start of a context: a system message whose first line is the agent's purpose, and a request."""
        system = f"{_PURPOSE}\n{self._when_to_answer}"
        if briefing := self.briefing:
            system += f"\n\n{briefing}"
        return [{"role": "system", "content": system}, {"role": "user", "content": self.request}]

    def step(self, reply: Reply | None) -> tuple[list[Outcome], list[Message]]:
        """Play a reply. Returns what its calls did, and the messages that follow: their results come first."""
        turn, self.revealed = self.index, ()
        self.replies += 1
        outcomes = self.play(reply)
        messages = show_results(outcomes)
        if self.said is not None:
            messages.append({"role": "user", "content": self.said})
        if self.cleared:
            messages += self.opening()
        elif self.index != turn:
            self.revealed = self.turn.reveals
            messages.append({"role": "user", "content": self.turn.request})
        return outcomes, messages

    def play(self, reply: Reply | None) -> list[Outcome]:
        """Run a reply's calls, or close the turn with its answer. None stands for a malformed reply."""
        rules = self.task.rules
        if rules.malformed_closes_turn if reply is None else reply.answer is not None:
            self._close_turn(reply.answer if reply else None, "malformed")
            return []
        outcomes = run_within_budget(reply.calls if reply else (), self._agents_call, self.world)
        self._steps += 1
        if not rules.overrun_fails_episode and self._steps == self._max_steps:
            self._close_turn(None)
        elif self._steps > self._max_steps:
            self._forfeit("out_of_steps", f"Expected at most {self._max_steps} steps, got one more.")
            self.over = True
        return outcomes

    def play_for_agent(self, reply: Reply) -> list[Outcome]:
        """Make calls that take none of the agent's steps."""
        self.replies += 1
        return [self._call(call, self.toolbox.by_name, only_shown=False) for call in reply.calls]

    def would_pass_after(self, call: Call) -> bool:
        """Whether the turn would pass with this call and then the right answer."""
        trial = self.__deepcopy__({})
        trial.play_for_agent(Reply([self.as_shown(call)]))
        trial._close_turn(self.turn.answer)
        return bool(trial.scores[-1])

    def reference_reply(self) -> Reply:
        """The next reply of the reference solution."""
        move, turn = self._reference_move(), self.turn
        if not isinstance(move, str):
            return Reply(move, thought=f"Next I call {move[0].name}.")
        if move != turn.answer:
            return Reply(answer=move, thought="I need the user.")
        done = turn.calls or turn.facts or (turn.must_answer and not self.task.rules.judges_whole_turn)
        done = done and not turn.forbidden
        return Reply(answer=move, thought="The request is done." if done else "I can't do this yet.")

    def _reference_move(self) -> Sequence[Call] | str:
        """The turn's next reference call, or all that are left if this is its last step, or else its answer."""
        expected = self._expected[self.index].outcomes
        done = 0
        for outcome in self._outcomes:
            if done == len(expected):
                break
            # A reference call that failed for coming too early is still to be made.
            if outcome.repeats(expected[done]) and outcome.error == expected[done].error:
                done += 1
        left = () if self.turn.must_answer and self._steps + 1 == self._max_steps else self.turn.calls[done:]
        return (left if self._must_hurry else left[:1]) or self.turn.answer

    @property
    def _must_hurry(self) -> bool:
        """This is the last step for calls, if one is to be left for an answer that is judged."""
        return self._steps + 1 + self.turn.must_answer >= self._max_steps

    def _agents_call(self, call: Call) -> Outcome:
        return self._call(call, self.toolbox.by_name, not self.task.rules.withheld_tools_work)

    def _call(self, call: Call, shown: Collection[str], only_shown: bool) -> Outcome:
        if self._world_before is None and (
            not self.turn.calls or (self._off_track is not None and self.task.rules.judges_whole_turn)
        ):
            self._world_before = self.world.copy()
        outcome = self.world.run(call, shown, only_shown)
        self._outcomes.append(
            outcome if len(outcome.text) <= _ALWAYS_KEPT_CHARS else self._drop_huge_result(outcome)
        )
        return outcome

    def _drop_huge_result(self, outcome: Outcome) -> Outcome:
        """Drop a result far longer than any that a check asks for. Kept, such results could fill memory."""
        if len(outcome.text) <= 4 * self.task.longest_result:
            return outcome
        if len(outcome.text) <= self._spare_chars:
            self._spare_chars -= len(outcome.text)
            return outcome
        shown = set(self.world.contained_results(outcome))
        wanted = (self.world.normalize_result(r.outcome) for turn in self._expected for r in turn.required)
        return replace(outcome, text="", facts={"contained": shown.intersection(wanted) if shown else ()})

    def _open_turn(self, index: int, on_track: bool) -> None:
        """Start a turn. `on_track` says that the state is the one that the turn before should have left."""
        self.index = index
        turn = self.turn = self.task.turns[index]
        if turn.reveals:
            self.toolbox = self.shown = self.toolbox.plus(turn.reveals)
        self._steps = 0
        if on_track or self._off_track is None:
            self._off_track = None if on_track else index - 1
        expected = self._expected[index]
        ahead = not on_track and expected.last_change and self.world == expected.world
        self._head_start = self._outcomes if ahead else None
        self._outcomes = []
        self._world_before = None

    def _evidence(self, answer: str | None, verdicts: Sequence[Verdict] = ()) -> Evidence:
        task, expected, own = self.task, self._expected[self.index], None
        if self._off_track is not None and task.rules.judges_whole_turn and self.turn.calls:
            own = from_own_state(self._world_before or self.world, task.start_of(self.index), expected)
        return Evidence(
            task,
            self.index,
            expected,
            self.world,
            self.world == expected.world,
            self._world_before,
            self._outcomes,
            self._earlier,
            self._head_start,
            answer,
            self.toolbox.by_name,
            (*self.verdicts, verdicts),
            self._off_track,
            own,
        )

    def _forfeit(self, code: str, detail: str) -> None:
        """Fail the turn for passing a limit, with no check made."""
        self._record([failed("limits", code, detail)], code)

    def _record(self, verdicts: Sequence[Verdict], failure: str) -> None:
        self.verdicts += (verdicts,)
        self.scores.append(0.0 if failure else 1.0)
        if failure:
            self.failures += ((self.index, failure),)

    def _close_turn(self, answer: str | None, unanswered: str = "out_of_steps") -> None:
        verdicts: list[Verdict] = []
        evidence, failure = self._evidence(answer, verdicts), ""
        for check in self.turn.checks:
            verdicts.append(verdict := check.judge(evidence))
            if not verdict.passed:
                failure = failure or verdict.code
                if not self.task.rules.judges_whole_turn:
                    break
        if failure and answer is None and failure != UNJUDGED:
            failure = unanswered
        elif failure and self.turn.calls and not self._outcomes and not self.task.dialogue:
            failure = "no_call"
        self._record(verdicts, failure)
        self._earlier += self._outcomes
        if self.index + 1 < len(self.task.turns):
            self._open_turn(self.index + 1, evidence.state_matches)
        else:
            self.over, self.success = True, all(self.scores)
