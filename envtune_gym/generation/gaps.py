"""What a request may leave out, how the oracle asks for it, and how the user replies."""

from collections.abc import Sequence
from typing import NamedTuple

from envtune_gym.generation.draw import Draw
from envtune_gym.generation.request import TEXT, Gap

# Replies that say which thing is meant. The second set also reads well straight after the vague request.
CLARIFICATIONS = ("I mean {}.", "It's {}.", "That would be {}.", "Sorry, {}.", "Ah, {}.", "Oh, that's {}.")
AFTERTHOUGHTS = ("I mean {}.", "It's {}.", "I'm thinking of {}.", "I'm talking about {}.", "That'd be {}.")


class GapTemplate(NamedTuple):
    """One kind of missing value, such as a file's name.

    Attributes:
        questions: The ways in which the oracle asks for it.
        replies: The ways in which the user gives it, each with `{}` for the value.
        asks_for: See `Gap`.
    """

    questions: Sequence[str]
    replies: Sequence[str]
    asks_for: Sequence[str]

    def gap(self, draw: Draw, vague: str, value: object, also_asks_for: Sequence[str] = ()) -> Gap:
        """The gap of the request `vague`, which lacks `value`."""
        question, reply = draw.choice(self.questions), draw.say(*self.replies)
        return Gap(vague, question, reply.format(value), (*self.asks_for, *also_asks_for))

    def detail(self, phrase: str, vague: str | None, value: object = None, *also_asks_for: str) -> "Detail":
        """A `phrase` that `miss_param` may replace by `vague`. The reply gives `value`, or else the phrase."""
        return Detail(phrase, vague, self, phrase if value is None else value, also_asks_for)


class Detail(NamedTuple):
    """A phrase that `miss_param` may leave out. In an f-string, it is an optional part of the wording.

    Attributes:
        vague: What the user says in its place. None if they can't leave it out, as the agent could tell.
    """

    phrase: str
    vague: str | None
    template: GapTemplate
    value: object
    also_asks_for: Sequence[str]

    def __str__(self) -> str:
        return self.phrase if self.vague is None else f"[{self.phrase}|{self.vague}]"


MISSING_TEXT = GapTemplate(
    questions=("What should it say?", "What text would you like me to use?", "How should I word it?"),
    replies=('It should say "{}".', 'Write "{}".', 'The text is "{}".', 'Go with "{}".'),
    asks_for=TEXT,
)
PASSWORD = GapTemplate(
    questions=("What is your password?", "Could you give me your password?"),
    replies=("The password is {}.", "Use the password {}.", "My password is {}."),
    asks_for=("password", "passcode", "passphrase", "credentials"),
)
