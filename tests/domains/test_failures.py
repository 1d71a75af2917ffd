"""Every way in which a tool can fail. The file system's are beside its other tests."""

import re
from dataclasses import asdict

import pytest

from envtune_gym.hints.builtin import builtin_pack
from tests.domains.samples import SAMPLES, run
from tests.helpers import hint_for

FLIGHT = ["2026-01-02", "SFO", "LAX", "economy"]
# By domain: the code, changes to the sample state, and the call.
FAILURES = {
    "math": [
        ("division_by_zero", {}, ["divide", 1, 0]),
        ("division_by_zero", {}, ["percentage", 1, 0.0]),
        ("empty_list", {}, ["standard_deviation", []]),
        ("too_large", {}, ["power", 10**40, 10**40]),
        ("too_large", {}, ["divide", 1e50, 1e-300]),
        ("no_real_power", {}, ["power", -8, 0.5]),
        ("no_real_power", {}, ["power", 0, -1]),
        ("negative_root", {}, ["square_root", -1, 3]),
        ("invalid_precision", {}, ["square_root", 2, 0]),
        ("no_logarithm", {}, ["logarithm", 5, 1, 3]),
        ("not_a_metric_length", {}, ["si_unit_conversion", 1, "kg", "g"]),
        ("not_a_unit_pair", {}, ["imperial_si_conversion", 1, "km", "ft"]),
    ],
    "messaging": [
        ("not_logged_in", {"current_user": None}, ["send_message", "USR002", "Hi"]),
        ("login_refused", {}, ["message_login", "Ann"]),
        ("user_not_found", {}, ["get_user_id", "ann"]),
        ("user_exists", {}, ["add_contact", "Bo"]),
        ("receiver_not_found", {}, ["send_message", "Bo", "Hi"]),
        ("no_message", {}, ["delete_message", "USR001"]),
    ],
    "social": [
        ("not_logged_in", {"authenticated": False}, ["post_tweet", "Hi"]),
        ("wrong_credentials", {"authenticated": False}, ["authenticate_twitter", "ann", "guess"]),
        ("tweet_not_found", {}, ["comment", 9, "Hi"]),
        ("already_retweeted", {"retweets": {"ann": [1]}}, ["retweet", 1]),
        ("already_following", {}, ["follow_user", "bo"]),
        ("not_following", {}, ["unfollow_user", "@bo"]),
    ],
    "ticketing": [
        ("not_logged_in", {"current_user": None}, ["create_ticket", "T"]),
        ("login_refused", {}, ["ticket_login", "bo", ""]),
        ("login_refused", {}, ["ticket_login", "x" * 256, "secret"]),
        ("wrong_credentials", {"passwords": {"ann": "secret"}}, ["ticket_login", "ann", "guess"]),
        ("already_logged_out", {"current_user": None}, ["logout"]),
        ("invalid_priority", {}, ["create_ticket", "T", "", 6]),
        ("ticket_not_found", {}, ["get_ticket", 9]),
        ("id_is_text", {}, ["get_ticket", "1"]),
        ("same_status", {}, ["close_ticket", 1]),
    ],
    "trading": [
        ("not_logged_in", {"authenticated": False}, ["get_watchlist"]),
        ("wrong_credentials", {"credentials": {"username": "a", "password": "b"}}, ["trading_login", "a", "c"]),
        ("already_logged_out", {"authenticated": False}, ["trading_logout"]),
        ("company_not_found", {}, ["get_symbol_by_name", "apple"]),
        ("stock_not_found", {}, ["get_stock_info", "Apple"]),
        ("stock_not_found", {}, ["add_to_watchlist", "Apple"]),
        ("sector_not_found", {}, ["get_available_stocks", "Tech"]),
        ("not_watched", {}, ["remove_stock_from_watchlist", "AAPL"]),
        ("not_positive", {}, ["fund_account", -5]),
        ("not_positive", {}, ["place_order", "Sell", "AAPL", 10, 0]),
        ("order_too_costly", {}, ["place_order", "Buy", "AAPL", 10, 11]),
        ("withdrawal_too_large", {}, ["withdraw_funds", 101]),
        ("market_closed", {"market_open": False}, ["withdraw_funds", 1]),
        ("order_not_found", {}, ["get_order_details", 9]),
        ("order_completed", {}, ["cancel_order", 1]),
        ("invalid_date", {}, ["get_transaction_history", "May 1"]),
    ],
    "travel": [
        ("not_signed_in", {"token": None}, ["get_booking_history", "t"]),
        ("wrong_credentials", {"credentials": {"client_id": "app"}}, ["authenticate_travel", *"abcdef"]),
        ("invalid_token", {}, ["set_budget_limit", "guess", 1]),
        ("not_an_airport", {}, ["get_flight_cost", "Boston", "LAX", "2026-01-02", "first"]),
        ("no_route", {}, ["get_flight_cost", "BOS", "LAX", "2026-01-02", "first"]),
        ("city_not_found", {}, ["get_nearest_airport_by_city", "NYC"]),
        ("invalid_date", {}, ["book_flight", "t", "c", "2026-02-30", *FLIGHT[1:]]),
        ("card_not_found", {}, ["book_flight", "t", "4111", *FLIGHT]),
        ("card_exists", {}, ["register_credit_card", "t", "c", "01/2030", "Ann Lee", 123]),
        ("insufficient_funds", {"cards": {"c": {"balance": 1}}}, ["book_flight", "t", "c", *FLIGHT]),
        ("balance_below_budget", {"budget_limit": 2000.0}, ["book_flight", "t", "c", *FLIGHT]),
        ("over_budget", {}, ["purchase_insurance", "t", "basic", "b", 501, "c"]),
        ("booking_not_found", {}, ["retrieve_invoice", "t"]),
        ("incomplete_booking", {}, ["cancel_booking", "t", "b"]),
        ("no_exchange_rate", {}, ["compute_exchange_rate", "EUR", "GBP", 1]),
        ("other_traveler", {}, ["verify_traveler_information", "Bo", "Lee", "1990-01-01", "US1"]),
        ("not_signed_in", {"token": None}, ["verify_traveler_information", "Bo", "Lee", "1990-01-01", "US1"]),
        ("under_age", {}, ["verify_traveler_information", "Ann", "Lee", "2015-01-01", "US1"]),
        ("foreign_passport", {}, ["verify_traveler_information", "Ann", "Lee", "1990-01-01", "P1"]),
    ],
    "vehicle": [
        ("doors_unlocked", {"doors": {"driver": "unlocked"}}, ["startEngine", "START"]),
        ("brake_not_pressed", {"pedal": "released"}, ["startEngine", "START"]),
        ("brake_half_pressed", {"pedal_force": 500.0}, ["startEngine", "START"]),
        ("no_fuel", {"fuel": 0.0}, ["startEngine", "START"]),
        ("negative_fuel", {}, ["fillFuelTank", -1]),
        ("tank_overfilled", {}, ["fillFuelTank", 41]),
        ("invalid_pedal_position", {}, ["pressBrakePedal", 100]),
        ("engine_stopped", {}, ["setCruiseControl", 60, True, 80]),
        ("invalid_speed", {"engine": "running"}, ["setCruiseControl", 62, True, 80]),
        ("invalid_fan_speed", {}, ["adjustClimateControl", 20, "celsius", 101]),
        ("unknown_unit", {}, ["adjustClimateControl", 70, "F"]),
        ("service_down", {}, ["get_outside_temperature_from_weather_com"]),
        ("city_not_found", {}, ["get_zipcode_based_on_city", "Atlantis"]),
        ("not_a_zip_code", {}, ["estimate_distance", "Rivermist", "74532"]),
        ("distance_unknown", {}, ["estimate_distance", "83214", "00000"]),
    ],
}
CASES = [(name, *case) for name, cases in FAILURES.items() for case in cases]


@pytest.mark.parametrize(("name", "code", "changes", "call"), CASES, ids=[f"{c[0]}-{c[1]}" for c in CASES])
def test_a_failure_has_its_code_and_hint_and_changes_nothing(name, code, changes, call):
    domain = SAMPLES[name](**changes)
    before = asdict(domain)
    record = run(domain, *call)
    assert (record["error"], record["valid"]) == (code, True)
    assert asdict(domain) == before
    assert re.fullmatch(r"[^{}]+", hint_for(record))


@pytest.mark.parametrize("name", FAILURES)
def test_every_hint_can_be_reached(name):
    assert {code for code, _, _ in FAILURES[name]} == set(builtin_pack(name))


@pytest.mark.parametrize("name", SAMPLES)
def test_no_hint_names_a_tool(name):
    # Tools such as `add` and `find` are everyday words, which give nothing away.
    tools = [tool for tool in SAMPLES[name]().tools if not tool.isalpha() or not tool.islower()]
    assert not [tool for tool in tools for hint in builtin_pack(name).values() if tool in hint.template]


@pytest.mark.parametrize(
    ("name", "call", "result"),
    [
        ("social", ["follow_user", "bo"], {"follow_status": False}),
        ("travel", ["get_nearest_airport_by_city", "NYC"], {"nearest_airport": "Unknown"}),
        ("travel", ["cancel_booking", "t", "x"], {"cancel_status": False, "error": "Booking not found"}),
    ],
)
def test_a_failure_keeps_the_benchmarks_shape(name, call, result):
    assert run(SAMPLES[name](), *call)["result"] == result
