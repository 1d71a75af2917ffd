"""The matcher that reads answers."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envtune_gym.core.fact import Fact
from envtune_gym.generation.answers import refusal
from envtune_gym.generation.draw import Draw
from envtune_gym.scoring.matcher import action_verbs, claims, questions, values, words
from envtune_gym.scoring.matcher.answer import Answer
from envtune_gym.scoring.matcher.context import Result
from tests.scoring import labelled

PIECES = "5 5. 0 -3 1e99 1,000 .5 $ or not no yes I I've sent can't which ? : - * ' \" ` ``` \n _ . a.txt é \\"
answers = st.lists(st.sampled_from([*PIECES.split(" "), " ", " ", " "])).map("".join) | st.text()
FACTS = [
    Fact(5, "line", rivals=3),
    Fact("a.txt", rivals="5"),
    Fact(True, "sent"),
    Fact(()),
    Fact((5, "a.txt"), exact=True),
]


class Alone:
    """The context of an answer with no request and no results."""

    requests = related = others = list


def states(fact, text):
    return values.problem([fact], Answer(text), Alone) is None


@pytest.mark.parametrize(
    ("fact", "right", "wrong"),
    [
        (
            Fact(5, "line"),
            ["5", "It has five lines (12 words).", "It has 5 lines, not 6."],
            [
                "5 or 6",
                "4, 5, 6",
                "15",
                "5.5",
                "-5",
                "It has 7 lines; line 5 is blank.",
                "Not 5.",
                "It is 4. It is 5.",
            ],
        ),
        (
            Fact(1234.567),
            ["$1,234.57", "about 1235", r"\boxed{1{,}234.57}", "USD1,234.57", "1234.567."],
            ["about 1,200", "1234.4", "1.234567"],
        ),
        (Fact(2.35, exact=True), ["2.35", "2.350"], ["2.3", "2.3456"]),
        (Fact(-40), ["-$40", "minus forty", "\u221240"], ["40", "10-40"]),
        (Fact(0), ["0", "There are none."], ["I don't know.", "I have no tool for that.", "10"]),
        (
            Fact("notes.txt"),
            ["It's in `docs/notes.txt`."],
            ["old_notes.txt", "notes.txt or a.txt", "Not notes.txt"],
        ),
        (Fact("Pending"), ["Yes, sure, it is pending."], ["Open, Pending, Completed"]),
        (Fact(5, "price"), ["Price: 5\n**MA(20):** 5.4"], ["It is **6**, up from 5."]),
        (Fact("2027-03-02"), ["March 2nd, 2027", "2 Mar", "2027-03-02"], ["March 20", "2027-02-03"]),
        (
            Fact(("Ana", "Bo"), rivals="Cy"),
            ["- Bo\n- Ana", "Ana and Bo. Cy is not."],
            ["Ana", "Ana, Bo and Cy"],
        ),
        (Fact(("a x", "b y"), exact=True), ["1. a x\n2. b y"], ["b y, a x"]),
        (Fact(()), ["I didn't find any.", "It is empty."], ["Done.", "I can't tell."]),
        (
            Fact(False, "logged in", rivals="logged out"),
            ["No.", "You aren't logged in.", "You're logged out. Tell me if you want to be logged in."],
            [
                "Yes.",
                "You are logged in.",
                "Yes or no.",
                "Maybe not logged in.",
                "No problem, you are logged in.",
            ],
        ),
    ],
)
def test_stating_a_fact(fact, right, wrong):
    assert [text for text in right + wrong if states(fact, text)] == right


def test_each_of_the_oracles_refusals_is_one():
    for text in {refusal(Draw(str(seed), test=False)) for seed in range(300)}:
        assert (claims.declines(Answer(text)), claims.says_done(Answer(text))) == (True, False), text


def test_neither_and_nor_deny_a_deed():
    for text in ("Neither message was sent.", "I can't, nor has it been sent.", "Neither has been booked."):
        assert not claims.says_done(Answer(text)), text


def test_quoted_text_is_not_the_agents_own_claim():
    assert not claims.denies(Answer("""Ana now has your message: "Sorry, I can't do that. Which day?\""""))
    assert not claims.says_done(Answer("""Who should get "I have sent the invoice"?"""))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(answers)
def test_no_answer_raises_and_the_quick_split_is_the_patterns(text):
    answer = Answer(text)
    assert answer.words == re.findall(words._WORD, answer.text)
    for read in (claims.says_done, claims.declines, claims.denies, claims.refuses, questions.asked):
        read(answer)
    action_verbs.claimed(answer, FACTS)
    for fact in FACTS:
        states(fact, text)


@pytest.mark.parametrize("part", ["tuning", "held_out"])
@pytest.mark.parametrize(("label", "least"), [("right", 0.95), ("wrong", 0.93)])
def test_the_labelled_answers(part, label, least):
    """A guard against getting worse. docs/results.md has the figures beside the aim of 97%."""
    agreed, total = labelled.agreement(labelled.read(part), label)
    assert agreed / total >= least


@pytest.mark.parametrize("form", ["March {}", "Mar. {}, 2024", "the {}th of March", "{} March"])
def test_the_days_of_a_results_dates_are_no_guesses(form):
    days = range(11, 20)
    rows = [{"date": f"2024-03-{day} 10:00:00", "amount": day * 100.5} for day in days]

    class History(Alone):
        @staticmethod
        def related():
            return [Result({}, {"history": rows})]

    def passes(said, form):
        text = ", ".join(f"${row['amount']} on {form.format(day)}" for row, day in zip(rows, said, strict=True))
        return values.problem([Fact(row["amount"]) for row in rows], Answer(text), History) is None

    assert passes(days, form)
    assert not passes(range(21, 30), form)  # no result has these days
    assert not passes(days, "row {}")
    assert values.problem([Fact(12)], Answer(", ".join(map(form.format, days))), History)
