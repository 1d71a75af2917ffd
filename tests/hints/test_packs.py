"""Users' packs, and the rate."""

import copy
import pickle
from pathlib import Path

import gymnasium as gym
import pytest
from gymnasium.envs.registration import EnvSpec

from envtune_gym import UsageError
from envtune_gym.core.call import Call
from envtune_gym.env import episode_of
from envtune_gym.hints.lookup import HintLookup
from envtune_gym.wrappers import ActionableFeedback
from tests.helpers import ANSWER, FILE_SYSTEM, act, ask, call, env_with

MISSING = call("cat", file_name="zzz")


def table(hint, code="not_found", **keys):
    lines = [f"[[{code}]]", 'category = "state_prerequisite"', f"hint = '{hint}'"]
    return "\n".join([*lines, *(f"{key} = {value!r}" for key, value in keys.items())]) + "\n"


@pytest.fixture
def pack(tmp_path):
    def write(*tables):
        path = tmp_path / f"pack{len(list(tmp_path.iterdir()))}.toml"
        path.write_text("format = 1\n" + "".join(tables), encoding="utf-8")
        return path

    return write


def hinted(packs, *turns):
    env = ActionableFeedback(env_with(*turns), packs)
    env.reset()
    return lambda text: "".join(entry["hint"] for entry in env.step(text)[4]["calls"])


def test_a_pack_overrides_ours_and_a_later_pack_an_earlier_one(pack):
    first = pack(table("One {name}."), table("Top.", "already_at_top"))
    hint = hinted([first, pack(table("Two {name}."), table("", "not_a_file"))])
    assert (hint(MISSING), hint(call("cd", folder="..")), hint(call("cat", file_name="docs"))) == (
        "Two zzz.",
        "Top.",
        "",
    )
    assert "is a file" in hint(call("cd", folder="a.txt"))
    assert hinted(first)(MISSING) == "One zzz."


def test_the_narrowest_hint_of_a_pack_is_given(pack):
    hint = hinted([pack(table("Any."), table("Files.", domain="filesystem"), table("Reading.", tool="cat"))])
    assert (hint(MISSING), hint(call("rm", file_name="zzz"))) == ("Reading.", "Files.")
    assert "Other" not in hinted([pack(table("Other.", domain="my_shop"))])(MISSING)


@pytest.mark.parametrize("text", [table("Try mv."), table("`MV` helps."), table("Move it.", tools=["mv"])])
def test_a_hint_that_names_a_tool_waits_until_it_is_shown(pack, text):
    hint = hinted([pack(text)], ask("mv"), act(("ls", {}), reveals=["mv"]))
    assert hint(MISSING).startswith("The current directory")
    hint(ANSWER)
    assert hint(MISSING) in text


def test_a_template_reaches_nothing_but_the_facts(pack):
    text = "{name.__class__} {name[0]} {name!r} {{name}} %(name)s ${name}"
    shown = hinted([pack(table(text))])(call("cat", file_name="{directory}"))
    assert shown == "{name.__class__} {name[0]} {name!r} {{directory}} %(name)s ${directory}"


def test_a_misspelt_fact_is_reported_once_and_our_hint_given(pack, caplog):
    hint = hinted([pack(table("No {nmae}."))])
    assert hint(MISSING) == hint(MISSING) == hinted([])(MISSING)
    (message,) = caplog.messages
    assert "{nmae} is none of the facts ['directory', 'name', 'tool']" in message


def test_a_likely_slip_beside_a_domain_is_a_warning(pack, caplog):
    hinted([pack(table("x", domain="file_system"), table("x", "not_fuond", domain="filesystem"))])
    assert [message.rpartition(" ")[2] for message in caplog.messages] == ["'filesystem'.", "'not_found'."]


def test_names_in_mixed_case_match(pack):
    book = HintLookup(
        [pack(table("Mine.", "NotFound", domain="MyShop"), table("Try FillFuelTank.", "no_fuel"))]
    )
    assert book.find({"error": "NotFound", "domain": "MyShop", "facts": {}}, set()).hint == "Mine."
    no_fuel = {"error": "no_fuel", "domain": "vehicle", "facts": {}}
    assert book.find_in_packs(no_fuel, {"startEngine", "fillFuelTank"})
    assert not book.find_in_packs(no_fuel, {"startEngine"})


def test_a_pack_reads_however_it_was_typed_and_saved(tmp_path):
    text = 'format = 1\r\n\r\n[Not_Found]\r\nCategory = "State prerequisite"\r\n'
    text += 'hint = "Où?"\r\ndomain = "FileSystem"'
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "p.toml").write_bytes(text.encode(encoding))
        assert hinted([tmp_path / "p.toml"])(MISSING) == "Où?"


def test_a_pack_of_format_1_opens():
    hint = hinted([Path(__file__).parent.parent / "fixtures" / "hints-format-1.toml"])
    assert hint(MISSING) == "There is no 'zzz' in /home."
    assert hint(call("cat", file_name="A.txt")) == "There is no 'A.txt' in /home. The nearest name is 'a.txt'."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table("x", "not_fuond"), r"line 2, \[not_fuond\]: there is no error code .* nearest is 'not_found'"),
        (table("x", tool="catt"), "nearest is 'cat'"),
        (table("x") + table("y"), "line 5.*already"),
        (table("x", colour="red"), "colour.*The keys are"),
        (table("x").replace("state_", ""), "category.*'missing_dependency'"),
        ('not_found = "x"', "line 2.*has to be a table"),
        ("[not_found", "not valid TOML"),
    ],
)
def test_a_mistake_in_a_pack_is_named_with_its_place(pack, text, message):
    with pytest.raises(UsageError, match=f"pack0.toml.*{message}"):
        hinted([pack(text)])


@pytest.mark.parametrize(
    "arguments",
    [{"rate": 1.5}, {"rate": "all"}, {"rate": float("nan")}, {"packs": [{}]}, {"packs": ["no.toml"]}],
)
def test_a_wrong_argument_is_named(arguments):
    with pytest.raises(UsageError, match=r"rate=|packs=|Can't read no\.toml"):
        ActionableFeedback(env_with(), **arguments)


def history(env, seed=3, episodes=40):
    """The task of each episode, and which of its ten errors had a hint."""
    tasks, hints = [], []
    for episode in range(episodes):
        tasks.append(env.reset(seed=None if episode else seed)[1]["task_id"])
        hints += ["Hint:" in env.step(MISSING)[0] for _ in range(10)]
    return tasks, hints


def test_the_rate_is_seeded_and_leaves_the_tasks_alone():
    def at(rate, seed=3):
        return history(ActionableFeedback(gym.make(FILE_SYSTEM, level=1), rate=rate), seed)

    tasks, hints = at(0.3)
    assert 90 < sum(hints) < 150
    assert (tasks, hints) == at(0.3)
    assert hints != at(0.3, seed=4)[1]
    assert at(0) == (tasks, [False] * 400) == history(gym.make(FILE_SYSTEM, level=1))
    assert at(1) == (tasks, [True] * 400)
    assert all(more for less, more in zip(hints, at(0.6)[1], strict=True) if less)


def test_the_rate_can_be_changed_in_mid_run():
    env = ActionableFeedback(env_with())
    env.rate = 0
    assert env.step(MISSING)[4]["calls"][0]["hint"] == ""
    with pytest.raises(UsageError, match="from 0 to 1"):
        env.rate = -1


def test_forks_and_specs_keep_the_packs_and_the_draws(pack):
    env = ActionableFeedback(gym.make(FILE_SYSTEM), [pack(table("Mine."))], rate=0.5)
    again = gym.make(EnvSpec.from_json(env.spec.to_json()))
    for each in (env, again):
        each.reset(seed=1)
        each.step(MISSING)
    envs = env, again, copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    (hints,) = {tuple(each.step(MISSING)[4]["calls"][0]["hint"] for _ in range(15)) for each in envs}
    assert set(hints) == {"", "Mine."}


def test_first_adds_the_missing_call_and_the_repeat_of_the_failed_one(pack):
    assert hinted([pack(table("No {name}.", first="make {name}"))])(MISSING) == (
        "No zzz. If you can, generate the function call to make zzz now. "
        "After that, immediately generate the cat function call again."
    )


def test_first_may_not_name_a_hidden_tool_either(pack):
    path = pack(table("Mine.", first="run mv"))
    assert "Mine." not in hinted([path], ask("mv"), act(("ls", {}), reveals=["mv"]))(MISSING)


def test_the_failed_tool_is_named_as_the_agent_knows_it():
    env = ActionableFeedback(gym.make(FILE_SYSTEM, level=1, perturb=["rename"]))
    env.reset(seed=0)
    shown = episode_of(env).as_shown(Call("cat", {"file_name": "zzz"}))
    assert shown.name != "cat"
    (entry,) = env.step(call(shown.name, **shown.arguments))[4]["calls"]
    assert entry["hint"].endswith(f"generate the {shown.name} function call again.")
