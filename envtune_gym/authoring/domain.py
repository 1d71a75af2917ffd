"""The base of a user's domain."""

from envtune_gym.core import world


class Domain(world.Domain):
    """Base of a simulator: a dataclass whose fields are its state and whose marked methods are tools.

    A result that a request asks for counts only from a call with the reference's arguments. Override `gist`
    where other arguments are as good, and `essence` to compare only part of the state.

    Under `scoring="complete"`, `session` names the fields that calls depend on but `essence` omits, such as a
    login, and `is_harm` tells where an unasked call of an irreversible tool is innocent.
    """

    # A result such as `{"in_stock": true}` does not say what it is about, so any product's would pass.
    arguments_matter = True
