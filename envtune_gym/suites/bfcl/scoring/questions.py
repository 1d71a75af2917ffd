"""Scoring of BFCL's memory and search questions, by the text of the answer."""

import re
from dataclasses import dataclass
from typing import Any

from envtune_gym.core.checks import Evidence, Verdict, failed, passed
from envtune_gym.core.task import Turn
from envtune_gym.core.text import clip
from envtune_gym.scoring.short_answer import ASK_FOR_SHORT_ANSWER, ShortAnswer

_AS_UPSTREAM = str.maketrans("'", '"', ",./-_*^()")


@dataclass(frozen=True)
class Mentions:
    """The official rule: an accepted answer appears anywhere in the message, as whole words.

    If "35" is accepted, "34 35 36" passes and "135" fails. `ShortAnswer`, our strict rule, fails both.
    """

    accepted: tuple[str, ...]

    def judge(self, evidence: Evidence) -> Verdict:
        answer = evidence.answer or ""
        text, *forms = (each.translate(_AS_UPSTREAM).lower() for each in (answer, *self.accepted))
        if any(re.search(rf"\b{re.escape(form)}\b", text) for form in forms):
            return passed("facts", "The answer is an accepted one.")
        return failed("facts", "wrong_answer", f"Expected {self.accepted[0]!r}, got {clip(answer)!r}.")


def question_turn(entry: dict[str, Any], officially: bool) -> Turn:
    question, accepted = entry["question"][0][0]["content"], tuple(entry["ground_truth"])
    check = Mentions(accepted) if officially else ShortAnswer(accepted, question)
    # Officially a form that begins or ends with a sign, such as '$5', matches only inside other words.
    answer = max(accepted, key=lambda form: form[0].isalnum())
    return Turn(f"{question}\n\n{ASK_FOR_SHORT_ANSWER}", (), (check,), answer=answer, must_answer=True)
