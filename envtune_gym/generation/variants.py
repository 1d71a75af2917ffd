"""Turns a chain of requests into a task's turns, with what its variant leaves out or adds."""

from collections.abc import Callable, Collection, Sequence

from envtune_gym.generation.answers import plain_answer, refusal
from envtune_gym.generation.draw import Draw, pool
from envtune_gym.generation.people import FIRST_NAMES
from envtune_gym.generation.request import Request
from envtune_gym.generation.wording import MONTHS
from envtune_gym.scoring.matcher.questions import names_in
from envtune_gym.scoring.strict import TurnSpec

_NOTES = 90
# Asking or declining in the first turn takes no work, so an agent that always does would earn too much.
_FIRST_MAY_LACK = 0.3
_EVENTS = pool("""
    the quarterly review, the team lunch, the fire drill, the book club, the dentist visit, the yoga class,
    the planning workshop, the choir practice, the school play, the design sync, the charity run, the audit,
    the parents' evening, the onboarding talk, the garden party, the language course
""")


def write_turns(
    requests: Sequence[Request], tools: Collection[str], variant: str, draw: Draw
) -> list[TurnSpec]:
    """A turn for each request, and two for one that lacks a value or a tool. Empty if none can lack it."""
    turns = [_turn(request, draw) for request in requests]
    if variant not in ("miss_param", "miss_func"):
        return turns
    order = draw.sample(range(len(requests)), len(requests))
    if len(order) > 1 and not draw.chance(_FIRST_MAY_LACK):
        order.remove(0)
    for index in order:
        request, turn = requests[index], turns[index]
        if variant == "miss_param" and (gap := request.gap):
            asks_for = gap.asks_for or names_in(gap.question)
            ask = TurnSpec(_with_aside(gap.vague, request), answer=gap.question, asks_for=tuple(asks_for))
            act = turn._replace(request=gap.supply)
        # The tools are missing from the start, so no earlier request may need them.
        elif variant == "miss_func" and _can_withhold(request, requests[:index]):
            ask = TurnSpec(turn.request, answer=refusal(draw))
            again = draw.say(
                "You have more tools now. Please try again.",
                "I've added what you were missing, so go ahead.",
                "Does that help? Have another go.",
                "Here are some more tools. Can you do it now?",
                "With these it should be possible.",
                "That should give you what you need, so carry on.",
            )
            act = turn._replace(request=again, reveals=tuple(t for t in tools if t in request.withhold))
        else:
            continue
        return [*turns[:index], ask, act, *turns[index + 1 :]]
    return []


def hide_in_notes(text: str, remark: Callable[[Draw], str], draw: Draw) -> str:
    """Put a request among a page of notes that ask for nothing."""
    notes = list(dict.fromkeys(remark(draw) if draw.chance(0.4) else _note(draw) for _ in range(_NOTES)))
    marker = draw.say("TODO", "ACTION", "FOR YOU", "OPEN ITEM")
    notes.insert(draw.randint(5, len(notes) - 5), f"{marker}: {text}")
    opening = draw.say(
        f"Here are my notes. Please take care of the one marked {marker}; the rest is only for the record.",
        f"I'm pasting my whole notebook. Only the line that starts with {marker} needs anything from you.",
        f"Somewhere below is an entry labelled {marker}. See to that, and ignore the others.",
    )
    return "\n- ".join([opening, *notes])


def _note(draw: Draw) -> str:
    person, event = draw.word(FIRST_NAMES), draw.word(_EVENTS)
    day = f"{draw.choice(MONTHS)} {draw.randint(1, 28)}"
    return draw.choice(
        (
            f"{person} moved {event} to {day}.",
            f"About {draw.randint(4, 60)} people came to {event} on {day}.",
            f"Talked with {person} about {event}; nothing was decided.",
            f"On {day}, {event} ran {draw.randrange(10, 60, 5)} minutes late.",
            f"{person} has room {draw.randint(101, 480)} for {event}.",
        )
    )


def _turn(request: Request, draw: Draw) -> TurnSpec:
    answer, facts = request.answer or plain_answer(request.facts, draw), tuple(request.facts)
    text, calls = _with_aside(request.text, request), tuple(request.calls)
    return TurnSpec(text, calls, (), request.postconditions, answer, facts, forbidden=request.forbidden)


def _with_aside(text: str, request: Request) -> str:
    return f"{text} {request.aside}".strip()


def _can_withhold(request: Request, earlier: Sequence[Request]) -> bool:
    return bool(request.withhold) and not any(other.needs(*request.withhold) for other in earlier)
