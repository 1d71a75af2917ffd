"""What a customer knows and wants. They don't know what is wrong."""

from typing import Literal, NamedTuple, TypeAlias

Complaint: TypeAlias = Literal["service", "data", "mms"]


class Profile(NamedTuple):
    """A customer's details, used by the scripted customer and in a chat model's prompt.

    Attributes:
        location: Where they are, such as "abroad in Peru" or "at home".
        extra_gb: How much data they will buy, if theirs has run out.
        symptom: The complaint in their own words, which they open with.
        wish: The key in `obstacles.OBSTACLES` of something that they insist on, if any.
        literal: They leave every decision to the agent, and stay to hear its last word.
    """

    name: str
    phone_number: str
    date_of_birth: str
    location: str
    extra_gb: float
    complaint: Complaint
    symptom: str
    wish: str = ""
    literal: bool = False
