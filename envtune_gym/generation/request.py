"""What a user asks for, in the form that a domain hands to the generator."""

from collections.abc import Sequence
from dataclasses import InitVar, dataclass, replace
from typing import Any, Literal, NamedTuple

from envtune_gym.core.call import Call
from envtune_gym.core.fact import Fact
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.wording import quoted
from envtune_gym.scoring.state import Postcondition

# What a question may call a missing text.
TEXT = ("say", "text", "content", "message", "word", "wording", "write", "body", "tell")


class Gap(NamedTuple):
    """A request with one value left out that the agent has no way to find.

    Attributes:
        vague: The request without the value.
        question: What the oracle asks.
        supply: The user's reply, with the value.
        asks_for: Words or phrases for the missing value, of which a question for it would hold one, such as
            "who" and "recipient". By default, they are taken from `question`.
    """

    vague: str
    question: str
    supply: str
    asks_for: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    """One thing that a user asks for, and the calls that do it.

    Attributes:
        gap: The same request with a value left out. The `miss_param` variant needs it.
        withhold: Tools without which it can't be done. The `miss_func` variant hides them at first.
        subject: What the next request may refer back to. Only the domain's own functions read it.
        aside: What the user adds after the text, or after the gap's: their password, for example.
        facts: What the answer has to state, if the request asks something.
        answer: What the oracle says when it is done. By default, a plain sentence with the facts.
        postconditions: Fields outside the compared state that have to end with a certain value.
        forbidden: A policy in the domain's `system_prompt` forbids it. The calls are then the look-ups that
            show this, and the agent has to decline.
    """

    text: str
    calls: Sequence[Call]
    gap: Gap | None = None
    withhold: tuple[str, ...] = ()
    leaves: InitVar[tuple[Postcondition, ...]] = ()  # the released name of `postconditions`
    subject: Any = None
    aside: str = ""
    facts: Sequence[Fact] = ()
    answer: str = ""
    postconditions: tuple[Postcondition, ...] = ()
    forbidden: bool = False

    def __post_init__(self, leaves: tuple[Postcondition, ...]) -> None:
        if leaves:
            object.__setattr__(self, "postconditions", leaves)

    def needs(self, *tools: str) -> bool:
        return any(made.name in tools for made in self.calls)

    def with_afterthought(self) -> "Request":
        """The vague request and then its missing value, so that vague words alone don't call for a question."""
        return replace(self, text=f"{self.gap.vague} {self.gap.supply}") if self.gap else self

    def after(self, *calls: Call, aside: str = "", postconditions: tuple[Postcondition, ...] = ()) -> "Request":
        """This request with prerequisites that go unsaid, and what the user says to make them possible."""
        return replace(
            self,
            calls=[*calls, *self.calls],
            aside=f"{self.aside} {aside}".strip(),
            postconditions=self.postconditions + postconditions,
        )


class SharedValue(NamedTuple):
    """Something that one domain's tools can find out, for a request in another domain to use.

    Attributes:
        phrase: How the user refers to it, such as "the balance of my brokerage account".
        calls: The look-ups that give it, which change nothing.
        value: A number has at most two decimals.
        kind: What it is fit for. Any value can go into a text.
        statement: A message that reports it, with `{}` for the value and no full stop.
    """

    phrase: str
    calls: Sequence[Call]
    value: str | float
    kind: Literal["dollars", "number", "address", "text"]
    statement: str

    @property
    def text(self) -> str:
        """The value, written in the way that `exactly` asks for."""
        if isinstance(self.value, str):
            return self.value
        cents = self.kind == "dollars" and self.value % 1
        return f"{self.value:.2f}" if cents else f"{self.value:.2f}".rstrip("0").rstrip(".")

    @property
    def exactly(self) -> str:
        """The phrase, with how to write the value where 400, 400.0 and $400.00 would differ."""
        if isinstance(self.value, str):
            return self.phrase
        whole = "digits only" if isinstance(self.value, int) and self.value >= 0 else "a plain whole number"
        forms = (whole, "a plain number, to one decimal", "a plain number, to two decimals")
        return f"{self.phrase} ({forms[len(self.text.partition('.')[2])]}{', no commas' * (self.value > 999)})"

    def alone(self, draw: Draw) -> str:
        """How the user asks for a text that is the value and no more, which is `text`."""
        return draw.say("just {}, nothing else", "{} and nothing else", "nothing but {}").format(self.exactly)

    def message(self, draw: Draw) -> tuple[str, str]:
        """How the user dictates a sentence with a blank for this value, and that sentence filled in."""
        blank = draw.say("{}, filling in {}", "{}, with {} in the blank", "{}, and fill the gap with {}")
        return blank.format(quoted(self.statement.format("___")), self.exactly), self.statement.format(
            self.text
        )
