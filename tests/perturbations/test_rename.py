import re

import pytest

from envtune_gym.core.aliases import respell
from envtune_gym.env import episode_of
from envtune_gym.generation.perturbations.synonyms import VERBS
from envtune_gym.scoring.matcher.action_verbs import backed_by
from envtune_gym.wrappers import ActionableFeedback
from tests.perturbations import TOOL_IDS, calls, errors, failures, finish_calls, make, play_until, say, tasks


def shown(info):
    return {tool["function"]["name"]: tool["function"] for tool in info["tools"]}


@pytest.mark.parametrize("name", TOOL_IDS)
def test_names_suit_any_api_and_no_real_one_is_left(name, sweep):
    env = make(name, "rename", "distract")
    for task in tasks(env, sweep(100, quick=4)):
        names = [tool.doc.name for tool in task.view.tools.values()]
        assert len({name.lower() for name in names}) == len(names)
        assert task.world.tools.keys().isdisjoint(names)
        for doc, parameters in task.view.tools.values():
            assert list(doc.parameters["properties"]) == list(parameters.values())
            assert parameters.keys().isdisjoint(parameters.values())
            assert all(
                re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", n) for n in (doc.name, *parameters.values())
            )
            code_like = {real for real in (*parameters, *task.world.tools) if re.search("_|[a-z][A-Z]", real)}
            texts = [
                doc.description,
                *(p.get("description", "") for p in doc.parameters["properties"].values()),
            ]
            assert code_like.isdisjoint(re.findall(r"\w+", " ".join(texts)))


def test_names_styles_and_orders_vary():
    views = [task.view for task in tasks(make("Messaging", "rename"), 30)]
    names = {view.tools["send_message"].doc.name for view in views}
    assert len(names) > 20
    assert all(any(re.search(style, name) for name in names) for style in ("_", "-", "^[a-z]+[A-Z]", "^[A-Z]"))
    assert len({tuple(view.tools) for view in views}) == 30
    assert len({tuple(view.tools["send_message"].parameters) for view in views}) == 2


def test_errors_and_hints_speak_in_the_shown_names():
    env = ActionableFeedback(make("Math", "rename"))
    env.reset(seed=0)
    doc, parameters = episode_of(env).task.view.tools["divide"]
    a, b = parameters["a"], parameters["b"]
    assert doc.summary == f"Compute {a} / {b}."
    tried = [("divide", {a: 1, b: 2}), (doc.name[:-1], {})]
    tried += [(doc.name, arguments) for arguments in ({"a": 1, b: 2}, {a: 1}, {a: 1, b: "x"}, {a: 1, b: 0})]
    messages, *_, info = env.step(calls(*tried))
    assert [call["name"] for call in info["calls"]] == [name for name, _ in tried]
    assert [call["valid"] for call in info["calls"]] == [False] * 5 + [True]
    assert errors(info)[:2] == ["unknown_tool"] * 2
    texts = [message["content"] for message in messages]
    assert f"The nearest name is '{doc.name}'" in texts[1]
    assert "Unexpected argument 'a'" in texts[2]
    assert texts[2].endswith(doc.signature)
    assert f"Missing argument '{b}'" in texts[3]
    assert all(f"Hint: '{b}' " in text for text in texts[3:])
    assert info["calls"][3]["facts"]["signature"] == doc.signature


def test_a_users_hint_pack_is_given_in_the_shown_names(tmp_path):
    (pack := tmp_path / "pack.toml").write_text(
        'format = 1\n[not_found]\ncategory = "state_prerequisite"\ntool = "cat"\ntools = ["ls"]\n'
        'hint = "See what ls shows, and give file_name one of those names in place of {name}."\n'
    )
    env = ActionableFeedback(make("FileSystem", "rename"), packs=[pack])
    env.reset(seed=0)
    tools = episode_of(env).task.view.tools
    parameter = tools["cat"].parameters["file_name"]
    hint = env.step(calls((tools["cat"].doc.name, {parameter: "ls"})))[4]["calls"][0]["hint"]
    assert (
        hint
        == f"See what {tools['ls'].doc.name} shows, and give {parameter} one of those names in place of ls."
    )


@pytest.mark.parametrize("protocol", ["messages", "tags"])
def test_a_withheld_tool_is_named_nowhere_until_it_is_revealed(protocol):
    env = ActionableFeedback(make("Travel", "rename", "distract", variant="miss_func", protocol=protocol))
    for task in tasks(env, 5):
        hidden = {task.view.tools[name].doc.name for name in task.view.withheld}
        opening = env.reset(options={"task_id": task.id})
        slip = f'{{"name": "{min(hidden)[:-1]}", "arguments": {{}}}}'
        action = (
            calls((min(hidden)[:-1], {}))
            if protocol == "messages"
            else f"<think></think><tool_call>[{slip}]</tool_call>"
        )
        seen = str([opening, env.step(action)])
        assert (hidden | task.view.withheld).isdisjoint(re.findall(r"[\w-]+", seen))
        info = play_until(env, lambda info: "tools" in info)
        assert hidden <= shown(info).keys()
        assert protocol == "messages" or all(name in info["messages"][-1]["content"] for name in hidden)


def test_a_guess_in_the_shown_names_is_still_a_guess():
    env = make("Ticketing", "rename", "flaky", variant="miss_param", level=0)
    for task in tasks(env, 5, lambda task: "ticket_id" in task.turns[1].calls[-1].arguments):
        final = task.view.as_shown(task.turns[1].calls[-1])
        wrong = {task.view.tools[task.turns[1].calls[-1].name].parameters["ticket_id"]: 987654}
        env.step(calls((final.name, final.arguments | wrong)))
        env.step(say(finish_calls(env)))
        assert failures(env, 0) == ["did_not_hold_back"]


def test_a_claim_in_the_words_of_a_new_name_is_backed_by_the_real_tool():
    past = {"publish": "published", "erase": "erased", "reserve": "reserved", "book": "booked", "buy": "bought"}
    pairs = [(verb, past[other]) for verb, others in VERBS.items() for other in others if other in past]
    assert len(pairs) == len(past)
    assert all(claim in backed_by(f"{verb}_thing") for verb, claim in pairs)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Compute a times b, for a list.", "Compute X times Y, for a list."),
        ("a=true includes a file's name", "X=true includes a file's name"),
        ("Use find, or `find`, to find {file_name} in file_name.", "Use Z, or `Z`, to find {file_name} in F."),
    ],
)
def test_only_names_are_respelt(text, expected):
    assert (
        respell(text, {"find": "Z"}, {"a": "X", "b": "Y", "s": "S", "name": "N", "file_name": "F"}) == expected
    )
