"""What the generator and the judge are told. Only the judge is shown the reference solution."""

import json
from collections.abc import Sequence

from envtune_gym.agents.driver import reply_positions
from envtune_gym.core.call import Call
from envtune_gym.core.text import Message, clip, message_text
from envtune_gym.hints.pipeline.mining import Case, Group
from envtune_gym.hints.template import Hint

_STEPS_BEFORE = 2
_MESSAGE_CHARS = 600
_DOC_CHARS = 2000

_GENERATOR = """\
You write hints for an agent that learns to call tools. A hint is shown after an error, in every task where \
that error occurs. In one or two sentences it names the cause, the broken rule or the missing prerequisite, \
and leaves the next move to the agent. It holds no name or number from the task, but may use the listed \
{placeholders}.

Choose one category:
missing_dependency: a value has to come from another call first
parameter_constraint: an argument breaks a rule
state_prerequisite: the world is not in the state that the call needs
format_mismatch: a value or the reply is written in the wrong form
unavailable_resource: what was asked for does not exist or can't be had

Reply with one JSON object, with the keys "category" and "hint"."""

_JUDGE = """\
You review a hint that an agent is shown after an error, while it learns to call tools. The hint should \
help it to see what went wrong, and leave the solving to it.

Reply with one JSON object, with these keys:
"reason": one sentence on what is good or bad about the hint, with no value from the reference solution
"leaks_solution": true if it gives away the calls or the values that solve this task, else false
"over_constrains": true if it demands one route where others would work, or states a false rule, else false
"actionable": true if it names the real cause, so that the agent can act on it, else false
"clear": true if it is short and easy to understand, else false

Two examples, for a library's tool that refused to lend a book:
The hint "A book can be lent only after the member has shown a card." gets {"reason": "It names the missing \
step and no values.", "leaks_solution": false, "over_constrains": false, "actionable": true, "clear": true}
The hint "Something went wrong." gets {"reason": "It does not say why the call failed.", "leaks_solution": \
false, "over_constrains": false, "actionable": false, "clear": true}"""


def ask_for_draft(group: Group, examples: Sequence[tuple[str, Hint]]) -> list[Message]:
    shown = (f"For {code}: {as_reply(hint.category, hint.hint)}" for code, hint in examples)
    facts = group.cases[0].facts
    placeholders = [
        f"{{{name}{'?' * (name in group.optional_facts)}}}, here {clip(json.dumps(facts.get(name)), 80)}"
        for name in sorted(group.facts | group.optional_facts)
    ]
    parts = (
        "Hints for other errors, as examples:\n" + "\n".join(shown),
        _failure(group),
        f"Placeholders: {'; '.join(placeholders) or 'none'}",
        f"The error's code is {group.kind.error}. Work out from the last tool message why the call failed, "
        'and write the hint that says so. Reply with JSON alone: {"category": "...", "hint": "..."}',
    )
    return [Message(role="system", content=_GENERATOR), Message(role="user", content="\n\n".join(parts))]


def send_back(reply: str, reason: str) -> list[Message]:
    again = f"That was rejected: {reason}\nWrite a different hint, as one JSON object."
    return [Message(role="assistant", content=reply or "(nothing)"), Message(role="user", content=again)]


def ask_for_verdict(group: Group, hint: Hint, reference: Sequence[Call]) -> list[Message]:
    calls = ", ".join(f"{call.name} {json.dumps(call.arguments)}" for call in reference)
    solution = clip(calls, _DOC_CHARS) or "to call nothing"
    parts = (
        _failure(group),
        f"The reference solution, which the agent must not be told: {solution}",
        f"The hint's template: {hint.hint}\nAs the agent would see it: {hint.fill(group.cases[0].facts)}",
        "Give your verdict as JSON, with reason, leaks_solution, over_constrains, actionable and clear.",
    )
    return [Message(role="system", content=_JUDGE), Message(role="user", content="\n\n".join(parts))]


def as_reply(category: str, hint: str) -> str:
    return json.dumps({"category": category, "hint": hint}, ensure_ascii=False)


def _failure(group: Group) -> str:
    case = group.cases[0]
    docs = case.tool_docs
    text = f"The agent's tools: {', '.join(docs)}\n"
    if group.kind.tool in docs:
        text += f"The one that failed: {clip(docs[group.kind.tool], _DOC_CHARS)}\n"
    return f"{text}\nWhat happened:\n{_trajectory(case)}"


def _trajectory(case: Case) -> str:
    """The turn's request, and its last steps up to the failure. Any hints in the log are taken out."""
    messages, steps = case.episode.messages, case.episode.steps
    replies = reply_positions(messages, len(steps))
    opening = next(index for index, step in enumerate(steps) if step.turn == case.turn)
    start = replies[max(opening, case.step - _STEPS_BEFORE)]
    end = replies[case.step] + 1 + len(steps[case.step].calls or steps[case.step].reply_errors)
    lines = []
    for message in [messages[replies[opening] - 1 if opening else 1], *messages[start:end]]:
        text = message_text(message)
        text = text if message["role"] == "assistant" else text.partition("\nHint: ")[0]
        lines.append(f"{message['role']}: {clip(text, _MESSAGE_CHARS)}")
    return "\n".join(lines)
