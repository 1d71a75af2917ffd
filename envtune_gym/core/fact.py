"""What a request asks to be told."""

from msgspec import Struct
from msgspec.structs import force_setattr

from envtune_gym.core.call import Call


class Fact(Struct, frozen=True):
    """Something that the answer has to state.

    Attributes:
        value: A number, a text, a tuple of those that all have to be stated, or a yes or no.
            An empty tuple is stated by saying that there are none.
        about: Words that an answer would label the value with, such as "lines" or "balance". They tell it from
            the answer's other numbers. For a yes or no, phrases that are true for yes, such as "logged in".
        also: Other ways to write a text, or other numbers that are as right, as in another unit.
        rivals: Wrong values that an agent may have seen, such as those of other records. Stating one fails.
            For a yes or no, phrases that are true for no, such as "logged out".
        sources: Other calls whose results let the agent work the value out, as reading a file gives its
            length. Each is tried on its own, after the reference calls.
        exact: A number may not be rounded, or a tuple has to be stated in order.
    """

    value: bool | int | float | str | tuple[int | float | str, ...]
    about: tuple[str, ...] = ()
    also: tuple[int | float | str, ...] = ()
    rivals: tuple[int | float | str, ...] = ()
    sources: tuple[Call, ...] = ()
    exact: bool = False

    def __post_init__(self) -> None:
        """Accept a list, or a single item, in place of a tuple."""
        if isinstance(self.value, list):
            force_setattr(self, "value", tuple(self.value))
        for name in ("about", "also", "rivals", "sources"):
            given = getattr(self, name)
            if type(given) is not tuple:
                lone = isinstance(given, str | int | float | Call)
                force_setattr(self, name, (given,) if lone else tuple(given))
