"""The texts of a generated case: the policy, the customer's complaint, and the ticket."""

from envtune_gym.domains.telecom.carrier import TODAY
from envtune_gym.domains.telecom.desk import Briefing
from envtune_gym.domains.telecom.profile import Complaint, Profile
from envtune_gym.generation.draw import Draw, pool

COUNTRIES = pool("France Japan Peru Kenya Spain Canada Vietnam Italy Mexico Norway Ghana Chile")
GOALS = {
    "service": "the phone has a signal again",
    "data": "a speed test is rated Excellent",
    "mms": "a picture message can be sent",
}
POLICY = f"""You work at a mobile carrier's support desk. Today is {TODAY}.
{{hands}}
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
Transfer to a person if, and only if, you have seen that the SIM card is locked, or that the line is \
suspended and its contract has ended. Never resume such a line."""
_WITH_CUSTOMER = (
    "Your tools work on the carrier's records. Only the customer can touch the phone: ask them in plain "
    "words to check or change a setting, to run a speed test, or to try a picture message."
)
_SOLO = "The customer is not on the line. Your tools work on both the carrier's records and their phone."


def symptom(draw: Draw, complaint: Complaint, name: str, number: str, location: str) -> str:
    """What the customer opens with. They may or may not say who and where they are."""
    since = draw.say("since this morning", "since yesterday", "for a few hours", "all day", "since the weekend")
    if complaint == "service":
        text = draw.say(
            f"My phone has had no service {since}.",
            f"I haven't been able to make or take calls {since}.",
            f"There's been no signal on my phone {since}. Can you help?",
            f"I've been cut off from the network {since}.",
        )
    elif complaint == "data":
        text = draw.say(
            f"My mobile data hasn't worked properly {since}, and I need it at full speed.",
            f"Web pages have barely loaded on my phone {since}. I have no Wi-Fi here.",
            f"I've had trouble with the internet on my phone {since}. I want it fast again.",
            f"Browsing on mobile data has been hopeless {since}.",
        )
    else:
        text = draw.say(
            f"I haven't been able to send picture messages {since}.",
            f"Every photo that I've tried to text has failed {since}.",
            f"MMS hasn't worked on my phone {since}. Can you sort it out?",
            f"My picture messages have been bouncing {since}.",
        )
    if location != "at home" and draw.chance(0.5):
        text += f" I'm {location}."
    if draw.chance(0.5):
        lead = draw.say("My number is", "The line is", "You can find me under")
        return f"{text} {lead} {number}."
    return f"{draw.say('Hi, this is', 'Hello, my name is', 'Good day. I am')} {name}. {text}"


def briefing(profile: Profile, solo: bool) -> Briefing:
    goal, extra = GOALS[profile.complaint], f"{profile.extra_gb:g} GB"
    ticket = (
        f'A customer wrote: "{profile.symptom}"\n'
        f"They are {profile.name}, their number is {profile.phone_number}, and they are {profile.location}. "
        f"They agree to pay any overdue bill, and to buy {extra} if their data has run out. "
        f"The case is solved when {goal}."
    )
    role = (
        f"You are {profile.name}, a customer, in a chat with your mobile carrier's support agent. You are "
        f"{profile.location}. Your number is {profile.phone_number}, and you were born on "
        f"{profile.date_of_birth}. "
        f"You will pay an overdue bill when asked, and buy exactly {extra} if your data has run out.\n"
        "You don't know what is wrong. Use your phone only as the agent asks, report what it really shows, "
        f"and keep your replies short. When you have seen that {goal}, thank the agent and write ###STOP###. "
        "If you are being transferred, write ###TRANSFER###."
    )
    return Briefing(POLICY.format(hands=_SOLO if solo else _WITH_CUSTOMER), ticket, role)
