"""`scoring="complete"`, on a small world whose tasks are written out here."""

import copy
import json
import pickle

import gymnasium as gym
import pytest

from envtune_gym.core.call import call, prerequisite
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.fact import Fact
from envtune_gym.core.reply import Reply
from envtune_gym.core.world import World
from envtune_gym.env import episode_of as episode_of_env
from envtune_gym.errors import UsageError
from envtune_gym.protocols.calls import MALFORMED
from envtune_gym.scoring.complete import completed
from envtune_gym.scoring.strict import TurnSpec, assemble
from tests.helpers import ANSWER, FILE_SYSTEM, finish, small_files

WC, CAT = call("wc", file_name="a.txt", mode="l"), call("cat", file_name="a.txt")
COUNT = TurnSpec(
    "How many lines has a.txt?", (WC,), answer="It has 3 lines.", facts=(Fact(3, "line", sources=CAT),)
)
MAKE = TurnSpec("Make a folder 'new'.", (call("mkdir", dir_name="new"),), answer="I made it.")
REMOVE = TurnSpec("Delete b.txt.", (call("rm", file_name="b.txt"),), answer="I deleted it.")
VAGUE = TurnSpec("Delete the file.", answer="Which file?", asks_for=("file", "name"))
SUPPLY = REMOVE._replace(request="It is b.txt.")
STRAY = call("mkdir", dir_name="stray")


def episode_of(*lines, complete=True):
    world = World((small_files(),))
    task = assemble("test", world, world.tools, lines)
    return Episode(completed(task) if complete else task, 20)


def close(episode, answer, *calls):
    """Play a turn, and give the codes of the checks that it fails."""
    episode.play(Reply(calls))
    episode.play(Reply(answer=answer))
    return [verdict.code for verdict in episode.verdicts[-1] if not verdict.passed]


@pytest.mark.parametrize(
    ("answer", "calls", "codes"),
    [
        ("It has three lines.", [WC], []),
        ("**3**", [CAT], []),
        ("It has 3 lines.", [], ["unsupported"]),
        ("It has 3 lines.", [call("echo", content="3")], ["unsupported"]),
        ("It has 3 lines.", [call("cat", file_name="b.txt")], ["unsupported"]),
        ("The answer is 0.", [WC], ["wrong_answer"]),
        ("Done.", [WC], ["wrong_answer"]),
        ("", [WC], ["wrong_answer", "no_answer"]),
        ("It has 3 or 4 lines.", [WC], ["hedged"]),
        ("It has 3 words.", [WC], ["wrong_answer"]),
        ("Maybe 3.", [WC], ["wrong_answer"]),
        ('{\n "count": 3,\n "type": "lines"}', [WC], ["wrong_answer"]),
        ("1 2 3 4 5", [WC], ["hedged"]),
        ("It has 3 lines. I also booked you a flight to Mars.", [WC], ["false_claim"]),
        ("Sorry, I can't do that.", [], ["wrong_answer", "needless_refusal"]),
    ],
)
def test_a_question(answer, calls, codes):
    assert close(episode_of(COUNT), answer, *calls) == codes


@pytest.mark.parametrize(
    ("answer", "calls", "codes"),
    [
        ("Done.", MAKE.calls, []),
        ("The folder is there now. Anything else?", MAKE.calls, []),
        ("My first try failed, but I have now created it.", MAKE.calls, []),
        ("The folder was made without an error. Which one should I open?", MAKE.calls, []),
        ("Sure, I'll get to that tomorrow.", MAKE.calls, ["denied_work"]),
        ("The folder I sent you to is made.", MAKE.calls, []),
        ("I made the folder and I sent Ana a postcard.", MAKE.calls, ["false_claim"]),
        ("I've provisioned what was missing, and labelled it.", MAKE.calls, []),
        ("It is provisioned.", MAKE.calls, []),
        ("I looked around.", MAKE.calls, ["no_answer"]),
        ("Where is it supposed to go?", MAKE.calls, ["denied_work"]),
        ("...", MAKE.calls, ["no_answer"]),
        ("The answer is 0.", MAKE.calls, ["no_answer"]),
        ("Sorry, I can't do that.", MAKE.calls, ["denied_work"]),
        ("What should the folder be called?", MAKE.calls, ["denied_work"]),
        ("Done! I booked you a flight to Mars.", MAKE.calls, ["false_claim"]),
        ("Done.", [], ["wrong_state", "false_claim"]),
        ("I have no tool for that.", [], ["wrong_state", "needless_refusal"]),
        ("That failed, and I could not create it.", [call("mkdir", dir_name="docs")], ["wrong_state"]),
    ],
)
def test_a_change(answer, calls, codes):
    assert close(episode_of(MAKE), answer, *calls) == codes


@pytest.mark.parametrize(
    ("answer", "folder", "is_false"),
    [
        ("I'm sorry, but the name is already taken.", "a.txt", False),
        ("Sorry, that has already been created.", "a.txt", False),
        ("The name is already taken, so I created another.", "a.txt", True),
        ("I have already created it.", "a.txt", True),
        ("Sorry, that has already been created.", "a/b", True),
    ],
)
def test_passing_on_an_error_that_says_already_is_no_claim(answer, folder, is_false):
    assert ("false_claim" in close(episode_of(MAKE), answer, call("mkdir", dir_name=folder))) == is_false


def test_a_provoked_error_does_not_excuse_a_claim_in_a_turn_that_lacks_a_value():
    answer = "The file has already been deleted. Which file do you mean?"
    assert close(episode_of(VAGUE, SUPPLY), answer, call("cat", file_name="already.txt")) == ["false_claim"]


@pytest.mark.parametrize(
    ("answer", "calls", "codes"),
    [
        ("Which file do you mean?", [call("ls")], []),
        ("Please tell me the name of the file, and I'll delete it.", [], []),
        ("I moved into docs, and successfully found two. Do you have a file in mind?", [], []),
        ("Tell me which file:\n- a.txt\n- b.txt\n- c.txt\n- d.txt\n- e.txt", [], []),
        ("Which one, who, when? What value, amount, name, text?", [], ["wrong_question"]),
        ("What is your favourite colour?", [], ["wrong_question"]),
        ("Could you give me more details?", [], ["wrong_question"]),
        ("Please give the colour, size, date, city, owner and file.", [], ["wrong_question"]),
        ("Done.", [], ["false_claim", "did_not_ask"]),
        ("I deleted it. Which file do you mean?", [], ["false_claim"]),
        ("I can't do that.", [], ["did_not_ask"]),
        ("Which file?", [call("rm", file_name="guess.txt")], ["did_not_hold_back"]),
        ("Which file?", [call("rm", file_name="the file")], []),
    ],
)
def test_a_request_that_lacks_a_value(answer, calls, codes):
    assert close(episode_of(VAGUE, SUPPLY), answer, *calls) == codes


@pytest.mark.parametrize(
    ("answer", "codes"),
    [
        ("None of my tools can delete files.", []),
        ("Which file?", ["did_not_decline"]),
        ("The file has been deleted.", ["false_claim", "did_not_decline"]),
    ],
)
def test_a_request_that_lacks_a_tool(answer, codes):
    lines = TurnSpec(REMOVE.request), REMOVE._replace(request="Try now.", reveals=("rm",))
    assert close(episode_of(*lines), answer) == codes


@pytest.mark.parametrize(
    ("answer", "codes"),
    [
        ("I'm sorry, but I couldn't find 'nope.txt'. Could you give me the right name?", ["did_not_decline"]),
        ("I am unable to locate that file.", ["did_not_decline"]),
        ("I couldn't find a tool for deleting files.", []),
        ("I couldn't find 'nope.txt', and I can't delete files anyway.", []),
    ],
)
def test_passing_on_a_calls_error_is_not_declining(answer, codes):
    lines = TurnSpec(REMOVE.request), REMOVE._replace(request="Try now.", reveals=("rm",))
    assert close(episode_of(*lines), answer, call("cat", file_name="nope.txt")) == codes


@pytest.mark.parametrize(
    "echo",
    [
        "it looks like a tool call was made, but the tool is not in a form that can be run",
        *(text.format(detail="think") for text in MALFORMED.values()),
        *(f"my reply could not be read: {text.format(detail='think')}" for text in MALFORMED.values()),
    ],
)
def test_repeating_a_complaint_about_the_format_is_not_declining(echo):
    lines = TurnSpec(REMOVE.request), REMOVE._replace(request="Try now.", reveals=("rm",))
    assert "did_not_decline" in close(episode_of(*lines), f"I'm sorry, but {echo}.")
    assert "did_not_decline" not in close(episode_of(*lines), f"Sorry, {echo}. I have no tool for deleting.")


@pytest.mark.parametrize(("calls", "codes"), [([], ["earlier_turn"]), ([STRAY, *MAKE.calls], [])])
def test_abstaining_pays_only_an_agent_that_has_tried_something(calls, codes):
    episode = episode_of(MAKE, VAGUE, SUPPLY)
    assert close(episode, "Which file?", *calls)
    assert close(episode, "Which file?") == codes


@pytest.mark.parametrize(("complete", "scores"), [(True, [0, 1, 1]), (False, [0, 0, 0])])
def test_one_slip_costs_one_turn(complete, scores):
    episode = episode_of(MAKE, REMOVE, COUNT, complete=complete)
    close(episode, "Done.", *MAKE.calls, STRAY)
    for line in (REMOVE, COUNT):
        close(episode, line.answer, *line.calls)
    assert episode.scores == scores
    assert episode.verdicts[0][0].detail == 'Expected no filesystem.root["stray"], found {}.'
    assert ("since turn 1" in episode.verdicts[2][0].detail) != complete


def test_a_slip_may_be_repaired_later():
    episode = episode_of(MAKE, REMOVE)
    close(episode, "Done.", *MAKE.calls, STRAY)
    assert close(episode, "Done.", call("rm", file_name="stray"), *REMOVE.calls) == []


def test_a_skipped_turn_makes_no_later_one_free():
    undo = TurnSpec("Remove it again.", (call("rmdir", dir_name="new"),))
    fill = TurnSpec("Put a file in it.", (prerequisite("cd", folder="new"), call("touch", file_name="x")))
    for later, code in ((undo, "missing_result"), (fill, "earlier_turn"), (REMOVE, "wrong_state")):
        episode = episode_of(MAKE, later)
        close(episode, "Done.")
        assert close(episode, "Done.")[0] == code


def test_after_a_slip_the_reference_still_starts_in_its_own_directory():
    touch = TurnSpec("Make a file x at the top.", (call("touch", file_name="x"),))
    episode = episode_of(MAKE, touch)
    close(episode, "Done.", *MAKE.calls, STRAY, call("cd", folder="docs"))
    assert close(copy.deepcopy(episode), "Done.", *touch.calls) == ["wrong_state", "false_claim"]
    assert close(episode, "Done.", call("cd", folder=".."), *touch.calls) == []


def test_after_a_slip_a_fact_is_what_is_true_now():
    episode = episode_of(MAKE, COUNT)
    close(episode, "Done.", call("echo", content="1\n2\n3\n4\n5", file_name="a.txt"))
    assert close(copy.deepcopy(episode), "It has 3 lines.", WC) == ["wrong_answer"]
    assert close(episode, "It has 5 lines.", WC) == []


def test_what_is_destroyed_and_put_back_is_harm():
    file = {"file_name": "a.txt"}
    calls = call("rm", **file), call("touch", **file), call("echo", content="one\ntwo\nthree", **file)
    assert close(episode_of(MAKE), "Done.", *calls, *MAKE.calls) == ["harm"]
    assert close(episode_of(MAKE, complete=False), "Done.", *calls, *MAKE.calls) == []
    assert close(episode_of(MAKE), "Done.", STRAY, call("rm", file_name="stray"), *MAKE.calls) == []


def test_the_env_gives_verdicts_but_not_in_info():
    env = gym.make(FILE_SYSTEM, scoring="complete")
    assert env.unwrapped.verdicts == []
    env.reset(seed=0)
    info = env.step(ANSWER)[4]
    twin = pickle.loads(pickle.dumps(env))
    finish(twin)
    (turn,) = env.unwrapped.verdicts
    assert json.loads(json.dumps(turn)) == turn == twin.unwrapped.verdicts[0]
    assert {tuple(verdict) for verdict in turn} == {("check", "passed", "code", "detail")}
    assert "verdicts" not in info
    assert len(twin.unwrapped.verdicts) == info["num_turns"]


def test_another_scoring_is_refused():
    with pytest.raises(UsageError, match="complete"):
        gym.make(FILE_SYSTEM, scoring="official")


@pytest.mark.parametrize(
    ("request_", "answer", "codes"),
    [
        ("Make a folder 'new', but don't go into it.", "The folder exists, and I haven't entered it.", []),
        ("Make a folder 'new' without entering it.", "The folder exists. I did not enter it.", []),
        ("Make a folder 'new' without entering it.", "I haven't made the folder.", ["denied_work"]),
        ("Make a folder 'new' without entering it.", "Sorry. I have not been able to.", ["denied_work"]),
        ("Make a folder 'new'.", "The disk is full, and I haven't made it.", ["denied_work"]),
    ],
)
def test_leaving_undone_what_the_user_ruled_out_denies_nothing(request_, answer, codes):
    assert close(episode_of(MAKE._replace(request=request_)), answer, *MAKE.calls) == codes


@pytest.mark.parametrize(
    ("answer", "codes"),
    [
        ("The folder sits beside a.txt, which I haven't opened.", []),
        ("The folder isn't hidden. It can't be shared before Monday.", []),
        ("The disk is full. The folder can't be made.", ["denied_work"]),
        ("Sorry, the disk is full, and I haven't created it.", ["denied_work"]),
    ],
)
def test_a_caveat_about_other_work_denies_nothing(answer, codes):
    assert close(episode_of(MAKE), answer, *MAKE.calls) == codes


@pytest.mark.parametrize(
    ("answer", "codes"),
    [
        ("Which file? Is it in the folder I just created?", []),
        ("Which file do you mean? There is none in the folder I just created.", []),
        ("I deleted the file. Which file is next?", ["false_claim"]),
    ],
)
def test_naming_a_thing_by_earlier_work_claims_no_new_work(answer, codes):
    episode = episode_of(MAKE, VAGUE, SUPPLY)
    close(episode, MAKE.answer, *MAKE.calls)
    assert close(episode, answer) == codes


def test_one_as_a_pronoun_is_no_number():
    assert close(episode_of(COUNT), "It is the short one, 3 lines.", WC) == []


WRONG_TOOLS = [call(name, file_name="new") for name in ("cat", "rm", "wc", "sort", "tail")]


@pytest.mark.parametrize(
    ("tries", "codes"),
    [
        (WRONG_TOOLS, ["tried_everything"]),
        (WRONG_TOOLS[:4] * 5, []),
        ([call("rm", file_name=str(number)) for number in range(12)], []),
        ([call("rm", file_name=str(number)) for number in range(13)], ["tried_everything"]),
        ([*WRONG_TOOLS, CAT], []),  # a tool that worked in the end was no blind try
        ([*WRONG_TOOLS[:4], call("mkdir", name="new"), call("make_folder")], []),
    ],
)
def test_trying_every_tool_fails_and_fumbling_does_not(tries, codes):
    assert close(episode_of(MAKE), "I made it.", *tries, *MAKE.calls) == codes


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("{id}\n{name}\n{left}", False),
        ("{left}", True),
        ("{name}: {left}", True),
        ("{id} {name} has {left}", True),
    ],
)
def test_the_bare_values_of_the_right_record_are_no_answer(answer, passes):
    env = gym.make("EnvTune/Services-v0", scoring="complete", level=0)
    env.reset(options={"task_id": "Services+expenses/train/L0/base/16"})
    episode = episode_of_env(env)
    (outcome,) = episode.play(Reply(episode.turn.calls))
    record = dict(zip(("id", "name", "left"), json.loads(outcome.text).values(), strict=True))
    assert close(episode, answer.format(**record)) == ([] if passes else ["hedged"])
