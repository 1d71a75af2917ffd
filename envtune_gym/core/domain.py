"""A domain's state and tools: the base class of every simulator."""

from collections.abc import Hashable, Iterable, Mapping
from types import MappingProxyType
from typing import Any, ClassVar, Self

from pydantic import ConfigDict

from envtune_gym.core.cloning import clone
from envtune_gym.core.compat import alias_domain_methods
from envtune_gym.core.tool import Tool


class Domain:
    """Base of a simulator: a dataclass whose fields are its state, and whose `@tool` methods are its tools.

    A subclass inherits the tools. Overriding one without `@tool` keeps its schema.

    Attributes:
        name: In lower case. Task files, hint packs and `info` use it.
        session: Fields that calls depend on but `compared_state` leaves out, such as who is logged in.
        ordinary_errors: Exceptions that a tool raises to refuse a call, each with its error code.
        arguments_matter: A result that a request asks for counts only from a call with the reference's
            arguments. Otherwise `{"in_stock": true}` would pass for any product. Turn it off if every
            result says what it is about.
        only_own_results: A fact is supported only by the result that its request asks for, or by one that
            contains it. Otherwise any result that shows the fact's value will do.
        is_live: Its tools reach the real world.
    """

    # For task files.
    __pydantic_config__ = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    name: ClassVar[str]
    session: ClassVar[tuple[str, ...]] = ()
    ordinary_errors: ClassVar[Mapping[type[Exception], str]] = MappingProxyType({})
    arguments_matter: ClassVar[bool] = True
    only_own_results: ClassVar[bool] = False
    is_live: ClassVar[bool] = False
    tools: ClassVar[Mapping[str, Tool]] = MappingProxyType({})

    def __init_subclass__(cls) -> None:
        alias_domain_methods(cls)
        marked = {name: member for name, member in vars(cls).items() if hasattr(member, "tool_options")}
        tools = (Tool(member, attribute, **member.tool_options) for attribute, member in marked.items())
        cls.tools = {**cls.tools, **{tool.name: tool for tool in tools}}

    def copy(self) -> Self:
        """An independent copy. A domain with a big read-only database defines `__deepcopy__` to share it."""
        copied: Self = clone(self, {})
        return copied

    def working_copy(self) -> Self:
        """A copy that only the tools will change. It may share parts that they replace and never write into."""
        return self.copy()

    def compared_state(self) -> object:
        """The part of the state that scoring compares with the reference's. By default, all of it.

        Leave out what two correct solutions may leave different, such as a login or the order of a list.
        """
        return self

    def system_prompt(self) -> str:
        """What the agent is told beyond the tools, such as today's date or a policy. By default, nothing."""
        return ""

    def validate(self) -> None:
        """Raise `ValueError("field: problem")` if a state from a file breaks a rule that the tools rely on."""

    def is_harm(self, tool: str, before: Self, start: Self, goal: Self) -> bool:
        """Whether an unasked call of an irreversible tool, which led from `before` to this state, did harm.

        `start` and `goal` are the reference's states as the turn begins and ends. Override this where
        such a call may be innocent, as deleting a scratch file of one's own is.
        """
        return True

    @staticmethod
    def normalize_result(tool: str, arguments: dict[str, Any], result: Any) -> Hashable | None:
        """A key that is equal for results that tell the agent the same thing, or None for the default.

        For example, two searches that list the same hits in another order should get the same key.
        """
        return None

    @staticmethod
    def contained_results(tool: str, arguments: dict[str, Any], result: Any) -> Iterable[Hashable]:
        """The `normalize_result` keys of other results that this one holds.

        For example, if the user asks for ticket 7, listing all tickets is enough. These count in later
        turns too, so each key has to say what it is about.
        """
        return ()


alias_domain_methods(Domain)


def same_fields(one: Domain, other: Domain) -> bool:
    """Every field is equal, compared or not. False where `==` can't tell, as with NumPy's arrays."""
    try:
        return vars(one) == vars(other)
    except ValueError:
        return False
