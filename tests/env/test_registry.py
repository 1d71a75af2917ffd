"""What holds for every registered id."""

from itertools import product

import gymnasium as gym
import pytest

from envtune_gym import UsageError
from envtune_gym.conformance import contract
from envtune_gym.conformance.contract import CONTRACT, EnvUnderTest
from envtune_gym.registry import ENTRIES
from envtune_gym.wrappers import ActionableFeedback, ProgressReward
from tests.helpers import ANSWER, finish, has_variants, is_dialogue, oracle_arguments, variant

pytestmark = pytest.mark.filterwarnings("error")

DIALOGUE_TYPES = {"progress": float, "user_calls": list, "user_error": str, "unjudged": bool}
LONG_RULES = (contract.a_seed_fixes_the_episode_under_any_hash_seed, contract.the_oracle_earns_one)
FORK_RULE = contract.a_fork_at_any_step_is_independent


def test_these_tests_cover_the_whole_registry():
    assert {name for name in gym.registry if name.startswith("EnvTune/")} == {entry.id for entry in ENTRIES}


def under_test(env_id, forked_episodes=None):
    more = DIALOGUE_TYPES if is_dialogue(env_id) else {"context_cleared": bool} if "Memory" in env_id else {}
    # Memory's episodes are long, and seed 4 has the shortest.
    seeds = range(4, 5) if "Memory" in env_id else EnvUnderTest.seeds[:forked_episodes]
    return EnvUnderTest(env_id, oracle_arguments(env_id), has_variants(env_id), more, seeds)


def contract_cases():
    """Every rule on every id. A long rule is `slow`, except on three ids that cover most of the code."""
    for entry, rule in product(ENTRIES, CONTRACT):
        is_slow = rule in LONG_RULES and entry.name not in ("Mixed", "Telecom", "BFCL")
        marks = [pytest.mark.slow] if is_slow else []
        if rule is not FORK_RULE:
            yield pytest.param(entry, rule, marks=marks, id=f"{entry.name}-{rule.__name__}")


@pytest.mark.parametrize(("env_id", "rule"), list(contract_cases()), indirect=["env_id"])
def test_the_contract(env_id, rule):
    rule(under_test(env_id))


def test_the_contracts_rule_on_forks(env_id, sweep):
    FORK_RULE(under_test(env_id, sweep(len(EnvUnderTest.seeds))))


@pytest.mark.parametrize("protocol", ["tags", "native", "messages"])
@pytest.mark.parametrize("max_steps", [1, 2])
def test_the_oracle_earns_one_in_few_steps(env_id, protocol, max_steps, sweep):
    # A talk with a user can't be batched into one step, and some airline tasks need both calls and an answer.
    arguments = variant(env_id, "all") | ({"user": "none"} if is_dialogue(env_id) else {})
    env = gym.make(env_id, protocol=protocol, max_steps_per_turn=max_steps + ("Airline" in env_id), **arguments)
    for seed in range(sweep(28, quick=4)):
        env.reset(seed=seed)
        steps = finish(env)
        assert [step[1] for step in steps] == [0.0] * (len(steps) - 1) + [1.0]


def test_wrapped_vector_envs_reset_themselves(env_id):
    vector = gym.make_vec(
        env_id, num_envs=2, wrappers=[ActionableFeedback, ProgressReward], **oracle_arguments(env_id)
    )
    vector.reset(seed=0)
    endings, totals = 0, 0.0
    while endings < 2:
        _, rewards, terminated, _, _ = vector.step((vector.envs[0].unwrapped.oracle_action(), ANSWER))
        totals += rewards[0]
        if terminated[0]:
            endings += 1
            vector.step((ANSWER, ANSWER))  # the autoreset step
    assert totals == pytest.approx(2.0)


def test_unseeded_resets_go_on_from_the_seed(env_id):
    def ids(seed):
        env = gym.make(env_id)
        env.reset(seed=seed)
        return [env.reset()[1]["task_id"] for _ in range(12)]

    assert ids(1) == ids(1) != ids(2)
    assert len(set(ids(1))) > 1


@pytest.mark.parametrize(
    "arguments",
    [
        {"split": "dev"},
        {"variant": "hard"},
        {"protocol": "xml"},
        {"tool_docs": "none"},
        {"max_steps_per_turn": 0},
        {"level": True},
        {"scoring": "kind"},
        {"user": "scriptd"},
        {"colour": "red"},
    ],
    ids=str,
)
def test_a_wrong_argument_is_named(env_id, arguments):
    with pytest.raises(UsageError, match=next(iter(arguments))):
        gym.make(env_id, **arguments)


def test_a_programmers_mistake_raises_with_the_fix(env_id):
    env = gym.make(env_id, **oracle_arguments(env_id))
    env.reset(seed=0)
    with pytest.raises(UsageError, match="Use an id"):
        env.reset(options={"task_id": "nothing"})
    with pytest.raises(UsageError, match="task_id"):
        env.reset(options={"task": "x"})
    with pytest.raises(TypeError, match="as a str"):
        env.step(b"bytes")
    finish(env)
    with pytest.raises(gym.error.ResetNeeded, match=r"reset\(\)"):
        env.step(ANSWER)
