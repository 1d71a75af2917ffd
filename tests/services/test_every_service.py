"""What every built-in service has to meet."""

from itertools import count, product

import pytest

from envtune_gym.authoring import check_domain
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.core.task import VARIANTS
from envtune_gym.domains.services.checking import try_out
from envtune_gym.domains.services.loading import builtin_services, find_spec, load_service
from envtune_gym.domains.services.source import service_tasks
from tests.perturbations import ALL, finish, make

pytestmark = pytest.mark.parametrize("name", builtin_services())


def failures(task, index=None, calls=None, answer=None):
    """Each turn's failed verdicts. Turn `index` is played with these, and the others by the oracle."""
    episode = Episode(task, max_steps_per_turn=99)
    for number, turn in enumerate(task.turns):
        own = number == index
        outcomes = episode.play(Reply(calls if own and calls is not None else turn.calls))
        assert own or not any(outcome.error for outcome in outcomes) or index is not None, task.id
        episode.play(Reply(answer=answer if own and answer is not None else turn.answer))
    return [[verdict for verdict in verdicts if not verdict.passed] for verdicts in episode.verdicts]


def tasks(name, count, scoring="complete"):
    for level in range(4):
        splits = ["train", "test"] if builtin_services()[name] == "train" else [None]
        sources = [service_tasks(split, "all", level, scoring=scoring, service=name) for split in splits]
        for seed in range(count):
            source = sources[seed // 4 % len(sources)]
            yield source.load(source.task_id(seed))


def test_every_request_occurs_and_totals_are_conserved(name):
    service, spec = load_service(find_spec(name))
    try_out(service, spec.domain)
    assert len(spec.domain.tools) >= 10
    assert any(action.spec.rules for action in service.actions.values())
    assert all(len(kind.spec.ask) >= 3 for kind in service.kinds)


def test_the_oracle_passes_and_lazy_answers_fail(name, sweep):
    for task in tasks(name, sweep(40, quick=4)):
        assert [(t.request, t.answer, v) for t, v in zip(task.turns, failures(task), strict=True) if v] == []
        for index, turn in enumerate(task.turns):
            assert not any(slip in turn.request for slip in ("{", "}", "  ", " .", " ,", "..", "None")), (
                turn.request
            )
            if turn.facts or turn.forbidden or not turn.calls:
                assert failures(task, index, answer="Done.")[index], (task.id, turn.request)
            if turn.calls:
                assert failures(task, index, calls=())[index], (task.id, turn.request)


@pytest.mark.slow
def test_the_oracle_passes_every_level_variant_and_perturbation(name):
    seeds = count(1000)
    for level, variant, names in product(range(4), VARIANTS, [(), *([one] for one in ALL), ALL]):
        for scoring, protocol in product(("complete", "strict"), ("messages", "tags", "native")):
            env = make(
                "Services",
                *names,
                service=name,
                level=level,
                variant=variant,
                scoring=scoring,
                protocol=protocol,
            )
            task_id = env.reset(seed=next(seeds))[1]["task_id"]
            assert finish(env)[-1]["success"], (task_id, env.unwrapped.verdicts)


@pytest.mark.slow
def test_it_passes_the_conformance_check(name):
    check_domain(str(find_spec(name).path))
