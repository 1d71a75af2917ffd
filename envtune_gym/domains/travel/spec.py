"""Registers `EnvTune/Travel-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.travel.initial_state import remark
from envtune_gym.domains.travel.requests import account, airports, bookings, flights, mixed, money
from envtune_gym.domains.travel.scene import TravelScene
from envtune_gym.domains.travel.tools import Travel

register(
    "Travel",
    Travel,
    sample=TravelScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        account.sign_in,
        account.am_i_signed_in,
        account.verify,
        airports.list_airports,
        airports.find_airport,
        flights.fare,
        flights.book,
        flights.book_by_fare,
        flights.book_cheaper_day,
        flights.book_with_fallback,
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
        flights.convert_that_fare,
        flights.fare_in_other_class,
        flights.book_that,
        flights.book_on_that_card,
        flights.rebook_that,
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
    provides=(mixed.price_of_flight, mixed.money_on_card, mixed.id_of_booking, mixed.code_of_airport),
    uses=(mixed.set_budget_to_value, mixed.convert_value, mixed.send_value_to_support),
)
