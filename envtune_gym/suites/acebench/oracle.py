"""Reference calls, worked out from a task's expected state. Its milestones often do not reach it."""

from collections.abc import Iterator
from typing import Any

from envtune_gym.core.call import Call
from envtune_gym.suites.acebench.scoring.end_state import added_reminders
from envtune_gym.suites.acebench.simulators.flights.tools import Flights
from envtune_gym.suites.acebench.simulators.phone.tables import CONTACTS
from envtune_gym.suites.acebench.simulators.phone.tools import Phone

_NAMES = {user_id: name for name, user_id in CONTACTS.items()}


def phone_calls(phone: Phone, wanted: dict[str, Any]) -> Iterator[Call]:
    if wanted["wifi"] and not phone.wifi:
        yield Call("turn_on_wifi", {})
    if wanted["logged_in"] and not phone.logged_in:
        yield Call("login_device", {})
    for name in wanted.get("logged_in_users", ()):
        yield Call("login_food_platform", {"username": name, "password": phone.users[name]["password"]})
    for order in wanted.get("orders", ()):
        items = [{"product": item["product"], "quantity": item["quantity"]} for item in order["items"]]
        who = {"username": order["user_name"], "merchant_name": order["merchant_name"]}
        yield Call("add_food_delivery_order", {**who, "items": items})
    inbox = wanted.get("inbox", phone.inbox)
    yield from (Call("delete_message", {"message_id": int(key)}) for key in phone.inbox if key not in inbox)
    for sent in (message for key, message in inbox.items() if key not in phone.inbox):
        names = {"sender_name": _NAMES[sent["sender_id"]], "receiver_name": _NAMES[sent["receiver_id"]]}
        yield Call("send_message", {**names, "message": sent["message"]})
    yield from (Call("add_reminder", added) for added in added_reminders(wanted.get("reminder_list", {})))


def flight_calls(flights: Flights, wanted: dict[str, Any]) -> Iterator[Call]:
    for old, new in zip(flights.reservations, wanted["reservations"], strict=False):
        if old != new:
            changes = {"new_flight_no": new["flight_no"], "new_cabin": new["cabin"]}
            ids = {key: new[key] for key in ("user_id", "reservation_id")}
            yield Call("modify_flight", {**ids, **changes, "add_baggage": new["baggage"] - old["baggage"]})
    for new in wanted["reservations"][len(flights.reservations) :]:
        same = {key: new[key] for key in ("user_id", "flight_no", "cabin", "payment_method")}
        password = flights.users[new["user_id"]]["password"]
        yield Call("reserve_flight", {**same, "password": password, "baggage_count": new["baggage"]})
