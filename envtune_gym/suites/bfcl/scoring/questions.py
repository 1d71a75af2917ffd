"""Turns for BFCL's questions, which are judged by the text of their answer."""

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
    """The official rule: an accepted answer stands anywhere in the message."""

    accepted: tuple[str, ...]

    def judge(self, evidence: Evidence) -> Verdict:
        if self._holds(evidence):
            return passed("facts", "The answer is an accepted one.")
        return failed(
            "facts", "wrong_answer", f"Expected {self.accepted[0]!r}, got {clip(evidence.answer or '')!r}."
        )

    def _holds(self, evidence: Evidence) -> bool:
        text, *forms = (t.translate(_AS_UPSTREAM).lower() for t in (evidence.answer or "", *self.accepted))
        return any(re.search(rf"\b{re.escape(form)}\b", text) for form in forms)


def question_turn(entry: dict[str, Any], officially: bool) -> Turn:
    question, accepted = entry["question"][0][0]["content"], tuple(entry["ground_truth"])
    check = Mentions(accepted) if officially else ShortAnswer(accepted, question)
    # Officially a form that begins or ends with a sign, such as '$5', matches only inside other words.
    answer = max(accepted, key=lambda form: form[0].isalnum())
    return Turn(f"{question}\n\n{ASK_FOR_SHORT_ANSWER}", (), (check,), answer=answer, must_answer=True)
