"""What the kinds of request share: choosing a ticket, naming it or a priority, and logging in."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from envtune_gym.authoring import Call, Gap, Outcome, Postcondition, Request, Scene, TaskSetup, prerequisite
from envtune_gym.domains.ticketing import gaps
from envtune_gym.domains.ticketing.tools import Ticket, Ticketing
from envtune_gym.domains.ticketing.worlds import DEVICES, sample_world, title
from envtune_gym.generation.wording import listing, quoted

NEED_LOGIN = ("create_ticket", "get_user_tickets")
CHANGES = ("edit_ticket", "resolve_ticket", "close_ticket")
READERS = ("get_ticket", "get_user_tickets")
# An edit can set any status, so it is a way round both of the others.
CLOSERS = ("close_ticket", "edit_ticket")
RESOLVERS = ("resolve_ticket", "edit_ticket")
_ON_TICKETS = frozenset((*NEED_LOGIN, *CHANGES, *READERS))
LOGGED_OUT = (Postcondition("ticketing", "current_user", None),)
# Said both of the ticket just discussed, and before any has been.
_THE_TICKET = ("the support ticket", "that support ticket", "that ticket")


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
        return self.look_up or [prerequisite("get_ticket", ticket_id=self.id)]


class TicketScene(Scene[Ticketing]):
    """A queue in the course of a generated conversation. A request's subject is a ticket's id.

    Attributes:
        seen: The ids of the tickets whose titles the agent knows, from a result or from renaming them.
        discussed: The ids of the tickets that a request may have been about.
        just_changed: The request just before changed a ticket, which no result has shown since.
        has_logged_out: From then on, a correct agent may be logged in or not.
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self.seen: set[int] = set()
        self.discussed: set[int] = set()
        self.just_changed = False
        self.has_logged_out = False
        self._gave_password = False

    def sample(self) -> Ticketing:
        return sample_world(self.draw, self.user, self.draw.chance(0.45 if self.level else 0.9), self.padded)

    def prepare(self, request: Request) -> Request:
        if self.state.current_user or not request.needs(*_ON_TICKETS):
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
        return request.after(prerequisite("ticket_login", username=name, password=password), aside=aside)

    def note(self, outcomes: Sequence[Outcome]) -> None:
        names = [outcome.call.name for outcome in outcomes]
        self.just_changed = any(name in CHANGES for name in names)
        self.has_logged_out |= "logout" in names
        was_logged_out = not self.state.current_user and "logout" not in names
        self._gave_password |= "ticket_login" in names or (was_logged_out and not _ON_TICKETS.isdisjoint(names))
        self._gave_password &= "logout" not in names  # logging back in unasked would be wrong
        for outcome in outcomes:
            if "title" in outcome.call.arguments.get("updates", ()):
                self.seen.add(outcome.call.arguments["ticket_id"])
            if outcome.call.name in (*READERS, "create_ticket"):
                found = outcome.record()["result"]
                self.seen.update(ticket["id"] for ticket in (found if isinstance(found, list) else [found]))
        named = [
            outcome.call.arguments["ticket_id"] for outcome in outcomes if "ticket_id" in outcome.call.arguments
        ]
        if "create_ticket" in names:
            named.append(self.state.tickets[-1]["id"])
        # A list that served another call may have singled out any ticket, and so may a list by status.
        if any(
            o.call.name == "get_user_tickets" and (o.call.prerequisite or o.call.arguments) for o in outcomes
        ):
            named = named or [ticket["id"] for ticket in self.own()]
        self.discussed.update(named)

    @property
    def that_ticket(self) -> Ticket | None:
        """The ticket that the request just before was about."""
        return next((ticket for ticket in self.state.tickets if ticket["id"] == self.subject), None)

    def same_ticket(self, suits: Callable[[Ticket], object]) -> Named | None:
        """`that_ticket`, if it `suits`."""
        ticket = self.that_ticket
        return Named(ticket, self.draw.choice(_THE_TICKET), []) if ticket and suits(ticket) else None

    def own(self, status: str | None = None) -> list[Ticket]:
        own = (ticket for ticket in self.state.tickets if ticket["created_by"] == self.user.username)
        return [ticket for ticket in own if status in (None, ticket["status"])]

    def ticket(self, suits: Callable[[Ticket], object]) -> Named | None:
        """A ticket that `suits`. Only the user's own can be found without the number."""
        if self.draw.chance(0.4) and (same := self.same_ticket(suits)):
            return same
        tickets = [ticket for ticket in self.state.tickets if suits(ticket)]
        if not tickets:
            return None
        ticket = self.draw.choice(tickets)
        phrases = self._descriptions(ticket) if self.level and self.draw.chance(0.8) else []
        if not phrases:
            return Named(ticket, f"support ticket {ticket['id']}", [])
        look_up = [] if ticket["id"] in self.seen else [prerequisite("get_user_tickets")]
        return Named(ticket, self.draw.choice(phrases), look_up)

    def which(
        self,
        ticket: Named,
        worded: Callable[[str], str],
        suits: Callable[[Ticket], object],
        *,
        by_device: bool = True,
    ) -> Gap | None:
        """None unless a phrase fits several tickets that suit, none of which has come up.

        Args:
            worded: Puts the phrase in the request.
            by_device: The phrase may fit as few as two. That won't do where showing both would be fair.
        """
        device, own = device_of(ticket.record), self.own()
        alike = [other for other in own if device_of(other) == device]
        if by_device and ticket.record in alike and self._are_rivals(alike, suits):
            phrase = self._about(device)
        elif not self.discussed and self._are_rivals(own, suits):
            phrase = self.draw.choice(_THE_TICKET)
        else:
            return None
        return gaps.ticket(self.draw, worded(phrase), ticket.id)

    def too_common(self, share: float) -> bool:
        """At level 0, keeps only a `share` of a request that calling every tool with no arguments fulfils."""
        return self.level == 0 and not self.draw.chance(share)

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

    def _are_rivals(self, tickets: list[Ticket], suits: Callable[[Ticket], object]) -> bool:
        return sum(map(bool, map(suits, tickets))) > 1 and self.discussed.isdisjoint(t["id"] for t in tickets)

    def _descriptions(self, ticket: Ticket) -> list[str]:
        """The phrases that fit this ticket and no other."""
        own, device, status = self.own(), device_of(ticket), ticket["status"]
        if ticket not in own:
            return []
        phrases = []
        alike = [other["status"] for other in own if device_of(other) == device] if device else []
        if len(alike) == 1 and self.draw.chance(0.8):
            return [self._about(device)]
        if sum(other["title"] == ticket["title"] for other in own) == 1:
            phrases.append(f"my support ticket titled {quoted(ticket['title'])}")
        # In everyday speech a resolved ticket may be called either open or closed.
        if alike.count(status) == 1 and (status == "Resolved" or "Resolved" not in alike):
            phrases.append(f"my {status.lower()} support ticket about the {device}")
        return phrases

    def _about(self, device: str | None) -> str:
        return self.draw.choice((f"my support ticket about the {device}", f"my {device} support ticket"))


def device_of(ticket: Ticket) -> str | None:
    words = ticket["title"].lower().split()
    return next((word for word in words if word in DEVICES), None)


def numbered(tickets: Sequence[Ticket]) -> str:
    """Such as `ticket 7` or `tickets 7 and 9`."""
    return f"ticket{'s' * (len(tickets) > 1)} {listing([ticket['id'] for ticket in tickets])}"


def is_open(ticket: Ticket) -> bool:
    return ticket["status"] == "Open"


def is_unclosed(ticket: Ticket) -> bool:
    return ticket["status"] != "Closed"
