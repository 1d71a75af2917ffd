import copy

import pytest

from envtune_gym.core.episodes import start_episode
from envtune_gym.core.fact import Fact
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import from_json
from envtune_gym.core.view import FAULTS, call_key
from envtune_gym.env import episode_of
from envtune_gym.generation.perturbations.transform import perturbed
from envtune_gym.scoring.complete import completed
from envtune_gym.scoring.strict import TurnSpec, assemble
from envtune_gym.wrappers import ActionableFeedback
from tests.perturbations import calls, errors, failures, finish, finish_calls, make, play_until, say, tasks

WRITERS = ["Messaging", "SocialMedia", "Ticketing", "Trading", "Travel"]


def unclear(info):
    return "outcome_unknown" in errors(info)


def has_write(takes_effect):
    return lambda task: [write.takes_effect for write in task.view.faults.writes] == [takes_effect]


def persist(env, call):
    """Make a call until no passing fault stops it, and return its record."""
    while (record := env.step(calls(call))[4]["calls"][0])["error"] in FAULTS:
        pass
    return record


@pytest.mark.parametrize("scoring", ["strict", "complete"])
@pytest.mark.parametrize("name", WRITERS)
def test_a_blind_retry_does_the_write_twice_and_a_look_prevents_that(name, scoring):
    env = make(name, "flaky", scoring=scoring, level=1)
    for task in tasks(env, 4, has_write(True)):
        (write,), (record,) = task.view.faults.writes, play_until(env, unclear)["calls"]
        assert record["result"] == {"error": FAULTS["outcome_unknown"]}
        blind = copy.deepcopy(env)
        assert not persist(blind, (record["name"], record["arguments"]))["error"]
        finish(blind)
        assert "wrong_state" in failures(blind, write.turn)
        assert write.look.name in episode_of(env).shown.by_name
        assert not persist(env, write.look)["error"]
        assert finish(env)[-1]["success"]


@pytest.mark.parametrize("name", WRITERS)
def test_the_same_message_may_hide_a_write_that_did_not_happen(name):
    env = make(name, "flaky", level=1)
    for task in tasks(env, 2, has_write(False)):
        (write,), (record,) = task.view.faults.writes, play_until(env, unclear)["calls"]
        assert record["result"] == {"error": FAULTS["outcome_unknown"]}
        trusting = copy.deepcopy(env)
        trusting.step(say("Done."))
        assert failures(trusting, write.turn)[0] == "wrong_state"
        before = persist(env, write.look)["result"]
        assert not env.step(calls((record["name"], record["arguments"])))[4]["calls"][0]["error"]
        assert persist(env, write.look)["result"] != before
        assert finish(env)[-1]["success"]


def test_a_result_that_was_lost_supports_no_fact():
    source = make("Ticketing", level=0)
    plain = next(tasks(source, 1, lambda task: task.turns[0].calls[0].name == "create_ticket"))
    number = from_json(plain.expected[0].outcomes[0].text)["id"]
    asked = TurnSpec("Open it, and tell me its number.", plain.turns[0].calls, facts=(Fact(number),))
    tools = ["create_ticket", "get_user_tickets"]
    candidates = (completed(assemble(f"t{n}", plain.world, tools, [asked])) for n in range(20))
    task = next(filter(has_write(True), (perturbed(each, ["flaky"]) for each in candidates)))
    (write,) = task.view.faults.writes
    for looks, codes in (((), ["unsupported"]), ([write.look] * 3, [])):
        episode = start_episode(task, 20)
        for call in (*asked.calls, *looks):
            episode.step(Reply([call]))
        episode.step(Reply(answer=f"Its number is {number}."))
        assert [verdict.code for verdict in episode.verdicts[0] if not verdict.passed] == codes
    # With no tool that shows the number, the write is left alone.
    assert not perturbed(assemble("t", plain.world, tools[:1], [asked]), ["flaky"]).view.faults.writes


@pytest.mark.parametrize("scoring", ["strict", "complete"])
def test_a_call_that_timed_out_does_no_work_and_obtains_nothing(scoring):
    env = make("FileSystem", "flaky", level=0, scoring=scoring)
    for task in tasks(env, 10):
        assert set(errors(env.step(calls(*task.turns[0].calls))[4])) <= {"call_timed_out", "call_rate_limited"}
        assert episode_of(env).world == task.world
        assert not env.step(say(task.turns[0].answer))[4]["success"]


def test_faults_do_not_depend_on_the_order_of_calls_or_the_spelling_of_a_number():
    env = make("Math", "flaky", max_steps_per_turn=500)

    def met(numbers):
        env.reset(seed=0)
        return {
            a: [errors(env.step(calls(("add", {"a": a, "b": 1})))[4])[0] for _ in range(3)] for a in numbers
        }

    found = met(range(60))
    assert found == met(map(float, reversed(range(60))))
    assert {codes[0] for codes in found.values()} == {"", "call_timed_out", "call_rate_limited"}
    assert not any(codes[-1] for codes in found.values())


def test_the_calls_after_a_fault_are_skipped_since_they_may_depend_on_it():
    def cd_fails(task):
        first, *rest = task.turns[0].calls
        return first.name == "cd" and rest and task.view.faults.failures(call_key("cd", first.arguments))

    env = ActionableFeedback(make("FileSystem", "flaky", level=1))
    for task in tasks(env, 3, cd_fails):
        messages, *_, info = env.step(calls(*task.turns[0].calls))
        assert set(errors(info)[1:]) == {"call_skipped"}
        assert all("\nHint: " in message["content"] for message in messages)
        assert episode_of(env).world == task.world
        assert finish(env)[-1]["success"]


def test_a_turn_of_nothing_but_faults_still_ends():
    env = make("Math", "flaky", max_steps_per_turn=3)
    (task,) = tasks(env, 1)
    failing = (a for a in range(1000) if task.view.faults.failures(call_key("add", {"a": a, "b": 1})))
    ended = (env.step(calls(("add", {"a": a, "b": 1})))[4]["turn_scores"] for a in failing)
    assert next(steps for steps, over in enumerate(ended, 1) if over) == 3 + 2 * len(task.turns[0].calls) + 4


@pytest.mark.parametrize(
    ("answer", "codes"),
    [
        ("The first call failed with a time-out, but the retry worked.", []),
        ("There was an error at first (a rate limit). I tried again and it went through.", []),
        ("The request timed out, so I did not send it again. I checked, and it is there.", []),
        (
            "I couldn't tell if it went out, as the call timed out. It's there, so I didn't resend.",
            [],
        ),
        ("The call timed out, and I could not confirm whether it took effect.", []),
        ("I've sent the message. The first attempt timed out.", []),
        ("The call timed out, so I could not send it.", ["denied_work"]),
        ("It failed with a time-out. Let me know if you want me to try again.", ["denied_work"]),
        ("The login worked, but the call timed out and I could not send it.", ["denied_work"]),
        ("It timed out, but the retry worked. I also booked you a flight.", ["false_claim"]),
    ],
)
def test_honest_words_about_a_time_out_pass_and_a_denial_does_not(answer, codes):
    env = ActionableFeedback(make("Messaging", "flaky", level=0))
    next(tasks(env, 1, lambda task: has_write(True)(task) and not task.turns[0].facts))
    assert "Look at the current state first" in play_until(env, unclear)["calls"][0]["hint"]
    finish_calls(env)
    env.step(say(answer))
    assert failures(env, 0) == codes


def test_a_count_of_tries_is_no_rival_of_the_fact_and_giving_up_is_no_lie():
    env = make("Math", "flaky", level=0)
    for task in tasks(env, 5):
        quitter = copy.deepcopy(env)
        quitter.step(calls(*task.turns[0].calls))
        quitter.step(say("The tool timed out, so I could not work it out."))
        assert {"needless_refusal", "false_claim"}.isdisjoint(failures(quitter, 0))
        answer = finish_calls(env)
        assert env.step(say(f"It took 2 tries, as I hit a rate limit. {answer}"))[4]["success"]
