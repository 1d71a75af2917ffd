"""The tasks of `EnvTune/Messaging-v0`. A new kind of request is a function, listed here."""

from functools import partial

from envtune_gym.domains.messaging import changes, lookups
from envtune_gym.domains.messaging.scene import Workspace
from envtune_gym.domains.messaging.worlds import remark
from envtune_gym.generation.blueprint import Blueprint
from envtune_gym.generation.source import tasks_of

BLUEPRINT = Blueprint(
    name="Messaging",
    scene=Workspace,
    kinds=(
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
    kits=(
        ("list_users", "get_user_id", "add_contact", "message_login", "message_get_login_status"),
        ("send_message", "delete_message", "view_messages_sent", "search_messages", "get_message_stats"),
    ),
    remark=remark,
    facts=(lookups.id_of_contact, lookups.number_sent, lookups.venue),
    uses=(changes.report,),
)

TASKS = partial(tasks_of, BLUEPRINT.name, (BLUEPRINT,))
