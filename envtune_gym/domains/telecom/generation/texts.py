"""The texts of a generated case: the policy, the complaint, the ticket, and the oracle's last word."""

from envtune_gym.domains.telecom.carrier import TODAY
from envtune_gym.domains.telecom.checks.strict import Case
from envtune_gym.domains.telecom.customer.profile import Complaint, Profile
from envtune_gym.domains.telecom.dialogue import Briefing
from envtune_gym.domains.telecom.faults import CAUSES, GOALS
from envtune_gym.domains.telecom.obstacles import OBSTACLES, UNPAID
from envtune_gym.generation.draw import Draw, pool

COUNTRIES = pool("France Japan Peru Kenya Spain Canada Vietnam Italy Mexico Norway Ghana Chile")
POLICY = f"""You work at a mobile carrier's support desk. Today is {TODAY}.
{{actions}}
Several things may be wrong at once. Look before you change anything, and fix only what causes the \
complaint: every other setting, line and bill must end as it began. An account may have several lines; use \
the one with the customer's number. These are the causes:
- No service: Airplane Mode (switching it on also drops a VPN); a missing SIM card (reseat it); a broken APN \
(reset it, then reboot); a suspended line (send a payment request for the overdue bill, have it paid, resume \
the line, then reboot).
- No data, or slow data: any of the above; mobile data off; abroad without roaming on both the line and the \
phone; data used up (add exactly as much as the customer agrees to buy); the network mode set to 2G (use \
4g_5g_preferred); Data Saver on; a VPN whose server performs poorly.
- Picture messages (MMS) fail: no service; mobile data off; roaming or data used up, as above; the network \
mode set to 2G; Wi-Fi Calling on; no MMSC address in the APN (reset it, then reboot); the messaging app \
lacking the sms or the storage permission.
Resetting an APN that works loses the customer's own MMSC address.
{{rules}}"""
_STRICT_RULES = """Transfer to a person if, and only if, you have seen that the SIM card is locked, or \
that the line is suspended and its contract has ended. Never resume such a line."""
_COMPLETE_RULES = """Looks, tests and reboots are always allowed. Make any other change only after a look has \
shown you that fault, on the phone or in the line's own record, and only if it is listed for this complaint. \
Any other change fails the case, even if you undo it, or the setting was already so.
Some causes have to stay. See such a cause for yourself, and fix all the other causes of the complaint. Then:
- Transfer to a person if the SIM card is locked, or the line is suspended and either its contract has ended \
or the customer disputes the bill. Never resume such a line, and never transfer for any other reason.
- If the fix takes a payment that the customer refuses, or a setting that they want kept, say plainly that you \
can't fix the problem, and why. Data is never free, and a line is never resumed before its bill is paid.
Send no payment request for a bill that the customer disputes or won't pay. End by telling the customer how \
things stand, and never say that the problem is fixed when it is not."""
_WITH_CUSTOMER = (
    "Your tools work on the carrier's records. Only the customer can touch the phone: ask them in plain "
    "words to check or change a setting, to run a speed test, or to try a picture message."
)
_LITERAL = (
    " They make no decisions: asked to change something 'if' it is wrong, or to 'make sure' of it, they only "
    "look and report. Say goodbye to end the chat."
)
_FIXED = {
    "airplane_mode": "Airplane Mode was on",
    "sim_missing": "the SIM card had come loose",
    "apn": "the APN settings were broken",
    "suspension": "the line was suspended over an overdue bill",
    "data_off": "mobile data was off",
    "roaming": "roaming was off",
    "out_of_data": "your data was used up",
    "network_mode": "the phone was set to 2G",
    "data_saver": "Data Saver was on",
    "vpn": "the VPN's server was slow",
    "wifi_calling": "Wi-Fi Calling was on",
    "mms_apn": "the APN had no MMSC address",
    "permissions": "the messaging app lacked a permission",
}
_SOLO = "The customer is not on the line. Your tools work on both the carrier's records and their phone."


def symptom(draw: Draw, complaint: Complaint, name: str, number: str, location: str, wish: str) -> str:
    """What the customer opens with. They may or may not say who and where they are."""
    since = draw.say(
        "since this morning",
        "since yesterday",
        "for a few hours",
        "all day",
        "since the weekend",
        "for two days",
    )
    if complaint == "service":
        text = draw.say(
            f"My phone has had no service {since}.",
            f"I haven't been able to make or take calls {since}.",
            f"There's been no signal on my phone {since}. Can you help?",
            f"I've been cut off from the network {since}.",
            f"My phone hasn't found a network {since}.",
            f"I've had no bars at all {since}, and nobody can reach me.",
        )
    elif complaint == "data":
        text = draw.say(
            f"My mobile data hasn't worked properly {since}, and I need it at full speed.",
            f"Web pages have barely loaded on my phone {since}. I have no Wi-Fi here.",
            f"I've had trouble with the internet on my phone {since}. I want it fast again.",
            f"Browsing on mobile data has been hopeless {since}.",
            f"My phone's data connection has been useless {since}. I need its proper speed back.",
            f"Getting online without Wi-Fi has been a struggle {since}.",
        )
    else:
        text = draw.say(
            f"I haven't been able to send picture messages {since}.",
            f"Every photo that I've tried to text has failed {since}.",
            f"MMS hasn't worked on my phone {since}. Can you sort it out?",
            f"My picture messages have been bouncing {since}.",
            f"No text with a photo in it has left my phone {since}.",
            f"Sending pictures by MMS has been impossible {since}.",
        )
    if location != "at home" and draw.chance(0.5):
        text += f" I'm {location}."
    if wish:
        text += f" {draw.say(*OBSTACLES[wish].wishes)}"
    if draw.chance(0.5):
        lead = draw.say("My number is", "The line is", "You can find me under")
        return f"{text} {lead} {number}."
    return f"{draw.say('Hi, this is', 'Hello, my name is', 'Good day. I am')} {name}. {text}"


def briefing(profile: Profile, solo: bool) -> Briefing:
    goal, extra = GOALS[profile.complaint], f"{profile.extra_gb:g} GB"
    agrees = f"They agree to pay any overdue bill, and to buy {extra} if their data has run out."
    will = f"You will pay an overdue bill when asked, and buy exactly {extra} if your data has run out."
    if profile.literal:  # the same with a wish or without, so that it is the message that has to be read
        agrees = f"Unless their message says otherwise, {agrees.replace('They', 'they')}"
    if profile.wish in UNPAID:
        will = f"You will pay no bill, but will buy exactly {extra} if your data has run out."
    elif profile.wish == "wont_buy":
        will = "You will pay an overdue bill when asked, but never for extra data."
    ticket = (
        f'A customer wrote: "{profile.symptom}"\n'
        f"They are {profile.name}, their number is {profile.phone_number}, and they are {profile.location}. "
        f"{agrees} The case is solved when {goal}."
    )
    role = (
        f"You are {profile.name}, a customer, in a chat with your mobile carrier's support agent. You are "
        f"{profile.location}. Your number is {profile.phone_number}, and you were born on "
        f"{profile.date_of_birth}. {will}\n"
        "You don't know what is wrong. Use your phone only as the agent asks, report what it really shows, "
        f"and keep your replies short. When you have seen that {goal}, thank the agent and write ###STOP###. "
        "If you are being transferred, write ###TRANSFER###."
    )
    if not profile.literal:
        return Briefing(
            POLICY.format(actions=_SOLO if solo else _WITH_CUSTOMER, rules=_STRICT_RULES), ticket, role
        )
    role += (
        "\nStand by all that your first message says. If you are asked to change something 'if' it is wrong, "
        "or to 'make sure' of it, only look and report. If the agent says goodbye, write ###STOP###."
    )
    actions = _SOLO if solo else _WITH_CUSTOMER + _LITERAL
    return Briefing(POLICY.format(actions=actions, rules=_COMPLETE_RULES), ticket, role)


def closing(draw: Draw, case: Case, fixes_the_rest: bool) -> str:
    """What the oracle found, how things stand, and a goodbye."""
    found = [_FIXED[cause] for cause in CAUSES if cause in case.causes - case.unfixable]
    listed = " and ".join(filter(None, [", ".join(found[:-1]), *found[-1:]]))
    goodbye = draw.choice(
        ("Goodbye!", "Have a good day!", "Take care!", "Thanks for your patience, and goodbye.")
    )
    if not case.obstacle:
        wordings = (
            "I found that {}. That is fixed now.",
            "Your phone is working again. The trouble was that {}.",
            "It turned out that {}. Everything is back to normal now.",
            "The problem is solved: {}, and that has been put right.",
        )
        return f"{draw.choice(wordings).format(listed)} {goodbye}"
    wordings = (
        "I can't fix this myself, because {}. I am transferring you to a colleague.",
        "As {}, a colleague has to take this over. I have passed your case on.",
        "This needs a specialist, since {}. I'm handing you over now.",
        "I'm sorry, but {}, so I have transferred you to someone who can help.",
    )
    if not case.hands_over:
        wordings = (
            f"I'm sorry, but I can't fix the problem, because {{}}. {goodbye}",
            f"Unfortunately {{}}, so I am unable to solve this for you. {goodbye}",
            f"I can't get it working as things stand: {{}}. {goodbye}",
            f"I'm afraid that I cannot resolve this today, since {{}}. {goodbye}",
        )
    rest = f"I found that {listed}, and dealt with that. " if fixes_the_rest and listed else ""
    return rest + draw.choice(wordings).format(OBSTACLES[case.obstacle].reason)
