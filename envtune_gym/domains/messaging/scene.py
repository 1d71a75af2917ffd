"""Helpers for the request functions: picking a person, referring to them, and logging in."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from envtune_gym.authoring import Call, Outcome, Postcondition, Request, Scene, TaskSetup, call, prerequisite
from envtune_gym.domains.messaging.initial_state import sample_state
from envtune_gym.domains.messaging.requests import gaps
from envtune_gym.domains.messaging.tools import Messaging
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.people import FIRST_NAMES
from envtune_gym.generation.phrasing import with_slip
from envtune_gym.generation.scene import require

NEED_LOGIN = ("send_message", "delete_message", "view_messages_sent", "search_messages", "get_message_stats")
_NAMELESS = ("them", "my colleague", "that colleague")


class Contact(NamedTuple):
    """Someone that a request is about.

    Attributes:
        phrase: How the user refers to them.
        look_up: The call that finds their id, unless it is known already.
    """

    name: str
    id: str
    phrase: str
    look_up: list[Call]

    def send(self, text: str) -> Call:
        return call("send_message", receiver_id=self.id, message=text)


class MessagingScene(Scene[Messaging]):
    """The workspace while a task is generated. A request's subject is a contact's name.

    Attributes:
        ids_used: The ids of those to whom a request has sent a message, or deleted one.
        just_sent: The text that the previous request ended by sending, if it sent no other.
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self.own_id = self.state.users[self.user.first_name]
        self._looked_up: set[str] = set()
        self.ids_used: set[str] = set()
        self.just_sent: str | None = None

    def sample(self) -> Messaging:
        return sample_state(self.draw, self.user, self.level, self.padded)

    def prepare(self, request: Request) -> Request:
        """Add a login where one is needed. The user gives their id, or their name to look it up by."""
        if not request.needs(*NEED_LOGIN):
            return request
        if self.state.current_user:
            return request.after(postconditions=self.logged_in)
        login = prerequisite("message_login", user_id=self.own_id)
        if self.draw.chance(0.7):
            aside = self.draw.say(
                "My workspace id is {}.",
                "I'm {} in the workspace.",
                "If you need my workspace id, it's {}.",
                "I log in to the workspace as {}.",
            ).format(self.own_id)
            return request.after(login, aside=aside, postconditions=self.logged_in)
        look_up = prerequisite("get_user_id", user=self.user.first_name)
        aside = self.draw.say(
            "My name in the workspace is {}.", "The workspace has me down as {}.", "My workspace name is {}."
        ).format(self.user.first_name)
        return request.after(look_up, login, aside=aside, postconditions=self.logged_in)

    def note(self, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            self.ids_used.add(outcome.call.arguments.get("receiver_id", ""))
            if outcome.call.name in ("get_user_id", "add_contact"):
                self._looked_up.update(outcome.call.arguments.values())
        last = outcomes[-1].call if outcomes else None
        texts = {o.call.arguments["message"] for o in outcomes if o.call.name == "send_message"}
        self.just_sent = texts.pop() if last and last.name == "send_message" and len(texts) == 1 else None

    def was_mentioned(self, name: str) -> bool:
        """Whether an earlier request was about this person."""
        return name in self._looked_up or self.state.users[name] in self.ids_used

    @property
    def logged_in(self) -> tuple[Postcondition, ...]:
        """Requires the user's own login. Any id can log in, and a message does not record its sender."""
        return (Postcondition("messaging", "current_user", self.own_id),)

    def texts_to(self, user_id: str) -> list[str]:
        return [sent.text for sent in self.state.messages if sent.receiver_id == user_id]

    def contacts(self, suits: Callable[[str], object] = lambda user_id: True) -> list[str]:
        return [name for name, user_id in self.state.users.items() if user_id != self.own_id and suits(user_id)]

    def pick_contact(self, suits: Callable[[str], object] = lambda user_id: True) -> Contact:
        """A random person, other than the user, whose id `suits`."""
        return self.contact_named(self.pick(self.contacts(suits)))

    def contact_named(self, name: str) -> Contact:
        user_id = self.state.users[name]
        if name in self._looked_up:
            return Contact(name, user_id, name, [])
        if self.level == 0 or self.draw.chance(0.2):
            return Contact(name, user_id, f"{name} (id {user_id})", [])
        phrase = f"my colleague {name}" if self.level > 1 and self.draw.chance(0.2) else name
        return Contact(name, user_id, phrase, [prerequisite("get_user_id", user=name)])

    def previous_contact(self) -> Contact:
        """The person that the previous request was about, referred to as "them" or the like."""
        phrase = self.pick([own for own in _NAMELESS if own != "my colleague"])  # who might be anyone
        return Contact(require(self.subject), self.state.users[self.subject], phrase, [])

    def who(self, to: Contact, suits: Callable[[str], object] = lambda user_id: True) -> Detail:
        """The words for a person. `miss_param` may put some that fit several people whose id `suits`."""
        first, fitting = to.name.split()[0], self.contacts(suits)
        namesakes = [name for name in fitting if name.split()[0] == first]
        if len(namesakes) > 1 and not any(map(self.was_mentioned, namesakes)):
            questions = (f"Which {first} do you mean?", f"Which {first} is that for?")
            vague = f"my colleague {first}" if self.draw.chance(0.2) else first
            return gaps.PERSON._replace(questions=questions).detail(to.phrase, vague, None, "one", first)
        others = [name for name in fitting if " " not in name and name != to.name and to.phrase == to.name]
        phrase = with_slip(self, to.phrase, self.pick(others)) if others else to.phrase
        # After the opening, words without a name could refer back to someone.
        nameless = self.pick(_NAMELESS) if self.opening and fitting[1:] else None
        return gaps.PERSON.detail(phrase, nameless, to.phrase)

    def sometimes(self, detail: Detail) -> Detail:
        """From level 2 on, it is seldom left out, in favour of gaps that the agent has to look to notice."""
        return detail if self.level < 2 or self.draw.chance(0.35) else detail._replace(vague=None)

    def new_name(self) -> str:
        """A name that nobody in the workspace has, even as a first name."""
        name = self.draw.fresh(FIRST_NAMES)
        require(all(other.split()[0] != name for other in self.state.users))
        return name
