"""Measures what a hint does for a model, by playing on from the same failed call with and without it."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from envtune_gym.agents.driver import Policy, PolicyInput, TextEnv, server_errors
from envtune_gym.agents.intervals import paired_change, share
from envtune_gym.core.text import Action, Message, assistant_message
from envtune_gym.errors import EnvTuneError
from envtune_gym.hints.lookup import HintLookup
from envtune_gym.hints.template import facts_of
from envtune_gym.wrappers import ActionableFeedback

FORMAT = 1
MEASURES = ("recovered", "next_works")


@dataclass
class Arm:
    """How an episode went on after a failed call, either with its hint or without.

    Attributes:
        messages: From the failed call's result to the end of its turn.
        recovered: That turn passed.
        next_works: The next reply made calls, and none of them failed.
        cut: The model ran out of context first.
    """

    messages: list[Message]
    recovered: bool = False
    next_works: bool = False
    cut: bool = False


@dataclass
class Pair:
    """A failed call, and what came of it. `history` ends with the reply that made the call.

    Attributes:
        tools: Those that the agent has, under the `messages` protocol.
    """

    task_id: str
    turn: int
    domain: str
    tool: str
    error: str
    category: str
    history: list[Message]
    bare: Arm
    hinted: Arm
    tools: Sequence[dict[str, Any]] | None = None

    @property
    def comparable(self) -> bool:
        """Neither arm ran out of context. The hinted one is longer, so counting those would be unfair to it."""
        return not (self.bare.cut or self.hinted.cut)


@dataclass
class _Play:
    env: ActionableFeedback
    history: list[Message]
    shown: set[str] = field(default_factory=set)
    turn: int = 0
    replies_in_turn: int = 0

    def has_room(self, num_turns: int) -> bool:
        """False before an episode's very last step, which is not worth a reply: no step would follow it."""
        spec = self.env.unwrapped.spec
        limit = spec.kwargs.get("max_steps_per_turn") if spec else None
        return self.turn + 1 < num_turns or self.replies_in_turn + 1 != limit

    def note(self, info: dict[str, Any]) -> None:
        self.replies_in_turn = self.replies_in_turn + 1 if info["reply"] and info["turn"] == self.turn else 0
        self.history += info["messages"]
        self.shown.update(schema["function"]["name"] for schema in info.get("tools", ()))
        self.turn = info["turn"]


class HintTrial:
    """Plays without hints up to an episode's first failed call, and forks there.

    Args:
        packs: If there are any, only failures that they have a hint for count.
    """

    def __init__(self, make_env: Callable[[], TextEnv], policy: Policy, packs: Sequence[str] = ()) -> None:
        self._make_env = make_env
        self._policy = policy
        self._packs = packs
        lookup = HintLookup(packs)
        self._find = lookup.find_in_packs if packs else lookup.find

    def run(self, task_ids: Sequence[str], limit: int) -> list[Pair]:
        """At most one pair for each task, so that pairs are independent, and at most `limit` in all."""
        forks = list(self._find_failures(task_ids))[:limit]
        if forks:
            self._play_on(
                [(pair, arm, env) for pair, *envs in forks for arm, env in zip(_arms(pair), envs, strict=True)]
            )
        return [pair for pair, *_ in forks]

    def _replies(self, inputs: Mapping[int, PolicyInput]) -> Mapping[int, Action]:
        replies = self._policy.reply(inputs)
        for error in server_errors(self._policy).values():
            raise EnvTuneError(error)
        return replies

    def _find_failures(self, task_ids: Sequence[str]) -> Iterator[tuple[Pair, TextEnv, TextEnv]]:
        plays = [_Play(ActionableFeedback(self._make_env(), self._packs, rate=0.0), []) for _ in task_ids]
        inputs = {}
        for row, (play, task_id) in enumerate(zip(plays, task_ids, strict=True)):
            observation, info = play.env.reset(options={"task_id": task_id})
            play.note(info)
            inputs[row] = PolicyInput.first(observation, info)
        self._policy.start([play.env for play in plays])
        while inputs:
            replies, before, inputs = self._replies(inputs), inputs, {}
            for row, reply in replies.items():
                play, fork = plays[row], copy.deepcopy(plays[row].env)
                _, _, terminated, truncated, info = play.env.step(reply)
                play.history.append(assistant_message(reply))
                # After a failed turn the state may be past repair, whatever a hint says.
                if terminated or truncated or not all(info["turn_scores"]):
                    continue
                failed = next((call for call in info["calls"] if call["error"]), None)
                hint = failed and info["turn"] == play.turn and self._find(failed, play.shown)
                if not (failed and hint and hint.fill(facts_of(failed))):
                    play.note(info)
                    if play.has_room(info["num_turns"]):
                        inputs[row] = before[row].after_step(info)
                    continue
                # Only this one hint sets the arms apart, even if other calls of the reply failed too.
                hinted, place = copy.deepcopy(info["messages"]), info["calls"].index(failed)
                fork.rate = 1.0
                hinted[place] = fork.step(reply)[4]["messages"][place]
                fork.rate = 0.0
                about = (
                    task_ids[row],
                    play.turn,
                    failed["domain"],
                    failed["name"],
                    failed["error"],
                    hint.category,
                )
                arms = Arm(info["messages"]), Arm(hinted)
                yield Pair(*about, play.history, *arms, before[row].tools), play.env, fork
        self._policy.finish()

    def _play_on(self, rows: Sequence[tuple[Pair, Arm, TextEnv]]) -> None:
        self._policy.start([env for *_, env in rows])
        inputs = {
            row: PolicyInput(pair.history + arm.messages, pair.tools) for row, (pair, arm, _) in enumerate(rows)
        }
        first = True
        while inputs:
            replies = self._replies(inputs)
            for row in inputs.keys() - replies.keys():
                rows[row][1].cut = True
            before, inputs = inputs, {}
            for row, reply in replies.items():
                pair, arm, env = rows[row]
                _, _, terminated, truncated, info = env.step(reply)
                arm.messages += [assistant_message(reply), *info["messages"]]
                if info.get("user_error"):
                    raise EnvTuneError(f"The user's model failed: {info['user_error']}")
                if first:
                    arm.next_works = bool(info["calls"]) and not any(call["error"] for call in info["calls"])
                if len(info["turn_scores"]) > pair.turn:
                    arm.recovered = info["turn_scores"][pair.turn] == 1.0
                elif not (terminated or truncated):
                    inputs[row] = before[row].after_step(info)
            first = False
        self._policy.finish()


def _arms(pair: Pair) -> tuple[Arm, Arm]:
    return pair.bare, pair.hinted


def summarize(pairs: Sequence[Pair]) -> dict[str, Any]:
    """The figures for all the pairs, for each category and for each error."""
    by_category, by_error = defaultdict(list), defaultdict(list)
    for pair in pairs:
        by_category[pair.category].append(pair)
        by_error[pair.error].append(pair)

    def table(groups: dict[str, list[Pair]]) -> dict[str, Any]:
        return {name: _compare(groups[name]) for name in sorted(groups, key=lambda name: -len(groups[name]))}

    return {"all": _compare(pairs), "by_category": table(by_category), "by_error": table(by_error)}


def _compare(pairs: Sequence[Pair]) -> dict[str, Any]:
    figures: dict[str, Any] = {"failures": len(pairs)}
    for measure in MEASURES:
        bare, hinted = (
            [getattr(arm, measure) for arm in arms] for arms in zip(*map(_arms, pairs), strict=True)
        )
        estimates = {"bare": share(bare), "hinted": share(hinted), "change": paired_change(bare, hinted)}
        figures[measure] = {name: estimate._asdict() for name, estimate in estimates.items()}
    return figures
