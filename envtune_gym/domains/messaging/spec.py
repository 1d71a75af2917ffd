"""Registers `EnvTune/Messaging-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.messaging import changes, lookups
from envtune_gym.domains.messaging.scene import MessagingScene
from envtune_gym.domains.messaging.tools import Messaging
from envtune_gym.domains.messaging.worlds import remark

register(
    "Messaging",
    Messaging,
    sample=MessagingScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        lookups.who_is_there,
        lookups.find_id,
        lookups.am_i_logged_in,
        lookups.log_in,
        lookups.review_sent,
        lookups.search,
        lookups.statistics,
        changes.send,
        changes.send_to_two,
        changes.add_person,
        changes.greet_newcomer,
        changes.delete_latest,
        changes.chase_topic,
        changes.write_if_new,
    ),
    follow_ups=(changes.send_another, changes.pass_on, changes.correct_message),
    tool_sets=(
        ("list_users", "get_user_id", "add_contact", "message_login", "message_get_login_status"),
        ("send_message", "delete_message", "view_messages_sent", "search_messages", "get_message_stats"),
    ),
    remark=remark,
    provides=(lookups.id_of_contact, lookups.number_sent, lookups.venue),
    uses=(changes.report,),
)
