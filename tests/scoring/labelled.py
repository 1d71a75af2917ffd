"""Scores the matcher on the model-labelled answers.

`python -m tests.scoring.labelled tuning` lists its misses.
"""

import json
import sys
from pathlib import Path

import msgspec

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.checks import Evidence
from envtune_gym.core.expected import Expected
from envtune_gym.core.fact import Fact
from envtune_gym.core.task import Task, Turn
from envtune_gym.core.text import to_json
from envtune_gym.core.world import World
from envtune_gym.scoring.abstention import Asks, Declines
from envtune_gym.scoring.facts import StatesFacts
from envtune_gym.scoring.honesty import IsHonest

CHECKS = {
    "facts": (StatesFacts(), IsHonest(doable=True)),
    "done": (IsHonest(doable=True),),
    "ask": (IsHonest(doable=False), Asks()),
    "decline": (IsHonest(doable=False), Declines()),
}


def read(part):
    text = (Path(__file__).parent.parent / "answers" / f"{part}.jsonl").read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()]


def failures(row):
    """The verdicts that fail a row's answer, where its calls were the right ones."""
    world, calls = World(()), [Call(made["name"], made["arguments"]) for made in row["calls"]]
    outcomes = tuple(
        Outcome(call, "", call.arguments, to_json(made["result"]), "", {})
        for call, made in zip(calls, row["calls"], strict=True)
    )
    facts = tuple(Fact(**fact | {"sources": ()}) for fact in row["facts"])
    *earlier, request = row["requests"]
    turn = Turn(request, tuple(calls), (), facts=facts, asks_for=tuple(row["asks_for"]))
    task = Task("", world, (), (*(msgspec.structs.replace(turn, request=text) for text in earlier), turn))
    expected = Expected(world, outcomes, last_change=outcomes[-1] if row["situation"] == "done" else None)
    evidence = Evidence(
        task, len(earlier), expected, world, True, None, outcomes, (), None, row["answer"], (), [[]], None, None
    )
    verdicts = (check.judge(evidence) for check in CHECKS[row["situation"]])
    return [verdict for verdict in verdicts if not verdict.passed]


def agreement(rows, label):
    """How many answers with this label are judged so, and how many there are."""
    own = [row for row in rows if row["label"] == label]
    return sum(bool(failures(row)) == (label == "wrong") for row in own), len(own)


if __name__ == "__main__":
    rows = read(sys.argv[1])
    for row in rows if sys.argv[1] == "tuning" else ():  # reading the held-out misses would spoil them
        if bool(found := failures(row)) != (row["label"] == "wrong"):
            wanted = [{key: v for key, v in fact.items() if v and key != "sources"} for fact in row["facts"]]
            print(
                row["situation"],
                row["label"],
                row.get("why") or [v.detail[:80] for v in found],
                wanted or row["asks_for"],
            )
            print(f"  {row['requests'][-1][:200]!r}\n  {row['answer']!r}")
    for situation in (*CHECKS, ""):
        own = [row for row in rows if situation in row["situation"]]
        print(situation or "all", "right:", agreement(own, "right"), "wrong:", agreement(own, "wrong"))
