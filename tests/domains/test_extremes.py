"""Every tool, on extreme arguments that still fit its schema."""

import json
import pickle
from dataclasses import asdict
from functools import partial
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envtune_gym.core.call import Call
from envtune_gym.core.limits import MAX_NUMBER, MAX_STORED_CHARS
from envtune_gym.core.world import World
from envtune_gym.hints.builtin import builtin_pack
from tests.domains.samples import SAMPLES, run

HUGE = int(MAX_NUMBER)
INTEGERS = st.sampled_from([0, 1, 2, -1, 5, 400, 10**9, -(10**9), 2**63, HUGE, -HUGE])
FLOATS = st.sampled_from([0.5, -0.0, -2.5, 1 + 2**-52, 5e-324, 1e-300, 1e50, -1e50, float("nan"), float("inf")])
# Values that the sample states know, so that calls get past the first check.
KNOWN = "t c b SFO LAX AAPL Buy USR002 ann secret Ann Lee bo km m 83214 74532 a.txt docs .. 2026-01-02 US1"
ODD = ["", " ", "{0.__class__}", "%s", "\x00", "²٣", "0001-01-01", "9999-12-31", "9" * 5000, "é🙂" * 20_000]
TEXTS = st.sampled_from(KNOWN.split()) | st.sampled_from(ODD)
TOOLS = [(name, tool) for name, make in SAMPLES.items() for tool in make().tools]


def values(schema):
    if "enum" in schema:
        return st.sampled_from(schema["enum"])
    if "anyOf" in schema:
        return st.one_of(*map(values, schema["anyOf"]))
    if schema["type"] == "array":
        return st.lists(values(schema["items"]), max_size=4)
    if schema["type"] == "object":
        fields = {name: values(field) for name, field in schema["properties"].items()}
        required = {name: fields.pop(name) for name in schema.get("required", ())}
        return st.fixed_dictionaries(required, optional=fields)
    kinds = {"string": TEXTS, "integer": INTEGERS, "number": INTEGERS | FLOATS, "boolean": st.booleans()}
    return kinds.get(schema["type"], st.none())


def calls(tool):
    return values(tool.doc.parameters).map(lambda arguments: Call(tool.name, arguments))


def assert_survives(world, call):
    (domain,) = world.domains
    before = asdict(domain)
    with patch("envtune_gym.core.world.to_json", partial(json.dumps, allow_nan=False)):  # ours writes null
        outcome = world.run(call)
    assert outcome.error in ("", "invalid_argument", "storage_full", *builtin_pack(domain.name))
    if outcome.error == "invalid_argument":  # the schema allows every other value
        assert any(word in json.dumps(call.arguments) for word in ("NaN", "Infinity"))
    assert not outcome.error or asdict(domain) == before
    assert len(outcome.text) < 10 * MAX_STORED_CHARS
    json.dumps([outcome.record()["result"], outcome.facts], allow_nan=False)
    hash((world.normalize_result(outcome), *world.contained_results(outcome)))


def test_there_are_128_tools():
    assert len({tool for _, tool in TOOLS}) == 128


@pytest.mark.parametrize(("name", "tool"), TOOLS)
def test_a_tool_gives_a_result_or_a_coded_error(name, tool, sweep):
    @settings(max_examples=sweep(60, quick=12))
    @given(calls(SAMPLES[name]().tools[tool]))
    def check(call):
        assert_survives(World((SAMPLES[name](),)), call)

    check()


@pytest.mark.parametrize("name", SAMPLES)
def test_every_call_of_a_series_gives_a_result_or_a_coded_error(name, sweep):
    @settings(max_examples=sweep(25))
    @given(st.lists(st.one_of(*map(calls, SAMPLES[name]().tools.values())), min_size=15, max_size=30))
    def check(series):
        world = World((SAMPLES[name](),))
        for call in series:
            assert_survives(world, call)

    check()


@pytest.mark.parametrize(
    ("call", "result"),
    [
        (["round_number", 5, -(10**9)], 0),
        (["round_number", 2.675, HUGE], 2.675),
        (["square_root", 2, HUGE], 2**0.5),
        (["logarithm", 8, 2, HUGE], 3.0),
        (["power", 1, HUGE], 1),
        (["power", 2, -HUGE], 0.0),
        (["power", 2, 100], 2**100),
    ],
)
def test_huge_exponents_and_precisions(call, result):
    assert run(SAMPLES["math"](), *call)["result"] == {"result": result}


CALLS_THAT_STORE = [
    ("messaging", "send_message", lambda text: ["USR002", text]),
    ("messaging", "add_contact", lambda text: [text]),
    ("social", "post_tweet", lambda text: [text]),
    ("social", "comment", lambda text: [1, text]),
    ("social", "mention", lambda text: [1, [text]]),
    ("social", "follow_user", lambda text: [text]),
    ("ticketing", "create_ticket", lambda text: [text]),
    ("trading", "place_order", lambda text: [text, "AAPL", 1, 1]),
    ("trading", "fund_account", lambda text: [1e50]),
    ("travel", "register_credit_card", lambda text: ["t", text, "", "", 1]),
]


@pytest.mark.parametrize("length", [1, 50_000])
@pytest.mark.parametrize(("name", "tool", "make"), CALLS_THAT_STORE, ids=[case[1] for case in CALLS_THAT_STORE])
def test_a_world_stops_growing(name, tool, make, length):
    world = World((SAMPLES[name](),))
    for count in range(1001):
        arguments = zip(world.tools[tool].parameter_names, make(f"{count}{'x' * length}"), strict=False)
        outcome = world.run(Call(tool, dict(arguments)))
    assert outcome.error == "storage_full"
    assert world.copy().stored == world.stored > 0
    assert len(pickle.dumps(world)) < 2 * MAX_STORED_CHARS
