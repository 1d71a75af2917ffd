"""A phone with apps for messages, reminders and food delivery."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NotRequired

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from envtune_gym.core.domain import Domain
from envtune_gym.core.table import Record
from envtune_gym.core.text import nearest
from envtune_gym.core.tool import ToolError, tool
from envtune_gym.suites.acebench.simulators.phone.tables import ACCOUNTS, CAPACITY, CONTACTS, MENUS

MESSAGES, REMINDERS, FOOD = "MessageApi", "ReminderApi", "FoodPlatform"


@with_config(ConfigDict(strict=True, extra="ignore"))
class Item(TypedDict):
    product: str
    quantity: NotRequired[int]


def _accounts() -> dict[str, Record]:
    return {
        name: {"user_id": f"U{100 + index}", "password": password, "balance": balance}
        for index, (name, (password, balance)) in enumerate(ACCOUNTS.items())
    }


@dataclass
class Phone(Domain):
    """Its fields have the names and shapes of the benchmark's expected states, where ids are text.

    Attributes:
        apps: Those that work. A task shows the tools of the others too.
    """

    name = "phone"
    arguments_matter = False

    apps: tuple[str, ...]
    wifi: bool
    logged_in: bool
    inbox: dict[str, Record]
    reminder_list: dict[str, Record]
    last_message_id: int = CAPACITY
    users: dict[str, Record] = field(default_factory=_accounts)
    logged_in_users: list[str] = field(default_factory=list)
    orders: list[Record] = field(default_factory=list)

    @tool
    def turn_on_wifi(self) -> Record:
        """Switch Wi-Fi on."""
        self.wifi = True
        return _done("Wi-Fi is on")

    @tool
    def login_device(self) -> Record:
        """Log in to the phone."""
        self.logged_in = True
        return _done("Logged in to the phone")

    @tool(status_key="status", stores=True)
    def send_message(self, sender_name: str, receiver_name: str, message: str) -> Record:
        """Send a text message.

        Args:
            sender_name: A contact's name.
            receiver_name: A contact's name.
            message: The text.
        """
        self._open(MESSAGES, wifi=True)
        if len(self.inbox) >= CAPACITY:
            raise ToolError("inbox_full", "The inbox is full", capacity=CAPACITY)
        sent = {"sender_id": _contact(sender_name), "receiver_id": _contact(receiver_name), "message": message}
        self.last_message_id += 1
        self.inbox[str(self.last_message_id)] = sent
        return _done(f"Sent to {receiver_name}")

    @tool(status_key="status")
    def delete_message(self, message_id: int) -> Record:
        """Delete a message.

        Args:
            message_id: Its number.
        """
        self._open(MESSAGES)
        if self.inbox.pop(str(message_id), None) is None:
            raise ToolError("message_not_found", "No such message", id=message_id)
        return _done(f"Deleted message {message_id}")

    @tool(status_key="status", looks_around=True)
    def view_messages_between_users(self, sender_name: str, receiver_name: str) -> Record:
        """Show the messages from one person to another.

        Args:
            sender_name: A contact's name.
            receiver_name: A contact's name.
        """
        self._open(MESSAGES)
        pair, names = (
            (_contact(sender_name), _contact(receiver_name)),
            {"sender": sender_name, "receiver": receiver_name},
        )
        found = (item for item in self.inbox.items() if (item[1]["sender_id"], item[1]["receiver_id"]) == pair)
        return _found("messages", [{"id": int(key), **names, "message": m["message"]} for key, m in found])

    @tool(status_key="status", looks_around=True)
    def search_messages(self, user_name: str, keyword: str) -> Record:
        """Find a person's messages that contain some text.

        Args:
            user_name: Their sender or receiver.
            keyword: In any letter case.
        """
        self._open(MESSAGES, login=False)
        person = _contact(user_name)
        found = [
            {"id": int(key), **{name: value for name, value in m.items() if name != "time"}}
            for key, m in self.inbox.items()
            if person in (m["sender_id"], m["receiver_id"]) and keyword.lower() in m["message"].lower()
        ]
        return _found("messages", found)

    @tool(status_key="status", looks_around=True)
    def get_latest_message_id(self) -> Record:
        """Give the id of the newest message."""
        return self._by_time(max)

    @tool(status_key="status", looks_around=True)
    def get_earliest_message_id(self) -> Record:
        """Give the id of the oldest message."""
        return self._by_time(min)

    @tool(status_key="status", stores=True)
    def add_reminder(self, title: str, description: str, time: str) -> Record:
        """Add a reminder.

        Args:
            title: Its name.
            description: Its text.
            time: As YYYY-MM-DD HH:MM.
        """
        self._open(REMINDERS)
        if (number := len(self.reminder_list) + 1) > CAPACITY:
            raise ToolError("reminders_full", "No room for a reminder", capacity=CAPACITY)
        texts = {"title": title, "description": description, "time": time}
        self.reminder_list[str(number)] = {"reminder_id": number, **texts, "notified": False}
        return _done(f"Added the reminder '{title}'")

    @tool(status_key="status", looks_around=True)
    def view_reminder_by_title(self, title: str) -> Record:
        """Show a reminder.

        Args:
            title: Its exact name.
        """
        self._open(REMINDERS)
        by_title = {reminder["title"]: reminder for reminder in reversed(self.reminder_list.values())}
        if title not in by_title:
            raise ToolError(
                "reminder_not_found", "No such reminder", name=title, nearest=nearest(title, by_title)
            )
        return {"status": True, "reminder": by_title[title]}

    @tool(status_key="status", looks_around=True)
    def search_reminders(self, keyword: str) -> Record:
        """Find the reminders that contain some text.

        Args:
            keyword: In any letter case.
        """
        self._open(REMINDERS)
        every = self.reminder_list.values()
        return _found(
            "reminders", [r for r in every if keyword.lower() in f"{r['title']}\n{r['description']}".lower()]
        )

    @tool(status_key="status")
    def login_food_platform(self, username: str, password: str) -> Record:
        """Log in to the food delivery app.

        Args:
            username: A person's name.
            password: Theirs.
        """
        self._open(FOOD, login=False, wifi=True)
        _contact(username)
        if self.users[username]["password"] != password:
            raise ToolError("wrong_password", "Login failed")
        if username in self.logged_in_users:
            raise ToolError("already_logged_in", "Login failed", name=username)
        self.logged_in_users.append(username)
        return _done(f"{username} is logged in")

    @tool(status_key="status", looks_around=True)
    def check_balance(self, user_name: str) -> float:
        """Give the balance of a food delivery account, in yuan.

        Args:
            user_name: A person's name.
        """
        self._open(FOOD, login=False)
        _contact(user_name)
        return float(self.users[user_name]["balance"])

    @tool(status_key="status", looks_around=True)
    def get_products(self, merchant_name: str) -> list[Record]:
        """Show a merchant's menu.

        Args:
            merchant_name: Its exact name.
        """
        self._open(FOOD, login=False)
        return [{"product": product, "price": price} for product, price in _menu(merchant_name).items()]

    @tool(status_key="status", stores=True)
    def add_food_delivery_order(self, username: str, merchant_name: str, items: list[Item]) -> Record:
        """Order food, and pay from the account's balance.

        Args:
            username: Who orders.
            merchant_name: Its exact name.
            items: Products from its menu.
        """
        self._open(FOOD, login=False)
        if username not in self.logged_in_users:
            raise ToolError("not_logged_in_to_app", "Not logged in", name=username)
        menu = _menu(merchant_name)
        lines: list[Record] = []
        for item in items:
            product, quantity = item["product"], item.get("quantity", 1)
            if quantity < 1:
                raise ToolError("invalid_quantity", "Invalid quantity")
            if product not in menu:
                raise ToolError("product_not_found", "No such product", name=product)
            lines.append({"product": product, "quantity": quantity, "price_per_unit": menu[product]})
        total = sum((line["quantity"] * line["price_per_unit"] for line in lines), 0.0)
        if total > self.users[username]["balance"]:
            raise ToolError("low_balance", "The order failed", total=total)
        self.users[username]["balance"] -= total
        self.orders.append(
            {"user_name": username, "merchant_name": merchant_name, "items": lines, "total_price": total}
        )
        return _done(f"Ordered from {merchant_name} for {total} yuan")

    def _open(self, app: str, *, login: bool = True, wifi: bool = False) -> None:
        if app not in self.apps:
            raise ToolError("app_missing", "The app is not available")
        if login and not self.logged_in:
            raise ToolError("device_locked", "Not logged in")
        if wifi and not self.wifi:
            raise ToolError("no_wifi", "No connection")

    def _by_time(self, choose: Callable[..., Any]) -> Record:
        self._open(MESSAGES)
        if not self.inbox:
            raise ToolError("nothing_found", "Nothing was found")
        # A message that was just sent has no date in the benchmark's states.
        key = choose(self.inbox, key=lambda key: (self.inbox[key].get("time", "now"), int(key)))
        return {"status": True, "message_id": int(key)}


def _done(message: str) -> Record:
    return {"status": True, "message": message}


def _found(key: str, records: list[Record]) -> Record:
    if not records:
        raise ToolError("nothing_found", "Nothing was found")
    return {"status": True, key: records}


def _contact(name: str) -> str:
    if name not in CONTACTS:
        raise ToolError("person_not_found", "No such user", name=name, nearest=nearest(name, CONTACTS))
    return CONTACTS[name]


def _menu(merchant: str) -> dict[str, float]:
    if merchant not in MENUS:
        raise ToolError(
            "merchant_not_found", "No such merchant", name=merchant, nearest=nearest(merchant, MENUS, 0.5)
        )
    return MENUS[merchant]
