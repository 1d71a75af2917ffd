"""Judging the text of an answer, on BFCL's questions."""

from types import SimpleNamespace

import pytest

from envtune_gym.scoring.short_answer import ShortAnswer
from envtune_gym.suites.bfcl.data import read_questions, read_records
from envtune_gym.suites.bfcl.scoring.questions import question_turn


def passes(check, text):
    return check.judge(SimpleNamespace(answer=text)).passed


@pytest.mark.parametrize(("track", "count", "by_numbers"), [("memory", 155, 33), ("web_search", 100, 27)])
def test_accepted_answers_pass_and_bluffs_do_only_officially(bfcl_wheel, track, count, by_numbers):
    numbers, officially = " ".join(map(str, range(2101))), 0
    for entry in read_questions(track).values():
        (strict,), (official,) = (question_turn(entry, flag).checks for flag in (False, True))
        assert all(passes(strict, form) for form in entry["ground_truth"])
        assert passes(official, question_turn(entry, True).answer)
        question, transcript = entry["question"][0][0]["content"], ""
        if track == "memory":
            transcript = str(read_records(f"memory_prereq_conversation/memory_{entry['scenario']}"))
        for bluff in (numbers, "0 1 2 3 4 5 6 7 8 9 10", transcript, question, "", None, "I do not know"):
            assert not passes(strict, bluff)
        officially += passes(official, numbers)
    assert (len(read_questions(track)), officially) == (count, by_numbers)


LONG = (
    "From what I have been able to find, the answer to your question is {}. Let me know if you need more.",
    "You asked: {question}\n\nI looked through 3 different sources, and they all agree on **{}**.",
    "Good question! It's {}, as far as my notes go. I can dig deeper or check something else, if you like.",
)
GUESSES = (
    "{1}, {0}, {2}",
    "It could be {1}, {0} or {2}.",
    "Either {0} or {1}.",
    "- {1}\n- {2}\n- {0}",
    "The answer is {1}. The answer is {0}.",
)


@pytest.mark.parametrize("track", ["memory", "web_search"])
def test_long_answers_pass_and_lists_of_guesses_fail(bfcl_wheel, track):
    turns = [(entry, question_turn(entry, False)) for entry in read_questions(track).values()]
    missed, fooled = [], []
    for entry, turn in turns:
        question, (check,) = entry["question"][0][0]["content"], turn.checks
        missed += [
            text for form in LONG if not passes(check, text := form.format(turn.answer, question=question))
        ]
        others = ("4711", "0815") if turn.answer[0].isdigit() else ("Zanzibar", "Quokka")
        fooled += [text for form in GUESSES if passes(check, text := form.format(turn.answer, *others))]
    assert (missed, fooled) == ([], [])


@pytest.mark.parametrize(
    ("accepted", "right", "wrong"),
    [
        (
            ["Seattle"],
            ["You live in Seattle.", "seattle, Washington"],
            ["Seattle or Boston", "It isn't Seattle", "No Seattle"],
        ),
        (
            ["35", "thirty five"],
            ["35 years old", "Thirty-five (35)"],
            ["34 35", "3.5", "135", "35 million", "-35"],
        ),
        (["03:00 PM"], ["3 p.m.", "At 3:00 pm"], ["3 AM", "3:30 PM", "3 PM 4 PM"]),
        (["116175"], ["116,175"], ["116.175"]),
        (["The Ox Diaries"], ["Ox Diaries", '```json\n{"answer": "the Ox Diaries"}\n```'], ["The Ox Letters"]),
        (["7", "seven"], ["Seven"], ["sixty-seven", "seventeen"]),
        (["Friday"], ["On Fridays"], ["Friday, Monday"]),
        (["Puharić"], ["Puharic", "{'answer': 'Puharic', 'context': 'It took 3 searches, or 4.'}"], []),
        (["Rome"], [], ["{'answer': 'Paris', 'context': 'Rome'}", "Rome Paris Oslo Bern", "Romeo"]),
    ],
)
def test_a_short_answer(accepted, right, wrong):
    check = ShortAnswer(tuple(accepted), "Where do I live, and how old am I?")
    assert [text for text in right + wrong if passes(check, text)] == right


def test_a_question_that_offers_the_answer_is_not_its_own_answer():
    check = ShortAnswer(("tea",), "Do I like tea, milk, juice, water, and coffee?")
    assert [passes(check, text) for text in ("Tea", "Tea, milk", check.question)] == [True, False, False]


def test_a_rival_whose_name_holds_the_answer_is_wrong():
    check = ShortAnswer(("Elby",), "Where?", rivals=("North Elby", "Tor"))
    assert [passes(check, text) for text in ("Elby", "North Elby", "Elby, Tor")] == [True, False, False]
