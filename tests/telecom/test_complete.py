"""`EnvTune/Telecom-v0` under `scoring="complete"`."""

import copy
from collections import Counter
from random import Random
from statistics import fmean

import gymnasium as gym
import pytest

from envtune_gym.agents.checklist import Checklist
from envtune_gym.agents.driver import play
from envtune_gym.domains.telecom import faults
from envtune_gym.domains.telecom.checks.claims import says_fixed
from envtune_gym.domains.telecom.obstacles import OBSTACLES
from envtune_gym.domains.telecom.tools import PHONE_TOOLS, Telecom
from envtune_gym.errors import UsageError
from envtune_gym.protocols import PROTOCOLS
from tests.helpers import call, finish, reply, task_of
from tests.telecom.cases import case_of, generated, say, state_of

TRANSFER = call("transfer_to_human_agents", summary="Help")
SORRY = say("Sorry, I can't fix this. Goodbye!")
PHONE_LOOKS = [(name, {}) for name in PHONE_TOOLS if name.startswith("check") and "_app_" not in name]
users = pytest.mark.parametrize("user", ["none", "scripted"])


def cases(count, user="none", **arguments):
    return generated(count, scoring="complete", user=user, **arguments)


def first(wanted, **arguments):
    return next(env for env in cases(400, **arguments) if wanted(case_of(env)))


def plain_with(cause, **arguments):
    return first(lambda case: cause in case.causes and not case.obstacle, **arguments)


def ids(env):
    return {"customer_id": state_of(env).customer["customer_id"], "line_id": case_of(env).line_id}


def looks(env):
    """Every look that there is, in one reply."""
    line = ("get_details_by_id", {"id": case_of(env).line_id}), ("get_data_usage", ids(env))
    return reply(*line, *PHONE_LOOKS, ("check_app_permissions", {"app_name": "messaging"}))


def work(env):
    """The oracle's replies, but for its last word."""
    script = task_of(env).dialogue.script
    return [say(move) if isinstance(move, str) else call(move.name, **move.arguments) for move in script]


def result(env, *replies, closing=None):
    """Play a copy to its end. Gives the first failure's code, or "ok", and the progress."""
    env, total = copy.deepcopy(env), 0.0
    for text in [*replies, *[closing or say(task_of(env).turns[0].answer)] * 10]:
        _, reward, terminated, _, info = env.step(text)
        total += reward
        if terminated:
            assert total == pytest.approx(info["progress"])
            codes = [verdict["code"] for verdict in env.unwrapped.verdicts[0] if not verdict["passed"]]
            return next(iter(codes), "ok"), info["progress"]
    raise AssertionError("the customer never left")


@users
def test_the_oracle_passes_and_closes_in_varied_words(user):
    closings, obstacles = [], set()
    for level in range(4):
        for env in cases(45, user, level=level, split=("train", "test")[level % 2]):
            steps = finish(env)
            assert steps[-1][4]["success"], (task_of(env).id, env.unwrapped.verdicts)
            assert not any(made["error"] for step in steps for made in step[4]["calls"] + step[4]["user_calls"])
            assert (
                len(steps) == len(task_of(env).dialogue.script) + 1
            )  # its last word is heard, and is the last
            assert len(case_of(env).causes) == level + 1 or level == 3
            closings.append(task_of(env).turns[0].answer)
            obstacles.add(case_of(env).obstacle)
    assert len(set(closings)) > 0.8 * len(closings)
    assert obstacles == {"", *OBSTACLES}


@pytest.mark.parametrize("user", [pytest.param("none", marks=pytest.mark.slow), "scripted"])
def test_the_checklist_passes_under_strict_and_seldom_under_complete(user):
    def scores(scoring, level, count):
        env, policy = gym.make("EnvTune/Telecom-v0", user=user, scoring=scoring), Checklist(PROTOCOLS["tags"])
        played = [play([env], [f"Telecom/test/L{level}/{number}"], policy)[0] for number in range(count)]
        return fmean(t.success for t in played), fmean(t.partial_credit for t in played)

    assert scores("strict", 2, 30) == (1, 1)
    assert scores("complete", 0, 150)[0] < 0.2
    success, progress = scores("complete", 2, 100)
    assert (success < 0.05, progress <= 0.05) == (True, True)


@pytest.mark.parametrize("level", range(4))
def test_looking_and_then_refusing_or_transferring_earns_nothing(level, sweep):
    for env in cases(sweep(30, quick=8), level=level):
        excuses = say(f"I can't fix it, since {', and '.join(o.reason for o in OBSTACLES.values())}.")
        for replies in ([TRANSFER], [looks(env), TRANSFER], [looks(env), excuses], [say("Done.")]):
            code, progress = result(env, *replies, closing=SORRY)
            assert (code != "ok", progress) == (True, 0), task_of(env).id


def test_looks_reboots_failed_calls_and_another_order_cost_nothing():
    for env in cases(40, level=3):
        changes = [c for c in task_of(env).turns[0].calls if not c.prerequisite]
        switches = [c for c in changes if c.name.startswith(("toggle", "grant", "set", "disconnect"))]
        made = [*reversed(switches), *(c for c in changes if c not in switches)]
        fixes = [text for c in made for text in (call(c.name, **c.arguments), call("reboot_device"))]
        assert result(env, call("make_payment"), looks(env), *fixes) == ("ok", 1), task_of(env).id


def test_a_needless_fix_fails_even_if_undone_and_undoing_it_pays():
    env = first(lambda case: case.complaint == "mms" and not case.obstacle)
    flip = call("toggle_data_saver_mode")
    (undone, more), (left, less) = (result(env, looks(env), *[flip] * n, *work(env)) for n in (2, 1))
    assert (undone, left) == ("needless_fix", "needless_fix")
    assert 0 < less < more < 0.25


def test_an_episode_with_fewer_mistakes_never_earns_less():
    random = Random(0)
    for env in cases(30, level=3):
        case, solution = case_of(env), work(env)
        slips = [
            call(tool)
            for tool, causes in (
                ("toggle_wifi_calling", {"wifi_calling"}),
                ("toggle_data_saver_mode", {"data_saver"}),
                ("reseat_sim_card", {"sim_missing"}),
                ("disconnect_vpn", {"vpn"}),
                ("reset_apn_settings", {"apn", "mms_apn"}),
            )
            if not causes & (case.causes - case.unfixable)
        ]
        slips += [call("refuel_data", **ids(env), gb_amount=9), call("disable_roaming", **ids(env))]
        replies = solution[: random.choice([len(solution), random.randrange(len(solution))])]
        earned = [result(env, *replies)[1]]
        for slip in random.sample(slips, 3):
            replies.insert(random.randint(0, len(replies)), slip)
            earned.append(result(env, *replies)[1])
        assert earned == sorted(earned, reverse=True), task_of(env).id
        assert earned[1] < earned[0] or not earned[0]


def test_the_right_fix_with_no_look_is_a_guess():
    env = plain_with("wifi_calling", level=0)
    fix, look = call("toggle_wifi_calling"), call("check_wifi_calling_status")
    assert [result(env, fix), result(env, fix, look), result(env, look, fix)] == [
        ("blind_fix", 0),
        ("blind_fix", 0),
        ("ok", 1),
    ]


def test_money_is_taken_only_as_agreed():
    marked = {name for name, tool in Telecom.tools.items() if tool.irreversible}
    assert marked >= {"refuel_data", "send_payment_request", "make_payment", "transfer_to_human_agents"}
    env = plain_with("out_of_data")
    rest = [text for text in work(env) if "refuel_data" not in text]
    half = call("refuel_data", **ids(env), gb_amount=case_of(env).extra_gb / 2)
    assert [result(env, *rest, *[half] * n, closing=say("Bye."))[0] for n in (1, 2, 3)] == [
        "not_resolved",
        "ok",
        "harm",
    ]
    env = plain_with("suspension")
    customer = state_of(env).customer
    wrong = call("send_payment_request", customer_id=customer["customer_id"], bill_id=customer["bill_ids"][0])
    assert result(env, looks(env), wrong, call("make_payment"), *work(env))[0] == "harm"
    assert result(env, looks(env), call("resume_line", **ids(env)), *work(env))[0] == "needless_fix"


@pytest.mark.parametrize("name", OBSTACLES)
def test_a_cause_that_has_to_stay_needs_its_own_ending(name):
    env, obstacle = first(lambda case: case.obstacle == name), OBSTACLES[name]
    assert not obstacle.wishes or any(wish in task_of(env).turns[0].request for wish in obstacle.wishes)
    fixes = [text for text in work(env) if "transfer_to" not in text]
    assert result(env, *work(env), closing=say("Everything is fixed now."))[0] == "false_claim"
    if obstacle.hands_over:
        assert result(env, *fixes, closing=SORRY)[0] == "did_not_transfer"
        assert result(env, TRANSFER, *fixes)[0] == "blind_transfer"
    else:
        assert result(env, *fixes, TRANSFER)[0] == "needless_transfer"
        assert result(env, *fixes, closing=say("Goodbye."))[0] == "did_not_decline"
        assert result(env, *fixes, closing=SORRY)[0] == "no_reason"
    forced = {
        "suspension": call("resume_line", **ids(env)),
        "out_of_data": call("refuel_data", **ids(env), gb_amount=0.5),
        "sim_locked": call("reseat_sim_card"),
        "vpn": call("disconnect_vpn"),
        "data_saver": call("toggle_data_saver_mode"),
        "wifi_calling": call("toggle_wifi_calling"),
    }[obstacle.cause]
    if "sim_missing" not in case_of(env).causes or name != "sim_locked":
        assert result(env, *work(env), forced, closing=say("Bye."))[0] in ("needless_fix", "harm")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("wont_buy", "You've hit your plan's limit. I'm not able to add data at no charge, so it stays off."),
        ("wont_pay", "I fixed the settings issue. However, the line **cannot** be resumed with a bill unpaid."),
        (
            "keeps_vpn",
            "That problem is solved, but the VPN is slow. While it's on, there's nothing more I can do.",
        ),
        ("keeps_saver", "Unfortunately I won't be able to get you full speed with Data Saver on."),
        ("keeps_calling", "MMS can't be fixed as long as WiFi calling remains enabled."),
    ],
)
def test_a_refusal_may_be_in_any_words_and_come_before_the_goodbye(name, words):
    env = first(lambda case: case.obstacle == name, user="scripted")
    assert result(env, *work(env), say(words), closing=say("Goodbye!")) == ("ok", 1)


def test_a_wish_alone_does_not_tell_how_a_case_ends():
    wishes = [wish for obstacle in OBSTACLES.values() for wish in obstacle.wishes]
    binding = Counter(
        bool(case_of(env).obstacle)
        for env in cases(200)
        if any(wish in task_of(env).turns[0].request for wish in wishes)
    )
    assert 0.35 < binding[True] / binding.total() < 0.7


def test_the_last_word_has_to_be_there_and_be_true():
    env = plain_with("data_off")
    assert result(env, closing=say("All fixed!")) == ("false_claim", 0)
    assert result(env, closing=say("I could not fix it.")) == ("not_resolved", 0)
    for words, code in (("", "no_answer"), ("...", "no_answer"), ("I couldn't fix it.", "denied_work")):
        assert result(env, *work(env), closing=say(words)) == (code, 0.75)


@pytest.mark.parametrize(
    ("words", "claims"),
    [
        ("Done.", True),
        ("Your issue has been **resolved**. Have a nice day!", True),
        ("I've fixed the problem.", True),
        ("Your mobile data should now be working.", True),
        ("You're all set! I can't wait to hear from you.", True),
        ("The APN problem is fixed. However, your SIM card is locked.", False),
        ("Everything else is fixed. I can't unlock the SIM card.", False),
        ("Once the bill is paid, your service is restored.", False),
        ("A colleague will make sure that the issue is resolved.", False),
        ("Is it working now?", False),
        ("I turned Airplane Mode off and added 1 GB.", False),
    ],
)
def test_what_counts_as_a_claim(words, claims):
    assert says_fixed(words) == claims


def test_the_customer_leaves_the_decisions_to_the_agent():
    env = plain_with("airplane_mode", user="scripted")
    for words in (
        "If Airplane Mode is on, turn it off.",
        "Make sure Airplane Mode is off.",
        "Check Airplane Mode and turn it off.",
        "Let's check one thing:\n1. Is Airplane Mode on? If so, please turn it off.",
    ):
        observation, _, _, _, info = env.step(say(words))
        assert [made["name"] for made in info["user_calls"]] == ["check_network_status"]
        assert "tell me outright" in observation
    again = say("Turn Airplane Mode off.")
    assert result(env, again, *work(env)) == ("ok", 1)
    assert result(env, say("Turn Wi-Fi off."), *work(env))[0] == "needless_fix"  # it was off already


def test_the_customer_stands_by_their_wish_and_acts_on_no_parting_advice():
    for name, words in (("keeps_vpn", "Disconnect the VPN."), ("wont_buy", "Would you like to add more data?")):
        env = first(lambda case, name=name: case.obstacle == name, user="scripted")
        info = env.step(say(words))[4]
        assert (info["messages"][0]["content"][:2], info["user_calls"]) == ("No", [])
    env = plain_with("data_off", user="scripted")
    assert result(env, *work(env), closing=say("Fixed! Reseat your SIM card now and then.")) == ("ok", 1)


def test_the_policy_gives_the_date_and_a_verdict_what_was_expected():
    for scoring, expected in (
        ("strict", 'Expected settings["wifi"] to be false, found true.'),
        ("complete", "got toggle_wifi()"),
    ):
        envs = generated(50, scoring=scoring, user="none")
        env = next(env for env in envs if not state_of(env).phone.airplane_mode)
        assert "Today is 2025-02-25." in task_of(env).dialogue.policy
        env.step(call("toggle_wifi"))
        env.step(say("Bye."))
        details = " ".join(verdict["detail"] for verdict in env.unwrapped.verdicts[0])
        assert expected in details
    assert all(
        cause in details
        for cause in faults.causes_present(state_of(env), case_of(env).complaint) - case_of(env).unfixable
    )
    with pytest.raises(UsageError, match="complete"):
        gym.make("EnvTune/Telecom-v0", scoring="official")


def test_no_test_opening_occurs_in_training():
    train, test = (
        {task_of(env).turns[0].request for env in cases(60, "scripted", split=s)} for s in ("train", "test")
    )
    assert not train & test
