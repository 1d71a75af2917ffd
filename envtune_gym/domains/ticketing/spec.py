"""Registers `EnvTune/Ticketing-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.ticketing import edits, lookups, statuses
from envtune_gym.domains.ticketing.scene import TicketScene
from envtune_gym.domains.ticketing.tools import Ticketing
from envtune_gym.domains.ticketing.worlds import remark

register(
    "Ticketing",
    Ticketing,
    sample=TicketScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        lookups.am_i_logged_in,
        lookups.log_in,
        lookups.log_out,
        lookups.show,
        lookups.list_own,
        lookups.list_by_status,
        edits.create,
        edits.create_like,
        edits.create_unless_reported,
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
        lookups.priority_of_ticket,
        lookups.title_of_ticket,
        lookups.number_of_ticket,
        lookups.delivery_address,
    ),
    uses=(edits.report, statuses.resolve_with),
)
