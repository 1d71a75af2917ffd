"""Runs upstream's checker and simulators, straight from the wheel."""

import copy
import importlib
import json
import sys
from contextlib import contextmanager
from decimal import Decimal

import mpmath

PACKAGE = "bfcl_eval.eval_checker.multi_turn_eval"


class Upstream:
    def __init__(self, wheel):
        sys.path.insert(0, str(wheel))
        try:
            self._check = importlib.import_module(f"{PACKAGE}.multi_turn_checker").multi_turn_checker
            self._utils = importlib.import_module(f"{PACKAGE}.multi_turn_utils")
            paths = self._utils.CLASS_FILE_PATH_MAPPING
            wanted = {n: path for n, path in paths.items() if not n.startswith(("Memory", "WebSearch"))}
            self._classes = {n: getattr(importlib.import_module(path), n) for n, path in wanted.items()}
            self._filler = importlib.import_module(f"{PACKAGE}.func_source_code.long_context")
        finally:
            sys.path.remove(str(wheel))
        self._shared = [self._filler.CREDIT_CARD_EXTENSION, self._filler.BOOKING_RECORD_EXTENSION]
        self._pristine = copy.deepcopy(self._shared)

    def verdict(self, entry, turns):
        """What the leaderboard says of an episode, as the first in its process."""
        self.forget()
        texts = [[[_as_code(call)] for call in calls] for calls in turns]
        return self._check(texts, entry["ground_truth"], entry, "", "model")["valid"]

    def replay(self, entries):
        """Execute each task's reference calls one a step, as for a model, and check them. Count the passes."""
        passed = 0
        for entry in entries:
            task = entry["initial_config"], entry["involved_classes"], "model", entry["id"]
            steps = [[[call] for call in turn] for turn in entry["ground_truth"]]
            for calls in [[], *(step for turn in steps for step in turn)]:  # no calls make its reset
                self._utils.execute_multi_turn_func_call(calls, *task, "long_context" in entry["id"])
            passed += self._check(steps, entry["ground_truth"], entry, "", "model")["valid"]
        return passed

    def simulators(self, entry):
        self.forget()
        instances = [self._classes[name]() for name in entry["involved_classes"]]
        for name, instance in zip(entry["involved_classes"], instances, strict=True):
            if name != "MathAPI":
                state = copy.deepcopy(entry["initial_config"].get(name, {}))
                instance._load_scenario(state, long_context="long_context" in entry["id"])
        return instances

    @contextmanager
    def without_leaks(self):
        """Stop the agent's and the reference's simulators from sharing mentions and cards."""
        twitter, travel = self._classes["TwitterAPI"], self._classes["TravelAPI"]
        post, load = twitter.post_tweet, travel._load_scenario

        def post_apart(self, content, tags=(), mentions=()):
            return post(self, content, list(tags), list(mentions))

        def load_apart(self, *args, **kwargs):
            load(self, *args, **kwargs)
            self.credit_card_list = copy.deepcopy(self.credit_card_list)

        twitter.post_tweet, travel._load_scenario = post_apart, load_apart
        try:
            yield
        finally:
            twitter.post_tweet, travel._load_scenario = post, load

    def forget(self):
        """Undo what earlier episodes have left in its globals."""
        for name in [name for name in vars(self._utils) if name.endswith("_instance")]:
            delattr(self._utils, name)
        for default in self._classes["TwitterAPI"].post_tweet.__defaults__:
            if default:
                default.clear()
        for shared, pristine in zip(self._shared, self._pristine, strict=True):
            shared.update({key: dict(record) for key, record in pristine.items()})


def run(instances, call):
    """A call's result as JSON values, or the exception that it raised."""
    method = next(getattr(instance, call.name) for instance in instances if hasattr(instance, call.name))
    try:
        return json.loads(json.dumps(method(**copy.deepcopy(call.arguments)), default=_plain))
    except Exception as error:
        return error


def _plain(value):
    if isinstance(value, mpmath.mpf):
        return float(repr(value).split("'")[1])  # the digits that an agent is shown
    return float(value) if isinstance(value, Decimal) else str(value)


def _as_code(call):
    return f"{call.name}({', '.join(f'{name}={value!r}' for name, value in call.arguments.items())})"
