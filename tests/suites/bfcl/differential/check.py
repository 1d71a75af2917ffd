"""Plays mutated solutions on both sides, and traces every difference to its cause."""

import json
from collections import Counter
from dataclasses import dataclass, field
from random import Random

import gymnasium as gym

from envtune_gym.suites.bfcl.data import load_data
from tests.helpers import ANSWER, reply, task_of
from tests.suites.bfcl.differential import upstream as their
from tests.suites.bfcl.differential.compare import same_result, same_state
from tests.suites.bfcl.differential.differences import LEAKS, Case, explain
from tests.suites.bfcl.differential.mutations import Mutator


@dataclass
class Report:
    verdicts: Counter = field(default_factory=Counter)  # by (ours, theirs)
    disagreements: Counter = field(default_factory=Counter)  # of verdicts, by cause
    differences: Counter = field(default_factory=Counter)  # of results or states, by cause
    equal_calls: Counter = field(default_factory=Counter)  # by (tool, whether it succeeded)
    unexplained: list = field(default_factory=list)

    @property
    def agreement(self):
        return (self.verdicts[True, True] + self.verdicts[False, False]) / self.verdicts.total()


def check(upstream, seeds):
    env = gym.make("envtune_gym:EnvTune/BFCL-v0", split="all", variant="all", scoring="official")
    report = Report()
    for seed in seeds:
        entry = load_data().entries[env.reset(seed=seed)[1]["task_id"]]
        task = task_of(env)
        turns = Mutator(Random(f"mutation {seed}"), task, entry).mutate()
        ours, theirs = _verdict(env, turns), upstream.verdict(entry, turns)
        report.verdicts[ours, theirs] += 1
        with upstream.without_leaks():
            causes = _trace(upstream.simulators(entry), task, turns, report, seed)
            if ours != theirs and upstream.verdict(entry, turns) == ours:
                causes = [LEAKS]
        if ours != theirs and causes:
            report.disagreements[causes[-1]] += 1
        elif ours != theirs:
            report.unexplained.append(f"seed {seed}, {task.id}: our verdict is {ours} on {turns}")
    return report


def wander(upstream, seeds, count):
    """Compare results and states alone, on long series of random calls."""
    env = gym.make("envtune_gym:EnvTune/BFCL-v0", split="all", variant="all")
    report = Report()
    for seed in seeds:
        entry = load_data().entries[env.reset(seed=seed)[1]["task_id"]]
        turns = Mutator(Random(f"walk {seed}"), task_of(env), entry).wander(count)
        with upstream.without_leaks():
            _trace(upstream.simulators(entry), task_of(env), turns, report, seed)
    return report


def _verdict(env, turns):
    for calls in turns:
        # The step limit is in upstream's harness and not in its checker, so a long turn is batched.
        steps = [[call] for call in calls] if len(calls) <= 20 else [calls]
        for text in [*(reply(*((call.name, call.arguments) for call in step)) for step in steps), ANSWER]:
            _, _, terminated, _, info = env.step(text)
            if terminated:
                return info["success"]


def _trace(instances, task, turns, report, seed):
    """Compare call by call, until the states part. Returns the listed differences that came up."""
    world, earlier, causes = task.world.copy(), [], []
    for call in (call for calls in turns for call in calls):
        before = world.copy()
        case = Case(world.run(call), their.run(instances, call), before, earlier.copy())
        earlier.append(case)
        in_step = all(map(same_state, world.domains, instances))
        if in_step and same_result(call.name, json.loads(case.outcome.text), case.theirs):
            report.equal_calls[call.name, not case.outcome.error] += 1
        elif cause := explain(case):
            report.differences[cause] += 1
            causes.append(cause)
        else:
            ours, theirs = case.outcome.text[:300], repr(case.theirs)[:300]
            report.unexplained.append(f"seed {seed}, {task.id}: {call} gives {ours}, upstream {theirs}")
        if not in_step:
            break
    return causes
