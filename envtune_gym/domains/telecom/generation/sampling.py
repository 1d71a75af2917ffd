"""Samples a carrier's records, a caller's phone, and the faults that they call about."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple, get_args

from envtune_gym.domains.telecom import faults
from envtune_gym.domains.telecom.carrier import TODAY, Record, add_charge, month
from envtune_gym.domains.telecom.customer.profile import Complaint
from envtune_gym.domains.telecom.handset import Handset
from envtune_gym.domains.telecom.obstacles import OBSTACLES
from envtune_gym.domains.telecom.tools import Telecom
from envtune_gym.generation.draw import Draw, pool
from envtune_gym.generation.people import HOME_TOWNS, sample_person

PLAN_NAMES = pool("Starter Everyday Flex Plus Max Family Traveller Lite Campus Prime Select Horizon")
MODELS = pool("Aster 5, Nimbus S, Orbit Mini, Pebble 3, Quill Pro, Ridge X, Sable 12, Tern Air")
STREETS = pool("Alder Birch Canal Dock Elm Forge Granite Harbor Ivy Juniper Kiln Linden")
# The faults that a task with each complaint draws on, which are those of τ²-bench.
FIXABLE = {
    "service": ("airplane_mode", "sim_missing", "apn", "suspension"),
    "data": ("airplane_mode", "data_off", "roaming", "out_of_data", "network_mode", "data_saver", "vpn"),
    "mms": (
        *("airplane_mode", "sim_missing", "data_off", "roaming", "out_of_data", "network_mode"),
        *("wifi_calling", "mms_apn", "permissions"),
    ),
}
# They take more than one call to fix.
MULTI_STEP_FAULTS = ("apn", "suspension", "mms_apn")
FAULTS_BY_LEVEL = ((1,), (2,), (3,), (4, 5, 6))
UNFIXABLE_SHARE = 0.35  # of complaints about service
# The rest is for `complete`. Faults of other complaints, which this one's agent has to leave alone: the first
# is always there.
DECOYS = {
    "service": ("data_saver", "data_off", "out_of_data", "vpn", "wifi_calling", "mms_apn", "permissions"),
    "data": ("wifi_calling", "mms_apn", "permissions"),
    "mms": ("data_saver", "vpn"),
}
# Causes of this complaint alone. Each case has one, so that no order of fixes suits every complaint.
OWN_CAUSES = {"data": ("data_saver", "vpn"), "mms": ("wifi_calling", "mms_apn", "permissions")}
# For service, data and mms, by level. Service has four causes, so with more faults a guess is often right.
COMPLAINT_WEIGHTS = ((), (1, 3, 3), (1, 9, 9), (0, 1, 1))
OBSTACLE_SHARES = {"service": 0.7, "data": 0.4, "mms": 0.4}
IRRELEVANT_WISH_SHARE = 0.4  # of the other cases, so that a wish alone does not tell how a case ends
# How often each is the one fault of level 0. No guess is much better than another, and the account, where a
# look is the whole diagnosis, is seldom at fault.
LEVEL_0_WEIGHTS = {
    **dict.fromkeys(("airplane_mode", "sim_missing", "data_off", "network_mode", "data_saver", "vpn"), 4),
    "wifi_calling": 4,
    "permissions": 6,
    "roaming": 2,
    "out_of_data": 1,
}


class Scenario(NamedTuple):
    """The complaint, faults and wish chosen for a case.

    Attributes:
        faults: What `set_up` is to bring about, decoys included.
        wish: As in `Profile`.
    """

    complaint: Complaint
    faults: list[str]
    wish: str = ""


def sample_state(draw: Draw) -> Telecom:
    """Two accounts in good standing. The phone is on one of the first's lines, and works."""
    numbers = iter(draw.sample(range(1000, 10_000), 60))
    state = Telecom({}, {}, {}, {}, {}, Handset(""))
    for name in draw.words(PLAN_NAMES, 3):
        plan_id = f"P{next(numbers)}"
        state.plans[plan_id] = {
            "plan_id": plan_id,
            "name": name,
            "data_limit_gb": float(draw.choice((3, 5, 8, 10, 15, 20, 30, 50))),
            "price_per_month": float(draw.randrange(20, 95, 5)),
            "data_refueling_price_per_gb": draw.randrange(2, 17) / 2,
        }
    for _ in range(2):
        lines = [_line(draw, state, numbers) for _ in range(draw.randint(1, 3))]
        customer = _customer(draw, f"C{next(numbers)}", lines)
        state.customers[customer["customer_id"]] = customer
        for months_ahead, status in ((-2, "Paid"), (0, draw.choice(("Paid", "Issued")))):
            bill = state.open_bill(customer["customer_id"], f"B{next(numbers)}", months_ahead, status)
            bill["due_date"] = str(month(months_ahead + 1))
            for line in lines:
                plan = state.plans[line["plan_id"]]
                add_charge(bill, plan["name"], plan["price_per_month"], month(months_ahead))
        state.phone.number = state.phone.number or draw.choice(lines)["phone_number"]
    state.phone.battery, state.phone.mms_over_wifi = draw.randint(15, 100), True
    return state


def strict_scenario(draw: Draw, level: int) -> Scenario:
    """A case of `strict`."""
    complaint: Complaint = draw.choice(get_args(Complaint))
    causes = [cause for cause in FIXABLE[complaint] if level or cause not in MULTI_STEP_FAULTS]
    count = draw.choice(FAULTS_BY_LEVEL[level])
    if complaint != "service" or not level or not draw.chance(UNFIXABLE_SHARE):
        return Scenario(complaint, draw.sample(causes, min(count, len(causes))))
    unfixable = draw.choice(("sim_locked", "contract_ended"))
    causes = [cause for cause in causes if (cause, unfixable) != ("suspension", "contract_ended")]
    return Scenario(complaint, [unfixable, *draw.sample(causes, min(count - 1, len(causes)))])


def complete_scenario(draw: Draw, level: int) -> Scenario:
    """A case of `complete`: it has decoys, and from level 1 on maybe a wish, or a cause that has to stay."""
    complaints: tuple[Complaint, ...] = get_args(Complaint)
    if not level:
        (fault,) = draw.choices(list(LEVEL_0_WEIGHTS), list(LEVEL_0_WEIGHTS.values()))
        complaint = draw.choice([name for name in complaints if fault in FIXABLE[name]])
        return Scenario(complaint, [fault, *_decoys(draw, complaint)])
    (complaint,) = draw.choices(complaints, COMPLAINT_WEIGHTS[level])
    possible = [name for name, obstacle in OBSTACLES.items() if complaint in obstacle.complaints]
    chosen, wish, obstacle = [], "", ""
    if draw.chance(OBSTACLE_SHARES[complaint]):
        obstacle = draw.choice([n for n in possible if OBSTACLES[n].cause in faults.CAUSES_OF[complaint]])
        chosen.append(OBSTACLES[obstacle].cause)
        wish = obstacle if OBSTACLES[obstacle].wishes else ""
    if complaint in OWN_CAUSES and not set(chosen) & set(OWN_CAUSES[complaint]):
        chosen.append(draw.choice(OWN_CAUSES[complaint]))
    others = [cause for cause in faults.CAUSES_OF[complaint] if cause not in (*chosen, "sim_locked")]
    chosen += draw.sample(others, draw.choice(FAULTS_BY_LEVEL[level]) - len(chosen))
    irrelevant = [name for name in possible if OBSTACLES[name].wishes and OBSTACLES[name].cause not in chosen]
    # With slow data, Data Saver can't be on and be innocent. Nor can Wi-Fi Calling with picture messages.
    irrelevant = [
        n
        for n in irrelevant
        if n not in ("keeps_saver", "keeps_calling") or OBSTACLES[n].cause in DECOYS[complaint]
    ]
    if not obstacle and irrelevant and draw.chance(IRRELEVANT_WISH_SHARE):
        wish = draw.choice(irrelevant)
    if obstacle == "contract_ended":
        chosen[0] = obstacle
    return Scenario(complaint, chosen + _decoys(draw, complaint), wish)


def _decoys(draw: Draw, complaint: str) -> list[str]:
    always, *others = DECOYS[complaint]
    return [always, *(fault for fault in others if draw.chance(0.4))]


def add_distractors(draw: Draw, state: Telecom, wish: str) -> None:
    """After `set_up`: what a customer keeps on is on, and an active line's contract may have run out."""
    state.phone.vpn |= wish == "keeps_vpn"
    if state.line["status"] == "Active" and draw.chance(0.15):
        state.line["contract_end_date"] = str(TODAY - timedelta(draw.randint(5, 300)))


def set_up(draw: Draw, state: Telecom, complaint: str, chosen: list[str], level: int, extra_gb: float) -> None:
    """Apply the faults, and add harmless settings that a fix made without looking would spoil."""
    phone, line = state.phone, state.line
    phone.abroad = "roaming" in chosen or draw.chance(0.15)
    phone.data_roaming = line["roaming_enabled"] = True if phone.abroad else draw.chance(0.3)
    if "roaming" in chosen:
        forms = [(False, True), (True, False)] + [(False, False)] * bool(level)
        phone.data_roaming, line["roaming_enabled"] = draw.choice(forms)
    if "permissions" in chosen:
        lost = draw.choice([("sms",), ("storage",)] + [("sms", "storage")] * bool(level))
        phone.apps["messaging"] = [name for name in phone.apps["messaging"] if name not in lost]
    if "out_of_data" in chosen:
        limit = state.plans[line["plan_id"]]["data_limit_gb"]
        line["data_used_gb"] = round(limit + draw.randint(1, int(extra_gb * 10) - 2) / 10, 1)
    if "suspension" in chosen or "contract_ended" in chosen:
        faults.suspend_for_debt(state, f"B{draw.randrange(10_000, 100_000)}", "contract_ended" in chosen)
    harmless = {
        "service": ["vpn", "data_saver", "wifi_calling"],
        "data": ["wifi_calling"],
        "mms": ["data_saver"],
    }
    decoys = [draw.choice(harmless[complaint]), *(["vpn"] if draw.chance(0.4) else [])]
    phone.airplane_mode = "airplane_mode" in chosen
    phone.sim_seated = "sim_missing" not in chosen
    phone.sim_lock = draw.choice(("pin", "puk")) if "sim_locked" in chosen else None
    phone.mobile_data = "data_off" not in chosen
    phone.data_saver = "data_saver" in chosen + decoys
    phone.wifi_calling = "wifi_calling" in chosen + decoys
    phone.vpn = "vpn" in chosen + decoys
    phone.vpn_performance = "poor" if "vpn" in chosen else "excellent"
    phone.network_mode = "4g_only" if complaint != "data" and draw.chance(0.5) else "4g_5g_preferred"
    if "network_mode" in chosen:
        phone.network_mode = "2g_only"
    phone.apn["mmsc_url"] = f"http://mms{draw.randint(2, 40)}.carrier.example/send"  # which a reset loses
    if "apn" in chosen:
        phone.apn["apn_name"] = "broken"
    if "mms_apn" in chosen:
        phone.apn["mmsc_url"] = None
    state.search()


def _line(draw: Draw, state: Telecom, numbers: Iterator[int]) -> Record:
    plan = draw.choice(list(state.plans.values()))
    line_id, device_id = f"L{next(numbers)}", f"D{next(numbers)}"
    state.devices[device_id] = {
        "device_id": device_id,
        "device_type": "phone",
        "model": draw.word(MODELS),
        "imei": str(draw.randrange(10**14, 10**15)),
        "is_esim_capable": draw.chance(0.7),
        "activated": True,
    }
    state.lines[line_id] = {
        "line_id": line_id,
        "phone_number": f"555-{draw.randint(100, 999)}-{next(numbers)}",
        "status": "Active",
        "plan_id": plan["plan_id"],
        "device_id": device_id,
        "data_used_gb": round(plan["data_limit_gb"] * draw.uniform(0.1, 0.95), 1),
        "data_refueling_gb": 0.0,
        "roaming_enabled": draw.chance(0.5),
        "contract_end_date": str(TODAY + timedelta(draw.randint(20, 700))),
        "suspension_start_date": None,
    }
    return state.lines[line_id]


def _customer(draw: Draw, customer_id: str, lines: list[Record]) -> Record:
    person = sample_person(draw)
    return {
        "customer_id": customer_id,
        "full_name": person.name,
        "date_of_birth": str(draw.day(date(1945, 1, 1), date(2004, 12, 31))),
        "email": f"{person.username}@example.com",
        "phone_number": lines[0]["phone_number"],
        "address": {
            "street": f"{draw.randint(2, 980)} {draw.word(STREETS)} Street",
            "city": draw.word(HOME_TOWNS),
        },
        "account_status": "Active",
        "line_ids": [line["line_id"] for line in lines],
        "bill_ids": [],
    }
