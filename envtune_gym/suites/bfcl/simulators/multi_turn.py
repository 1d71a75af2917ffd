"""Builds our simulators from BFCL's initial states, with its defaults for what those leave out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random
from types import MappingProxyType
from typing import Any, NamedTuple

from envtune_gym.core.cloning import clone
from envtune_gym.core.domain import Domain
from envtune_gym.core.keyed_random import KeyedRandom
from envtune_gym.core.world import World
from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.domains.filesystem.tree import Directory
from envtune_gym.domains.math.tools import Math
from envtune_gym.domains.messaging.tools import Messaging, Sent
from envtune_gym.domains.social.tools import SocialMedia
from envtune_gym.domains.ticketing.tools import Ticketing
from envtune_gym.domains.trading.tools import Trading
from envtune_gym.domains.travel.tools import Travel
from envtune_gym.domains.vehicle.tools import TIRES, Vehicle
from envtune_gym.suites.bfcl.simulators.long_context import PaddedTrading, PaddedTravel, PaddedVehicle
from envtune_gym.suites.bfcl.simulators.quirks import BFCLMessaging, BFCLTrading, BFCLVehicle

State = dict[str, Any]
Filler = Mapping[str, Any] | None

_USERS = {"Alice": "USR001", "Bob": "USR002", "Catherine": "USR003", "Daniel": "USR004"}
_INBOX = [
    {"USR002": "My name is Alice. I want to connect."},
    {"USR003": "Could you upload the file?"},
    {"USR004": "Could you upload the file?"},
]
_ORDER_KEYS = ("id", "order_type", "symbol", "price", "amount", "status")
_ORDERS = ((12345, "Buy", "AAPL", 210.65, 10, "Completed"), (12446, "Sell", "GOOG", 2840.56, 5, "Pending"))


@dataclass
class SequentialRandom(KeyedRandom):
    """Draws from one seeded stream, as upstream does. Ids in the reference calls depend on that order."""

    stream: Random | None = None  # seeded at the first draw, since most episodes make none

    def _random(self, about: tuple[object, ...]) -> Random:
        if self.stream is None:
            self.stream = Random(self.seed)
        return self.stream


class Simulator(NamedTuple):
    """Our replacement for one of upstream's classes.

    Attributes:
        docs: The name of upstream's file of tool docs.
        build: Takes the initial state, and the filler if the task is a long-context one.
    """

    docs: str
    build: Callable[[State, Filler], Domain]


def build_world(entry: Mapping[str, Any], filler: Filler) -> World:
    """The world that one of upstream's task records starts from."""
    states = clone(entry["initial_config"], {})
    domains = (SIMULATORS[name].build(states.get(name, {}), filler) for name in entry["involved_classes"])
    return World(tuple(domains), exact=True)


def _file_system(state: State, filler: Filler) -> FileSystem:
    name, top = next(iter(state["root"].items()))  # where there are several roots, the first counts
    return FileSystem(name, _directory(top["contents"], filler))


def _directory(contents: dict[str, Any], filler: Filler) -> Directory:
    directory: Directory = {}
    for name, entry in contents.items():
        if entry["type"] == "directory":
            directory[name] = _directory(entry["contents"], filler)
        elif filler and name not in filler["FILES_TAIL_USED"]:
            directory[name] = entry["content"] + filler["FILE_CONTENT_EXTENSION"]
        else:
            directory[name] = entry["content"]
    if filler and all(isinstance(node, str) for node in directory.values()):
        directory.update(dict.fromkeys(filler["POPULATE_FILE_EXTENSION"], ""))
    return directory


def _messaging(state: State, filler: Filler) -> Messaging:
    return BFCLMessaging(
        users=state.get("user_map", dict(_USERS)),
        user_count=state.get("user_count", len(_USERS)),
        # Where an entry has several receivers, the first counts.
        messages=[Sent(*next(iter(entry.items()))) for entry in state.get("inbox", _INBOX)],
        current_user=state.get("current_user"),
        rng=SequentialRandom(200191),
    )


def _social_media(state: State, filler: Filler) -> SocialMedia:
    # Initial comments are left out: their keys are text, so upstream never shows them either.
    return SocialMedia(
        username=state.get("username", "john"),
        password=state.get("password", "john123"),
        authenticated=state.get("authenticated", False),
        tweets={int(key): tweet for key, tweet in state.get("tweets", {}).items()},
        next_tweet_id=state.get("tweet_counter", 0),
        retweets=state.get("retweets", {}),
        following=state.get("following_list", ["alice", "bob"]),
    )


def _ticketing(state: State, filler: Filler) -> Ticketing:
    return Ticketing(state.get("ticket_queue", []), state.get("ticket_counter", 1), state.get("current_user"))


def _trading(state: State, filler: Filler) -> Trading:
    orders = state.get("orders", {str(row[0]): dict(zip(_ORDER_KEYS, row, strict=True)) for row in _ORDERS})
    return (PaddedTrading if filler else BFCLTrading)(
        account=state["account_info"],
        stocks=state["stocks"],
        authenticated=state["authenticated"],
        market_open=state["market_status"] == "Open",
        orders={int(key) if key.isdigit() else key: order for key, order in orders.items()},
        next_order_id=state["order_counter"],
        watchlist=state["watch_list"],
        transactions=state["transaction_history"],
        rng=SequentialRandom(1053520),
    )


def _travel(state: State, filler: Filler) -> Travel:
    cards, bookings = state["credit_card_list"], state.get("booking_record", {})
    if filler:
        for records, more in ((cards, "CREDIT_CARD_EXTENSION"), (bookings, "BOOKING_RECORD_EXTENSION")):
            records.update({key: dict(record) for key, record in filler[more].items() if key not in records})
    return (PaddedTravel if filler else Travel)(
        first_name=state["user_first_name"],
        last_name=state["user_last_name"],
        token=state["access_token"],
        token_scope=state["token_scope"],
        cards=cards,
        bookings=bookings,
        budget_limit=state["budget_limit"],
        rng=SequentialRandom(141053),
    )


def _vehicle(state: State, filler: Filler) -> Vehicle:
    return (PaddedVehicle if filler else BFCLVehicle)(
        fuel=state["fuelLevel"],
        battery=state["batteryVoltage"],
        engine=state["engineState"],
        doors=state["doorStatus"],
        temperature=state["acTemperature"],
        fan_speed=state["fanSpeed"],
        climate_mode=state["acMode"],
        humidity=state["humidityLevel"],
        headlights=state["headLightStatus"],
        parking_brake=state["parkingBrakeStatus"],
        cruise=state["cruiseStatus"],
        gap=state["distanceToNextVehicle"],
        destination=state["destination"],
        tires=tuple(state[tire] for tire in TIRES),
        parking_force=state["parkingBrakeForce"],
        slope=state["slopeAngle"],
        rng=SequentialRandom(141053),
    )


SIMULATORS = MappingProxyType(
    {
        "GorillaFileSystem": Simulator("gorilla_file_system", _file_system),
        "MathAPI": Simulator("math_api", lambda state, filler: Math()),
        "MessageAPI": Simulator("message_api", _messaging),
        "TicketAPI": Simulator("ticket_api", _ticketing),
        "TradingBot": Simulator("trading_bot", _trading),
        "TravelAPI": Simulator("travel_booking", _travel),
        "TwitterAPI": Simulator("posting_api", _social_media),
        "VehicleControlAPI": Simulator("vehicle_control", _vehicle),
    }
)
