"""Carries out the steps of one message on the phone."""

from collections.abc import Sequence
from typing import Any

from envtune_gym.core.call import Call
from envtune_gym.core.users import UserActions
from envtune_gym.domains.telecom.customer.profile import Profile
from envtune_gym.domains.telecom.customer.reports import NAMES, report
from envtune_gym.domains.telecom.customer.requests import Condition, Step
from envtune_gym.domains.telecom.obstacles import KEPT_SWITCHES, UNPAID
from envtune_gym.domains.telecom.tools import ALREADY_SET, Telecom

# The tool that shows each topic.
_LOOKS = {
    **dict.fromkeys(("status_bar", "signal"), "check_status_bar"),
    **dict.fromkeys(("network", "airplane", "data", "roaming"), "check_network_status"),
    **dict.fromkeys(("speed", "internet"), "run_speed_test"),
    **{topic: f"check_{topic}_status" for topic in ("sim", "wifi", "wifi_calling", "vpn", "app")},
    "mode": "check_network_mode_preference",
    "saver": "check_data_restriction_status",
    "apn": "check_apn_settings",
    "apps": "check_installed_apps",
    "permission": "check_app_permissions",
    "mms": "can_send_mms",
    "payment": "check_payment_request",
}
_GOALS = {"service": "signal", "data": "speed", "mms": "mms"}
# The handset's field, and the tools that switch it on and off.
_SWITCHES = {
    "airplane": ("airplane_mode", "toggle_airplane_mode", "toggle_airplane_mode"),
    "data": ("mobile_data", "toggle_data", "toggle_data"),
    "roaming": ("data_roaming", "toggle_roaming", "toggle_roaming"),
    "saver": ("data_saver", "toggle_data_saver_mode", "toggle_data_saver_mode"),
    "wifi": ("wifi", "toggle_wifi", "toggle_wifi"),
    "wifi_calling": ("wifi_calling", "toggle_wifi_calling", "toggle_wifi_calling"),
    "vpn": ("vpn", "connect_vpn", "disconnect_vpn"),
}
_ACTIONS = {
    "reboot": "reboot_device",
    "reset": "reset_apn_settings",
    "reseat": "reseat_sim_card",
    "pay": "make_payment",
}
_QUESTIONS = {
    "": "Which setting do you mean, and what should I do with it?",
    "mode": "Which network mode should I choose?",
    "permission": "Which permission do you mean?",
    "apn": "I wouldn't know how to type in APN settings. Is there another way?",
}
# The same whatever the look showed, or it would be a diagnosis.
_ONLY_LOOKED = "I only looked, as I can't judge what is needed. If I should change something, tell me outright."


class PhoneSession:
    """The customer's use of the phone in reply to one message. A step asked for twice is done once.

    Attributes:
        words: The sentences that report it.
        solved: Whether a test, since the last change, showed the goal met.
        signal: Whether the status bar had a signal after the last change; None if nothing changed.
    """

    def __init__(self, profile: Profile, actions: UserActions) -> None:
        self._profile = profile
        self._goal = _GOALS[profile.complaint]
        self._actions = actions
        (state,) = actions.world.domains
        assert isinstance(state, Telecom)
        self._phone = state.phone
        self._seen: dict[tuple[str, str], dict[str, Any]] = {}  # since the last change
        self._done: list[Step] = []
        self._conditions: dict[Condition, bool | None] = {}
        self.words: list[str] = []
        self.signal: bool | None = None

    @property
    def solved(self) -> bool:
        return self._works(self._goal) is True

    def carry_out(self, steps: Sequence[Step]) -> None:
        settled = {step.topic for step in steps if step.act not in ("ask", "look")}
        for index, step in enumerate(steps):
            if self._profile.literal and _is_tentative(step, steps[:index]):
                if step.topic in _LOOKS:
                    self._look(step.topic, step.app)
                self._say(_ONLY_LOOKED)
            elif step.condition and not self._applies(step.condition, step):
                continue
            elif step.act == "look":
                self._look(step.topic, step.app)
            elif step.act == "ask":
                if step.topic not in settled and (step.topic or not settled):
                    self._say(_QUESTIONS[step.topic])
            elif not self._is_repeat(step := Step(step.act, step.topic, step.value, step.app)):
                self._done.append(step)
                self._change(step)

    def _is_repeat(self, step: Step) -> bool:
        if step.act == "reboot":  # a second one is meant if something came between
            return self._done[-1:] == [step]
        if step.act == "set":
            return [done for done in self._done if done.topic == step.topic][-1:] == [step]
        return step in self._done

    def _change(self, step: Step) -> None:
        wish = self._profile.wish
        if step.act == "pay" and wish in UNPAID:
            self._say("No, I told you that I'm not paying that bill.")
        elif step.topic == KEPT_SWITCHES.get(wish) and step.value != "on":
            self._say(f"No. {NAMES[_SWITCHES[step.topic][0]]} stays on, as I told you.")
        elif step.act in _ACTIONS:
            self._run(_ACTIONS[step.act])
        elif step.act == "grant":
            if step.value in self._phone.apps.get(step.app, ()):
                self._already(step, f"The {step.app} app already has the {step.value} permission.")
            else:
                self._run("grant_app_permission", app_name=step.app, permission=step.value)
        elif step.topic == "mode":
            if self._phone.network_mode == step.value:
                self._already(step, f"The preferred network mode is already {step.value}.")
            else:
                self._run("set_network_mode_preference", mode=step.value)
        else:
            field, switch_on, switch_off = _SWITCHES[step.topic]
            is_on = getattr(self._phone, field)
            if step.act == "set" and is_on == (step.value == "on"):
                self._already(step, f"{NAMES[field]} is already {step.value}.")
            else:
                self._run(switch_off if is_on else switch_on)

    def _already(self, step: Step, words: str) -> None:
        if self._profile.literal:
            self._actions.run(Call(ALREADY_SET, {"setting": step.topic, "value": step.value}))
        self._say(words)

    def _run(self, tool: str, **arguments: str) -> None:
        self._seen.clear()
        if "status_bar" in (result := self._call(tool, arguments)):
            self.signal = _has_signal(result)

    def _look(self, topic: str, app: str = "") -> dict[str, Any]:
        tool = _LOOKS[self._goal if topic == "goal" else topic]
        if (tool, app) not in self._seen:
            self._seen[tool, app] = self._call(tool, {"app_name": app} if app else {})
        return self._seen[tool, app]

    def _call(self, tool: str, arguments: dict[str, str]) -> dict[str, Any]:
        outcome = self._actions.run(Call(tool, arguments))
        words, result = report(tool, outcome.text, outcome.error)
        self.words.append(words)
        return result

    def _works(self, topic: str) -> bool | None:
        """What a test since the last change showed; None if there was none."""
        result = self._seen.get((_LOOKS[topic], ""))
        if topic == "signal":
            result = result or self._seen.get(("check_network_status", ""))
            return _has_signal(result) if result else None
        if not result:
            return None
        return bool(result["can_send_mms"] if topic == "mms" else result["rating"] == "Excellent")

    def _applies(self, condition: Condition, step: Step) -> bool:
        """A condition is judged once, so that "if it is on, turn it off and restart" gets to the restart."""
        if condition.topic == "permission" and step.act == "grant":
            return condition.holds != (condition.state == "on")  # only what is lacking gets granted
        fact = condition._replace(holds=True)
        if self._conditions.get(fact) is None:
            self._conditions[fact] = self._evaluate(fact.topic, fact.state, step.app or "messaging")
        if self._conditions[fact] is None and step.act not in ("look", "ask"):
            self._say("I left the step that depends on an 'if'. Tell me if I should do it now.")
        return self._conditions[fact] == condition.holds

    def _evaluate(self, topic: str, state: str, app: str) -> bool | None:
        """Whether a topic is in a state; None if the customer can't tell."""
        if state == "failing":
            works = self._works(self._goal if topic == "goal" else topic)
            return None if works is None else not works
        if topic in _SWITCHES and state in ("on", "off"):
            self._look(topic)
            return bool(getattr(self._phone, _SWITCHES[topic][0]) == (state == "on"))
        match topic, state:
            case "mode", _ if state[:1].isdigit():
                return bool(self._look(topic)["network_mode"].startswith(state))
            case "customer", "abroad":
                return self._phone.abroad
            case "vpn", "bad":
                return self._look(topic).get("server_performance") == "poor"
            case "apn", "bad":
                return self._look(topic)["apn_name"] == "broken" or not self._look(topic)["mmsc_url"]
            case "sim", "bad" | "locked" | "on":
                status = {"bad": "missing", "locked": "locked", "on": "active"}[state]
                return bool(self._look(topic)["sim_status"].startswith(status))
            case "permission", "bad" | "off" | "on":
                granted = self._look(topic, app).get("permissions", ())
                return ({"sms", "storage"} <= set(granted)) == (state == "on")
        return None

    def _say(self, words: str) -> None:
        if words not in self.words:
            self.words.append(words)


def _is_tentative(step: Step, before: Sequence[Step]) -> bool:
    """Whether a change is meant only if it is needed, as it is in "check this and turn it off"."""
    if step.act in ("ask", "look"):
        return False
    after_a_look = step.act == "set" and any(other[:2] == ("look", step.topic) for other in before)
    return bool(step.condition) or step.if_needed or after_a_look


def _has_signal(result: dict[str, Any]) -> bool:
    if "status_bar" in result:
        return result["status_bar"][0] not in ("Airplane Mode", "No Signal")
    return bool(result["connection"] == "connected")
