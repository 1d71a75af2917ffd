"""Working copies of a service's state share their records, so no action may write into one."""

import pickle

import pytest

from envtune_gym.authoring import Draw
from envtune_gym.domains.services.initial_state import act_at_random, sample_state
from envtune_gym.domains.services.loading import builtin_services, find_spec, load_service


@pytest.mark.parametrize("name", builtin_services())
def test_actions_on_a_copy_leave_the_original_as_it_was(name):
    service, spec = load_service(find_spec(name))
    draw = Draw(name, test=False)
    original = sample_state(service, spec.domain, draw)
    before, copied = pickle.loads(pickle.dumps(original.tables)), original.working_copy()
    for action in [*service.actions.values()] * 10:
        act_at_random(action, copied, draw, copied.me)
    assert copied.tables != before
    assert original.tables == before
