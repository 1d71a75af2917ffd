"""What the kinds of request share: choosing a person, naming them, and logging in."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from envtune_gym.authoring import Call, Gap, Outcome, Postcondition, Request, Scene, TaskSetup, prerequisite
from envtune_gym.domains.messaging.tools import Messaging, Sent
from envtune_gym.domains.messaging.worlds import sample_world
from envtune_gym.generation.people import FIRST_NAMES

NEED_LOGIN = ("send_message", "delete_message", "view_messages_sent", "search_messages", "get_message_stats")
# What a question may call a missing person.
WHO = ("who", "whom", "recipient", "receiver", "colleague", "person", "name", "contact", "user", "id")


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


class MessagingScene(Scene[Messaging]):
    """A workspace in the course of a generated conversation. A request's subject is a contact's name.

    Attributes:
        just_sent: The message that the request just before ended with, if it was in this domain.
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self.own_id = self.state.users[self.user.first_name]
        self._looked_up: set[str] = set()
        self.ids_used: set[str] = set()
        self.just_sent: Sent | None = None

    def sample(self) -> Messaging:
        return sample_world(self.draw, self.user, self.level, self.padded)

    def prepare(self, request: Request) -> Request:
        if not request.needs(*NEED_LOGIN):
            return request
        if self.state.current_user:
            return request.after(postconditions=self.logged_in)
        login = prerequisite("message_login", user_id=self.own_id)
        if self.draw.chance(0.7):
            aside = self.draw.say(
                f"My workspace id is {self.own_id}.",
                f"In the workspace I'm {self.own_id}.",
                f"If you need my workspace id, it's {self.own_id}.",
                f"My user id for the workspace is {self.own_id}.",
                f"My own id in the workspace is {self.own_id}.",
                f"I use the workspace id {self.own_id}.",
            )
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
        self.just_sent = None
        if last and last.name == "send_message":
            self.just_sent = Sent(last.arguments["receiver_id"], last.arguments["message"])

    def came_up(self, name: str) -> bool:
        """Whether an earlier request was about this person."""
        return name in self._looked_up or self.state.users[name] in self.ids_used

    @property
    def logged_in(self) -> tuple[Postcondition, ...]:
        """Any id can log in, and messages don't record their sender."""
        return (Postcondition("messaging", "current_user", self.own_id),)

    def texts_to(self, user_id: str) -> list[str]:
        return [sent.text for sent in self.state.messages if sent.receiver_id == user_id]

    def contacts(self) -> list[str]:
        return [name for name in self.state.users if name != self.user.first_name]

    def contact(self, suits: Callable[[str], object] = lambda user_id: True) -> Contact | None:
        """Someone other than the user whose id `suits`."""
        names = [name for name in self.contacts() if suits(self.state.users[name])]
        return self.contact_named(self.draw.choice(names)) if names else None

    def contact_named(self, name: str) -> Contact:
        user_id = self.state.users[name]
        if name in self._looked_up:
            return Contact(name, user_id, name, [])
        if self.level == 0 or self.draw.chance(0.2):
            return Contact(name, user_id, f"{name} (id {user_id})", [])
        phrase = f"my colleague {name}" if self.level > 1 and self.draw.chance(0.2) else name
        return Contact(name, user_id, phrase, [prerequisite("get_user_id", user=name)])

    def same_contact(self) -> Contact | None:
        """Whom the request just before was about, referred to without a name."""
        if self.subject is None:
            return None
        return Contact(self.subject, self.state.users[self.subject], self._nameless(), [])

    def unnamed(
        self, to: Contact, words: Callable[..., str], suits: Callable[[str], object] = lambda user_id: True
    ) -> Gap | None:
        """The request as `words(to=...)` gives it, with a phrase that fits several people whose id `suits`."""
        first = to.name.split()[0]
        fitting = [name for name in self.contacts() if suits(self.state.users[name])]
        namesakes = [name for name in fitting if name.split()[0] == first]
        if len(namesakes) > 1 and not any(map(self.came_up, namesakes)):
            question = self.draw.choice((f"Which {first} do you mean?", f"Which {first} is that for?"))
            vague = words(to=f"my colleague {first}" if self.draw.chance(0.2) else first)
            return Gap(vague, question, self._naming(to.phrase), (*WHO, "one", first))
        return self.who_is_meant(words(to=self._nameless()), to.phrase) if len(fitting) > 1 else None

    def who_is_meant(self, vague: str, phrase: str) -> Gap | None:
        """The gap of a request that names nobody. After the opening, it could point back at someone."""
        if not self.opening:
            return None
        question = self.draw.choice(("Who do you mean?", "Which colleague is that?", "What is their name?"))
        return Gap(vague, question, self._naming(phrase), WHO)

    def now_and_then(self, gap: Gap) -> Gap | None:
        """For a gap that shows in the words. From level 2 on, most are ones that only a look shows."""
        return gap if self.level < 2 or self.draw.chance(0.35) else None

    def _nameless(self) -> str:
        return self.draw.choice(("them", "my colleague", "this person"))

    def _naming(self, phrase: str) -> str:
        wording = self.draw.say(
            "I mean {}.", "It's {}.", "That would be {}.", "Sorry, {}.", "I meant {}.", "Oh, that's {}."
        )
        return wording.format(phrase)

    def newcomer(self) -> str | None:
        """A name that nobody in the workspace has, even as a first name."""
        name = self.draw.fresh(FIRST_NAMES)
        return None if any(other.split()[0] == name for other in self.state.users) else name
