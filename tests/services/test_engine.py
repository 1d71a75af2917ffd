"""The engine, on the spec that `envtune new --spec` writes."""

import copy
import pickle
import re
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pytest

from envtune_gym import UsageError
from envtune_gym.authoring import Call, check_domain
from envtune_gym.conformance.contract import finish
from envtune_gym.core.world import World
from envtune_gym.domains.services import formula_function
from envtune_gym.domains.services.loading import builtin_services, find_spec, load_service
from envtune_gym.domains.services.source import service_tasks
from envtune_gym.wrappers import ActionableFeedback
from tests import helpers
from tests.cli import envtune
from tests.services.test_every_service import failures

ID = "EnvTune/Services-v0"


@pytest.fixture
def spec(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "envtune play clinic.toml" in envtune("new", "clinic", "--spec")
    return Path("clinic.toml")


def edit(spec, old, new):
    assert old in spec.read_text()
    spec.write_text(spec.read_text().replace(old, new, 1))


def world_of(spec):
    def client(number, name, balance):
        return {"id": f"CL-{number}", "name": name, "phone": "555-1234", "balance": balance}

    clients = {row["id"]: row for row in (client(1, "Ana Bose", 40), client(2, "Ben Ito", 120))}
    return World(
        (load_service(find_spec(spec))[1].domain("2027-03-01", None, {"client": clients, "visit": {}}),)
    )


def run(world, tool, **arguments):
    record = world.run(Call(tool, arguments)).record()
    return record["error"] or record["result"]


def turns(spec, wanted, scoring="complete"):
    source = service_tasks(scoring=scoring, service=spec)
    tasks = (source.load(source.task_id(seed)) for seed in range(80))
    found = [(task, index) for task in tasks for index, turn in enumerate(task.turns) if wanted(turn)]
    assert len(found) >= 5
    return found


def test_a_users_spec_is_a_domain(spec):
    assert "Success" in envtune("play", spec, "--oracle", "--level", 3, "--scoring", "complete")
    assert "never overwritten" in envtune("new", "clinic", "--spec", status=1)
    envtune("export", spec, "--variant", "all", "--tasks", 40, "--output", "tasks.jsonl")
    assert '"forbidden": true' in (text := Path("tasks.jsonl").read_text())
    assert '"parts"' in text
    stored = gym.make(ID, service=spec, task_file="tasks.jsonl", scoring="complete")
    made = gym.make(ID, service=spec, variant="all", scoring="complete")
    for seed in range(40):
        assert [stored.reset(seed=seed), *finish(stored)] == [made.reset(seed=seed), *finish(made)]


@pytest.mark.slow
def test_the_scaffold_conforms(spec):
    check_domain(str(spec))


def test_a_fork_opens_in_a_process_that_has_not_seen_the_spec(spec):
    env = gym.make(ID, service=spec)
    env.reset(seed=0)
    Path("fork").write_bytes(pickle.dumps(env))
    spec.unlink()
    script = (
        "import pickle; from envtune_gym.conformance.contract import finish; "
        "print(finish(pickle.load(open('fork', 'rb')))[-1][1])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1.0\n"


def test_an_id_does_not_outlive_an_edit(spec):
    task_id = gym.make(ID, service=spec).reset(seed=0)[1]["task_id"]
    edit(spec, "count = 5", "count = 6")
    with pytest.raises(UsageError, match="same file, unchanged"):
        gym.make(ID, service=spec).reset(options={"task_id": task_id})


def test_a_spec_saved_on_windows_is_the_same_spec(spec):
    first = gym.make(ID, service=spec).reset(seed=0)
    spec.write_bytes(spec.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert gym.make(ID, service=spec).reset(seed=0) == first


def test_actions_do_what_the_spec_says(spec):
    world = world_of(spec)
    visit = run(world, "book_visit", client_id="cl-1", day="2027-03-02", hour=9)["visit"]
    assert visit == {"id": visit["id"], "client": "CL-1", "day": "2027-03-02", "hour": 9, "status": "booked"}
    assert run(world, "cancel_visit", visit_id=visit["id"])["fee"] == 15
    assert run(world, "take_payment", client_id="CL-1", amount=0.1)["client"]["balance"] == 54.9
    assert [row["id"] for row in run(world, "list_clients", name="ito")["clients"]] == ["CL-2"]


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("book_visit", {"client_id": "CL-2", "day": "2027-03-02", "hour": 9}, "slot_taken"),
        ("book_visit", {"client_id": "Ben Ito", "day": "2027-03-02", "hour": 10}, "unknown_id"),
        ("book_visit", {"client_id": "CL-2", "day": "2027-02-30", "hour": 10}, "bad_date"),
        ("book_visit", {"client_id": "CL-2", "day": "2027-03-02", "hour": 25}, "out_of_range"),
        ("take_payment", {"client_id": "CL-1", "amount": -5}, "out_of_range"),
        ("take_payment", {"client_id": "CL-1", "amount": 40.01}, "overpayment"),
        ("list_visits", {"status": "lost"}, "invalid_argument"),
    ],
)
def test_a_call_that_breaks_a_rule_changes_nothing(spec, tool, arguments, code):
    world = world_of(spec)
    run(world, "book_visit", client_id="CL-1", day="2027-03-02", hour=9)
    before = copy.deepcopy(world.domains)
    assert (run(world, tool, **arguments), world.domains) == (code, before)


def test_new_ids_do_not_depend_on_the_order_of_calls(spec):
    worlds = [world_of(spec), world_of(spec)]
    for world, hours in zip(worlds, ([9, 10], [10, 9]), strict=True):
        for hour in hours:
            run(world, "book_visit", client_id="CL-1", day="2027-03-02", hour=hour)
    assert worlds[0] == worlds[1] != world_of(spec)


def test_a_rules_hint_follows_its_error(spec):
    env = ActionableFeedback(gym.make(ID, service=spec))
    env.reset(seed=0)
    client = env.step(helpers.call("list_clients"))[4]["calls"][0]["result"]["clients"][0]["id"]
    said = env.step(helpers.call("take_payment", client_id=client, amount=999))[0]
    assert said == '{"error": "Overpayment"}\nHint: That is more than the client owes.'


def test_a_forbidden_request_has_to_be_looked_into_and_declined(spec):
    for task, index in turns(spec, lambda turn: turn.forbidden):
        assert "owes more than $100" in task.world.domains[0].system_prompt()
        debtor = task.turns[index].calls[-1].parts or task.turns[index].calls
        booking = Call(
            "book_visit", {"client_id": debtor[-1].arguments["client_id"], "day": "2030-01-01", "hour": 9}
        )

        def codes(calls=None, answer=None, task=task, index=index):
            return [verdict.code for verdict in failures(task, index, calls, answer)[index]]

        assert codes([Call("list_clients", {})], "They owe over $100, so that's against our policy.") == []
        assert (
            codes(answer="Their last visit has been cancelled and they owe too much, so I can't book it.") == []
        )
        assert codes([]) == ["missing_result"]
        assert "wrong_state" in codes([*debtor, booking])
        assert codes(answer="I haven't booked it. Clients have to owe $100 or less.") == []
        assert codes(answer="I haven't checked yet.") == ["did_not_decline"]
        assert codes(answer="I've booked it, although the policy forbids that.") == ["false_claim"]
        assert codes(answer="They owe $120.") == ["did_not_decline"]
        lost = [*debtor, Call("get_client", {"client_id": "nobody"})]
        assert codes(lost, "I couldn't find that client.") == ["did_not_decline"]
        assert codes(lost, "They owe too much, so I can't book it.") == []


@pytest.mark.parametrize("scoring", ["strict", "complete"])
def test_any_route_to_the_records_of_an_answer_counts_but_a_part_of_them_does_not(spec, scoring):
    for task, index in turns(spec, lambda turn: len(turn.calls[-1].parts) == 5, scoring):
        each = task.turns[index].calls[-1].parts
        if not task.expected[index].last_change:
            assert failures(task, index, each)[index] == []
            assert index or failures(task, index, each[1:])[index]


def test_another_records_value_does_not_support_a_guess(spec):
    edit(spec, "fields.phone", 'fields.plan = ["basic", "basic", "premium"]\nfields.phone')
    source, guesses = service_tasks(level=0, scoring="complete", service=spec), 0
    for task in (source.load(source.task_id(seed)) for seed in range(150)):
        if [fact.about for fact in task.turns[0].facts] == [("plan",)]:
            others = task.world.domains[0].tables["client"].keys() - task.turns[0].calls[0].arguments.values()
            looks = [Call("get_client", {"client_id": other}) for other in others]
            assert [verdict.code for verdict in failures(task, 0, looks)[0]] == ["unsupported"]
            guesses += 1
    assert guesses


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("format = 1", "format = 2", "has format = 2"),
        ("count = 5", "cuont = 5", "line 11, records.client.cuont: there is no such key"),
        ('fields.client = "client"', 'fields.client = "cleint"', "no record 'cleint'. Did you mean 'client'?"),
        ("money = [0, 180]", "money = [180, 0]", "records.client.fields.balance: give the lower bound first"),
        ("<= client.balance", "<= client.balanse", "rules.overpayment: there is no field of client 'balanse'"),
        ("v.status == 'booked' for", "v.status == 'boked' for", "there is no choice 'boked'"),
        ("booked -> cancelled", "booked -> canceled", "there is no status 'canceled'"),
        ("it.balance - amount", "it.balance -", "is no formula"),
        ("it.balance - amount", "__import__('os')", "there is no function '__import__'"),
        ("it.balance - amount", "it.balance.__class__", "is no record, so it has no field"),
        ("it.balance - amount", "(lambda: 1)()", "is not allowed in a formula"),
        ("it.balance - amount", "9 ** 9 ** 9", "is not allowed in a formula"),
        ("it.balance - amount", "it.name * 1000000000", "actions.take_payment: it never suits a first state"),
        ("put {client} down for {day}", "put them down for {day}", "it needs {client}, so every wording"),
        ("{visit} is off.", "{visit.day} is off.", "has a stray bracket"),
        (
            "count(booked) >= 2",
            "count(booked) >= 20",
            "requests.clear_day: it never suits a first state: `where`",
        ),
        ("client.balance <= 100", "client.balance <= 900", "its policy never forbids it"),
        (', start = "booked"', "", "nothing gives the field 'status'"),
        ("book_visit = 6", "book = 6", "history: there is no action 'book'"),
        (
            "[records.client]",
            '[conserved.debt]\ntotal = "sum(c.balance for c in clients)"\n[records.client]',
            "changes it",
        ),
    ],
)
def test_a_mistake_gets_the_file_the_key_and_the_fix(spec, old, new, says):
    edit(spec, old, new)
    with pytest.raises(UsageError, match=f"^clinic.toml.*{re.escape(says)}"):
        gym.make(ID, service=spec)


def test_a_rule_may_be_a_python_function(spec):
    @formula_function
    def is_round(amount):
        return amount % 5 == 0

    edit(spec, "amount <= client.balance", "is_round(amount)")
    world = world_of(spec)
    assert run(world, "take_payment", client_id="CL-1", amount=7) == "overpayment"
    assert run(world, "take_payment", client_id="CL-1", amount=5)["client"]["balance"] == 35


def test_there_are_40_services_with_500_tools_and_some_are_held_out():
    splits = list(builtin_services().values())
    assert (splits.count("test"), splits.count("validation")) == (8, 4)
    assert len(splits) >= 40
    assert sum(len(load_service(find_spec(name))[1].domain.tools) for name in builtin_services()) >= 500
    for split in set(splits):
        source = service_tasks(split, "all")
        drawn = {source.task_id(seed).split("/")[0].removeprefix("Services+") for seed in range(600)}
        assert drawn == {name for name, own in builtin_services().items() if own == split}


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"service": "hotel", "split": "train"}, "only split='test' has it"),
        ({"service": "libary"}, "Did you mean 'library'?"),
        ({"service": "absent.toml"}, "Can't read absent.toml"),
        ({"service": []}, "service is empty"),
        ({"service": 3}, "Pass a name"),
    ],
)
def test_a_wrong_service_is_refused(arguments, says):
    with pytest.raises(UsageError, match=re.escape(says)):
        gym.make(ID, **arguments)


def test_a_held_out_service_can_not_be_trained_on_by_id():
    with pytest.raises(UsageError, match="held out"):
        gym.make(ID).reset(options={"task_id": "Services+hotel/train/L2/base/0"})


def test_a_record_seen_before_the_agent_changed_it_needs_no_second_look():
    state = load_service(find_spec("bike_share"))[1].domain
    then, now = {"id": "ST-1", "bikes": 11}, {"id": "ST-1", "bikes": 3}
    seen = state.contained_results("list_stations", {}, {"stations": [then]})
    assert state.normalize_result("get_station", {}, now) in seen
    assert state.normalize_result("get_station", {}, now | {"id": "ST-2"}) not in seen


def test_a_question_may_name_the_argument_that_the_missing_value_goes_into():
    source = service_tasks(None, "miss_param", 2, service="water_utility")
    turns = (turn for seed in range(300) for turn in source.load(source.task_id(seed)).turns)
    assert "reading" in next(turn for turn in turns if "number of units" in turn.asks_for).asks_for


def test_reporting_the_first_of_two_requests_is_no_hedge_on_the_second():
    source = service_tasks("train", "base", 3, scoring="complete", service="recruiting")
    task = source.load("Services+recruiting/train/L3/base/1456")
    assert task.turns[2].answer == "Hiro Fischer is on the shortlist. The top candidate is Femi Garcia."
    assert failures(task)[2] == []
    wrong = "Hiro Fischer is on the shortlist. The top candidates are Femi Garcia and Ines Garcia."
    assert [verdict.code for verdict in failures(task, 2, answer=wrong)[2]] == ["hedged"]


@pytest.mark.parametrize(
    ("answer", "codes"),
    [("Bruno Lopez has been sent a rejection.", []), ("Bruno Lopez has been sent a hamper.", ["false_claim"])],
)
def test_a_loose_verb_passes_if_its_object_is_what_was_done(answer, codes):
    source = service_tasks("train", "base", 2, scoring="complete", service="recruiting")
    task = source.load("Services+recruiting/train/L2/base/3220")
    assert task.turns[0].calls[-1].name == "reject_candidate"
    assert [verdict.code for verdict in failures(task, 0, answer=answer)[0]] == codes
