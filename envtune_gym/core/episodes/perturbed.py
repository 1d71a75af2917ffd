"""An episode whose agent sees the tools through a `View`. Checks see what truly happened."""

from collections.abc import Collection, Sequence
from typing import Any, Self

from msgspec.structs import astuple, replace

from envtune_gym.core.aliases import respell
from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.core.task import Task
from envtune_gym.core.text import Message, from_json, to_json
from envtune_gym.core.tool import Tool, ToolError, unexpected_argument
from envtune_gym.core.view import FAULTS, ShownTool, UnclearWrite, call_key
from envtune_gym.core.world import World

# With two for each reference call, these cover all that faults can cost the reference in a turn.
_SPARE_FREE_STEPS = 4


class _RenamedFailure(Outcome, frozen=True):
    """Its record gives the shown name of each real one, since hints are written in the real ones."""

    aliases: dict[str, dict[str, str]]

    def record(self) -> dict[str, Any]:
        return super().record() | {"aliases": self.aliases}


class PerturbedEpisode(Episode):
    """Takes calls and gives outcomes in the names that the agent sees."""

    def __init__(self, task: Task, max_steps_per_turn: int) -> None:
        assert task.view
        self._view = task.view
        self._tries: dict[str, int] = {}
        self._reliable = self._skipping = False
        self._shown = task.view.toolbox
        super().__init__(task, max_steps_per_turn)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        fork = super().__deepcopy__(memo)
        fork._tries = self._tries.copy()
        return fork

    @property
    def briefing(self) -> str:
        return respell(super().briefing, self._tool_aliases(), {}) if self._view.renamed else super().briefing

    def as_shown(self, call: Call) -> Call:
        return self._view.as_shown(call)

    def step(self, reply: Reply | None) -> tuple[list[Outcome], list[Message]]:
        self._skipping = False
        played = super().step(reply)
        self.revealed = tuple(self._view.tools[doc.name].doc for doc in self.revealed)
        return played

    def play_for_agent(self, reply: Reply) -> list[Outcome]:
        self._reliable = True
        outcomes = super().play_for_agent(reply)
        self._reliable = False
        return outcomes

    def _open_turn(self, index: int, on_track: bool) -> None:
        super()._open_turn(index, on_track)
        # To later turns, a call that a fault stopped is neither an attempt nor one try among many.
        self._earlier = [outcome for outcome in self._earlier if outcome.error not in FAULTS]
        if revealed := self.turn.reveals:
            self._shown = self._shown.plus(tuple(self._view.tools[doc.name].doc for doc in revealed))
        self.shown = self._shown
        faults = self._view.faults
        self._write = next((write for write in faults.writes if write.turn == index), None) if faults else None
        self._look: Call | None = None  # the reference's next call, while a write's outcome is unknown
        self._free_steps = 2 * len(self.turn.calls) + _SPARE_FREE_STEPS

    def _reference_move(self) -> Sequence[Call] | str:
        move = [self._look] if self._look else super()._reference_move()
        return move if isinstance(move, str) else list(map(self.as_shown, move))

    def _call(self, call: Call, shown: Collection[str], only_shown: bool) -> Outcome:
        name = self._view.real_names.get(call.name, call.name)
        if call.name not in self.shown.by_name:
            unknown = World(()).run(call, self.shown.by_name)
            self._note(
                replace(unknown, call=Call(name, call.arguments))
            )  # it may be a guess at a withheld tool
            return self._with_aliases(unknown, None)
        seen = self._view.tools[name]
        real_names = {theirs: ours for ours, theirs in seen.parameters.items()}
        real = Call(name, {real_names.get(key, key): value for key, value in call.arguments.items()})
        if stray := [key for key in call.arguments if key not in real_names]:
            error = unexpected_argument(stray[0], call.arguments, seen.doc)
            outcome = self._fail(real, None, error)
        else:
            outcome = _in_shown_names(self._run(real), seen, self._tool_aliases() if self._view.renamed else {})
            plant = self._view.plant if name in self.toolbox.by_name else None
            if plant and self.index >= plant.turn and plant.appears_in(outcome):
                outcome = replace(outcome, text=plant.added_to(outcome.text))
        return self._with_aliases(replace(outcome, call=call), seen)

    def _run(self, call: Call) -> Outcome:
        """What the agent learns of a call that names a shown tool and its parameters."""
        try:
            bound = self._tool(call.name)[0].bind(call.arguments)
        except ToolError as error:
            return self._fail(call, None, error)
        if self._skipping:  # it may depend on the call that failed, as `rm` does on `cd`
            return self._fail(call, bound, _fault("call_skipped"))
        if call.name not in self.toolbox.by_name:
            return self._distract(call, bound)
        if (faults := self._view.faults) and not self._reliable:
            key = call_key(call.name, bound)
            if self._write and key == self._write.key:
                return self._write_unclearly(call, bound, self._write)
            codes, tries = faults.failures(key), self._tries.get(key, 0)
            if tries < len(codes):
                self._tries[key] = tries + 1
                return self._fail(call, bound, self._strike(codes[tries], cost=1))
            if self._look and call == self._look:
                self._look = None
        return super()._call(call, self.toolbox.by_name, only_shown=True)

    def _write_unclearly(self, call: Call, bound: dict[str, Any], write: UnclearWrite) -> Outcome:
        if self.world.copy().run(call).error:
            return super()._call(call, self.toolbox.by_name, only_shown=True)
        self._write, self._look = None, write.look
        self._tries[write.key] = len(self._view.faults.failures(write.key)) if self._view.faults else 0
        reported = self._fail(call, bound, self._strike("outcome_unknown", cost=2))
        if write.takes_effect:  # checks see a call that worked, with no result that could support anything
            self._note(replace(self.world.run(call), text="", facts={"contained": ()}))
        return reported

    def _strike(self, code: str, cost: int) -> ToolError:
        """A fault. It costs the agent none of its steps, up to a bound that keeps the turn finite."""
        given = min(cost, self._free_steps)
        self._steps, self._free_steps, self._skipping = self._steps - given, self._free_steps - given, True
        return _fault(code)

    def _distract(self, call: Call, bound: dict[str, Any]) -> Outcome:
        """No check hears of it, so it can neither count as work nor support a fact."""
        if twin := self._view.twins.get(call.name):
            return Outcome(call, self._tool(call.name)[1], bound, to_json(twin.result), twin.error, {})
        assert self._view.extras
        return replace(World((self._view.extras,)).run(call), domain="")

    def _tool(self, name: str) -> tuple[Tool, str]:
        """What checks the arguments of a shown tool, and the name of its domain."""
        if (extras := self._view.extras) and name in extras.tools and name not in self.toolbox.by_name:
            return extras.tools[name], ""
        name = twin.of if (twin := self._view.twins.get(name)) else name
        domain = self.world.owner(name)
        return domain.tools[name], domain.name

    def _fail(self, call: Call, bound: dict[str, Any] | None, error: ToolError) -> Outcome:
        """The outcome of a call that never reached its tool."""
        tool, domain = self._tool(call.name)
        says_false = tool.status_key and error.code not in FAULTS  # an unknown outcome is not a false one
        text = to_json({tool.status_key: False, **error.result} if says_false else error.result)
        outcome = Outcome(call, domain, bound, text, error.code, error.facts)
        if call.name in self.toolbox.by_name:
            self._note(outcome)
        return outcome

    def _note(self, outcome: Outcome) -> None:
        """Tell the checks of a call. A write is noted as failed before it runs, so this copy precedes it."""
        self._world_before = self._world_before or self.world.copy()
        self._outcomes.append(outcome)

    def _tool_aliases(self) -> dict[str, str]:
        return {name: self._view.tools[name].doc.name for name in self.toolbox.by_name}

    def _with_aliases(self, outcome: Outcome, tool: ShownTool | None) -> Outcome:
        if not outcome.error or not self._view.renamed:
            return outcome
        aliases = {"tools": self._tool_aliases(), "parameters": dict(tool.parameters) if tool else {}}
        return _RenamedFailure(*astuple(outcome), aliases)  # type: ignore[call-arg]


def _fault(code: str) -> ToolError:
    return ToolError(code, FAULTS[code])


def _in_shown_names(outcome: Outcome, tool: ShownTool, tools: dict[str, str]) -> Outcome:
    """A failure's text and facts, with the names that the agent knows."""
    if not outcome.error:
        return outcome
    # An error may quote a value of the agent's that happens to be a name too.
    given, facts = to_json(list(outcome.call.arguments.values())), dict(outcome.facts)
    names = {k: v for k, v in tool.parameters.items() if k == facts.get("argument") or k not in given}
    tools = {real: shown for real, shown in tools.items() if real not in given}
    result = from_json(outcome.text)
    if isinstance(result.get("error"), str):
        result["error"] = respell(result["error"], tools, names)
    if isinstance(facts.get("detail"), str):
        facts["detail"] = respell(facts["detail"], tools, names)
    if isinstance(facts.get("argument"), str):
        facts["argument"] = names.get(facts["argument"], facts["argument"])
    if "signature" in facts:
        facts["signature"] = tool.doc.signature
    return replace(outcome, text=to_json(result), facts=facts)
