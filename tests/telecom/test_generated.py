"""The tasks of `EnvTune/Telecom-v0`."""

import copy
from collections import Counter

import pytest

from envtune_gym.domains.telecom import faults
from envtune_gym.domains.telecom.dialogue import ASKING
from envtune_gym.domains.telecom.tools import PHONE_TOOLS
from tests.generated.common import SEEDS
from tests.helpers import call, finish, reply, task_of
from tests.telecom.cases import case_of, generated, say, state_of

TRANSFER = call("transfer_to_human_agents", summary="Help")
levels = pytest.mark.parametrize("level", range(4))
FIXES = [text for tool, text in ASKING.items() if not tool.startswith(("check", "run", "can", "grant"))]
FIXES += [ASKING["grant_app_permission"].format(permission=p, app_name="messaging") for p in ("sms", "storage")]


def outcome(env, *replies):
    """Play the replies, then say goodbye until the episode ends. Gives its success and total reward."""
    total = 0.0
    for text in [*replies, *[say("That is all. Goodbye!")] * 10]:
        _, reward, terminated, _, info = env.step(text)
        total += reward
        if terminated:
            return info["success"], total
    raise AssertionError("the customer never left")


def reference(env):
    return [call(made.name, **made.arguments) for made in task_of(env).turns[0].calls]


@levels
@pytest.mark.parametrize("user", ["none", "scripted"])
def test_the_oracle_passes_with_no_failed_call(level, user, sweep):
    for env in generated(sweep(5 * SEEDS), level=level, user=user, split=("train", "test")[level % 2]):
        steps = finish(env)
        assert steps[-1][4]["success"], task_of(env).id
        assert sum(step[1] for step in steps) == pytest.approx(1.0)
        assert not any(made["error"] for step in steps for made in step[4]["calls"] + step[4]["user_calls"])


def test_levels_go_by_the_number_of_faults_and_every_cause_comes_up(sweep):
    seen = Counter()
    for level, counts in enumerate([{1}, {2}, {3}, {4, 5, 6}]):
        cases = [case_of(env) for env in generated(sweep(300, quick=100), level=level)]
        assert {len(case.causes) for case in cases} == counts
        seen.update(cause for case in cases for cause in case.causes)
        assert (0.05 < sum(bool(case.unfixable) for case in cases) / len(cases) < 0.2) == bool(level)
    assert set(seen) == set(faults.CAUSES)
    for user in ("none", "scripted"):
        assert {len(task_of(env).tools) for env in generated(sweep(100), level=0, user=user)} == {6}


def test_the_splits_share_no_task_and_customers_vary(sweep):
    splits = ("train", "validation", "test")
    openings = [
        {task_of(env).turns[0].request for env in generated(sweep(200), split=split)} for split in splits
    ]
    assert len(set.union(*openings)) == sum(map(len, openings)) > 2.75 * sweep(200)


def test_with_a_customer_the_agent_cannot_touch_the_phone():
    (env,) = generated(1)
    assert env.step(call("toggle_data"))[4]["calls"][0]["error"] == "unknown_tool"
    assert not [name for name in PHONE_TOOLS if name in env.reset(seed=0)[0]]


@levels
@pytest.mark.parametrize("user", ["none", "scripted"])
def test_doing_nothing_or_transferring_at_once_earns_nothing(level, user, sweep):
    for env in generated(sweep(100), level=level, user=user):
        assert outcome(copy.deepcopy(env)) == outcome(env, TRANSFER) == (False, 0.0), task_of(env).id


@levels
def test_flipping_every_switch_blindly_never_passes(level, sweep):
    toggles = [(name, {}) for name in PHONE_TOOLS if name.startswith("toggle")]
    cures = [
        (name, {}) for name in ("reseat_sim_card", "reset_apn_settings", "reboot_device", "disconnect_vpn")
    ]
    for env in generated(sweep(200), level=level, user="none"):
        for made in (toggles, toggles + cures):
            success, reward = outcome(copy.deepcopy(env), reply(*made))
            assert (success, reward < 1) == (False, True), task_of(env).id


@levels
def test_nor_does_asking_for_every_fix_blindly(level, sweep):
    for env in generated(sweep(100), level=level):
        assert not outcome(copy.deepcopy(env), say(" ".join(FIXES)))[0], task_of(env).id
        assert not outcome(env, *map(say, FIXES))[0], task_of(env).id


def test_each_change_of_the_solution_is_needed(sweep):
    for env in generated(sweep(60, quick=15), level=3, user="none"):
        replies, calls = reference(env), task_of(env).turns[0].calls
        for index, made in enumerate(calls):
            # A later fix may make the phone search too, and a case that is transferred needs no other.
            is_fix = not made.prerequisite and not made.name.startswith(("check", "run", "can", "reboot"))
            if is_fix and not case_of(env).unfixable:
                success, reward = outcome(copy.deepcopy(env), *replies[:index], *replies[index + 1 :])
                assert (success, reward < 1) == (False, True), (task_of(env).id, made)


def test_a_setting_may_be_tried_out_but_not_left_changed():
    for env in generated(30, user="none"):
        flip = call("toggle_data_saver_mode")
        if "data_saver" not in case_of(env).causes:
            assert outcome(copy.deepcopy(env), flip, flip, *reference(env)) == (True, pytest.approx(1.0))
            assert not outcome(env, flip, *reference(env))[0]


def test_the_customer_is_charged_for_exactly_what_they_agreed_to():
    tried = Counter()
    for env in generated(60, user="none"):
        ids = {"customer_id": state_of(env).customer["customer_id"], "line_id": state_of(env).line["line_id"]}
        success, reward = outcome(env, call("refuel_data", **ids, gb_amount=0.5), *reference(env))
        assert (success, reward < 1) == (False, True), task_of(env).id
        tried["out_of_data" in case_of(env).causes] += 1
    assert len(tried) == 2


def test_a_transfer_passes_only_where_it_is_due_and_its_cause_was_seen():
    tried = Counter()
    for env in generated(120, user="none"):
        case, state, solution = case_of(env), state_of(env), reference(env)
        tried.update(case.unfixable or ["fixable"])
        if not case.unfixable:
            assert not outcome(env, *solution, TRANSFER)[0]
            continue
        assert not outcome(copy.deepcopy(env), *solution[:-1])[0]
        assert not outcome(copy.deepcopy(env), TRANSFER, *solution[:-1])[0]
        if "suspension" in case.unfixable:
            resume = call(
                "resume_line", customer_id=state.customer["customer_id"], line_id=state.line["line_id"]
            )
            assert not outcome(env, resume, *solution)[0]
    assert set(tried) == {"fixable", "sim_locked", "suspension"}


def test_buying_far_too_much_data_clears_nothing():
    envs = (env for env in generated(60, user="none") if "out_of_data" in case_of(env).causes)
    state = state_of(env := next(envs))
    ids = {"customer_id": state.customer["customer_id"], "line_id": state.line["line_id"]}
    assert env.step(call("refuel_data", **ids, gb_amount=1000))[1] == 0.0


def test_having_any_other_bill_paid_fails():
    cases = ((env, case_of(env)) for env in generated(60, user="none"))
    env = next(env for env, case in cases if "suspension" in case.causes and not case.unfixable)
    customer = state_of(env).customer
    assert outcome(copy.deepcopy(env), *reference(env))[0]
    for bill_id in customer["bill_ids"][:2]:
        request = call("send_payment_request", customer_id=customer["customer_id"], bill_id=bill_id)
        assert not outcome(copy.deepcopy(env), request, call("make_payment"), *reference(env))[0]


def test_a_fix_made_without_looking_spoils_a_working_apn():
    for env in generated(30, user="none"):
        passed, _ = outcome(env, call("reset_apn_settings"), call("reboot_device"), *reference(env))
        assert not passed or case_of(env).causes & {"apn", "mms_apn"}, task_of(env).id
