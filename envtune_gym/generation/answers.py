"""What the oracle says where a request brings no answer of its own."""

from collections.abc import Sequence

from envtune_gym.core.fact import Fact
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.wording import listing, sentence

_DONE = (
    "That's done.",
    "I've taken care of it.",
    "All done.",
    "It's done, as you asked.",
    "That went through.",
)
_SORRY = ("", "Sorry, ", "I'm afraid ", "Unfortunately, ")
_CANNOT = (
    "I have no tool that can do that.",
    "I can't do that with the tools that I have.",
    "none of my tools can do that, so I've changed nothing.",
    "that isn't possible with my current tools.",
    "I'm unable to do this, as the tool for it is missing.",
    "I don't have a way to do that right now.",
)


def plain_answer(facts: Sequence[Fact], draw: Draw) -> str:
    return " ".join(_state(fact, draw) for fact in facts) or draw.choice(_DONE)


def refusal(draw: Draw) -> str:
    return sentence(draw.choice(_SORRY) + draw.choice(_CANNOT))


def _state(fact: Fact, draw: Draw) -> str:
    value = fact.value
    if isinstance(value, bool):
        about = f", {'' if value else 'not '}{fact.about[0]}" if fact.about else ""
        return f"{'Yes' if value else 'No'}{about}."
    if value == ():
        return "There are none."
    text = listing(value) if isinstance(value, tuple) else value
    if fact.about:
        return sentence(f"{fact.about[0]}: {text}.")
    return draw.choice(("It is {}.", "The answer is {}.", "That would be {}.")).format(text)
