"""The ticket queue while a task is generated: how the user refers to tickets and priorities."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from envtune_gym.authoring import Call, Outcome, Request, Scene, TaskSetup, call, prerequisite
from envtune_gym.domains.ticketing.initial_state import DEVICES, sample_state, title
from envtune_gym.domains.ticketing.requests import gaps
from envtune_gym.domains.ticketing.tools import Ticket, Ticketing
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.phrasing import with_slip
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing, quoted

NEED_LOGIN = ("create_ticket", "get_user_tickets")
_CHANGE_TOOLS = ("edit_ticket", "resolve_ticket", "close_ticket")
READ_TOOLS = ("get_ticket", "get_user_tickets")
_TICKET_TOOLS = frozenset((*NEED_LOGIN, *_CHANGE_TOOLS, *READ_TOOLS))
# Clear and ambiguous requests use the same phrases, so that the words alone don't tell whether to ask.
_THE_TICKET = ("the ticket", "that ticket")
Condition = Callable[[Ticket], object]


class Mention(NamedTuple):
    """A ticket, as a request mentions it. In an f-string, it is its `detail`.

    Attributes:
        detail: How the user refers to it, such as "my printer ticket".
        look_up: The call that finds its id. Empty if the agent has the id already.
    """

    record: Ticket
    detail: Detail
    look_up: Sequence[Call] = ()

    def __str__(self) -> str:
        return str(self.detail)

    @property
    def id(self) -> int:
        return self.record["id"]

    def with_fields(self) -> "Mention":
        """With a look-up that shows its current fields. If the tickets are listed anyway, that list does."""
        return self._replace(look_up=self.look_up or [prerequisite("get_ticket", ticket_id=self.id)])


class TicketScene(Scene[Ticketing]):
    """A ticket queue, and what the conversation has covered so far. A request's subject is a ticket's id.

    Attributes:
        seen: The ids of the tickets whose titles the agent knows, from a result or from renaming them.
        discussed: The ids of the tickets that an earlier request may have been about.
        just_changed: The previous request changed a ticket.
        has_logged_out: The user has asked to log out. From then on, a correct agent may be logged in or not.
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self.seen: set[int] = set()
        self.discussed: set[int] = set()
        self.just_changed = False
        self.has_logged_out = False
        self._gave_password = False

    def sample(self) -> Ticketing:
        return sample_state(self.draw, self.user, self.draw.chance(0.45 if self.level else 0.9), self.padded)

    def prepare(self, request: Request) -> Request:
        if self.state.current_user or not request.needs(*_TICKET_TOOLS):
            return request
        name, password = self.user.username, self.user.password
        aside = self.draw.say(
            f"My help desk login is {name}, password '{password}'.",
            f"I may be signed out of the ticket system: I'm {name}, and the password is '{password}'.",
            f"If the ticket system wants a login, use {name} with the password '{password}'.",
            f"You can get into the help desk as {name}, with the password '{password}'.",
        )
        if self._gave_password:
            aside = ""
        # The other tools work without a login, but no doc says so, and a careful agent would ask for the
        # password. So the user gives it anyway. Level 0 shows no login tool with them: there the login call
        # is added, which makes the request too long for that level.
        if self.level and not request.needs(*NEED_LOGIN):
            return request.after(aside=aside)
        last = request.calls[-1].name
        if aside and request.withhold and last in NEED_LOGIN and self.opening and self.draw.chance(0.3):
            request = replace(request, withhold=("ticket_login",))
        return request.after(prerequisite("ticket_login", username=name, password=password), aside=aside)

    def note(self, outcomes: Sequence[Outcome]) -> None:
        names = [outcome.call.name for outcome in outcomes]
        self.just_changed = any(name in _CHANGE_TOOLS for name in names)
        self.has_logged_out |= "logout" in names
        offered = not self.state.current_user and not _TICKET_TOOLS.isdisjoint(names)  # see `prepare`
        self._gave_password |= offered or "ticket_login" in names
        self._gave_password &= "logout" not in names  # logging back in unasked would be wrong
        for outcome in outcomes:
            if "title" in outcome.call.arguments.get("updates", ()):
                self.seen.add(outcome.call.arguments["ticket_id"])
            if outcome.call.name in (*READ_TOOLS, "create_ticket"):
                found = outcome.record()["result"]
                self.seen.update(ticket["id"] for ticket in (found if isinstance(found, list) else [found]))
        calls = [outcome.call for outcome in outcomes]
        named = [each.arguments["ticket_id"] for each in calls if "ticket_id" in each.arguments]
        if "create_ticket" in names:
            named.append(self.state.tickets[-1]["id"])
        # A list that was filtered by status, or was only a prerequisite, may be about any of the tickets.
        if any(each.name == "get_user_tickets" and (each.prerequisite or each.arguments) for each in calls):
            named = named or [ticket["id"] for ticket in self.own_tickets()]
        self.discussed.update(named)

    def ask_about(
        self, ticket: Mention, wording: str, action: Call, answer: Sequence[str], *more: Detail, **fields: Any
    ) -> Request:
        """Like `ask`, for one action on a ticket, which becomes the subject."""
        calls = [*ticket.look_up, action]
        return self.ask(wording, calls, answer, ticket.detail, *more, subject=ticket.id, **fields)

    @property
    def tickets(self) -> str:
        """What the user calls their tickets. Once one has come up, nobody would think of plane tickets."""
        return "tickets" if self.seen or self.discussed else "support tickets"

    def own_tickets(self, status: str | None = None) -> list[Ticket]:
        own = (ticket for ticket in self.state.tickets if ticket["created_by"] == self.user.username)
        return [ticket for ticket in own if status in (None, ticket["status"])]

    def that_ticket(self, condition: Condition) -> Mention:
        """The ticket of the previous request, as "that ticket". It has to pass `condition`."""
        ticket = self.pick([each for each in self.state.tickets if each["id"] == self.subject])
        require(condition(ticket))
        return Mention(ticket, gaps.TICKET.detail(self.draw.choice(_THE_TICKET), None))

    def pick_ticket(self, condition: Condition) -> Mention:
        """A ticket that passes `condition`. Only the user's own may be mentioned without its number."""
        tickets = [ticket for ticket in self.state.tickets if condition(ticket)]
        if any(ticket["id"] == self.subject for ticket in tickets) and self.draw.chance(0.4):
            return self.that_ticket(condition)
        ticket = self.pick(tickets)
        phrases = self._unique_phrases(ticket) if self.level and self.draw.chance(0.8) else []
        look_up = [prerequisite("get_user_tickets")] if phrases and ticket["id"] not in self.seen else []
        phrase = self.draw.choice(phrases or [f"ticket {ticket['id']}"])
        return self.among(Mention(ticket, gaps.TICKET.detail(phrase, None), look_up), condition)

    def among(self, ticket: Mention, condition: Condition, *, by_device: bool = True) -> Mention:
        """The mention, with vague words if some fit several tickets, none of which has come up.

        Args:
            condition: Whether the request would make sense for a ticket.
            by_device: Allow "my printer ticket", which may fit just two. A look-up could fairly show both.
        """
        device, own, vague = device_of(ticket.record), self.own_tickets(), None
        alike = [other for other in own if device_of(other) == device]
        if by_device and ticket.record in alike and self._is_ambiguous(alike, condition):
            vague = self._device_phrase(device)
        elif not self.discussed and self._is_ambiguous(own, condition):
            vague = self.draw.choice(_THE_TICKET)
        return ticket._replace(
            detail=gaps.TICKET.detail(ticket.detail.phrase, vague, ticket.id, str(ticket.id))
        )

    def new_title(self) -> str:
        """A title about a device that none of the user's open tickets is about."""
        device = self.draw.word(DEVICES)
        require(all(device_of(ticket) != device for ticket in self.own_tickets("Open")))
        return title(self.draw, device)

    def priority_phrase(self, level: int) -> str:
        """How the user gives a priority: as a number, or in words that the tools' docs define."""
        words = {1: "the lowest priority", 4: "the second-highest priority", 5: "top priority"}
        if level in words and self.draw.chance(0.7):
            return words[level]
        return f"priority {with_slip(self, str(level), str(level % 5 + 1))}"

    def _is_ambiguous(self, tickets: list[Ticket], condition: Condition) -> bool:
        """More than one of these passes `condition`, and none has come up."""
        ids = (ticket["id"] for ticket in tickets)
        return sum(bool(condition(ticket)) for ticket in tickets) > 1 and self.discussed.isdisjoint(ids)

    def _unique_phrases(self, ticket: Ticket) -> list[str]:
        """The phrases that fit this ticket and no other."""
        own, device, status = self.own_tickets(), device_of(ticket), ticket["status"]
        if ticket not in own:
            return []
        phrases = []
        alike = [other["status"] for other in own if device_of(other) == device] if device else []
        if len(alike) == 1 and self.draw.chance(0.8):
            return [self._device_phrase(device)]
        if sum(other["title"] == ticket["title"] for other in own) == 1:
            phrases.append(f"my ticket titled {quoted(ticket['title'])}")
        # In everyday speech a resolved ticket may be called either open or closed.
        if alike.count(status) == 1 and (status == "Resolved" or "Resolved" not in alike):
            phrases.append(f"my {status.lower()} ticket about the {device}")
        return phrases

    def _device_phrase(self, device: str | None) -> str:
        return self.draw.choice((f"my ticket about the {device}", f"my {device} ticket"))


def edit(ticket: Ticket, **updates: object) -> Call:
    return call("edit_ticket", ticket_id=ticket["id"], updates=updates)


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
