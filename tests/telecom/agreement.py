"""How often the scripted customer does what a recorded GPT-4.1 user did, on the same words.

    ENVTUNE_DATA=... python -m tests.telecom.agreement [tuning|held-out]

The telecom conversations are numbered in file order. The even ones are for tuning. Never read the odd ones.
"""

import argparse
import json
import os
from collections import Counter
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from envtune_gym.core.call import Call
from envtune_gym.core.users import UserActions
from envtune_gym.domains.telecom.tools import PHONE_TOOLS
from envtune_gym.suites.tau2.telecom import Tau2TelecomTasks

HALVES = ("tuning", "held-out")


class Share(NamedTuple):
    count: int
    total: int

    @property
    def value(self):
        return self.count / self.total

    def __str__(self):
        return f"{self.value:.1%} ({self.count}/{self.total})"


def replays_path():
    return Path(os.environ.get("ENVTUNE_DATA", ""), "tau2_replays.jsonl")


def replies(half):
    """For each agent message: its text, the recorded user's calls, and the scripted customer's."""
    rows = map(json.loads, replays_path().read_text(encoding="utf-8").splitlines())
    tasks = Tau2TelecomTasks(split="all")
    for row in [row for row in rows if row["domain"] == "telecom"][HALVES.index(half) :: 2]:
        task, events = tasks.load(row["task_id"]), row["events"]
        world, customer = task.world.copy(), task.dialogue.user()
        for index, event in enumerate(events):
            if "says" not in event:
                world.run(Call(event["name"], event["arguments"]))
            elif event["actor"] == "assistant":
                following = takewhile(lambda e: e["actor"] == "user" and "says" not in e, events[index + 1 :])
                recorded = Counter(_key(e["name"], e["arguments"]) for e in following)
                yield event["says"], recorded, _scripted(customer, event["says"], world.copy())


def measure(half):
    counts = Counter()
    for _, recorded, scripted in replies(half):
        theirs, ours = _changes(recorded), _changes(scripted)
        counts.update(
            calls=recorded.total(),
            shared_calls=(recorded & scripted).total(),
            their_changes=theirs.total(),
            our_changes=ours.total(),
            shared_changes=(theirs & ours).total(),
            messages=1,
            same=int(theirs == ours),
        )
    return {
        "recorded calls made": Share(counts["shared_calls"], counts["calls"]),
        "recorded changes made": Share(counts["shared_changes"], counts["their_changes"]),
        "messages with the same changes": Share(counts["same"], counts["messages"]),
        "scripted changes recorded": Share(counts["shared_changes"], counts["our_changes"]),
    }


def _scripted(customer, message, world):
    made = Counter()

    def run(call):
        made[_key(call.name, call.arguments)] += 1
        return world.run(call, PHONE_TOOLS, only_shown=True)

    customer.reply(message, UserActions(run, world))
    return made


def _key(name, arguments):
    return name, json.dumps(arguments, sort_keys=True)


def _changes(calls):
    looks = ("check_", "run_speed_test", "can_send_mms")
    return Counter({key: count for key, count in calls.items() if not key[0].startswith(looks)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("half", nargs="?", choices=HALVES, default="tuning")
    for name, share in measure(parser.parse_args().half).items():
        print(f"{name}: {share}")
