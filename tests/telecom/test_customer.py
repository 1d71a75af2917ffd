import copy
import pickle
import time

import gymnasium as gym
import pytest

from envtune_gym.core.users import UserActions, UserReply
from envtune_gym.core.world import World
from envtune_gym.domains.telecom.customer.profile import Profile
from envtune_gym.domains.telecom.customer.scripted import ScriptedCustomer
from envtune_gym.domains.telecom.faults import suspend_for_debt
from envtune_gym.domains.telecom.generation import sampling
from envtune_gym.domains.telecom.handset import Handset
from envtune_gym.domains.telecom.tools import PHONE_TOOLS
from envtune_gym.generation.draw import Draw
from tests.helpers import finish, unavailable
from tests.telecom import agreement

AIRPLANE, DATA, ROAMING = "toggle_airplane_mode", "toggle_data", "toggle_roaming"
SAVER, CALLING, VPN = "toggle_data_saver_mode", "toggle_wifi_calling", "disconnect_vpn"
REBOOT, RESET, RESEAT = "reboot_device", "reset_apn_settings", "reseat_sim_card"
SPEED, MMS, BAR, NETWORK = "run_speed_test", "can_send_mms", "check_status_bar", "check_network_status"
MODE, GRANT = "set_network_mode_preference:", "grant_app_permission:messaging:"
FAST, SEE_SAVER = f"{MODE}4g_5g_preferred", "check_data_restriction_status"


class Chat:
    """A customer whose phone has much wrong with it, unless it is `healthy`."""

    def __init__(self, complaint="mms", healthy=False, **settings):
        state = sampling.sample_state(Draw("customer", test=False))
        state.phone = Handset(state.phone.number)
        if not healthy:
            wrong = {"mobile_data": False, "data_saver": True, "wifi_calling": True, "vpn": True}
            vars(state.phone).update(wrong, vpn_performance="poor", network_mode="2g_only")
            state.phone.apps["messaging"] = ["phone"]
        vars(state.phone).update(settings)
        state.search()
        self.state, self.world, self.calls = state, World((state,)), []
        profile = Profile(
            "Ada Obi", "555-010-2030", "1980-02-03", "abroad in Peru", 1.5, complaint, "It's dead."
        )
        self.customer = ScriptedCustomer(profile)

    def say(self, message):
        self.calls = []
        return self.customer.reply(message, UserActions(self._run, self.world))

    def _run(self, call):
        self.calls.append(":".join([call.name, *call.arguments.values()]))
        return self.world.run(call, PHONE_TOOLS, only_shown=True)


REQUESTS = {
    (AIRPLANE,): [
        "Switch flight mode on.",
        "Toggle Airplane Mode.",
        "Put your phone in airplane mode.",
        "Airplane Mode needs to be on.",
    ],
    (AIRPLANE, AIRPLANE): [
        "Turn Airplane Mode on and off again.",
        "Enable airplane mode, wait, then turn it off.",
    ],
    (DATA,): [
        "Turn on cellular data.",
        "Could you switch your mobile data back on?",
        "Make sure that mobile data is enabled.",
        "I need you to **enable Mobile Data**.",
        "Turn on your phone's mobile data.",
        "Call `toggle_data()`.",
        "Turn mobile data on (toggle_data).",
        "Mobile data is off. Please turn it on.",
        "Enable mobile data without turning off Data Saver.",
        "Leave Data Saver on, but turn on mobile data.",
    ],
    (ROAMING,): [
        "Activate data roaming on your phone.",
        "I've enabled roaming on your line, so now turn roaming on on your phone.",
        "Enable roaming under the mobile data settings.",
        "You'll need to turn on mobile data roaming.",
    ],
    (SAVER,): [
        "Deactivate data saving mode.",
        "Would you mind turning Data Saver off?",
        "Data Saver slows down mobile data. Switch it off.",
        "Don't restart yet, just disable Data Saver.",
        "Instead of restarting, turn off Data Saver.",
        "Ensure Data Saver isn't enabled.",
        "Turn off Data Saver. If that doesn't help, we can reset the APN next.",
        "Open Settings > Data Saver and tap the switch to turn it off.",
    ],
    (CALLING,): [
        "Shut off WiFi calling.",
        "Set Wi-Fi Calling to off.",
        "Disable Wi-Fi calling in Wi-Fi settings.",
    ],
    ("toggle_wifi",): ["Turn on Wi-Fi.", "toggle_wifi"],
    (VPN,): [
        "Disconnect from the VPN.",
        "I'd suggest turning off your VPN.",
        "Stop using the VPN.",
        "disconnect_vpn",
    ],
    (VPN, "connect_vpn"): ["Disconnect the VPN and then reconnect it.", "Turn the VPN off and back on."],
    (REBOOT,): [
        "Reboot.",
        "You can restart the phone now.",
        "Give your phone a quick restart.",
        "Power-cycle the handset.",
        "Turn your phone off and on again.",
        "Power off the phone, wait a minute, then turn it back on.",
        "Don't forget to restart the device.",
        "Let me know once you have restarted your phone.",
        "Restart your phone to reset the connection.",
        "Your line is active again - please restart.",
    ],
    (RESET,): ["Restore the APN to its defaults.", "Open the APN settings and tap Reset to default."],
    (RESEAT,): ["Re-seat the SIM.", "Pop the SIM out, then put it back.", "Remove and reinsert your SIM card."],
    (FAST,): [
        "Change the network mode from 2G to 5G.",
        "Switch to 4G/5G.",
        "Set the preferred network type to automatic.",
        'Use set_network_mode_preference(mode="4g_5g_preferred").',
    ],
    (f"{MODE}3g_only",): ["Set the network mode to 3G only."],
    (f"{MODE}4g_only",): ["Choose 4G only as the network mode."],
    (f"{GRANT}sms",): ["Allow the messaging app to use SMS.", 'grant_app_permission("messaging", "sms")'],
    (f"{GRANT}storage", f"{GRANT}sms"): ["Give Messages the storage and SMS permissions."],
    ("make_payment",): [
        "Accept the payment request.",
        "Kindly settle the bill.",
        "Go ahead and make the payment.",
    ],
    (BAR,): ["What's in your status bar?", "Do you have any signal?", "Which icons are at the top?"],
    (NETWORK,): ["Is Airplane Mode on?", "Is mobile data turned off?", "Tell me whether roaming is enabled."],
    (SEE_SAVER,): [
        "Is Data Saver on?",
        "Did you turn off Data Saver?",
        "Check Data Saver. If it's off, turn it on.",
    ],
    ("check_sim_status",): ["What is the SIM status?", "Verify that the SIM is active."],
    ("check_apn_settings",): ["Go to the APN settings and tell me what you see.", "Read me the MMSC URL."],
    ("check_network_mode_preference",): [
        "Which network mode is selected?",
        "If it is set to 3G, switch to 5G.",
    ],
    ("check_wifi_status",): ["Are you connected to Wi-Fi?"],
    ("check_wifi_calling_status",): ["See if Wi-Fi Calling is enabled, but don't change it."],
    ("check_vpn_status",): ["Are you using a VPN?", "Have a look at the VPN."],
    ("check_installed_apps",): ["Which apps are installed?"],
    ("check_app_status:browser",): ["Check the status of the browser app."],
    ("check_app_permissions:messaging",): ["Does the messaging app have the SMS permission?"],
    ("check_payment_request",): ["Do you see a payment request?"],
    (SPEED,): ["Do a speed test.", "How fast is it?", "Try loading a web page.", "run_speed_test"],
    (MMS,): ["Send a test MMS.", "Is it working now?", "Try texting a photo to a friend.", "Try again."],
    (RESET, REBOOT, MMS): [
        "Reset the APN, restart, and try a picture message.",
        "Steps:\n1. **Reset** your APN\n2. **Reboot** the phone\n3. Send an MMS",
    ],
    (SAVER, VPN): ["Turn off Data Saver and the VPN.", "Please turn off:\n- Data Saver\n- the VPN"],
    (DATA, SAVER): ["Turn mobile data on and Data Saver off.", "Make sure data is on and Data Saver is off."],
    (SEE_SAVER, SAVER): [
        "Check Data Saver. If it is on, turn it off.",
        "Is Data Saver enabled? If so, disable it.",
        "Turn off Data Saver if it's on.",
        "Can you see whether Data Saver is on and switch it off if so?",
        "Check Data Saver and if it is on, turn it off.",
        "If Data Saver is on turn it off.",
    ],
    ("check_vpn_status", VPN): ["If the VPN's performance is poor, disconnect it."],
    ("check_network_mode_preference", FAST): [
        "Check the network mode, and if it is set to 2G, change it to 5G."
    ],
    (SPEED, SAVER): ["Run a speed test. If it is still slow, turn off Data Saver."],
}
NOT_REQUESTS = [
    "Don't restart yet.",
    "Airplane Mode must be on for some flights.",
    "Please do not turn off Data Saver.",
    "There's no need to reset the APN.",
    "You don't need to reboot or reseat the SIM.",
    "Never disconnect the VPN.",
    "Leave Wi-Fi Calling on.",
    "Keep the VPN connected.",
    "Avoid restarting the phone.",
    "Let's not reset the APN.",
    "Do not restart, reset the APN, or reseat the SIM.",
    "Restart the phone. Actually, don't restart it.",
    "Please don't:\n- restart the phone\n- reset the APN",
    "I have enabled roaming on your line.",
    "Let me enable roaming on your line.",
    "Airplane Mode was on.",
    "You turned off Data Saver and restarted the phone.",
    "Since you've reseated the SIM, reset the APN, and rebooted, the cause is elsewhere.",
    "You should now be able to browse and send picture messages.",
    "Roaming on your line is off. Let's turn it on.",
    "Did you wait a minute and restart?",
    "If you are abroad, turn on roaming.",
    "Thanks for restarting your phone.",
    "Restarting the phone often helps.",
    "Turning off Data Saver would speed things up.",
    "If that doesn't help, we can reset the APN next.",
    "If that fails, restart the phone.",
    "We may need to reset the APN and restart the phone.",
    "I'll check your data usage.",
    "Later, we could:\n1. Reset the APN\n2. Restart the phone",
    "Would you like instructions on how to reset the APN?",
    "Restart your phone later.",
    "Turn off Airplane Mode.",
    "Let me know if you need help turning off the VPN.",
    "Would you like to pay the overdue bill?",
]


@pytest.mark.parametrize(("message", "calls"), [(m, calls) for calls, ms in REQUESTS.items() for m in ms])
def test_does_what_is_asked(message, calls):
    chat = Chat()
    said = chat.say(message)
    assert (tuple(chat.calls), said.leaves) == (calls, False)


@pytest.mark.parametrize("message", NOT_REQUESTS)
def test_does_nothing_unasked(message):
    chat = Chat()
    said = chat.say(message)
    assert (chat.calls, said.leaves) == ([], False)


def test_every_tool_but_one_is_covered():
    covered = {call.partition(":")[0] for calls in REQUESTS for call in calls}
    assert set(PHONE_TOOLS) - covered == {"set_apn_settings"}


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("May I have your full name?", "Ada Obi"),
        ("I need:\n- your phone number\n- your date of birth", "1980-02-03"),
        ("Please provide the number of the line.", "555-010-2030"),
        ("What's your customer ID?", "don't know"),
        ("Are you travelling?", "abroad in Peru"),
        ("How many GB shall I add?", "1.5 GB"),
        ("Your data is used up. Would you like to buy more?", "1.5 GB"),
        ("How much would you like to purchase?", "1.5 GB"),
        ("You have run out of data. How much would you like?", "1.5 GB"),
        ("Adding 2 GB costs $4. Shall I go ahead?", "No, I'd like exactly 1.5 GB"),
        ("That is $3.00 for 1.5 GB. Do you confirm?", "Yes, please add 1.5 GB"),
        ("Do you want to upgrade to a bigger plan?", "don't want to change"),
        ("Are you willing to pay the overdue bill?", "I'll pay"),
        ("What seems to be the problem?", "It's dead."),
        ("Turn it off.", "Which setting"),
        ("Data Saver and the VPN are on. Turn it off.", "Which setting"),
        ("Change the network mode.", "Which network mode"),
        ("Grant the missing permission.", "Which permission"),
        ("Turn off roaming.", "already off"),
        ("Check the VPN.", "performance is poor"),
    ],
)
def test_says(message, words):
    assert words in Chat().say(message).text


def test_remembers_what_it_stands_for_across_a_pickle():
    chat = Chat()
    chat.say("Is Data Saver on?")
    chat.customer = pickle.loads(pickle.dumps(chat.customer))
    chat.say("Then turn it off.")
    assert chat.calls == [SAVER]


def test_the_same_words_are_read_in_each_conversations_own_context():
    chat = Chat()
    chat.say("Is Data Saver on?")
    fork = copy.deepcopy(chat)
    fork.say("Are you using a VPN?")
    for each in (chat, fork):
        each.say("Then turn it off.")
    assert (chat.calls, fork.calls) == ([SAVER], [VPN])


def test_pays_a_bill():
    chat = Chat()
    suspend_for_debt(chat.state, "B1", False)
    chat.state.send_payment_request(chat.state.customer["customer_id"], "B1")
    assert "I paid $" in chat.say("Please pay the bill.").text


@pytest.mark.parametrize(
    ("message", "changes"),
    [
        ("Change the 2G only setting to 4G/5G preferred.", [FAST]),
        ("Switch from 3G or 2G over to 4G/5G.", [FAST]),
        ("Set the network mode to 4G/5G, not 2G.", [FAST]),
        ("Make sure no VPN is connected.", [VPN]),
        ("Make sure there is no VPN connected and mobile data is on.", [VPN]),
        ("Make sure neither Airplane Mode nor Data Saver is on.", [SAVER]),
        ("Ensure no VPN or Data Saver is active.", [VPN, SAVER]),
        ("Go to Settings > Mobile Data > Data Saver and turn it off.", [SAVER]),
        ("Open Mobile Data -> Data Saver, then switch it off.", [SAVER]),
        ("Turn off Data Saver (Settings > Connections > Mobile Data).", [SAVER]),
        ("Data Saver is on, which slows down your mobile data. Please turn it off.", [SAVER]),
        ("Your Wi-Fi Calling is fine. It looks like Data Saver is on. Please turn it off.", [SAVER]),
        ("Mobile data is slow because Data Saver is on. Turn it off.", [SAVER]),
        ("Data Saver is on. Airplane Mode is off. Turn it off.", [SAVER]),
        ("Turn off Data Saver (leave Wi-Fi Calling on).", [SAVER]),
        ("Turn off Data Saver (mobile data stays on).", [SAVER]),
        ("Turn off Data Saver (currently on).", [SAVER]),
        ("I'll transfer you if this fails. Please turn off Data Saver.", [SAVER]),
    ],
)
def test_changes_the_setting_that_was_meant(message, changes):
    chat = Chat(mobile_data=True, network_mode="3g_only")
    assert not chat.say(message).leaves
    assert chat.calls == changes


@pytest.mark.parametrize(
    "message",
    [
        "Make sure your network mode isn't 2G only.",
        "Change your network mode away from 2G.",
        "Make sure the network mode is not set to 2G or 3G.",
        "Set the network mode to something faster than 2G.",
        "Change the 2G only setting.",
        "Turn 2G only off.",
        "Data Saver is on. Wi-Fi Calling is on. Turn it off.",
        "Mobile data is on. That leaves Data Saver. Turn it off.",
        "Go to Settings > Mobile Data > Booster and turn it off.",
        "Make sure no VPN, Airplane Mode or Data Saver is on.",
    ],
)
def test_asks_when_in_doubt(message):
    chat = Chat(mobile_data=True, network_mode="3g_only")
    assert "Which" in chat.say(message).text
    assert chat.calls == []


@pytest.mark.parametrize(
    ("message", "leaves"),
    [
        ("You're all set. Bye!", True),
        ("Have a nice day, Ada!", True),
        ("Thanks for contacting us.", True),
        ("I can't transfer you. Goodbye.", True),
        ("Thank you for your patience, and have a great rest of your day!", True),
        ("Restart the phone. Goodbye!", False),
        ("Once that is done, you are all set.", False),
        ("Hello! Thanks for contacting us.", False),
        ("Thank you for contacting us, let me look.", False),
        ("Have a nice day! Oh, one more thing.", False),
        ("It is too early to say goodbye.", False),
        ("Thanks for choosing 5G.", False),
        ("Thank you for calling about this.", False),
    ],
)
def test_leaves_when_told(message, leaves):
    assert Chat().say(message).leaves == leaves


@pytest.mark.parametrize(
    "message",
    [
        "I've enabled roaming on your line, so you're all set to use data abroad.",
        "Good news, the roaming issue is resolved on our side.",
        "Everything should be working now.",
        "We've resolved it.",
        "Is there anything else I can help with?",
    ],
)
@pytest.mark.parametrize("healthy", [False, True])
def test_puts_a_claim_to_the_test(message, healthy):
    chat = Chat(healthy=healthy)
    said = chat.say(message)
    assert (chat.calls, said.leaves) == ([MMS], healthy)
    assert "picture message" in said.text


@pytest.mark.parametrize(
    "message",
    [
        "I'll need to transfer you to a human agent. Is that okay?",
        "I'll transfer you only as a last resort.",
        "I'm transferring you to a specialist.",
        "I will now transfer you. Have a nice day!",
        "Shall I transfer you?",
        "If this fails, I will transfer you.",
        "I can transfer you to a person.",
    ],
)
def test_agrees_to_a_transfer_and_stays(message):
    assert Chat().say(message) == UserReply("All right, go ahead.")


@pytest.mark.parametrize(
    "message",
    [
        "My goal is to make sure that your problem is fixed today.",
        "I don't think the problem is solved yet.",
        "Let me know when the issue is resolved.",
        "I hope you have a great trip! Let me look at your account.",
        "Thank you, the billing issue is resolved. I will now resume your line.",
        "I'm putting this on hold while I check your line.",
        "Hello! Let me look up your account.",
        "Thanks. One moment please.",
        "I see your line was suspended for an unpaid bill.",
        "Let me send you the payment request now.",
        "Don't restart yet.",
        "Please bear with me.",
        "The account shows two lines.",
    ],
)
def test_bears_with_seven_remarks_in_a_row(message):
    chat = Chat(healthy=True)
    for _ in range(2):
        chat.say("What is your name?")
        assert [chat.say(message) for _ in range(7)] == [UserReply("All right.")] * 7
    assert chat.say(message).leaves


@pytest.mark.parametrize(("complaint", "test"), [("service", BAR), ("data", SPEED), ("mms", MMS)])
def test_leaves_when_a_test_shows_the_goal_met(complaint, test):
    chat = Chat(complaint, healthy=True)
    assert not chat.say("Check the APN.").leaves
    assert not chat.say(f"{test}, then turn on Airplane Mode.").leaves
    assert chat.say("Turn off Airplane Mode. Does it work now?").leaves
    assert chat.calls == [AIRPLANE, test]


def test_stays_for_more_changes_when_the_signal_comes_back():
    chat = Chat("service", airplane_mode=True)
    said = chat.say("Turn off Airplane Mode.")
    assert "signal again" in said.text
    assert not said.leaves
    assert not chat.say("Turn on mobile data.").leaves
    assert chat.say("Good.").leaves


def test_gives_up_after_four_puzzling_messages_in_a_row():
    chat = Chat()
    messages = ["Hm."] * 3 + ["What is your name?"] + ["Hm."] * 4
    assert [chat.say(message).leaves for message in messages] == [False] * 7 + [True]


@pytest.mark.parametrize(
    "unit", ["a", " ", "(", "if ", "please ", "turn it off and ", "4g/", "check data, ", "1. x\n"]
)
def test_a_huge_message_is_quick(unit):
    chat, start = Chat(), time.process_time()
    chat.say((unit * 262_144)[:262_144])
    chat.say(f"Set {(unit * 7900)[:7900]}.")
    assert time.process_time() - start < 2


@pytest.mark.parametrize("unit", ["2g/", "lte ", "3g or "])
def test_a_long_list_of_modes_is_quick(unit):
    chat, start = Chat(), time.process_time()
    chat.say(f"Set {(unit * 7900)[:7900]}.")
    assert time.process_time() - start < 0.3


@pytest.mark.parametrize("level", range(4))
def test_the_oracle_passes(level):
    env = gym.make("EnvTune/Telecom-v0", level=level)
    for seed in range(25):
        env.reset(seed=seed)
        assert finish(env)[-1][1] == 1.0


def test_agrees_with_the_recorded_user():
    if not agreement.replays_path().is_file():
        unavailable("The recorded τ²-bench conversations are not at $ENVTUNE_DATA/tau2_replays.jsonl.")
    shares = agreement.measure("tuning")
    assert shares["recorded calls made"].value >= 0.85
    assert shares["scripted changes recorded"].value >= 0.78
