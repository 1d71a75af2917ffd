"""A policy for Telecom that diagnoses nothing: one fixed list of fixes, whatever the complaint."""

import json
import re
from collections.abc import Collection, Generator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from envtune_gym.agents.driver import PolicyInput, TextEnv
from envtune_gym.core.call import Call
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import Action
from envtune_gym.env import episode_of
from envtune_gym.protocols.base import ReplyProtocol

T = TypeVar("T")
# Yields replies, and is sent the text that each one brings back.
Play: TypeAlias = Generator[Reply, str, T]


def _call(name: str, **arguments: Any) -> Call:
    return Call(name, arguments)


class Item(NamedTuple):
    """One entry of the list.

    Attributes:
        condition: When it is needed, for a customer to judge.
        symptom: The same, as a pattern for what the looks showed.
        calls: What `request` asks for.
    """

    condition: str
    symptom: str
    request: str
    calls: tuple[Call, ...]


def _switch(name: str, field: str, tool: str, wanted: str) -> Item:
    symptom, value = ("on", "true") if wanted == "off" else ("off", "false")
    return Item(
        f"{name} is {symptom}",
        f'"{field}": {value}|{name} is {symptom}',
        f"turn {name} {wanted}",
        (_call(tool),),
    )


_RESET = "reset the APN settings and restart the phone", (_call("reset_apn_settings"), _call("reboot_device"))
_AIRPLANE = _switch("Airplane Mode", "airplane_mode", "toggle_airplane_mode", "off")
_SIM = Item("the SIM card is missing", "missing", "reseat the SIM card", (_call("reseat_sim_card"),))
_APN = Item("the APN settings are wrong", "broken", *_RESET)
_DATA = _switch("Mobile data", "mobile_data", "toggle_data", "on")
_ROAMING = _switch("Data roaming", "data_roaming", "toggle_roaming", "on")
_MODE = Item(
    "the network mode is 2G",
    "2g_only",
    "set the network mode to 4G/5G",
    (_call("set_network_mode_preference", mode="4g_5g_preferred"),),
)
_SAVER = _switch("Data Saver", "data_saver", "toggle_data_saver_mode", "off")
_VPN = Item(
    "the VPN's performance is poor",
    r"performance\W+(?:is )?poor",
    "disconnect the VPN",
    (_call("disconnect_vpn"),),
)
_FOR_PICTURES = (
    _switch("Wi-Fi Calling", "wifi_calling", "toggle_wifi_calling", "off"),
    Item(
        "the messaging app's permissions are missing",
        r"permissions\W+(?:are: )?(?!sms\W+storage)\w",
        "grant the sms and storage permissions to the messaging app",
        tuple(_call("grant_app_permission", app_name="messaging", permission=p) for p in ("sms", "storage")),
    ),
    Item("the APN settings are wrong", '"mmsc_url": null|URL is not set', *_RESET),
)
# If the looks showed the pattern and the fixes for speed did not help, the setting is put back.
_RECONNECT = Item("", '"vpn_connected": true|VPN is connected', "connect the VPN", (_call("connect_vpn"),))
_PUT_BACK = (
    Item(
        "",
        "4g_only",
        "set the network mode to 4G only",
        (_call("set_network_mode_preference", mode="4g_only"),),
    ),
    _SAVER._replace(request="turn Data Saver on"),
    _RECONNECT,
)
_LOOK_AT_ALL = (
    "Please check your network status. Check your network mode. Check your APN settings. Check Data Saver. "
    "Check your VPN. Check Wi-Fi Calling. Check the permissions of the messaging app."
)
_TESTS = {"a signal": "check_status_bar", "speed test": "run_speed_test", "picture message": "can_send_mms"}
_WORKS = re.compile(
    r'working now|"rating": "Excellent"|"can_send_mms": true|^\{"status_bar": \["\w+ Signal", "\dG'
)


class Checklist:
    """Applies a few rules to the account, then goes down its list until the complaint is gone.

    It has every setting looked at first, so that no fix comes before a look, but picks no fix by the results.

    Args:
        reads_looks: It does skip a fix whose setting looked right. All that it then ignores is what the
            customer says: the complaint, and any wish.
    """

    def __init__(self, protocol: ReplyProtocol, reads_looks: bool = False) -> None:
        self._protocol = protocol
        self._reads_looks = reads_looks

    def start(self, envs: Sequence[TextEnv]) -> None:
        self._episodes = [episode_of(env) for env in envs]
        self._plays: dict[int, Play[None]] = {}

    def reply(self, inputs: Mapping[int, PolicyInput]) -> Mapping[int, Action]:
        return {row: self._reply(row, own) for row, own in inputs.items()}

    def finish(self) -> None:
        del self._episodes, self._plays

    def _reply(self, row: int, inputs: PolicyInput) -> Action:
        episode = self._episodes[row]
        if row in self._plays:
            reply = self._plays[row].send("\n".join(message["content"] for message in inputs.messages))
        else:
            self._plays[row] = _Playthrough(episode, self._reads_looks).play()
            reply = next(self._plays[row])
        return self._protocol.write(reply, episode.replies)


class _Playthrough:
    """The list, played on one case."""

    def __init__(self, episode: Episode, reads_looks: bool) -> None:
        self._tools: Collection[str] = episode.toolbox.by_name
        self._solo = not (episode.task.dialogue and episode.task.dialogue.user)
        self._reads_looks = reads_looks
        self._told = episode.request
        self._looks = ""
        self._customer_judges = not (self._solo or reads_looks)

    def play(self) -> Play[None]:
        closing = yield from self._work()
        while True:
            yield Reply(answer=closing, thought="That was the list.")

    def _work(self) -> Play[str]:
        if self._solo:
            looks = [_call(name) for name in self._tools if name.startswith("check_") and "_app_" not in name]
            self._looks = yield from self._make(*looks, _call("check_app_permissions", app_name="messaging"))
        else:
            self._looks = yield from self._say(_LOOK_AT_ALL)
            self._told += yield from self._say(
                "What is your phone number? Are you abroad? How much data would you add?"
            )
        contract_has_ended = yield from self._fix_account()
        for item in (_AIRPLANE, _SIM):
            if (yield from self._works()):
                return "It is fixed. Goodbye!"
            yield from self._apply(item)
        sim = yield from self._do("check the SIM card", _call("check_sim_status"))
        if contract_has_ended or "locked" in sim:
            if self._reads_looks:
                yield from self._apply(_APN)
            yield from self._make(_call("transfer_to_human_agents", summary="It can't be fixed from here."))
            return "I am transferring you."
        no_signal = self._solo and "No Signal" in (yield from self._make(_call("check_status_bar")))
        items = [_APN] * (no_signal or not self._solo) + [_DATA] + [_ROAMING] * ("abroad" in self._told)
        for step in (*items, _MODE, _SAVER, _VPN, None, *_FOR_PICTURES):
            if (yield from self._works()):
                return "It is fixed. Goodbye!"
            yield from self._apply(step) if step else self._put_back(*_PUT_BACK)
        return "It is fixed. Goodbye!" if (yield from self._works()) else "That was all. Goodbye!"

    def _fix_account(self) -> Play[bool]:
        """Returns whether the line is suspended with its contract ended."""
        number = re.findall(r"\d{3}-\d{3}-\d{4}", self._told)[-1]
        customer = yield from self._record(_call("get_customer_by_phone", phone_number=number))
        for line_id in customer.get("line_ids", ()):
            line = yield from self._record(_call("get_details_by_id", id=line_id))
            if line.get("phone_number") == number:
                break
        else:
            return False
        ids = {"customer_id": customer["customer_id"], "line_id": line_id}
        if line["status"] == "Suspended":
            if (line["contract_end_date"] or "9") < line["suspension_start_date"]:
                return True
            yield from self._collect(customer["bill_ids"][-1], ids)
        if (yield from self._works()):
            return False
        if "abroad" in self._told and not line["roaming_enabled"]:
            yield from self._make(_call("enable_roaming", **ids))
        usage = yield from self._record(_call("get_data_usage", **ids))
        amount = re.search(r"([\d.]+) GB", self._told)
        if usage and amount and usage["data_used_gb"] >= usage["data_limit_gb"]:
            yield from self._make(_call("refuel_data", **ids, gb_amount=float(amount[1])))
        return False

    def _collect(self, bill_id: str, ids: dict[str, str]) -> Play[None]:
        yield from self._make(_call("send_payment_request", customer_id=ids["customer_id"], bill_id=bill_id))
        yield from self._do("pay the payment request", _call("make_payment"))
        yield from self._make(_call("resume_line", **ids))
        yield from self._do("restart the phone", _call("reboot_device"))

    def _apply(self, item: Item) -> Play[None]:
        if self._customer_judges:
            heard = yield from self._say(f"If {item.condition}, {item.request}.")
            self._customer_judges = "only looked" not in heard
        if self._customer_judges or (self._reads_looks and not re.search(item.symptom, self._looks)):
            return
        result = yield from self._do(item.request, *item.calls)
        if self._solo and item.calls[0].name.startswith("toggle") and re.search(item.symptom, result):
            yield from self._make(*item.calls)  # it had been right
            if item is _AIRPLANE:
                yield from self._put_back(_RECONNECT)

    def _put_back(self, *items: Item) -> Play[None]:
        for item in items:
            if re.search(item.symptom, self._looks):
                yield from self._do(item.request, *item.calls)

    def _works(self) -> Play[bool]:
        """The customer tests their own complaint. Without one, the ticket names the test."""
        goal = self._told.rpartition("solved when")[2]
        tests = [_call(tool) for words, tool in _TESTS.items() if words in goal]
        heard = yield from self._make(*tests) if self._solo else self._say("Is it working now?")
        return bool(_WORKS.search(heard))

    def _do(self, request: str, *calls: Call) -> Play[str]:
        return self._make(*calls) if self._solo else self._say(f"Please {request}.")

    def _record(self, call: Call) -> Play[dict[str, Any]]:
        text = yield from self._make(call)
        return dict(json.JSONDecoder().raw_decode(text, text.index("{"))[0]) if text else {}

    def _make(self, *calls: Call) -> Play[str]:
        if shown := [call for call in calls if call.name in self._tools]:
            return (yield Reply(shown, thought="Next on the list."))
        return ""

    def _say(self, words: str) -> Play[str]:
        return (yield Reply(answer=words, thought="Next on the list."))
