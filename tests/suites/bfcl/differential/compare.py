"""Whether a result or a state of ours is upstream's, wording aside."""

import math

from envtune_gym.domains.vehicle.tools import TIRES

# The tools that put a sentence under a key.
SENTENCES = {
    "result": {"mv", "cp", "rm", "rmdir"},
    "message": {"add_contact", "message_login", "send_message", "delete_message"},
    "status": {
        *("close_ticket", "resolve_ticket", "edit_ticket", "set_navigation", "trading_login"),
        *("trading_logout", "fund_account", "withdraw_funds", "remove_stock_from_watchlist"),
    },
    "retweet_status": {"retweet"},
    "comment_status": {"comment"},
    "mention_status": {"mention"},
    "notification": {"notify_price_change"},
    "verification_failure": {"verify_traveler_information"},
    "customer_support_message": {"contact_customer_support"},
}
PADDING = {"metadata", "intermediaryCities"}


def same_result(tool, ours, theirs):
    if isinstance(theirs, Exception) or (isinstance(theirs, list) and "rror" in str(theirs[:1])[:9]):
        theirs = {"error": ""}  # its three ways to report one
    if isinstance(theirs, dict) and "error" in theirs:
        return isinstance(ours, dict) and "error" in ours and theirs.keys() - PADDING <= ours.keys()
    if tool == "get_watchlist" and isinstance(theirs, list):
        theirs = [symbol for symbol in theirs if symbol != "Ellipsis"]  # a slip in its filler
    if tool == "logarithm" and isinstance(theirs["result"], float) and "result" in ours:
        return math.isclose(ours["result"], theirs["result"], rel_tol=1e-15)
    return repr(_unworded(tool, ours)) == repr(_unworded(tool, theirs))  # so 5 is not 5.0, and order counts


def _unworded(tool, result):
    if not isinstance(result, dict):
        return result
    return {key: "" if tool in SENTENCES.get(key, ()) else value for key, value in result.items()}


def same_state(ours, theirs):
    """Every attribute that upstream compares and that a call can change."""
    pairs = STATES[ours.name](ours)
    return all(_plain(name, getattr(theirs, name)) == value for name, value in pairs.items())


def _plain(name, value):
    if name == "root":
        return _tree(value)
    if name == "inbox":
        return [next(iter(entry.items())) for entry in value]
    if name == "comments":
        return {key: comments for key, comments in value.items() if isinstance(key, int)}
    return value


def _tree(node, above=()):
    if id(node) in above:
        return "a directory inside itself"
    if hasattr(node, "content"):
        return node.content
    return {name: _tree(child, (*above, id(node))) for name, child in node.contents.items()}


STATES = {
    "filesystem": lambda fs: {"root": fs.root},
    "math": lambda _: {},
    "messaging": lambda m: {
        "generated_ids": set(map(int, m.message_ids)),
        "user_count": m.user_count,
        "user_map": m.users,
        "inbox": m.messages,
        "current_user": m.current_user,
    },
    "social": lambda s: {
        "authenticated": s.authenticated,
        "tweets": s.tweets,
        "comments": s.comments,
        "retweets": s.retweets,
        "following_list": s.following,
        "tweet_counter": s.next_tweet_id,
    },
    "ticketing": lambda t: {
        "ticket_queue": t.tickets,
        "ticket_counter": t.next_ticket_id,
        "current_user": t.current_user,
    },
    "trading": lambda t: {
        "orders": t.orders,
        "account_info": t.account,
        "authenticated": t.authenticated,
        "order_counter": t.next_order_id,
        "watch_list": t.watchlist,
        "transaction_history": t.transactions,
    },
    "travel": lambda t: {
        "credit_card_list": t.cards,
        "booking_record": t.bookings,
        "access_token": t.token,
        "token_scope": t.token_scope,
        "user_first_name": t.first_name,
        "user_last_name": t.last_name,
        "budget_limit": t.budget_limit,
    },
    "vehicle": lambda v: {
        "fuelLevel": v.fuel,
        "engine_state": v.engine,
        "doorStatus": v.doors,
        "acTemperature": v.temperature,
        "fanSpeed": v.fan_speed,
        "acMode": v.climate_mode,
        "headLightStatus": v.headlights,
        "parkingBrakeStatus": v.parking_brake,
        "brakePedalStatus": v.pedal,
        "distanceToNextVehicle": v.gap,
        "cruiseStatus": v.cruise,
        "destination": v.destination,
        **dict(zip(TIRES, v.tires, strict=True)),
    },
}
