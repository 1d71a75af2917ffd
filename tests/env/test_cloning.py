"""The quick ways of copying, and of drawing numbers, give what the standard library's do."""

from collections import deque
from dataclasses import dataclass
from random import Random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from envtune_gym.core.cloning import clone
from envtune_gym.core.domain import Domain
from envtune_gym.core.tool import tool
from envtune_gym.generation.draw import Draw
from tests.helpers import ANSWER, act, call, env_with, scores


@dataclass(frozen=True)
class Box:
    content: object


VALUES = st.recursive(
    st.integers(0, 2) | st.none() | st.sets(st.integers(0, 2)),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from("abc"), inner)
        | st.tuples(inner)
        | inner.map(Box)
        | st.lists(inner, max_size=2).map(deque)
    ),
    max_leaves=8,
)


def mutable_parts(value):
    if isinstance(value, Box):
        return mutable_parts(vars(value))
    if not isinstance(value, dict | list | set | deque | tuple):
        return set()
    inner = map(mutable_parts, value.values() if isinstance(value, dict) else value)
    return set().union(*inner, () if isinstance(value, tuple) else [id(value)])


@given(VALUES)
def test_a_copy_is_equal_and_shares_nothing(value):
    copied = clone([value], {})
    assert copied == [value]
    assert not mutable_parts(copied) & mutable_parts(value)


def test_what_is_held_twice_stays_one_object():
    user = {"name": "Ana"}
    state = {"users": [user], "current": Box(user)}
    state["loop"] = state
    copied = clone(state, {})
    assert copied["current"].content is copied["users"][0] is not user
    assert copied["loop"] is copied


def test_a_generator_goes_on_from_where_it_was():
    original = Random(3)
    original.gauss()
    (copied,) = clone([original], {})
    assert [copied.gauss(), copied.random()] == [original.gauss(), original.random()]


def test_draws_are_those_of_the_standard_library():
    def numbers(source):
        return [
            (source.randint(-3, n), source.randrange(n), source.randrange(2, 9 * n, 3), source.choice(range(n)))
            for n in (*range(1, 70), 2**40)
        ]

    assert numbers(Draw("seed", test=False)) == numbers(Random("seed"))


@dataclass
class Counters(Domain):
    name = "counters"

    counts: dict[str, np.ndarray]

    @tool
    def bump(self) -> dict[bool, float]:
        """Add one to each."""
        self.counts["a"] += 1
        return {True: self.counts["a"].sum()}

    def compared_state(self):
        return self.counts["a"].tolist()


def test_a_domain_may_hold_arrays():
    env = env_with(*[act(("bump", {}))] * 3, domain=Counters({"a": np.zeros(2)}))
    assert env.step(call("bump"))[0] == '{"true": 2.0}'
    assert scores(env, ANSWER, ANSWER, call("bump"), call("bump"), ANSWER) == [1, 0, 1]
