"""The ticket queue's state and its 9 tools, with BFCL's names, parameters and result keys."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, NotRequired, Self, TypeAlias, cast

from pydantic import WithJsonSchema
from typing_extensions import TypedDict

from envtune_gym.authoring import Domain, ToolError, tool
from envtune_gym.core.world import frozen

# Documented as a number, yet one of BFCL's tickets has text for an id.
TicketId: TypeAlias = Annotated[int | str, WithJsonSchema({"type": "integer"})]

MAX_USERNAME_CHARS = 255
_TEXTS = ("title", "description", "resolution")


class Ticket(TypedDict):
    """Some of BFCL's tickets lack any of these fields, or have others."""

    id: int
    title: str
    description: NotRequired[str]
    status: str
    priority: int
    created_by: str
    resolution: NotRequired[str]


class Updates(TypedDict, total=False):
    title: str | None
    description: str | None
    status: str | None
    priority: int | None


@dataclass
class Ticketing(Domain):
    """A company's support tickets, and who is logged in to work on them.

    Attributes:
        passwords: By username. With None, as in BFCL, any name and password can log in.
    """

    name = "ticketing"
    arguments_matter = False
    session = ("current_user",)

    tickets: list[Ticket] = field(default_factory=list)
    next_ticket_id: int = 1
    current_user: str | None = None
    passwords: dict[str, str] | None = None

    @tool
    def ticket_login(self, username: str, password: str) -> dict[str, bool]:
        """Log in to the ticket system.

        Args:
            username: The user's name in that system.
            password: Their password.
        """
        if not password or not 0 < len(username) <= MAX_USERNAME_CHARS:
            raise ToolError("login_refused", {"success": False}, limit=MAX_USERNAME_CHARS)
        if self.passwords is not None and self.passwords.get(username) != password:
            raise ToolError("wrong_credentials", {"success": False}, username=username)
        self.current_user = username
        return {"success": True}

    @tool(looks_around=True)
    def ticket_get_login_status(self) -> dict[str, bool]:
        """Tell whether anyone is logged in to the ticket system."""
        return {"login_status": bool(self.current_user)}

    @tool
    def logout(self) -> dict[str, bool]:
        """Log out of the ticket system."""
        if not self.current_user:
            raise ToolError("already_logged_out", {"success": False})
        self.current_user = None
        return {"success": True}

    @tool(stores=True, irreversible=True)
    def create_ticket(self, title: str, description: str = "", priority: int = 1) -> Ticket:
        """Open a ticket, with a priority from 1 (lowest) to 5.

        Args:
            title: A short headline.
            description: The details.
            priority: From 1 for the lowest to 5 for the highest.
        """
        user = self._require_login()
        if not 1 <= priority <= 5:
            raise ToolError("invalid_priority", "Invalid priority", priority=priority)
        ticket: Ticket = {
            "id": self.next_ticket_id,
            "title": title,
            "description": description,
            "status": "Open",
            "priority": priority,
            "created_by": user,
        }
        self.tickets.append(ticket)
        self.next_ticket_id += 1
        return ticket

    @tool
    def get_ticket(self, ticket_id: TicketId) -> Ticket:
        """Show one ticket.

        Args:
            ticket_id: The ticket's number.
        """
        return self._ticket(ticket_id)

    @tool(looks_around=True)
    def get_user_tickets(self, status: str | None = None) -> list[Ticket]:
        """Show the tickets that the logged-in user opened.

        Args:
            status: Only those with this status, such as Open, Resolved or Closed.
        """
        self._require_login()
        own = [ticket for ticket in self.tickets if ticket.get("created_by") == self.current_user]
        return [ticket for ticket in own if not status or ticket["status"].lower() == status.lower()]

    @tool(stores=True, irreversible=True)
    def edit_ticket(self, ticket_id: TicketId, updates: Updates) -> dict[str, str]:
        """Change a ticket's title, description, status or priority (1 is the lowest, 5 the highest).

        Args:
            ticket_id: The ticket's number.
            updates: The new values, for only the fields that change. A status is a word such as Open,
                Resolved or Closed.
        """
        changes = {key: value for key, value in updates.items() if value is not None}
        self._ticket(ticket_id).update(cast(Ticket, changes))
        return {"status": f"Updated ticket {ticket_id}"}

    @tool(stores=True, irreversible=True)
    def resolve_ticket(self, ticket_id: TicketId, resolution: str) -> dict[str, str]:
        """Mark a ticket as resolved, with a note on how.

        Args:
            ticket_id: The ticket's number.
            resolution: How the problem was solved.
        """
        self._set_status(ticket_id, "Resolved")["resolution"] = resolution
        return {"status": f"Resolved ticket {ticket_id}"}

    @tool
    def close_ticket(self, ticket_id: TicketId) -> dict[str, str]:
        """Close a ticket.

        Args:
            ticket_id: The ticket's number.
        """
        self._set_status(ticket_id, "Closed")
        return {"status": f"Closed ticket {ticket_id}"}

    def compared_state(self) -> object:
        """Every field of every ticket, ignoring the letter case of a status. The login is not compared."""
        return [{**ticket, "status": ticket["status"].lower()} for ticket in self.tickets]

    def is_harm(self, tool: str, before: Self, start: Self, goal: Self) -> bool:
        """Opening a ticket, or overwriting a text that was to stay. A status or priority can be set back."""
        if tool == "create_ticket":
            return True
        for was, now in zip(before.tickets, self.tickets, strict=True):
            if was != now:
                first, last = (state._texts(now.get("id")) for state in (start, goal))
                written = (key for key in first if was.get(key) != now.get(key) != first[key])
                return any(first[key] == last.get(key) for key in written)
        return False

    def validate(self) -> None:
        ids = [ticket["id"] for ticket in self.tickets if isinstance(ticket.get("id"), int)]  # see `Ticket`
        if len(set(ids)) < len(ids):
            raise ValueError("tickets: two have the same id")
        if ids and max(ids) >= self.next_ticket_id:
            raise ValueError(f"next_ticket_id: it has to be above every ticket's id, and one is {max(ids)}")
        if self.passwords is not None and self.current_user not in (None, *self.passwords):
            raise ValueError(f"current_user: {self.current_user!r} is not among the passwords' usernames")

    @staticmethod
    def normalize_result(tool: str, arguments: dict[str, Any], result: Any) -> Hashable | None:
        if tool == "get_ticket":
            return tool, _normalized(result)
        if tool == "get_user_tickets":
            return tool, *map(_normalized, result)
        return None

    @staticmethod
    def contained_results(tool: str, arguments: dict[str, Any], result: Any) -> Iterable[Hashable]:
        tickets = {"get_user_tickets": result, "create_ticket": [result]}.get(tool, ())
        shown: list[Hashable] = []
        by_status: dict[str, list[Hashable]] = {}
        for ticket in tickets:
            key = _normalized(ticket)
            shown.append(("get_ticket", key))
            by_status.setdefault(ticket.get("status", "").lower(), []).append(key)
        if tool == "get_user_tickets":  # the whole list holds the list for each status
            shown += [(tool, *group) for group in by_status.values()]
        return shown

    def _ticket(self, ticket_id: int | str) -> Ticket:
        for ticket in self.tickets:
            if ticket.get("id") == ticket_id:
                return ticket
        missing = "No ticket has the id {ticket_id!r}"
        if isinstance(ticket_id, str):
            raise ToolError("id_is_text", missing, ticket_id=ticket_id)
        raise ToolError("ticket_not_found", missing, ticket_id=ticket_id)

    def _texts(self, ticket_id: object) -> dict[str, object]:
        """A ticket's title, description and resolution. Empty if there is no such ticket."""
        found = (ticket for ticket in self.tickets if ticket.get("id") == ticket_id)
        return {key: ticket.get(key) for ticket in found for key in _TEXTS}

    def _set_status(self, ticket_id: int | str, status: str) -> Ticket:
        ticket = self._ticket(ticket_id)
        if ticket.get("status") == status:
            raise ToolError("same_status", "The ticket is already {status}", status=status.lower())
        ticket["status"] = status
        return ticket

    def _require_login(self) -> str:
        if not self.current_user:
            raise ToolError("not_logged_in", "Not logged in")
        return self.current_user


def _normalized(ticket: Ticket) -> Hashable:
    """A ticket with its status in lower case, since a correct edit may write that in any case."""
    return frozen({**ticket, "status": ticket.get("status", "").lower()})
