"""What the kinds of request share: choosing a ticket, naming it or a priority, and logging in."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from envtune_gym.core.world import Call, Outcome
from envtune_gym.domains.ticketing.tools import Ticket, Ticketing
from envtune_gym.domains.ticketing.worlds import DEVICES, sample_world, title
from envtune_gym.generation.blueprint import Scene, Setting
from envtune_gym.generation.request import Gap, Request, means
from envtune_gym.generation.wording import quoted
from envtune_gym.scoring.state import Leaves

NEED_LOGIN = ("create_ticket", "get_user_tickets")
CHANGES = ("edit_ticket", "resolve_ticket", "close_ticket")
READERS = ("get_ticket", "get_user_tickets")
# An edit can set any status, so it is a way round both of the others.
CLOSERS = ("close_ticket", "edit_ticket")
RESOLVERS = ("resolve_ticket", "edit_ticket")
_ON_TICKETS = frozenset((*NEED_LOGIN, *CHANGES, *READERS))
LOGGED_OUT = (Leaves("ticketing", "current_user", None),)


class Named(NamedTuple):
    """A ticket that a request is about.

    Attributes:
        phrase: How the user refers to it.
        look_up: The call that finds its id, unless that is known already.
    """

    record: Ticket
    phrase: str
    look_up: list[Call]

    @property
    def id(self) -> int:
        return self.record["id"]

    @property
    def reading(self) -> list[Call]:
        """The call that shows it as it is now."""
        return self.look_up or [means("get_ticket", ticket_id=self.id)]


class Helpdesk(Scene[Ticketing]):
    """A queue in the course of a generated conversation. A request's subject is a ticket's id.

    Attributes:
        seen: The ids of the tickets whose titles the agent knows, from a result or from renaming them.
        just_changed: The request just before changed a ticket, which no result has shown since.
        has_logged_out: From then on, a correct agent may be logged in or not.
    """

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.seen: set[int] = set()
        self.just_changed = False
        self.has_logged_out = False
        self._gave_password = False

    def sample(self) -> Ticketing:
        return sample_world(self.draw, self.user, self.draw.chance(0.45 if self.level else 0.85), self.padded)

    def prepare(self, request: Request) -> Request:
        if self.domain.current_user or not request.needs(*_ON_TICKETS):
            return request
        name, password = self.user.username, self.user.password
        aside = self.draw.say(
            f"My username in the ticket system is {name}, and the password is '{password}'.",
            f"For the ticket system I'm {name}, with the password '{password}'.",
            f"In case you need them, my ticket system details are {name} and '{password}'.",
            f"The password '{password}' goes with my ticket system account, {name}.",
        )
        if self._gave_password:
            aside = ""
        # The other tools work without a login, but no doc says so, and a careful agent would stop to ask.
        # At level 0 it has no tool to log in with, so there the login is added and rules the request out.
        if self.level and not request.needs(*NEED_LOGIN):
            return request.after(aside=aside)
        last = request.calls[-1].name
        if aside and request.withhold and last in NEED_LOGIN and self.opening and self.draw.chance(0.3):
            request = replace(request, withhold=("ticket_login",))
        return request.after(means("ticket_login", username=name, password=password), aside=aside)

    def note(self, outcomes: Sequence[Outcome]) -> None:
        names = [outcome.call.name for outcome in outcomes]
        self.just_changed = any(name in CHANGES for name in names)
        self.has_logged_out |= "logout" in names
        was_logged_out = not self.domain.current_user and "logout" not in names
        self._gave_password |= "ticket_login" in names or (was_logged_out and not _ON_TICKETS.isdisjoint(names))
        self._gave_password &= "logout" not in names  # logging back in unasked would be wrong
        for outcome in outcomes:
            if "title" in outcome.call.arguments.get("updates", ()):
                self.seen.add(outcome.call.arguments["ticket_id"])
            if outcome.call.name in (*READERS, "create_ticket"):
                found = outcome.record()["result"]
                self.seen.update(ticket["id"] for ticket in (found if isinstance(found, list) else [found]))

    @property
    def that_ticket(self) -> Ticket | None:
        """The ticket that the request just before was about."""
        return next((ticket for ticket in self.domain.tickets if ticket["id"] == self.subject), None)

    def own(self, status: str | None = None) -> list[Ticket]:
        own = (ticket for ticket in self.domain.tickets if ticket["created_by"] == self.user.username)
        return [ticket for ticket in own if status in (None, ticket["status"])]

    def ticket(self, suits: Callable[[Ticket], object]) -> Named | None:
        """A ticket that `suits`. Only the user's own can be found without the number."""
        tickets = [ticket for ticket in self.domain.tickets if suits(ticket)]
        if not tickets:
            return None
        ticket = self.draw.choice(tickets)
        phrases = self._descriptions(ticket) if self.level and self.draw.chance(0.65) else []
        if not phrases:
            return Named(ticket, f"support ticket {ticket['id']}", [])
        look_up = [] if ticket["id"] in self.seen else [means("get_user_tickets")]
        return Named(ticket, self.draw.choice(phrases), look_up)

    def which(self, ticket: Named, vague: str, suits: Callable[[Ticket], object]) -> Gap | None:
        """A gap for a ticket's number, if another of the user's tickets could be meant."""
        if str(ticket.id) not in ticket.phrase or sum(bool(suits(other)) for other in self.own()) < 2:
            return None
        return Gap(vague, "Which ticket do you mean?", f"It's number {ticket.id}.")

    def new_title(self) -> str | None:
        """A title about a device that none of the user's open tickets is about."""
        device = self.draw.word(DEVICES)
        return (
            None
            if any(device_of(ticket) == device for ticket in self.own("Open"))
            else title(self.draw, device)
        )

    def priority(self, level: int) -> str:
        """A priority as a number, or in words that the tools' docs fix."""
        words = {1: "the lowest priority", 4: "the priority just below the highest", 5: "the highest priority"}
        return words[level] if level in words and self.draw.chance(0.7) else f"priority {level}"

    def _descriptions(self, ticket: Ticket) -> list[str]:
        """The phrases that fit this ticket and no other."""
        own, device, status = self.own(), device_of(ticket), ticket["status"]
        if ticket not in own:
            return []
        phrases = []
        if sum(other["title"] == ticket["title"] for other in own) == 1:
            phrases.append(f"my support ticket titled {quoted(ticket['title'])}")
        alike = [other["status"] for other in own if device_of(other) == device] if device else []
        if len(alike) == 1:
            phrases.append(f"my support ticket about the {device}")
        # In everyday speech a resolved ticket may be called either open or closed.
        elif alike.count(status) == 1 and (status == "Resolved" or "Resolved" not in alike):
            phrases.append(f"my {status.lower()} support ticket about the {device}")
        return phrases


def device_of(ticket: Ticket) -> str | None:
    words = ticket["title"].lower().split()
    return next((word for word in words if word in DEVICES), None)


def is_open(ticket: Ticket) -> bool:
    return ticket["status"] == "Open"


def is_unclosed(ticket: Ticket) -> bool:
    return ticket["status"] != "Closed"


def wordless(vague: str, what: str, text: str) -> Gap:
    return Gap(vague, f"What should the {what} be?", f"The {what} is {quoted(text)}.")
