"""What our own hints say, in the paper's cases and about near misses."""

import re
from dataclasses import dataclass

import pytest

from envtune_gym.core.domain import Domain
from envtune_gym.core.limits import MAX_STORED_CHARS
from envtune_gym.core.text import nearest
from envtune_gym.core.tool import tool
from envtune_gym.core.view import FAULTS
from envtune_gym.hints.builtin import builtin_pack, builtin_tools
from envtune_gym.protocols.calls import MALFORMED
from envtune_gym.wrappers import ActionableFeedback
from tests.domains.samples import SAMPLES
from tests.helpers import act, ask, call, env_with, reply

FLIGHT = {"travel_date": "2026-01-02", "travel_class": "first"}


def failure(domain, text):
    """The entry of a failed call, whose hint the bare env does not show."""
    bare = env_with(ask(None), domain=domain.copy()).step(text)[0]
    observation, _, _, _, info = ActionableFeedback(env_with(ask(None), domain=domain)).step(text)
    (entry,) = info["calls"]
    assert observation == f"{bare}\nHint: {entry['hint']}"
    assert not re.search(r"\{\w+\??\}", entry["hint"])
    return entry


def test_a_city_for_an_airport_code_is_told_apart_from_a_missing_route():
    travel = SAMPLES["travel"]()
    city = failure(travel, call("get_flight_cost", travel_from="Boston", travel_to="LAX", **FLIGHT))
    route = failure(travel, call("get_flight_cost", travel_from="BOS", travel_to="LAX", **FLIGHT))
    assert city["result"] == route["result"]
    assert "airport codes, and 'Boston' is not one" in city["hint"]
    assert "BOS" not in city["hint"]
    assert "Both airports exist" in route["hint"]


@pytest.mark.parametrize(
    ("domain", "changes", "text", "says", "keeps_back"),
    [
        ("vehicle", {}, call("estimate_distance", cityA="Rivermist", cityB="Stonebrook"), "zip codes", "83214"),
        ("social", {}, call("post_tweet", content="Hi", username="ann"), "no parameter 'username'", "nearest"),
        ("vehicle", {}, call("fillFuelTank", fuelAmount=45), "the tank holds 50", "40"),
        ("vehicle", {"pedal": "released"}, call("startEngine", ignitionMode="START"), "brake pedal", "press"),
    ],
)
def test_the_papers_other_cases(domain, changes, text, says, keeps_back):
    hint = failure(SAMPLES[domain](**changes), text)["hint"]
    assert says in hint
    assert keeps_back not in hint


@pytest.mark.parametrize(
    ("domain", "text", "meant"),
    [
        ("filesystem", call("mkdirs"), "mkdir"),
        ("filesystem", call("cat", filename="a.txt"), "file_name"),
        ("filesystem", call("cd", folder="Docs"), "docs"),
        ("travel", call("get_nearest_airport_by_city", location="boston, MA"), "Boston"),
        ("vehicle", call("get_zipcode_based_on_city", city="River Mist"), "Rivermist"),
        ("trading", call("get_symbol_by_name", name="apple"), "Apple"),
        ("messaging", call("get_user_id", user="ann"), "Ann"),
        ("messaging", call("get_user_id", user="Zed"), None),
    ],
)
def test_a_near_miss_gets_the_nearest_name(domain, text, meant):
    entry = failure(SAMPLES[domain](), text)
    assert re.findall(r"nearest[\w ]* is '(.*?)'", entry["hint"]) == ([meant] if meant else [])


def test_an_argument_for_a_tool_that_takes_none_points_away_from_the_tool():
    hint = failure(SAMPLES["trading"](), call("get_order_history", order_id=1))["hint"]
    assert hint.endswith("a call that needs 'order_id' has to go to a different tool.")
    assert "get_order" not in hint


def test_among_very_many_names_only_letter_case_is_forgiven():
    names = [f"report_{number}.txt" for number in range(300)]
    assert nearest("report7.txt", names[:10]) == nearest("Report_7.TXT", names) == "report_7.txt"
    assert nearest("report7.txt", names) is None


def test_a_withheld_tool_is_never_the_nearest():
    env = ActionableFeedback(env_with(ask("mkdir"), act(("ls", {}), reveals=["mkdir"])))
    for name in ("mkdir", "mkdirs"):
        assert "mkdir" not in env.step(call(name))[4]["calls"][0]["hint"]


@dataclass
class Faulty(Domain):
    name = "faulty"

    @tool(stores=True)
    def keep(self, text: str) -> None:
        """Crash.

        Args:
            text: Anything.
        """
        raise KeyError(text)


def test_every_shared_hint_can_be_reached():
    calls = [call("x"), call("keep"), call("keep", x=1), call("keep", text=1), call("keep", text="a")]
    reached = {failure(Faulty(), text)["error"] for text in [*calls, call("keep", text="a" * MAX_STORED_CHARS)]}
    flood = reply(("echo", {"content": "a" * 100_000}), *[("pwd", {})] * 30)
    last = ActionableFeedback(env_with()).step(flood)[4]["calls"][-1]
    assert "again in your next reply" in last["hint"]
    reached.add(last["error"])
    # The others are reached in test_wrappers.py and in tests/perturbations.
    assert reached == set(builtin_pack("")) - {*MALFORMED, *FAULTS, "tool_retired"}


def test_no_shared_hint_names_a_tool():
    tools = set().union(*builtin_tools().values())
    assert [code for code, hint in builtin_pack("").items() if hint.words & tools] == []
