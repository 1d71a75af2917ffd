"""A small, known state of each domain, and a short way to call its tools."""

from envtune_gym.core.call import Call
from envtune_gym.core.world import World
from envtune_gym.domains.math.tools import Math
from envtune_gym.domains.messaging.tools import Messaging, Sent
from envtune_gym.domains.social.tools import SocialMedia
from envtune_gym.domains.ticketing.tools import Ticketing
from envtune_gym.domains.trading.tools import Trading
from envtune_gym.domains.travel.tools import Travel
from envtune_gym.domains.vehicle.tools import DOORS, Vehicle
from tests.helpers import small_files


def messaging(**changes):
    state = {"messages": [Sent("USR002", "Hi")], "current_user": "USR001"}
    return Messaging({"Ann": "USR001", "Bo": "USR002"}, 2, **state | changes)


def social(**changes):
    tweet = {"id": 1, "username": "bo", "content": "Hi", "tags": ["#a"], "mentions": []}
    state = {"authenticated": True, "tweets": {1: tweet}, "next_tweet_id": 2, "following": ["bo"]}
    return SocialMedia("ann", "secret", **state | changes)


def ticketing(**changes):
    ticket = {"id": 1, "title": "T", "description": "", "status": "Closed", "priority": 1, "created_by": "ann"}
    return Ticketing(**{"tickets": [ticket], "next_ticket_id": 2, "current_user": "ann"} | changes)


def trading(**changes):
    stocks = {"AAPL": {"price": 10.0, "percent_change": 0.5}, "TSLA": {"price": 20.0, "percent_change": -2.0}}
    order = {"order_type": "Buy", "symbol": "AAPL", "price": 9.0, "amount": 1, "status": "Completed"}
    state = {"authenticated": True, "orders": {1: order}, "next_order_id": 2}
    return Trading({"balance": 100.0}, stocks, **state | changes)


def travel(**changes):
    state = {"token": "t", "cards": {"c": {"balance": 1000.0}}, "bookings": {"b": {}}, "budget_limit": 500.0}
    return Travel("Ann", "Lee", **state | changes)


def vehicle(**changes):
    ready = {"fuel": 10.0, "doors": dict.fromkeys(DOORS, "locked"), "pedal": "pressed", "pedal_force": 1000.0}
    return Vehicle(**ready | changes)


SAMPLES = {
    make().name: make for make in (small_files, Math, messaging, social, ticketing, trading, travel, vehicle)
}


def run(domain, name, *values):
    arguments = dict(zip(domain.tools[name].parameter_names, values, strict=False))
    return World((domain,)).run(Call(name, arguments)).record()
