"""The carrier and the phone."""

import re
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envtune_gym.core.world import World
from envtune_gym.domains.telecom.carrier import Carrier
from envtune_gym.domains.telecom.generation.sampling import sample_state
from envtune_gym.domains.telecom.tools import PHONE_TOOLS, Telecom
from envtune_gym.generation.draw import Draw
from envtune_gym.hints.builtin import builtin_pack
from tests.domains.samples import run
from tests.domains.test_extremes import assert_survives, calls
from tests.helpers import hint_for

START = sample_state(Draw("test", test=False))
CUSTOMER, LINE, BILL = START.customer["customer_id"], START.line["line_id"], START.customer["bill_ids"][0]
SUSPEND = ["suspend_line", CUSTOMER, LINE, "Lost"]
ASK_TO_PAY = ["send_payment_request", CUSTOMER, BILL]
FAILURES = {
    "number_not_found": [["get_customer_by_phone", "5551234567"]],
    "customer_not_found": [["get_bills_for_customer", "C1"]],
    "record_not_found": [["get_details_by_id", ""]],
    "line_not_found": [["enable_roaming", CUSTOMER, START.phone.number]],
    "bill_not_found": [["send_payment_request", CUSTOMER, "B1"]],
    "line_not_active": [SUSPEND, SUSPEND],
    "line_not_suspended": [["resume_line", CUSTOMER, LINE]],
    "request_open": [ASK_TO_PAY, ASK_TO_PAY],
    "not_positive": [["refuel_data", CUSTOMER, LINE, 0]],
    "no_payment_request": [["make_payment"]],
    "wifi_blocked": [["toggle_airplane_mode"], ["toggle_wifi"]],
    "unknown_mode": [["set_network_mode_preference", "5G"]],
    "unknown_permission": [["grant_app_permission", "messaging", "camera"]],
    "app_not_found": [["check_app_status", "Messages"]],
}


def last_result(*made):
    state = START.copy()
    return [run(state, *call) for call in made][-1]["result"]


def test_the_carrier_has_13_tools_and_the_phone_30():
    assert (len(Carrier.tools), len(PHONE_TOOLS)) == (13, 30)


@pytest.mark.parametrize("code", builtin_pack("telecom"))
def test_a_failure_has_its_code_and_hint_and_changes_nothing(code):
    state = START.copy()
    *before, failing = FAILURES[code]
    assert not any(run(state, *call)["error"] for call in before)
    unchanged = asdict(state)
    record = run(state, *failing)
    assert (record["error"], asdict(state)) == (code, unchanged)
    hint = hint_for(record)
    assert re.fullmatch(r"[^{}]+", hint)
    assert not [name for name in Telecom.tools if name in hint]


@pytest.mark.parametrize(
    ("made", "mbps", "rating"),
    [
        ([], 275.0, "Excellent"),
        ([["toggle_data_saver_mode"]], 55.0, "Good"),
        ([["set_network_mode_preference", "4g_only"]], 44.0, "Good"),
        ([["set_network_mode_preference", "3g_only"]], 1.5, "Poor"),
        ([["set_network_mode_preference", "2g_only"]], 0.05, "Very Poor"),
        ([["connect_vpn"]], 275.0, "Excellent"),
        ([["toggle_data"]], 0.0, "No Connection"),
    ],
)
def test_speeds(made, mbps, rating):
    assert last_result(*made, ["run_speed_test"]) == {"speed_mbps": mbps, "rating": rating}


def test_a_poor_vpn_is_poor_each_time_it_connects():
    state = START.copy()
    state.phone.vpn_performance = "poor"
    assert [run(state, name) and state.speed for name in ("connect_vpn", "disconnect_vpn") * 2] == [
        27.5,
        275,
    ] * 2


def test_the_phone_notices_a_change_of_its_line_at_the_next_search():
    def connection(*made):
        return last_result(*made, ["check_network_status"])["connection"]

    resume, reboot = ["resume_line", CUSTOMER, LINE], ["reboot_device"]
    assert [connection(SUSPEND), connection(SUSPEND, reboot)] == ["connected", "no_service"]
    assert connection(SUSPEND, reboot, resume) == "no_service"
    assert connection(SUSPEND, reboot, resume, reboot) == "connected"


def test_a_payment_request_reaches_the_phone_and_the_payment_the_carrier():
    assert last_result(ASK_TO_PAY, ["check_payment_request"])["payment_request"]["bill_id"] == BILL
    assert last_result(ASK_TO_PAY, ["get_details_by_id", BILL])["status"] == "Awaiting Payment"
    assert last_result(ASK_TO_PAY, ["make_payment"], ["get_details_by_id", BILL])["status"] == "Paid"


def test_no_tool_reaches_the_state_that_a_copy_was_made_from():
    original = START.copy()
    refuel = ["refuel_data", CUSTOMER, LINE, 1.5]
    for made in (refuel, refuel, ASK_TO_PAY, ["make_payment"], SUSPEND, ["reset_apn_settings"]):
        before, changed = asdict(original), original.copy()
        assert not run(changed, *made)["error"]
        assert asdict(original) == before != asdict(changed)
        original = changed


def test_extra_data_is_charged_to_one_draft_bill():
    refuel = ["refuel_data", CUSTOMER, LINE, 1.5]
    (draft,) = last_result(refuel, refuel, ["get_bills_for_customer", CUSTOMER, 1])
    price = START.plans[START.line["plan_id"]]["data_refueling_price_per_gb"]
    assert (draft["status"], draft["total_due"], len(draft["line_items"])) == ("Draft", 3 * price, 2)


def test_extreme_arguments_get_a_result_or_a_coded_error(sweep):
    @settings(max_examples=sweep(40, quick=10))
    @given(st.lists(st.one_of(*map(calls, Telecom.tools.values())), min_size=15, max_size=30), st.booleans())
    def check(made, with_real_ids):
        world = World((START.copy(),))
        for call in made:
            ids = {"customer_id": CUSTOMER, "line_id": LINE} if with_real_ids else {}
            call.arguments.update({name: value for name, value in ids.items() if name in call.arguments})
            assert_survives(world, call)

    check()
