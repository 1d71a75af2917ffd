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
        value = self.value
        return value if isinstance(value, str) else str(int(value) if value == int(value) else value)

    @property
    def exactly(self) -> str:
        """The phrase, with how to write the value where 400, 400.0 and 400.00 would differ."""
        if isinstance(self.value, str):
            return self.phrase
        return f"{self.phrase} (plain digits, no needless decimals)"

    def message(self, draw: Draw) -> tuple[str, str]:
        """How the user dictates a text that reports this value, and that text."""
        template = quoted(self.statement.format("<value>"))
        dictated = draw.say(
            f"{template}, with <value> replaced by {self.exactly}",
            f"{template}, where <value> is {self.exactly}",
            f"{template}, putting {self.exactly} in place of <value>",
        )
        return dictated, self.statement.format(self.text)
