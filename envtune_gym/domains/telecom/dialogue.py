"""Builds the dialogue task of a support case, with its user. τ²-bench's telecom tasks use it too."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple

from envtune_gym.core.call import Call
from envtune_gym.core.checks import Check, Evidence
from envtune_gym.core.task import Dialogue, Rules, Task, Turn
from envtune_gym.core.users import User
from envtune_gym.core.world import World
from envtune_gym.domains.telecom.carrier import TRANSFER
from envtune_gym.domains.telecom.customer.profile import Profile
from envtune_gym.domains.telecom.customer.scripted import ScriptedCustomer
from envtune_gym.domains.telecom.tools import ALREADY_SET, PHONE_TOOLS, Telecom
from envtune_gym.models.chat_models import Player
from envtune_gym.models.chat_user import ChatUser

# How the oracle asks for each of the customer's calls. Its every toggle is a fix.
ASKING = {
    "check_status_bar": "What does your status bar show now?",
    "check_network_status": "Please check your network status.",
    "check_sim_status": "Please check the status of your SIM card.",
    "check_apn_settings": "Please check your APN settings.",
    "check_network_mode_preference": "Please check your preferred network mode.",
    "check_data_restriction_status": "Please check whether Data Saver is on.",
    "check_vpn_status": "Please check your VPN's status.",
    "check_wifi_calling_status": "Please check whether Wi-Fi Calling is on.",
    "check_app_permissions": "Please check the permissions of the {app_name} app.",
    "run_speed_test": "Please run a speed test.",
    "can_send_mms": "Please try to send a picture message.",
    "toggle_airplane_mode": "Please turn Airplane Mode off.",
    "toggle_data": "Please turn mobile data on.",
    "toggle_roaming": "Please turn data roaming on.",
    "toggle_data_saver_mode": "Please turn Data Saver off.",
    "toggle_wifi_calling": "Please turn Wi-Fi Calling off.",
    "set_network_mode_preference": "Please set your preferred network mode to 4G/5G.",
    "reseat_sim_card": "Please take your SIM card out and put it back in.",
    "reset_apn_settings": "Please reset your APN settings.",
    "reboot_device": "Please restart your phone.",
    "disconnect_vpn": "Please disconnect your VPN.",
    "grant_app_permission": "Please grant the {permission} permission to the {app_name} app.",
    "make_payment": "I have sent you a payment request. Please pay it.",
}


class Briefing(NamedTuple):
    """The texts of a case.

    Attributes:
        ticket: Takes the place of the customer in solo play.
        role: What a chat model is told, to play the customer.
    """

    policy: str
    ticket: str
    role: str


def support_task(
    task_id: str,
    state: Telecom,
    *,
    profile: Profile,
    briefing: Briefing,
    player: Player,
    moves: Sequence[Call | str],
    closing: str,
    checks: tuple[Check, ...],
    progress: Callable[[Evidence], float],
    tools: Collection[str] = tuple(Telecom.tools),
    rules: Rules = Rules(),  # noqa: B008
) -> Task:
    """`moves` is the reference solution, with the customer's calls as calls, and `closing` its last word."""
    solo = player == "none"
    calls = tuple(move for move in moves if isinstance(move, Call))
    user: Callable[[], User] | None = None
    if player == "scripted":
        user = partial(ScriptedCustomer, profile)
    elif player != "none":
        phone_docs = [Telecom.tools[name].doc for name in PHONE_TOOLS]
        user = partial(ChatUser, player, briefing.role, phone_docs, profile.symptom)
    dialogue = Dialogue(
        policy=briefing.policy,
        user=user,
        user_tools=(*PHONE_TOOLS, ALREADY_SET) if player == "scripted" else PHONE_TOOLS,
        script=calls if solo else tuple(map(_spoken, moves)),
        progress=progress,
        hand_over=TRANSFER,
        progress_tools=frozenset(name for name, tool in state.tools.items() if not tool.looks_around),
    )
    request = briefing.ticket if solo else profile.symptom
    turn = Turn(request, calls, checks, answer=closing, must_answer=rules.judges_whole_turn)
    shown = [name for name in Telecom.tools if name in tools and (solo or name not in PHONE_TOOLS)]
    return Task(task_id, World((state,)), tuple(Telecom.tools[n].doc for n in shown), (turn,), rules, dialogue)


def _spoken(move: Call | str) -> Call | str:
    if isinstance(move, Call) and move.name in PHONE_TOOLS:
        return ASKING[move.name].format_map(move.arguments)
    return move
