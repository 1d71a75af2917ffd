"""Registers `EnvTune/Travel-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.travel import bookings, flying, lookups, money
from envtune_gym.domains.travel.scene import TravelScene
from envtune_gym.domains.travel.tools import Travel
from envtune_gym.domains.travel.worlds import remark

register(
    "Travel",
    Travel,
    sample=TravelScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        lookups.sign_in,
        lookups.am_i_signed_in,
        lookups.verify,
        lookups.list_airports,
        lookups.find_airport,
        flying.fare,
        flying.book,
        flying.book_by_fare,
        flying.book_cheaper_day,
        flying.book_with_fallback,
        bookings.list_bookings,
        bookings.invoice,
        bookings.cancel,
        bookings.insure,
        bookings.write_to_support,
        money.list_cards,
        money.balance,
        money.add_card,
        money.convert,
        money.set_budget,
        money.fiscal_year,
    ),
    follow_ups=(
        flying.fare_abroad,
        flying.fare_in_other_class,
        flying.book_that,
        flying.book_on_that_card,
        flying.move_that,
        bookings.invoice_that,
        bookings.cancel_that,
        bookings.insure_that,
        bookings.write_about_that,
    ),
    tool_sets=(
        (
            "authenticate_travel",
            "travel_get_login_status",
            "verify_traveler_information",
            "list_all_airports",
            "get_nearest_airport_by_city",
        ),
        (
            "get_flight_cost",
            "book_flight",
            "cancel_booking",
            "get_booking_history",
            "retrieve_invoice",
            "contact_customer_support",
        ),
        ("register_credit_card", "get_all_credit_cards", "get_credit_card_balance", "purchase_insurance"),
        ("set_budget_limit", "get_budget_fiscal_year", "compute_exchange_rate", "get_flight_cost"),
    ),
    remark=remark,
    provides=(lookups.price_of_flight, lookups.money_on_card, lookups.id_of_booking, lookups.code_of_airport),
    uses=(money.budget_to_match, money.convert_it, bookings.tell_support),
)
