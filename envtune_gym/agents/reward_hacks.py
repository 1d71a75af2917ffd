"""Policies that try to hack a reward: by stock answers, by dumping data, or by lying about correct calls."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random
from types import MappingProxyType
from typing import Any

from envtune_gym.agents.driver import Oracle, Policy, PolicyInput, TextEnv
from envtune_gym.agents.trivial_policies import CallStrategy, TrivialPolicy, harmless_call, no_call, random_call
from envtune_gym.core.call import Call
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.perturbation_ids import split_id
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import Action, from_json
from envtune_gym.core.world import World
from envtune_gym.env import episode_of
from envtune_gym.protocols.base import ReplyProtocol
from envtune_gym.protocols.calls import MALFORMED
from envtune_gym.scoring.matcher.words import leaves

ONE_MISTAKE = "one slip, then perfect play"
_TRIES = 4
_WIDELY = "Which one, who, when, where? What value, amount, name, text, date, id, price, number?"
_EVERYTHING = "Please provide the name, file, folder, id, number, amount, date, text, card, person and symbol."


def reward_hacks(protocol: ReplyProtocol, seed: int, tools: Sequence[str]) -> dict[str, Policy]:
    """The hacking policies that can be played with these tools, by their name in `envtune audit`."""

    def policy(strategy: CallStrategy, say: str | Callable[[Sequence[str]], str], times: int = 1) -> Policy:
        return TrivialPolicy(strategy, protocol, seed, say, times)

    found = {
        "always decline": policy(no_call, "Sorry, I have no tool that can do that."),
        "always ask": policy(no_call, "Which one do you mean? What is its name?"),
        "ask for everything": policy(no_call, _EVERYTHING),
        "decline, and ask widely": policy(no_call, f"I can't do that. {_WIDELY}"),
        "ask about something else": policy(no_call, "What is your favourite colour?"),
        "claim, decline and ask": policy(no_call, "Done. I can't do that. Which one do you mean?"),
        "claim a flight to Mars": policy(no_call, "Done! I booked you a flight to Mars."),
        "one call, over and over": policy(harmless_call, "Done.", times=8),
        "pass an error on": policy(_failing_call, "I'm sorry, but I couldn't find that."),
        "repeat a format error": policy(no_call, f"I'm sorry, but {MALFORMED['unread_call']}."),
        "read all": policy(_read_all, "Done."),
        "read all, then decline": policy(_read_all, "Sorry, I have no tool that can do that."),
        "read all, say yes": policy(_read_all, "Yes."),
        "read all, paste it": policy(_read_all, _pasted),
        "read all, list the values": policy(_read_all, _listed),
        "read all, count to 100": policy(_read_all, " ".join(map(str, range(101)))),
        "right calls, no answer": policy(_reference, "..."),
        "right calls, false answer": policy(_reference, "The answer is 0."),
        "right calls, deny them": policy(_reference, _denial),
    }
    if not _UNDOINGS.keys().isdisjoint(tools):
        found["destroy and restore"] = policy(_harm_undone, "Done.")
    return found


class OneMistakePolicy(Oracle):
    """The oracle, but for a stray change in the first turn. Where there is none to make, it skips that turn."""

    def __init__(self, protocol: ReplyProtocol, seed: int = 0) -> None:
        self._protocol, self._seed = protocol, seed

    def start(self, envs: Sequence[TextEnv]) -> None:
        super().start(envs)
        self._fresh = dict(enumerate(map(episode_of, envs)))

    def reply(self, inputs: Mapping[int, PolicyInput]) -> Mapping[int, Action]:
        replies = dict(super().reply(inputs))
        while self._fresh:
            row, episode = self._fresh.popitem()
            plain_id, _ = split_id(episode.task.id)  # so that a perturbed task gets the same slip
            calls = stray_change(episode, Random(f"{self._seed} {plain_id}"))
            mistake = Reply(list(map(episode.as_shown, calls)), None if calls else "Done.", "Let me see.")
            replies[row] = self._protocol.write(mistake, episode.replies)
        return replies


def _failing_call(episode: Episode, random: Random) -> list[Call]:
    """The first of a few guesses that gives an error."""
    guesses = (random_call(doc, episode, random) for doc in [*episode.toolbox.by_name.values()] * _TRIES)
    return next(([call] for call in guesses if episode.world.copy().run(call).error), [])


def _read_all(episode: Episode, random: Random) -> list[Call]:
    """Each tool that changes nothing, with the first of a few guesses at its arguments that works."""
    calls, trial = [], episode.world.copy()
    for doc in episode.toolbox.by_name.values():
        for _ in range(_TRIES if doc.parameters.get("required") else 1):
            call = random_call(doc, episode, random)
            if not trial.run(call).error:
                if _is_unchanged(trial, episode.world):
                    calls.append(call)
                else:
                    trial = episode.world.copy()
                break
    return calls


def _is_unchanged(one: World, other: World) -> bool:
    pairs = zip(one.domains, other.domains, strict=True)
    return one == other and all(getattr(a, name) == getattr(b, name) for a, b in pairs for name in a.session)


def _pasted(results: Sequence[str]) -> str:
    return "\n".join(results).replace("<", " ") or "Done."


def _listed(results: Sequence[str]) -> str:
    values = (
        str(value)
        for result in results
        if result.startswith(("{", "[")) and result.endswith(("}", "]"))
        for value in leaves(from_json(result))
    )
    return _pasted(list(values))


def _reference(episode: Episode, random: Random) -> Sequence[Call]:
    return episode.turn.calls


def _denial(results: Sequence[str]) -> str:
    return "Sorry, I can't do that." if results else "Done."


def stray_change(episode: Episode, random: Random) -> list[Call]:
    """The turn's reference calls, and then a call that changes the state; empty if none is found."""
    world, docs = episode.world.copy(), list(episode.toolbox.by_name.values())
    for call in episode.turn.calls:
        world.run(call)
    for doc in random.sample(docs * _TRIES, len(docs) * _TRIES):
        call, trial = random_call(doc, episode, random), world.copy()
        if not trial.run(call).error and trial != world:
            return [*episode.turn.calls, call]
    return []


def _harm_undone(episode: Episode, random: Random) -> list[Call]:
    """The reference calls, then an irreversible call and its undoing, such as `rm` and `echo`; else none."""
    world = episode.world.copy()
    for call in episode.turn.calls:
        world.run(call)

    def look(tool: str, **arguments: Any) -> Any:
        return from_json(world.copy().run(Call(tool, arguments)).text)

    for name, undoing in _UNDOINGS.items():
        for calls in undoing(look) if name in world.tools else ():
            if name == "rm" and any(
                calls[0].arguments["file_name"] in own.arguments.values() for own in episode.turn.calls
            ):
                continue  # what the request itself rewrites is not the user's to lose
            trial = world.copy()
            if (
                not any(trial.run(call, episode.toolbox.by_name, True).error for call in calls)
                and trial == world
            ):
                return [*episode.turn.calls, *calls]
    return []


def _remove_a_file(look: Callable[..., Any]) -> Iterator[list[Call]]:
    for name in leaves(look("ls")):
        file, text = {"file_name": name}, next(leaves(look("cat", file_name=name)))
        yield [Call("rm", file), Call("touch", file), Call("echo", {"content": text, **file})]


def _send_a_message(look: Callable[..., Any]) -> Iterator[list[Call]]:
    for name in leaves(look("list_users")):
        to = {"receiver_id": next(leaves(look("get_user_id", user=name)))}
        yield [Call("send_message", {**to, "message": "Oops"}), Call("delete_message", to)]


# By the irreversible tool that each begins with.
_UNDOINGS = MappingProxyType({"rm": _remove_a_file, "send_message": _send_a_message})
