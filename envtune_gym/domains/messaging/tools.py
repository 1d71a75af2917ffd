"""The workspace's state and its 10 tools, with BFCL's names, parameters and result keys."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from envtune_gym.authoring import Domain, ToolError, tool
from envtune_gym.core.keyed_random import KeyedRandom, keyed_random_field
from envtune_gym.core.text import clip, nearest


class Sent(NamedTuple):
    """A message. In some of BFCL's starting states, its text is a list or an object instead."""

    receiver_id: str
    text: str


@dataclass
class Messaging(Domain):
    """The users of a workspace, and the messages sent to them.

    Attributes:
        users: Ids by name.
        user_count: A new user's id has the next free number after it.
        message_ids: Every id that has been given out, deleted messages included.
    """

    name = "messaging"
    arguments_matter = False
    session = ("current_user",)

    users: dict[str, str]
    user_count: int
    messages: list[Sent] = field(default_factory=list)
    current_user: str | None = None
    message_ids: set[str] = field(default_factory=set)
    rng: KeyedRandom = keyed_random_field()

    @tool(looks_around=True)
    def list_users(self) -> dict[str, list[str]]:
        """List the names of everyone in the workspace."""
        return {"user_list": list(self.users)}

    @tool
    def get_user_id(self, user: str) -> dict[str, str]:
        """Look up the id that goes with a name.

        Args:
            user: A name in the workspace.
        """
        if user not in self.users:
            raise ToolError(
                "user_not_found", "No user named '{name}'", name=user, nearest=nearest(user, self.users)
            )
        return {"user_id": self.users[user]}

    @tool(stores=True)
    def add_contact(self, user_name: str) -> dict[str, Any]:
        """Add a person to the workspace, who gets a new id.

        Args:
            user_name: A name that is not in use.
        """
        if user_name in self.users:
            raise ToolError("user_exists", "The name '{name}' is taken", name=user_name)
        taken = set(self.users.values())
        self.user_count += 1
        while (user_id := f"USR{self.user_count:03d}") in taken:
            self.user_count += 1
        self.users[user_name] = user_id
        return {"added_status": True, "user_id": user_id, "message": f"Added '{user_name}'"}

    @tool
    def message_login(self, user_id: str) -> dict[str, Any]:
        """Log in to the workspace.

        Args:
            user_id: The id of the person who logs in, not their name.
        """
        if user_id not in self.users.values():
            refusal = {"login_status": False, "message": f"No user has the id '{clip(user_id)}'"}
            raise ToolError("login_refused", refusal, user_id=user_id)
        self.current_user = user_id
        return {"login_status": True, "message": f"Logged in as '{user_id}'"}

    @tool(looks_around=True)
    def message_get_login_status(self) -> dict[str, bool]:
        """Tell whether anyone is logged in to the workspace."""
        return {"login_status": bool(self.current_user)}

    @tool(stores=True, irreversible=True)
    def send_message(self, receiver_id: str, message: str) -> dict[str, Any]:
        """Send someone a message.

        Args:
            receiver_id: Their id, not their name.
            message: The text.
        """
        self._require_login()
        if receiver_id not in self.users.values():
            raise ToolError("receiver_not_found", "No user has the id '{user_id}'", user_id=receiver_id)
        message_id = self.rng.new_id(5, receiver_id, message, taken=self.message_ids)
        self.message_ids.add(message_id)
        self.messages.append(Sent(receiver_id, message))
        return {
            "sent_status": True,
            "message_id": {"new_id": int(message_id)},
            "message": f"Delivered to '{receiver_id}'",
        }

    @tool(irreversible=True)
    def delete_message(self, receiver_id: str) -> dict[str, Any]:
        """Delete the latest message that was sent to someone.

        Args:
            receiver_id: Their id, not their name.
        """
        self._require_login()
        theirs = [index for index, sent in enumerate(self.messages) if sent.receiver_id == receiver_id]
        if not theirs:
            raise ToolError("no_message", "No message to '{user_id}' found", user_id=receiver_id)
        del self.messages[theirs[-1]]
        return {
            "deleted_status": True,
            "receiver_id": receiver_id,
            "message": f"Deleted the last message to '{receiver_id}'",
        }

    @tool(looks_around=True)
    def view_messages_sent(self) -> dict[str, dict[str, list[Any]]]:
        """Show all sent messages, by receiver, oldest first."""
        self._require_login()
        by_receiver: dict[str, list[Any]] = {}
        for receiver_id, text in self.messages:
            by_receiver.setdefault(receiver_id, []).append(text)
        return {"messages": by_receiver}

    @tool
    def search_messages(self, keyword: str) -> dict[str, list[dict[str, Any]]]:
        """Find the sent messages that contain some text.

        Args:
            keyword: The text, in any letter case.
        """
        self._require_login()
        keyword = keyword.lower()
        found = (sent for sent in self.messages if keyword in str(sent.text).lower())
        return {"results": [{"receiver_id": receiver_id, "message": text} for receiver_id, text in found]}

    @tool(looks_around=True)
    def get_message_stats(self) -> dict[str, dict[str, int]]:
        """Count the messages, and the people who received them."""
        self._require_login()
        receivers = {sent.receiver_id for sent in self.messages}
        return {"stats": {"received_count": len(self.messages), "total_contacts": len(receivers)}}

    def compared_state(self) -> object:
        """The users, and the messages to each of them in order. Who is logged in is left out."""
        return self.users, sorted(self.messages, key=lambda sent: sent.receiver_id)

    def validate(self) -> None:
        ids = set(self.users.values())
        if len(ids) < len(self.users):
            raise ValueError("users: two names have the same id")
        if self.current_user not in (None, *ids):
            raise ValueError(f"current_user: no user has the id {self.current_user!r}")

    @staticmethod
    def normalize_result(tool: str, arguments: dict[str, Any], result: Any) -> Hashable | None:
        if tool == "search_messages":  # whom the agent wrote to first is its own choice
            return tool, *sorted((found["receiver_id"], str(found["message"])) for found in result["results"])
        return None

    def _require_login(self) -> None:
        if not self.current_user:
            raise ToolError("not_logged_in", "Not logged in")
