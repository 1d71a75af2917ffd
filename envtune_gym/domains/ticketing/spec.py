"""Registers `EnvTune/Ticketing-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.ticketing.initial_state import remark
from envtune_gym.domains.ticketing.requests import edits, login, lookups, mixed, new_tickets, statuses
from envtune_gym.domains.ticketing.scene import TicketScene
from envtune_gym.domains.ticketing.tools import Ticketing

register(
    "Ticketing",
    Ticketing,
    sample=TicketScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        login.am_i_logged_in,
        login.log_in,
        login.log_out,
        lookups.show,
        lookups.list_own,
        lookups.list_by_status,
        new_tickets.create,
        new_tickets.create_like,
        new_tickets.create_unless_reported,
        edits.set_priority,
        edits.shift_priority,
        edits.raise_all,
        edits.reword,
        statuses.resolve,
        statuses.close,
        statuses.reopen,
        statuses.resolve_and_close,
        statuses.close_resolved,
        statuses.close_least_urgent,
        statuses.close_or_escalate,
    ),
    follow_ups=(lookups.show_that, edits.update_that, statuses.resolve_that, statuses.close_that),
    tool_sets=(
        ("get_ticket", "get_user_tickets", "create_ticket", "edit_ticket", "resolve_ticket", "close_ticket"),
        ("ticket_login", "ticket_get_login_status", "logout", "get_ticket", "get_user_tickets"),
    ),
    remark=remark,
    provides=(
        mixed.priority_of_ticket,
        mixed.title_of_ticket,
        mixed.number_of_ticket,
        mixed.delivery_address,
    ),
    uses=(mixed.create_with_value, mixed.resolve_with_value),
)
