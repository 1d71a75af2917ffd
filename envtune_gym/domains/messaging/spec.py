"""Registers `EnvTune/Messaging-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.messaging.initial_state import remark
from envtune_gym.domains.messaging.requests import contacts, login, mixed, reading, sending
from envtune_gym.domains.messaging.scene import MessagingScene
from envtune_gym.domains.messaging.tools import Messaging

register(
    "Messaging",
    Messaging,
    sample=MessagingScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        contacts.list_people,
        contacts.find_id,
        login.am_i_logged_in,
        login.log_in,
        reading.show_sent,
        reading.search,
        reading.statistics,
        sending.send,
        sending.send_to_two,
        sending.send_two_messages,
        contacts.add_person,
        sending.add_and_send,
        sending.delete_latest,
        sending.send_by_topic,
        sending.send_by_history,
    ),
    follow_ups=(sending.send_another, sending.forward, sending.correct_message),
    tool_sets=(
        ("list_users", "get_user_id", "add_contact", "message_login", "message_get_login_status"),
        ("send_message", "delete_message", "view_messages_sent", "search_messages", "get_message_stats"),
    ),
    remark=remark,
    provides=(mixed.id_of_contact, mixed.number_sent, mixed.venue_address),
    uses=(mixed.send_value,),
)
